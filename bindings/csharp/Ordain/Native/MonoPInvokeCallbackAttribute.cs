#nullable enable
using System;

namespace Ordain.Native
{
    /// <summary>IL2CPP and Mono know this attribute by its name, and compile such methods ahead of time.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }
}
