#nullable enable
using System;
using Ordain.Native;

namespace Ordain
{
    /// <summary>An <c>effect</c>. It works in every world of the rules that it came from.</summary>
    public sealed class Effect : IDisposable
    {
        private readonly EffectHandle handle;

        internal Effect(IntPtr pointer) => handle = new EffectHandle(pointer);

        /// <summary>Frees the effect now, rather than when it is collected.</summary>
        public void Dispose() => handle.Dispose();

        internal static EffectHandle HandleOf(Effect effect) => (effect ?? throw new ArgumentNullException(nameof(effect))).handle.Live();
    }
}
