#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>An action with its arguments, as a player would see it on a button.</summary>
    public sealed class Offer : Record
    {
        internal Offer(Value data) : base(data) { }

        /// <summary>The name of the action.</summary>
        public string Action => Data["action"].AsText();

        /// <summary>A value for each parameter. It is none where the caller must give one.</summary>
        public IReadOnlyList<Value> Args => Data["args"].AsList();

        /// <summary>The title, in the world's language.</summary>
        public string Title => Data["title"].AsText();

        /// <summary>Whether every requirement holds.</summary>
        public bool IsOpen => Data["open"].AsBool();

        /// <summary>The reasons of the requirements that fail.</summary>
        public IReadOnlyList<string> Reasons => Data["reasons"].Texts();

        /// <summary>How much the AI of the rules likes it.</summary>
        public double Weight => Data["weight"].AsNumber();
    }

    /// <summary>What has come of taking an action. Unless it is done, the world is unchanged.</summary>
    public sealed class Taken : Record
    {
        internal Taken(Value data) : base(data) { }

        /// <summary>Whether the action was carried out.</summary>
        public bool IsDone => Data["done"].AsBool();

        /// <summary>One of <c>done</c>, <c>not-offered</c>, <c>closed</c> and <c>faulted</c>.</summary>
        public string Outcome => Data["outcome"].AsText();

        /// <summary>Why the offer is closed.</summary>
        public IReadOnlyList<string> Reasons => Data["reasons"].Texts();

        /// <summary>The fault that undid the action, as text.</summary>
        public string? Fault => Data["fault"].OptionalText();
    }
}
