using Frontier;
using static Ordain.Tests.Assert;

namespace Ordain.Tests;

internal static class FrontierTests
{
    private const string Folder = "examples/frontier";

    private static readonly Rules Rules = Rules.Load(Folder);

    public static void TheProgramShowsEachOfItsParts()
    {
        string output = Output(() => Equal(typeof(Peer).Assembly.EntryPoint!.Invoke(null, [new[] { Folder }]), 0));
        foreach (string part in new[] { " (Needs ", "other rules is refused", "A peer joins", "\nTurn ", "After 40 turns", ", of size " })
        {
            Contains(output, part);
        }
    }

    public static void TheViewMatchesTheWorld()
    {
        using var world = new World(Rules);
        using var view = new View(world);
        void Check()
        {
            view.Update();
            var cities = world.GetEntities("City").OrderBy(city => city.Id);
            int Read(Entity city, string name) => world.Get(city, world.Field("City", name)).AsInt();
            var markers = cities.Select(city => new CityMarker(world.GetKey(city).AsText(), Read(city, "size"), Read(city, "production")));
            Same(view.Cities.OrderBy(pair => pair.Key.Id).Select(pair => pair.Value), markers.ToArray());
        }
        using Checkpoint start = world.CreateCheckpoint();
        for (int turn = 0; turn < 10; turn++)
        {
            world.Tick();
            Check();
        }
        True(view.Cities.Count > 1);
        world.RollBack(start);
        Check();
        Equal(view.Cities.Count, 0);
    }

    public static void APeerNoticesThatItIsOutOfStep()
    {
        using var host = new Peer(new World(Rules));
        using var guest = Peer.TryJoin(Rules, host.Invite())!;
        guest.Follow(host.Play([]));
        guest.World.Apply("Civ { treasury += 1 }");
        Throws<InvalidDataException>(() => guest.Follow(host.Play([])));
    }
}
