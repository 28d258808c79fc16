//! The logical plan: statements and scopes with what they read, write and cost. It says nothing of
//! how they are run, so the work that it prices is the same for every evaluator.

mod bounds;
mod build;
mod candidates;
mod intersection;
mod routes;
mod top_k;
mod watched;
pub mod work;

pub use bounds::Bounds;
pub use build::Catalog;
pub use candidates::{Candidates, Listed, Price, Probed, Way};
pub use intersection::bits;
pub use routes::readers;
pub use top_k::TopK;
pub use watched::{Staleness, WatchedStat};

use std::collections::BTreeSet;
use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Arith, NumericConstraint};
use ordain_check::tree::{Command, Dispatch, Expr, Local};
use ordain_check::{FieldId, KindId, Type, Variables};
use ordain_syntax::{Source as Text, Span, with_stack};

use crate::frame::{Frame, Layout};

/// The size limits of an effect that is inlined: statements in all, and nodes in each expression.
const INLINE_STATEMENTS: usize = 32;
const INLINE_NODES: u32 = 200;

/// An expression of a statement. Both evaluators compile this same allocation, and identify its
/// nodes by their addresses.
pub type Operand = Arc<Expr>;

/// A rule, a setup, a script or an effect.
pub struct Routine {
    pub params: Vec<(EcoString, Type)>,
    pub draws: bool,
    pub body: Arc<Block>,
    /// The watched stats that the routine may change.
    pub stale_stats: BTreeSet<Staleness>,
    pub writes: Writes,
    /// The number of statements, including those of callees. `None` unless all are arithmetic,
    /// stores and branches.
    plain_size: Option<usize>,
}

/// What running some statements may change.
#[derive(Clone, Default)]
pub struct Writes {
    pub fields: BTreeSet<FieldId>,
    pub spawns_or_destroys: bool,
    /// Whether anything else may change, such as by an `attach` or a reaction.
    pub is_unbounded: bool,
}

/// The declaration that a block is in.
pub struct Owner {
    pub name: EcoString,
    pub title: EcoString,
    pub file: Text,
    pub span: Span,
    pub locals: u32,
}

pub struct Block {
    pub owner: Arc<Owner>,
    pub stmts: Vec<Arc<Stmt>>,
    pub layout: Layout,
    pub charge: work::Charge,
    /// The variables that the block reads, whether bound inside or outside it.
    pub uses: Variables,
    /// The entity variables of the enclosing scopes, and in `held` all variables that hold
    /// entities. Both are empty unless an entity may be destroyed.
    pub enclosing: Vec<(Local, KindId)>,
    pub held: Vec<Held>,
    /// The variable, with its kind, whose entity is named when a fault is reported.
    pub witness: Option<(Local, KindId)>,
    /// Whether the block binds a variable to an entity. Compaction must then not move any slot.
    pub keeps_slots: bool,
}

/// A variable that holds entities.
pub struct Held {
    pub local: Local,
    pub ty: Type,
    /// How many statements of the block run before the variable has a value.
    pub bound_after: usize,
}

pub struct Stmt {
    pub action: Action,
    pub span: Span,
    pub destroys: bool,
    /// The free variables of the statement.
    pub uses: Variables,
}

pub enum Action {
    Assign(Arc<Assign>),
    Let(Local, Operand),
    If {
        arms: Vec<(Operand, Arc<Block>)>,
        otherwise: Arc<Block>,
    },
    Repeat {
        count: Operand,
        counter: Local,
        body: Arc<Block>,
    },
    Scope(Arc<Scope>),
    /// A call of an effect: its index in the program, its plan, and the arguments.
    Call(usize, Arc<Routine>, Vec<Operand>),
    Spawn(Spawn, Option<Local>),
    Destroy(KindId, Operand),
    /// An `emit` with its name, or a `log`, whose name is `None`.
    Message(Option<EcoString>, Vec<Operand>),
    Command(Command, Vec<Operand>),
    Dispatch(Arc<Dispatch>, Vec<Operand>),
}

#[derive(Clone)]
pub struct Assign {
    pub entity: Operand,
    pub field: FieldId,
    /// The key of a keyed field, if it is computed. `field` is then the column of the first key.
    pub key: Option<Operand>,
    pub op: Option<Arith>,
    pub value: Operand,
    pub constraint: NumericConstraint,
}

pub struct Spawn {
    pub kind: KindId,
    pub fields: Vec<FieldId>,
    pub values: Vec<Operand>,
}

pub struct Scope {
    pub element: Local,
    pub ty: Type,
    pub index: Local,
    pub source: Source,
    pub filter: Option<Operand>,
    pub order: Option<Operand>,
    pub descending: bool,
    pub limit: Option<Operand>,
    /// Whether no element occurs twice for one enclosing row.
    pub has_no_repeats: bool,
    pub one_by_one: bool,
    pub rounds: Option<Rounds>,
    /// The variables of enclosing scopes that this scope's frames must carry.
    pub captures: Variables,
    pub writes: Writes,
    pub body: Arc<Block>,
}

/// The conditions under which the turns of a `one by one` run [in rounds](ordain_check::tree::Scope::may_run_in_rounds).
/// Rounds are charged differently from single turns, so both evaluators must make the same choice.
#[derive(Clone, Copy)]
pub struct Rounds {
    /// The variable, with its kind, that must have a different entity in each enclosing row.
    pub owner: (Local, KindId),
    /// The fewest turns in an average round.
    pub fewest_turns: usize,
}

pub enum Source {
    /// A set of entities, and the value to look up in an index if the `where` allows that.
    Entities(Candidates, Vec<Operand>),
    Link(Operand),
    List(Operand),
    Ensure(Spawn),
}

impl Routine {
    /// Returns whether the routine is inlined: its work is charged with its caller's, and it may
    /// become part of the caller's pass.
    pub fn is_inlined(&self) -> bool {
        self.plain_size.is_some_and(|size| size <= INLINE_STATEMENTS)
    }
}

impl Assign {
    /// Returns whether each row of `frame` stores into its own entity, which no other row has.
    pub fn is_own_in(&self, frame: &Frame) -> bool {
        frame.distinct && self.entity.local().is_some_and(|local| frame.layout.is_subject(local))
    }

    /// The entity, the value, and the key if that is computed.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        [&self.entity, &self.value].into_iter().chain(&self.key)
    }
}

impl Writes {
    fn include(&mut self, more: &Self) {
        self.fields.extend(&more.fields);
        self.is_unbounded |= more.is_unbounded;
        self.spawns_or_destroys |= more.spawns_or_destroys;
    }
}

impl Stmt {
    /// Returns the variable that the statement binds for the rest of its block.
    fn binds(&self) -> Option<Local> {
        if let Action::Let(local, _) | Action::Spawn(_, Some(local)) = self.action {
            Some(local)
        } else {
            None
        }
    }
}

impl Block {
    /// Returns the variables that the block reads and does not bind.
    fn free(&self) -> Variables {
        let mut free = self.uses.clone();
        self.stmts
            .iter()
            .filter_map(|stmt| stmt.binds())
            .for_each(|local| drop(free.remove(&local)));
        free
    }

    fn plain_size(&self) -> Option<usize> {
        let is_plain =
            |operand: &Operand| operand.cost.is_plain && operand.cost.size <= INLINE_NODES;
        self.stmts.iter().try_fold(0, |size, stmt| {
            let (is_plain, inner) = match &stmt.action {
                Action::Assign(assign) => (assign.operands().all(is_plain), 0),
                Action::Let(_, value) => (is_plain(value), 0),
                Action::If { arms, otherwise } => {
                    let blocks = arms.iter().map(|(_, block)| block).chain([otherwise]);
                    let sizes = blocks.map(|block| Some(1 + with_stack(|| block.plain_size())?));
                    (
                        arms.iter().all(|(condition, _)| is_plain(condition)),
                        sizes.sum::<Option<_>>()?,
                    )
                }
                Action::Call(_, routine, args) => {
                    (routine.is_inlined() && args.iter().all(is_plain), routine.plain_size?)
                }
                Action::Repeat { .. }
                | Action::Scope(_)
                | Action::Spawn(..)
                | Action::Destroy(..)
                | Action::Message(..)
                | Action::Dispatch(..)
                | Action::Command(..) => return None,
            };
            is_plain.then_some(size + 1 + inner)
        })
    }
}

impl Scope {
    /// Returns whether the body runs at once for all rows that pass the `where`, with no
    /// `order by`, `limit` or `one by one`.
    pub fn is_unordered(&self) -> bool {
        self.order.is_none() && self.limit.is_none() && !self.one_by_one
    }
}
