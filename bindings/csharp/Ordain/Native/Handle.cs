#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Ordain.Native
{
    /// <summary>A pointer that is freed once, and never during a call that uses it.</summary>
    internal abstract class Handle : SafeHandle
    {
        protected Handle(IntPtr pointer, bool isOwned) : base(IntPtr.Zero, isOwned) => SetHandle(pointer);

        public override bool IsInvalid => handle == IntPtr.Zero;

        /// <summary>Keeps alive the host functions that the C library may call through this handle.</summary>
        public object? Functions { get; set; }
    }
}
