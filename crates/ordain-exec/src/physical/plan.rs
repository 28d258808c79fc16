//! The tree of the physical plan. Each node dereferences to its logical node, and compiles its code
//! on first use.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use ordain_builtins::{Cause, Datum, NONE};
use ordain_check::tree::{Command, Dispatch, Expr, ExprKind, Local};
use ordain_check::{FieldId, KindId, Schema};
use ordain_syntax::Span;

use crate::Map;
use crate::frame::Layout;
use crate::interp::{Code, Cx, Failed, Library};
use crate::logical::{self, Action, Candidates, Operand};
use crate::vector::{self, Pass, Place, Program};

/// A rule, a setup, a script or an effect, ready to run.
pub struct Routine {
    pub(super) logical: Arc<logical::Routine>,
    pub(crate) body: Block,
}

pub struct Block {
    pub(super) logical: Arc<logical::Block>,
    pub stmts: Vec<Stmt>,
    /// The cached stages: index 0 for frames whose subjects may repeat, and index 1 for distinct
    /// frames.
    pub(super) stages: [OnceLock<Vec<Stage>>; 2],
}

/// A range of a block's statements: either one fused pass, or a single statement with no pass.
pub struct Stage {
    pub stmts: Range<usize>,
    pub pass: Option<Pass>,
}

pub struct Stmt {
    pub(super) logical: Arc<logical::Stmt>,
    pub op: Op,
}

pub enum Op {
    Store(Box<Store>),
    Let(Local, Eval),
    If {
        arms: Vec<(Eval, Block)>,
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
    /// An `emit` with its message's name, or a `log`, which has no name.
    Message(Option<EcoString>, Vec<Eval>),
    Command(Command, Vec<Eval>),
    Dispatch(Arc<Dispatch>, Vec<Eval>),
}

pub struct Store {
    pub(super) logical: Arc<logical::Assign>,
    pub entity: Eval,
    pub value: Eval,
    pub key: Option<Eval>,
    pub is_watched: bool,
    /// The cached pass that stores precomputed operands, indexed by distinctness like
    /// [`Block::stages`].
    pub(super) projected: [OnceLock<Option<Box<Pass>>>; 2],
}

pub struct Spawn {
    pub kind: KindId,
    pub fields: Vec<FieldId>,
    pub values: Vec<Eval>,
}

pub struct Scope {
    pub(super) logical: Arc<logical::Scope>,
    pub source: Source,
    pub filter: Option<Eval>,
    pub order: Option<Eval>,
    pub limit: Option<Eval>,
    pub body: Block,
    pub(super) fused: OnceLock<Option<Box<Pass>>>,
    pub(super) unrolled: OnceLock<Option<Box<Pass>>>,
}

pub enum Source {
    /// A scan of entities. The `Eval`s are the values of its probe, if it has one.
    Scan(Candidates, Vec<Eval>),
    Link(Eval),
    List(Eval),
    Ensure(Spawn),
}

/// An expression of a statement, with its code for each evaluator.
pub struct Eval {
    pub expr: Operand,
    pub free: Vec<Local>,
    /// The number of locals in the declaration that contains the expression.
    pub locals: u32,
    code: OnceLock<Code>,
    program: OnceLock<Box<Program>>,
}

macro_rules! deref_to_logical {
    ($($physical:ident => $logical:ident),+) => {$(
        impl Deref for $physical {
            type Target = logical::$logical;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.logical
            }
        }
    )+};
}

deref_to_logical!(Routine => Routine, Block => Block, Stmt => Stmt, Store => Assign, Scope => Scope);

impl Block {
    /// Returns the block's statements split into the longest possible passes.
    pub fn stages(&self, library: &Library, distinct: bool) -> &[Stage] {
        self.stages[usize::from(distinct)].get_or_init(|| {
            let (stmts, place) = (&self.logical.stmts, self.place(distinct));
            let mut last_use = Map::default();
            for (at, stmt) in stmts.iter().enumerate() {
                last_use.extend(stmt.uses.keys().map(|&local| (local, at)));
            }
            let (mut stages, mut start) = (Vec::new(), 0);
            while start < stmts.len() {
                let is_read_after =
                    |local, taken| last_use.get(&local).is_some_and(|&at| at >= start + taken);
                let (pass, taken) =
                    Pass::longest(library, place, &stmts[start..], is_read_after).unzip();
                let end = start + taken.unwrap_or(1);
                stages.push(Stage { stmts: start..end, pass });
                start = end;
            }
            stages
        })
    }

    fn place(&self, distinct: bool) -> Place<'_> {
        Place { owner: &self.owner, layout: self.layout, distinct }
    }
}

impl Scope {
    /// Returns whether the `where`, the `order by` or the body reads a variable.
    pub fn reads(&self, local: Local) -> bool {
        let mut clauses = self.filter.iter().chain(&self.order);
        self.body.uses.contains_key(&local) || clauses.any(|it| it.free.contains(&local))
    }

    /// Returns what the scope ranges over, if that is all items of some content, or a constant list of
    /// scalars without none.
    pub fn constant_members(&self, schema: &Schema) -> Option<Datum> {
        match &self.source {
            Source::Scan(candidates, probes) if candidates.are_all() && probes.is_empty() => {
                schema.all_members(&self.ty)
            }
            Source::List(list) if self.ty.is_scalar() => {
                list.expr.constant().filter(|list| !list.list().contains(&Datum::Word(NONE)))
            }
            Source::Scan(..) | Source::List(_) | Source::Link(_) | Source::Ensure(_) => None,
        }
    }

    /// Returns a pass over the distinct rows of `outer` that repeats the body for each constant
    /// member, or `None` if the scope cannot be unrolled.
    pub fn unrolled(&self, library: &Library, outer: &Block, span: Span) -> Option<&Pass> {
        let make = || {
            let members =
                self.constant_members(&library.program.schema).filter(|_| self.is_unordered())?;
            let pass = Pass::unrolled(library, outer.place(true), self, span, members.list())?;
            (!pass.stmts.is_empty()).then(|| Box::new(pass))
        };
        self.unrolled.get_or_init(make).as_deref()
    }

    /// Returns the scope's `where` and body as one pass over distinct candidates, if they can be
    /// fused. `span` is the span of the scope's statement.
    pub fn fused(&self, library: &Library, span: Span) -> Option<&Pass> {
        let condition = self.logical.filter.as_ref().filter(|_| self.is_unordered())?;
        let make = || Pass::filtered(library, self.body.place(true), condition, span, &self.body);
        self.fused.get_or_init(|| make().map(Box::new)).as_deref()
    }
}

impl Store {
    /// Returns the store's operands: the entity, the value, and the key if it is computed.
    pub fn evals(&self) -> impl Iterator<Item = &Eval> + Clone {
        [&self.entity, &self.value].into_iter().chain(&self.key)
    }

    /// Returns whether the target entity is a variable or a literal, and so needs no computing.
    pub fn has_simple_entity(&self) -> bool {
        matches!(self.entity.expr.kind, ExprKind::Local(_) | ExprKind::Literal(_))
    }

    /// Returns the two temporary variables that hold the entity and the value, once those have been
    /// computed for all rows.
    pub fn temporaries(&self) -> [Local; 2] {
        [0, 1].map(|at| Local(self.value.locals + at))
    }

    /// Returns the pass that does this store from the `temporaries`, or `None` if no pass can do
    /// it.
    pub fn projected(&self, library: &Library, block: &Block, distinct: bool) -> Option<&Pass> {
        let pass = self.projected[usize::from(distinct)].get_or_init(|| {
            let read = |local, expr: &Expr| {
                Arc::new(Expr::new(ExprKind::Local(local), expr.ty.clone(), expr.span))
            };
            let ([entity, value], own) = (self.temporaries(), &*self.logical);
            let entity = if self.has_simple_entity() {
                own.entity.clone()
            } else {
                read(entity, &own.entity)
            };
            let assign = logical::Assign { entity, value: read(value, &own.value), ..own.clone() };
            let action = Action::Assign(Arc::new(assign));
            let stmt = logical::Stmt {
                action,
                span: own.value.span,
                destroys: false,
                uses: Default::default(),
            };
            let (pass, _) =
                Pass::longest(library, block.place(distinct), &[Arc::new(stmt)], |_, _| false)?;
            Some(Box::new(pass))
        });
        pass.as_deref()
    }

    /// Evaluates the store for a single row. Returns the column, the target's slot, and the new
    /// value before the field's constraint is applied.
    #[inline]
    pub fn resolve(&self, cx: &mut Cx) -> Result<(FieldId, u32, Datum), Failed> {
        let Some(key) = &self.key else {
            let (slot, value) =
                cx.resolve(self, self.entity.code(cx.library), self.value.code(cx.library))?;
            return Ok((self.field, slot, value));
        };
        let (slot, value, key) =
            (self.entity.datum(cx)?.word(), self.value.datum(cx)?, key.datum(cx)?.word());
        let column = cx.state.schema().column_at(self.field, key);
        let cell = column.and_then(|column| Some((column, cx.state.get(column, slot)?)));
        let (column, old) = cell.ok_or_else(|| cx.fail(Cause::WriteThroughNone))?;
        let Some(op) = self.op else { return Ok((column, slot, value)) };
        Ok((column, slot, Datum::Number(cx.check(op.checked(old.number(), value.number()))?)))
    }
}

impl Eval {
    pub fn new(expr: impl Into<Operand>, locals: u32) -> Self {
        let expr = expr.into();
        let free = expr.free().into_keys().collect();
        Self { expr, free, locals, code: OnceLock::new(), program: OnceLock::new() }
    }

    #[inline]
    pub fn code(&self, library: &Library) -> &Code {
        self.code.get_or_init(|| Code::new(library, &self.expr))
    }

    /// Returns the expression's batch program. It is compiled once, so `layout` must be the same in
    /// every call.
    pub fn program(&self, library: &Library, layout: Layout) -> &Program {
        self.program
            .get_or_init(|| vector::compile_expr(library, layout, self.locals, &self.expr).into())
    }

    /// Evaluates the expression for the single row whose variables are set in `cx`.
    #[inline]
    pub fn datum(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        cx.scratch.memo.start(&self.expr);
        self.code(cx.library).datum(cx)
    }
}
