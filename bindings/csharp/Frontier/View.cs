using Ordain;

namespace Frontier;

/// <summary>What is drawn of a city. In an engine, this would be a node or a game object.</summary>
public sealed record CityMarker(string Name = "", int Size = 0, int Production = 0);

/// <summary>Keeps a marker for each city, and touches only those that have changed.</summary>
public sealed class View(World world) : IDisposable
{
    // Production is a stat, so the feed also reports what modifiers do to it.
    private readonly ChangeFeed feed = new(world.Rules, "City.name", "City.size", "City.production");

    public Dictionary<Entity, CityMarker> Cities { get; } = [];

    /// <summary>Call this every frame. The first call finds every city as newly spawned.</summary>
    public void Update()
    {
        foreach (KindChanges changes in world.ReadChanges(feed).Kinds)
        {
            foreach (Entity city in changes.Destroyed) Cities.Remove(city);
            foreach (Entity city in changes.Spawned) Cities[city] = new CityMarker();
            foreach (FieldChanges field in changes.Fields)
            {
                foreach (var (city, value) in field.Entities.Zip(field.Values))
                {
                    Cities[city] = field.Field switch
                    {
                        "name" => Cities[city] with { Name = value.AsText() },
                        "size" => Cities[city] with { Size = value.AsInt() },
                        "production" => Cities[city] with { Production = value.AsInt() },
                        _ => Cities[city],
                    };
                }
            }
        }
    }

    public void Dispose() => feed.Dispose();
}
