//! Changes so small that a store rounds them away, such as `size *= 1.0005` on an `int`.

use ordain_builtins::table::paper;
use ordain_builtins::{Arith, display_number};
use ordain_syntax::Span;

use super::{Context, LOST_TO_ROUNDING};
use crate::tree::{Assign, Expr, ExprKind};

/// A factor is reported if rounding undoes it even for values above this threshold. For an `int`,
/// that means a change of under 1%.
const ORDINARY_VALUE: f64 = 50.5;

/// An expression deeper than this is not analysed, which bounds the recursion.
const MOST_DEPTH: u32 = 8;

/// Warns of a factor so close to 1 that rounding undoes it for ordinary values of the field.
pub fn check_growth(context: &mut Context, assign: &Assign, span: Span) {
    let field = &context.schema[assign.field];
    let (Some(scale), Some((factor, 0.0))) = (field.constraint.scale(), change(assign)) else {
        return;
    };
    let stuck_below = 0.5 / scale / (factor - 1.0).abs();
    if factor != 1.0 && stuck_below > ORDINARY_VALUE && field.constraint.low < stuck_below {
        let message = format!(
            "rounding undoes this change whenever `{}` is below {}",
            field.name,
            display_number(stuck_below.round())
        );
        warn(context, span, message);
    }
}

/// Warns of a constant increment under half the field's rounding unit. Call it only when each row
/// has its own target, as increments to a shared target are summed before rounding.
pub fn check_step(context: &mut Context, assign: &Assign, span: Span) {
    let field = &context.schema[assign.field];
    let (Some(scale), Some((1.0, step))) = (field.constraint.scale(), change(assign)) else {
        return;
    };
    if step != 0.0 && step.abs() * scale < 0.499_999 {
        warn(
            context,
            span,
            format!(
                "rounding always undoes a change of {} to `{}`",
                display_number(step.abs()),
                field.name
            ),
        );
    }
}

fn warn(context: &mut Context, span: Span, message: String) {
    context.warn(span, LOST_TO_ROUNDING, message, |report| {
        report.hint("make the field a `number`, or change it by more and less often");
    });
}

/// Returns `(factor, step)` if the assignment amounts to `field = factor * field + step` with
/// constant coefficients.
fn change(assign: &Assign) -> Option<(f64, f64)> {
    let value = linear(assign, &assign.value)?;
    assign.op.map_or(Some(value), |op| combine(op, (1.0, 0.0), value))
}

fn linear(assign: &Assign, expr: &Expr) -> Option<(f64, f64)> {
    match &expr.kind {
        _ if expr.cost.depth > MOST_DEPTH => None,
        ExprKind::Field(entity, field)
            if *field == assign.field && entity.is_same_path(&assign.entity) =>
        {
            Some((1.0, 0.0))
        }
        ExprKind::Arith(op, pair) => {
            combine(*op, linear(assign, &pair[0])?, linear(assign, &pair[1])?)
        }
        // Look through the rounding that the checker wraps around a payment's amount.
        _ if let Some([amount, ..]) =
            expr.args_of(&paper::ROUNDED).or(expr.args_of(&paper::AWAY)) =>
        {
            linear(assign, amount)
        }
        _ if let Some([value, _]) = expr.args_of(&paper::EXACT) => linear(assign, value),
        _ if let Some((op, [a, b])) = expr.as_sum() => {
            combine(op, linear(assign, a)?, linear(assign, b)?)
        }
        _ => expr.number().map(|number| (0.0, number)),
    }
}

fn combine(op: Arith, a: (f64, f64), b: (f64, f64)) -> Option<(f64, f64)> {
    match (op, a, b) {
        (Arith::Add | Arith::Sub, ..) => Some((op.apply(a.0, b.0), op.apply(a.1, b.1))),
        (Arith::Mul | Arith::Div, _, (0.0, by)) => Some((op.apply(a.0, by), op.apply(a.1, by))),
        (Arith::Mul, (0.0, by), _) => Some((b.0 * by, b.1 * by)),
        _ => None,
    }
}
