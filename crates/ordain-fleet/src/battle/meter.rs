//! Counts a battle's work, and builds the errors for a battle that exceeds a limit.
//!
//! Work is counted in steps and never timed, so every machine stops a battle at the same point. A
//! step takes a few nanoseconds.

use ordain::{Diagnostic, Error};
use ordain_report::{grouped, quoted};

use crate::ability::Kind;
use crate::catalogue::{ActionId, Shipyard};
use crate::limits::{BASE_WORK, MOST_SHIPS, MOST_TRIGGERED, WORK_PER_SHIP};

/// The steps of work charged for running any action.
pub const ACTION: u64 = 3;

/// The steps of work charged for each ship that an action affects.
pub const AFFECTED: u64 = 2;

/// The extra steps of work charged for each ship that is created, stolen or shuffled.
pub const MOVED: u64 = 4;

/// The steps of work charged for each position in a line that a search index grows to cover. This
/// charge also bounds the memory that indexes use.
pub const INDEXED: u64 = 1;

/// Returns the steps of work charged for a formula that takes `steps` evaluator steps. An evaluator
/// step is shorter than a battle's step.
pub fn formula(steps: u64) -> u64 {
    3 + steps / 4
}

/// The steps of work charged for finding the cause of a formula's fault.
pub const FAULT: u64 = 100;

pub struct Meter {
    total: u64,
    /// The work charged to each ship type, so that the limit's error can name the busiest type
    /// instead of whichever ship happened to take the last step.
    by_type: Vec<u64>,
}

impl Meter {
    pub fn new(yard: &Shipyard) -> Self {
        Self { total: 0, by_type: vec![0; yard.types.len()] }
    }

    #[inline]
    pub fn charge(&mut self, actor: Kind, steps: u64) {
        self.total += steps;
        self.by_type[usize::from(actor)] += steps;
    }

    #[inline]
    pub fn is_spent(&self, ships: usize) -> bool {
        self.total > allowance(ships)
    }

    #[cold]
    pub fn too_much_work(&self, yard: &Shipyard, ships: usize, last: ActionId) -> Error {
        let busiest = yard.kinds().max_by_key(|&kind| self.by_type[usize::from(kind)]).unwrap_or(0);
        let message = format!(
            "{} takes this battle past its limit of {} steps of work",
            quoted(yard.names.of(busiest)),
            grouped(allowance(ships))
        );
        let error = Diagnostic::error("limit", message).with_hint(
            "if many ships each affect many others, bring fewer, or give the action a smaller count",
        );
        if yard.owner(last) == busiest {
            yard.locate_action(last, error).into()
        } else {
            yard.locate_ship(busiest, error).into()
        }
    }
}

#[inline]
fn allowance(ships: usize) -> u64 {
    BASE_WORK + WORK_PER_SHIP * ships as u64
}

#[cold]
pub fn too_many_ships(yard: &Shipyard, actor: Kind, action: ActionId) -> Error {
    let (name, most) = (quoted(yard.names.of(actor)), grouped(MOST_SHIPS));
    let message = format!("{name} creates ships past the limit of {most} in one battle");
    let error = Diagnostic::error("limit", message)
        .with_hint("created ships act too, so a type that creates itself never ends");
    yard.locate_action(action, error).into()
}

/// Returns the error for too many triggered actions. A ship of type `starter` ran the untriggered
/// action that began the chain, and a ship of type `actor` ran the `last` one.
#[cold]
pub fn too_many_triggers(yard: &Shipyard, starter: Kind, actor: Kind, last: ActionId) -> Error {
    let [starter, actor] = [starter, actor].map(|kind| quoted(yard.names.of(kind)));
    let most = grouped(MOST_TRIGGERED);
    let message = format!(
        "one action of {starter} sets off more than {most} triggered actions, the last by {actor}"
    );
    let error = Diagnostic::error("limit", message)
        .with_hint("a triggered action that causes its own trigger never ends");
    yard.locate_action(last, error).into()
}
