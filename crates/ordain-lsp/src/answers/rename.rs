//! Renaming. Unless it is plainly safe, the edit is tried on a copy first, and refused if any name
//! would change its meaning.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use lsp_server::ErrorCode;
use lsp_types::notification::ShowMessage;
use lsp_types::{
    MessageType, PrepareRenameResponse, RenameParams, ShowMessageParams,
    TextDocumentPositionParams, WorkspaceEdit,
};
use ordain::Source;
use ordain_check::index::{Declaration, Sort, Space, Symbol};
use ordain_syntax::{Span, is_name, quoted};

use super::navigation::{places, users};
use super::stale;
use super::{Answer, Named, Query, keywords};
use crate::analysis::Analysis;
use crate::protocol::{Lines, Refusal};
use crate::text::{declaration_around, line_around, occurrences, open_at_end};
use crate::wire;

type Places = BTreeMap<String, (Source, BTreeSet<Span>)>;

fn refuse<T>(why: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal(ErrorCode::RequestFailed, why.into()))
}

fn declaration(Named { analysis, span, symbol }: &Named) -> Result<&Declaration, Refusal> {
    check_no_row(analysis, symbol)?;
    let declared = analysis.index.declaration(symbol);
    match declared.filter(|own| {
        matches!(own.symbol, Symbol::Named(..)) || analysis.text(own.span) == own.name
    }) {
        Some(declaration) => Ok(declaration),
        None => refuse(format!("`{}` is not declared in these rules", analysis.text(*span))),
    }
}

/// Refuses to rename an item that has a row in a table, as the server never edits those.
fn check_no_row(analysis: &Analysis, symbol: &Symbol) -> Result<(), Refusal> {
    let Some(row) = analysis.rows(symbol).pop() else { return Ok(()) };
    let line = Lines::new(row.source.text()).range(row.bytes).start.line + 1;
    refuse(format!(
        "this item has a row, at line {line} of {}, and a rename edits no table; change the name \
         there, and the errors will show its uses",
        row.source.name()
    ))
}

/// Returns whether a declaration or the row of a table has the name `new` in `space`.
fn is_taken(analysis: &Analysis, space: &Space, new: &str) -> bool {
    let symbol = Symbol::Named(space.clone(), new.into());
    analysis.index.declaration(&symbol).is_some() || !analysis.rows(&symbol).is_empty()
}

pub(super) fn prepare(
    query: &Query,
    params: TextDocumentPositionParams,
) -> Answer<PrepareRenameResponse> {
    let Some(named) = query.name(params.position) else { return Ok(None) };
    let (name, bytes) = (declaration(&named)?.name.as_str(), named.span.range());
    let quote = usize::from(named.analysis.text(named.span).starts_with('"'));
    let range = query.lines().range(bytes.start + quote..bytes.end - quote);
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder { range, placeholder: name.into() }))
}

pub(super) fn answer(query: &Query, params: RenameParams) -> Answer<WorkspaceEdit> {
    let new = params.new_name;
    let cursor = query.cursor(params.text_document_position.position);
    let Some(named) = Named::at(query.whole(), cursor) else {
        return refuse("there is no name here");
    };
    let declaration = declaration(&named)?;
    let is_quoted = matches!(declaration.sort, Sort::Member | Sort::Item | Sort::Test);
    if !is_name(&new) && (new.is_empty() || !is_quoted) {
        return refuse(format!("`{new}` cannot be a name"));
    }
    let analyses = users(query, &named);
    let places = places(&analyses, &named.symbol, true);
    for analysis in &analyses {
        if let Symbol::Named(space, old) = &named.symbol
            && *old != new
            && is_taken(analysis, space, &new)
        {
            return refuse(format!("`{new}` is declared already"));
        }
        check_no_row(analysis, &named.symbol)?;
        check_readable(analysis, &declaration.name, &places)?;
        if !is_plainly_safe(analysis, declaration, &new) {
            check_meaning(analysis, declaration, &new, &places)?;
        }
    }
    for message in stale::files(&analyses, declaration).filter(|_| declaration.name != new) {
        let params = ShowMessageParams { typ: MessageType::WARNING, message };
        (query.session.send)(wire::notification::<ShowMessage>(params));
    }
    let changes = places.iter().map(|(name, (source, spans))| {
        let lines = Lines::new(source.text());
        let edits =
            spans.iter().map(|span| lines.edit(span.range(), &spelling(source, *span, &new)));
        (query.session.workspace.uri(name), edits.collect())
    });
    Ok(Some(WorkspaceEdit::new(changes.collect())))
}

fn spelling(source: &Source, span: Span, new: &str) -> String {
    let is_bare = is_name(new) && !source.text()[span.range()].starts_with('"');
    if is_bare { new.into() } else { quoted(new) }
}

/// Returns whether the rename is safe without checking the project again: the new name occurs
/// nowhere in scope, and every occurrence of the old one is indexed or in a comment. Renaming an
/// enum member or an item never is, since any string may refer to one.
fn is_plainly_safe(analysis: &Analysis, declaration: &Declaration, new: &str) -> bool {
    let (files, index) = (&analysis.project.files, &analysis.index);
    let lacks_new = |text: &str| occurrences(text, new).next().is_none();
    let all_are_known = |file: u32, bytes: Range<usize>| {
        let text = files[file as usize].text();
        occurrences(&text[bytes.clone()], &declaration.name).map(|at| bytes.start + at).all(|at| {
            let is_comment = || open_at_end(&text[line_around(text, at).start..at]).is_none();
            index.use_at(file, at as u32).is_some() || is_comment()
        })
    };
    if keywords::is_special(new)
        || !is_name(new)
        || matches!(declaration.sort, Sort::Member | Sort::Item)
    {
        return false;
    }
    let Symbol::Local(span) = declaration.symbol else {
        let mut texts = (0..).zip(files.iter().map(Source::text));
        return texts.all(|(file, text)| lacks_new(text) && all_are_known(file, 0..text.len()));
    };
    // A local variable can clash only with names in its enclosing declaration, and with fields,
    // which a scope in that declaration may bring in.
    let text = files[span.file as usize].text();
    let around = declaration_around(text, span.start as usize);
    let is_field = |own: &Declaration| matches!(own.sort, Sort::Field | Sort::Derived);
    let is_around = |used: &Span| around.contains(&(used.start as usize));
    index.uses.iter().all(|(used, symbol)| *symbol != declaration.symbol || is_around(used))
        && !index.declarations.iter().any(|own| is_field(own) && own.name == new)
        && lacks_new(&text[around.clone()])
        && all_are_known(span.file, around)
}

/// Refuses the rename if an unreadable file or a line with a syntax error may hide a use of `old`.
fn check_readable(analysis: &Analysis, old: &str, places: &Places) -> Result<(), Refusal> {
    if let Some(error) = analysis.project.unread.first() {
        let (file, why) = (error.file().unwrap_or("a file"), error.message());
        return refuse(format!("first mend {file}, which may use `{old}`: {why}"));
    }
    for error in analysis.diagnostics.iter().filter(|found| found.code() == "syntax") {
        let Some((source, bytes)) = error.place() else { continue };
        let line = line_around(source.text(), bytes.start);
        let spans = places.get(source.name()).into_iter().flat_map(|(_, spans)| spans);
        let known = spans.filter(|span| line.contains(&(span.start as usize))).count();
        if occurrences(&source.text()[line], old).count() > known {
            let (file, line) = (source.name(), error.line().unwrap_or(1));
            return refuse(format!("first mend line {line} of {file}, which may use `{old}`"));
        }
    }
    Ok(())
}

fn check_meaning(
    before: &Analysis,
    old: &Declaration,
    new: &str,
    places: &Places,
) -> Result<(), Refusal> {
    let mut project = before.project.clone();
    if old.sort == Sort::Kind {
        project.tables.rename(&old.name, new);
    }
    for file in &mut project.files {
        let Some((source, spans)) = places.get(file.name()) else { continue };
        let (mut text, mut end) = (String::new(), 0);
        for &span in spans {
            text +=
                &source.text()[std::mem::replace(&mut end, span.end as usize)..span.start as usize];
            text += &spelling(source, span, new);
        }
        *file = Source::new(source.name(), text + &source.text()[end..]);
    }
    let after = Analysis::new(project, None);
    // Renaming changes columns but not lines, so match old and new errors by file, line and code.
    let errors = |analysis: &'_ Analysis| {
        let errors = analysis.diagnostics.iter().filter(|found| found.is_error());
        let place = |found: &ordain::Diagnostic| {
            (found.file().map(String::from), found.line(), found.code())
        };
        errors.map(|found| (place(found), found.message().to_owned())).collect::<BTreeMap<_, _>>()
    };
    let earlier = errors(before);
    if let Some(((.., code), message)) =
        errors(&after).iter().find(|(place, _)| !earlier.contains_key(place))
    {
        return refuse(match *code {
            "syntax" if !is_name(new) => {
                format!("`{new}` needs quotes, so first write each use after a `.` in quotes")
            }
            _ => format!("that name would clash: {message}"),
        });
    }
    if sharing(before) != sharing(&after) {
        return refuse(format!(
            "that name would clash: `{new}` would hide, or be hidden by, another of that name"
        ));
    }
    Ok(())
}

/// Returns, for each use of a name, the index of the first use of the same symbol. A rename that
/// keeps the meaning leaves this list unchanged.
fn sharing(analysis: &Analysis) -> Vec<usize> {
    let mut first = BTreeMap::new();
    let uses = analysis.index.uses.iter().enumerate();
    uses.map(|(at, (_, symbol))| *first.entry(symbol).or_insert(at)).collect()
}
