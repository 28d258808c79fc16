//! Says why a part of an expression is left to the row evaluator.

use ordain_builtins::Body;
use ordain_check::Type;
use ordain_check::tree::{self, Expr, ExprKind};
use ordain_syntax::with_stack;

/// Returns the first reason that a part of `expr` runs row by row, or `None` if no part that runs
/// for many rows does. `for_many` says whether `expr` itself runs for many rows.
pub fn why_by_rows(expr: &Expr, for_many: bool) -> Option<String> {
    if expr.cost.is_plain {
        return None;
    }
    let mut inner = None;
    with_stack(|| match &expr.kind {
        ExprKind::Aggregate(aggregate) if aggregate.runs_in_lanes() => {
            inner = aggregate.per_element().find_map(|part| why_by_rows(part, true))
        }
        ExprKind::Aggregate(aggregate) if aggregate.lists_in_lanes() => {}
        ExprKind::Aggregate(aggregate)
            if matches!(aggregate.selection.source, tree::Source::Entities(_)) =>
        {
            inner =
                Some("it makes a list of entities, or gives a list or text to an aggregate".into());
        }
        ExprKind::Call(function, _) if function.is_inlined() => {
            inner = why_by_rows(&function.body, for_many)
                .map(|why| format!("{why}, in `{}`", function.header.name));
        }
        kind => kind
            .each_child(&mut |part| inner = inner.take().or_else(|| why_by_rows(part, for_many))),
    });
    let own = || match (&expr.kind, &expr.ty) {
        (ExprKind::Extern(function, _), _) => format!("it calls the host's `{}`", function.name),
        (ExprKind::Call(function, _), _) if !function.is_inlined() => {
            format!("`{}` is large, and uses a list or text", function.header.name)
        }
        (_, Type::Text) => "it uses text".into(),
        (ExprKind::Builtin(builtin, _), ty)
            if ty.is_scalar() && !matches!(builtin.body, Body::Math(_)) =>
        {
            format!("`{}` has no kernel", builtin.name)
        }
        _ => "it uses a list".into(),
    };
    inner.or_else(|| (for_many && !expr.cost.in_lanes).then(own))
}
