//! Says which statements leave the batch path, and why.

use std::collections::BTreeSet;

use ordain_builtins::Body;
use ordain_syntax::{Diagnostic, Source, Span, with_stack};

use crate::Type;
use crate::tree::{self, Effect, Expr, ExprKind, Stmt, StmtKind};

/// A note for each statement of an effect, or of those that it calls, of which a part runs one row
/// at a time where there may be many. `is_crowded` says that the effect itself runs for many.
pub fn row_by_row(effect: &Effect, is_crowded: bool) -> Vec<Diagnostic> {
    let mut survey = Survey::default();
    survey.block(&effect.header.file, &effect.body, is_crowded);
    survey.notes
}

#[derive(Default)]
struct Survey {
    notes: Vec<Diagnostic>,
    seen: BTreeSet<(usize, bool)>,
}

impl Survey {
    fn note(&mut self, file: &Source, span: Span, why: &str) {
        self.notes.push(Diagnostic::warning("row-by-row", why).at(file, span.range()));
    }

    fn block(&mut self, file: &Source, block: &[Stmt], is_crowded: bool) {
        for stmt in block {
            let scope = if let StmtKind::Scope(scope) = &stmt.kind { Some(scope) } else { None };
            if scope.is_some_and(|scope| scope.one_by_one) {
                self.note(file, stmt.span, "`one by one` runs its body for one row at a time");
                continue;
            }
            let spreads = scope.is_some_and(|scope| {
                matches!(scope.selection.source, tree::Source::Entities(_) | tree::Source::List(_))
            });
            let source = scope.iter().flat_map(|scope| scope.selection.source.exprs()).count();
            let exprs = stmt.exprs().into_iter().enumerate();
            if let Some(why) = exprs
                .into_iter()
                .find_map(|(at, expr)| reason(expr, is_crowded || (spreads && at >= source)))
            {
                self.note(file, stmt.span, &why);
            }
            with_stack(|| match &stmt.kind {
                StmtKind::Call(effect, _) if self.seen.insert((effect.index, is_crowded)) => {
                    self.block(&effect.header.file, &effect.body, is_crowded)
                }
                _ => stmt
                    .blocks()
                    .into_iter()
                    .for_each(|block| self.block(file, block, is_crowded || spreads)),
            });
        }
    }
}

/// The first reason that a part which runs for many rows has no kernel.
fn reason(expr: &Expr, is_crowded: bool) -> Option<String> {
    if expr.cost.is_plain {
        return None;
    }
    let mut inner = None;
    with_stack(|| match &expr.kind {
        ExprKind::Aggregate(aggregate) if aggregate.runs_in_lanes() => {
            inner = aggregate.per_element().find_map(|part| reason(part, true))
        }
        ExprKind::Aggregate(aggregate)
            if matches!(aggregate.selection.source, tree::Source::Entities(_)) =>
        {
            inner =
                Some("it makes a list of entities, or gives a list or text to an aggregate".into());
        }
        ExprKind::Call(function, _) if function.is_inlined() => {
            inner = reason(&function.body, is_crowded)
                .map(|why| format!("{why}, in `{}`", function.header.name));
        }
        kind => {
            kind.each_child(&mut |part| inner = inner.take().or_else(|| reason(part, is_crowded)))
        }
    });
    let own = || match (&expr.kind, &expr.ty) {
        (ExprKind::Extern(function, _), _) => format!("it calls the host's `{}`", function.name),
        (ExprKind::Call(function, _), _) if !function.is_inlined() => {
            format!("`{}` is too large to be inlined", function.header.name)
        }
        (_, Type::Text) => "it uses text".into(),
        (ExprKind::Builtin(builtin, _), ty)
            if ty.is_scalar() && !matches!(builtin.body, Body::Math(_)) =>
        {
            format!("`{}` has no kernel", builtin.name)
        }
        _ => "it uses a list".into(),
    };
    inner.or_else(|| (is_crowded && !expr.cost.in_lanes).then(own))
}
