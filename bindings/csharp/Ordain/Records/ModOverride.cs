#nullable enable
namespace Ordain
{
    /// <summary>What a mod does to a declaration of an earlier package.</summary>
    public sealed class ModOverride : Record
    {
        internal ModOverride(Value data) : base(data) { }

        /// <summary>The name of the mod.</summary>
        public string Package => Data["package"].AsText();

        /// <summary>One of <c>overrides</c>, <c>disables</c>, <c>extends</c> and <c>patches</c>.</summary>
        public string Action => Data["action"].AsText();

        /// <summary>The declaration that is changed.</summary>
        public string Declaration => Data["declaration"].AsText();

        /// <summary>The later mod that overrides or disables the same declaration, if any.</summary>
        public string? LostTo => Data["lost_to"].OptionalText();
    }
}
