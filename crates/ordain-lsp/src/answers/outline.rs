//! The document outline: the declarations of a file, with their fields, members and functions.

// The `deprecated` fields are themselves deprecated, but the symbol structs require them.
#![expect(deprecated)]

use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, Location, SymbolInformation,
    SymbolKind, Uri,
};
use ordain_check::index::Sort;
use ordain_syntax::Span;

use super::{Answer, Query, layout};

pub(super) fn answer(query: &Query, _: DocumentSymbolParams) -> Answer<DocumentSymbolResponse> {
    let start = Span { file: query.file, start: 0, end: 0 };
    let analysis = query.session.workspace.cache.near(query.project.clone(), start);
    let (lines, (layout, _)) = (query.lines(), layout(query.source().text()));
    let mut declarations: Vec<_> =
        analysis.index.declarations.iter().chain(&analysis.index.headings).collect();
    declarations.retain(|declaration| declaration.span.file == query.file);
    declarations.sort_by_key(|declaration| declaration.span);
    let (mut entries, mut end) = (Vec::<DocumentSymbol>::new(), 0);
    for declaration in declarations {
        let kinds = query.client().symbol_kinds;
        let (detail, kind) = match declaration.sort {
            Sort::Kind => {
                let is_content = analysis.content(&declaration.name).is_some();
                let word = if is_content { "content" } else { "kind" };
                (word, kinds.choose(SymbolKind::STRUCT, SymbolKind::CLASS))
            }
            Sort::Item => ("item", kinds.choose(SymbolKind::OBJECT, SymbolKind::CONSTANT)),
            Sort::Action => ("action", SymbolKind::METHOD),
            Sort::Enum => ("enum", SymbolKind::ENUM),
            Sort::Member => ("member", kinds.choose(SymbolKind::ENUM_MEMBER, SymbolKind::CONSTANT)),
            Sort::Field => ("field", SymbolKind::FIELD),
            Sort::Derived => ("derived field", SymbolKind::PROPERTY),
            Sort::Global => ("global", SymbolKind::VARIABLE),
            Sort::Const => ("const", SymbolKind::CONSTANT),
            Sort::Function => ("fn", SymbolKind::FUNCTION),
            Sort::Effect => ("effect", SymbolKind::FUNCTION),
            Sort::Rule => ("rule", SymbolKind::METHOD),
            Sort::Modifier => {
                ("modifier", kinds.choose(SymbolKind::OPERATOR, SymbolKind::FUNCTION))
            }
            Sort::Event => ("event", kinds.choose(SymbolKind::EVENT, SymbolKind::METHOD)),
            Sort::Test => ("test", SymbolKind::METHOD),
            Sort::Migration => ("migrate", SymbolKind::METHOD),
            Sort::Variable | Sort::Parameter => continue,
        };
        let span = declaration.span;
        let item = layout.item_at(span.start).unwrap_or(span);
        // The protocol forbids a blank name, which a test or a member may have.
        let is_blank = declaration.name.trim().is_empty();
        let name = if is_blank { analysis.text(span) } else { &declaration.name };
        let entry = DocumentSymbol {
            name: name.into(),
            detail: Some(detail.into()),
            kind,
            tags: None,
            deprecated: None,
            range: lines.range(item.range()),
            selection_range: lines.range(span.range()),
            children: Some(Vec::new()),
        };
        match entries.last_mut().filter(|_| span.start < end) {
            Some(owner) => owner.children.get_or_insert_default().push(entry),
            None => {
                entries.push(entry);
                end = item.end;
            }
        }
    }
    if query.client().nested_symbols {
        return Ok(Some(DocumentSymbolResponse::Nested(entries)));
    }
    Ok(Some(DocumentSymbolResponse::Flat(flattened(&entries, &query.uri()))))
}

fn flattened(entries: &[DocumentSymbol], uri: &Uri) -> Vec<SymbolInformation> {
    let information = |entry: &DocumentSymbol, container_name| SymbolInformation {
        name: entry.name.clone(),
        kind: entry.kind,
        tags: None,
        deprecated: None,
        location: Location::new(uri.clone(), entry.range),
        container_name,
    };
    let mut symbols = Vec::new();
    for entry in entries {
        symbols.push(information(entry, None));
        for child in entry.children.iter().flatten() {
            symbols.push(information(child, Some(entry.name.clone())));
        }
    }
    symbols
}
