#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>An error or a warning. As text, it has a source excerpt.</summary>
    public class Diagnostic : Record
    {
        internal Diagnostic(Value data) : base(data) { }

        /// <summary>Either <c>error</c> or <c>warning</c>.</summary>
        public string Severity => Data["severity"].AsText();

        /// <summary>The type of problem. It is stable, unlike the wording of the message.</summary>
        public string Code => Data["code"].AsText();

        /// <summary>What is wrong, in one line.</summary>
        public string Message => Data["message"].AsText();

        /// <summary>The name of the file, if the problem has a place.</summary>
        public string? File => Data["file"].OptionalText();

        /// <summary>The line, counted from 1.</summary>
        public int? Line => Data["line"].OptionalInt();

        /// <summary>The column in code points, counted from 1.</summary>
        public int? Column => Data["column"].OptionalInt();

        /// <summary>The cell, such as <c>B7</c>, if the file is a workbook.</summary>
        public string? Cell => Data["cell"].OptionalText();

        /// <summary>What may mend it.</summary>
        public IReadOnlyList<string> Hints => Data["hints"].Texts();
    }

    /// <summary>A statement that was skipped for some entities, as for a division by zero.</summary>
    public sealed class Fault : Diagnostic
    {
        internal Fault(Value data) : base(data) { }

        /// <summary>The rule that has the statement.</summary>
        public string Rule => Data["rule"].AsText();

        /// <summary>What went wrong.</summary>
        public string Cause => Data["cause"].AsText();

        /// <summary>How often it has happened.</summary>
        public long Count => Data["count"].AsLong();

        /// <summary>The entity that it first happened to, if any, as text such as <c>Nation "France"</c>.</summary>
        public string? Entity => Data["entity"].OptionalText();

        /// <summary>The tick in which it first happened.</summary>
        public long Tick => Data["tick"].AsLong();
    }
}
