#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    /// <summary>
    /// Assembles rules from a folder, files in memory, mods and host functions. <see cref="Build"/>
    /// reports all their errors together, and may be called again after the files have changed.
    /// </summary>
    public sealed unsafe class RulesBuilder
    {
        private readonly List<Action<BuilderHandle, Arena>> steps = new();
        private readonly List<FunctionCallback> functions = new();

        /// <summary>Adds the game's folder.</summary>
        public RulesBuilder AddFolder(string folder) => Add((builder, arena) => ordain_builder_folder(builder, arena.Text(folder)));

        /// <summary>Adds a mod's folder. Mods load after their dependencies, and otherwise in the order of adding.</summary>
        public RulesBuilder AddMod(string folder) => Add((builder, arena) => ordain_builder_mod(builder, arena.Text(folder)));

        /// <summary>Allows symbolic links that lead out of the folders of the game and its mods.</summary>
        public RulesBuilder AllowLinks() => Add((builder, _) => ordain_builder_allow_links(builder));

        /// <summary>Adds the game from files in memory, by paths such as <c>data/Town.csv</c>.</summary>
        public RulesBuilder AddFiles(IEnumerable<KeyValuePair<string, byte[]>> files)
        {
            var all = files.ToArray();
            return Add((builder, arena) => ordain_builder_files(builder, Files(all, arena), (nuint)all.Length));
        }

        /// <summary>Adds a mod from files in memory. Diagnostics show them under <paramref name="folder"/>.</summary>
        public RulesBuilder AddModFiles(string folder, IEnumerable<KeyValuePair<string, byte[]>> files)
        {
            var all = files.ToArray();
            return Add((builder, arena) => ordain_builder_mod_files(builder, arena.Text(folder), Files(all, arena), (nuint)all.Length));
        }

        /// <summary>Adds declarations, with the name that diagnostics show for them.</summary>
        public RulesBuilder AddSource(string name, string text) =>
            Add((builder, arena) => ordain_builder_source(builder, arena.Text(name), arena.Text(text)));

        /// <summary>Adds the initial entities of a kind, from CSV text.</summary>
        public RulesBuilder AddData(string kind, string csv) =>
            Add((builder, arena) => ordain_builder_data(builder, arena.Text(kind), arena.Text(csv)));

        /// <summary>Adds Fluent messages for a language, such as <c>fr</c>.</summary>
        public RulesBuilder AddLocale(string language, string fluent) =>
            Add((builder, arena) => ordain_builder_locale(builder, arena.Text(language), arena.Text(fluent)));

        /// <summary>Implements an <c>extern fn</c>.</summary>
        public RulesBuilder AddFunction(string name, HostFunction function)
        {
            var callback = new FunctionCallback(function);
            functions.Add(callback);
            return Add((builder, arena) => ordain_builder_function(builder, arena.Text(name), FunctionCallback.Entry, callback.Data));
        }

        /// <summary>Overrides the value of a <c>const</c>.</summary>
        public RulesBuilder SetConstant(string name, Value value) =>
            Add((builder, arena) => ordain_builder_constant(builder, arena.Text(name), arena.Value(value)));

        /// <summary>Sets a limit, such as <c>work</c> or <c>memory</c>. All limits in the game's manifest are then ignored.</summary>
        public RulesBuilder SetLimit(string name, ulong most) =>
            Add((builder, arena) => ordain_builder_limit(builder, arena.Text(name), most));

        /// <summary>Compiles the rules.</summary>
        public Rules Build()
        {
            using var arena = Arena.Rent();
            using var builder = new BuilderHandle(ordain_builder_new());
            foreach (var step in steps) step(builder, arena);
            IntPtr error = ordain_builder_finish(builder, out var rules);
            // That call has freed the builder, even if it failed.
            builder.SetHandleAsInvalid();
            Check(error);
            return new Rules(rules, functions);
        }

        private static ordain_file* Files(KeyValuePair<string, byte[]>[] files, Arena arena)
        {
            ordain_file* array = arena.Allocate<ordain_file>(files.Length);
            for (int at = 0; at < files.Length; at++)
            {
                var (path, bytes) = files[at];
                if (bytes is null) throw new ArgumentException($"The contents of `{path}` are null.", nameof(files));
                array[at] = new ordain_file { path = arena.Text(path), data = arena.Copy<byte>(bytes), length = (nuint)bytes.Length };
            }
            return array;
        }

        private RulesBuilder Add(Action<BuilderHandle, Arena> step)
        {
            steps.Add(step);
            return this;
        }
    }
}
