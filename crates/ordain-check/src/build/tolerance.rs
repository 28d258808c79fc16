//! Decisions about numbers: comparisons, roundings and counts. One about a number whose places are
//! unknown disregards an error in its last digits.

use ordain_builtins::table::paper;
use ordain_builtins::tolerance::{MOST_SLACK, TOLERANCE};
use ordain_builtins::{Arith, Builtin, Cleanup, Compare, decimal};
use ordain_syntax::Span;

use crate::Type;
use crate::build::{self, Builder};
use crate::tree::{Expr, places};

impl Builder<'_> {
    /// Whether a value is, or holds, a number that may have an error in its last digits.
    pub fn is_inexact(&self, value: &Expr) -> bool {
        value.places.is_none() && value.ty.holds_numbers() && self.is_decimal
    }

    /// A comparison as rules mean it.
    pub fn judge(&mut self, op: Compare, a: Expr, b: Expr, span: Span) -> Expr {
        if !self.is_inexact(&a) && !self.is_inexact(&b) {
            return self.compare(op, a, b, span);
        }
        if a.ty != Type::Number || b.ty != Type::Number {
            let are_equal = self.builtin(&paper::ARE_NEAR, vec![a, b], Type::Bool, span);
            return if op == Compare::Eq { are_equal } else { self.not(are_equal, span) };
        }
        let (a, b) = (self.cancelled(a), self.cancelled(b));
        let is_less = match op {
            // Zero has no slack.
            _ if a.number() == Some(0.0) || b.number() == Some(0.0) => {
                return self.compare(op, a, b, span);
            }
            Compare::Eq | Compare::Ne => return self.near_equality(op, a, b, span),
            Compare::Lt | Compare::Ge => true,
            Compare::Gt | Compare::Le => false,
        };
        // Shifting a constant costs nothing when the rules run.
        let (a, b) = (a.unrounded(), b.unrounded());
        if a.number().is_some() && b.number().is_none() {
            let a = self.math(if is_less { &paper::ABOVE } else { &paper::BELOW }, [a], &[], span);
            return self.compare(op, a, b, span);
        }
        let b = self.math(if is_less { &paper::BELOW } else { &paper::ABOVE }, [b], &[], span);
        self.compare(op, a, b, span)
    }

    /// Where one side is exact, the other is rounded to its places, so that an index can find it.
    fn near_equality(&mut self, op: Compare, a: Expr, b: Expr, span: Span) -> Expr {
        let places = |side: &Expr| side.places.filter(|_| side.number().is_none());
        let (a, b) = match (places(&a), places(&b)) {
            (Some(places), _) => (a, self.nearest(b, places)),
            (_, Some(places)) => (self.nearest(a, places), b),
            (None, None) => {
                let sides = if a.number().is_some() { [b, a] } else { [a, b] };
                (self.math(&paper::IS_NEAR, sides, &[], span), build::number(1.0, span))
            }
        };
        self.compare(op, a, b, span)
    }

    /// The decimal with so many places that the value counts as equal to, or else the value.
    pub fn nearest(&mut self, value: Expr, places: u8) -> Expr {
        if !self.is_inexact(&value) {
            return value;
        }
        let (span, value) = (value.span, self.cancelled(value));
        self.math(&paper::NEAREST, [value], &[decimal::scale_of(places)], span)
    }

    /// A number that is going to be used as a whole one: an index, a count or a number of ticks.
    pub fn as_count(&mut self, value: Expr) -> Expr {
        self.nearest(value, 0)
    }

    /// A call of a built-in, with tolerance wherever it takes a decision about a number.
    pub fn tolerant_call(
        &mut self,
        builtin: &'static Builtin,
        mut args: Vec<Expr>,
        ty: Type,
        span: Span,
    ) -> Expr {
        if builtin.compares_items {
            let is_exact = places::most(&args).is_some();
            args.push(build::literal(is_exact.into(), Type::Bool, span));
        }
        let args = args.into_iter().enumerate().map(|(at, arg)| match (builtin.name, at) {
            ("element" | "substring" | "round" | "fixed" | "plusminus", 1..) => self.as_count(arg),
            _ => arg,
        });
        let mut args: Vec<_> = args.collect();
        if builtin.draws || !args.first().is_some_and(|first| self.is_inexact(first)) {
            return self.builtin(builtin, args, ty, span);
        }
        let first = args.remove(0);
        let first = match (builtin.name, &args[..]) {
            ("floor", []) => self.shifted(&paper::ABOVE, first, &[]),
            ("ceil", []) => self.shifted(&paper::BELOW, first, &[]),
            ("trunc", []) => self.shifted(&paper::AWAY, first, &[TOLERANCE, MOST_SLACK]),
            ("round", []) => self.shifted(&paper::AWAY, first, &[TOLERANCE, Cleanup::MOST_UNITS]),
            ("sign", []) => self.cancelled(first),
            // A difference that is 0 on paper must not fault for being just below it.
            ("sqrt", []) => self.named(first),
            ("round", [places]) => {
                return self.math(&paper::NEAR_ROUND, [first, places.clone()], &[], span);
            }
            ("fixed", [places]) => {
                // `fixed` itself says what is wrong with places that are out of its range.
                let most = build::number(decimal::MOST_KNOWN_PLACES.into(), span);
                let places = self.math(&ordain_builtins::table::ROUND, [places.clone()], &[], span);
                let places = self.arith(Arith::Min, places, most, span);
                let places = self.arith(Arith::Max, places, build::number(0.0, span), span);
                self.math(&paper::NEAR_ROUND, [first, places], &[], span)
            }
            _ => first,
        };
        args.insert(0, first);
        self.builtin(builtin, args, ty, span)
    }

    fn shifted(&mut self, shift: &'static Builtin, value: Expr, constants: &[f64]) -> Expr {
        let (span, value) = (value.span, self.cancelled(value));
        self.math(shift, [value], constants, span)
    }

    /// `low..high`, as a list.
    pub fn range(&mut self, low: Expr, mut high: Expr, span: Span) -> Expr {
        if self.is_inexact(&low) || self.is_inexact(&high) {
            high = self.shifted(&paper::ABOVE, high, &[]);
        }
        let scale = build::number(low.places.map_or(0.0, decimal::scale_of), span);
        let args = vec![low, high, scale];
        self.builtin(&ordain_builtins::table::RANGE, args, Type::list(Type::Number), span)
    }
}
