#nullable enable
using System;
using Ordain.Native;

namespace Ordain
{
    /// <summary>A point that a world can be rolled back to. The world records its changes until this is disposed of.</summary>
    public sealed class Checkpoint : IDisposable
    {
        private readonly CheckpointHandle handle;

        internal Checkpoint(IntPtr pointer) => handle = new CheckpointHandle(pointer);

        /// <summary>Releases the checkpoint. It does not roll the world back.</summary>
        public void Dispose() => handle.Dispose();

        internal static CheckpointHandle HandleOf(Checkpoint checkpoint) => (checkpoint ?? throw new ArgumentNullException(nameof(checkpoint))).handle.Live();
    }
}
