#nullable enable
using System;
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>All the errors that one call found. Its message has them as text, with source excerpts and hints.</summary>
    public sealed class OrdainException : Exception
    {
        internal OrdainException(string code, string message, IReadOnlyList<Diagnostic> diagnostics) : base(message)
        {
            Code = code;
            Diagnostics = diagnostics;
        }

        /// <summary>The stable code of the first error, such as <c>unknown-name</c> or <c>limit</c>.</summary>
        public string Code { get; }

        /// <summary>Each error, with its place.</summary>
        public IReadOnlyList<Diagnostic> Diagnostics { get; }
    }
}
