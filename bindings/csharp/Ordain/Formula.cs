#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    /// <summary>
    /// A compiled formula, which needs no world. Any number of threads can share it. One that draws random
    /// numbers must be given <see cref="Dice"/>.
    /// </summary>
    public sealed unsafe class Formula : IDisposable
    {
        private readonly FormulaHandle handle;

        internal Formula(IntPtr pointer, object? functions = null) => handle = new FormulaHandle(pointer) { Functions = functions };

        /// <summary>Compiles a formula whose inputs are numbers. For more, use a <see cref="FormulaContext"/>.</summary>
        public static Formula Compile(string text, params string[] inputs)
        {
            using var arena = Arena.Rent();
            Check(ordain_formula_compile(arena.Text(text), arena.Texts(inputs), inputs.Size(), out var formula));
            return new Formula(formula);
        }

        /// <summary>Lists the code that is legal but probably wrong.</summary>
        public IReadOnlyList<Diagnostic> GetWarnings()
        {
            Check(ordain_formula_warnings(handle, out var list));
            return list.Take().Each(item => new Diagnostic(item));
        }

        /// <summary>Evaluates with a number for each input, in order, and allocates nothing. A condition gives 1 or 0.</summary>
        public double Call(ReadOnlySpan<double> inputs, Dice? dice = null)
        {
            double result;
            fixed (double* start = inputs)
            fixed (ordain_random* random = Generator(dice))
            {
                Check(ordain_formula_call(handle, start, (nuint)inputs.Length, random, &result));
            }
            return result;
        }

        /// <summary>Evaluates many rows. Each input has a column as long as <paramref name="results"/>. A fault gives NaN.</summary>
        public void CallEach(IReadOnlyList<double[]> columns, Span<double> results, Dice? dice = null)
        {
            int count = (columns ?? throw new ArgumentNullException(nameof(columns))).Count;
            using var arena = Arena.Rent();
            var starts = (double**)arena.Allocate<IntPtr>(count);
            for (int at = 0; at < count; at++)
            {
                double[] column = columns[at];
                if (column?.Length != results.Length)
                {
                    throw new ArgumentException($"Column {at} does not have {results.Length} rows.", nameof(columns));
                }
                starts[at] = arena.Copy<double>(column);
            }
            fixed (double* start = results)
            fixed (ordain_random* random = Generator(dice))
            {
                Check(ordain_formula_call_each(handle, starts, (nuint)count, (nuint)results.Length, random, start));
            }
        }

        /// <summary>Evaluates with inputs of any type, by name in a map or in order in a list.</summary>
        public Outcome Evaluate(Value inputs = default, Dice? dice = null)
        {
            using var arena = Arena.Rent();
            fixed (ordain_random* random = Generator(dice))
            {
                Check(ordain_formula_eval(handle, arena.Value(inputs), random, out var outcome));
                return new Outcome(outcome.Take());
            }
        }

        /// <summary>Explains the value as a tree. The dice do not advance, so it shows the draws of the next evaluation.</summary>
        public Explanation Explain(Value inputs = default, Dice? dice = null)
        {
            using var arena = Arena.Rent();
            fixed (ordain_random* random = Generator(dice))
            {
                Check(ordain_formula_explain(handle, arena.Value(inputs), random, out var tree));
                return new Explanation(tree.Take());
            }
        }

        /// <summary>Frees the formula now, rather than when it is collected.</summary>
        public void Dispose() => handle.Dispose();

        // Pinning an empty span gives the null pointer, which stands for no dice.
        private static Span<ordain_random> Generator(Dice? dice) =>
            dice is null ? default : MemoryMarshal.CreateSpan(ref dice.Generator, 1);
    }
}
