//! Statements made ready to run: what each block reads and costs, and code for its expressions.

mod build;
mod steps;

pub use steps::spawning;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use ordain_builtins::{Arith, Cause, Datum, Fit, NONE};
use ordain_check::tree::{Expr, Local, Order};
use ordain_check::{FieldId, KindId, Type, Variables};
use ordain_syntax::{Source, Span, with_stack};

use crate::Engine;
use crate::batch::{Pass, Program, Stage};
use crate::candidates::Candidates;
use crate::frame::Layout;
use crate::row::{Code, Cx, Failed};

/// The most that an effect may have to be inlined: statements in all, and nodes in each expression.
const INLINE_STATEMENTS: usize = 32;
const INLINE_NODES: u32 = 200;

/// A rule, a setup, a script or an effect.
pub struct Routine {
    pub params: Vec<(EcoString, Type)>,
    pub(crate) draws: bool,
    pub(crate) body: Block,
    /// The places of the watched stats that it may change for any entity.
    pub(crate) stale_stats: BTreeSet<usize>,
    /// Its statements, with those of what it calls; none unless all are arithmetic, stores and branches.
    plain_size: Option<usize>,
}

/// The declaration that a block is in.
pub struct Owner {
    pub name: EcoString,
    pub title: EcoString,
    pub file: Source,
    pub span: Span,
    pub locals: u32,
}

pub struct Block {
    pub owner: Arc<Owner>,
    pub steps: Vec<Step>,
    pub layout: Layout,
    pub charge: steps::Charge,
    /// The variables that it reads, wherever they are bound.
    pub uses: Variables,
    /// The entities of the open scopes, and the variables that hold entities; only if it destroys.
    pub enclosing: Vec<(Local, KindId)>,
    pub held: Vec<Held>,
    /// The entity that a fault is reported for.
    pub witness: Option<(Local, KindId)>,
    /// Whether one of its own `let`s holds an entity, whose slot must then not move.
    pub keeps_slots: bool,
    stages: OnceLock<Vec<Stage>>,
}

/// A variable that holds entities.
pub struct Held {
    pub local: Local,
    pub ty: Type,
    /// How many statements of the block run before it has a value.
    pub bound_after: usize,
}

pub struct Step {
    pub action: Action,
    pub span: Span,
    pub destroys: bool,
    /// The variables that it reads and does not bind.
    pub uses: Variables,
}

pub enum Action {
    Assign(Arc<Assign>),
    Let(Local, Arc<Eval>),
    If {
        arms: Vec<(Arc<Eval>, Block)>,
        otherwise: Block,
    },
    Repeat {
        count: Eval,
        counter: Local,
        body: Block,
    },
    Scope(Box<Scope>),
    Call(Arc<Routine>, Arc<[Eval]>),
    Spawn(Spawn, Option<Local>),
    Destroy(KindId, Eval),
    /// A `log` has no name.
    Tell(Option<EcoString>, Vec<Eval>),
    Order(Order, Vec<Eval>),
}

pub struct Assign {
    pub entity: Eval,
    pub field: FieldId,
    pub op: Option<Arith>,
    pub value: Eval,
    pub fit: Fit,
}

pub struct Spawn {
    pub kind: KindId,
    pub fields: Vec<FieldId>,
    pub values: Vec<Eval>,
}

pub struct Scope {
    pub element: Local,
    pub ty: Type,
    pub index: Local,
    pub from: Origin,
    pub filter: Option<Arc<Eval>>,
    pub order: Option<Eval>,
    pub descending: bool,
    pub limit: Option<Eval>,
    pub one_by_one: bool,
    /// The enclosing variables that its frames hold.
    pub captures: Variables,
    pub body: Block,
    /// How many in 256 of its candidates last passed the `where`. It only decides how they are run.
    chosen: AtomicU8,
    masked: OnceLock<Option<Pass>>,
}

pub enum Origin {
    /// With the value that is probed for.
    Entities(Candidates, Option<Eval>),
    Link(Eval),
    List(Eval),
    Ensure(Spawn),
}

/// An expression of a statement, compiled for each evaluator when that first needs it.
pub struct Eval {
    pub expr: Expr,
    pub free: Vec<Local>,
    /// How many locals its declaration has.
    pub locals: u32,
    code: OnceLock<Code>,
    pub program: OnceLock<Program>,
}

impl Routine {
    /// Whether it counts as part of its caller, which is charged for it, and may have it in a pass.
    pub(crate) fn is_inlined(&self) -> bool {
        self.plain_size.is_some_and(|size| size <= INLINE_STATEMENTS)
    }
}

impl Step {
    /// The variable that it binds for the rest of its block.
    fn binds(&self) -> Option<Local> {
        if let Action::Let(local, _) | Action::Spawn(_, Some(local)) = self.action {
            Some(local)
        } else {
            None
        }
    }
}

impl Block {
    /// The variables that it reads and does not bind.
    fn free(&self) -> Variables {
        let mut free = self.uses.clone();
        self.steps.iter().filter_map(Step::binds).for_each(|local| drop(free.remove(&local)));
        free
    }

    fn plain_size(&self) -> Option<usize> {
        let is_plain = |eval: &Eval| eval.expr.cost.is_plain && eval.expr.cost.size <= INLINE_NODES;
        self.steps.iter().try_fold(0, |size, step| {
            let inner = match &step.action {
                Action::Assign(assign) if is_plain(&assign.entity) && is_plain(&assign.value) => 0,
                Action::Let(_, value) if is_plain(value) => 0,
                Action::If { arms, otherwise }
                    if arms.iter().all(|(condition, _)| is_plain(condition)) =>
                {
                    let blocks = arms.iter().map(|(_, block)| block).chain([otherwise]);
                    blocks
                        .map(|block| Some(1 + with_stack(|| block.plain_size())?))
                        .sum::<Option<_>>()?
                }
                Action::Call(routine, args)
                    if routine.is_inlined() && args.iter().all(is_plain) =>
                {
                    routine.plain_size?
                }
                _ => return None,
            };
            Some(size + 1 + inner)
        })
    }

    pub fn stages(&self, engine: &Engine) -> &[Stage] {
        self.stages.get_or_init(|| crate::batch::stages(engine, self))
    }
}

impl Scope {
    /// Whether its body runs at once for all that pass its `where`.
    pub fn is_unordered(&self) -> bool {
        self.order.is_none() && self.limit.is_none() && !self.one_by_one
    }

    pub fn note_chosen(&self, chosen: usize, candidates: usize) {
        self.chosen
            .store((255 * chosen as u64 / candidates.max(1) as u64) as u8, Ordering::Relaxed);
    }

    /// Its `where` and its body as one pass, if they can be and enough were last chosen for that to pay.
    pub fn masked(&self, engine: &Engine, span: Span) -> Option<&Pass> {
        let chosen = Some(self.chosen.load(Ordering::Relaxed)).filter(|&chosen| chosen > 0)?;
        let pass = self.masked.get_or_init(|| crate::batch::masked(engine, self, span));
        pass.as_ref().filter(|pass| pass.beats_listing(chosen))
    }

    /// The steps of testing one entity.
    pub fn candidate_steps(&self) -> u64 {
        2 + self.filter.as_ref().map_or(0, |filter| u64::from(filter.expr.cost.steps))
    }
}

impl Eval {
    pub fn new(expr: Expr, locals: u32) -> Self {
        let free = expr.free().into_keys().collect();
        Self { expr, free, locals, code: OnceLock::new(), program: OnceLock::new() }
    }

    #[inline]
    pub fn code(&self, engine: &Engine) -> &Code {
        self.code.get_or_init(|| Code::new(engine, &self.expr))
    }

    /// Its value for the row whose variables are set.
    #[inline]
    pub fn datum(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        cx.scratch.memo.start(&self.expr);
        self.code(cx.engine).datum(cx)
    }
}

impl Assign {
    /// The slot and the value, before it is fitted, that a lone writer stores.
    #[inline]
    pub fn resolve(&self, cx: &mut Cx) -> Result<(u32, Datum), Failed> {
        cx.scratch.memo.start(&self.entity.expr);
        let slot = self.entity.code(cx.engine).word(cx)?;
        let value = self.value.datum(cx)?;
        if slot == NONE {
            return Err(cx.fail(Cause::WriteThroughNone));
        }
        let Some(op) = self.op else { return Ok((slot, value)) };
        let old = cx.state.column(self.field).numbers()[slot as usize];
        Ok((slot, Datum::Number(cx.check(op.checked(old, value.number()))?)))
    }
}
