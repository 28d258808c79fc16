//! Diagnostics in the protocol's form.

use std::collections::{BTreeMap, BTreeSet};

use ordain::{Diagnostic, Source};
use serde_json::{Value, json};

use crate::protocol::{Lines, Range};
use crate::workspace::Workspace;

/// The protocol's `DiagnosticTag` for code that an editor may fade out.
const UNNECESSARY: u8 = 1;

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
        let mut described = json!({
            "range": found.place().map_or(Range::default(), |(source, bytes)| range(source, bytes)),
            "severity": if found.is_error() { 1 } else { 2 },
            "code": found.code(),
            "source": "ordain",
        });
        let (mut lines, mut related) = (vec![found.message().to_owned()], Vec::new());
        for (source, bytes, label) in ordain_syntax::related(found) {
            let range = range(source, bytes);
            if workspace.client.related_information {
                let location = json!({ "uri": workspace.uri(source.name()), "range": range });
                related.push(json!({ "location": location, "message": label }));
            } else {
                lines.push(format!("{}:{}: {label}", source.name(), range.start.line + 1));
            }
        }
        lines.extend(found.hints().iter().map(|hint| format!("hint: {hint}")));
        described["message"] = lines.join("\n").into();
        if !related.is_empty() {
            described["relatedInformation"] = related.into();
        }
        if workspace.client.diagnostic_tags && found.code() == "unused" {
            described["tags"] = json!([UNNECESSARY]);
        }
        described
    });
    described.collect()
}
