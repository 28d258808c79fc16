//! Operators on decimals. Where the places of both operands are known, so are those of the result,
//! and rounding it to them makes it exact.

use std::ptr;

use ordain_builtins::table::paper;
use ordain_builtins::{Arith, Builtin, Cleanup, decimal, table};
use ordain_syntax::Span;

use super::Checker;
use crate::tree::{Expr, ExprKind};
use crate::{Dialect, Type, places};

impl Expr {
    /// The arguments, if it is a call of this built-in.
    pub(crate) fn args_of(&self, wanted: &Builtin) -> Option<&[Expr]> {
        match &self.kind {
            ExprKind::Builtin(builtin, args) if ptr::eq(*builtin, wanted) => Some(args),
            _ => None,
        }
    }

    /// A product without its rounding, for a reader that rounds anyway or has tolerance. Its error
    /// stays in the last digit, and a division is saved.
    pub(super) fn unrounded(mut self) -> Self {
        match &mut self.kind {
            ExprKind::Builtin(builtin, args) if ptr::eq(*builtin, &paper::EXACT) => {
                Self { span: self.span, ..args.swap_remove(0).marked(self.mark) }
            }
            _ => self,
        }
    }

    /// The same for a sum or a difference too, for a reader that rounds it to the same places.
    pub(super) fn bare(self) -> Self {
        match self.as_sum() {
            Some((op, [a, b])) if !matches!(self.kind, ExprKind::Arith(..)) => {
                let kind = ExprKind::Arith(op, Box::new([a.clone(), b.clone()]));
                Self::new(kind, Type::Number, self.span).marked(self.mark)
            }
            _ => self.unrounded(),
        }
    }

    /// The operator and the operands, if it is a sum or a difference, exact or not.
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

/// The places of the result on paper, if it has an end.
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

impl Checker<'_> {
    /// Whether arithmetic comes out as on paper. The other dialects keep their own.
    pub(super) fn is_decimal(&self) -> bool {
        self.dialect() == Dialect::Ordain
    }

    /// A numeric built-in of some values and then some constants.
    pub(super) fn math<const N: usize>(
        &mut self,
        builtin: &'static Builtin,
        values: [Expr; N],
        constants: &[f64],
        span: Span,
    ) -> Expr {
        let constants = constants.iter().map(|&constant| Self::number(constant, span));
        self.builtin(builtin, values.into_iter().chain(constants).collect(), Type::Number, span)
    }

    /// An operator as rules mean it.
    pub(super) fn operate(&mut self, op: Arith, a: Expr, b: Expr, span: Span) -> Expr {
        let places = places_of_result(op, &a, &b);
        let is_exact_as_it_is = places.is_some() && places == places::of_operator(op, [&a, &b]);
        if is_exact_as_it_is || !self.is_decimal() {
            return self.arith(op, a, b, span);
        }
        // A power would multiply the error of its base.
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

    /// `value * percent / 100`
    pub(super) fn share(&mut self, value: Expr, percent: Expr, span: Span) -> Expr {
        let product = self.operate(Arith::Mul, value, percent, span);
        self.operate(Arith::Div, product, Self::number(100.0, span), span)
    }

    /// Adds up terms that have places in whole units, so that no error grows with their number.
    /// `sum` makes the aggregate of a term, which may also be a mean.
    pub(super) fn exact_total(
        &mut self,
        term: Expr,
        sum: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let Some(places @ 1..) = term.places.filter(|_| self.is_decimal()) else {
            return sum(self, term);
        };
        let (scale, span) = (decimal::scale_of(places), term.span);
        let units = self.arith(Arith::Mul, term.unrounded(), Self::number(scale, span), span);
        let units = self.math(&table::ROUND, [units], &[], span);
        let total = sum(self, units);
        let (span, is_whole) = (total.span, total.places.is_some());
        let total = self.arith(Arith::Div, total, Self::number(scale, span), span);
        if is_whole { self.math(&paper::EXACT, [total], &[scale], span) } else { total }
    }

    /// The value as a field with so many places would store it, apart from any range.
    pub(super) fn rounded(&mut self, value: Expr, places: u8) -> Expr {
        let cleanup = match value.places {
            Some(own) if own <= places => return value,
            Some(_) => Cleanup::OF_PRODUCT,
            None => Cleanup::TOLERANT,
        };
        let (scale, span) = (decimal::scale_of(places), value.span);
        let value = self.cleaned(value, cleanup, scale);
        // It is not folded, so that the lint for changes which rounding undoes can see the value.
        let args = vec![value, Self::number(scale, span)];
        self.node(ExprKind::Builtin(&paper::ROUNDED, args), Type::Number, span)
    }

    /// The value, ready to be rounded to a scale.
    pub(super) fn cleaned(&mut self, value: Expr, cleanup: Cleanup, scale: f64) -> Expr {
        let span = value.span;
        match cleanup {
            Cleanup::None | Cleanup::ToPlaces(_) => value,
            Cleanup::Relative(share) => {
                self.math(&paper::AWAY, [value], &[share, Cleanup::MOST_UNITS / scale], span)
            }
        }
    }
}
