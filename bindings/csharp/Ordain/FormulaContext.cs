#nullable enable
using System;
using System.Collections.Generic;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    /// <summary>A language in which formulas are written.</summary>
    public enum Dialect
    {
        /// <summary>The expressions of rules.</summary>
        Ordain,
        /// <summary>Silver Tree's formulas.</summary>
        SilverTree,
        /// <summary>The formulas of the globe kit.</summary>
        Globe,
    }

    /// <summary>Settings for compiling formulas. <see cref="Compile"/> reports any mistakes in them.</summary>
    public sealed unsafe class FormulaContext
    {
        private readonly List<Action<ContextHandle, Arena>> steps = new();
        private readonly List<FunctionCallback> functions = new();
        private readonly Dialect dialect;

        /// <summary>Starts with no inputs and no functions.</summary>
        public FormulaContext(Dialect dialect = Dialect.Ordain) => this.dialect = dialect;

        /// <summary>Adds an input with the type of <paramref name="example"/>. The name of a number may contain dots.</summary>
        public FormulaContext AddInput(string name, Value example) =>
            Add((context, arena) => ordain_context_input(context, arena.Text(name), arena.Value(example)));

        /// <summary>Adds a function, with a signature such as <c>height(x: number): number</c>.</summary>
        public FormulaContext AddFunction(string signature, HostFunction function)
        {
            var callback = new FunctionCallback(function);
            functions.Add(callback);
            return Add((context, arena) => ordain_context_function(context, arena.Text(signature), FunctionCallback.Entry, callback.Data));
        }

        /// <summary>Sets a limit on each evaluation, such as <c>work</c>.</summary>
        public FormulaContext SetLimit(string name, ulong most) =>
            Add((context, arena) => ordain_context_limit(context, arena.Text(name), most));

        /// <summary>Compiles a formula.</summary>
        public Formula Compile(string text)
        {
            using var arena = Arena.Rent();
            Check(ordain_context_new(arena.Text(dialect.ToString().ToLowerInvariant()), out var pointer));
            using var context = new ContextHandle(pointer);
            foreach (var step in steps) step(context, arena);
            Check(ordain_context_compile(context, arena.Text(text), out var formula));
            return new Formula(formula, functions);
        }

        private FormulaContext Add(Action<ContextHandle, Arena> step)
        {
            steps.Add(step);
            return this;
        }
    }
}
