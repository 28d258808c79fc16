using System.Text.RegularExpressions;
using static Ordain.Tests.Assert;

namespace Ordain.Tests;

internal static class ImportTests
{
    private const string Package = "bindings/csharp/Ordain";
    private const string Imports = $"{Package}/Native/Imports.g.cs";

    private static readonly string Text = File.ReadAllText("bindings/c/include/ordain.h");

    public static void TheImportsAreThoseOfTheHeader()
    {
        string generated = new Header(Text).ToCSharp();
        if (Environment.GetEnvironmentVariable("ORDAIN_BLESS") is not null) File.WriteAllText(Imports, generated);
        True(File.ReadAllText(Imports) == generated, $"{Imports} is up to date; set ORDAIN_BLESS=1 to rewrite it");
    }

    public static void ThePackageCallsEveryFunctionOfTheHeader()
    {
        var files = Directory.GetFiles(Package, "*.cs", SearchOption.AllDirectories);
        string code = Regex.Replace(string.Concat(files.Select(File.ReadAllText)), "static extern .*", "");
        var declared = Regex.Matches(Text, @"^(?!static|typedef|/\*| ).*?\b(ordain_\w+)\(", RegexOptions.Multiline);
        // A `Value` is a managed copy, so it looks up its own items.
        Same(declared.Select(match => match.Groups[1].Value).Where(name => !code.Contains($"{name}(", StringComparison.Ordinal)), "ordain_value_get");
    }

    public static void TheVersionsAgree()
    {
        Contains(Text, $"#define ORDAIN_VERSION \"{Rules.LibraryVersion}\"");
        Equal(typeof(Rules).Assembly.GetName().Version!.ToString(3), Rules.LibraryVersion);
    }
}
