#nullable enable
namespace Ordain
{
    /// <summary>A change of a field or a global that is being traced.</summary>
    public sealed class TracedWrite : Record
    {
        internal TracedWrite(Value data) : base(data) { }

        /// <summary>The tick in which it was made.</summary>
        public long Tick => Data["tick"].AsLong();

        /// <summary>What was written, such as <c>Nation "France".money</c>.</summary>
        public string Target => Data["target"].AsText();

        /// <summary>The earlier value.</summary>
        public Value Before => Data["before"];

        /// <summary>The later value.</summary>
        public Value After => Data["after"];

        /// <summary>What was running, such as <c>rule `taxes`</c>.</summary>
        public string By => Data["by"].AsText();

        /// <summary>The file of the statement, if a statement made the change.</summary>
        public string? File => Data["file"].OptionalText();

        /// <summary>Its line, counted from 1.</summary>
        public int? Line => Data["line"].OptionalInt();
    }
}
