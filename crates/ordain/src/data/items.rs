//! The tables of content. Their rows name items, so the checker must know them before it starts.

use ecow::EcoString;
use foldhash::{HashMap, HashSet};
use ordain_check::{Content, FieldId, ItemTables};
use ordain_syntax::bare_spelling;
use ordain_table::{Column as Cells, Table};

use super::import::comparable_name;
use super::patch::Layer;
use super::report;
use crate::{Diagnostic, Source};

/// The tables of each package in load order, each with the name of its kind.
pub struct PackageTables<'a>(pub Vec<Vec<(&'a str, &'a Source)>>);

impl ItemTables for PackageTables<'_> {
    fn item_names(&self, package: usize, content: &str, fields: &[&str]) -> Vec<EcoString> {
        let tables = || self.0.get(package).into_iter().flatten();
        let alike = || tables().find(|(name, _)| comparable_name(name) == comparable_name(content));
        let Some((_, source)) = tables().find(|(name, _)| *name == content).or_else(alike) else {
            return Vec::new();
        };
        let known: Vec<_> = ["id", "name"]
            .into_iter()
            .chain(fields.iter().copied().filter(|&field| field != "name"))
            .collect();
        // Mistakes are reported when the values are read.
        let (table, _) = Table::read_despite_errors(source, &known);
        let Some(names) = table.column("name").or(table.column("id").filter(Cells::has_text))
        else {
            return Vec::new();
        };
        (0..table.len()).filter_map(|row| names.text(row)).map(Into::into).collect()
    }
}

/// Finds the item of each row of a table. Returns `false` if some row is for none. `known` has the
/// items of earlier tables by their spelling, and gets those of this one.
pub(super) fn match_items(
    content: &Content,
    layer: &mut Layer,
    known: &mut HashMap<String, u32>,
    found: &mut Vec<Diagnostic>,
) -> bool {
    let (table, items) = (&layer.table, &content.items);
    let name = |row| table.column("name")?.text(row);
    let rows: Vec<_> = (0..table.len()).map(|row| items.member(name(row)?)).collect();
    report(found, (0..rows.len()).filter(|&row| rows[row].is_none()).collect(), |row| {
        let error = Diagnostic::error(
            "bad-table",
            format!("this row does not say which `{}` it is for", items.name),
        );
        table.locate_row(row, error.with_hint("give its `name`"))
    });
    let Some(rows) = rows.into_iter().collect::<Option<Vec<_>>>() else { return false };
    let mut seen = HashSet::default();
    report(found, (0..rows.len()).filter(|&row| !seen.insert(rows[row])).collect(), |row| {
        let message = format!("an earlier row of this table is for the same `{}`", items.name);
        table.locate_row(
            row,
            Diagnostic::error("duplicate-key", message).with_hint("join the two rows"),
        )
    });
    let spelling = |item: u32| bare_spelling(&comparable_name(&items.members[item as usize]));
    let twins = rows.iter().enumerate().filter_map(|(row, &item)| {
        Some((row, *known.get(&spelling(item)).filter(|&&twin| twin != item)?))
    });
    report(found, twins.collect(), |(row, twin)| {
        let warning =
            Diagnostic::warning("unknown-key", format!("this row adds a new `{}`", items.name));
        table.locate_row(
            row,
            warning.with_hint(format!("did you mean `{}`?", items.members[twin as usize])),
        )
    });
    // A later table may also mean an item that a block has declared.
    let declared = rows.iter().max().map_or(0, |&last| last + 1);
    (0..declared).for_each(|item| _ = known.entry(spelling(item)).or_insert(item));
    layer.rows = rows;
    true
}

/// What becomes of a cell that a package's table has for an item.
pub(super) enum Precedence {
    Applies,
    /// A block that is loaded later sets the field, or replaces the item.
    IsReplaced,
    /// The item's own block in the same package gives the field too.
    Clashes,
}

pub(super) fn precedence(
    content: &Content,
    item: u32,
    field: FieldId,
    package: usize,
) -> Precedence {
    match content.values.get(&(item, field)) {
        _ if content.replaced_by.get(&item).is_some_and(|&later| later > package) => {
            Precedence::IsReplaced
        }
        Some(given) if given.package == package && given.is_declared => Precedence::Clashes,
        Some(given) if given.package >= package => Precedence::IsReplaced,
        Some(_) | None => Precedence::Applies,
    }
}
