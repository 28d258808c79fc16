//! Binary operators.

use ordain_builtins::{Arith, Compare, Datum, NONE, table};
use ordain_syntax::Span;
use ordain_syntax::ast::{self, BinaryOp as Op};

use crate::bodies::BodyChecker;
use crate::build::{self, Run};
use crate::tree::{ABSENT, Expr, ExprKind};
use crate::{Repr, Type, lints};

/// `x in [a, b]` with at most this many literals becomes comparisons, which can be vectorised.
const MOST_COMPARED: usize = 32;

impl BodyChecker<'_> {
    pub fn chain(&mut self, first: &ast::Expr, rest: &[(Op, ast::Expr)], span: Span) -> Expr {
        if let Some(all) =
            [Op::Or, Op::And].iter().position(|wanted| rest.iter().all(|(op, _)| op == wanted))
        {
            let operands = std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand));
            let conditions = operands.map(|operand| self.expect(operand, &Type::Bool)).collect();
            return Expr { span, ..self.build().junction(all == 1, conditions, span) };
        }
        let mut run = Run::default();
        let mut left = self.maybe(first);
        for (op, right) in rest {
            let so_far = first.span.to(right.span);
            left = self.binary(*op, left, right, so_far);
            left = self.build().lengthen(&mut run, left);
        }
        self.build().end_run(run, left, span)
    }

    fn binary(&mut self, op: Op, left: Expr, right: &ast::Expr, span: Span) -> Expr {
        let arith = match op {
            Op::Eq => return self.equality(Compare::Eq, left, right, span),
            Op::Ne => return self.equality(Compare::Ne, left, right, span),
            Op::Lt => return self.ordering(Compare::Lt, left, right, span),
            Op::Le => return self.ordering(Compare::Le, left, right, span),
            Op::Gt => return self.ordering(Compare::Gt, left, right, span),
            Op::Ge => return self.ordering(Compare::Ge, left, right, span),
            Op::In => return self.membership(left, right, span),
            Op::NotIn => {
                let is_in = self.membership(left, right, span);
                return self.build().not(is_in, span);
            }
            Op::And | Op::Or | Op::Xor => {
                let (a, b) = self.operands(left, right, &Type::Bool);
                return self.build().logic(op, a, b, span);
            }
            Op::Range => {
                let (low, high) = self.operands(left, right, &Type::Number);
                return self.build().range(low, high, span);
            }
            Op::Add => return self.addition(left, right, span),
            Op::Sub => Arith::Sub,
            Op::Mul => Arith::Mul,
            Op::Div => Arith::Div,
            Op::Rem => Arith::Rem,
            Op::Pow => Arith::Pow,
        };
        let (a, b) = self.operands(left, right, &Type::Number);
        self.build().operate(arith, a, b, span)
    }

    fn operands(&mut self, left: Expr, right: &ast::Expr, wanted: &Type) -> (Expr, Expr) {
        let left = self.found(left);
        (self.coerce(left, wanted), self.expect(right, wanted))
    }

    /// Coerces both operands to a common type.
    fn alike(&mut self, a: Expr, b: Expr) -> (Expr, Expr) {
        let (a, b) = (self.found(a), self.found(b));
        let ty = self.common_type([&a, &b]);
        (self.coerce_keys(a, &ty, ABSENT), self.coerce_keys(b, &ty, ABSENT))
    }

    fn addition(&mut self, left: Expr, right: &ast::Expr, span: Span) -> Expr {
        let (a, b) = (self.found(left), self.expr(right));
        match &a.ty {
            Type::Error => a,
            Type::Text => {
                let b = self.coerce(b, &Type::Text);
                self.build().template(vec![a, b], span)
            }
            Type::List(_) => {
                let ty = self.common_type([&a, &b]);
                let lists = vec![self.coerce(a, &ty), self.coerce(b, &ty)];
                self.build().builtin(&table::JOIN_LISTS, lists, ty, span)
            }
            Type::Number
            | Type::Bool
            | Type::Loc
            | Type::Record(_)
            | Type::Mixed
            | Type::Any
            | Type::Enum(_)
            | Type::Entity(_)
            | Type::Maybe(_)
            | Type::None
            | Type::Nothing => {
                let (a, b) = (self.coerce(a, &Type::Number), self.coerce(b, &Type::Number));
                self.build().operate(Arith::Add, a, b, span)
            }
        }
    }

    fn equality(&mut self, op: Compare, left: Expr, right: &ast::Expr, span: Span) -> Expr {
        let right = self.maybe(right);
        let (a, b) = match (&left.ty, &right.ty) {
            (Type::Maybe(_), Type::None) => return self.compare_with_none(op, left, span),
            (Type::None, Type::Maybe(_)) => return self.compare_with_none(op, right, span),
            _ => self.alike(left, right),
        };
        lints::self_comparison(
            &mut self.session.lint_context(&self.symbols.schema),
            [&a, &b],
            span,
        );
        self.mention_keys(&a, &b);
        self.mention_keys(&b, &a);
        self.build().judge(op, a, b, span)
    }

    /// Tests whether a search has found anything.
    fn compare_with_none(&mut self, op: Compare, search: Expr, span: Span) -> Expr {
        let member = search.args_of(&table::OPTIONAL).map(|args| args[0].clone());
        let nothing = build::literal(Datum::List(Default::default()), search.ty.clone(), span);
        let of_lists = self.build().compare(op, nothing, search, span);
        let Some(member) = member else { return of_lists };
        let none = build::literal(Datum::Word(NONE), Type::None, span);
        self.build().compare(op, none, member, span).explained_as(of_lists)
    }

    fn ordering(&mut self, op: Compare, left: Expr, right: &ast::Expr, span: Span) -> Expr {
        let (left, right) = (self.found(left), self.expr(right));
        if !matches!(
            left.ty,
            Type::Number | Type::Text | Type::Enum(_) | Type::Nothing | Type::Error
        ) {
            let message = format!(
                "expected a number to compare, found {}",
                left.ty.describe(&self.symbols.schema)
            );
            let mut report = self.session.error(left.span, "type-mismatch", message);
            if left.ty == Type::Bool && right.ty == Type::Number {
                report.hint("comparisons do not chain: write `a < x and x < b`, or `x in a..b`");
            }
            return build::invalid(span);
        }
        let (a, b) = self.alike(left, right);
        self.build().judge(op, a, b, span)
    }

    fn membership(&mut self, left: Expr, right: &ast::Expr, span: Span) -> Expr {
        let value = self.found(left);
        if let ast::ExprKind::Chain(low, rest) = &right.kind
            && let [(Op::Range, high)] = &rest[..]
        {
            let value = self.coerce(value, &Type::Number);
            let bounds = [
                (Compare::Ge, self.expect(low, &Type::Number)),
                (Compare::Le, self.expect(high, &Type::Number)),
            ];
            return self.build().comparisons(true, value, bounds.into(), span);
        }
        let list = match (&value.ty, &right.kind) {
            (Type::Entity(_), ast::ExprKind::List(items))
                if items.iter().any(|item| matches!(item.kind, ast::ExprKind::None)) =>
            {
                self.expect_keys(right, &Type::list(value.ty.clone()), ABSENT)
            }
            _ => self.expr(right),
        };
        if matches!(list.ty, Type::Error | Type::Nothing) {
            return build::invalid(span);
        }
        let Type::List(element) = &list.ty else {
            let message = format!(
                "expected a list or a range after `in`, found {}",
                list.ty.describe(&self.symbols.schema)
            );
            self.session
                .error(list.span, "type-mismatch", message)
                .hint("to search text, write `contains(text, part)`");
            return build::invalid(span);
        };
        let element =
            if self.can_coerce(&value, element) { Type::clone(element) } else { value.ty.clone() };
        let value = self.coerce_keys(value, &element, ABSENT);
        self.mention_keys(&value, &list);
        // The reasons of conditions in a list are not those of the test.
        let are_words = element.repr() == Repr::Word && element != Type::Bool;
        let are_few = |items: &[Expr]| {
            (1..=MOST_COMPARED).contains(&items.len())
                && (are_words || items.iter().all(|item| item.literal().is_some()))
        };
        let written_out = matches!(&list.kind, ExprKind::List(items) if are_few(&items.exprs));
        match self.coerce_keys(list, &Type::list(element), ABSENT) {
            Expr { kind: ExprKind::List(items), .. } if written_out => {
                self.build().is_one_of(value, items.exprs, span)
            }
            list => self.contains(value, list, span),
        }
    }
}
