#nullable enable
using System;
using Ordain.Native;

namespace Ordain
{
    /// <summary>A compiled expression. It works in every world of the rules that it came from.</summary>
    public sealed class Query : IDisposable
    {
        private readonly QueryHandle handle;

        internal Query(IntPtr pointer) => handle = new QueryHandle(pointer);

        /// <summary>Frees the query now, rather than when it is collected.</summary>
        public void Dispose() => handle.Dispose();

        internal static QueryHandle HandleOf(Query query) => (query ?? throw new ArgumentNullException(nameof(query))).handle.Live();
    }
}
