#nullable enable
using System;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    /// <summary>Reads the columns that <see cref="World.ReadColumns(ColumnReader)"/> lends.</summary>
    public delegate void ColumnReader(Columns columns);

    /// <summary>Reads lent columns, with a state of the caller's.</summary>
    public delegate void ColumnReader<in TState>(Columns columns, TState state);

    /// <summary>Spans over a world's own memory. The rows of a kind are ordered by the parent's id, then by id.</summary>
    public readonly unsafe ref struct Columns
    {
        private readonly WorldHandle handle;
        private readonly Access access;

        internal Columns(WorldHandle handle, Access access)
        {
            this.handle = handle;
            this.access = access;
        }

        /// <summary>The ids of the entities of a kind.</summary>
        public ReadOnlySpan<uint> Ids(string kind)
        {
            using var arena = Arena.Rent();
            using var lease = Lend();
            Check(ordain_world_ids(handle, arena.Text(kind), out var start, out nuint count));
            return new ReadOnlySpan<uint>(start, checked((int)count));
        }

        /// <summary>A stored number field. For a stat or a derived field, use <see cref="World.CopyNumbers"/>.</summary>
        public ReadOnlySpan<double> Numbers(Field field)
        {
            using var lease = Lend();
            Check(ordain_world_numbers(handle, Field.HandleOf(field), out var start, out nuint count));
            return new ReadOnlySpan<double>(start, checked((int)count));
        }

        /// <summary>A bool field.</summary>
        public ReadOnlySpan<bool> Bools(Field field)
        {
            using var lease = Lend();
            Check(ordain_world_bools(handle, Field.HandleOf(field), out var start, out nuint count));
            return new ReadOnlySpan<bool>(start, checked((int)count));
        }

        /// <summary>An enum field, as the indexes of its members.</summary>
        public ReadOnlySpan<uint> Members(Field field)
        {
            using var lease = Lend();
            Check(ordain_world_members(handle, Field.HandleOf(field), out var start, out nuint count));
            return new ReadOnlySpan<uint>(start, checked((int)count));
        }

        // Lending may compact the world, which no other thread may see. The one reader is `ReadColumns`.
        private Access.Lease Lend() => access.Write(ownReaders: 1);
    }
}
