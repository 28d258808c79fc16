//! Reports rows whose cells parse, but which do not form a valid world.

use ordain_check::{FieldId, Schema};
use ordain_table::Table;
use ordain_world::{Flaw, Problem};

use crate::Diagnostic;

/// Returns whether a flaw may be just a consequence of a bad cell that has already been reported.
pub(super) fn is_echo(schema: &Schema, table: &Table, spoiled: &[FieldId], flaw: &Flaw) -> bool {
    let kind = &schema[flaw.kind];
    match flaw.problem {
        Problem::DuplicateKey(_) => kind.key.iter().any(|part| spoiled.contains(part)),
        Problem::MissingParent => kind
            .parent
            .and_then(|link| table.column(&schema[link].name)?.text(flaw.row as usize))
            .is_some(),
        Problem::ParentCycle => false,
    }
}

pub(super) fn describe(schema: &Schema, table: &Table, flaw: &Flaw) -> Diagnostic {
    let (kind, row) = (&schema[flaw.kind], flaw.row as usize);
    let parent = kind.parent.map_or("", |link| &schema[link].name);
    let (field, error) = match flaw.problem {
        Problem::DuplicateKey(first) => {
            let parts: Vec<_> = kind
                .key
                .iter()
                .map(|&part| {
                    table
                        .column(&schema[part].name)
                        .and_then(|cells| cells.text(row))
                        .unwrap_or_default()
                })
                .collect();
            let first = table.locate_row(first as usize, Diagnostic::error("duplicate-key", ""));
            let line = first.line().unwrap_or(0);
            let on_line = if first.cell().is_some() { "in row" } else { "on line" };
            let message = format!(
                "duplicate key `{}`: the `{}` {on_line} {line} has it already",
                parts.join(", "),
                kind.name
            );
            (
                kind.key.first().copied(),
                Diagnostic::error("duplicate-key", message)
                    .with_hint("give each row a key of its own"),
            )
        }
        Problem::MissingParent => {
            let error = Diagnostic::error(
                "missing-parent",
                format!("this `{}` needs a parent in `{parent}`", kind.name),
            );
            (kind.parent, error.with_hint("name one, or put `?` after the kind of the parent link"))
        }
        Problem::ParentCycle => (
            kind.parent,
            Diagnostic::error("cycle", format!("the links in `{parent}` form a cycle"))
                .with_hint("leave one of them empty"),
        ),
    };
    match field.and_then(|field| table.column(&schema[field].name)) {
        Some(cells) => cells.locate(row, error),
        None => table.locate_row(row, error),
    }
}
