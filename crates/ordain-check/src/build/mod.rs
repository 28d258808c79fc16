//! Builds the nodes of the typed tree. The builder folds operations on literals, and adds the
//! roundings and tolerances that make arithmetic match exact decimal arithmetic. It resolves no
//! names and reads no syntax trees.

mod cancellation;
mod chain;
mod curve;
mod exact;
mod index;
mod locals;
mod payments;
mod stores;
mod tolerance;

pub use chain::Run;
pub(crate) use locals::Locals;
pub(crate) use payments::{EventPayments, FiredPayments};

use std::sync::Arc;

use ordain_builtins::{Arith, Body, Builtin, Compare, Datum, NONE, display_number, table};
use ordain_syntax::{Reporter, Span};

use crate::tree::{Access, Expr, ExprKind, Local, Origin, Reason, Switch};
use crate::{FieldId, KindId, Schema, Type};

/// Text of this many bytes or more is not constant-folded. It is concatenated at run time, where
/// the work limit applies.
const LONGEST_FOLDED_TEXT: usize = 1000;

/// The greatest nesting depth of lists, which keeps every recursion over a value shallow.
const MOST_LIST_DEPTH: u32 = 32;

/// A folded literal keeps the expression that it came from (its origin), for explanations. Origins
/// nest only to this depth, so that a long chain of operators does not make a deep tree.
const MOST_ORIGIN_DEPTH: u32 = 48;

/// Makes the nodes of one declaration.
pub struct Builder<'a> {
    pub(crate) reporter: &'a mut Reporter,
    pub(crate) schema: &'a Schema,
    pub(crate) locals: &'a mut Locals,
    /// The greatest allowed height of an expression tree, including the functions that it calls.
    pub(crate) most_depth: u32,
    /// Whether results are rounded to match exact decimal arithmetic. A formula dialect may use
    /// plain floating point instead.
    pub(crate) is_decimal: bool,
}

/// Returns a placeholder for an expression whose error has already been reported.
pub fn invalid(span: Span) -> Expr {
    literal(Datum::default(), Type::Error, span)
}

pub fn literal(value: Datum, ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Literal(value), ty, span)
}

pub fn number(number: f64, span: Span) -> Expr {
    literal(Datum::Number(number), Type::Number, span)
}

pub fn globals(span: Span) -> Expr {
    literal(Datum::Word(0), Type::Entity(KindId::GLOBALS), span)
}

/// Returns the arguments of `place`, if it is a call of `loc`.
fn coordinates(place: &Expr) -> Option<&[Expr]> {
    let ExprKind::Builtin(builtin, args) = &place.kind else { return None };
    (builtin.name == "loc" && args.len() == 2).then_some(args)
}

impl Builder<'_> {
    /// Allocates a new local variable.
    pub fn fresh(&mut self) -> Local {
        self.locals.fresh()
    }

    /// Converts a bool to a number: 1 for true and 0 for false.
    pub fn bool_to_number(&mut self, truth: Expr) -> Expr {
        let span = truth.span;
        self.choice(truth, number(1.0, span), number(0.0, span), Type::Number, span)
    }

    /// Builds the test `value != 0`.
    pub fn is_nonzero(&mut self, value: Expr) -> Expr {
        let span = value.span;
        self.compare(Compare::Ne, value, number(0.0, span), span)
    }

    pub fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        let expr = Expr::new(kind, ty, span);
        if expr.cost.depth > self.most_depth {
            self.too_deep(span);
        } else if expr.ty.depth() > MOST_LIST_DEPTH {
            self.reporter.error(
                span,
                "limit",
                format!("lists nest more than {MOST_LIST_DEPTH} levels deep"),
            );
        } else {
            return expr;
        }
        invalid(span)
    }

    pub fn too_deep(&mut self, span: Span) {
        let message =
            format!("with all that it calls, this nests more than {} levels deep", self.most_depth);
        self.reporter
            .error(span, "limit", message)
            .hint("flatten it, or raise `nesting` under [limits] in ordain.toml");
    }

    pub fn read(&mut self, entity: Expr, field: FieldId, span: Span) -> Expr {
        let (ty, places) = (self.schema[field].ty.clone(), self.schema[field].constraint.places);
        Expr { places, ..self.node(ExprKind::Field(Box::new(entity), field), ty, span) }
    }

    /// Builds a read of a set, list or keyed field. `args[0]` is the entity that has the field.
    pub fn access(&mut self, access: Access, field: FieldId, args: Vec<Expr>, span: Span) -> Expr {
        let declared = &self.schema[field];
        let (ty, places) = match access {
            Access::Count => (Type::Number, Some(0)),
            Access::Contains => (Type::Bool, None),
            Access::Total(_) => (Type::Number, None),
            Access::Element | Access::Key => {
                (declared.element_type().clone(), declared.constraint.places)
            }
            Access::AllKeys => (Type::list(declared.ty.clone()), declared.constraint.places),
        };
        Expr { places, ..self.node(ExprKind::Access(access, field, args), ty, span) }
    }

    /// Builds a `pick` from a set or a list of entities, which reads only the element that it draws.
    pub fn drawn_element(&mut self, owner: Expr, field: FieldId, key: Expr, span: Span) -> Expr {
        self.shared(owner, |build, owner| {
            let count = build.access(Access::Count, field, vec![owner.clone()], span);
            let place = build.math(&table::DIE, [key, count.clone()], &[], span);
            let index = build.arith(Arith::Sub, place, number(1.0, span), span);
            let drawn = build.access(Access::Element, field, vec![owner, index], span);
            let (ty, is_empty) =
                (drawn.ty.clone(), build.compare(Compare::Eq, count, number(0.0, span), span));
            build.choice(is_empty, literal(Datum::Word(NONE), ty.clone(), span), drawn, ty, span)
        })
    }

    pub fn reason(&mut self, condition: Expr, reason: Reason, span: Span) -> Expr {
        self.node(ExprKind::Reason(Box::new(condition), Arc::new(reason)), Type::Bool, span)
    }

    pub fn switch(&mut self, switch: Switch, ty: Type, span: Span) -> Expr {
        self.node(ExprKind::Switch(Arc::new(switch)), ty, span)
    }

    /// Builds a `let` expression, which evaluates `bindings` and then `body`.
    pub fn after(&mut self, bindings: Vec<(Local, Expr)>, body: Expr, span: Span) -> Expr {
        let ty = body.ty.clone();
        self.node(ExprKind::Let(bindings, Box::new(body)), ty, span)
    }

    /// Returns a literal if constant folding found a `value`, and otherwise a node of `kind`.
    fn folded(&mut self, value: Option<Datum>, kind: ExprKind, ty: Type, span: Span) -> Expr {
        let Some(value) = value else { return self.node(kind, ty, span) };
        let mut depth = 1;
        kind.each_child(&mut |part| {
            depth = depth.max(part.origin.as_ref().map_or(0, |origin| origin.depth + 1))
        });
        let origin = (depth <= MOST_ORIGIN_DEPTH).then(|| Arc::new(Origin { kind, depth }));
        Expr { origin, ..literal(value, ty, span) }
    }

    /// Builds a plain floating-point operation, folded if both operands are literals. An operation
    /// that would fault is left until run time, because its branch may never be taken.
    pub fn arith(&mut self, op: Arith, a: Expr, b: Expr, span: Span) -> Expr {
        let value = a.number().zip(b.number()).and_then(|(a, b)| op.checked(a, b).ok());
        self.folded(
            value.map(Datum::Number),
            ExprKind::Arith(op, Box::new([a, b])),
            Type::Number,
            span,
        )
    }

    pub fn compare(&mut self, op: Compare, a: Expr, b: Expr, span: Span) -> Expr {
        let value = a.literal().zip(b.literal()).map(|(a, b)| op.holds(a, b).into());
        self.folded(value, ExprKind::Compare(op, Box::new([a, b])), Type::Bool, span)
    }

    pub fn not(&mut self, condition: Expr, span: Span) -> Expr {
        let value = condition.literal().map(|truth| (truth.word() == 0).into());
        self.folded(value, ExprKind::Not(Box::new(condition)), Type::Bool, span)
    }

    /// Joins conditions with `and` if `all` is true, and otherwise with `or`. Both are associative,
    /// so the tree is built balanced to keep it shallow.
    pub fn junction(&mut self, all: bool, mut conditions: Vec<Expr>, span: Span) -> Expr {
        if conditions.len() < 2 {
            return conditions.pop().unwrap_or_else(|| literal(all.into(), Type::Bool, span));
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

    pub fn choice(&mut self, condition: Expr, a: Expr, b: Expr, ty: Type, span: Span) -> Expr {
        let value = match (condition.literal(), a.literal(), b.literal()) {
            (Some(truth), Some(a), Some(b)) if ty != Type::Text => {
                Some(if truth.word() == 1 { a } else { b }.clone())
            }
            _ => None,
        };
        self.folded(value, ExprKind::If(Box::new([condition, a, b])), ty, span)
    }

    pub fn builtin(
        &mut self,
        builtin: &'static Builtin,
        args: Vec<Expr>,
        ty: Type,
        span: Span,
    ) -> Expr {
        if builtin.name == "distance"
            && let [Some(from), Some(to)] = args.iter().map(coordinates).collect::<Vec<_>>()[..]
        {
            return self.builtin(&table::HEX_STEPS, [from, to].concat(), ty, span);
        }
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

    pub fn template(&mut self, parts: Vec<Expr>, span: Span) -> Expr {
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

    /// Passes `build` an expression for `value` that it may use many times. Unless `value` is
    /// trivial, it is bound to a variable so that it is evaluated only once.
    pub fn shared(&mut self, value: Expr, build: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        if value.cost.size <= 2 {
            return build(self, value);
        }
        let local = self.locals.fresh();
        let body = build(self, value.read_from(local));
        let (ty, span) = (body.ty.clone(), body.span);
        self.node(ExprKind::Let(vec![(local, value)], Box::new(body)), ty, span)
    }
}
