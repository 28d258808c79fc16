//! The keys of the records that running rules produce. The command and every binding use them.

use ordain_syntax::record;

use super::{Failure, Fault, Taken, Write};
use crate::value::Value;

record!("Taken" for Taken: |it, is_full| {
    done => matches!(it, Taken::Done),
    outcome => match it {
        Taken::Done => "done",
        Taken::NotOffered => "not-offered",
        Taken::Closed(_) => "closed",
        Taken::Faulted(_) => "faulted",
    },
    reasons => if let Taken::Closed(reasons) = it { reasons.as_slice() } else { &[] },
    fault => if let Taken::Faulted(fault) = it { fault.to_string().into() } else { Value::None },
});

record!("Fault" for Fault: |it, is_full| {
    [it.diagnostic()],
    rule => it.rule(),
    cause => it.cause(),
    count => it.count(),
    entity => it.entity(),
    tick => it.tick(),
});

record!("Failure" for Failure: |it, is_full| {
    [it.diagnostic],
    explanation => it.explanation,
});

record!("Write" for Write: |it, is_full| {
    tick => it.tick,
    target => it.target,
    before => it.before,
    after => it.after,
    by => it.by,
    file => it.place.as_ref().map(|(file, _)| file),
    line => it.place.as_ref().map(|(_, line)| line),
    display if is_full => it.to_string(),
});
