//! Caches the results of aggregates, keyed by the values that they read from outside.
//!
//! A cache hit is not charged, so this cache is part of the definition of work. Within a statement
//! over many rows, two uses of one aggregate share no entries. The batch evaluator can therefore
//! skip the cache wherever no two rows have the same inputs, and still be charged the same work as
//! the row evaluator.

use std::hash::{Hash, Hasher};

use ordain_builtins::{Cause, Datum};
use ordain_check::FieldId;
use ordain_check::tree::Expr;
use ordain_syntax::Span;
use ordain_world::State;

use super::dependencies::Dependencies;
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
    by_use: Map<CallPath, Results>,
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

pub type Outcome = Result<Datum, Cause>;

/// The values that an aggregate reads from outside.
#[derive(PartialEq, Eq, Hash)]
pub enum Inputs {
    /// The bits of a few numbers and words, none of which has faulted.
    Scalars([u64; Self::MOST_SCALARS]),
    Any(Vec<Input>),
}

struct Kept {
    /// The latest `clock` at which the results are known to have been right.
    since: u64,
    /// The [`Dependencies::turnover`] at that time.
    turnover: u64,
    results: Results,
}

struct Results {
    /// The latest result, kept even when the memo is full, so that consecutive rows with equal
    /// inputs can always be computed once.
    latest: (Inputs, Outcome),
    is_latest_costly: bool,
    earlier: Map<Inputs, Outcome>,
    /// The size of `earlier` in entries. A result that is a long list counts as several.
    entries: usize,
}

/// One value of a cache key. A list is compared by address, because reading it could cost as much
/// as the aggregate.
pub struct Input(pub Outcome);

impl Inputs {
    pub const MOST_SCALARS: usize = 4;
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

impl Results {
    fn new(inputs: Inputs, outcome: Outcome) -> Self {
        Self {
            latest: (inputs, outcome),
            is_latest_costly: true,
            earlier: Map::default(),
            entries: 0,
        }
    }

    #[inline]
    fn get(&self, inputs: &Inputs) -> Option<&Outcome> {
        if self.latest.0 == *inputs { Some(&self.latest.1) } else { self.earlier.get(inputs) }
    }

    /// Stores the latest result, and moves the previous one to `earlier` if `is_room`. Returns the
    /// number of entries added.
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
    /// Notes that `expr` runs next, whose aggregates will share the limit on cache entries.
    #[inline]
    pub fn start(&mut self, expr: &Expr) {
        self.uses = expr.cost.remembered as usize;
    }

    /// Returns the cached result for `inputs` of the aggregate that is being evaluated.
    pub fn get(&self, inputs: &Inputs) -> Option<&Outcome> {
        self.by_use.get(&self.path)?.get(inputs)
    }

    /// Caches a result. Unless it `is_costly`, the next result may replace it.
    pub fn insert(&mut self, inputs: Inputs, outcome: Outcome, is_costly: bool) {
        match self.by_use.get_mut(&self.path) {
            Some(results) => {
                let is_room = results.entries.saturating_mul(self.uses.max(1)) < MOST_ENTRIES;
                let keeps_latest = std::mem::replace(&mut results.is_latest_costly, is_costly);
                results.insert(inputs, outcome, is_room && keeps_latest);
            }
            None => {
                let results =
                    Results { is_latest_costly: is_costly, ..Results::new(inputs, outcome) };
                self.by_use.insert(self.path, results);
            }
        }
    }

    /// Drops the results that are cached for the current statement.
    #[inline]
    pub fn clear(&mut self) {
        if !self.by_use.is_empty() {
            clear(&mut self.by_use);
        }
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
    ) -> Option<Outcome> {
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
        results.get(inputs).cloned()
    }

    pub fn keep(
        &mut self,
        aggregate: AggregateId,
        turnover: u64,
        inputs: Inputs,
        outcome: Outcome,
    ) {
        match self.kept.get_mut(&aggregate) {
            Some(Kept { results, .. }) => {
                self.kept_entries +=
                    results.insert(inputs, outcome, self.kept_entries < MOST_KEPT_ENTRIES);
            }
            None => {
                let results = Results::new(inputs, outcome);
                self.kept_bits |= aggregate.bit();
                self.kept.insert(aggregate, Kept { since: self.clock, turnover, results });
            }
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
