//! Finds which changes may affect a field's bounds, where those bounds are formulas.

use ordain_check::{Bound, FieldId, Footprint, KindId, Program, Schema};

use crate::Map;

/// Maps columns and kinds to the bounds that involve them, as indexes into the program's `bounds`.
#[derive(Default)]
pub struct Bounds {
    /// The bound that clamps each column.
    of_column: Map<FieldId, usize>,
    /// The bounds that read each column.
    readers: Map<FieldId, Vec<usize>>,
    /// For each kind, the bounds that may change when one of its entities is destroyed.
    of_destroyed: Map<KindId, Vec<usize>>,
}

impl Bounds {
    pub fn new(Program { schema, bounds, .. }: &Program) -> Self {
        let mut found = Self::default();
        for (index, Bound { field, inputs }) in bounds.iter().enumerate() {
            found.of_column.extend(schema.columns_of(*field).map(|column| (column, index)));
            for &input in inputs.own_reads.union(&inputs.other_reads) {
                found.readers.entry(input).or_default().push(index);
            }
            for kind in kinds_seen(schema, inputs) {
                let readers = found.of_destroyed.entry(kind).or_default();
                if readers.last() != Some(&index) {
                    readers.push(index);
                }
            }
        }
        found
    }

    pub fn of_column(&self, column: FieldId) -> Option<usize> {
        self.of_column.get(&column).copied()
    }

    pub fn reading(&self, column: FieldId) -> &[usize] {
        self.readers.get(&column).map_or(&[], Vec::as_slice)
    }

    pub fn moved_by_destroying(&self, kind: KindId) -> &[usize] {
        self.of_destroyed.get(&kind).map_or(&[], Vec::as_slice)
    }
}

/// Returns the kinds whose destruction may affect a formula: those that it ranges over or reads links
/// to, and the ancestors whose destruction cascades to them.
pub(super) fn kinds_seen(schema: &Schema, inputs: &Footprint) -> impl Iterator<Item = KindId> {
    let fields = inputs.own_reads.iter().chain(&inputs.other_reads);
    let linked = fields.filter_map(|&field| schema[field].ty.held_kind());
    let ranged = inputs.kinds_read.iter().copied().filter(|&kind| !schema[kind].is_hidden);
    let owner = |&kind: &KindId| {
        schema[kind].parent.filter(|&link| schema[link].required).and(schema.parent_kind(kind))
    };
    linked.chain(ranged).flat_map(move |kind| std::iter::successors(Some(kind), owner))
}
