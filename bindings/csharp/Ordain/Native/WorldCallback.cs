#nullable enable
using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Ordain.Native
{
    /// <summary>A callback that is lent a world during one call. What it throws is kept until that call has returned.</summary>
    internal abstract class WorldCallback : IDisposable
    {
        private readonly Rules rules;
        private ExceptionDispatchInfo? failure;

        protected WorldCallback(Rules rules, Delegate action)
        {
            if (action is null) throw new ArgumentNullException(nameof(action));
            this.rules = rules;
            Data = GCHandle.ToIntPtr(GCHandle.Alloc(this));
        }

        public IntPtr Data { get; }

        public void Rethrow() => failure?.Throw();

        public void Dispose() => GCHandle.FromIntPtr(Data).Free();

        protected void Lend(IntPtr world, bool isReadOnly, Action<World> use)
        {
            try
            {
                if (failure is null) World.Borrow(world, rules, isReadOnly, use);
            }
            catch (Exception exception)
            {
                failure = ExceptionDispatchInfo.Capture(exception);
            }
        }
    }

    internal sealed class PreviewCallback : WorldCallback
    {
        public static readonly ordain_action Entry = Run;

        private readonly Action<World> action;

        public PreviewCallback(Action<World> action, Rules rules) : base(rules, action) => this.action = action;

        [MonoPInvokeCallback(typeof(ordain_action))]
        private static IntPtr Run(IntPtr data, IntPtr clone)
        {
            var callback = (PreviewCallback)GCHandle.FromIntPtr(data).Target;
            callback.Lend(clone, isReadOnly: false, callback.action);
            return IntPtr.Zero;
        }
    }

    internal sealed unsafe class PhaseCallback : WorldCallback
    {
        public static readonly ordain_phase_callback Entry = Run;

        private readonly Action<Phase, World> after;

        public PhaseCallback(Action<Phase, World> after, Rules rules) : base(rules, after) => this.after = after;

        [MonoPInvokeCallback(typeof(ordain_phase_callback))]
        private static void Run(IntPtr data, ordain_value* phase, IntPtr world)
        {
            var callback = (PhaseCallback)GCHandle.FromIntPtr(data).Target;
            var record = new Phase(Results.Read(phase));
            callback.Lend(world, isReadOnly: true, lent => callback.after(record, lent));
        }
    }
}
