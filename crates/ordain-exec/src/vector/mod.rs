//! The batch evaluator compiles expressions and runs of statements to straight-line programs, each
//! instruction of which works on a batch of rows.
//!
//! `ir` lowers a typed tree to a graph, `codegen` turns the graph into a program of chains and
//! kernels, and `vm` runs the program. The program only detects *that* a row has faulted; the row
//! evaluator then runs that row to find the cause.

mod codegen;
mod held_lines;
mod ir;
mod subprogram;
mod vm;

pub use ir::graph::Class;
pub use ir::pass::{PassStmt, PassWork};
pub use subprogram::Subprogram;
pub use vm::{
    Buffers, Comparand, FaultSnapshot, Lane, Loan, Machine, Operand, Program, Site, room, run_all,
};

use std::ops::Range;
use std::sync::Arc;

use ordain_builtins::{Datum, Fold};
use ordain_check::tree::{Aggregate, Expr, Local, Source};
use ordain_check::{FieldId, Type};
use ordain_syntax::Span;

use self::ir::graph::{Level, Pure, Val};
use self::ir::lower::Lower;
use self::ir::pass::{Lowered, PassBuilder};
use crate::frame::Layout;
use crate::interp::Library;
use crate::logical::{self, Block, Owner, Stmt};

/// The most statements in one pass. The limit keeps the time to plan a block linear in its length.
const MOST_STATEMENTS: usize = 64;
/// The most statements that a scope may have after unrolling (members times body statements).
const MOST_UNROLLED: usize = 512;

/// Several statements as one program, which takes each batch through all of them.
pub struct Pass {
    pub program: Program,
    /// The pass's statements, indexed by the `site` that the program reports their faults under.
    pub stmts: Vec<PassStmt>,
    /// The `let`s that later statements read. They are the program's outputs.
    pub exports: Vec<(Local, Type)>,
    /// The result of the scope's `where`, if the pass includes it. An unrolled scope has one for each
    /// member.
    pub filters: Vec<Operand>,
    /// How many copies of the statements there are: one for each member of an unrolled scope.
    pub members: usize,
}

/// The context that a pass is compiled for: its declaration and the shape of its frame.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub owner: &'a Owner,
    pub layout: Layout,
    /// Whether every row has a different subject entity.
    pub distinct: bool,
}

impl Pass {
    /// Compiles the longest prefix of `stmts` that can be one pass, and returns it with its length.
    /// `is_read_after(local, n)` says whether any of `stmts[n..]` reads `local`.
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
        Some((Self::new(lowered, 1), count))
    }

    /// Compiles a scope's `where` and its whole body to one pass, or returns `None` if they cannot
    /// be fused.
    pub fn filtered(
        library: &Library,
        place: Place,
        condition: &logical::Operand,
        span: Span,
        body: &Block,
    ) -> Option<Self> {
        let builder =
            (body.stmts.len() <= MOST_STATEMENTS).then(|| PassBuilder::new(library, place))?;
        Some(Self::new(builder.filtered(condition, span, body)?, 1))
    }

    /// Unrolls a scope over the constant list `members` into one pass over the enclosing rows.
    /// Returns `None` if the body is too long or cannot be unrolled.
    pub fn unrolled(
        library: &Library,
        place: Place,
        scope: &logical::Scope,
        span: Span,
        members: &[Datum],
    ) -> Option<Self> {
        let is_short = members.len() * scope.body.stmts.len() <= MOST_UNROLLED;
        let builder = is_short.then(|| PassBuilder::new(library, place))?;
        Some(Self::new(builder.unrolled(scope, span, members)?, members.len()))
    }

    fn new(lowered: Lowered, members: usize) -> Self {
        let program = codegen::compile(lowered.graph, &lowered.outputs, lowered.steps);
        let filters = program.outputs[lowered.exports.len()..].to_vec();
        Self { program, stmts: lowered.stmts, exports: lowered.exports, filters, members }
    }

    /// Returns the fields of the subject entity that the pass stores into.
    pub fn written(&self) -> impl Iterator<Item = FieldId> {
        self.program.columns.iter().filter(|used| used.is_written).map(|used| used.field)
    }

    /// Returns whether the result is independent of row order, which holds without scatter-adds.
    pub fn is_orderless(&self) -> bool {
        !self
            .stmts
            .iter()
            .any(|stmt| matches!(stmt.work, PassWork::ScatterAdd(..) | PassWork::Total(..)))
    }
}

/// Compiles `expr` to a program whose only output is the expression's value in each row.
pub fn compile_expr(library: &Library, layout: Layout, locals: u32, expr: &Expr) -> Program {
    compile_lowered(Lower::new(library, layout, locals), expr)
}

fn compile_lowered(mut lower: Lower, expr: &Expr) -> Program {
    let value = lower.value(expr);
    let output = lower.graph.in_rows(value);
    codegen::compile(lower.graph, &[output], expr.cost.steps.into())
}

/// Compiles the first tests of an aggregate's filter, as many as cost a small part of all that it
/// computes for an element.
fn screen(aggregate: &Aggregate, mut lower: Lower) -> Option<Program> {
    /// Listing the rows that pass costs about this many steps for each row.
    const LISTING: u32 = 3;
    let selection = &aggregate.selection;
    let all =
        aggregate.per_element().fold(0, |steps: u32, part| steps.saturating_add(part.cost.steps));
    let (mut steps, mut holds) = (0, None);
    for part in selection.filter.as_ref()?.conjuncts() {
        if !part.cost.is_plain || (steps + part.cost.steps + LISTING).saturating_mul(4) > all {
            break;
        }
        let (own, no) = (lower.value(part), lower.graph.word(0));
        holds = Some(
            holds.map_or(own, |earlier| lower.op(Pure::Logic, &[earlier, own, no], Class::Word)),
        );
        steps += part.cost.steps;
    }
    let holds = lower.graph.in_rows(holds?);
    Some(codegen::compile(lower.graph, &[holds], steps.into()))
}

/// The program that an aggregate runs on its elements, and which of the outputs are the filter and
/// the terms.
pub struct ElementProgram {
    pub program: Program,
    pub layout: Layout,
    /// The cheap tests that the filter starts with, if what follows them costs far more. Its one output
    /// is whether they hold.
    pub screen: Option<Box<Program>>,
    pub reads_index: bool,
    filters: bool,
    terms: Range<usize>,
}

impl ElementProgram {
    pub fn new(library: &Library, aggregate: &Aggregate) -> Self {
        let selection = &aggregate.selection;
        let are_entities = matches!(selection.source, Source::Entities(_));
        let subject =
            selection.ty.kind().filter(|_| are_entities).map(|kind| (selection.element, kind));
        let layout = Layout { subject, first_own: selection.index };
        let locals =
            aggregate.per_element().map(Expr::locals).fold(selection.element.0 + 1, u32::max);
        let mut lower = Lower::new(library, layout, locals);
        let mut outputs: Vec<Val> =
            selection.filter.iter().map(|filter| lower.value(filter)).collect();
        lower.guards.extend(outputs.first().map(|&holds| (holds, true)));
        outputs.extend(aggregate.terms.iter().map(|term| lower.value(term)));
        let terms = outputs.len() - aggregate.terms.len()..outputs.len();
        if matches!(aggregate.fold, Fold::Choose | Fold::Find | Fold::Draw)
            || aggregate.fold.lists()
        {
            outputs.push(lower.graph.pure(Pure::Subject, &[], Class::Word, Level::Row));
        }
        let outputs: Vec<_> =
            outputs.into_iter().map(|output| lower.graph.in_rows(output)).collect();
        let program = codegen::compile(lower.graph, &outputs, aggregate.element_steps());
        let reads_index = aggregate.reads_index();
        let screen = screen(aggregate, Lower::new(library, layout, locals)).map(Box::new);
        Self { program, layout, screen, reads_index, filters: selection.filter.is_some(), terms }
    }

    pub fn filter(&self) -> Option<Operand> {
        self.filters.then(|| self.program.outputs[0])
    }

    pub fn terms(&self) -> &[Operand] {
        &self.program.outputs[self.terms.clone()]
    }

    /// Returns, for each term, the field that it reads if the term is just a field of the element.
    pub fn term_fields(&self) -> impl Iterator<Item = Option<FieldId>> {
        self.terms().iter().map(|term| {
            let mut columns = self.program.columns.iter();
            let is_it =
                |operand: Operand| (operand.class, operand.place) == (term.class, term.place);
            columns.find(|used| is_it(used.operand)).map(|used| used.field)
        })
    }

    /// Returns the output that holds the elements' slots, if the aggregate's result is an element.
    pub fn slots(&self) -> Option<Operand> {
        self.program.outputs.get(self.terms.end).copied()
    }
}
