//! What a battle records as it goes, for its report, its trace and its warnings.

use super::Side;
use super::actions::Act;
use super::faults::Faults;
use super::ship::ShipId;
use super::trace::Trace;
use crate::catalogue::{ActionId, Shipyard};

/// The statistics of one battle. The default log records only faults, which is all that odds need.
#[derive(Clone, Default)]
pub struct Log {
    /// How each action was used, indexed by action and then by the actor's side.
    pub uses: Vec<[Uses; 2]>,
    /// Each side's actions, in the order in which they first ran.
    pub order: [Vec<ActionId>; 2],
    /// The shots and kills, indexed by the shooter's type and then by its side.
    pub gunnery: Vec<[Gunnery; 2]>,
    pub trace: Option<Trace>,
    pub faults: Faults,
}

#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub runs: u64,
    /// The number of runs that affected at least one ship.
    pub successes: u64,
    pub ships: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Gunnery {
    pub shots: u64,
    pub kills: u64,
}

impl Log {
    /// Creates a log with everything that a report needs. To record each shot as well, pass the
    /// sizes of the starting fleets as `trace`.
    pub fn full(yard: &Shipyard, trace: Option<[u32; 2]>) -> Self {
        Self {
            uses: vec![Default::default(); yard.actions.len()],
            gunnery: vec![Default::default(); yard.types.len()],
            trace: trace.map(Trace::new),
            ..Self::default()
        }
    }

    #[inline]
    pub fn action(&mut self, act: Act, affected: u64) {
        if let Some(uses) = self.uses.get_mut(act.id as usize) {
            let uses = &mut uses[act.side as usize];
            if uses.runs == 0 {
                self.order[act.side as usize].push(act.id);
            }
            uses.runs += 1;
            uses.successes += u64::from(affected > 0);
            uses.ships += affected;
        }
    }

    #[inline]
    pub fn shot(&mut self, act: Act, target: ShipId, is_destroyed: bool) {
        if let Some(gunnery) = self.gunnery.get_mut(usize::from(act.kind)) {
            gunnery[act.side as usize].shots += 1;
            gunnery[act.side as usize].kills += u64::from(is_destroyed);
        }
        if let Some(trace) = &mut self.trace {
            trace.shot(act.actor, target);
        }
    }

    pub fn creation(&mut self, side: Side, count: u64) {
        self.trace.iter_mut().for_each(|trace| trace.creation(side, count as u32));
    }
}
