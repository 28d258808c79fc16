#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

namespace Ordain
{
    /// <summary>Gives the parts of a record their types, with no reflection.</summary>
    internal static class Parts
    {
        public static long AsLong(this Value value) => (long)value.AsNumber();

        public static string? OptionalText(this Value value) => value.IsNone ? null : value.AsText();

        public static int? OptionalInt(this Value value) => value.IsNone ? null : value.AsInt();

        public static long? OptionalLong(this Value value) => value.IsNone ? null : value.AsLong();

        public static double? OptionalNumber(this Value value) => value.IsNone ? null : value.AsNumber();

        public static bool? OptionalBool(this Value value) => value.IsNone ? null : value.AsBool();

        public static T? Optional<T>(this Value value, Func<Value, T> convert) where T : class => value.IsNone ? null : convert(value);

        public static IReadOnlyList<T> Each<T>(this Value list, Func<Value, T> convert) =>
            new Converted<T>(list.IsNone ? Array.Empty<Value>() : list.Items, convert);

        public static IReadOnlyList<string> Texts(this Value list) => list.Each(item => item.AsText());

        public static IReadOnlyList<Entity> Entities(this Value list) => list.Each(item => item.AsEntity());

        public static IReadOnlyList<(string, string)> NamedTexts(this Value map) =>
            Array.ConvertAll(map.Entries, entry => (entry.Name, entry.Value.AsText()));

        /// <summary>Converts items as they are read, so that getting a list from a property costs next to nothing.</summary>
        private sealed class Converted<T> : IReadOnlyList<T>
        {
            private readonly Value[] items;
            private readonly Func<Value, T> convert;

            public Converted(Value[] items, Func<Value, T> convert)
            {
                this.items = items;
                this.convert = convert;
            }

            public int Count => items.Length;

            public T this[int index] => convert(items[index]);

            public IEnumerator<T> GetEnumerator() => items.Select(convert).GetEnumerator();

            IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
        }
    }
}
