using static Ordain.Tests.Assert;

namespace Ordain.Tests;

internal static class RulesTests
{
    public static void AnExceptionHasEveryMistakeWithItsPlace()
    {
        var builder = new RulesBuilder().AddSource("a.ord", "global year = 1\nrule r { yaer += 1 }\nrule s { year += nope }");
        var error = Throws<OrdainException>(() => builder.Build());
        Same(error.Diagnostics.Select(it => (it.Code, it.File, it.Line, it.Column)), ("unknown-name", "a.ord", 2, 10), ("unknown-name", "a.ord", 3, 18));
        Same(error.Diagnostics[0].Hints, "did you mean `year`?");
        Contains(error.Message, "rule s { year += nope }");
    }

    public static void ABuilderCombinesItsPartsAndBuildsAgain()
    {
        var builder = new RulesBuilder()
            .AddFiles(Files(("ordain.toml", "name = \"game\"\nversion = \"1.0.0\""), ("a.ord", "const RATE = 1\nglobal n = 0\nkind Town { name: key }\nrule r { n += 100 }")))
            .AddModFiles("faster", Files(("ordain.toml", "name = \"faster\"\nversion = \"1.0.0\""), ("b.ord", "override rule r { n += RATE }")))
            .AddData("Town", "name\nLima\nCusco")
            .AddLocale("fr", "hello = Bonjour");
        foreach (int rate in new[] { 2, 7 })
        {
            using var world = new World(builder.SetConstant("RATE", rate).Build());
            world.Tick();
            world.SetLanguage("fr");
            Equal(world.GetGlobal("n"), rate);
            Equal((world.Count("Town"), world.Translate("hello"), world.Translate("absent")), (2, "Bonjour", null));
            Same(world.Rules.GetOverrides().Select(it => (it.Package, it.Action, it.LostTo)), ("faster", "overrides", null));
        }
    }

    public static void FoldersLoadWithTheirMods()
    {
        using var plain = new World(Rules.Load("examples/frontier"));
        using var modded = new World(new RulesBuilder().AddFolder("examples/frontier").AddMod("examples/mods/ports").AllowLinks().Build());
        Equal(modded.Count("Building"), plain.Count("Building") + 1);
        Fails("io", () => Rules.Load("examples/absent"));
    }

    public static void ALimitInterruptsATick()
    {
        var builder = new RulesBuilder().AddSource("a.ord", "global n = 0\nrule r { if tick == 1 { repeat 1e6 { n += 1 } } }");
        using var world = new World(builder.SetLimit("work", 1000).Build());
        Fails("limit", world.Tick);
        True(world.IsInterrupted);
        Fails("interrupted", () => world.Save());
        world.AcceptInterruptedTick();
        world.Tick();
        Equal((world.IsInterrupted, world.Ticks), (false, 2));
    }

    private static Dictionary<string, byte[]> Files(params (string Path, string Text)[] files) =>
        files.ToDictionary(file => file.Path, file => System.Text.Encoding.UTF8.GetBytes(file.Text));
}
