#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Ordain.Native
{
    /// <summary>Unmanaged memory for the arguments of one call. Arenas are reused, so a call makes no garbage.</summary>
    internal sealed unsafe class Arena : IDisposable
    {
        // The C library refuses deeper values, and converting one could overflow the stack.
        private const int MostDepth = 64;

        private static readonly UTF8Encoding Utf8 = new(encoderShouldEmitUTF8Identifier: false, throwOnInvalidBytes: true);

        [ThreadStatic]
        private static Arena? spare;

        private readonly List<IntPtr> blocks = new();

        // Mono and Unity crash if they collect while a thread is off its own stack. Compiling anything
        // takes an arena, so this comes before any work.
        private Arena() => Imports.ordain_keep_to_thread_stacks();

        public static Arena Rent()
        {
            Arena arena = spare ?? new Arena();
            spare = null;
            return arena;
        }

        public void Dispose()
        {
            foreach (IntPtr block in blocks) Marshal.FreeHGlobal(block);
            blocks.Clear();
            spare = this;
        }

        public T* Allocate<T>(int count) where T : unmanaged
        {
            if (count == 0) return null;
            IntPtr block = Marshal.AllocHGlobal(checked((IntPtr)((long)count * sizeof(T))));
            blocks.Add(block);
            return (T*)block;
        }

        public T* Copy<T>(ReadOnlySpan<T> items) where T : unmanaged
        {
            T* copy = Allocate<T>(items.Length);
            items.CopyTo(new Span<T>(copy, items.Length));
            return copy;
        }

        public byte* Text(string text)
        {
            if (text is null) throw new ArgumentNullException(nameof(text));
            // On Mono with Boehm's collector, the overload with a comparison finds NULs that are not there.
            int nul = text.IndexOf('\0');
            if (nul >= 0) throw new ArgumentException($"The text has a NUL at index {nul}, which would cut it short.");
            return Encode(text, out _);
        }

        public byte** Texts(ReadOnlySpan<string> texts)
        {
            var array = (byte**)Allocate<IntPtr>(texts.Length);
            for (int at = 0; at < texts.Length; at++) array[at] = Text(texts[at]);
            return array;
        }

        public ordain_value Value(Value value, int depth = 0)
        {
            if (depth > MostDepth) throw new ArgumentException($"A value nests more than {MostDepth} levels deep.");
            var native = new ordain_value { type = (uint)value.Kind };
            switch (value.Kind)
            {
                case ValueKind.Number:
                    native.number = value.AsNumber();
                    break;
                case ValueKind.Bool:
                    native.number = value.AsBool() ? 1 : 0;
                    break;
                case ValueKind.Entity:
                    native.entity = value.AsEntity().Bits;
                    break;
                case ValueKind.Text:
                    native.text = Encode(value.AsText(), out native.length);
                    break;
                case ValueKind.List:
                    native.items = Values(value.Items, depth + 1);
                    native.length = (nuint)value.Items.Length;
                    break;
                case ValueKind.Map:
                    native.items = Named(value.Entries, depth + 1);
                    native.length = (nuint)value.Entries.Length;
                    break;
            }
            return native;
        }

        public ordain_value* Values(ReadOnlySpan<Value> values, int depth = 0)
        {
            ordain_value* array = Allocate<ordain_value>(values.Length);
            for (int at = 0; at < values.Length; at++) array[at] = Value(values[at], depth);
            return array;
        }

        public ordain_value* Named(ReadOnlySpan<(string Name, Value Value)> values, int depth = 0)
        {
            ordain_value* array = Allocate<ordain_value>(values.Length);
            for (int at = 0; at < values.Length; at++)
            {
                array[at] = Value(values[at].Value, depth);
                array[at].name = Text(values[at].Name);
            }
            return array;
        }

        private byte* Encode(string text, out nuint length)
        {
            int count = Utf8.GetByteCount(text);
            byte* bytes = Allocate<byte>(count + 1);
            Utf8.GetBytes(text, new Span<byte>(bytes, count));
            bytes[count] = 0;
            length = (nuint)count;
            return bytes;
        }
    }
}
