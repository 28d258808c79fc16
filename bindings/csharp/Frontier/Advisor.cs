using Ordain;

namespace Frontier;

/// <summary>An AI that plays each move some turns ahead, and rolls the world back.</summary>
public sealed class Advisor(World world) : IDisposable
{
    private const int TurnsAhead = 12;

    private readonly Query isIdle = world.Rules.CompileQuery("count(c.works) + count(c.musters) == 0", ("c", "City"));
    private readonly Query score = world.Rules.CompileQuery("c.food + c.production + c.gold + c.science + c.culture + 3 * c.size", ("c", "City"));

    /// <summary>Returns the best offer for a city with nothing to do, or null. The world ends as it was.</summary>
    public Offer? Advise(Entity city)
    {
        if (!world.Evaluate(isIdle, city).AsBool()) return null;
        using Checkpoint now = world.CreateCheckpoint();
        return world.GetOffers(city).Where(offer => offer.IsOpen).MaxBy(offer => Try(city, offer, now));
    }

    public void Dispose()
    {
        isIdle.Dispose();
        score.Dispose();
    }

    private double Try(Entity city, Offer offer, Checkpoint now)
    {
        try
        {
            // With the real seed, the AI would know the dice of the future.
            world.Seed++;
            world.Take(city, offer.Action, [.. offer.Args]);
            for (int turn = 0; turn < TurnsAhead; turn++) world.Tick();
            return world.Contains(city) ? world.Evaluate(score, city).AsNumber() : double.NegativeInfinity;
        }
        finally
        {
            world.RollBack(now);
        }
    }
}
