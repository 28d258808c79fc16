//! The keys of explanations and tooltips. The command and every binding use them.

use ordain_syntax::record::Utf16Span;
use ordain_syntax::{Diagnostic, record, with_stack};
use serde::{Serialize, Serializer};

use super::{Explanation, StatLine, Tooltip};
use crate::value::Value;

// Only the root has a `display`, as that shows the whole tree.
record!("Explanation" for Explanation: |it, is_full| {
    [Part(it)],
    display if is_full => it.to_string(),
});

struct Part<'a>(&'a Explanation);

record!("Part" for Part<'_>: |it, is_full| {
    text => it.0.text(),
    role => it.0.role().name(),
    value if it.0.value().is_some() => it.0.value(),
    holds if it.0.holds().is_some() => it.0.holds(),
    fault if it.0.fault().is_some() => it.0.fault().map(Diagnostic::message),
    parts if is_full || !it.0.parts().is_empty() => Parts(it.0.parts()),
    lines if is_full || !it.0.lines().is_empty() => it.0.lines(),
    omitted if is_full || it.0.omitted() > 0 => it.0.omitted(),
    span if is_full => Utf16Span(it.0.place()),
});

struct Parts<'a>(&'a [Explanation]);

impl Serialize for Parts<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        with_stack(|| serializer.collect_seq(self.0.iter().map(Part)))
    }
}

record!("StatLine" for StatLine: |it, is_full| {
    term => it.term,
    amount => Value::Number(it.amount),
    change => Value::Number(it.change),
    modifier => it.modifier,
    title if it.title.is_some() => it.title,
    item if is_full => it.item,
    holder if is_full => it.holder,
    holder_name => it.holder_name,
    source => it.source,
    ticks_left => it.ticks_left,
    parts if is_full || !it.parts.is_empty() => Parts(&it.parts),
});

record!("Tooltip" for Tooltip: |it, is_full| {
    value => it.value,
    reasons => it.reasons,
    lines => it.lines,
    display if is_full => it.to_string(),
});
