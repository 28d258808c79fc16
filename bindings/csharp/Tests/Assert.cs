using System.Runtime.CompilerServices;

namespace Ordain.Tests;

internal static class Assert
{
    public static void True(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "")
    {
        if (!holds) throw new AssertionException($"Not true: {what}");
    }

    public static void Equal<T>(T found, T expected) =>
        True(EqualityComparer<T>.Default.Equals(found, expected), $"found\n{found}\nand expected\n{expected}");

    public static void Same<T>(IEnumerable<T> found, params T[] expected) =>
        True(found.SequenceEqual(expected), $"found [{string.Join(", ", found)}] and expected [{string.Join(", ", expected)}]");

    public static void Contains(string? text, string part) =>
        True(text?.Contains(part, StringComparison.Ordinal) == true, $"`{text}` contains `{part}`");

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception)
        {
            return exception;
        }
        throw new AssertionException($"No {typeof(T).Name} was thrown.");
    }

    public static void Fails(string code, Action action) => Equal(Throws<OrdainException>(action).Code, code);

    public static void Prints(Action action, string expected) => Equal(Output(action).TrimEnd(), expected);

    public static string Output(Action action)
    {
        TextWriter console = Console.Out;
        using var output = new StringWriter { NewLine = "\n" };
        Console.SetOut(output);
        try
        {
            action();
        }
        finally
        {
            Console.SetOut(console);
        }
        return output.ToString();
    }

    private sealed class AssertionException(string message) : Exception(message);
}
