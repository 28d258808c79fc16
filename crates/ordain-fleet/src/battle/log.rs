//! What a battle records as it goes, for its report, its trace and its warnings.

use std::collections::BTreeMap;
use std::fmt;

use ordain::{Diagnostic, Error};
use ordain_report::counted;

use super::Side;
use super::actions::Act;
use super::ship::ShipId;
use crate::ability::Computed;
use crate::catalogue::{ActionId, Shipyard};

/// The default records faults alone, which is all that odds need.
#[derive(Clone, Default)]
pub struct Log {
    /// By action, and then by the actor's side.
    pub uses: Vec<[Uses; 2]>,
    /// Each side's actions, in the order in which they first ran.
    pub order: [Vec<ActionId>; 2],
    /// By the actor's type, and then by its side.
    pub gunnery: Vec<[Gunnery; 2]>,
    pub trace: Option<Trace>,
    pub faults: Faults,
}

#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub runs: u64,
    /// The runs that affected a ship.
    pub successes: u64,
    pub ships: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Gunnery {
    pub shots: u64,
    pub kills: u64,
}

impl Log {
    /// A log for a full report. A trace needs the sizes of the starting fleets.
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
            trace.shots.push([act.actor, target]);
        }
    }

    pub fn creation(&mut self, side: Side, count: u64) {
        if let Some(trace) = self.trace.as_mut().filter(|_| count > 0) {
            trace.runs.push((
                trace.sizes[0] + trace.sizes[1],
                side,
                trace.sizes[side as usize] + 1,
            ));
            trace.sizes[side as usize] += count as u32;
        }
    }

    #[cold]
    pub fn fault(&mut self, action: ActionId, formula: &Computed, fault: Error) {
        let first = || (formula.place(fault), 0);
        self.faults.0.entry((action, formula.start())).or_insert_with(first).1 += 1;
    }
}

/// For each formula that faulted: its first fault with its bytes in the ability string, and a count.
#[derive(Clone, Default)]
pub struct Faults(BTreeMap<(ActionId, usize), (Fault, u64)>);

type Fault = (std::ops::Range<usize>, String);

impl Faults {
    pub fn merge(&mut self, later: Self) {
        for (formula, (fault, count)) in later.0 {
            self.0.entry(formula).or_insert((fault, 0)).1 += count;
        }
    }

    pub fn warnings(&self, yard: &Shipyard) -> Vec<Diagnostic> {
        let warning = |(&(action, _), ((span, cause), count)): (_, &(Fault, u64))| {
            let message = format!("{cause}, so the action did nothing {}", counted(*count, "time"));
            yard.locate(
                yard.owner(action).into(),
                span.clone(),
                Diagnostic::warning("fault", message),
            )
        };
        self.0.iter().map(warning).collect()
    }
}

#[derive(Clone)]
pub struct Trace {
    shots: Vec<[ShipId; 2]>,
    /// Ships that joined one side together: the first one's id, the side and its number there.
    runs: Vec<(ShipId, Side, u32)>,
    sizes: [u32; 2],
}

impl Trace {
    fn new(sizes: [u32; 2]) -> Self {
        let runs = vec![(0, Side::Attacker, 1), (sizes[0], Side::Defender, 1)];
        Self { shots: Vec::new(), runs, sizes }
    }

    pub fn shots(&self) -> impl Iterator<Item = Shot> {
        let label = |id: ShipId| {
            let (first, side, number) = self.runs[self.runs.partition_point(|run| run.0 <= id) - 1];
            (side, number + (id - first))
        };
        self.shots.iter().map(move |&[from, to]| Shot { from: label(from), to: label(to) })
    }
}

/// One `f` that hit. It displays as `A1>B2`.
///
/// A ship goes by the side that it started or was created on, and its place there from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shot {
    /// The ship that fired.
    pub from: (Side, u32),
    /// The ship that was hit.
    pub to: (Side, u32),
}

impl fmt::Display for Shot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |side| if side == Side::Attacker { 'A' } else { 'B' };
        write!(f, "{}{}>{}{}", letter(self.from.0), self.from.1, letter(self.to.0), self.to.1)
    }
}
