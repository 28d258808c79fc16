namespace Ordain.Tests;

/// <summary>A small game with a field of each type.</summary>
internal static class Game
{
    public const string Source = """
        enum Job { farmer, miner }
        global year: int = 1836
        kind Nation { name: key; money: decimal(2); at_war: bool; foes: set Nation; stat tax: number = 10; people = sum(Pop, size) }
        kind Pop { nation: parent Nation; size: int in 0..1000; job: Job }
        kind Ant { load: number }
        modifier levy on Nation { title "Levy"; tax += 50% }
        rule calendar { year += 1 }
        effect pay(n: Nation, amount: number) { n.money += amount; emit paid(n, amount); log "{n} is paid" }
        action raise(cost: int) on Nation {
          title "Raise a levy"
          require money >= cost else "Costs {cost}"
          money -= cost
          attach levy for 3
        }
        event riot on Nation { title "A riot"; option calm "Talk" { money -= 1 } }
        setup {
          spawn Nation as peru { name = "Perú"; money = 5 }
          spawn Pop { nation = peru; size = 30; job = "miner" }
          spawn Pop { nation = peru; size = 12 }
        }
        """;

    public static World Start() => new(Rules.Compile(Source));

    public static Entity Peru(this World world) => world.Find("Nation", "Perú");

    public static Field Field(this World world, string kind, string name) => world.Rules.GetField(kind, name);

    public static Value Evaluate(this World world, string text) => world.Evaluate(world.Rules.CompileQuery(text));

    public static void CollectGarbage()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect();
    }
}
