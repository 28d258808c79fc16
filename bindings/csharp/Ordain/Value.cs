#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Ordain.Native;

namespace Ordain
{
    /// <summary>What a <see cref="Value"/> holds.</summary>
    public enum ValueKind
    {
        /// <summary>Nothing, as in an empty link.</summary>
        None = Imports.ORDAIN_NONE,
        /// <summary>A <c>number</c>, an <c>int</c> or a <c>decimal</c>.</summary>
        Number = Imports.ORDAIN_NUMBER,
        /// <summary>True or false.</summary>
        Bool = Imports.ORDAIN_BOOL,
        /// <summary>A text, or the name of an enum's member.</summary>
        Text = Imports.ORDAIN_TEXT,
        /// <summary>An entity or an item.</summary>
        Entity = Imports.ORDAIN_ENTITY,
        /// <summary>A list or a set.</summary>
        List = Imports.ORDAIN_LIST,
        /// <summary>A list whose items have names.</summary>
        Map = Imports.ORDAIN_OBJECT,
    }

    /// <summary>
    /// An immutable value passed to or from rules. Numbers, bools, strings and entities convert to it
    /// implicitly, and without allocating. The <c>As</c> methods throw
    /// <see cref="InvalidCastException"/> for a value of another kind.
    /// </summary>
    public readonly struct Value : IEquatable<Value>
    {
        private readonly long bits;
        private readonly object? contents;

        private Value(ValueKind kind, long bits, object? contents)
        {
            Kind = kind;
            this.bits = bits;
            this.contents = contents;
        }

        /// <summary>The <c>none</c> of rules.</summary>
        public static Value None => default;

        /// <summary>What this value holds.</summary>
        public ValueKind Kind { get; }

        /// <summary>Whether this is <see cref="None"/>.</summary>
        public bool IsNone => Kind == ValueKind.None;

        /// <summary>The item of a map with this name, or <see cref="None"/> if there is none.</summary>
        public Value this[string name]
        {
            get
            {
                foreach (var (key, item) in Entries)
                {
                    if (key == name) return item;
                }
                return None;
            }
        }

        internal Value[] Items => (Value[])Expect(ValueKind.List).contents!;

        internal (string Name, Value Value)[] Entries => ((string, Value)[])Expect(ValueKind.Map).contents!;

        /// <summary>Wraps a number.</summary>
        public static implicit operator Value(double number) =>
            new(ValueKind.Number, BitConverter.DoubleToInt64Bits(number), null);

        /// <summary>Wraps a bool.</summary>
        public static implicit operator Value(bool truth) => new(ValueKind.Bool, truth ? 1 : 0, null);

        /// <summary>Wraps a text, or the name of an item or of an enum's member. Null is <see cref="None"/>.</summary>
        public static implicit operator Value(string? text) => text is null ? None : new(ValueKind.Text, 0, text);

        /// <summary>Wraps an entity.</summary>
        public static implicit operator Value(Entity entity) =>
            entity.IsNone ? None : new(ValueKind.Entity, unchecked((long)entity.Bits), null);

        /// <summary>Whether two values have the same contents.</summary>
        public static bool operator ==(Value left, Value right) => left.Equals(right);

        /// <summary>Whether two values have different contents.</summary>
        public static bool operator !=(Value left, Value right) => !left.Equals(right);

        /// <summary>Makes a list, which also serves as a set or a composite key.</summary>
        public static Value List(params Value[] items) => OwningList(items.ToArray());

        /// <summary>Makes a map, such as the inputs of a formula.</summary>
        public static Value Map(params (string Name, Value Value)[] items) => OwningMap(items.ToArray());

        internal static Value OwningList(Value[] items) => new(ValueKind.List, 0, items);

        internal static Value OwningMap((string, Value)[] items) => new(ValueKind.Map, 0, items);

        /// <summary>Returns the number.</summary>
        public double AsNumber() => BitConverter.Int64BitsToDouble(Expect(ValueKind.Number).bits);

        /// <summary>Returns the number, which must be whole and fit an <see cref="int"/>.</summary>
        public int AsInt()
        {
            double number = AsNumber();
            int whole = unchecked((int)number);
            return whole == number ? whole : throw new InvalidCastException($"{this} is not a 32-bit integer.");
        }

        /// <summary>Returns the bool.</summary>
        public bool AsBool() => Expect(ValueKind.Bool).bits != 0;

        /// <summary>Returns the text, or the name of the enum's member.</summary>
        public string AsText() => (string)Expect(ValueKind.Text).contents!;

        /// <summary>Returns the entity, or <see cref="Entity.None"/> for an empty link.</summary>
        public Entity AsEntity() => IsNone ? Entity.None : new(unchecked((ulong)Expect(ValueKind.Entity).bits));

        /// <summary>Returns the items of a list or a set.</summary>
        public IReadOnlyList<Value> AsList() => Array.AsReadOnly(Items);

        /// <summary>Returns the items of a map, in order.</summary>
        public IReadOnlyList<(string Name, Value Value)> AsMap() => Array.AsReadOnly(Entries);

        /// <inheritdoc/>
        public bool Equals(Value other) => Kind == other.Kind && Kind switch
        {
            ValueKind.Number => AsNumber().Equals(other.AsNumber()),
            ValueKind.Text => AsText() == other.AsText(),
            ValueKind.List => Items.SequenceEqual(other.Items),
            ValueKind.Map => Entries.SequenceEqual(other.Entries),
            _ => bits == other.bits,
        };

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Value other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Kind switch
        {
            ValueKind.Number => AsNumber().GetHashCode(),
            ValueKind.Text => AsText().GetHashCode(StringComparison.Ordinal),
            ValueKind.List => Items.Aggregate(0, HashCode.Combine),
            ValueKind.Map => Entries.Aggregate(0, HashCode.Combine),
            _ => bits.GetHashCode(),
        };

        /// <summary>Returns the value as text, which is the same in every culture.</summary>
        public override string ToString() => Kind switch
        {
            ValueKind.Number => AsNumber().ToString(CultureInfo.InvariantCulture),
            ValueKind.Bool => AsBool() ? "true" : "false",
            ValueKind.Text => AsText(),
            ValueKind.List => $"[{string.Join(", ", Items)}]",
            ValueKind.Map => $"{{{string.Join(", ", Entries.Select(item => $"{item.Name}: {item.Value}"))}}}",
            _ => AsEntity().ToString(),
        };

        private Value Expect(ValueKind kind) =>
            Kind == kind ? this : throw new InvalidCastException($"The value `{this}` is of kind {Kind}, not {kind}.");
    }
}
