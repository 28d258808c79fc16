#nullable enable
namespace Ordain
{
    /// <summary>
    /// An immutable result with named parts. It needs no disposing, and outlives its world. Its texts come
    /// from rules, so show them as plain text, never as rich text.
    /// </summary>
    public abstract class Record
    {
        private protected Record(Value data) => Data = data;

        /// <summary>All the parts, as the C library names them. A later library may give more than have properties.</summary>
        public Value Data { get; }

        /// <summary>Returns the record as plain English where the library has that, and otherwise its parts.</summary>
        public override string ToString() => Data["display"].OptionalText() ?? Data.ToString();
    }
}
