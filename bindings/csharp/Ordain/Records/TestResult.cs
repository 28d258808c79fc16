#nullable enable
using System.Collections.Generic;

namespace Ordain
{
    /// <summary>What has come of one <c>test</c> of the rules.</summary>
    public sealed class TestResult : Record
    {
        internal TestResult(Value data) : base(data) { }

        /// <summary>The name of the test.</summary>
        public string Name => Data["name"].AsText();

        /// <summary>Each <c>expect</c> that did not hold. The test has passed if there is none.</summary>
        public IReadOnlyList<TestFailure> Failures => Data["failures"].Each(item => new TestFailure(item));

        /// <summary>The statements that faulted.</summary>
        public IReadOnlyList<Fault> Faults => Data["faults"].Each(item => new Fault(item));

        /// <summary>What it logged and emitted.</summary>
        public IReadOnlyList<Message> Messages => Data["messages"].Each(Message.From);
    }

    /// <summary>An <c>expect</c> that did not hold, or the limit that stopped a test.</summary>
    public sealed class TestFailure : Diagnostic
    {
        internal TestFailure(Value data) : base(data) { }

        /// <summary>The values in the condition.</summary>
        public Explanation? Explanation => Data["explanation"].Optional(item => new Explanation(item));
    }
}
