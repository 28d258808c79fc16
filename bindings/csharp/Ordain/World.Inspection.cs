#nullable enable
using System;
using System.Collections.Generic;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    public sealed unsafe partial class World
    {
        /// <summary>
        /// Runs a tick, and calls <paramref name="after"/> at the end of each phase, with a world that it can only
        /// read. If that throws, the tick is still completed.
        /// </summary>
        public void TickByPhases(Action<Phase, World> after)
        {
            using var lease = access.Write();
            using var callback = new PhaseCallback(after, Rules);
            Check(ordain_world_tick_by_phases(handle, PhaseCallback.Entry, callback.Data));
            callback.Rethrow();
        }

        /// <summary>Hashes each column, so that peers whose hashes differ can find out where.</summary>
        public IReadOnlyList<(string Column, string Hash)> ComputeColumnHashes()
        {
            using var lease = access.Read();
            Check(ordain_world_column_hashes(handle, out var hashes));
            return hashes.Take().NamedTexts();
        }

        /// <summary>
        /// Starts recording each change of an entity's field. Ticks are then slower, but give the same results.
        /// </summary>
        public void Trace(Entity entity, Field field)
        {
            using var lease = access.Write();
            Check(ordain_world_trace(handle, entity.Bits, Field.HandleOf(field)));
        }

        /// <summary>Starts recording each change of a global.</summary>
        public void TraceGlobal(string name)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_trace_global(handle, arena.Text(name)));
        }

        /// <summary>Stops recording changes.</summary>
        public void StopTracing()
        {
            using var lease = access.Write();
            Check(ordain_world_stop_tracing(handle));
        }

        /// <summary>Removes and lists the recorded changes.</summary>
        public IReadOnlyList<TracedWrite> TakeWrites()
        {
            using var lease = access.Write();
            Check(ordain_world_take_writes(handle, out var list));
            return list.Take().Each(item => new TracedWrite(item));
        }

        /// <summary>Lists the changes from this world to a later one, up to 1,000 for each field.</summary>
        public IReadOnlyList<Change> Diff(World later)
        {
            using var lease = access.Read();
            using var laterLease = (later ?? throw new ArgumentNullException(nameof(later))).access.Read();
            Check(ordain_world_diff(handle, later.handle.Live(), out var list));
            return list.Take().Each(item => new Change(item));
        }

        /// <summary>Returns the entities of a kind as the text of a data file.</summary>
        public string ToCsv(string kind)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_to_csv(handle, arena.Text(kind), out var csv));
            return csv.Take().AsText();
        }
    }
}
