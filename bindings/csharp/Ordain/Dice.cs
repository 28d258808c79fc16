#nullable enable
using Ordain.Native;

namespace Ordain
{
    /// <summary>The random draws of formulas. Each evaluation advances it, so give each thread its own.</summary>
    public sealed class Dice
    {
        internal ordain_random Generator;

        /// <summary>Starts from a seed.</summary>
        public Dice(ulong seed) => Generator = Imports.ordain_random_new(seed);

        /// <summary>The whole state, to save and to restore.</summary>
        public (ulong High, ulong Low) State
        {
            get => (Generator.state0, Generator.state1);
            set => (Generator.state0, Generator.state1) = value;
        }
    }
}
