//! Aggregates over a short set or list, which are quicker to compute than to cache.
//!
//! An aggregate with several inputs, such as the traits that two people share, seldom meets the same
//! ones twice, so its cache would only grow. Its few elements are free of charge, so that the work
//! does not depend on how often an evaluator computes it.

use ordain_check::tree::{Aggregate, Among, Entities, ExprKind, Local, Source};
use ordain_check::{FieldId, Schema};
use ordain_world::State;

use crate::interp::operand::bare;

/// The most steps that the elements of a short aggregate take, which is about the time of caching it.
const MOST_STEPS: u64 = 128;
/// The steps that an element takes beside its formulas.
const FOLDING: u64 = 4;

pub struct Short {
    /// The variable that holds the owner of the set or list, and its index among the free variables.
    pub owner: (Local, usize),
    pub field: FieldId,
    /// The most elements of a short set or list.
    pub most: usize,
}

impl Short {
    pub fn of(schema: &Schema, tree: &Aggregate) -> Option<Self> {
        let (owner, field) = match &tree.selection.source {
            Source::Entities(Entities {
                among: Among::Members(owner, set), probe: None, ..
            }) => (owner, *set),
            Source::List(list) if let ExprKind::Field(owner, field) = &bare(list).kind => {
                (&**owner, *field)
            }
            Source::Entities(_) | Source::Link(_) | Source::List(_) | Source::Ensure(_) => {
                return None;
            }
        };
        let local = bare(owner).local()?;
        let owner = (local, tree.free.keys().position(|&free| free == local)?);
        let is_plain = tree.per_element().chain(&tree.default).all(|part| part.cost.is_plain);
        let has_several_inputs = tree.inputs.as_ref().is_some_and(|inputs| inputs.len() > 1);
        let is_eligible =
            is_plain && has_several_inputs && tree.fold.is_reduction() && tree.runs_in_lanes();
        let most = (MOST_STEPS / (tree.element_steps() + FOLDING)) as usize;
        (is_eligible && !schema[field].is_sparse).then_some(Self { owner, field, most })
    }

    #[inline(always)]
    pub fn holds_for(&self, state: &State, owner: u32) -> bool {
        state.len_of(self.field, owner).is_some_and(|len| len <= self.most)
    }
}
