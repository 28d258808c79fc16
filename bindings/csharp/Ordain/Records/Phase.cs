#nullable enable
namespace Ordain
{
    /// <summary>A part of a tick, such as a rule or an event.</summary>
    public sealed class Phase : Record
    {
        internal Phase(Value data) : base(data) { }

        /// <summary>What it was, such as <c>rule `taxes`</c>.</summary>
        public string Title => Data["title"].AsText();

        /// <summary>The game or mod that declares it.</summary>
        public string Package => Data["package"].AsText();

        /// <summary>The number of rows that its blocks ran for.</summary>
        public long Rows => Data["rows"].AsLong();

        /// <summary>The steps of work that it took.</summary>
        public long Work => Data["work"].AsLong();

        /// <summary>Whether it has ended its tick.</summary>
        public bool IsLast => Data["is_last"].AsBool();
    }
}
