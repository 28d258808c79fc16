//! Remembers aggregates within one statement, by where they are used and by their outer inputs.
//!
//! What is remembered is not charged again, so this is part of what work means. Two uses of one
//! aggregate share nothing. That lets the batch evaluator leave out the memo wherever no two rows
//! have the same inputs, and still be charged what the row evaluator is.

use std::hash::{Hash, Hasher};

use ordain_builtins::{Cause, Datum};
use ordain_check::tree::Expr;

use crate::Map;

/// The uses of aggregates in one expression share this many entries, which bounds the memory.
const MOST_ENTRIES: usize = 1 << 21;

#[derive(Default)]
pub struct Memo {
    by_use: Map<CallPath, Results>,
    /// The calls and aggregates that are open.
    pub path: CallPath,
    /// How many uses of aggregates the expression that is running has.
    uses: usize,
}

/// A hash of the calls and aggregates that lead from a statement to one of its parts.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CallPath(u64);

/// A call or an aggregate, known by its address in the tree that both evaluators are compiled from.
#[derive(Clone, Copy)]
pub struct NodeId(usize);

type Outcome = Result<Datum, Cause>;

struct Results {
    /// The latest is kept however full the memo is, so rows with equal inputs may always run as one.
    latest: (Vec<Input>, Outcome),
    earlier: Map<Vec<Input>, Outcome>,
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

impl Memo {
    /// Says which expression of the statement runs next.
    #[inline]
    pub fn start(&mut self, expr: &Expr) {
        self.uses = expr.cost.remembered as usize;
    }

    /// The result of the aggregate that the path ends in, if it has had these inputs.
    pub fn get(&self, inputs: &[Input]) -> Option<&Outcome> {
        let results = self.by_use.get(&self.path)?;
        if results.latest.0 == inputs {
            Some(&results.latest.1)
        } else {
            results.earlier.get(inputs)
        }
    }

    pub fn insert(&mut self, inputs: Vec<Input>, outcome: Outcome) {
        let latest = (inputs, outcome);
        let Some(results) = self.by_use.get_mut(&self.path) else {
            self.by_use.insert(self.path, Results { latest, earlier: Map::default() });
            return;
        };
        let (inputs, outcome) = std::mem::replace(&mut results.latest, latest);
        if results.earlier.len().saturating_mul(self.uses.max(1)) < MOST_ENTRIES {
            results.earlier.insert(inputs, outcome);
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        // Clearing takes as long as the table is large, and the next statement may be tiny.
        if self.by_use.capacity() > 64 {
            self.by_use = Map::default();
        } else if !self.by_use.is_empty() {
            self.by_use.clear();
        }
    }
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
