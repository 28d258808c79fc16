#nullable enable
using System;
using System.Threading;

namespace Ordain.Native
{
    /// <summary>
    /// Allows any number of readers or one writer, as the C library requires of a world or a feed. A conflict
    /// throws rather than waits, as it may come from a callback of the call that holds the access.
    /// </summary>
    internal sealed class Access
    {
        private const int Writer = -1;

        // This is the count of readers, or `Writer`.
        private int users;

        public bool IsReadOnly { get; set; }

        public Lease Read()
        {
            while (true)
            {
                int readers = Volatile.Read(ref users);
                if (readers == Writer) throw Conflict("be read while it is being changed");
                if (Interlocked.CompareExchange(ref users, readers + 1, readers) == readers) return new Lease(this, -1);
            }
        }

        /// <summary>Becomes the writer, if the only readers are the caller's own.</summary>
        public Lease Write(int ownReaders = 0) =>
            !IsReadOnly && Interlocked.CompareExchange(ref users, Writer, ownReaders) == ownReaders
                ? new Lease(this, ownReaders - Writer)
                : throw Conflict("be changed while it is in use");

        public void WaitUntilIdle() => SpinWait.SpinUntil(() => Volatile.Read(ref users) == 0);

        private static InvalidOperationException Conflict(string what) =>
            new($"This object cannot {what}, by another thread or by the call that led to this callback.");

        public readonly ref struct Lease
        {
            private readonly Access access;
            private readonly int release;

            public Lease(Access access, int release)
            {
                this.access = access;
                this.release = release;
            }

            public void Dispose() => Interlocked.Add(ref access.users, release);
        }
    }
}
