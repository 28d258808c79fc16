#nullable enable
using System;
using System.Runtime.InteropServices;
using static Ordain.Native.Imports;

namespace Ordain.Native
{
    /// <summary>A host function, as the C library sees it.</summary>
    internal sealed unsafe class FunctionCallback
    {
        public static readonly ordain_function Entry = Run;

        private readonly HostFunction function;

        public FunctionCallback(HostFunction function)
        {
            this.function = function ?? throw new ArgumentNullException(nameof(function));
            // A strong handle would keep alive for ever any rules that the function captures.
            Data = GCHandle.ToIntPtr(GCHandle.Alloc(this, GCHandleType.WeakTrackResurrection));
        }

        ~FunctionCallback()
        {
            if (Data != IntPtr.Zero) GCHandle.FromIntPtr(Data).Free();
        }

        public IntPtr Data { get; }

        [MonoPInvokeCallback(typeof(ordain_function))]
        private static void Run(IntPtr data, IntPtr call, ordain_value* args, nuint count)
        {
            using var arena = Arena.Rent();
            try
            {
                var callback = (FunctionCallback)GCHandle.FromIntPtr(data).Target;
                ordain_call_return(call, arena.Value(callback.function(new HostCall(call, args, (int)count))));
            }
            catch (Exception exception)
            {
                ordain_call_fail(call, Describe(exception, arena));
            }
        }

        // No exception may reach the C library, not even one from a message that cannot be encoded.
        private static byte* Describe(Exception exception, Arena arena)
        {
            try
            {
                return arena.Text(exception.Message);
            }
            catch (Exception)
            {
                return arena.Text(exception.GetType().Name);
            }
        }
    }
}
