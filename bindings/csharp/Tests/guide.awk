# Turns each C# example of the guide into a test that it prints the text block after it.
BEGIN { print "using static Ordain.Tests.Assert;\nnamespace Ordain.Tests;\ninternal static class GuideTests {" }
/^```csharp$/ { print "public static void Line" NR "() => Prints(() => {"; block = "code"; next }
/^```text$/ { print "}, \"\"\"\""; block = "text"; next }
/^```$/ { if (block == "text") print "\"\"\"\");"; block = ""; next }
block == "code" && /^using [A-Za-z.]+;$/ { print ""; next }
block { print }
END { print "}" }
