using System.Collections;
using static Ordain.Tests.Assert;

namespace Ordain.Tests;

internal static class RecordTests
{
    private const string More = """
        const RATE = 2
        fn twice(x: number) = RATE * x
        kind Tile { x: int; y: int; key(x, y) }
        rule divide { Pop { size = 1 / (size - size) } }
        test "it fails" { expect year == 0 }
        """;

    // A record's properties are written by hand, so they could drift from what the C library gives.
    public static void EachClassHasAPropertyForEachPartOfItsRecord()
    {
        var seen = new HashSet<Type>();
        foreach (object? sample in Samples()) Visit(sample, seen);
        Same(typeof(Record).Assembly.GetExportedTypes().Where(type => type.IsSubclassOf(typeof(Record)) && type != typeof(Message)).Except(seen));
    }

    private static void Visit(object? item, HashSet<Type> seen)
    {
        if (item is IEnumerable items and not string)
        {
            foreach (object? each in items) Visit(each, seen);
        }
        if (item is not Record record) return;
        seen.Add(record.GetType());
        var properties = record.GetType().GetProperties();
        foreach (var property in properties) Visit(property.GetValue(record), seen);

        var names = properties.Select(property => property.Name.ToLowerInvariant()).Except(["data", "isempty"]).ToArray();
        var keys = record.Data.AsMap().Select(part => part.Name).Except(["display"]).Select(key => key switch
        {
            "open" or "done" => $"is{key}",
            "set" => "assignments",
            _ => key.Replace("_", "", StringComparison.Ordinal),
        }).ToArray();
        Same(keys.Except(names));
        // An explanation leaves out the keys that do not apply.
        Same(names.Except(keys).Except((record is Explanation or StatLine) ? ["value", "holds", "fault", "title"] : []));
    }

    private static IEnumerable<object?> Samples()
    {
        using var rules = new RulesBuilder().AddSource("game.ord", Game.Source).AddSource("more.ord", More).Build();
        using var world = new World(rules);
        Entity peru = world.Peru();
        yield return rules.GetSchema();
        yield return rules.GetManifest();
        yield return rules.RunTests();
        yield return world.ReadChanges(new ChangeFeed(rules));
        yield return world.GetOffers(peru);
        yield return world.PreviewAction(peru, "raise", 1);
        yield return world.Take(peru, "raise", 1);
        yield return world.GetTooltip(rules.CompileQuery("n.tax", ("n", "Nation")), peru);
        yield return world.Explain(rules.CompileQuery("n.tax > 1", ("n", "Nation")), peru);
        world.TraceGlobal("year");
        world.Apply("Nation { pay(it, 1); fire riot }");
        yield return world.Preview(clone => clone.Tick());
        world.Claim(peru);
        world.Apply("Nation { fire riot }");
        do yield return world.TickPhase();
        while (world.IsMidTick);
        yield return world.TakeMessages();
        yield return world.GetChoices();
        yield return world.GetFaults();
        yield return world.TakeWrites();
        yield return Formula.Compile("1").Evaluate();
        yield return Throws<OrdainException>(() => Rules.Compile("?")).Diagnostics;
        yield return new RulesBuilder().AddFolder("examples/frontier").AddMod("examples/mods/ports").Build().GetOverrides();
    }
}
