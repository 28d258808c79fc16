//! Lowers `if` and `switch`, which run only the arguments that they need.

use ordain_builtins::Datum;
use ordain_check::tree::{Expr, Mark};
use ordain_check::{Type, build};
use ordain_syntax::Span;

use super::name::Scope;
use super::{Lowered, Lowering, either};
use crate::silvertree::ast::{self, Op};

impl Lowering<'_, '_> {
    pub fn conditional(&mut self, args: &[ast::Expr], span: Span, scope: &Scope) -> Lowered {
        self.first_match(args, span, scope, |_, condition| condition)
    }

    pub fn switch(&mut self, args: &[ast::Expr], span: Span, scope: &Scope) -> Lowered {
        let (subject, _) = self.expr(&args[0], scope);
        let (subject, local) = (self.any(subject), self.checker.build().fresh());
        let stand_in = subject.read_from(local).marked(Mark::Hidden);
        let (value, expected) = self.first_match(&args[1..], span, scope, |this, key| {
            let span = key.span;
            this.binary(Op::Eq, stand_in.clone(), key, span)
        });
        (self.checker.build().after(vec![(local, subject)], value, span), expected)
    }

    /// Lowers pairs of a case and its value, and an optional default. `test` makes a condition of a
    /// case.
    fn first_match(
        &mut self,
        args: &[ast::Expr],
        span: Span,
        scope: &Scope,
        test: impl Fn(&mut Self, Expr) -> Expr,
    ) -> Lowered {
        let (pairs, default) = args.as_chunks();
        let mut arms = Vec::new();
        for [case, value] in pairs {
            let (case, _) = self.expr(case, scope);
            arms.push((test(self, case), self.expr(value, scope)));
        }
        let mut rest = match default.first() {
            Some(default) => self.expr(default, scope),
            None => (build::literal(Datum::NULL, Type::Any, span), Type::Any),
        };
        for (condition, (value, expected)) in arms.into_iter().rev() {
            rest = (self.choice(condition, value, rest.0, span), either(expected, rest.1));
        }
        rest
    }
}
