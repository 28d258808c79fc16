#nullable enable
using System;
using System.Collections.Generic;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    /// <summary>A compiled game. It is immutable, and any number of worlds and threads can share it.</summary>
    public sealed unsafe class Rules : IDisposable
    {
        private readonly RulesHandle handle;

        internal Rules(IntPtr pointer, object? functions = null) => handle = new RulesHandle(pointer) { Functions = functions };

        /// <summary>The version of the C library that is loaded.</summary>
        public static string LibraryVersion => ReadText(ordain_version());

        /// <summary>Compiles the game in a folder. For mods or host functions, use a <see cref="RulesBuilder"/>.</summary>
        public static Rules Load(string folder)
        {
            using var arena = Arena.Rent();
            Check(ordain_rules_load(arena.Text(folder), out var rules));
            return new Rules(rules);
        }

        /// <summary>Compiles one text.</summary>
        public static Rules Compile(string text)
        {
            using var arena = Arena.Rent();
            Check(ordain_rules_compile(arena.Text(text), out var rules));
            return new Rules(rules);
        }

        /// <summary>Lists the code that is legal but probably wrong.</summary>
        public IReadOnlyList<Diagnostic> GetWarnings()
        {
            Check(ordain_rules_warnings(handle, out var list));
            return list.Take().Each(item => new Diagnostic(item));
        }

        /// <summary>Lists the declarations that mods change.</summary>
        public IReadOnlyList<ModOverride> GetOverrides()
        {
            Check(ordain_rules_overrides(handle, out var list));
            return list.Take().Each(item => new ModOverride(item));
        }

        /// <summary>Lists the names of the actions, in the order of their declarations.</summary>
        public IReadOnlyList<string> GetActions()
        {
            Check(ordain_rules_actions(handle, out var list));
            return list.Take().Texts();
        }

        /// <summary>Returns the name, version and ticks of the game's manifest.</summary>
        public Manifest GetManifest()
        {
            Check(ordain_rules_manifest(handle, out var manifest));
            return new Manifest(manifest.Take());
        }

        /// <summary>Describes everything that the game and its mods declare.</summary>
        public Schema GetSchema()
        {
            Check(ordain_rules_schema(handle, out var schema));
            return new Schema(schema.Take());
        }

        /// <summary>
        /// Returns 32 hex digits that peers compare to learn whether they run the same rules, content and limits.
        /// Comments, layout and translations do not change them.
        /// </summary>
        public string GetDigest()
        {
            byte* hex = stackalloc byte[33];
            Check(ordain_rules_digest(handle, hex));
            return ReadText(hex);
        }

        /// <summary>Lists the game and its mods in load order, each with a digest of its own rules and tables.</summary>
        public IReadOnlyList<(string Name, string Digest)> GetPackageDigests()
        {
            Check(ordain_rules_package_digests(handle, out var digests));
            return digests.Take().NamedTexts();
        }

        /// <summary>Lists the game and its mods in load order.</summary>
        public IReadOnlyList<(string Name, string Version)> GetPackages()
        {
            Check(ordain_rules_packages(handle, out var versions));
            return versions.Take().NamedTexts();
        }

        /// <summary>Lists each <c>extern fn</c> that has no implementation.</summary>
        public IReadOnlyList<string> GetMissingFunctions()
        {
            Check(ordain_rules_missing_functions(handle, out var list));
            return list.Take().Texts();
        }

        /// <summary>Lists the languages that there are Fluent files for.</summary>
        public IReadOnlyList<string> GetLanguages()
        {
            Check(ordain_rules_languages(handle, out var list));
            return list.Take().Texts();
        }

        /// <summary>Returns the name of an entity's kind, or null if these rules have no such kind.</summary>
        public string? GetKindName(Entity entity)
        {
            Check(ordain_rules_kind_name(handle, entity.Bits, out var name));
            return name.Take().OptionalText();
        }

        /// <summary>Runs each <c>test</c> of the rules.</summary>
        public IReadOnlyList<TestResult> RunTests()
        {
            Check(ordain_rules_run_tests(handle, out var list));
            return list.Take().Each(item => new TestResult(item));
        }

        /// <summary>Looks up a field. A keyed field has one for each key, with a name such as <c>stock.grain</c>.</summary>
        public Field GetField(string kind, string name)
        {
            using var arena = Arena.Rent();
            Check(ordain_rules_field(handle, arena.Text(kind), arena.Text(name), out var field));
            return new Field(field);
        }

        /// <summary>Looks up an <c>effect</c>, so that calling it skips the lookup.</summary>
        public Effect GetEffect(string name)
        {
            using var arena = Arena.Rent();
            Check(ordain_rules_effect(handle, arena.Text(name), out var effect));
            return new Effect(effect);
        }

        /// <summary>
        /// Compiles an expression, such as <c>sum(Pop, size)</c>. An input's type is written as in rules: <c>[Unit]</c>.
        /// </summary>
        public Query CompileQuery(string text, params (string Name, string Type)[] inputs)
        {
            using var arena = Arena.Rent();
            byte** names = arena.Texts(Array.ConvertAll(inputs, input => input.Name));
            byte** types = arena.Texts(Array.ConvertAll(inputs, input => input.Type));
            Check(ordain_rules_query_typed(handle, arena.Text(text), names, types, inputs.Size(), out var query));
            return new Query(query);
        }

        /// <summary>Compiles a query whose inputs have the types of these values.</summary>
        public Query CompileQueryByExample(string text, params (string Name, Value Example)[] inputs)
        {
            using var arena = Arena.Rent();
            Check(ordain_rules_query(handle, arena.Text(text), arena.Named(inputs), inputs.Size(), out var query));
            return new Query(query);
        }

        /// <summary>Frees the rules. Worlds that were made from them go on working.</summary>
        public void Dispose() => handle.Dispose();

        internal static RulesHandle HandleOf(Rules rules) => (rules ?? throw new ArgumentNullException(nameof(rules))).handle.Live();
    }
}
