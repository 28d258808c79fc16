//! Long chains of operators, whose trees must stay shallow.

use ordain_builtins::{Arith, Compare};
use ordain_syntax::Span;
use ordain_syntax::ast::BinaryOp as Op;

use crate::build::{self, Builder};
use crate::tree::{Expr, ExprKind, Local};

/// A long chain is cut into bindings of this many operators, so that its tree stays shallow.
const LONGEST_RUN: usize = 16;

/// The parts of a long chain that have been set aside.
#[derive(Default)]
pub struct Run {
    bindings: Vec<(Local, Expr)>,
    length: usize,
}

impl Builder<'_> {
    /// Counts one more operator of a chain, and sets the chain aside when it grows long.
    pub fn lengthen(&mut self, run: &mut Run, so_far: Expr) -> Expr {
        run.length += 1;
        if !run.length.is_multiple_of(LONGEST_RUN) || so_far.literal().is_some() {
            return so_far;
        }
        let local = self.locals.fresh();
        let stand_in = so_far.read_from(local);
        run.bindings.push((local, so_far));
        stand_in
    }

    pub fn end_run(&mut self, run: Run, last: Expr, span: Span) -> Expr {
        if run.bindings.is_empty() {
            return Expr { span, ..last };
        }
        let ty = last.ty.clone();
        self.node(ExprKind::Let(run.bindings, Box::new(last)), ty, span)
    }

    /// `and`, `or` or `xor`.
    pub fn logic(&mut self, op: Op, a: Expr, b: Expr, span: Span) -> Expr {
        if op == Op::Xor {
            self.compare(Compare::Ne, a, b, span)
        } else {
            self.junction(op == Op::And, vec![a, b], span)
        }
    }

    /// Whether all, or any, of the comparisons with `value` hold.
    pub fn comparisons(
        &mut self,
        all: bool,
        value: Expr,
        others: Vec<(Compare, Expr)>,
        span: Span,
    ) -> Expr {
        let value = self.cancelled(value);
        self.shared(value, |build, value| {
            let tests = others
                .into_iter()
                .map(|(op, other)| build.judge(op, value.clone(), other, span))
                .collect();
            build.junction(all, tests, span)
        })
    }

    /// Puts `op` between the values, grouping left.
    pub fn reduced(&mut self, op: Arith, values: Vec<Expr>, span: Span) -> Expr {
        let mut run = Run::default();
        let last = values.into_iter().reduce(|a, b| {
            let so_far = self.operate(op, a, b, span);
            self.lengthen(&mut run, so_far)
        });
        self.end_run(run, last.unwrap_or_else(|| build::invalid(span)), span)
    }
}
