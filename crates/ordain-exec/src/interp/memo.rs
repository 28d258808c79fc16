//! Remembers aggregates by their outer inputs.
//!
//! What is remembered is not charged again, so this is part of what work means. Within a statement
//! over many rows, two uses of one aggregate share nothing. That lets the batch evaluator leave out
//! the memo wherever no two rows have the same inputs, and still be charged what the row evaluator is.

use std::hash::{Hash, Hasher};

use ordain_builtins::{Cause, Datum};
use ordain_check::FieldId;
use ordain_check::tree::Expr;
use smallvec::SmallVec;

use crate::Map;
use crate::logical::Writes;

/// The uses of aggregates in one expression share this many entries, which bounds the memory.
const MOST_ENTRIES: usize = 1 << 21;
/// The same for all the aggregates of a `one by one`.
const MOST_KEPT_ENTRIES: usize = 1 << 16;

/// How long the result of an aggregate is remembered.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Retention {
    /// Until the statement ends.
    #[default]
    Statement,
    /// Not at all, as the statement runs for a single row.
    Nothing,
    /// Inside `one by one`: until something that it reads is written.
    UntilWritten,
}

#[derive(Default)]
pub struct Memo {
    pub retention: Retention,
    by_use: Map<CallPath, Results>,
    /// The calls and aggregates that are open.
    pub path: CallPath,
    /// How many uses of aggregates the expression that is running has.
    uses: usize,
    /// By the address of the aggregate, with the time at which its first result was computed.
    kept: Map<usize, (u64, Results)>,
    kept_entries: usize,
    /// Counts the writes inside `one by one`.
    clock: u64,
    /// The time at which each field was last written.
    written: Vec<u64>,
}

/// A hash of the calls and aggregates that lead from a statement to one of its parts.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CallPath(u64);

/// A call or an aggregate, known by its address in the tree that both evaluators are compiled from.
#[derive(Clone, Copy)]
pub struct NodeId(usize);

pub type Outcome = Result<Datum, Cause>;
pub type Inputs = SmallVec<[Input; 2]>;

struct Results {
    /// The latest is kept however full the memo is, so rows with equal inputs may always run as one.
    latest: (Inputs, Outcome),
    earlier: Map<Inputs, Outcome>,
    /// The entries of `earlier`, where a long list counts as many.
    entries: usize,
}

/// A list counts by its identity, as reading it could cost as much as the aggregate.
pub struct Input(pub Outcome);

impl NodeId {
    pub fn of(node: &Expr) -> Self {
        Self(std::ptr::from_ref(node).addr())
    }
}

impl CallPath {
    #[inline]
    pub fn then(self, node: NodeId) -> Self {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        Self((self.0 ^ node.0 as u64).wrapping_mul(ODD).rotate_left(31))
    }
}

impl Results {
    fn new(inputs: Inputs, outcome: Outcome) -> Self {
        Self { latest: (inputs, outcome), earlier: Map::default(), entries: 0 }
    }

    #[inline]
    fn get(&self, inputs: &Inputs) -> Option<&Outcome> {
        if self.latest.0 == *inputs { Some(&self.latest.1) } else { self.earlier.get(inputs) }
    }

    /// The one that was the latest stays too if there `is_room`. Gives how many entries that adds.
    fn insert(&mut self, inputs: Inputs, outcome: Outcome, is_room: bool) -> usize {
        const ELEMENTS_PER_ENTRY: u64 = 8;
        let (inputs, outcome) = std::mem::replace(&mut self.latest, (inputs, outcome));
        if !is_room {
            return 0;
        }
        let elements = outcome.as_ref().map_or(0, Datum::size).min(u32::MAX.into());
        let entries = 1 + (elements / ELEMENTS_PER_ENTRY) as usize;
        self.earlier.insert(inputs, outcome);
        self.entries += entries;
        entries
    }
}

impl Memo {
    /// Says which expression of the statement runs next.
    #[inline]
    pub fn start(&mut self, expr: &Expr) {
        self.uses = expr.cost.remembered as usize;
    }

    /// The result of the aggregate that the path ends in, if it has had these inputs.
    pub fn get(&self, inputs: &Inputs) -> Option<&Outcome> {
        self.by_use.get(&self.path)?.get(inputs)
    }

    pub fn insert(&mut self, inputs: Inputs, outcome: Outcome) {
        match self.by_use.get_mut(&self.path) {
            Some(results) => {
                let is_room = results.entries.saturating_mul(self.uses.max(1)) < MOST_ENTRIES;
                results.insert(inputs, outcome, is_room);
            }
            None => drop(self.by_use.insert(self.path, Results::new(inputs, outcome))),
        }
    }

    /// Forgets what is remembered for the statement.
    #[inline]
    pub fn clear(&mut self) {
        if !self.by_use.is_empty() {
            clear(&mut self.by_use);
        }
    }

    /// Forgets everything.
    #[inline]
    pub fn reset(&mut self) {
        self.clear();
        self.forget_kept();
        (self.retention, self.path) = Default::default();
    }

    /// The result of an aggregate for these inputs, unless a field that it `reads` has been written since.
    pub fn get_kept(
        &mut self,
        aggregate: usize,
        reads: &[FieldId],
        inputs: &Inputs,
    ) -> Option<Outcome> {
        let (since, results) = self.kept.get(&aggregate)?;
        if reads.iter().any(|field| self.written.get(field.index()).is_some_and(|at| at > since)) {
            self.kept_entries -= results.entries;
            self.kept.remove(&aggregate);
            return None;
        }
        results.get(inputs).cloned()
    }

    pub fn keep(&mut self, aggregate: usize, inputs: Inputs, outcome: Outcome) {
        match self.kept.get_mut(&aggregate) {
            Some((_, results)) => {
                self.kept_entries +=
                    results.insert(inputs, outcome, self.kept_entries < MOST_KEPT_ENTRIES);
            }
            None => drop(self.kept.insert(aggregate, (self.clock, Results::new(inputs, outcome)))),
        }
    }

    #[inline]
    pub fn note_written(&mut self, field: FieldId) {
        if !self.kept.is_empty() {
            if self.written.len() <= field.index() {
                self.written.resize(field.index() + 1, 0);
            }
            self.clock += 1;
            self.written[field.index()] = self.clock;
        }
    }

    pub fn note_writes(&mut self, writes: &Writes) {
        if writes.is_unbounded {
            self.forget_kept();
        }
        if !self.kept.is_empty() {
            writes.fields.iter().for_each(|&field| self.note_written(field));
        }
    }

    /// For a change that any aggregate may see.
    #[inline]
    pub fn forget_kept(&mut self) {
        if !self.kept.is_empty() {
            clear(&mut self.kept);
            self.kept_entries = 0;
        }
    }
}

/// Clearing takes as long as the table is large, and the next statement may be tiny.
fn clear<K, V>(map: &mut Map<K, V>) {
    if map.capacity() > 64 { *map = Map::default() } else { map.clear() }
}

impl PartialEq for Input {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Ok(Datum::List(list)), Ok(other)) => std::ptr::eq(list.as_slice(), other.list()),
            (own, other) => own == other,
        }
    }
}

impl Eq for Input {}

impl Hash for Input {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Ok(Datum::List(list)) => list.as_ptr().hash(state),
            Ok(value) => value.hash(state),
            Err(_) => {}
        }
    }
}
