#nullable enable
using System;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    /// <summary>
    /// Implements an <c>extern fn</c>. The result must depend only on the arguments and the world, as the
    /// function is called from any of the world's threads, in any order, and perhaps more or less often
    /// than the rules suggest. An exception is a fault of the entity that it was called for.
    /// </summary>
    public delegate Value HostFunction(HostCall call);

    /// <summary>One call of a <see cref="HostFunction"/>.</summary>
    public readonly unsafe ref struct HostCall
    {
        private readonly IntPtr call;
        private readonly ordain_value* args;

        internal HostCall(IntPtr call, ordain_value* args, int count)
        {
            this.call = call;
            this.args = args;
            Count = count;
        }

        /// <summary>The number of arguments.</summary>
        public int Count { get; }

        /// <summary>An argument, which has its declared type.</summary>
        public Value this[int index] =>
            index >= 0 && index < Count ? Read(args + index) : throw new ArgumentOutOfRangeException(nameof(index));

        /// <summary>Reads a field as the calling statement sees it.</summary>
        public Value Get(Entity entity, Field field)
        {
            Check(ordain_call_get(call, entity.Bits, Field.HandleOf(field), out var value));
            return value.Take();
        }
    }
}
