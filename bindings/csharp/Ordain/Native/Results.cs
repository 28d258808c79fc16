#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;
using static Ordain.Native.Imports;

namespace Ordain.Native
{
    /// <summary>Copies what the C library returns into managed memory.</summary>
    internal static unsafe class Results
    {
        /// <summary>Frees an error and throws it, if there is one.</summary>
        public static void Check(IntPtr error)
        {
            if (error != IntPtr.Zero) throw TakeError(error);
        }

        /// <summary>Like <see cref="Check"/>, but returns false for an error with the given code.</summary>
        public static bool Succeeds(IntPtr error, string unless)
        {
            if (error == IntPtr.Zero) return true;
            OrdainException exception = TakeError(error);
            return exception.Code == unless ? false : throw exception;
        }

        /// <summary>The length of a <c>params</c> array, which is null if the caller passed a lone null.</summary>
        public static nuint Size<T>(this T[] arguments) =>
            (nuint)(arguments ?? throw new ArgumentNullException(nameof(arguments), "Pass Value.None for none.")).Length;

        /// <summary>
        /// Throws if a handle is disposed of. Mono would throw too, but never release the call's earlier handles.
        /// </summary>
        public static T Live<T>(this T handle) where T : Handle =>
            handle.IsClosed ? throw new ObjectDisposedException(typeof(T).Name) : handle;

        public static string ReadText(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text);

        /// <summary>Copies a value that the caller owns, and frees it.</summary>
        public static Value Take(this ordain_value value)
        {
            try
            {
                return Read(&value);
            }
            finally
            {
                if (value.owner != IntPtr.Zero) ordain_value_clear(ref value);
            }
        }

        public static Value Read(ordain_value* value)
        {
            int length = checked((int)value->length);
            switch ((ValueKind)value->type)
            {
                case ValueKind.Number:
                    return value->number;
                case ValueKind.Bool:
                    return value->number != 0;
                case ValueKind.Entity:
                    return new Entity(value->entity);
                case ValueKind.Text:
                    return Encoding.UTF8.GetString(value->text, length);
                case ValueKind.List:
                    var items = new Value[length];
                    for (int at = 0; at < length; at++) items[at] = Read(value->items + at);
                    return Value.OwningList(items);
                case ValueKind.Map:
                    var entries = new (string, Value)[length];
                    for (int at = 0; at < length; at++) entries[at] = (ReadText(value->items[at].name), Read(value->items + at));
                    return Value.OwningMap(entries);
                default:
                    return Value.None;
            }
        }

        private static OrdainException TakeError(IntPtr error)
        {
            try
            {
                var diagnostics = Read(ordain_error_diagnostics(error)).Each(item => new Diagnostic(item));
                return new OrdainException(ReadText(ordain_error_code(error)), ReadText(ordain_error_text(error)), diagnostics);
            }
            finally
            {
                ordain_error_free(error);
            }
        }
    }
}
