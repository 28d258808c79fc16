using static Ordain.Tests.Assert;

namespace Ordain.Tests;

internal static class FormulaTests
{
    public static void DiceAdvanceAndCanBeRestored()
    {
        using var formula = Formula.Compile("1d1000000");
        var dice = new Dice(0) { State = (7, 3) };
        Equal(formula.Explain(dice: dice).Value, 626790);
        Equal(formula.Call([], dice), 626790);
        True(formula.Evaluate(dice: dice).Value != 626790);
        Fails("random-not-allowed", () => formula.Call([]));
    }

    public static void ManyRowsAreEvaluatedAtOnce()
    {
        using var formula = Formula.Compile("a / b", "a", "b");
        var results = new double[2];
        formula.CallEach([[6, 1], [3, 0]], results);
        Same(results, 2, double.NaN);
        Throws<ArgumentException>(() => formula.CallEach([[6, 1], [3]], results));
        Fails("wrong-arguments", () => formula.Call([1]));
        Same(formula.GetWarnings());
    }

    public static void AContextHasInputsFunctionsAndLimits()
    {
        var context = new FormulaContext().AddInput("name", "").AddFunction("size(t: text): number", call => call[0].AsText().Length);
        Equal(context.Compile("size(name) * 2").Evaluate(Value.Map(("name", "Lima"))).Value, 8);
        Fails("limit", () => context.SetLimit("nesting", 3).Compile("((((((1))))))"));
        foreach (Dialect dialect in Enum.GetValues(typeof(Dialect))) Equal(new FormulaContext(dialect).Compile("1 + 2").Call([]), 3);
    }
}
