//! Finds the rows that the tables of mods are about.

use ordain_builtins::Datum;
use ordain_check::{KindId, Schema, Type};
use ordain_table::Table;
use ordain_world::{Flaw, Problem};

use super::import::{as_id, report, values};
use crate::Diagnostic;

/// The table that one package has for a kind.
pub(super) struct Layer {
    pub table: Table,
    pub package: String,
    pub file: String,
    /// For a patch: the row of the whole that each of its own is.
    pub rows: Vec<u32>,
}

impl Layer {
    fn row_of(&self, row: u32) -> Option<u32> {
        match self.rows.is_empty() {
            true => Some(row).filter(|&row| (row as usize) < self.table.len()),
            false => self.rows.iter().position(|&own| own == row).map(|at| at as u32),
        }
    }

    /// The flaw as one of this table, if that has its row.
    pub fn localised(&self, flaw: &Flaw) -> Option<Flaw> {
        let row = self.row_of(flaw.row)?;
        let problem = match flaw.problem {
            Problem::DuplicateKey(first) => {
                Problem::DuplicateKey(self.row_of(first).unwrap_or(row))
            }
            other => other,
        };
        Some(Flaw { kind: flaw.kind, row, problem })
    }

    /// The key of each row as it is written; none if the table has no column of the key.
    fn keys(&self, schema: &Schema, kind: KindId) -> Option<Vec<Vec<Option<Datum>>>> {
        let (rows, key) = (self.table.len(), &schema[kind].key);
        key.iter().find_map(|&part| self.table.column(&schema[part].name))?;
        let mut keys = vec![Vec::new(); rows];
        for part in key.iter().map(|&part| &schema[part]) {
            let ty = part.ty.kind().map_or(&part.ty, |target| {
                schema.label(target).map_or(&Type::Number, |label| &schema[label].ty)
            });
            // Its mistakes are reported when the column is read.
            let cells = self.table.column(&part.name).map_or(vec![None; rows], |cells| match ty {
                Type::Bool => cells
                    .bools(&mut Vec::new())
                    .into_iter()
                    .map(|cell| cell.map(Datum::from))
                    .collect(),
                _ => values(schema, ty, cells, rows, &mut Vec::new()),
            });
            let default = part.ty.kind().is_none().then(|| part.default.clone());
            keys.iter_mut()
                .zip(cells)
                .for_each(|(key, cell)| key.push(cell.or_else(|| default.clone())));
        }
        Some(keys)
    }
}

/// A row of a patch is the earlier one with its key, or else with its id, or else a new one.
/// `ids` are those of the first table, and get those of the new rows.
pub(super) fn match_rows(
    schema: &Schema,
    kind: KindId,
    layers: &mut [Layer],
    ids: &mut Vec<u32>,
    found: &mut Vec<Diagnostic>,
) {
    let [first, patches @ ..] = layers else { return };
    if patches.is_empty() {
        return;
    }
    let mut by_key: foldhash::HashMap<_, u32> =
        first.keys(schema, kind).into_iter().flatten().zip(0..).collect();
    let spelling = |key: &[Option<Datum>]| match key {
        [Some(Datum::Text(text))] => {
            Some(text.as_str().to_lowercase().replace([' ', '_', '-'], ""))
        }
        _ => None,
    };
    let keys = first.keys(schema, kind).into_iter().flatten();
    let by_spelling: foldhash::HashMap<_, _> =
        keys.filter_map(|key| Some((spelling(&key)?, key[0].clone()?))).collect();
    let mut by_id: foldhash::HashMap<u32, u32> = ids.iter().copied().zip(0..).collect();
    let mut last_id = ids.iter().copied().max().unwrap_or(0);
    for patch in patches {
        let written = patch
            .table
            .column("id")
            .map_or(vec![None; patch.table.len()], |cells| cells.numbers(found));
        let mut keys = patch.keys(schema, kind).map(Vec::into_iter);
        let (mut seen, mut repeated) = (foldhash::HashSet::default(), Vec::new());
        let (mut nameless, mut torn, mut alike) = (Vec::new(), Vec::new(), Vec::new());
        let parts: Vec<_> = schema[kind]
            .key
            .iter()
            .filter_map(|&part| patch.table.column(&schema[part].name))
            .collect();
        for (at, id) in written.into_iter().enumerate() {
            let is_named = parts.iter().any(|part| part.text(at).is_some());
            let (key, id) =
                (keys.as_mut().and_then(Iterator::next).filter(|_| is_named), id.and_then(as_id));
            let (of_key, of_id) = (
                key.as_ref().and_then(|key| by_key.get(key)).copied(),
                id.and_then(|id| by_id.get(&id)).copied(),
            );
            let known = of_key.or(of_id);
            nameless.extend(
                (known.is_none() && !is_named && !schema[kind].key.is_empty()).then_some(at),
            );
            torn.extend((key.is_some() && of_id.is_some() && of_id != of_key).then_some(at));
            let twin = key
                .as_ref()
                .filter(|_| known.is_none())
                .and_then(|key| by_spelling.get(&spelling(key)?));
            alike.extend(twin.map(|twin| (at, twin.clone())));
            let row = known.unwrap_or_else(|| {
                let (row, id) = (
                    ids.len() as u32,
                    id.filter(|id| !by_id.contains_key(id)).unwrap_or(last_id.saturating_add(1)),
                );
                last_id = last_id.max(id);
                ids.push(id);
                by_id.insert(id, row);
                by_key.extend(key.map(|key| (key, row)));
                row
            });
            repeated.extend((!seen.insert(row)).then_some(at));
            patch.rows.push(row);
        }
        let name = &schema[kind].name;
        report(found, nameless, |row| {
            let error = Diagnostic::error(
                "bad-table",
                format!("this row does not say which `{name}` it is for"),
            );
            patch.table.locate_row(row, error.with_hint("give its key"))
        });
        report(found, torn, |row| {
            let error = Diagnostic::error(
                "bad-table",
                format!("the `{name}` with this id has another key"),
            );
            patch.table.locate_row(row, error.with_hint("give only one of them"))
        });
        report(found, alike, |(row, twin)| {
            let warning =
                Diagnostic::warning("unknown-key", format!("this row adds a new `{name}`"));
            patch
                .table
                .locate_row(row, warning.with_hint(format!("did you mean `{}`?", twin.text())))
        });
        report(found, repeated, |row| {
            let error = Diagnostic::error(
                "duplicate-key",
                format!("an earlier row of this table is for the same `{}`", schema[kind].name),
            );
            patch.table.locate_row(row, error.with_hint("join the two rows"))
        });
    }
}
