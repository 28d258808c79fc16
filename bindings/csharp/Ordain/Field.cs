#nullable enable
using System;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    /// <summary>A stored field, a derived field or a stat. It works in every world of the rules that it came from.</summary>
    public sealed class Field : IDisposable
    {
        private readonly FieldHandle handle;

        internal Field(IntPtr pointer) => handle = new FieldHandle(pointer);

        /// <summary>Returns the field that reads the base of this stat, without its modifiers.</summary>
        public Field GetBase()
        {
            Check(ordain_field_base(handle, out var field));
            return new Field(field);
        }

        /// <summary>Frees the field now, rather than when it is collected.</summary>
        public void Dispose() => handle.Dispose();

        internal static FieldHandle HandleOf(Field field) => (field ?? throw new ArgumentNullException(nameof(field))).handle.Live();
    }
}
