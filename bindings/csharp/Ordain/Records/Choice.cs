#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>An event that has happened to a claimed entity, and waits for <see cref="World.Choose"/>.</summary>
    public sealed class Choice : Record
    {
        internal Choice(Value data) : base(data) { }

        /// <summary>The name of the event.</summary>
        public string Event => Data["event"].AsText();

        /// <summary>Tells this choice from others of the same event.</summary>
        public long Id => Data["id"].AsLong();

        /// <summary>The entity that it happened to, or none for the whole world.</summary>
        public Entity Entity => Data["entity"].AsEntity();

        /// <summary>The title, in the world's language.</summary>
        public string Title => Data["title"].AsText();

        /// <summary>What the player can answer.</summary>
        public IReadOnlyList<ChoiceOption> Options => Data["options"].Each(item => new ChoiceOption(item));
    }

    /// <summary>One answer to an event.</summary>
    public sealed class ChoiceOption : Record
    {
        internal ChoiceOption(Value data) : base(data) { }

        /// <summary>The name to choose it by.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>The text, in the world's language.</summary>
        public string Text => Data["text"].AsText();

        /// <summary>Whether it can be chosen now.</summary>
        public bool IsOpen => Data["is_open"].AsBool();

        /// <summary>The explanation of its condition, if it has one.</summary>
        public Explanation? Condition => Data["condition"].Optional(item => new Explanation(item));
    }
}
