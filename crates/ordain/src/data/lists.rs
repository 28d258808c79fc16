//! Reads the cells of a column as sets or lists, and keeps mutual sets right under patches.

use ecow::EcoString;
use ordain_builtins::{Datum, NONE};
use ordain_check::{Collection, Field, Schema, Type};
use ordain_table::ListFormat;
use ordain_world::{Column, Draft};

use super::cells::Reader;

impl Reader<'_> {
    /// Reads each cell as a list, whose elements are converted as single cells are.
    pub(super) fn lists(&mut self, field: &Field, draft: &Draft, is_patch: bool) -> Column {
        let Self { schema, cells, rows, .. } = *self;
        let ty = field.element_type();
        let mut element = Field::new(field.name.clone(), field.kind, ty.clone(), field.purpose);
        element.constraint = field.constraint;
        if *ty == Type::Number {
            // The default stands in for an invalid element, and must not earn it a warning too.
            element.default = Datum::Number(field.constraint.apply(0.0));
        }
        // A link is written as its target's key, or else as its id.
        let label = ty.kind().map(|target| schema.label(target).map(|label| &schema[label]));
        let written = label.unwrap_or(Some(&element));
        let names = names(schema, draft, ty);
        let format = ListFormat {
            has_numbers: written.is_none_or(|written| written.ty == Type::Number),
            are_whole: written.is_none_or(|written| written.constraint.places == Some(0)),
            has_nones: ty.kind().is_some() && !(field.is_set() && names.contains(&"none")),
            none_is_empty: is_patch || *ty != Type::Text,
            names: &names,
        };
        let elements = cells.elements(format, self.found);
        let lengths = || elements.lengths().iter().copied();
        let mut reader =
            Reader { schema, cells: elements.column(), rows: lengths().sum(), found: self.found };
        let values = match ty.kind() {
            Some(target) => {
                Column::Word(reader.links(target, draft, false, "remove it here").into())
            }
            None => reader.column(&element, draft, false),
        };
        let is_kept = |value: &Datum| !(field.is_set() && value.word() == NONE);
        let mut column = Column::of_lists(field, lengths(), &values, is_kept);
        if !field.default.list().is_empty() {
            let unfilled = (0..rows).filter(|&row| cells.text(row).is_none());
            unfilled.for_each(|row| column.set(row as u32, &field.default));
        }
        column
    }
}

/// Returns the members or the text keys that can name a value of a type, sorted.
fn names<'a>(schema: &'a Schema, draft: &'a Draft, ty: &Type) -> Vec<&'a str> {
    let label = ty.kind().and_then(|target| schema.label(target));
    let members = schema.members(label.map_or(ty, |label| &schema[label].ty));
    let keys = label.and_then(|label| draft.column(label).as_texts());
    let names = keys.or(members.map(|members| &members.members[..])).unwrap_or_default();
    let mut names: Vec<_> = names.iter().map(EcoString::as_str).collect();
    names.sort_unstable();
    names
}

/// Returns whether two values of a field are equal, though a set may not be in order yet.
pub(super) fn is_same(field: &Field, a: &Datum, b: &Datum) -> bool {
    let members = |set: &Datum| -> std::collections::BTreeSet<_> {
        set.list().iter().map(Datum::word).collect()
    };
    if field.is_set() { members(a) == members(b) } else { a == b }
}

/// If `field` is a mutual set, takes the rows whose sets were `replaced` out of all other sets.
/// Finishing the draft then puts each back into just the sets of its new members.
pub(super) fn drop_other_sides(field: &Field, column: &mut Column, mut replaced: Vec<u32>) {
    if field.collection != Some(Collection::MutualSet) {
        return;
    }
    replaced.sort_unstable();
    let stays = |row: &u32| replaced.binary_search(row).is_err();
    for row in (0..column.word_lists().rows() as u32).filter(stays) {
        let members = column.word_lists().list(row);
        if !members.iter().all(stays) {
            let kept = members.iter().copied().filter(stays).map(Datum::Word).collect();
            column.set(row, &kept);
        }
    }
}
