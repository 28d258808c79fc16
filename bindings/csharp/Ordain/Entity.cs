#nullable enable
using System;

namespace Ordain
{
    /// <summary>
    /// A handle to an entity or an item. It stays valid across ticks, clones and saves, and is never
    /// reused. That of an item holds only under the rules that it came from.
    /// </summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        /// <summary>Restores a handle from its <see cref="Bits"/>.</summary>
        public Entity(ulong bits) => Bits = bits;

        /// <summary>No entity. Offers, actions and claims take it for the whole world.</summary>
        public static Entity None => default;

        /// <summary>The whole handle, to store or to send to a peer.</summary>
        public ulong Bits { get; }

        /// <summary>The <c>id</c> that rules see, which is unique within a kind.</summary>
        public uint Id => unchecked((uint)Bits);

        /// <summary>Whether this is <see cref="None"/>.</summary>
        public bool IsNone => Bits == 0;

        /// <summary>Whether two handles are of one entity.</summary>
        public static bool operator ==(Entity left, Entity right) => left.Equals(right);

        /// <summary>Whether two handles are of different entities.</summary>
        public static bool operator !=(Entity left, Entity right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(Entity other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Entity other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => IsNone ? "none" : $"#{Id}";
    }
}
