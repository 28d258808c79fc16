//! A table as its rows lie, for what reads all of it.

use std::sync::OnceLock;

use ordain_builtins::NONE;
use ordain_check::KindId;

use crate::State;

/// The slots of a kind, gaps too, cut where the parent changes.
#[derive(Debug)]
pub struct SiblingRuns {
    pub parents: Vec<u32>,
    /// The slot after each run.
    pub ends: Vec<u32>,
    by_parent: OnceLock<Vec<Run>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// Its place among the runs; none if it is empty.
    pub place: u32,
    pub len: u32,
}

impl Run {
    pub const EMPTY: Self = Self { place: NONE, len: 0 };
}

impl SiblingRuns {
    /// The run of each parent in a tidy table, up to the last that has one.
    pub fn by_parent(&self) -> &[Run] {
        self.by_parent.get_or_init(|| {
            let last = self.parents.iter().filter(|&&parent| parent != NONE).max();
            let mut runs = vec![Run::EMPTY; last.map_or(0, |&last| last as usize + 1)];
            let mut start = 0;
            for ((place, &parent), &end) in (0..).zip(&self.parents).zip(&self.ends) {
                if let Some(run) = runs.get_mut(parent as usize) {
                    *run = Run { place, len: end - start };
                }
                start = end;
            }
            runs
        })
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
            SiblingRuns { parents, ends, by_parent: OnceLock::new() }.into()
        })
    }
}
