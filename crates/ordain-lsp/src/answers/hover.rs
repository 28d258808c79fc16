//! Hover. It shows a name's declaration, type and comment, or the documentation of a built-in.

use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};
use ordain_builtins::table;
use ordain_check::index::{Declaration, Sort, Space, Symbol};
use ordain_check::{Collection, Type};
use ordain_syntax::comment_of;

use super::{Answer, Named, Query, items, layout};
use crate::analysis::Analysis;
use crate::client::Markup;
use crate::text::declaration_around;

/// The most lines of a declaration that a hover shows.
const MOST_LINES: usize = 16;

/// The name, signature and description of each built-in that the checker implements itself, because
/// it is not a function of values.
pub(super) const INTRINSICS: [(&str, &str, &str); 9] = [
    (
        "has",
        "has(modifier, entity)",
        "Whether the entity, by default the nearest enclosing one, has the modifier.",
    ),
    (
        "stacks",
        "stacks(modifier, entity)",
        "How many stacks of the modifier the entity has, by default the nearest enclosing one.",
    ),
    (
        "ticks_left",
        "ticks_left(modifier, entity)",
        "The ticks until the modifier ends: 0 if the entity lacks it, and none if it lasts.",
    ),
    (
        "can",
        "can(action(args), entity)",
        "Whether the entity, by default the nearest enclosing one, may take the action now.",
    ),
    ("super", "super(args)", "Calls the declaration that this one replaces."),
    ("name", "name: text", "The key of an item."),
    ("base", "base(stat)", "The stored value of a stat, without its modifiers."),
    ("tick", "tick: number", "The number of this tick, from 1. It is 0 in `setup`."),
    ("id", "id: number", "Counts from 1 within its kind, and is never reused."),
];

pub(super) fn answer(query: &Query, params: HoverParams) -> Answer<Hover> {
    let position = params.text_document_position_params.position;
    let Some(Named { analysis, span, symbol }) = query.name(position) else { return Ok(None) };
    let declarations = &analysis.index.declarations;
    let here = declarations.iter().find(|own| own.span == span && own.symbol == symbol);
    let markup = query.client().hover_markup;
    let text = match (here.or_else(|| analysis.index.declaration(&symbol)), &symbol) {
        (Some(declaration), _) => Some(declared(&analysis, declaration, markup)),
        (None, Symbol::Named(Space::Callables, name)) => built_in(name, markup),
        (None, Symbol::Named(Space::Things, name)) if name == "tick" => built_in(name, markup),
        (None, Symbol::Named(Space::Fields(_), name)) if name == "id" => built_in(name, markup),
        (None, Symbol::Named(Space::Fields(kind), name))
            if name == "name" && analysis.content(kind).is_some() =>
        {
            built_in(name, markup)
        }
        (None, _) => items::describe(&analysis, &symbol)
            .map(|(block, what)| format!("{}\n\n{what}", code(&shortened(&block), markup))),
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
    let schema = &*analysis.index.schema;
    let Some(field) = analysis.column(declaration).map(|column| &schema[column]) else {
        return Some(ty.name(schema));
    };
    let element = field.element_type().name(schema);
    Some(match (field.collection, &field.keyed) {
        (Some(Collection::Set), _) => format!("set {element}"),
        (Some(Collection::MutualSet), _) => format!("mutual set {element}"),
        (None, Some(keyed)) => format!("{element} by {}", keyed.domain.name(schema)),
        (Some(Collection::List), _) | (None, None) => ty.name(schema),
    })
}

fn shortened(code: &str) -> String {
    let more = code.lines().nth(MOST_LINES).map(|_| "  …");
    code.lines().take(MOST_LINES).chain(more).collect::<Vec<_>>().join("\n")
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
    let (block, about_item) = items::describe(analysis, symbol).unzip();
    let shown = match sort {
        Sort::Variable | Sort::Parameter => format!("{name}: {}", ty.as_deref().unwrap_or("…")),
        Sort::Effect | Sort::Rule | Sort::Event | Sort::Action | Sort::Test => {
            let block = text[span.end as usize..item.end].find('{');
            text[item.start..block.map_or(item.end, |block| span.end as usize + block)]
                .trim_end()
                .into()
        }
        _ => shortened(block.as_deref().unwrap_or(written)),
    };
    let what = match (sort, symbol, ty) {
        (Sort::Derived, Symbol::Named(Space::Fields(kind), _), Some(ty)) => {
            format!("A derived field of `{kind}`, of type `{ty}`.")
        }
        (Sort::Item, ..) => about_item.unwrap_or_default(),
        (Sort::Function, Symbol::Named(Space::Fields(content), _), ty) => {
            let result = ty.map(|ty| format!(" Its result has the type `{ty}`."));
            format!("A function of each item of `{content}`.{}", result.unwrap_or_default())
        }
        (Sort::Effect, Symbol::Named(Space::Fields(content), _), _) => {
            format!("An effect of each item of `{content}`.")
        }
        (_, Symbol::Named(Space::Fields(kind), _), _) => format!("A field of `{kind}`."),
        (_, Symbol::Named(Space::Members(owner), _), _) => format!("A member of `{owner}`."),
        (Sort::Function, _, Some(ty)) => format!("Its result has the type `{ty}`."),
        (Sort::Const | Sort::Global, _, Some(ty)) => format!("Its type is `{ty}`."),
        _ => String::new(),
    };
    let is_commented =
        *sort != Sort::Parameter && (*sort != Sort::Variable || written.starts_with("let"));
    let comment = if is_commented { comment_of(text, item.clone()) } else { String::new() };
    let comment = if markup == Markup::Markdown { escaped(&comment) } else { comment };
    let parts = [code(&shown, markup), what, comment].into_iter().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("\n\n")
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
