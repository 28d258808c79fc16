using static Ordain.Tests.Assert;

namespace Ordain.Tests;

internal static class WorldTests
{
    public static void EntitiesAreSpawnedChangedAndDestroyed()
    {
        using var world = Game.Start();
        Entity japan = world.Spawn("Nation", ("name", "日本"), ("foes", Value.List(world.Peru())));
        Entity pop = world.Spawn("Pop", ("nation", japan), ("job", "miner"));
        world.Set(pop, world.Field("Pop", "size"), 5000);
        Equal(world.Get(japan, world.Field("Nation", "people")), 1000);
        Same(world.Get(japan, world.Field("Nation", "foes")).AsList(), world.Peru());
        Equal(world.FindById("Pop", pop.Id), new Entity(pop.Bits));
        world.Destroy(japan);
        True(world.Find("Nation", "日本").IsNone);
        Fails("no-entity", () => world.Get(pop, world.Field("Pop", "size")));
    }

    public static void MessagesHaveTheirOwnClasses()
    {
        using var world = Game.Start();
        world.Call(world.Rules.GetEffect("pay"), world.Peru(), 0.5);
        world.Apply("Nation { fire riot }");
        world.Tick();
        var messages = world.TakeMessages();
        Same(((EmitMessage)messages[0]).Args, world.Peru(), 0.5);
        Equal(((LogMessage)messages[1]).Text, "Perú is paid");
        True(messages[2] is EventMessage { Title: "A riot", Option: "calm" });
        Same(world.TakeMessages());
    }

    public static void AClaimedEventWaitsForAChoice()
    {
        using var world = Game.Start();
        world.Claim(world.Peru());
        world.Apply("Nation { fire riot }");
        world.Tick();
        Choice choice = world.GetChoices().Single();
        world.Choose(choice.Event, choice.Id, choice.Options[0].Name);
        Equal(world.Evaluate("sum(Nation, money)"), 4);
    }

    public static void AnActionIsOfferedPreviewedAndTaken()
    {
        using var world = Game.Start();
        Entity peru = world.Peru();
        Same(world.Rules.GetActions(), "raise");
        Same(world.GetOffer(peru, "raise", 9)!.Reasons, "Costs 9");
        True(world.Take(peru, "raise", 9) is { IsDone: false, Outcome: "closed" });
        Change paid = world.PreviewAction(peru, "raise", 2).Changes.Single(change => change.Name == "money");
        Equal((paid.Before, paid.After), (5, 3));
        True(world.Take(peru, "raise", 2).IsDone);

        using var tax = world.Rules.CompileQueryByExample("n.tax", ("n", peru));
        Same(world.GetTooltip(tax, peru).Lines.Select(line => (line.Title, line.Change)), ("base", 10), ("Levy", 5));
        Equal(world.Explain(tax, peru).Lines[1].TicksLeft, 3);
        Equal(world.Get(peru, world.Field("Nation", "tax").GetBase()), 10);
    }

    public static void SavesLoadAndRulesReload()
    {
        using var world = Game.Start();
        world.Tick();
        Equal(World.Load(world.Rules, world.Save()).ComputeHash(), world.ComputeHash());
        Fails("bad-save", () => World.Load(world.Rules, world.Save().AsSpan(..^1)));
        Fails("bad-save", () => World.Load(world.Rules, []));

        using var fewer = Rules.Compile("global year: int");
        Fails("save-mismatch", () => world.Reload(fewer));
        True(world.Rules != fewer);
        world.Reload(fewer, dropUnknown: true);
        True(world.Rules == fewer && world.GetWarnings().Count > 0);
        Equal(world.GetGlobal("year"), 1837);
    }

    public static void ColumnsAreFilledAndLent()
    {
        using var world = Game.Start();
        Field size = world.Field("Pop", "size"), job = world.Field("Pop", "job"), atWar = world.Field("Nation", "at_war");
        world.Fill(size, new double[] { 7, 8 });
        world.Fill(job, new uint[] { 0, 1 });
        world.Fill(atWar, new[] { true });
        world.Fill(world.Field("Nation", "name"), new Value[] { "Chile" });
        int reads = 0;
        world.ReadColumns(columns =>
        {
            Same(columns.Ids("Pop").ToArray(), 1u, 2u);
            Same(columns.Numbers(size).ToArray(), 7, 8);
            Same(columns.Members(job).ToArray(), 0u, 1u);
            Same(columns.Bools(atWar).ToArray(), true);
            Same(columns.Ids("Ant").ToArray());
            True(!world.Find("Nation", "Chile").IsNone);
            reads++;
        });
        Equal(reads, 1);

        var people = new double[1];
        world.CopyNumbers(world.Field("Nation", "people"), people);
        Same(people, 15);
        Fails("wrong-arguments", () => world.CopyNumbers(size, people));
        Fails("type-mismatch", () => world.ReadColumns(columns => columns.Numbers(job)));
    }

    public static void LinksAreFilledAsIds()
    {
        using var world = new World(Rules.Compile("kind Ant { leader: Ant }"));
        world.SpawnMany("Ant", 2);
        world.FillLinks(world.Field("Ant", "leader"), [2, 0]);
        Equal(world.Evaluate("map(Ant, leader)"), Value.List(world.FindById("Ant", 2), Value.None));
    }

#if NET // Mono does not count allocations.
    public static void AFrameOfReadingMakesNoGarbage()
    {
        using var world = Game.Start();
        using var formula = Formula.Compile("x + 1", "x");
        var (peru, money) = (world.Peru(), world.Field("Nation", "money"));
        long Frame()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            world.Set(peru, money, formula.Call(stackalloc[] { world.Get(peru, money).AsNumber() }));
            world.ReadColumns(money, static (columns, field) => True(columns.Numbers(field)[0] > 5));
            world.Tick();
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
        Frame();
        Equal(Frame(), 0);
    }
#endif
}
