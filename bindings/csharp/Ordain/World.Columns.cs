#nullable enable
using System;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    public sealed unsafe partial class World
    {
        /// <summary>Counts the entities of a kind.</summary>
        public int Count(string kind)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_count(handle, arena.Text(kind), out nuint count));
            return checked((int)count);
        }

        /// <summary>
        /// Adds entities with default values to a kind that has no key and no parent. They come last in its columns.
        /// </summary>
        public void SpawnMany(string kind, int count)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_spawn_many(handle, arena.Text(kind), Unsigned(count, nameof(count))));
        }

        /// <summary>
        /// Lends the world's own columns to <paramref name="read"/>, without copying them. Until that returns,
        /// the world can be read but not changed, so no span ever outlives its memory.
        /// </summary>
        public void ReadColumns(ColumnReader read)
        {
            if (read is null) throw new ArgumentNullException(nameof(read));
            ReadColumns(read, static (columns, reader) => reader(columns));
        }

        /// <summary>Like <see cref="ReadColumns(ColumnReader)"/>, with a state in place of a closure.</summary>
        public void ReadColumns<TState>(TState state, ColumnReader<TState> read)
        {
            if (read is null) throw new ArgumentNullException(nameof(read));
            using var lease = access.Read();
            bool isHeld = false;
            try
            {
                // If the callback disposes of the world, the memory is freed only afterwards.
                handle.DangerousAddRef(ref isHeld);
                read(new Columns(handle, access), state);
            }
            finally
            {
                if (isHeld) handle.DangerousRelease();
            }
        }

        /// <summary>
        /// Copies a number field, which may be a stat or derived, into a span with room for exactly its entities.
        /// </summary>
        public void CopyNumbers(Field field, Span<double> numbers)
        {
            using var lease = access.Read();
            fixed (double* start = numbers) Check(ordain_world_copy_numbers(handle, Field.HandleOf(field), start, (nuint)numbers.Length));
        }

        /// <summary>Copies a link field in the same way, as the id of each target, or 0 for none.</summary>
        public void CopyLinks(Field field, Span<uint> ids)
        {
            using var lease = access.Read();
            fixed (uint* start = ids) Check(ordain_world_copy_links(handle, Field.HandleOf(field), start, (nuint)ids.Length));
        }

        /// <summary>Stores a number for every entity, or nothing if any is invalid.</summary>
        public void Fill(Field field, ReadOnlySpan<double> numbers)
        {
            using var lease = access.Write();
            fixed (double* start = numbers) Check(ordain_world_fill_numbers(handle, Field.HandleOf(field), start, (nuint)numbers.Length));
        }

        /// <summary>Stores a bool for every entity.</summary>
        public void Fill(Field field, ReadOnlySpan<bool> bools)
        {
            using var lease = access.Write();
            fixed (bool* start = bools) Check(ordain_world_fill_bools(handle, Field.HandleOf(field), start, (nuint)bools.Length));
        }

        /// <summary>Stores the index of an enum's member for every entity, or nothing if any is invalid.</summary>
        public void Fill(Field field, ReadOnlySpan<uint> members)
        {
            using var lease = access.Write();
            fixed (uint* start = members) Check(ordain_world_fill_members(handle, Field.HandleOf(field), start, (nuint)members.Length));
        }

        /// <summary>
        /// Stores a link for every entity, as the id of its target or 0 for none, or nothing if any is invalid.
        /// </summary>
        public void FillLinks(Field field, ReadOnlySpan<uint> ids)
        {
            using var lease = access.Write();
            fixed (uint* start = ids) Check(ordain_world_fill_links(handle, Field.HandleOf(field), start, (nuint)ids.Length));
        }

        /// <summary>Stores a value of any type for every entity, or nothing if any is invalid.</summary>
        public void Fill(Field field, ReadOnlySpan<Value> values)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_fill(handle, Field.HandleOf(field), arena.Values(values), (nuint)values.Length));
        }
    }
}
