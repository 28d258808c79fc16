//! Groups a table's rows by parent in storage order, for operators that scan the whole table.

use ordain_builtins::NONE;
use ordain_check::KindId;

use crate::State;
use crate::compact::Moves;

/// All slots of a kind, dead ones included, split into runs of consecutive slots with one parent.
#[derive(Debug)]
pub struct SiblingRuns {
    pub parents: Vec<u32>,
    /// The exclusive end of each run.
    pub ends: Vec<u32>,
}

impl SiblingRuns {
    /// Returns a copy with the parents' slots updated, after the parents' table has been compacted.
    pub(crate) fn follow_parents(&self, moves: &Moves) -> Self {
        let parents = self.parents.iter().map(|&parent| moves.new_slot(parent).unwrap_or(NONE));
        Self { parents: parents.collect(), ends: self.ends.clone() }
    }
}

impl State {
    pub fn sibling_runs(&self, kind: KindId) -> &SiblingRuns {
        self.table(kind).sibling_runs.get_or_init(|| {
            let runs = self.parents(kind).chunk_by(|a, b| a == b).scan(0, |end, run| {
                *end += run.len() as u32;
                Some((run[0], *end))
            });
            let (parents, ends) = runs.unzip();
            SiblingRuns { parents, ends }.into()
        })
    }
}
