#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>A part of a formula, with its value and the parts that it was computed from.</summary>
    public sealed class Explanation : Record
    {
        internal Explanation(Value data) : base(data) { }

        /// <summary>The source of this part.</summary>
        public string Text => Data["text"].AsText();

        /// <summary>One of <c>part</c>, <c>taken</c>, <c>not-taken</c>, <c>not-needed</c> and <c>element</c>.</summary>
        public string Role => Data["role"].AsText();

        /// <summary>Its value, or none if it did not run. An entity is given as its id.</summary>
        public Value Value => Data["value"];

        /// <summary>For a condition, whether it holds.</summary>
        public bool? Holds => Data["holds"].OptionalBool();

        /// <summary>The cause of a fault, on the part that faulted and on all its ancestors.</summary>
        public string? Fault => Data["fault"].OptionalText();

        /// <summary>The parts that it was computed from.</summary>
        public IReadOnlyList<Explanation> Parts => Data["parts"].Each(item => new Explanation(item));

        /// <summary>For a stat, its base and its modifiers. Their changes add up to its value.</summary>
        public IReadOnlyList<StatLine> Lines => Data["lines"].Each(item => new StatLine(item));

        /// <summary>How many further parts were left out.</summary>
        public long Omitted => Data["omitted"].AsLong();
    }

    /// <summary>One contribution to a stat.</summary>
    public sealed class StatLine : Record
    {
        internal StatLine(Value data) : base(data) { }

        /// <summary>One of <c>base</c>, <c>addition</c>, <c>percentage</c>, <c>factor</c> and <c>limit</c>.</summary>
        public string Term => Data["term"].AsText();

        /// <summary>The base, addition, percentage or factor.</summary>
        public double Amount => Data["amount"].AsNumber();

        /// <summary>How much the line adds to the stat's value.</summary>
        public double Change => Data["change"].AsNumber();

        /// <summary>The name of the modifier, or of the item that has it.</summary>
        public string? Modifier => Data["modifier"].OptionalText();

        /// <summary>The title of the modifier or of the item.</summary>
        public string? Title => Data["title"].OptionalText();

        /// <summary>The id of the item whose line this is.</summary>
        public long? Item => Data["item"].OptionalLong();

        /// <summary>The id of the entity that has the modifier, if that is not the stat's own.</summary>
        public long? Holder => Data["holder"].OptionalLong();

        /// <summary>The description of that entity, such as <c>Nation "France"</c>.</summary>
        public string? HolderName => Data["holder_name"].OptionalText();

        /// <summary>What attached the modifier.</summary>
        public string? Source => Data["source"].OptionalText();

        /// <summary>The ticks until the modifier expires, if it has a timer.</summary>
        public long? TicksLeft => Data["ticks_left"].OptionalLong();

        /// <summary>What the amount was computed from.</summary>
        public IReadOnlyList<Explanation> Parts => Data["parts"].Each(item => new Explanation(item));
    }
}
