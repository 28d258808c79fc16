#nullable enable
using System;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    /// <summary>Says what a host follows, and remembers what <see cref="World.ReadChanges"/> has told it.</summary>
    public sealed unsafe class ChangeFeed : IDisposable
    {
        /// <summary>Follows all globals and stored fields.</summary>
        public ChangeFeed(Rules rules)
        {
            Check(ordain_feed_new(Rules.HandleOf(rules), out var feed));
            Handle = new FeedHandle(feed);
        }

        /// <summary>Follows only what is named.</summary>
        /// <param name="rules">The game.</param>
        /// <param name="names">
        /// <c>Unit</c> is the stored fields of a kind, <c>Unit.id</c> only its spawning and destruction,
        /// <c>Unit.attack</c> one field, stat or derived field, and <c>gold</c> a global.
        /// </param>
        public ChangeFeed(Rules rules, params string[] names)
        {
            using var arena = Arena.Rent();
            Check(ordain_feed_of(Rules.HandleOf(rules), arena.Texts(names), names.Size(), out var feed));
            Handle = new FeedHandle(feed);
        }

        internal FeedHandle Handle { get; }

        internal Access Access { get; } = new();

        /// <summary>Frees the feed, which holds a copy of what it follows.</summary>
        public void Dispose() => Handle.Dispose();
    }
}
