#nullable enable
using System;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    public sealed unsafe partial class World
    {
        /// <summary>
        /// Evaluates a query. This changes nothing, so one peer may call it without the others. A fault throws.
        /// </summary>
        public Value Evaluate(Query query, params Value[] inputs)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_eval(handle, Query.HandleOf(query), arena.Values(inputs), inputs.Size(), out var value));
            return value.Take();
        }

        /// <summary>
        /// Like <see cref="Evaluate"/>, but each call makes fresh random draws, and so changes the world.
        /// </summary>
        public Value Roll(Query query, params Value[] inputs)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_roll(handle, Query.HandleOf(query), arena.Values(inputs), inputs.Size(), out var value));
            return value.Take();
        }

        /// <summary>Explains a query's value as a tree of its parts.</summary>
        public Explanation Explain(Query query, params Value[] inputs)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_explain(handle, Query.HandleOf(query), arena.Values(inputs), inputs.Size(), out var tree));
            return new Explanation(tree.Take());
        }

        /// <summary>Returns what a player should see of a query: why a condition fails, or a stat's lines.</summary>
        public Tooltip GetTooltip(Query query, params Value[] inputs)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_tooltip(handle, Query.HandleOf(query), arena.Values(inputs), inputs.Size(), out var tooltip));
            return new Tooltip(tooltip.Take());
        }

        /// <summary>
        /// Runs <paramref name="action"/> on a clone, and returns what it changed. The clone is disposed of afterwards.
        /// </summary>
        public Preview Preview(Action<World> action)
        {
            using var lease = access.Read();
            using var callback = new PreviewCallback(action, Rules);
            Check(ordain_world_preview(handle, PreviewCallback.Entry, callback.Data, out var preview));
            Value record = preview.Take();
            callback.Rethrow();
            return new Preview(record);
        }
    }
}
