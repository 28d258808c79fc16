#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>A message from rules to the host. Switch on its class, and skip those that you do not know.</summary>
    public class Message : Record
    {
        internal Message(Value data) : base(data) { }

        /// <summary>The name of its type: <c>log</c>, <c>emit</c> or <c>event</c>.</summary>
        public string Type => Data["type"].AsText();

        /// <summary>The tick in which it was sent.</summary>
        public long Tick => Data["tick"].AsLong();

        internal static Message From(Value data) => data["type"].AsText() switch
        {
            "log" => new LogMessage(data),
            "emit" => new EmitMessage(data),
            "event" => new EventMessage(data),
            _ => new Message(data),
        };
    }

    /// <summary>The message of a <c>log</c> statement.</summary>
    public sealed class LogMessage : Message
    {
        internal LogMessage(Value data) : base(data) { }

        /// <summary>The text that was logged.</summary>
        public string Text => Data["text"].AsText();
    }

    /// <summary>The message of an <c>emit</c> statement.</summary>
    public sealed class EmitMessage : Message
    {
        internal EmitMessage(Value data) : base(data) { }

        /// <summary>The name after <c>emit</c>.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>The values of the arguments.</summary>
        public IReadOnlyList<Value> Args => Data["args"].AsList();
    }

    /// <summary>An event that has a title has happened.</summary>
    public sealed class EventMessage : Message
    {
        internal EventMessage(Value data) : base(data) { }

        /// <summary>The name of the event.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>The entity that it happened to, or none for the whole world.</summary>
        public Entity Entity => Data["entity"].AsEntity();

        /// <summary>Its title, in the world's language.</summary>
        public string Title => Data["title"].AsText();

        /// <summary>The option that was drawn, unless the host chooses or none was open.</summary>
        public string? Option => Data["option"].OptionalText();
    }
}
