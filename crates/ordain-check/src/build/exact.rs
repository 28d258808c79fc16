//! Exact decimal arithmetic. If the decimal places of both operands are known, those of the result
//! are known too, and rounding the result to them removes the floating-point error.

use std::ptr;

use ordain_builtins::table::{self, paper};
use ordain_builtins::{Arith, Builtin, Cleanup, Compare, NumericConstraint, decimal};
use ordain_syntax::{Span, with_stack};

use crate::Type;
use crate::build::{self, Builder};
use crate::tree::{Expr, ExprKind, places};

impl Expr {
    /// Returns the arguments if this expression is a call of the built-in `wanted`.
    pub(crate) fn args_of(&self, wanted: &Builtin) -> Option<&[Expr]> {
        match &self.kind {
            ExprKind::Builtin(builtin, args) if ptr::eq(*builtin, wanted) => Some(args),
            _ => None,
        }
    }

    /// Strips the rounding from an exact product, which saves a division. The error stays in the
    /// last digit, so this suits a consumer that rounds anyway or compares with a tolerance.
    pub fn unrounded(mut self) -> Self {
        match &mut self.kind {
            ExprKind::Builtin(builtin, args) if ptr::eq(*builtin, &paper::EXACT) => {
                Self { span: self.span, ..args.swap_remove(0).marked(self.mark) }
            }
            _ => self,
        }
    }

    /// Strips the rounding from an exact sum, difference or product. The consumer must round the
    /// result to the same decimal places.
    pub fn bare(self) -> Self {
        match self.as_sum() {
            Some((op, [a, b])) if !matches!(self.kind, ExprKind::Arith(..)) => {
                let kind = ExprKind::Arith(op, Box::new([a.clone(), b.clone()]));
                Self::new(kind, Type::Number, self.span).marked(self.mark)
            }
            _ => self.unrounded(),
        }
    }

    /// Returns the operator and operands if this is a sum or difference, with or without rounding.
    pub(crate) fn as_sum(&self) -> Option<(Arith, [&Expr; 2])> {
        if let ExprKind::Arith(op @ (Arith::Add | Arith::Sub), pair) = &self.kind {
            return Some((*op, pair.each_ref()));
        }
        let forms = [(Arith::Add, &paper::EXACT_SUM), (Arith::Sub, &paper::EXACT_DIFFERENCE)];
        forms
            .into_iter()
            .find_map(|(op, exact)| self.args_of(exact).map(|args| (op, [&args[0], &args[1]])))
    }
}

/// Returns the decimal places of the exact result of `a op b`, or `None` if they are unknown,
/// infinite or too many to track.
fn places_of_result(op: Arith, a: &Expr, b: &Expr) -> Option<u8> {
    let places = match op {
        Arith::Add | Arith::Sub | Arith::Rem | Arith::Min | Arith::Max => places::most([a, b]),
        Arith::Mul => a.places?.checked_add(b.places?),
        Arith::Div => a.places?.checked_add(decimal::places_of_reciprocal(b.number()?)?),
        Arith::Pow => {
            let power = b.number().filter(|&power| power >= 0.0 && b.places == Some(0))?;
            a.places?.checked_mul(power as u8)
        }
    };
    places.filter(|&places| places <= decimal::MOST_KNOWN_PLACES)
}

/// Returns a lower bound for a sum of modifier amounts, or `None` if an amount is not a constant.
fn least_value(expr: &Expr) -> Option<f64> {
    with_stack(|| match &expr.kind {
        ExprKind::If(parts) => {
            Some(Arith::Min.apply(least_value(&parts[1])?, least_value(&parts[2])?))
        }
        ExprKind::Let(_, body) => least_value(body),
        ExprKind::Call(function, _) if function.is_inlined() => least_value(&function.body),
        _ if let Some((Arith::Add, [a, b])) = expr.as_sum() => {
            Some(least_value(a)? + least_value(b)?)
        }
        _ => expr.number(),
    })
}

impl Builder<'_> {
    /// Builds a call of a numeric built-in, whose arguments are `values` followed by `constants`.
    pub fn math<const N: usize>(
        &mut self,
        builtin: &'static Builtin,
        values: [Expr; N],
        constants: &[f64],
        span: Span,
    ) -> Expr {
        let constants = constants.iter().map(|&constant| build::number(constant, span));
        self.builtin(builtin, values.into_iter().chain(constants).collect(), Type::Number, span)
    }

    /// Builds `a op b` with the language's decimal semantics: the result is rounded to its decimal
    /// places if those are known.
    pub fn operate(&mut self, op: Arith, a: Expr, b: Expr, span: Span) -> Expr {
        let places = places_of_result(op, &a, &b);
        let is_exact_as_it_is = places.is_some() && places == places::of_operator(op, [&a, &b]);
        if is_exact_as_it_is || !self.is_decimal {
            return self.arith(op, a, b, span);
        }
        // A power would magnify any error in its base, so its operands keep their rounding.
        let (a, b) = if op == Arith::Pow { (a, b) } else { (a.unrounded(), b.unrounded()) };
        match (op, places.map(decimal::scale_of)) {
            (Arith::Rem, None) => self.math(&paper::NEAR_REMAINDER, [a, b], &[], span),
            (_, None) => self.arith(op, a, b, span),
            (Arith::Rem, Some(scale)) => self.math(&paper::EXACT_REMAINDER, [a, b], &[scale], span),
            (Arith::Add, Some(scale)) => self.math(&paper::EXACT_SUM, [a, b], &[scale], span),
            (Arith::Sub, Some(scale)) => {
                self.math(&paper::EXACT_DIFFERENCE, [a, b], &[scale], span)
            }
            (_, Some(scale)) => {
                let result = self.arith(op, a, b, span);
                self.math(&paper::EXACT, [result], &[scale], span)
            }
        }
    }

    /// Builds `value * percent / 100`.
    pub fn share(&mut self, value: Expr, percent: Expr, span: Span) -> Expr {
        let product = self.operate(Arith::Mul, value, percent, span);
        self.operate(Arith::Div, product, build::number(100.0, span), span)
    }

    /// Builds `total + total * percent / 100`, as `+= e%` does for a field. The result is 0 if
    /// `percent` is -100 or less.
    pub fn with_percent(&mut self, total: Expr, percent: Expr, span: Span) -> Expr {
        let may_take_all = least_value(&percent).is_none_or(|least| least <= -100.0);
        self.shared(total, |build, total| {
            build.shared(percent, |build, percent| {
                let share = build.share(total.clone(), percent.clone(), span);
                let changed = build.operate(Arith::Add, total, share, span);
                if !may_take_all {
                    return changed;
                }
                let takes_all =
                    build.judge(Compare::Le, percent, build::number(-100.0, span), span);
                build.choice(takes_all, build::number(0.0, span), changed, Type::Number, span)
            })
        })
    }

    /// Returns the power of ten that makes `term` an integer. Summing integers keeps the error from
    /// growing with the number of terms. `None` means that the term is already an integer, that its
    /// decimal places are unknown, or that decimal arithmetic is off.
    pub fn scale_of_total(&self, term: &Expr) -> Option<f64> {
        term.places.filter(|&places| places > 0 && self.is_decimal).map(decimal::scale_of)
    }

    /// Builds `round(term * scale)`, which converts a term to an integer for exact summation.
    pub fn term_in_units(&mut self, term: Expr, scale: f64) -> Expr {
        let span = term.span;
        let units = self.arith(Arith::Mul, term.unrounded(), build::number(scale, span), span);
        self.math(&table::ROUND, [units], &[], span)
    }

    /// Converts the sum or mean of terms that `term_in_units` scaled back to the original scale.
    pub fn total_from_units(&mut self, total: Expr, scale: f64) -> Expr {
        let (span, is_whole) = (total.span, total.places.is_some());
        let total = self.arith(Arith::Div, total, build::number(scale, span), span);
        if is_whole { self.math(&paper::EXACT, [total], &[scale], span) } else { total }
    }

    /// Rounds `value` as a field with `places` decimal places would, but clamps it to no range.
    pub fn rounded(&mut self, value: Expr, places: u8) -> Expr {
        let cleanup = match value.places {
            Some(own) if own <= places => return value,
            Some(_) => Cleanup::OF_PRODUCT,
            None => Cleanup::TOLERANT,
        };
        let (scale, span) = (decimal::scale_of(places), value.span);
        let value = self.cleaned(value, cleanup, scale);
        // The call is not constant-folded, because the lint for changes that rounding undoes needs
        // to see the unrounded value.
        let args = vec![value, build::number(scale, span)];
        self.node(ExprKind::Builtin(&paper::ROUNDED, args), Type::Number, span)
    }

    /// Rounds `value` to `places` decimal places: down if `is_down` is true, and otherwise up.
    pub fn rounded_inward(&mut self, value: Expr, places: u8, is_down: bool) -> Expr {
        if value.places.is_some_and(|own| own <= places) {
            return value;
        }
        let (scale, span) = (decimal::scale_of(places), value.span);
        let units = self.operate(Arith::Mul, value, build::number(scale, span), span);
        let units = self.tolerant_call(
            table::named(if is_down { "floor" } else { "ceil" }),
            vec![units],
            Type::Number,
            span,
        );
        self.operate(Arith::Div, units, build::number(scale, span), span)
    }

    /// Prepares `value` for rounding to `scale`. A relative `cleanup` nudges it away from zero, so
    /// that a tie with floating-point error still rounds as a tie.
    pub fn cleaned(&mut self, value: Expr, cleanup: Cleanup, scale: f64) -> Expr {
        let span = value.span;
        match cleanup {
            Cleanup::None | Cleanup::ToPlaces(_) => value,
            Cleanup::Relative(share) => {
                self.math(&paper::AWAY, [value], &[share, Cleanup::MOST_UNITS / scale], span)
            }
        }
    }

    /// Clamps and rounds `value` as storing it in a field with this `constraint` would.
    pub fn constrained(&mut self, constraint: NumericConstraint, mut value: Expr) -> Expr {
        let span = value.span;
        let is_exact = value.places.is_some();
        for (op, end, open) in [
            (Arith::Max, constraint.low, NumericConstraint::ANY.low),
            (Arith::Min, constraint.high, NumericConstraint::ANY.high),
        ] {
            if end != open {
                value = self.arith(op, value, build::number(end, span), span);
            }
        }
        if let Some(scale) = constraint.scale().filter(|_| !is_exact) {
            value = self.cleaned(value, Cleanup::TOLERANT, scale);
        }
        match constraint.scale() {
            None => value,
            Some(1.0) => self.builtin(&table::AS_WHOLE, vec![value], Type::Number, span),
            Some(scale) => self.builtin(
                &table::AS_DECIMAL,
                vec![value, build::number(scale, span)],
                Type::Number,
                span,
            ),
        }
    }
}
