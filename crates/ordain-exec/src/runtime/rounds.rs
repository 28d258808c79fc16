//! Runs the turns of a `one by one` in rounds, each of which has one turn of every enclosing row.

use super::scope::Opening;
use super::{Runner, Stop};
use crate::frame::{Frame, Rows, are_distinct};
use crate::logical::Rounds;

/// The most turns in a round, which bounds the memory of the scopes in its body.
const MOST_TURNS: usize = 4096;

impl Runner<'_> {
    /// Runs the body for the rows of `frame`, unless rounds would be wrong or too small. Returns whether it has.
    pub(super) fn in_rounds(&mut self, opening: Opening, frame: &Frame) -> Result<bool, Stop> {
        let Opening { scope, outer, .. } = opening;
        let Some(Rounds { owner: (owner, kind), fewest_turns }) = scope.rounds else {
            return Ok(false);
        };
        let rounds = frame.rows.groups().map(|(_, turns)| turns.len()).max().unwrap_or(0);
        if frame.len() < fewest_turns * rounds.max(1) {
            return Ok(false);
        }
        let (owners, slots) = (outer.values_of(owner), frame.rows.slots());
        let owners = frame.rows.outers.iter().map(|&outer| owners.words()[outer as usize]);
        if !are_distinct(owners, self.state.ids(kind).len()) {
            return Ok(false);
        }
        let (mut waiting, mut later) = (Vec::new(), frame.rows.groups());
        loop {
            waiting.extend(later.by_ref().take(MOST_TURNS - waiting.len()));
            if waiting.is_empty() {
                return Ok(true);
            }
            let rows = Vec::from_iter(waiting.iter().map(|(_, turns)| turns.start as u32));
            let slots = rows.iter().map(|&row| slots[row as usize]).collect();
            let outers = waiting.iter().map(|&(outer, _)| outer as u32).collect();
            let round = frame.with_rows(&rows, Rows::one_each(slots, outers));
            self.charge_block(&scope.body, round.len())?;
            self.block(&scope.body, round)?;
            waiting.retain_mut(|(_, turns)| {
                turns.start += 1;
                turns.start < turns.end
            });
        }
    }
}
