//! The batch evaluator: expressions and runs of statements as straight-line programs, each
//! instruction of which works on a batch of rows.
//!
//! `ir` lowers a typed tree to a graph, `codegen` turns that into a program of chains and kernels,
//! and `vm` runs the program. It only notices *that* a row has faulted; the row evaluator is then
//! asked why.

mod codegen;
mod ir;
mod vm;

pub use ir::graph::Class;
pub use ir::pass::{PassStmt, PassWork};
pub use vm::{
    Buffers, Comparand, FaultSnapshot, Lane, Loan, Machine, Operand, Program, Site, room, run_all,
};

use std::ops::Range;
use std::sync::Arc;

use ordain_builtins::{Datum, Fold};
use ordain_check::tree::{Aggregate, Expr, Local};
use ordain_check::{FieldId, Type};
use ordain_syntax::Span;

use self::ir::graph::Val;
use self::ir::lower::Lower;
use self::ir::pass::{Lowered, PassBuilder};
use crate::frame::Layout;
use crate::interp::Library;
use crate::logical::{self, Block, Owner, Stmt};

/// A longer run is cut, so that trying runs takes time in step with the block.
const MOST_STATEMENTS: usize = 64;
/// The most statements that a scope is unrolled to.
const MOST_UNROLLED: usize = 512;

/// Several statements as one program, which takes each batch through all of them.
pub struct Pass {
    pub program: Program,
    /// One for each site of the program.
    pub stmts: Vec<PassStmt>,
    /// The `let`s that later statements read. They are the program's outputs.
    pub exports: Vec<(Local, Type)>,
    /// The `where` that it starts with, if it does.
    pub filter: Option<Operand>,
}

/// Where statements run.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub owner: &'a Owner,
    pub layout: Layout,
    /// Whether no entity is the subject of two rows.
    pub distinct: bool,
}

impl Pass {
    /// The longest pass that starts with the first of some statements, and how many it takes.
    /// `is_read_after` says whether a variable is read by any statement from a given one on.
    pub fn longest(
        library: &Library,
        place: Place,
        stmts: &[Arc<Stmt>],
        is_read_after: impl Fn(Local, usize) -> bool,
    ) -> Option<(Self, usize)> {
        let mut trial = PassBuilder::new(library, place);
        let count =
            stmts.iter().take(MOST_STATEMENTS).take_while(|stmt| trial.add(stmt, 0)).count();
        if count == 0 {
            return None;
        }
        let mut builder = PassBuilder::new(library, place);
        let added = stmts[..count].iter().all(|stmt| builder.add(stmt, 0));
        debug_assert!(added, "the start of a pass is a pass");
        let lowered = builder.finish(&stmts[..count], |local| is_read_after(local, count));
        Some((Self::new(lowered, false), count))
    }

    /// The `where` of a scope and its whole body, if they can be one pass.
    pub fn filtered(
        library: &Library,
        place: Place,
        condition: &logical::Operand,
        span: Span,
        body: &Block,
    ) -> Option<Self> {
        let builder =
            (body.stmts.len() <= MOST_STATEMENTS).then(|| PassBuilder::new(library, place))?;
        Some(Self::new(builder.filtered(condition, span, body)?, true))
    }

    /// The pass of a scope over constant members for the rows around it, if it can have one.
    pub fn unrolled(
        library: &Library,
        place: Place,
        scope: &logical::Scope,
        members: &[Datum],
    ) -> Option<Self> {
        let is_short = members.len() * scope.body.stmts.len() <= MOST_UNROLLED;
        let builder = is_short.then(|| PassBuilder::new(library, place))?;
        Some(Self::new(builder.unrolled(scope, members)?, false))
    }

    fn new(lowered: Lowered, is_filtered: bool) -> Self {
        let program = codegen::compile(lowered.graph, &lowered.outputs, lowered.steps);
        let filter = is_filtered.then(|| program.outputs[0]);
        Self { program, stmts: lowered.stmts, exports: lowered.exports, filter }
    }

    /// The fields of the subject that it stores into.
    pub fn written(&self) -> impl Iterator<Item = FieldId> {
        self.program.columns.iter().filter(|used| used.is_written).map(|used| used.field)
    }

    /// Whether the order of the rows makes no difference to it.
    pub fn is_orderless(&self) -> bool {
        !self.stmts.iter().any(|stmt| matches!(stmt.work, PassWork::ScatterAdd(..)))
    }
}

/// The program whose one output is an expression.
pub fn compile_expr(library: &Library, layout: Layout, locals: u32, expr: &Expr) -> Program {
    let mut lower = Lower::new(library, layout, locals);
    let value = lower.value(expr);
    let output = lower.graph.in_rows(value);
    codegen::compile(lower.graph, &[output], expr.cost.steps.into())
}

/// The program that an aggregate runs for its elements, with the places of its outputs.
pub struct ElementProgram {
    pub program: Program,
    pub layout: Layout,
    filters: bool,
    terms: Range<usize>,
}

impl ElementProgram {
    pub fn new(library: &Library, aggregate: &Aggregate) -> Self {
        let selection = &aggregate.selection;
        let subject = selection.ty.kind().map(|kind| (selection.element, kind));
        let layout = Layout { subject, first_own: selection.index };
        let locals =
            aggregate.per_element().map(Expr::locals).fold(selection.element.0 + 1, u32::max);
        let mut lower = Lower::new(library, layout, locals);
        let mut outputs: Vec<Val> =
            selection.filter.iter().map(|filter| lower.value(filter)).collect();
        lower.guards.extend(outputs.first().map(|&holds| (holds, true)));
        outputs.extend(aggregate.terms.iter().map(|term| lower.value(term)));
        let terms = outputs.len() - aggregate.terms.len()..outputs.len();
        if matches!(aggregate.fold, Fold::Choose | Fold::Find | Fold::Draw) {
            outputs.push(lower.variable(selection.element, Class::Word));
        }
        let outputs: Vec<_> =
            outputs.into_iter().map(|output| lower.graph.in_rows(output)).collect();
        let program = codegen::compile(lower.graph, &outputs, aggregate.element_steps());
        Self { program, layout, filters: selection.filter.is_some(), terms }
    }

    pub fn filter(&self) -> Option<Operand> {
        self.filters.then(|| self.program.outputs[0])
    }

    pub fn terms(&self) -> &[Operand] {
        &self.program.outputs[self.terms.clone()]
    }

    /// For each term, the field of the element that it is, if it is no more than that.
    pub fn term_fields(&self) -> impl Iterator<Item = Option<FieldId>> {
        self.terms().iter().map(|term| {
            let mut columns = self.program.columns.iter();
            let is_it =
                |operand: Operand| (operand.class, operand.place) == (term.class, term.place);
            columns.find(|used| is_it(used.operand)).map(|used| used.field)
        })
    }

    /// The slots of the elements, for an aggregate that gives one of them.
    pub fn slots(&self) -> Option<Operand> {
        self.program.outputs.get(self.terms.end).copied()
    }
}
