//! The ability language, and the types that represent a parsed ability string.

mod describe;
mod factor;
mod fields;
mod formula;
mod messages;
mod parse;
mod slots;
mod spelling;

use std::ops::Range;

pub use describe::describe;
pub use factor::Factor;
pub use formula::{Amount, Computed, Inputs, Number};
pub use parse::parse;

/// A ship type, identified by the index of its row in the catalogue.
pub type Kind = u16;

/// A zero-based ship class. Users write the classes as 1 to 4.
pub type Class = usize;

pub const CLASSES: usize = 4;

/// The value that represents the count `all`. Written numbers are clamped to less than this.
pub const ALL: i64 = i64::MAX;

/// The LP of a ship after `sd` (self-destruct).
pub const SELF_DESTRUCTED: i32 = -1100;

/// The LP of a ship after `kill` or `obliterate`.
pub const OBLITERATED: i32 = -5000;

pub struct Action {
    pub trigger: Option<Trigger>,
    pub effect: Effect,
    pub messages: Messages,
    /// The byte range of the action in the ability string.
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Jam,
    Reconstructed,
    Plus,
    Multiply,
    Blast,
    Hit,
    Destruction,
}

impl Trigger {
    pub const ALL: [Self; 7] = [
        Self::Jam,
        Self::Reconstructed,
        Self::Plus,
        Self::Multiply,
        Self::Blast,
        Self::Hit,
        Self::Destruction,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Jam => "trigger_jam",
            Self::Reconstructed => "trigger_rec",
            Self::Plus => "trigger_plus",
            Self::Multiply => "trigger_multiply",
            Self::Blast => "trigger_blast",
            Self::Hit => "trigger_hit",
            Self::Destruction => "trigger_destruction",
        }
    }
}

pub enum Effect {
    Fire,
    Counted(Pick, Deed),
    Create { sides: Sides, count: Amount<i64>, classes: Classes, kind: Kind },
    Shuffle { sides: Sides, classes: Classes },
    Evolve { kind: Kind, ap: Amount<i64>, lp: Amount<i64>, count: Amount<i64> },
    Clone,
    Steal,
    SelfDestruct,
    Retreat,
    Repair,
    Recycle,
}

/// Selects the ships that an action with a count, such as `mod` or `jam`, applies to.
pub struct Pick {
    pub sides: Sides,
    pub count: Amount<i64>,
    pub classes: Classes,
    pub types: Types,
}

/// What an action with a count does to each ship that it selects.
pub enum Deed {
    Add { ap: Amount<i64>, lp: Amount<i64> },
    Multiply { ap: Amount<Factor>, lp: Amount<Factor> },
    Reconstruct { lp: Amount<i64> },
    Blast,
    Destroy { lp: i32 },
    Disable,
    Jam,
    Shield,
}

impl Deed {
    /// Returns the trigger that this deed fires in an affected ship, apart from `Destruction`.
    pub fn trigger(&self) -> Option<Trigger> {
        match self {
            Self::Add { .. } => Some(Trigger::Plus),
            Self::Multiply { .. } => Some(Trigger::Multiply),
            Self::Reconstruct { .. } => Some(Trigger::Reconstructed),
            Self::Blast => Some(Trigger::Blast),
            Self::Jam => Some(Trigger::Jam),
            Self::Destroy { .. } | Self::Disable | Self::Shield => None,
        }
    }

    pub fn is_mod(&self) -> bool {
        matches!(self, Self::Add { .. } | Self::Multiply { .. })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sides {
    Own,
    Enemy,
    Both,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Classes {
    One(Class),
    All,
    This,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Types {
    All,
    Itself,
    Named(Kind),
    /// A name that is not in the catalogue, and so matches no ship.
    Unknown(String),
}

#[derive(Default)]
pub struct Messages {
    /// The message that is reported when the action affected at least one ship.
    pub on_effect: Option<String>,
    /// Whether `on_effect` is reported without the number of affected ships.
    pub uncounted: bool,
    /// The message that is reported every time the action runs.
    pub always: Option<String>,
}
