//! The tables of content. Their rows name items, so the checker must know them before it starts.

use ecow::EcoString;
use foldhash::{HashMap, HashSet};
use ordain_check::{Content, FieldId, ItemTables};
use ordain_syntax::bare_spelling;
use ordain_table::{Column as Cells, Table};

use super::naming::{comparable_name, names};
use super::patch::Layer;
use super::report;
use crate::{Diagnostic, Source};

/// The tables of each package in load order, each with the name of its kind.
pub struct PackageTables<'a>(pub Vec<Vec<(&'a str, &'a Source)>>);

impl ItemTables for PackageTables<'_> {
    fn item_names(&self, package: usize, content: &str, fields: &[&str]) -> Vec<EcoString> {
        let tables = self.0.get(package).into_iter().flatten();
        let tables =
            tables.flat_map(|&(name, source)| names(name, source).map(move |it| (it, source)));
        table_of(tables, content)
            .map_or_else(Vec::new, |source| ItemTable::read(source, fields).item_names())
    }
}

/// Picks the table for some content from those of one package, which come with their names.
pub fn table_of<'a, T>(
    mut tables: impl Iterator<Item = (&'a str, T)> + Clone,
    content: &str,
) -> Option<T> {
    let exact = tables.clone().find(|(name, _)| *name == content);
    let alike = || tables.find(|(name, _)| comparable_name(name) == comparable_name(content));
    exact.or_else(alike).map(|(_, table)| table)
}

/// The sound part of a table of items. Its mistakes are reported when the values are loaded.
#[derive(Debug)]
pub struct ItemTable(pub Table);

impl ItemTable {
    /// Reads the columns of these fields, and the one that names the items.
    pub fn read(source: &Source, fields: &[&str]) -> Self {
        let others = fields.iter().copied().filter(|&field| field != "name");
        let known: Vec<_> = ["id", "name"].into_iter().chain(others).collect();
        Self(Table::read_despite_errors(source, &known).0)
    }

    /// Returns the column that names the items.
    pub fn names(&self) -> Option<Cells<'_>> {
        self.0.column("name").or(self.0.column("id").filter(Cells::has_text))
    }

    /// Returns the name in each row that has one.
    pub fn item_names(&self) -> Vec<EcoString> {
        let Some(names) = self.names() else { return Vec::new() };
        (0..self.0.len()).filter_map(|row| names.text(row)).map(Into::into).collect()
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
#[derive(Debug, PartialEq, Eq)]
pub enum Precedence {
    /// The cell gives the value, unless a later table has one too.
    Applies,
    /// A block that is loaded later sets the field, or replaces the item.
    IsReplaced,
    /// The item's own block in the same package gives the field too.
    Clashes,
}

/// Says whether the cell that a package has for a field of an item counts.
pub fn precedence(content: &Content, item: u32, field: FieldId, package: usize) -> Precedence {
    match content.values.get(&(item, field)) {
        _ if content.replaced_by.get(&item).is_some_and(|&later| later > package) => {
            Precedence::IsReplaced
        }
        Some(given) if given.package == package && given.is_declared => Precedence::Clashes,
        Some(given) if given.package >= package => Precedence::IsReplaced,
        Some(_) | None => Precedence::Applies,
    }
}
