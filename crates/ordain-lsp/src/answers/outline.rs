//! The declarations of a file, with their fields and members.

use ordain_check::index::Sort;
use ordain_syntax::Span;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Answer, Query, layout};
use crate::protocol::Range;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    name: &'a str,
    detail: &'static str,
    kind: u8,
    range: Range,
    selection_range: Range,
    children: Vec<Entry<'a>>,
}

pub(super) fn answer(query: &Query) -> Answer {
    let start = Span { file: query.file, start: 0, end: 0 };
    let analysis = query.session.workspace.cache.near(query.project.clone(), start);
    let (lines, (layout, _)) = (query.lines(), layout(query.source().text()));
    let mut declarations: Vec<_> = analysis.index.declarations.iter().collect();
    declarations.retain(|declaration| declaration.span.file == query.file);
    declarations.sort_by_key(|declaration| declaration.span);
    let (mut entries, mut end) = (Vec::<Entry>::new(), 0);
    for declaration in declarations {
        // The numbers are the protocol's `SymbolKind`, and a stand-in from its first version.
        let kinds = query.client().symbol_kinds;
        let (detail, kind) = match declaration.sort {
            Sort::Kind => ("kind", kinds.choose(23, 5)),
            Sort::Enum => ("enum", 10),
            Sort::Member => ("member", kinds.choose(22, 14)),
            Sort::Field => ("field", 8),
            Sort::Derived => ("derived field", 7),
            Sort::Global => ("global", 13),
            Sort::Const => ("const", 14),
            Sort::Function => ("fn", 12),
            Sort::Effect => ("effect", 12),
            Sort::Rule => ("rule", 6),
            Sort::Modifier => ("modifier", kinds.choose(25, 12)),
            Sort::Event => ("event", kinds.choose(24, 6)),
            Sort::Test => ("test", 6),
            Sort::Migration => ("migrate", 6),
            Sort::Variable | Sort::Parameter => continue,
        };
        let span = declaration.span;
        let item = layout.item_at(span.start).unwrap_or(span);
        let entry = Entry {
            // The protocol forbids a blank name, which a test or a member may have.
            name: if declaration.name.trim().is_empty() {
                analysis.text(span)
            } else {
                &declaration.name
            },
            detail,
            kind,
            range: lines.range(item.range()),
            selection_range: lines.range(span.range()),
            children: Vec::new(),
        };
        match entries.last_mut().filter(|_| span.start < end) {
            Some(owner) => owner.children.push(entry),
            None => {
                entries.push(entry);
                end = item.end;
            }
        }
    }
    if query.client().nested_symbols {
        return Ok(json!(entries));
    }
    Ok(flattened(&entries, &query.session.workspace.uri(query.source().name())))
}

/// The entries as a list of `SymbolInformation`.
fn flattened(entries: &[Entry], uri: &str) -> Value {
    let information = |entry: &Entry| {
        let location = json!({ "uri": uri, "range": entry.range });
        json!({ "name": entry.name, "kind": entry.kind, "location": location })
    };
    let mut symbols = Vec::new();
    for entry in entries {
        symbols.push(information(entry));
        for child in &entry.children {
            let mut symbol = information(child);
            symbol["containerName"] = entry.name.into();
            symbols.push(symbol);
        }
    }
    symbols.into()
}
