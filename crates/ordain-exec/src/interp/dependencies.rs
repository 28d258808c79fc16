//! What a cached result depends on, so that other changes can leave it in the cache.

use ordain_check::tree::Expr;
use ordain_check::{FieldId, Footprint, KindId, Schema};
use ordain_world::State;

pub struct Dependencies {
    pub fields: Vec<FieldId>,
    /// The kinds whose spawns and destructions can change the result.
    kinds: Vec<KindId>,
    /// Whether the result reads a flag that the destruction of an entity of any kind may clear.
    sees_lapses: bool,
}

impl Dependencies {
    /// Returns `None` if the expression calls the host, which may read anything.
    pub fn of(schema: &Schema, expr: &Expr) -> Option<Self> {
        let Footprint { calls_host: false, other_reads, mut kinds_read, .. } =
            Footprint::of_expr(schema, expr)
        else {
            return None;
        };
        let mut sees_lapses = false;
        for field in other_reads.iter().map(|&field| &schema[field]) {
            // A destruction empties the links to its entity, and takes it out of sets.
            kinds_read.extend(field.ty.held_kind().into_iter().chain([field.kind]));
            sees_lapses |= field.is_sparse
                && (schema.fields.iter())
                    .any(|link| link.lapses && schema.parent_kind(link.kind) == Some(field.kind));
        }
        kinds_read.retain(|&kind| !schema.is_content(kind));
        let (fields, kinds) = (Vec::from_iter(other_reads), Vec::from_iter(kinds_read));
        Some(Self { fields, kinds, sees_lapses })
    }

    /// Returns a count that grows with each spawn and each destruction that can change the result.
    pub fn turnover(&self, state: &State) -> u64 {
        let of_kind = |&kind: &KindId| {
            let spawned = state.next_id(kind);
            spawned + (spawned - state.count(kind) as u64)
        };
        let lapses = if self.sees_lapses { state.destructions() } else { 0 };
        self.kinds.iter().map(of_kind).sum::<u64>() + lapses
    }
}
