using System.Reflection;

// No test framework can be had without NuGet, so a test is a public static method of a class named *Tests.
var tests = Assembly.GetExecutingAssembly().GetTypes()
    .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
    .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
    .Select(method => (Name: $"{method.DeclaringType!.Name}.{method.Name}", Run: (Action)method.CreateDelegate(typeof(Action))))
    .Where(test => args.Length == 0 || test.Name.Contains(args[0], StringComparison.Ordinal))
    .ToList();

int failed = 0;
foreach (var (name, run) in tests)
{
    Console.WriteLine(name);
    try
    {
        run();
    }
    catch (Exception exception)
    {
        failed++;
        Console.WriteLine($"FAILED: {exception}");
    }
}
Console.WriteLine($"{tests.Count - failed} passed, {failed} failed");
return failed == 0 && tests.Count > 0 ? 0 : 1;
