using static Ordain.Tests.Assert;

namespace Ordain.Tests;

internal static class TranscriptTests
{
    public static void CSharpGivesTheTranscript()
    {
        string root = Environment.CurrentDirectory;
        Environment.CurrentDirectory = "bindings/transcript";
        try
        {
            using var player = new Player();
            var script = File.ReadAllLines("script.txt").Where(line => line.Length > 0 && line[0] != '#');
            string[] found = [.. script.SelectMany(line => new[] { $"> {line}", player.Play(line) })];
            string[] expected = File.ReadAllLines("expected.txt");
            for (int at = 0; at < Math.Min(found.Length, expected.Length); at++) Equal((at + 1, found[at]), (at + 1, expected[at]));
            Equal(found.Length, expected.Length);
        }
        finally
        {
            Environment.CurrentDirectory = root;
        }
    }
}
