//! Actions, and the statement that calls one of several effects.

use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::ast::Pick;

use super::{Effect, Function};
use crate::{KindId, Type};

/// Something that a player or an AI may choose to do. Each of its functions, and its body, takes the
/// entity and then the action's parameters.
#[derive(Debug)]
pub struct Action {
    pub name: EcoString,
    /// The kind that it is on, which is the globals for an action of the whole world.
    pub kind: KindId,
    pub params: Vec<Parameter>,
    /// The parts of its `where`.
    pub conditions: Vec<ActionPart>,
    pub requirements: Vec<ActionPart>,
    /// The parts of its `where` and of its requirements together, which share their `let`s.
    pub open_if: Vec<ActionPart>,
    /// Whether some arguments are in their ranges, and make an offer that is open.
    pub can: ActionPart,
    /// Whether some arguments are in their ranges, and pass the `where`.
    pub is_offered: ActionPart,
    pub title: Option<ActionPart>,
    pub weight: Option<ActionPart>,
    pub body: Arc<Effect>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: EcoString,
    pub ty: Type,
    /// Lists its values, given the earlier parameters. `None` if the caller gives the value.
    pub range: Option<ActionPart>,
}

/// A function of an action, with the indexes of the parameters that it reads, in rising order.
#[derive(Debug)]
pub struct ActionPart {
    pub function: Arc<Function>,
    pub reads: Vec<usize>,
}

/// Which of several effects a row runs.
#[derive(Debug)]
pub enum Dispatch {
    /// The effect of an item, which is the first argument. `arm_of` has the index in `effects` for
    /// each item.
    Item { arm_of: Vec<u32>, effects: Vec<Arc<Effect>> },
    /// An action, if it is open. The arguments are the entity, the action's own and a random key.
    /// Those at the indexes `rounded` are payments, which only the statements see rounded: the offer is
    /// tested with their exact values, which come just before the key.
    Take { action: Arc<Action>, rounded: Vec<usize> },
    /// One of the open offers of these actions. The arguments are the entity and a random key.
    Pick(Pick, Vec<Arc<Action>>),
}

impl Action {
    /// All its functions.
    pub fn parts(&self) -> impl Iterator<Item = &ActionPart> {
        let ranges = self.params.iter().flat_map(|param| &param.range);
        let tests = self.conditions.iter().chain(&self.requirements).chain(&self.open_if);
        ranges
            .chain(tests)
            .chain([&self.can, &self.is_offered])
            .chain(&self.title)
            .chain(&self.weight)
    }

    /// Whether all its parameters have a range, so that `take any` and `take best` can choose it.
    pub fn is_enumerable(&self) -> bool {
        self.params.iter().all(|param| param.range.is_some())
    }
}

impl Dispatch {
    pub fn actions(&self) -> &[Arc<Action>] {
        match self {
            Self::Item { .. } => &[],
            Self::Take { action, .. } => std::slice::from_ref(action),
            Self::Pick(_, actions) => actions,
        }
    }

    /// All the effects that it may call.
    pub fn effects(&self) -> impl Iterator<Item = &Arc<Effect>> {
        let of_items = if let Self::Item { effects, .. } = self { &effects[..] } else { &[] };
        of_items.iter().chain(self.actions().iter().map(|action| &action.body))
    }
}
