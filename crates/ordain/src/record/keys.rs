//! The keys of this crate's records, where they are not simply the fields of the struct.

use ordain_syntax::record;
use serde::{Serialize, Serializer};

use crate::{Change, Choice, Outcome, Override, Preview, Value};

record!("Change" for Change: |it, is_full| {
    action => it.action,
    kind => it.kind,
    id => it.id,
    key => it.key,
    name => it.name,
    before => it.before,
    after => it.after,
    display if is_full => it.to_string(),
});

record!("Preview" for Preview: |it, is_full| {
    changes => it.diff.changes(),
    omitted => {
        let all: usize = it.diff.counts().map(|(.., count)| count).sum();
        all.saturating_sub(it.diff.changes().len())
    },
    messages => it.messages,
    faults => it.faults,
    display if is_full => it.diff.to_string(),
});

record!("Choice" for Choice: |it, is_full| {
    event => it.event,
    id => it.id,
    entity => Value::from(it.entity),
    title => it.title,
    options => it.options,
});

record!("Override" for Override: |it, is_full| {
    package => it.package,
    action => it.action,
    declaration => it.declaration,
    lost_to => it.lost_to,
    display if is_full => it.to_string(),
});

record!("Outcome" for Outcome: |it, is_full| {
    value => it.value,
    set => Named(&it.assignments),
    warnings => it.warnings,
});

struct Named<'a>(&'a [(String, Value)]);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
