//! The declarations of a file, with their fields and members.

use ordain_check::index::Sort;
use ordain_syntax::Span;
use serde::Serialize;
use serde_json::json;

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
        // The numbers are the protocol's `SymbolKind`.
        let (detail, kind) = match declaration.sort {
            Sort::Kind => ("kind", 23),
            Sort::Enum => ("enum", 10),
            Sort::Member => ("member", 22),
            Sort::Field => ("field", 8),
            Sort::Derived => ("derived field", 7),
            Sort::Global => ("global", 13),
            Sort::Const => ("const", 14),
            Sort::Function => ("fn", 12),
            Sort::Effect => ("effect", 12),
            Sort::Rule => ("rule", 6),
            Sort::Modifier => ("modifier", 25),
            Sort::Event => ("event", 24),
            Sort::Test => ("test", 6),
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
    Ok(json!(entries))
}
