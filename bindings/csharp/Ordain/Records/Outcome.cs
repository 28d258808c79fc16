#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>The result of evaluating a formula.</summary>
    public sealed class Outcome : Record
    {
        internal Outcome(Value data) : base(data) { }

        /// <summary>Its value.</summary>
        public Value Value => Data["value"];

        /// <summary>A map of the assignments that the Silver Tree dialect's <c>set</c> asks you to make.</summary>
        public Value Assignments => Data["set"];

        /// <summary>What was doubtful in this evaluation.</summary>
        public IReadOnlyList<Diagnostic> Warnings => Data["warnings"].Each(item => new Diagnostic(item));
    }
}
