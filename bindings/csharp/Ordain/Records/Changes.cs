#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>
    /// The net changes since a <see cref="ChangeFeed"/> was last read. What has changed back is not listed.
    /// </summary>
    public sealed class Changes : Record
    {
        internal Changes(Value data) : base(data) { }

        /// <summary>The kinds in which anything has changed.</summary>
        public IReadOnlyList<KindChanges> Kinds => Data["kinds"].Each(item => new KindChanges(item));

        /// <summary>The globals that have changed.</summary>
        public IReadOnlyList<GlobalChange> Globals => Data["globals"].Each(item => new GlobalChange(item));

        /// <summary>Whether nothing has changed.</summary>
        public bool IsEmpty => Kinds.Count == 0 && Globals.Count == 0;
    }

    /// <summary>The changes in one kind. Each list of entities is in the order of their ids.</summary>
    public sealed class KindChanges : Record
    {
        internal KindChanges(Value data) : base(data) { }

        /// <summary>The name of the kind.</summary>
        public string Kind => Data["kind"].AsText();

        /// <summary>The new entities. Each is also listed under every field.</summary>
        public IReadOnlyList<Entity> Spawned => Data["spawned"].Entities();

        /// <summary>The entities that are gone.</summary>
        public IReadOnlyList<Entity> Destroyed => Data["destroyed"].Entities();

        /// <summary>The fields that have new values.</summary>
        public IReadOnlyList<FieldChanges> Fields => Data["fields"].Each(item => new FieldChanges(item));
    }

    /// <summary>The new values of one field.</summary>
    public sealed class FieldChanges : Record
    {
        internal FieldChanges(Value data) : base(data) { }

        /// <summary>The name of the field.</summary>
        public string Field => Data["field"].AsText();

        /// <summary>The entities that are new, or in which the field has changed.</summary>
        public IReadOnlyList<Entity> Entities => Data["entities"].Entities();

        /// <summary>The value in each of them.</summary>
        public IReadOnlyList<Value> Values => Data["values"].AsList();
    }

    /// <summary>The new value of a global.</summary>
    public sealed class GlobalChange : Record
    {
        internal GlobalChange(Value data) : base(data) { }

        /// <summary>The name of the global.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>Its value.</summary>
        public Value Value => Data["value"];
    }
}
