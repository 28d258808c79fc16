using static Ordain.Tests.Assert;

namespace Ordain.Tests;

internal static class HostFunctionTests
{
    private const string Ants = """
        extern fn f(ant: Ant): number
        kind Ant { load: number = 2; result: number }
        rule r { Ant { result = f(it) } }
        """;

    public static void AFunctionReadsTheWorldFromAnyThread()
    {
        Field? load = null;
        using var world = Start(call => call.Get(call[0].AsEntity(), load!).AsNumber() * call.Count, threads: 3);
        load = world.Field("Ant", "load");
        world.SpawnMany("Ant", 19_999);
        world.Tick();
        Equal(world.Evaluate("sum(Ant, result)"), 40_000);
    }

    public static void AnExceptionIsAFault()
    {
        Contains(FaultOf(_ => throw new IOException("no map")), "no map");
        Contains(FaultOf(_ => throw new IOException("\0\ud83c")), "IOException");
        Contains(FaultOf(call => call[1]), "index");
        Contains(FaultOf(_ => "text"), "number");
    }

    public static void AFunctionCannotUseTheWorldThatIsTicking()
    {
        World? world = null;
        world = Start(_ => world!.Count("Ant"));
        world.Tick();
        Contains(world.TakeFaults().Single().Message, "cannot be read while it is being changed");
    }

    public static void AFunctionLivesAsLongAsAnyWorld()
    {
        static World Clone(int result)
        {
            using var first = Start(_ => result);
            first.Rules.Dispose();
            return first.Clone();
        }
        using var world = Clone(5);
        Game.CollectGarbage();
        world.Tick();
        Same(world.TakeFaults());
    }

#if NET // Mono takes stale words on the stack for references.
    public static void AFunctionThatCapturesItsWorldIsCollected()
    {
        static WeakReference Abandon()
        {
            World? world = null;
            world = Start(_ => world!.GetHashCode());
            return new WeakReference(world);
        }
        WeakReference abandoned = Abandon();
        Game.CollectGarbage();
        True(!abandoned.IsAlive);
    }
#endif

    private static World Start(HostFunction function, int threads = 1)
    {
        var world = new World(new RulesBuilder().AddSource("ants.ord", Ants).AddFunction("f", function).Build(), threads: threads);
        world.Spawn("Ant");
        return world;
    }

    private static string FaultOf(HostFunction function)
    {
        using var world = Start(function);
        world.Tick();
        return world.TakeFaults().Single().Message;
    }
}
