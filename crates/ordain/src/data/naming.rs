//! Finds the kind that a table is for, from the name of its file or its sheet.

use ordain_check::{KindId, Schema};
use ordain_syntax::wording::quote;
use ordain_table::Format;
use unicode_normalization::UnicodeNormalization;

use crate::{Diagnostic, Source};

/// Returns the names that may say what a table is for: the one that it is listed under, and its
/// sheet's.
pub(super) fn names<'a>(
    name: &'a str,
    source: &'a Source,
) -> impl Iterator<Item = &'a str> + Clone {
    std::iter::once(name).chain(source.sheet_name().map(str::trim))
}

/// Returns the kind of a table, or else why the table is not read.
pub(super) fn kind_of(schema: &Schema, name: &str, source: &Source) -> Result<KindId, Diagnostic> {
    let kinds: Vec<_> = names(name, source).filter_map(|name| kind_for(schema, name)).collect();
    match kinds[..] {
        [] => Err(unknown_kind(schema, name, source)),
        [file, sheet] if file != sheet => {
            let (file, sheet) = (&schema[file].name, &schema[sheet].name);
            let message =
                format!("this file is named for `{file}`, but its only sheet for `{sheet}`");
            let error = Diagnostic::error("bad-table", message).in_file(source.name());
            Err(error.with_hint("rename the file or the sheet"))
        }
        [kind, ..] => Ok(kind),
    }
}

/// Returns the kind that a table's name refers to. Letter case and Unicode normalization are
/// ignored, unless two kinds differ only in those.
pub(super) fn kind_for(schema: &Schema, name: &str) -> Option<KindId> {
    let wanted = comparable_name(name);
    let mut alike =
        schema.declared_kinds().filter(|&kind| comparable_name(&schema[kind].name) == wanted);
    schema.kind_named(name).or(alike.next().filter(|_| alike.next().is_none()))
}

pub(super) fn comparable_name(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// Only a CSV file must be for a kind. Designers keep their workings in other sheets, and a host
/// may keep JSON of its own in `data`.
fn unknown_kind(schema: &Schema, name: &str, source: &Source) -> Diagnostic {
    let found = match source.sheet_name() {
        Some(sheet) => {
            let message = format!("sheet {} is not read, as no kind has its name", quote(sheet));
            Diagnostic::warning("unread-sheet", message)
                .with_hint("name it for its kind, or start its name with `#` if it holds notes")
        }
        None if Format::of(source) == Format::Csv => {
            let message = format!("this table is for `{name}`, but there is no such kind");
            Diagnostic::error("unknown-kind", message)
        }
        None => {
            Diagnostic::warning("unread-file", "this file is not read, as no kind has its name")
                .with_hint("name it for its kind, or move it out of data")
        }
    };
    let kinds = || schema.declared_kinds().map(|kind| schema[kind].name.as_str());
    let misspelled =
        names(name, source).find(|name| ordain_syntax::nearest(name, kinds()).is_some());
    found.in_file(source.name()).with_nearest(misspelled.unwrap_or(name), kinds())
}

/// Returns the error for a kind's second table in one package.
pub(super) fn second_table(kind: &str, first: &Source, second: &Source) -> Diagnostic {
    let [one, other] = [first, second].map(|source| match source.sheet_name() {
        Some(sheet) => format!("sheet {} of `{}`", quote(sheet), source.name()),
        None => format!("`{}`", source.name()),
    });
    let message = format!("`{kind}` already has a table in {one}, so it cannot have {other} too");
    Diagnostic::error("bad-table", message)
        .in_file(second.name())
        .with_hint("if one is a copy of the other, move it out of data; if not, join the two")
}
