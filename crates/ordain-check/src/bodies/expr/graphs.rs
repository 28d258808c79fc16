//! The graph searches `reach`, `walk` and `path`. Each is an aggregate over the list of start
//! entities, and its element variable is bound in turn to every entity that the search visits.

use ordain_builtins::{Builtin, Fold};
use ordain_syntax::{Span, ast};

use crate::bodies::BodyChecker;
use crate::tree::{Expr, ExprKind, Source};
use crate::{Type, build};

impl BodyChecker<'_> {
    pub fn search(
        &mut self,
        fold: Fold,
        overloads: &[&Builtin],
        args: &[ast::Expr],
        span: Span,
    ) -> Expr {
        if !overloads.iter().any(|builtin| builtin.takes(args.len())) {
            self.wrong_count(overloads, args.len(), span);
            return self.scoped(|checker| {
                checker.open_unknown(None);
                checker.skip_call(args, span)
            });
        }
        let starts = self.expr(&args[0]);
        let ty = starts.ty.element().unwrap_or(&starts.ty).clone();
        let is_sound = ty.kind().is_some();
        if !is_sound && ty != Type::Error {
            let message = format!(
                "a search starts at an entity or a list of them, not at {}",
                starts.ty.describe(&self.symbols.schema)
            );
            self.session
                .error(starts.span, "type-mismatch", message)
                .hint("name one by its kind and its key: `Tech[\"Wheel\"]`");
        }
        let ty = if is_sound { ty } else { Type::Error };
        let starts = match starts.ty.element() {
            Some(_) => starts,
            None => self.build().node(
                ExprKind::list(vec![starts]),
                Type::list(ty.clone()),
                args[0].span,
            ),
        };
        // The end of a path and the limit of steps are computed once, outside the search.
        let (outer, next, cost) = match (fold, args) {
            (Fold::Path, [_, to, next, cost @ ..]) => {
                (Some(self.expect(to, &ty)), next, cost.first())
            }
            (_, [_, next, steps]) => (Some(self.expect_count(steps)), next, None),
            _ => (None, &args[1], None),
        };
        let (selection, terms) = self.scoped(|checker| {
            let selection = checker.open(None, ty.clone(), Source::List(starts), None);
            let next = checker.expr(next);
            let wanted =
                if next.ty.element().is_some() { Type::list(ty.clone()) } else { ty.clone() };
            let next = checker.coerce(next, &wanted);
            let cost = cost.map(|cost| checker.expect(cost, &Type::Number));
            (selection, std::iter::once(next).chain(cost).collect())
        });
        if is_sound {
            self.aggregate(fold, selection, terms, outer, span)
        } else {
            build::invalid(span)
        }
    }
}
