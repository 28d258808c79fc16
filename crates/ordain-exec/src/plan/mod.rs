//! Statements made ready to run: what each block reads and costs, and code for its expressions.

mod build;
mod steps;

pub use steps::spawning;

use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use ordain_builtins::{Arith, Cause, Datum, NONE};
use ordain_check::tree::{Expr, Local, Order};
use ordain_check::{FieldId, KindId, Type, Variables};
use ordain_syntax::{Source, Span};

use crate::Engine;
use crate::batch::{Program, Stage};
use crate::candidates::Candidates;
use crate::frame::Layout;
use crate::row::{Code, Cx, Failed};

/// A rule, a setup, a script or an effect.
pub struct Routine {
    pub params: Vec<(EcoString, Type)>,
    pub(crate) draws: bool,
    pub(crate) body: Block,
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
    pub held: Vec<(Local, Type)>,
    /// The entity that a fault is reported for.
    pub witness: Option<(Local, KindId)>,
    /// Whether one of its own `let`s holds an entity, whose slot must then not move.
    pub keeps_slots: bool,
    stages: OnceLock<Vec<Stage>>,
}

pub struct Step {
    pub action: Action,
    pub span: Span,
    pub destroys: bool,
    /// The variables that it reads, wherever they are bound.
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
    Call(Arc<Routine>, Vec<Eval>),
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
    pub filter: Option<Eval>,
    pub order: Option<Eval>,
    pub descending: bool,
    pub limit: Option<Eval>,
    pub one_by_one: bool,
    /// The enclosing variables that its frames hold.
    pub captures: Variables,
    pub body: Block,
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

impl Block {
    pub fn stages(&self, engine: &Engine) -> &[Stage] {
        self.stages.get_or_init(|| crate::batch::stages(engine, self))
    }
}

impl Scope {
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
        self.code(cx.engine).datum(cx)
    }
}

impl Assign {
    /// The slot and the value, before it is fitted, that a lone writer stores.
    #[inline]
    pub fn resolve(&self, cx: &mut Cx) -> Result<(u32, Datum), Failed> {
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
