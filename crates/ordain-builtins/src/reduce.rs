//! Defines the aggregates that reduce their elements to one value, such as `sum`, `min` and `any`.

use crate::lanes::taint;
use crate::{Arith, Cause, Fold, NONE, Sum};

/// The running state of one aggregate, which is fed its elements in order. A condition is passed as
/// the term 1 or 0.
#[derive(Clone, Copy, Debug)]
pub struct Reducer {
    fold: Fold,
    count: usize,
    terms: Sum,
    weights: Sum,
    best: f64,
    /// The best element so far for `choose`, or the element that decided `any`, `all` or `find`. It
    /// is `NONE` until there is one.
    chosen: u32,
}

impl Reducer {
    #[inline]
    pub fn new(fold: Fold) -> Self {
        Self {
            fold,
            count: 0,
            terms: Sum::default(),
            weights: Sum::default(),
            best: if fold == Fold::Product { 1.0 } else { 0.0 },
            chosen: NONE,
        }
    }

    #[inline]
    pub fn push(&mut self, element: u32, term: f64, weight: Option<f64>) {
        let is_first = self.count == 0;
        self.count += 1;
        match (self.fold, weight) {
            (Fold::Avg, Some(weight)) => {
                self.terms.push(term * weight);
                self.weights.push(weight);
            }
            (Fold::Sum | Fold::Avg, _) => self.terms.push(term),
            (Fold::Product, _) => self.best *= term,
            (Fold::Min | Fold::Max, _) if is_first => self.best = term,
            (Fold::Min, _) => self.best = Arith::Min.apply(term, self.best),
            (Fold::Max, _) => self.best = Arith::Max.apply(term, self.best),
            (Fold::Choose, _) if is_first || term > self.best => {
                (self.best, self.chosen) = (term, element)
            }
            (Fold::Any | Fold::Find, _) if term == 1.0 => self.chosen = element,
            (Fold::All, _) if term == 0.0 => self.chosen = element,
            _ => {}
        }
    }

    /// Whether the result is final, so that the remaining elements, even faulting ones, can be
    /// skipped.
    #[inline]
    pub fn is_decided(&self) -> bool {
        self.chosen != NONE && self.fold != Fold::Choose
    }

    /// Returns the least term so far for `min`, or the greatest for `max` and `choose`.
    pub fn best(&self) -> f64 {
        self.best
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Returns the result of `any` or `all` as 1 or 0, or the element that `find` or `choose`
    /// selected.
    #[inline]
    pub fn word(&self) -> u32 {
        match self.fold {
            Fold::Any => (self.chosen != NONE).into(),
            Fold::All => (self.chosen == NONE).into(),
            _ => self.chosen,
        }
    }

    #[inline(always)]
    pub fn number(&self) -> Result<f64, Cause> {
        let divisor = match self.fold {
            Fold::Count => return Ok(self.count as f64),
            Fold::Min | Fold::Max => return Ok(self.best),
            Fold::Product => return Arith::Mul.checked(self.best, 1.0),
            Fold::Avg if self.weights.count() > 0 => self.weights.total(),
            Fold::Avg => self.count as f64,
            _ => 1.0,
        };
        Some(average(self.terms.total(), divisor))
            .filter(|result| result.is_finite())
            .ok_or(Cause::NotFinite)
    }
}

/// Returns `total / weight`, or 0 if `weight` is 0. The result is not finite if either argument is
/// not finite.
#[inline(always)]
pub fn average(total: f64, weight: f64) -> f64 {
    let quotient = total / weight;
    taint(weight) + if weight == 0.0 { taint(total) } else { quotient }
}
