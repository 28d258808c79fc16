//! Corrects catastrophic cancellation in differences of numbers whose decimal places are unknown.
//! When the operands nearly cancel, their rounding errors are large relative to the result, so a
//! tolerance that is based on the result alone cannot absorb them.

use std::sync::Arc;

use ordain_builtins::Arith;
use ordain_builtins::table::paper;
use ordain_syntax::with_stack;

use crate::Type;
use crate::build::{self, Builder};
use crate::tree::{Expr, ExprKind};

/// Only this many top levels of an expression are rewritten, which bounds both the time and the
/// added depth.
const MOST_LEVELS: u32 = 24;

/// The context that the rewrite passes down as it recurses into an expression.
#[derive(Clone, Copy)]
struct Descent {
    /// Whether the value feeds a decision, such as a comparison or a rounding. Only then is it
    /// worth rewriting inside products, and rewriting sums that are written without a minus.
    is_decided: bool,
    /// Whether the expression is an operand of a sum or difference. If so, that outer operation
    /// corrects the cancellation, and an inner sum need not.
    is_term: bool,
    levels: u32,
}

/// Returns the node as it was before any constant folding.
fn written(expr: &Expr) -> &ExprKind {
    expr.origin.as_ref().map_or(&expr.kind, |origin| &origin.kind)
}

/// Whether `expr` is a subtraction, a negative literal, or a sum with such a term.
fn has_minus(expr: &Expr) -> bool {
    match written(expr) {
        ExprKind::Arith(Arith::Sub, _) => true,
        ExprKind::Arith(Arith::Add, pair) => with_stack(|| pair.iter().any(has_minus)),
        _ => expr.number().is_some_and(|number| number < 0.0),
    }
}

impl Builder<'_> {
    /// Corrects cancellation in the sums and differences of a value that feeds a decision, such as
    /// a comparison or a rounding.
    pub fn cancelled(&mut self, value: Expr) -> Expr {
        self.cancel(value, Descent { is_decided: true, is_term: false, levels: 0 })
    }

    /// Corrects cancellation in a value that becomes a variable, an argument or a function's
    /// result. This cannot wait, because a later comparison sees only the name and not the
    /// difference.
    pub fn named(&mut self, value: Expr) -> Expr {
        self.cancel(value, Descent { is_decided: false, is_term: false, levels: 0 })
    }

    fn cancel(&mut self, value: Expr, at: Descent) -> Expr {
        let is_transparent = match written(&value) {
            ExprKind::Arith(Arith::Mul | Arith::Div | Arith::Pow, _) => at.is_decided,
            ExprKind::Arith(..)
            | ExprKind::If(_)
            | ExprKind::Reason(..)
            | ExprKind::Switch(_)
            | ExprKind::Let(..) => true,
            ExprKind::Builtin(builtin, _) => matches!(builtin.name, "abs" | "positive" | "clamp"),
            _ => false,
        };
        let is_inexact = value.ty == Type::Number && self.is_inexact(&value);
        if !is_transparent || !is_inexact || at.levels == MOST_LEVELS {
            return value;
        }
        let is_sum_cancelled = !at.is_term && (at.is_decided || has_minus(&value));
        let Expr { kind, span, mark, origin, .. } = value;
        let kind = origin.map_or(kind, |origin| origin.kind.clone());
        let inner = Descent { is_term: false, levels: at.levels + 1, ..at };
        let rewritten = with_stack(|| match kind {
            ExprKind::Arith(op, pair) => {
                let is_negation = pair.iter().any(|part| part.number() == Some(0.0));
                let is_term = matches!(op, Arith::Add | Arith::Sub) && !is_negation;
                let [a, b] = pair.map(|part| self.cancel(part, Descent { is_term, ..inner }));
                match op {
                    Arith::Sub if is_term => self.math(&paper::DIFFERENCE, [a, b], &[], span),
                    Arith::Add if is_term && is_sum_cancelled => {
                        let b = self.arith(Arith::Sub, build::number(0.0, span), b, span);
                        self.math(&paper::DIFFERENCE, [a, b], &[], span)
                    }
                    _ => self.arith(op, a, b, span),
                }
            }
            ExprKind::If(parts) => {
                let [condition, a, b] = *parts;
                let [a, b] = [a, b].map(|arm| self.cancel(arm, inner));
                self.choice(condition, a, b, Type::Number, span)
            }
            ExprKind::Switch(switch) => {
                let mut switch = Arc::unwrap_or_clone(switch);
                switch.arms = switch.arms.into_iter().map(|arm| self.cancel(arm, inner)).collect();
                self.switch(switch, Type::Number, span)
            }
            ExprKind::Let(bindings, body) => {
                let body = self.cancel(*body, inner);
                self.node(ExprKind::Let(bindings, body.into()), Type::Number, span)
            }
            ExprKind::Builtin(builtin, args) => {
                let args = args.into_iter().map(|arg| self.cancel(arg, inner)).collect();
                self.builtin(builtin, args, Type::Number, span)
            }
            other => self.node(other, Type::Number, span),
        });
        rewritten.marked(mark)
    }
}
