//! The ways by which code gets from the entity that it runs for to the entities that it reads.

use crate::{FieldId, KindId};

/// No hops lead to the entity itself.
pub type Route = Vec<Hop>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hop {
    /// To the entity that a link points to.
    Along(FieldId),
    /// To the entities whose link points here.
    Against(FieldId),
    /// To the descendants of a kind, from a kind that is no tree.
    Down { from: KindId, to: KindId },
    /// To the ancestors of a kind.
    Up { from: KindId, to: KindId },
}
