//! Diagnostics in the protocol's form.

use std::collections::{BTreeMap, BTreeSet};

use ordain::{Diagnostic, Source};
use serde_json::{Value, json};

use crate::protocol::{Lines, Range};
use crate::workspace::Workspace;

/// Each once, as a game's files are also checked with each of its mods.
pub fn describe<'a>(
    workspace: &Workspace,
    found: impl IntoIterator<Item = &'a Diagnostic>,
) -> Vec<Value> {
    let mut lines = BTreeMap::new();
    let mut range = |source: &'a Source, bytes| {
        let key = std::ptr::from_ref(source.text()).addr();
        lines.entry(key).or_insert_with(|| Lines::new(source.text())).range(bytes)
    };
    let mut seen = BTreeSet::new();
    let fresh = found.into_iter().filter(|found| {
        seen.insert((found.range().map(|bytes| (bytes.start, bytes.end)), found.message()))
    });
    let described = fresh.map(|found| {
        let related = ordain_syntax::related(found).map(|(source, bytes, label)| {
            let location =
                json!({ "uri": workspace.uri(source.name()), "range": range(source, bytes) });
            json!({ "location": location, "message": label })
        });
        let related: Vec<_> = related.collect();
        let hints: String = found.hints().iter().map(|hint| format!("\nhint: {hint}")).collect();
        let unnecessary: &[u8] = if found.code() == "unused" { &[1] } else { &[] };
        json!({
            "range": found.place().map_or(Range::default(), |(source, bytes)| range(source, bytes)),
            "severity": if found.is_error() { 1 } else { 2 },
            "code": found.code(),
            "source": "ordain",
            "message": format!("{}{hints}", found.message()),
            "relatedInformation": related,
            "tags": unnecessary,
        })
    });
    described.collect()
}
