#nullable enable
namespace Ordain
{
    /// <summary>What a game's <c>ordain.toml</c> says of it.</summary>
    public sealed class Manifest : Record
    {
        internal Manifest(Value data) : base(data) { }

        /// <summary>The game's name.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>The game's version.</summary>
        public string Version => Data["version"].AsText();

        /// <summary>How many ticks a run usually has.</summary>
        public long? Ticks => Data["ticks"].OptionalLong();
    }
}
