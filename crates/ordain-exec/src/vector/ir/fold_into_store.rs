//! Moves the outer operations of an assignment into its store, which adds and clamps anyway:
//! `x = clamp(x + e, 0, 10)` is `x += e` on a field with the range 0..10.

use ordain_builtins::{Arith, NumericConstraint, WHOLE_LIMIT};
use ordain_check::tree::{Expr, ExprKind};

use crate::logical::Assign;

/// Returns the operator, value and constraint of a store that is equivalent to `assign`, with outer
/// clamps and arithmetic on the target field folded in. `assign` must write to the subject.
pub fn fold_into_store(assign: &Assign) -> (Option<Arith>, &Expr, NumericConstraint) {
    let (mut value, mut constraint) = (&*assign.value, assign.constraint);
    if assign.op.is_some() {
        return (assign.op, value, constraint);
    }
    while let Some((inner, low, high)) = clamped(value) {
        (value, constraint.low, constraint.high) =
            (inner, constraint.clamp(low), constraint.clamp(high));
    }
    let is_target = |expr: &Expr| {
        matches!(&expr.kind, ExprKind::Field(entity, field)
            if *field == assign.field && entity.local().is_some() && entity.local() == assign.entity.local())
    };
    match &value.kind {
        ExprKind::Arith(op @ (Arith::Add | Arith::Sub | Arith::Mul | Arith::Div), pair)
            if is_target(&pair[0]) =>
        {
            (Some(*op), &pair[1], constraint)
        }
        _ => (None, value, constraint),
    }
}

/// Returns whether a store gives an `int` field a whole number, which needs no rounding.
pub fn is_whole(op: Option<Arith>, value: &Expr, constraint: NumericConstraint) -> bool {
    let is_fit = |end: f64| end.floor() == end;
    constraint.places == Some(0)
        && value.places == Some(0)
        && op != Some(Arith::Div)
        && is_fit(constraint.low)
        && is_fit(constraint.high)
        && constraint.low < WHOLE_LIMIT
        && constraint.high > -WHOLE_LIMIT
}

/// Returns `(inner, low, high)` if `expr` is a `clamp`, `min` or `max` of `inner` with constants.
fn clamped(expr: &Expr) -> Option<(&Expr, f64, f64)> {
    match &expr.kind {
        ExprKind::Builtin(builtin, args) if builtin.own_name() == Some("clamp") => {
            Some((&args[0], args[1].number()?, args[2].number()?))
                .filter(|(_, low, high)| low <= high)
        }
        ExprKind::Arith(op @ (Arith::Min | Arith::Max), pair) => {
            let (inner, end) = pair[1]
                .number()
                .map(|end| (&pair[0], end))
                .or(pair[0].number().map(|end| (&pair[1], end)))?;
            Some(if *op == Arith::Min { (inner, f64::MIN, end) } else { (inner, end, f64::MAX) })
        }
        _ => None,
    }
}
