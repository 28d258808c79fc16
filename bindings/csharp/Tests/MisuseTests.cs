using static Ordain.Tests.Assert;

namespace Ordain.Tests;

internal static class MisuseTests
{
    public static void ADisposedObjectThrows()
    {
        var world = Game.Start();
        var (rules, peru) = (world.Rules, world.Peru());
        var (field, effect, query) = (rules.GetField("Nation", "money"), rules.GetEffect("pay"), rules.CompileQuery("year"));
        var formula = Formula.Compile("1");
        var (feed, checkpoint) = (new ChangeFeed(rules), world.CreateCheckpoint());
        ThrowsOnceDisposed(feed, () => world.ReadChanges(feed));
        ThrowsOnceDisposed(checkpoint, () => world.RollBack(checkpoint));
        ThrowsOnceDisposed(field, () => world.Get(peru, field));
        ThrowsOnceDisposed(effect, () => world.Call(effect, peru, 1));
        ThrowsOnceDisposed(query, () => world.Evaluate(query));
        ThrowsOnceDisposed(formula, () => formula.Call([]));
        ThrowsOnceDisposed(rules, () => new World(rules).Dispose());
        ThrowsOnceDisposed(world, world.Tick);
        Throws<ObjectDisposedException>(() => _ = world.Ticks);
        Throws<ObjectDisposedException>(() => world.ReadColumns(_ => { }));
    }

    public static void ADisposedArgumentDoesNotKeepTheWorldAlive()
    {
        World world = Game.Start(), other = world.Clone();
        ThrowsOnceDisposed(other, () => world.Diff(other));
        ThrowsOnceDisposed(world, world.Tick);
    }

    public static void AHandleFromOtherRulesThrows()
    {
        using World world = Game.Start(), other = Game.Start();
        Fails("wrong-rules", () => world.Get(world.Peru(), other.Field("Nation", "money")));
        Fails("wrong-rules", () => world.Call(other.Rules.GetEffect("pay"), world.Peru(), 1));
        Fails("wrong-rules", () => world.Evaluate(other.Rules.CompileQuery("year")));
        Fails("wrong-rules", () => world.ReadColumns(columns => columns.Numbers(other.Field("Nation", "money"))));
        Fails("wrong-rules", () => world.ReadChanges(new ChangeFeed(other.Rules)));
        Throws<OrdainException>(() => world.Get(new Entity(ulong.MaxValue), world.Field("Nation", "money")));
    }

    public static void AStaleCheckpointThrows()
    {
        var world = Game.Start();
        using Checkpoint outer = world.CreateCheckpoint(), inner = world.CreateCheckpoint();
        world.RollBack(outer);
        Fails("stale-checkpoint", () => world.RollBack(inner));
        using var clone = world.Clone();
        world.Dispose();
        Fails("stale-checkpoint", () => clone.RollBack(outer));
    }

    public static void TheWorldOfAPhaseCanOnlyBeRead()
    {
        using var world = Game.Start();
        World? kept = null;
        world.TickByPhases((_, lent) => Equal((kept = lent).Count("Pop"), 2));
        Throws<ObjectDisposedException>(() => kept!.Count("Pop"));
        Throws<InvalidOperationException>(() => world.TickByPhases((_, lent) => lent.Tick()));
        Throws<InvalidOperationException>(() => world.TickByPhases((_, lent) => lent.ReadColumns(columns => columns.Ids("Pop"))));
        Throws<InvalidOperationException>(() => world.TickByPhases((_, _) => world.Count("Pop")));
        Equal(world.Ticks, 4);
    }

    public static void NullAndNegativeArgumentsThrow()
    {
        using var world = Game.Start();
        Throws<ArgumentNullException>(() => Rules.Compile(null!));
        Throws<ArgumentNullException>(() => new World(null!).Dispose());
        Throws<ArgumentNullException>(() => world.Get(world.Peru(), null!));
        Throws<ArgumentNullException>(() => world.Call("pay", null!));
        Throws<ArgumentNullException>(() => world.Preview(null!));
        Throws<ArgumentNullException>(() => new RulesBuilder().AddFunction("f", null!));
        Throws<ArgumentOutOfRangeException>(() => world.SpawnMany("Ant", -1));
        Throws<ArgumentOutOfRangeException>(() => new World(world.Rules, threads: -1).Dispose());
    }

    public static void ALentColumnOutlivesAnyAttemptToFreeIt()
    {
        var world = Game.Start();
        Field load = world.Field("Ant", "load");
        world.SpawnMany("Ant", 1_000_000);
        world.Fill(load, Enumerable.Repeat(3.0, 1_000_000).ToArray());
        world.ReadColumns(columns =>
        {
            ReadOnlySpan<double> loads = columns.Numbers(load);
            Throws<InvalidOperationException>(() => world.SpawnMany("Ant", 1));
            world.Dispose();
            Game.CollectGarbage();
            Equal(loads[^1], 3);
        });
        Throws<ObjectDisposedException>(world.Tick);
    }

    public static void APreviewsCloneEndsWithIt()
    {
        using var world = Game.Start();
        World? kept = null;
        Equal(world.Preview(clone => (kept = clone).Tick()).Changes.Single().After, 1837);
        Throws<ObjectDisposedException>(kept!.Tick);
        Same(world.Preview(clone => clone.Dispose()).Changes);
        Throws<IOException>(() => world.Preview(_ => throw new IOException()));
        Throws<InvalidOperationException>(() => world.Preview(_ => world.Tick()));
        world.Tick();
        Equal(world.Ticks, 1);
    }

    public static void ThreadsMayReadTogetherButNotWrite()
    {
        using var world = Game.Start();
        world.Preview(_ =>
        {
            Equal(Task.Run(() => world.Count("Pop")).Result, 2);
            Task.Run(() => Throws<InvalidOperationException>(world.Tick)).Wait();
        });
        Equal(world.Ticks, 0);
    }

    private static void ThrowsOnceDisposed(IDisposable owner, Action use)
    {
        use();
        owner.Dispose();
        owner.Dispose();
        Throws<ObjectDisposedException>(use);
    }
}
