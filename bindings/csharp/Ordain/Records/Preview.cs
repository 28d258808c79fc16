#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>What something would do to a world.</summary>
    public class Preview : Record
    {
        internal Preview(Value data) : base(data) { }

        /// <summary>How the world would differ.</summary>
        public IReadOnlyList<Change> Changes => Data["changes"].Each(item => new Change(item));

        /// <summary>How many further changes were left out.</summary>
        public long Omitted => Data["omitted"].AsLong();

        /// <summary>The messages that would be sent.</summary>
        public IReadOnlyList<Message> Messages => Data["messages"].Each(Message.From);

        /// <summary>The statements that would fault.</summary>
        public IReadOnlyList<Fault> Faults => Data["faults"].Each(item => new Fault(item));
    }

    /// <summary>What taking an action would do.</summary>
    public sealed class ActionPreview : Preview
    {
        internal ActionPreview(Value data) : base(data) { }

        /// <summary>What <see cref="World.Take(Entity, string, Value[])"/> would return.</summary>
        public Taken Taken => new(Data["taken"]);
    }

    /// <summary>One difference in a <see cref="Preview"/>. A link is given as its target's key, or else its id.</summary>
    public sealed class Change : Record
    {
        internal Change(Value data) : base(data) { }

        /// <summary>
        /// One of <c>set</c>, <c>spawn</c>, <c>destroy</c>, <c>attach</c>, <c>detach</c>, <c>fire</c> and
        /// <c>resolve</c>.
        /// </summary>
        public string Action => Data["action"].AsText();

        /// <summary>The kind of the entity. It is empty for a global or an event of the whole world.</summary>
        public string Kind => Data["kind"].AsText();

        /// <summary>The id of the entity.</summary>
        public long Id => Data["id"].AsLong();

        /// <summary>The entity's key, if it has one.</summary>
        public Value Key => Data["key"];

        /// <summary>The name of the field, modifier or event.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>The earlier value of the field.</summary>
        public Value Before => Data["before"];

        /// <summary>The later value. For a new entity it is a map of its fields, and for a timer the ticks left.</summary>
        public Value After => Data["after"];
    }
}
