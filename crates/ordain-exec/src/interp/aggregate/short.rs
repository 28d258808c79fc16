//! Aggregates over a short set, list or family, which are quicker to compute than to cache.
//!
//! An aggregate with several inputs, such as the traits that two people share, seldom meets the same
//! ones twice, so its cache would only grow. Its few elements are free of charge, so that the work
//! does not depend on how often an evaluator computes it.

use ordain_check::tree::{Aggregate, Among, Entities, Expr, ExprKind, Local, ProbeTest, Source};
use ordain_check::{FieldId, Schema};
use ordain_world::State;

use crate::interp::operand::bare;

/// The most steps that the elements of a short aggregate take, which is about the time of caching it.
const MOST_STEPS: u64 = 192;
/// A join on several fields may take this many times as many steps, as it skips most of its elements.
const SIFTED: u64 = 5;
/// The steps that an element takes beside its formulas.
const FOLDING: u64 = 4;

pub struct Short {
    /// The variable that holds the owner of the elements, and its index among the free variables.
    /// `None` if the owner is the entity that is looked up in an index.
    pub owner: Option<(Local, usize)>,
    elements: Owned,
    /// The most elements of a short aggregate.
    pub most: usize,
}

enum Owned {
    /// The elements of a set or list field of the owner.
    Field(FieldId),
    /// The entities whose link points to the owner.
    Linking(FieldId),
}

impl Short {
    pub fn of(schema: &Schema, tree: &Aggregate) -> Option<Self> {
        let (owner, elements) = match &tree.selection.source {
            Source::Entities(entities) => of_entities(schema, entities)?,
            Source::List(list) if let ExprKind::Field(owner, field) = &bare(list).kind => {
                (Some(&**owner), Owned::Field(*field))
            }
            Source::Link(_) | Source::List(_) | Source::Ensure(_) => return None,
        };
        let variable = |owner| {
            let local = bare(owner).local()?;
            Some((local, tree.free.keys().position(|&free| free == local)?))
        };
        let owner = if let Some(owner) = owner { Some(variable(owner)?) } else { None };
        let is_plain = tree.per_element().chain(&tree.default).all(|part| part.cost.is_plain);
        let has_several_inputs = tree.inputs.as_ref().is_some_and(|inputs| inputs.len() > 1);
        let is_eligible =
            is_plain && has_several_inputs && tree.fold.is_reduction() && tree.runs_in_lanes();
        let is_sparse = matches!(elements, Owned::Field(field) if schema[field].is_sparse);
        let is_sifted = tree.selection.probe().is_some_and(|probe| !probe.also_equal.is_empty());
        let steps = if is_sifted { SIFTED * MOST_STEPS } else { MOST_STEPS };
        let most = (steps / (tree.element_steps() + FOLDING)) as usize;
        (is_eligible && !is_sparse).then_some(Self { owner, elements, most })
    }

    /// Returns the number of the owner's elements, if that is short.
    #[inline(always)]
    pub fn len(&self, state: &State, owner: u32) -> Option<usize> {
        let len = match self.elements {
            Owned::Field(field) => state.len_of(field, owner)?,
            Owned::Linking(link) => state.count_linking(link)(owner),
        };
        (len <= self.most).then_some(len)
    }
}

/// Returns the owner of a set of entities, as [`Short::owner`] means it, and how to count them.
fn of_entities<'t>(schema: &Schema, set: &'t Entities) -> Option<(Option<&'t Expr>, Owned)> {
    let (owner, link) = match (&set.among, &set.probe) {
        (Among::Members(owner, field), None) => return Some((Some(owner), Owned::Field(*field))),
        (Among::Linked(owner, link), None) => (Some(owner), *link),
        (Among::Descendants(owner, path), probe)
            if path.len() == 1
                && !schema.is_tree(owner.ty.kind()?)
                && probe.as_ref().is_none_or(|probe| probe.value.cost.is_plain) =>
        {
            (Some(owner), schema[set.kind].parent?)
        }
        (Among::All, Some(probe))
            if probe.test == ProbeTest::Equal && probe.value.cost.is_plain =>
        {
            (None, probe.field.filter(|&field| schema[field].ty.kind().is_some())?)
        }
        _ => return None,
    };
    Some((owner, Owned::Linking(link)))
}
