//! Going to a definition, and finding references.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use lsp_types::{GotoDefinitionParams, GotoDefinitionResponse, Location, ReferenceParams};
use ordain::Source;
use ordain_check::index::Symbol;
use ordain_syntax::Span;

use super::{Answer, Named, Query};
use crate::analysis::Analysis;
use crate::protocol::Lines;

/// Returns the declarations of the name at the cursor: the one in effect, then any that it
/// overrides. The rows of an item follow its blocks.
pub(super) fn definition(
    query: &Query,
    params: GotoDefinitionParams,
) -> Answer<GotoDefinitionResponse> {
    let position = params.text_document_position_params.position;
    let Some(Named { analysis, symbol, .. }) = query.name(position) else { return Ok(None) };
    let declarations = analysis.index.declarations.iter().rev();
    let mut spans: Vec<_> =
        declarations.filter(|own| own.symbol == symbol).map(|own| own.span).collect();
    spans.dedup();
    let locations = spans.into_iter().map(|span| {
        let source = &analysis.project.files[span.file as usize];
        let range = Lines::new(source.text()).range(span.range());
        Location::new(query.session.workspace.uri(source.name()), range)
    });
    let rows = row_locations(query, &analysis, &symbol).into_iter().rev();
    Ok(Some(GotoDefinitionResponse::Array(locations.chain(rows).collect())))
}

fn row_locations(query: &Query, analysis: &Analysis, symbol: &Symbol) -> Vec<Location> {
    let locations = analysis.rows(symbol).into_iter().map(|row| {
        let range = Lines::new(row.source.text()).range(row.bytes);
        Location::new(query.session.workspace.uri(row.source.name()), range)
    });
    locations.collect()
}

pub(super) fn references(query: &Query, params: ReferenceParams) -> Answer<Vec<Location>> {
    let cursor = query.cursor(params.text_document_position.position);
    let Some(named) = Named::at(query.whole(), cursor) else { return Ok(None) };
    let with_declarations = params.context.include_declaration;
    let (mut locations, analyses) = (Vec::new(), users(query, &named));
    for analysis in analyses.iter().filter(|_| with_declarations) {
        let mut rows = row_locations(query, analysis, &named.symbol);
        rows.retain(|row| !locations.contains(row));
        locations.extend(rows);
    }
    for (name, (source, spans)) in places(&analyses, &named.symbol, with_declarations) {
        let (uri, lines) = (query.session.workspace.uri(&name), Lines::new(source.text()));
        let ranges = spans.iter().map(|span| lines.range(span.range()));
        locations.extend(ranges.map(|range| Location::new(uri.clone(), range)));
    }
    Ok(Some(locations))
}

/// Returns the analyses of the related projects in which the name refers to the same declaration.
/// Two mods may each declare a name of their own with the same spelling.
pub(super) fn users(query: &Query, Named { analysis, symbol, .. }: &Named) -> Vec<Arc<Analysis>> {
    fn first<'a>(analysis: &'a Analysis, symbol: &Symbol) -> Option<&'a Path> {
        let Analysis { project, index, .. } = analysis;
        let declared = index.declarations.iter().find(|own| own.symbol == *symbol).map(|own| {
            let package = project.packages.iter().position(|it| it.files.contains(&own.span.file));
            (package, &project.files[own.span.file as usize])
        });
        let listed = analysis.rows(symbol).first().map(|row| (Some(row.package), row.source));
        let (_, source) = listed.into_iter().chain(declared).min_by_key(|(package, _)| *package)?;
        Some(Path::new(source.name()))
    }
    if matches!(symbol, Symbol::Local(_)) {
        return vec![analysis.clone()];
    }
    let workspace = query.session.workspace;
    let relatives = query.project.with_relatives(workspace).into_iter();
    let analyses = relatives.map(|project| workspace.cache.whole(project));
    analyses.filter(|other| first(other, symbol) == first(analysis, symbol)).collect()
}

/// Returns the spans at which `symbol` occurs, keyed by source name. Each span's `file` is set to
/// 0, since file indexes differ between projects.
pub(super) fn places(
    analyses: &[Arc<Analysis>],
    symbol: &Symbol,
    with_declarations: bool,
) -> BTreeMap<String, (Source, BTreeSet<Span>)> {
    let mut places = BTreeMap::<_, (_, BTreeSet<_>)>::new();
    for Analysis { project, index, .. } in analyses.iter().map(Arc::as_ref) {
        let declared =
            index.declarations.iter().filter(|own| !with_declarations && own.symbol == *symbol);
        let left_out: BTreeSet<_> = declared.map(|own| own.span).collect();
        for (span, _) in
            index.uses.iter().filter(|(span, used)| used == symbol && !left_out.contains(span))
        {
            let source = &project.files[span.file as usize];
            let entry = places.entry(source.name().into());
            entry
                .or_insert_with(|| (source.clone(), BTreeSet::new()))
                .1
                .insert(Span { file: 0, ..*span });
        }
    }
    places
}
