//! Long chains of operators, whose trees must stay shallow.

use ordain_builtins::{Arith, Compare};
use ordain_syntax::Span;
use ordain_syntax::ast::BinaryOp as Op;

use crate::build::{self, Builder};
use crate::tree::{Expr, ExprKind, Local};

/// After this many operators, the partial result of a chain is bound to a variable, so that the
/// chain's tree stays shallow.
const LONGEST_RUN: usize = 16;

/// The state of an operator chain that is being built: the partial results that have been bound to
/// variables, and the number of operators so far.
#[derive(Default)]
pub struct Run {
    bindings: Vec<(Local, Expr)>,
    length: usize,
}

impl Builder<'_> {
    /// Counts one more operator of a chain, and returns the expression to continue from. After
    /// every `LONGEST_RUN` operators, that is a new variable bound to `so_far`.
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

    /// Builds `a and b`, `a or b` or `a xor b`.
    pub fn logic(&mut self, op: Op, a: Expr, b: Expr, span: Span) -> Expr {
        if op == Op::Xor {
            self.compare(Compare::Ne, a, b, span)
        } else {
            self.junction(op == Op::And, vec![a, b], span)
        }
    }

    /// Compares `value` with each of `others`, and joins the tests with `and` if `all` is true, or
    /// else with `or`. `value` is evaluated once.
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

    /// Builds `value in [items]` as comparisons. As in a list, every item is computed first.
    pub fn is_one_of(&mut self, value: Expr, items: Vec<Expr>, span: Span) -> Expr {
        let (mut bindings, are_literals) =
            (Vec::new(), items.iter().all(|it| it.literal().is_some()));
        let mut bound = |expr: Expr| {
            if are_literals || expr.literal().is_some() {
                return expr;
            }
            let local = self.locals.fresh();
            let read = expr.read_from(local);
            bindings.push((local, expr));
            read
        };
        let value = bound(value);
        let items = items.into_iter().map(|item| (Compare::Eq, bound(item))).collect();
        let tests = self.comparisons(false, value, items, span);
        if are_literals { tests } else { self.after(bindings, tests, span) }
    }

    /// Builds the left-associative chain `values[0] op values[1] op …`.
    pub fn reduced(&mut self, op: Arith, values: Vec<Expr>, span: Span) -> Expr {
        let mut run = Run::default();
        let last = values.into_iter().reduce(|a, b| {
            let so_far = self.operate(op, a, b, span);
            self.lengthen(&mut run, so_far)
        });
        self.end_run(run, last.unwrap_or_else(|| build::invalid(span)), span)
    }
}
