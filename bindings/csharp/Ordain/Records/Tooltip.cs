#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>What a player should see of a query.</summary>
    public sealed class Tooltip : Record
    {
        internal Tooltip(Value data) : base(data) { }

        /// <summary>The query's value.</summary>
        public Value Value => Data["value"];

        /// <summary>Why a condition fails. It is empty if the condition holds.</summary>
        public IReadOnlyList<string> Reasons => Data["reasons"].Texts();

        /// <summary>For a stat, a line for each title. Their changes add up to the value.</summary>
        public IReadOnlyList<TooltipLine> Lines => Data["lines"].Each(item => new TooltipLine(item));
    }

    /// <summary>One line of a stat's tooltip.</summary>
    public sealed class TooltipLine : Record
    {
        internal TooltipLine(Value data) : base(data) { }

        /// <summary>The title of the modifier or the item, or else its name.</summary>
        public string Title => Data["title"].AsText();

        /// <summary>How much it adds to the stat's value.</summary>
        public double Change => Data["change"].AsNumber();
    }
}
