//! Reads the cells of one column as the values of a field.

use std::cell::LazyCell;

use ecow::EcoString;
use ordain_builtins::{Datum, NONE, format_number};
use ordain_check::{Field, KindId, Schema, StorageClass, Type};
use ordain_table::{Column as Cells, Table};
use ordain_world::{Column, Draft, IdMap, MOST_IDS, Shared};
use unicode_normalization::UnicodeNormalization;

use super::report;
use crate::Diagnostic;

pub(super) struct Reader<'a> {
    pub schema: &'a Schema,
    pub cells: Cells<'a>,
    pub rows: usize,
    pub found: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    /// Reads the cells as a column of `field`. An empty cell gets the field's default. Links are
    /// resolved against the keys in `draft`.
    pub fn column(&mut self, field: &Field, draft: &Draft, is_patch: bool) -> Column {
        let (cells, default) = (self.cells, &field.default);
        match field.ty.storage_class() {
            Some(StorageClass::Number) => Column::Number(self.constrained(field).into()),
            Some(StorageClass::Bool) => {
                let truths = cells.bools(self.found).into_iter();
                Column::Bool(Shared::new(
                    truths.map(|cell| cell.unwrap_or(default.word() == 1)).collect(),
                ))
            }
            Some(StorageClass::Text) => {
                // All rows share one copy of the default. The memory limit is only checked after
                // loading, so copying a long default into each row could exhaust memory first.
                let default = EcoString::from(default.text());
                let text = |row| cells.text(row).map_or_else(|| default.clone(), EcoString::from);
                Column::Text(Shared::new((0..self.rows).map(text).collect()))
            }
            Some(StorageClass::Link(target)) => {
                let remedy =
                    if is_patch { "write `none`" } else { "leave the cell empty for none" };
                Column::Word(self.links(target, draft, is_patch, remedy).into())
            }
            Some(StorageClass::List) => self.lists(field, draft, is_patch),
            Some(StorageClass::Enum(_)) | None => {
                let members = self.values(&field.ty);
                let words = members.iter().map(|member| member.as_ref().unwrap_or(default).word());
                Column::Word(Shared::new(words.collect()))
            }
        }
    }

    /// Parses the cells without applying defaults or constraints; an empty or invalid cell is
    /// `None`. A link is read as its target's key, or as its id if the target has no such key.
    pub fn values(&mut self, ty: &Type) -> Vec<Option<Datum>> {
        let Self { schema, cells, rows, .. } = *self;
        match ty.storage_class() {
            Some(StorageClass::Text) => {
                (0..rows).map(|row| cells.text(row).map(Datum::from)).collect()
            }
            Some(StorageClass::Bool) => {
                cells.bools(self.found).into_iter().map(|cell| cell.map(Datum::from)).collect()
            }
            Some(StorageClass::Enum(id)) => {
                let members =
                    cells.choices(&schema[id].member_names().collect::<Vec<_>>(), self.found);
                members.into_iter().map(|member| Some(Datum::Word(member? as u32))).collect()
            }
            Some(StorageClass::Link(target)) => {
                match schema.label(target).map(|label| &schema[label]) {
                    Some(label) if label.ty == Type::Number => as_data(self.numbers(label)),
                    Some(label) => self.values(&label.ty),
                    None => as_data(cells.whole_numbers(self.found)),
                }
            }
            Some(StorageClass::Number | StorageClass::List) | None => {
                as_data(cells.numbers(self.found))
            }
        }
    }

    fn numbers(&mut self, field: &Field) -> Vec<Option<f64>> {
        match field.constraint.places {
            Some(0) => self.cells.whole_numbers(self.found),
            _ => self.cells.numbers(self.found),
        }
    }

    /// Returns the numbers clamped and rounded as an assignment would store them, and warns about
    /// each cell that this changes.
    fn constrained(&mut self, field: &Field) -> Vec<f64> {
        let (cells, mut clamped, mut too_large) = (self.cells, Vec::new(), Vec::new());
        let mut rounded = Vec::new();
        let numbers = self.numbers(field).into_iter().enumerate().map(|(row, cell)| {
            let number = cell.unwrap_or(field.default.number());
            let stored =
                field.constraint.checked(number).map_err(|cause| too_large.push((row, cause)));
            let Ok(stored) = stored else { return 0.0 };
            if field.constraint.clamp(number) != number {
                clamped.push((row, number));
            } else if stored != number && cell.is_some() {
                rounded.push((row, stored));
            }
            stored
        });
        let numbers = numbers.collect();
        report(self.found, too_large, |(row, cause)| {
            cells
                .locate(row, Diagnostic::error("bad-cell", format!("in `{}`, {cause}", field.name)))
        });
        report(self.found, clamped, |(row, number)| {
            let message = format!(
                "{} is outside the range of `{}`, so it becomes {}",
                format_number(number),
                field.name,
                format_number(field.constraint.clamp(number))
            );
            cells.locate(row, Diagnostic::warning("out-of-range", message))
        });
        report(self.found, rounded, |(row, stored)| {
            let message = format!(
                "`{}` has more decimal places than `{}` keeps, so it becomes {}",
                cells.unrounded_text(row).unwrap_or_default(),
                field.name,
                format_number(stored)
            );
            let warning = Diagnostic::warning("rounded-cell", message)
                .with_hint("round the cell, or give the field more places");
            cells.locate(row, warning)
        });
        numbers
    }

    /// Returns the row of `target` that each cell names, or `NONE` for an empty link. `remedy` says
    /// how to do without an entity that is not there.
    pub(super) fn links(
        &mut self,
        target: KindId,
        draft: &Draft,
        is_patch: bool,
        remedy: &str,
    ) -> Vec<u32> {
        let Self { schema, cells, rows, .. } = *self;
        let mut mistakes = Vec::new();
        let written =
            Reader { schema, cells, rows, found: &mut mistakes }.values(&Type::Entity(target));
        // An empty cell in a patch changes nothing, so a patch clears a link with `none`, unless an
        // entity has that key.
        let is_emptied = |row: usize| is_patch && cells.text(row) == Some("none");
        let is_at_none = |found: &Diagnostic| {
            found
                .place()
                .is_some_and(|(file, at)| file.text()[at].trim_matches([' ', '"']) == "none")
        };
        self.found.extend(mistakes.into_iter().filter(|found| !(is_patch && is_at_none(found))));

        let keys = schema.label(target).map(|label| draft.column(label));
        let by_key: foldhash::HashMap<Datum, u32> =
            (0..).map_while(|row| Some((keys?.get(row)?, row))).collect();
        // Accents may be in composed or decomposed Unicode, so keys are also compared in NFC.
        let by_composed_key = LazyCell::new(|| -> foldhash::HashMap<String, u32> {
            let texts = keys.and_then(Column::as_texts).into_iter().flatten();
            texts.map(|key| key.nfc().collect()).zip(0..).collect()
        });
        let composed = |key: &Datum| match key {
            Datum::Text(key) => by_composed_key.get(&key.nfc().collect::<String>()),
            _ => None,
        };
        let (by_id, _) = IdMap::new(draft.ids(target));
        let mut unknown = Vec::new();
        let links = written.iter().enumerate().map(|(row, cell)| {
            let Some(key) = cell else { return NONE };
            let link = match keys {
                Some(_) => by_key.get(key).or_else(|| composed(key)).copied(),
                None => as_id(key.number()).and_then(|id| by_id.row(id)),
            };
            unknown.extend((link.is_none() && !is_emptied(row)).then_some(row));
            link.unwrap_or(NONE)
        });
        let links = links.collect();
        report(self.found, unknown, |row| {
            let key = cells.text(row).unwrap_or_default();
            cells.locate(row, unknown_key(&schema[target].name, key, keys, remedy))
        });
        links
    }
}

fn as_data(numbers: Vec<Option<f64>>) -> Vec<Option<Datum>> {
    numbers.into_iter().map(|cell| cell.map(Datum::Number)).collect()
}

/// Returns the error for a link to a missing entity. `keys` is the target kind's key column, or
/// `None` if links name that kind by id.
fn unknown_key(kind: &str, key: &str, keys: Option<&Column>, remedy: &str) -> Diagnostic {
    let what = if keys.is_some() { "key" } else { "id" };
    let known = keys.and_then(Column::as_texts).unwrap_or_default();
    let error = Diagnostic::error("unknown-key", format!("no `{kind}` has the {what} `{key}`"))
        .with_nearest(key, known.iter().map(EcoString::as_str));
    if !error.hints().is_empty() {
        return error;
    }
    error.with_hint(format!("add it to the table of `{kind}` in data/, or {remedy}"))
}

pub(super) fn as_id(number: f64) -> Option<u32> {
    (number.floor() == number && (1.0..=MOST_IDS.into()).contains(&number)).then_some(number as u32)
}

/// Renames a text column `id` to the kind's key field, unless the key already has a column.
pub(super) fn take_id_as_key(table: &mut Table, schema: &Schema, kind: KindId) {
    if let Some(key) = schema.label(kind).map(|label| &schema[label])
        && key.ty != Type::Number
        && table.column(&key.name).is_none()
        && table.column("id").is_some_and(|cells| cells.has_text())
    {
        table.rename("id", &key.name);
    }
}

/// Returns the id of each row. Rows without an id are numbered on from the highest id in the table.
pub(super) fn ids(table: &Table, found: &mut Vec<Diagnostic>) -> Vec<u32> {
    let Some(cells) = table.column("id") else { return (1..=table.len() as u32).collect() };
    let written = cells.whole_numbers(found);
    let bad = (0..table.len())
        .filter(|&row| written[row].is_some_and(|id| as_id(id).is_none()))
        .collect();
    report(found, bad, |row| {
        cells.locate(
            row,
            Diagnostic::error("bad-cell", format!("an id is a whole number from 1 to {MOST_IDS}")),
        )
    });
    let mut next = written.iter().filter_map(|&id| as_id(id?)).max().unwrap_or(0);
    let mut fresh = || {
        next = next.saturating_add(1);
        next
    };
    let ids: Vec<_> =
        written.iter().map(|&id| id.and_then(as_id).unwrap_or_else(&mut fresh)).collect();
    report(found, IdMap::new(&ids).1, |row| {
        let error = Diagnostic::error(
            "duplicate-key",
            format!("an earlier row has the id {}", ids[row as usize]),
        );
        cells.locate(row as usize, error.with_hint("leave the cell empty to get a new id"))
    });
    ids
}
