using static Ordain.Tests.Assert;

namespace Ordain.Tests;

/// <summary>On Mono, each of these crashes if the C library moves a thread off its own stack.</summary>
internal static class StackTests
{
    public static void DeepRulesCallAFunctionThatCollectsAndThrows()
    {
        static Value Stress(HostCall call)
        {
            var kept = new List<Value> { call[0] };
            Game.CollectGarbage();
            Throws<IOException>(() => throw new IOException(Environment.StackTrace));
            return kept[0];
        }
        foreach (int depth in new[] { 5, 40, 240 })
        {
            string nested = string.Concat(Enumerable.Repeat("sum(every B, ", depth)) + "f(n)" + new string(')', depth);
            string blocks = string.Concat(Enumerable.Repeat("if n > 0 { ", depth)) + "n += f(n)" + new string('}', depth);
            string source = $"extern fn f(x: number): number\nglobal n = 1\nkind B {{}}\nsetup {{ spawn B }}\nrule r {{ n += {nested} }}\nrule s {{ {blocks} }}";
            using var world = new World(new RulesBuilder().AddSource("deep.ord", source).AddFunction("f", Stress).Build());
            world.Tick();
            Equal(world.GetGlobal("n"), 4);
            Equal(world.Explain(world.Rules.CompileQuery(nested)).Value, 4);
        }
    }

    public static void RulesCompileOnASmallThreadWhileAnotherCollects()
    {
        int actions = 0;
        var thread = new Thread(() => actions = Rules.Load("examples/frontier").GetActions().Count, maxStackSize: 256 << 10);
        thread.Start();
        while (!thread.Join(2)) GC.Collect();
        True(actions > 0);
    }
}
