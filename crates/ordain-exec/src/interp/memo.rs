//! Caches the results of aggregates, keyed by the values that they read from outside.
//!
//! A cache hit is not charged, so this cache is part of the definition of work. Within a statement
//! over many rows, two uses of one aggregate share no entries. The batch evaluator can therefore
//! skip the cache wherever no two rows have the same inputs, and still be charged the same work as
//! the row evaluator.

use ordain_check::FieldId;
use ordain_check::tree::Expr;
use ordain_syntax::Span;
use ordain_world::State;

use super::dependencies::Dependencies;
use super::results::{Inputs, Outcome, Remembered, Results};
use crate::Map;
use crate::logical::Writes;

/// The most cache entries for one expression, divided evenly among its uses of aggregates. This
/// bounds the memory.
const MOST_ENTRIES: usize = 1 << 21;
/// The most cache entries for all the aggregates of a `one by one` together.
const MOST_KEPT_ENTRIES: usize = 1 << 16;

/// A multiplier that spreads the bits of a hash.
const ODD: u64 = 0x9e37_79b9_7f4a_7c15;

/// How long the result of an aggregate is remembered.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Retention {
    /// Until the statement ends.
    #[default]
    Statement,
    /// Not at all, as the statement runs for a single row.
    Nothing,
    /// Until something that the aggregate reads changes. Used inside `one by one` and `take`.
    UntilWritten,
}

#[derive(Default)]
pub struct Memo {
    pub retention: Retention,
    /// The index in `results` of each use that has run in this statement.
    by_use: Map<CallPath, usize>,
    /// Those past the uses are empty, and kept for their memory.
    results: Vec<Results>,
    /// A hash of the calls and aggregates that are being evaluated.
    pub path: CallPath,
    /// The number of uses of cached aggregates in the running expression.
    pub(super) uses: usize,
    /// The results cached inside `one by one`.
    kept: Map<AggregateId, Kept>,
    /// A Bloom filter of the keys of `kept`, as most aggregates are never kept.
    kept_bits: u64,
    kept_entries: usize,
    /// Counts the writes inside `one by one`.
    clock: u64,
    /// The value of `clock` when each field was last written.
    written: Vec<u64>,
}

/// A hash of the calls and aggregates that lead from a statement to one of its parts.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CallPath(u64);

/// A call or an aggregate, known by its address in the tree that both evaluators are compiled from.
#[derive(Clone, Copy)]
pub struct NodeId(usize);

/// Tells apart the aggregates whose results are kept between statements.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum AggregateId {
    Address(usize),
    Text(Span),
}

struct Kept {
    /// The latest `clock` at which the results are known to have been right.
    since: u64,
    /// The [`Dependencies::turnover`] at that time.
    turnover: u64,
    results: Results,
}

impl NodeId {
    pub fn of(node: &Expr) -> Self {
        Self(std::ptr::from_ref(node).addr())
    }
}

impl AggregateId {
    #[inline]
    fn bit(self) -> u64 {
        let number = match self {
            Self::Address(address) => address as u64,
            Self::Text(span) => span.start.into(),
        };
        1 << (number.wrapping_mul(ODD) >> 58)
    }
}

impl CallPath {
    #[inline]
    pub fn then(self, node: NodeId) -> Self {
        Self((self.0 ^ node.0 as u64).wrapping_mul(ODD).rotate_left(31))
    }
}

impl Memo {
    /// Notes that `expr` runs next, whose aggregates will share the limit on cache entries.
    #[inline]
    pub fn start(&mut self, expr: &Expr) {
        self.uses = expr.cost.remembered as usize;
    }

    /// Returns the index of the results of the aggregate that is being evaluated.
    #[inline]
    pub fn current_use(&mut self) -> usize {
        let next = self.by_use.len();
        let place = *self.by_use.entry(self.path).or_insert(next);
        if place == self.results.len() {
            self.results.push(Results::default());
        }
        place
    }

    #[inline]
    pub fn results(&mut self, of_use: usize) -> &mut Results {
        &mut self.results[of_use]
    }

    /// Returns whether a use may cache `more` results.
    #[inline]
    pub fn has_room(&self, of_use: usize, more: usize) -> bool {
        (self.results[of_use].entries + more).saturating_mul(self.uses.max(1)) <= MOST_ENTRIES
    }

    /// Drops the results that are cached for the current statement.
    #[inline]
    pub fn clear(&mut self) {
        if !self.by_use.is_empty() {
            self.clear_uses();
        }
    }

    #[inline(never)]
    fn clear_uses(&mut self) {
        const MOST_KEPT_USES: usize = 16;
        self.results.truncate(MOST_KEPT_USES);
        self.results.iter_mut().take(self.by_use.len()).for_each(Results::clear);
        clear(&mut self.by_use);
    }

    /// Drops all cached results, and resets the retention and the call path.
    #[inline]
    pub fn reset(&mut self) {
        self.clear();
        self.forget_kept();
        (self.retention, self.path) = Default::default();
    }

    /// Returns false if no result of an aggregate is kept. It may return true if none is.
    #[inline]
    pub fn may_keep(&self, aggregate: AggregateId) -> bool {
        self.kept_bits & aggregate.bit() != 0
    }

    /// Returns the cached result of an aggregate for `inputs`. If anything that it depends on has
    /// changed since, drops all of the aggregate's results and returns `None`.
    pub fn get_kept(
        &mut self,
        aggregate: AggregateId,
        (reads, state): (&Dependencies, &State),
        inputs: &Inputs,
    ) -> Remembered {
        let Kept { since, turnover, results } = self.kept.get_mut(&aggregate)?;
        let is_written =
            |field: &FieldId| self.written.get(field.index()).is_some_and(|at| at > since);
        if *since != self.clock && reads.fields.iter().any(is_written)
            || reads.turnover(state) != *turnover
        {
            self.kept_entries -= results.entries;
            self.kept.remove(&aggregate);
            return None;
        }
        *since = self.clock;
        results.get(inputs)?.clone()
    }

    pub fn keep(
        &mut self,
        aggregate: AggregateId,
        turnover: u64,
        inputs: Inputs,
        outcome: Outcome,
    ) {
        let new = || Kept { since: self.clock, turnover, results: Results::default() };
        let results = &mut self.kept.entry(aggregate).or_insert_with(new).results;
        let before = results.entries;
        results.insert(inputs, outcome, self.kept_entries < MOST_KEPT_ENTRIES);
        self.kept_entries += results.entries - before;
        self.kept_bits |= aggregate.bit();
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

    /// Drops all results cached inside `one by one`, after a change that any aggregate may see.
    #[inline]
    pub fn forget_kept(&mut self) {
        if !self.kept.is_empty() {
            clear(&mut self.kept);
            (self.kept_bits, self.kept_entries) = (0, 0);
        }
    }
}

/// Empties a map. A large one is replaced, because clearing takes time in proportion to its
/// capacity, and the next statement may be tiny.
pub(super) fn clear<K, V>(map: &mut Map<K, V>) {
    if map.capacity() > 64 { *map = Map::default() } else { map.clear() }
}
