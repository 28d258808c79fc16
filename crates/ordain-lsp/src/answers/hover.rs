//! Hover. It shows a name's declaration, type and comment, or the documentation of a built-in.

use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};
use ordain_builtins::table;
use ordain_check::Type;
use ordain_check::index::{Declaration, Sort, Space, Symbol};

use super::{Answer, Named, Query, layout};
use crate::analysis::Analysis;
use crate::client::Markup;
use crate::text::{declaration_around, line_around};

/// The most lines of a declaration that a hover shows.
const MOST_LINES: usize = 16;

/// The name, signature and description of each built-in that the checker implements itself, because
/// it is not a function of values.
pub(super) const INTRINSICS: [(&str, &str, &str); 4] = [
    (
        "has",
        "has(modifier, entity)",
        "Whether the entity, by default the nearest enclosing one, has the modifier.",
    ),
    ("base", "base(stat)", "The stored value of a stat, without its modifiers."),
    ("tick", "tick: number", "The number of this tick, from 1. It is 0 in `setup`."),
    ("id", "id: number", "Counts from 1 within its kind, and is never reused."),
];

pub(super) fn answer(query: &Query, params: HoverParams) -> Answer<Hover> {
    let position = params.text_document_position_params.position;
    let Some(Named { analysis, span, symbol }) = query.name(position) else { return Ok(None) };
    let declarations = &analysis.index.declarations;
    let here = declarations.iter().find(|declaration| declaration.span == span);
    let markup = query.client().hover_markup;
    let text = match (here.or_else(|| analysis.index.declaration(&symbol)), &symbol) {
        (Some(declaration), _) => Some(declared(&analysis, declaration, markup)),
        (None, Symbol::Named(Space::Callables, name)) => built_in(name, markup),
        (None, Symbol::Named(Space::Things, name)) if name == "tick" => built_in(name, markup),
        (None, Symbol::Named(Space::Fields(_), name)) if name == "id" => built_in(name, markup),
        _ => None,
    };
    Ok(text.map(|text| Hover {
        contents: HoverContents::Markup(content(text, markup)),
        range: Some(query.lines().range(span.range())),
    }))
}

pub(super) fn content(text: String, markup: Markup) -> MarkupContent {
    let kind = match markup {
        Markup::PlainText => MarkupKind::PlainText,
        Markup::Markdown => MarkupKind::Markdown,
    };
    MarkupContent { kind, value: text }
}

/// Formats `text` as a code block. In Markdown, the fence is longer than any run of backticks in
/// it.
fn code(text: &str, markup: Markup) -> String {
    if markup == Markup::PlainText {
        return text.into();
    }
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    format!("{0}ordain\n{text}\n{0}", "`".repeat(3.max(longest + 1)))
}

pub(super) fn built_in(name: &str, markup: Markup) -> Option<String> {
    let overloads = table::all().filter(|builtin| builtin.name == name).map(|builtin| {
        let (formula, value) = builtin.example;
        format!(
            "{}\n{}\n\n`{formula}` gives `{value}`.",
            code(&builtin.signature(), markup),
            builtin.doc
        )
    });
    let intrinsics = INTRINSICS.iter().filter(|(own, ..)| *own == name);
    let intrinsics =
        intrinsics.map(|(_, form, meaning)| format!("{}\n{meaning}", code(form, markup)));
    let all: Vec<_> = overloads.chain(intrinsics).collect();
    (!all.is_empty())
        .then(|| all.join(if markup == Markup::Markdown { "\n\n---\n\n" } else { "\n\n" }))
}

pub(super) fn type_name(analysis: &Analysis, declaration: &Declaration) -> Option<String> {
    let ty = declaration.ty.as_ref().filter(|ty| **ty != Type::Error)?;
    Some(ty.name(&analysis.index.schema))
}

fn declared(analysis: &Analysis, declaration: &Declaration, markup: Markup) -> String {
    let Declaration { symbol, sort, name, span, .. } = declaration;
    let text = analysis.project.files[span.file as usize].text();
    let (ty, at) = (type_name(analysis, declaration), span.start as usize);
    let chunk = declaration_around(text, at);
    let item = layout(&text[chunk.clone()]).0.item_at((at - chunk.start) as u32);
    let item = item.map_or(span.range(), |item| {
        chunk.start + item.start as usize..chunk.start + item.end as usize
    });
    let written = &text[item.clone()];
    let shown = match sort {
        Sort::Variable | Sort::Parameter => format!("{name}: {}", ty.as_deref().unwrap_or("…")),
        Sort::Effect | Sort::Rule | Sort::Event | Sort::Test => {
            let block = text[span.end as usize..item.end].find('{');
            text[item.start..block.map_or(item.end, |block| span.end as usize + block)]
                .trim_end()
                .into()
        }
        _ => {
            let more = written.lines().nth(MOST_LINES).map(|_| "  …");
            written.lines().take(MOST_LINES).chain(more).collect::<Vec<_>>().join("\n")
        }
    };
    let what = match (sort, symbol, ty) {
        (Sort::Derived, Symbol::Named(Space::Fields(kind), _), Some(ty)) => {
            format!("A derived field of `{kind}`, of type `{ty}`.")
        }
        (_, Symbol::Named(Space::Fields(kind), _), _) => format!("A field of `{kind}`."),
        (_, Symbol::Named(Space::Members(owner), _), _) => format!("A member of `{owner}`."),
        (Sort::Function, _, Some(ty)) => format!("Its result has the type `{ty}`."),
        (Sort::Const | Sort::Global, _, Some(ty)) => format!("Its type is `{ty}`."),
        _ => String::new(),
    };
    let is_commented =
        *sort != Sort::Parameter && (*sort != Sort::Variable || written.starts_with("let"));
    let comment = if is_commented { comment(text, item.start, item.end) } else { String::new() };
    let comment = if markup == Markup::Markdown { escaped(&comment) } else { comment };
    let parts = [code(&shown, markup), what, comment].into_iter().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("\n\n")
}

/// Returns the comments of the item at `start..end`: those directly above it, if it starts its
/// line, and the one after it on its last line.
fn comment(text: &str, start: usize, end: usize) -> String {
    let line = line_around(text, start);
    let above = text[..line.start].lines().rev().map(str::trim);
    let mut lines: Vec<_> = above.take_while(|above| above.starts_with('#')).collect();
    lines.retain(|_| text[line.start..start].trim().is_empty());
    lines.reverse();
    lines.push(text[end..line_around(text, end).end].trim_start_matches([' ', '\t', ',', ';']));
    let comments = lines.into_iter().filter_map(|line| Some(line.strip_prefix('#')?.trim()));
    let comments: Vec<_> = comments.filter(|comment| !comment.starts_with("allow(")).collect();
    comments.join("\n")
}

/// Escapes a comment for Markdown, so that it cannot inject a link, an image or an HTML tag.
fn escaped(prose: &str) -> String {
    let is_markup = |c: char| "\\<>[]*_#~&|".contains(c);
    let is_balanced = prose.matches('`').count().is_multiple_of(2)
        && !prose.contains("``")
        && !prose.contains("\n\n");
    let mut in_code = false;
    let escaped = prose.chars().flat_map(|c| {
        in_code ^= c == '`' && is_balanced;
        let is_escaped = if c == '`' { !is_balanced } else { is_markup(c) && !in_code };
        is_escaped.then_some('\\').into_iter().chain([c])
    });
    escaped.collect()
}
