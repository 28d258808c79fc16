#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>Everything that a game and its mods declare, for inspectors, editors and references.</summary>
    public sealed class Schema : Record
    {
        internal Schema(Value data) : base(data) { }

        /// <summary>The game's name.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>The game's version.</summary>
        public string Version => Data["version"].AsText();

        /// <summary>The digest of the rules.</summary>
        public string Digest => Data["digest"].AsText();

        /// <summary>The game and its mods, in load order.</summary>
        public IReadOnlyList<PackageSchema> Packages => Data["packages"].Each(item => new PackageSchema(item));

        /// <summary>The enums.</summary>
        public IReadOnlyList<EnumSchema> Enums => Data["enums"].Each(item => new EnumSchema(item));

        /// <summary>The kinds and the content.</summary>
        public IReadOnlyList<KindSchema> Kinds => Data["kinds"].Each(item => new KindSchema(item));

        /// <summary>The globals.</summary>
        public IReadOnlyList<FieldSchema> Globals => Data["globals"].Each(item => new FieldSchema(item));

        /// <summary>The constants.</summary>
        public IReadOnlyList<ConstantSchema> Constants => Data["constants"].Each(item => new ConstantSchema(item));

        /// <summary>The functions, with the host's.</summary>
        public IReadOnlyList<FunctionSchema> Functions => Data["functions"].Each(item => new FunctionSchema(item));

        /// <summary>The effects.</summary>
        public IReadOnlyList<FunctionSchema> Effects => Data["effects"].Each(item => new FunctionSchema(item));

        /// <summary>The modifiers that have a name.</summary>
        public IReadOnlyList<ModifierSchema> Modifiers => Data["modifiers"].Each(item => new ModifierSchema(item));

        /// <summary>The actions.</summary>
        public IReadOnlyList<ActionSchema> Actions => Data["actions"].Each(item => new ActionSchema(item));

        /// <summary>The events.</summary>
        public IReadOnlyList<EventSchema> Events => Data["events"].Each(item => new EventSchema(item));
    }

    /// <summary>A game or a mod.</summary>
    public sealed class PackageSchema : Record
    {
        internal PackageSchema(Value data) : base(data) { }

        /// <summary>Its name.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>Its version.</summary>
        public string Version => Data["version"].AsText();

        /// <summary>The digest of its own rules and tables.</summary>
        public string Digest => Data["digest"].AsText();
    }

    /// <summary>Anything that rules declare by name.</summary>
    public class Declaration : Record
    {
        internal Declaration(Value data) : base(data) { }

        /// <summary>Its name.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>The comment above it and after it. It is empty if there is none.</summary>
        public string Comment => Data["comment"].AsText();

        /// <summary>The game or mod that declares it.</summary>
        public string Package => Data["package"].AsText();
    }

    /// <summary>An enum.</summary>
    public sealed class EnumSchema : Declaration
    {
        internal EnumSchema(Value data) : base(data) { }

        /// <summary>Its members.</summary>
        public IReadOnlyList<Declaration> Members => Data["members"].Each(item => new Declaration(item));
    }

    /// <summary>A kind of entity, or some content.</summary>
    public sealed class KindSchema : Declaration
    {
        internal KindSchema(Value data) : base(data) { }

        /// <summary>Whether its entities are items, which the rules fix.</summary>
        public bool IsContent => Data["is_content"].AsBool();

        /// <summary>The name of its parent link.</summary>
        public string? Parent => Data["parent"].OptionalText();

        /// <summary>The names of the fields of its key.</summary>
        public IReadOnlyList<string> Key => Data["key"].Texts();

        /// <summary>The fields that give each entity a place on a grid, if it has such.</summary>
        public GridSchema? Grid => Data["grid"].Optional(item => new GridSchema(item));

        /// <summary>Its stored fields and stats, then its derived fields.</summary>
        public IReadOnlyList<FieldSchema> Fields => Data["fields"].Each(item => new FieldSchema(item));

        /// <summary>The functions of its items, or its stats with parameters.</summary>
        public IReadOnlyList<FunctionSchema> Functions => Data["functions"].Each(item => new FunctionSchema(item));

        /// <summary>The effects of its items.</summary>
        public IReadOnlyList<FunctionSchema> Effects => Data["effects"].Each(item => new FunctionSchema(item));

        /// <summary>Its items that are not disabled.</summary>
        public IReadOnlyList<Declaration> Items => Data["items"].Each(item => new Declaration(item));
    }

    /// <summary>The coordinates of a kind.</summary>
    public sealed class GridSchema : Record
    {
        internal GridSchema(Value data) : base(data) { }

        /// <summary>The field of the column.</summary>
        public string X => Data["x"].AsText();

        /// <summary>The field of the row.</summary>
        public string Y => Data["y"].AsText();
    }

    /// <summary>A field or a global.</summary>
    public sealed class FieldSchema : Declaration
    {
        internal FieldSchema(Value data) : base(data) { }

        /// <summary>One of <c>stored</c>, <c>stat</c> and <c>derived</c>.</summary>
        public string Role => Data["role"].AsText();

        /// <summary>The type of its value, or of its value for one key.</summary>
        public TypeSchema Type => new(Data["type"]);

        /// <summary>For a keyed field, the enum or content of its keys.</summary>
        public string? By => Data["by"].OptionalText();

        /// <summary>The names to read it by: its own, or one such as <c>stock.grain</c> for each key.</summary>
        public IReadOnlyList<string> Columns => Data["columns"].Texts();

        /// <summary>Whether the entity has the modifiers of the items in it.</summary>
        public bool IsHeld => Data["is_held"].AsBool();

        /// <summary>Its default, or the list of those of its keys. An item is given by its name.</summary>
        public Value Default => Data["default"];

        /// <summary>The lower end of its range: a number, the text of a formula, or none.</summary>
        public Value Min => Data["min"];

        /// <summary>The upper end of its range, likewise.</summary>
        public Value Max => Data["max"];
    }

    /// <summary>The type of a value.</summary>
    public sealed class TypeSchema : Record
    {
        internal TypeSchema(Value data) : base(data) { }

        /// <summary>The type as a declaration writes it, such as <c>decimal(2)</c> or <c>set Tile</c>.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>
        /// One of <c>number</c>, <c>bool</c>, <c>text</c>, <c>enum</c>, <c>link</c>, <c>list</c>, <c>set</c>,
        /// <c>loc</c> and <c>other</c>.
        /// </summary>
        public string Class => Data["class"].AsText();

        /// <summary>The enum of a member, or the kind of a link.</summary>
        public string? Of => Data["of"].OptionalText();

        /// <summary>The decimal places that a stored number is rounded to.</summary>
        public int? Places => Data["places"].OptionalInt();

        /// <summary>The type of the elements of a list or a set.</summary>
        public TypeSchema? Element => Data["element"].Optional(item => new TypeSchema(item));
    }

    /// <summary>A constant.</summary>
    public sealed class ConstantSchema : Declaration
    {
        internal ConstantSchema(Value data) : base(data) { }

        /// <summary>Its type.</summary>
        public TypeSchema Type => new(Data["type"]);

        /// <summary>Its value.</summary>
        public Value Value => Data["value"];
    }

    /// <summary>A function or an effect.</summary>
    public sealed class FunctionSchema : Declaration
    {
        internal FunctionSchema(Value data) : base(data) { }

        /// <summary>Its parameters.</summary>
        public IReadOnlyList<ParameterSchema> Parameters => Data["parameters"].Each(item => new ParameterSchema(item));

        /// <summary>The type of its result, or null for an effect.</summary>
        public TypeSchema? Result => Data["result"].Optional(item => new TypeSchema(item));

        /// <summary>Whether the host supplies it.</summary>
        public bool IsExtern => Data["is_extern"].AsBool();
    }

    /// <summary>A parameter.</summary>
    public sealed class ParameterSchema : Record
    {
        internal ParameterSchema(Value data) : base(data) { }

        /// <summary>Its name.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>Its type.</summary>
        public TypeSchema Type => new(Data["type"]);

        /// <summary>Whether an action's offers list its values. Otherwise the caller gives one.</summary>
        public bool IsListed => Data["is_listed"].AsBool();
    }

    /// <summary>A modifier.</summary>
    public sealed class ModifierSchema : Declaration
    {
        internal ModifierSchema(Value data) : base(data) { }

        /// <summary>The kind that it is on, or null for the whole world.</summary>
        public string? On => Data["on"].OptionalText();

        /// <summary>Its parameters.</summary>
        public IReadOnlyList<ParameterSchema> Parameters => Data["parameters"].Each(item => new ParameterSchema(item));
    }

    /// <summary>An action.</summary>
    public sealed class ActionSchema : Declaration
    {
        internal ActionSchema(Value data) : base(data) { }

        /// <summary>The kind that it is on, or null for the whole world.</summary>
        public string? On => Data["on"].OptionalText();

        /// <summary>Its parameters.</summary>
        public IReadOnlyList<ParameterSchema> Parameters => Data["parameters"].Each(item => new ParameterSchema(item));

        /// <summary>Its title as it is written, with the quotes.</summary>
        public string? Title => Data["title"].OptionalText();
    }

    /// <summary>An event.</summary>
    public sealed class EventSchema : Declaration
    {
        internal EventSchema(Value data) : base(data) { }

        /// <summary>The kind that it is on, or null for the whole world.</summary>
        public string? On => Data["on"].OptionalText();

        /// <summary>Its parameters.</summary>
        public IReadOnlyList<ParameterSchema> Parameters => Data["parameters"].Each(item => new ParameterSchema(item));

        /// <summary>Its title as it is written, with the quotes.</summary>
        public string? Title => Data["title"].OptionalText();

        /// <summary>The names of its options.</summary>
        public IReadOnlyList<string> Options => Data["options"].Texts();
    }
}
