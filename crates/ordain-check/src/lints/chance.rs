//! Warns of calls such as `chance(0.25)`. `chance(n)` means one time in `n`, so it is always true
//! for a fraction.

use ordain_builtins::format_number;

use super::{CHANCE_FRACTION, Context};
use crate::tree::{Expr, ExprKind};

pub fn check(context: &mut Context, expr: &Expr) {
    if !expr.cost.draws {
        return;
    }
    expr.walk(&mut |expr| {
        if let ExprKind::Builtin(builtin, args) = &expr.kind
            && builtin.name == "chance"
            && let Some(fraction) =
                args.last().and_then(Expr::number).filter(|n| 0.0 < *n && *n < 1.0)
        {
            let (written, one_in) =
                (format_number(fraction), format_number((100.0 / fraction).round() / 100.0));
            let message =
                format!("`chance({written})` is always true, as `chance(n)` means one time in n");
            context.warn(expr.span, CHANCE_FRACTION, message, |report| {
                report.hint(format!("write `chance({one_in})` or `random() < {written}`"));
            });
        }
    });
}
