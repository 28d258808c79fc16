//! Diagnostics in the protocol's form.

use std::collections::{BTreeMap, BTreeSet};

use lsp_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location, NumberOrString,
    Range,
};
use ordain::{Diagnostic, Source};

use crate::protocol::Lines;
use crate::workspace::Workspace;

/// Converts diagnostics to the protocol's form and drops duplicates. Those arise because a game's
/// files are checked again with each of its mods.
pub fn describe<'a>(
    workspace: &Workspace,
    found: impl IntoIterator<Item = &'a Diagnostic>,
) -> Vec<lsp_types::Diagnostic> {
    let mut lines = BTreeMap::new();
    let mut range = |source: &'a Source, bytes| {
        let key = std::ptr::from_ref(source.text()).addr();
        lines.entry(key).or_insert_with(|| Lines::new(source.text())).range(bytes)
    };
    let mut seen = BTreeSet::new();
    let fresh = found.into_iter().filter(|found| {
        seen.insert((
            found.range().map(|bytes| (bytes.start, bytes.end)),
            found.cell(),
            found.message(),
        ))
    });
    let described = fresh.map(|found| {
        let own_range =
            found.place().map_or(Range::default(), |(source, bytes)| range(source, bytes));
        // An editor cannot show a place in a workbook, so the message names it.
        let cell = found.cell().map(|cell| cell + ": ").unwrap_or_default();
        let (mut lines, mut related) = (vec![cell + found.message()], Vec::new());
        for (source, bytes, label) in ordain_syntax::related(found) {
            let range = range(source, bytes);
            if workspace.client.related_information {
                let location = Location::new(workspace.uri(source.name()), range);
                related.push(DiagnosticRelatedInformation { location, message: label.into() });
            } else {
                lines.push(format!("{}:{}: {label}", source.name(), range.start.line + 1));
            }
        }
        lines.extend(found.hints().iter().map(|hint| format!("hint: {hint}")));
        let severity =
            if found.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
        let is_faded = workspace.client.diagnostic_tags && found.code() == "unused";
        lsp_types::Diagnostic {
            range: own_range,
            severity: Some(severity),
            code: Some(NumberOrString::String(found.code().into())),
            source: Some("ordain".into()),
            message: lines.join("\n"),
            related_information: (!related.is_empty()).then_some(related),
            tags: is_faded.then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Default::default()
        }
    });
    described.collect()
}
