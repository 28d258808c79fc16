//! Builds comparisons, roundings and counts. If a number's decimal places are unknown, these use a
//! tolerance that ignores floating-point error in its last digits.

use ordain_builtins::table::paper;
use ordain_builtins::tolerance::{MOST_SLACK, TOLERANCE};
use ordain_builtins::{Arith, Builtin, Cleanup, Compare, Datum, decimal};
use ordain_syntax::Span;

use crate::Type;
use crate::build::{self, Builder};
use crate::tree::{Expr, ExprKind, places};

impl Builder<'_> {
    /// Whether a value is, or holds, a number that may have an error in its last digits.
    pub fn is_inexact(&self, value: &Expr) -> bool {
        value.places.is_none() && value.ty.holds_numbers() && self.is_decimal
    }

    /// Builds the comparison `a op b`, with a tolerance if either side may have floating-point
    /// error.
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
            // The tolerance is relative, so a comparison with zero has none.
            _ if a.number() == Some(0.0) || b.number() == Some(0.0) => {
                return self.compare(op, a, b, span);
            }
            Compare::Eq | Compare::Ne => return self.near_equality(op, a, b, span),
            Compare::Lt | Compare::Ge => true,
            Compare::Gt | Compare::Le => false,
        };
        // One side is shifted by the tolerance. A constant side is preferred, as its shift is
        // folded and costs nothing at run time.
        let (a, b) = (a.unrounded(), b.unrounded());
        if a.number().is_some() && b.number().is_none() {
            let a = self.math(if is_less { &paper::ABOVE } else { &paper::BELOW }, [a], &[], span);
            return self.compare(op, a, b, span);
        }
        let b = self.math(if is_less { &paper::BELOW } else { &paper::ABOVE }, [b], &[], span);
        self.compare(op, a, b, span)
    }

    /// Builds `==` or `!=` with a tolerance. If one side is exact and not a constant, the other is
    /// snapped to its decimal places, which leaves a plain equality that an index can serve.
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

    /// Snaps `value` to the nearest number with `places` decimal places if that is within the
    /// tolerance. Otherwise the value is unchanged.
    pub fn nearest(&mut self, value: Expr, places: u8) -> Expr {
        if !self.is_inexact(&value) {
            return value;
        }
        let (span, value) = (value.span, self.cancelled(value));
        self.math(&paper::NEAREST, [value], &[decimal::scale_of(places)], span)
    }

    /// Snaps a number to a nearby integer, for use as an index, a count or a number of ticks.
    pub fn as_count(&mut self, value: Expr) -> Expr {
        self.nearest(value, 0)
    }

    /// Builds a call of a built-in, with a tolerance wherever it compares or rounds a number.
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
            // A difference that should be exactly 0 must not fault for being slightly negative.
            ("sqrt", []) => self.named(first),
            ("round", [places]) => {
                return self.math(&paper::NEAR_ROUND, [first, places.clone()], &[], span);
            }
            ("fixed", [places]) => {
                // `places` is clamped only for this rounding. `fixed` still gets the original, and
                // reports it if it is out of range.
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

    /// Builds the list of numbers for `low..high`. A short range of whole literals is a constant, so
    /// that what ranges over it can be unrolled.
    pub fn range(&mut self, low: Expr, mut high: Expr, span: Span) -> Expr {
        const MOST_FOLDED: i32 = 64;
        let whole = |end: &Expr| end.number().filter(|&end| f64::from(end as i16) == end);
        let ends = whole(&low).zip(whole(&high)).map(|(low, high)| (low as i32, high as i32));
        let value = ends
            .filter(|(low, high)| (0..MOST_FOLDED).contains(&(high - low)))
            .map(|(low, high)| (low..=high).map(|number| Datum::Number(number.into())).collect());
        if self.is_inexact(&low) || self.is_inexact(&high) {
            high = self.shifted(&paper::ABOVE, high, &[]);
        }
        let scale = build::number(low.places.map_or(0.0, decimal::scale_of), span);
        let args = vec![low, high, scale];
        let range = ExprKind::Builtin(&ordain_builtins::table::RANGE, args);
        self.folded(value, range, Type::list(Type::Number), span)
    }
}
