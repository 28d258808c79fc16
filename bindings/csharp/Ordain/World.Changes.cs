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
        /// Returns what has changed since the feed was last read. The first call lists every entity as spawned. It is
        /// also right after a roll-back, and for a clone or a loaded save with the same rules.
        /// </summary>
        public Changes ReadChanges(ChangeFeed feed)
        {
            using var lease = access.Write();
            using var feedLease = (feed ?? throw new ArgumentNullException(nameof(feed))).Access.Write();
            Check(ordain_world_changes(handle, feed.Handle.Live(), out var changes));
            return new Changes(changes.Take());
        }

        /// <summary>
        /// Marks a point to roll back to. Unlike with a clone, a trial then costs by what it changes. Checkpoints nest.
        /// </summary>
        public Checkpoint CreateCheckpoint()
        {
            using var lease = access.Write();
            Check(ordain_world_checkpoint(handle, out var checkpoint));
            return new Checkpoint(checkpoint);
        }

        /// <summary>
        /// Undoes everything since a checkpoint, which stays valid. Those made after it become stale, and rolling back
        /// to one is the error <c>stale-checkpoint</c>. The ids of entities spawned since will be used again.
        /// </summary>
        public void RollBack(Checkpoint checkpoint)
        {
            using var lease = access.Write();
            Check(ordain_world_roll_back(handle, Checkpoint.HandleOf(checkpoint)));
        }
    }
}
