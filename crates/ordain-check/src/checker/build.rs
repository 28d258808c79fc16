//! Makes typed nodes, computing at once those whose operands are literals.

use std::sync::Arc;

use ordain_builtins::{Arith, Body, Builtin, Compare, Datum, display_number};
use ordain_syntax::Span;

use super::Checker;
use crate::tree::{Expr, ExprKind, Origin};
use crate::{FieldId, KindId, Type};

/// Longer text is joined when it runs, where the work limit sees it.
const LONGEST_FOLDED_TEXT: usize = 1000;

/// Lists nest no deeper, which keeps every recursion over a value shallow.
const MOST_LIST_DEPTH: u32 = 32;

/// A computed literal remembers its origin to this depth, which keeps a long chain shallow.
const MOST_ORIGIN_DEPTH: u32 = 48;

impl Checker<'_> {
    /// Stands for an expression whose mistake has been reported.
    pub(super) fn invalid(span: Span) -> Expr {
        Self::literal(Datum::default(), Type::Error, span)
    }

    pub(super) fn literal(value: Datum, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::Literal(value), ty, span)
    }

    pub(super) fn number(number: f64, span: Span) -> Expr {
        Self::literal(Datum::Number(number), Type::Number, span)
    }

    pub(super) fn globals(span: Span) -> Expr {
        Self::literal(Datum::Word(0), Type::Entity(KindId::GLOBALS), span)
    }

    pub(super) fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        let expr = Expr::new(kind, ty, span);
        if expr.cost.depth > self.limits.depth() {
            self.too_deep(span);
        } else if expr.ty.depth() > MOST_LIST_DEPTH {
            self.error(
                span,
                "limit",
                format!("lists nest more than {MOST_LIST_DEPTH} levels deep"),
            );
        } else {
            return expr;
        }
        Self::invalid(span)
    }

    pub(super) fn too_deep(&mut self, span: Span) {
        let message = format!(
            "with all that it calls, this nests more than {} levels deep",
            self.limits.depth()
        );
        self.error(span, "limit", message)
            .hint("flatten it, or raise `nesting` under [limits] in ordain.toml");
    }

    pub(super) fn read(&mut self, entity: Expr, field: FieldId, span: Span) -> Expr {
        let (ty, places) = (self.schema[field].ty.clone(), self.schema[field].constraint.places);
        Expr { places, ..self.node(ExprKind::Field(Box::new(entity), field), ty, span) }
    }

    /// The node, or else the value that it is known to have.
    fn folded(&mut self, value: Option<Datum>, kind: ExprKind, ty: Type, span: Span) -> Expr {
        let Some(value) = value else { return self.node(kind, ty, span) };
        let mut depth = 1;
        kind.each_child(&mut |part| {
            depth = depth.max(part.origin.as_ref().map_or(0, |origin| origin.depth + 1))
        });
        let origin = (depth <= MOST_ORIGIN_DEPTH).then(|| Arc::new(Origin { kind, depth }));
        Expr { origin, ..Self::literal(value, ty, span) }
    }

    /// A fault is left for the run, as its branch may never be taken.
    pub(super) fn arith(&mut self, op: Arith, a: Expr, b: Expr, span: Span) -> Expr {
        let value = a.number().zip(b.number()).and_then(|(a, b)| op.checked(a, b).ok());
        self.folded(
            value.map(Datum::Number),
            ExprKind::Arith(op, Box::new([a, b])),
            Type::Number,
            span,
        )
    }

    pub(super) fn compare(&mut self, op: Compare, a: Expr, b: Expr, span: Span) -> Expr {
        let value = a.literal().zip(b.literal()).map(|(a, b)| op.holds(a, b).into());
        self.folded(value, ExprKind::Compare(op, Box::new([a, b])), Type::Bool, span)
    }

    pub(super) fn not(&mut self, condition: Expr, span: Span) -> Expr {
        let value = condition.literal().map(|truth| (truth.word() == 0).into());
        self.folded(value, ExprKind::Not(Box::new(condition)), Type::Bool, span)
    }

    /// Joins conditions with `and` or `or`. Grouping changes neither, so the tree is kept balanced.
    pub(super) fn junction(&mut self, all: bool, mut conditions: Vec<Expr>, span: Span) -> Expr {
        if conditions.len() < 2 {
            return conditions.pop().unwrap_or_else(|| Self::literal(all.into(), Type::Bool, span));
        }
        let later = conditions.split_off(conditions.len().div_ceil(2));
        let (a, b) = (self.junction(all, conditions, span), self.junction(all, later, span));
        let span = a.span.to(b.span);
        let value = a
            .literal()
            .zip(b.literal())
            .map(|(a, b)| if (a.word() == 1) == all { b } else { a }.clone());
        let kind = if all { ExprKind::And } else { ExprKind::Or };
        self.folded(value, kind(Box::new([a, b])), Type::Bool, span)
    }

    pub(super) fn choice(
        &mut self,
        condition: Expr,
        a: Expr,
        b: Expr,
        ty: Type,
        span: Span,
    ) -> Expr {
        let value = match (condition.literal(), a.literal(), b.literal()) {
            (Some(truth), Some(a), Some(b)) if ty != Type::Text => {
                Some(if truth.word() == 1 { a } else { b }.clone())
            }
            _ => None,
        };
        self.folded(value, ExprKind::If(Box::new([condition, a, b])), ty, span)
    }

    pub(super) fn builtin(
        &mut self,
        builtin: &'static Builtin,
        args: Vec<Expr>,
        ty: Type,
        span: Span,
    ) -> Expr {
        let value = match builtin.body {
            Body::Math(math) => args
                .iter()
                .map(Expr::number)
                .collect::<Option<Vec<_>>>()
                .and_then(|args| math.checked(&args).ok()),
            _ => None,
        };
        self.folded(value.map(Datum::Number), ExprKind::Builtin(builtin, args), ty, span)
    }

    pub(super) fn template(&mut self, parts: Vec<Expr>, span: Span) -> Expr {
        let mut parts: Vec<_> = parts.into_iter().map(|part| self.cancelled(part)).collect();
        parts.retain(|part| !matches!(part.literal(), Some(Datum::Text(text)) if text.is_empty()));
        let pieces = parts.iter().map(|part| match part.literal()? {
            Datum::Number(number) => Some(display_number(*number)),
            Datum::Text(text) if text.len() < LONGEST_FOLDED_TEXT => Some(text.to_string()),
            _ => None,
        });
        let text =
            pieces.collect::<Option<String>>().filter(|text| text.len() < LONGEST_FOLDED_TEXT);
        self.folded(
            text.map(|text| text.as_str().into()),
            ExprKind::Template(parts),
            Type::Text,
            span,
        )
    }

    /// Lets `build` use a value many times, while it is computed once.
    pub(super) fn shared(
        &mut self,
        value: Expr,
        build: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        if value.cost.size <= 2 {
            return build(self, value);
        }
        let local = self.env.fresh();
        let body = build(self, value.read_from(local));
        let (ty, span) = (body.ty.clone(), body.span);
        self.node(ExprKind::Let(vec![(local, value)], Box::new(body)), ty, span)
    }
}
