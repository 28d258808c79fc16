//! Decides which results of an aggregate go into the memo, and looks them up there.

use ordain_builtins::{Cause, Datum};
use ordain_check::tree::{Expr, ExprKind, ROW_FACTOR};
use ordain_syntax::with_stack;

use super::AggregateCode;
use crate::interp::dependencies::Dependencies;
use crate::interp::memo::{Input, Inputs, Retention};
use crate::interp::operand::AnyOperand;
use crate::interp::{Cx, Failed};

/// A result that took fewer steps than this is quicker to compute again than to cache.
const WORTH_CACHING: u64 = 400;

impl AggregateCode {
    /// Returns the result of [`Self::compute`], from the memo if possible.
    #[inline]
    pub(super) fn remembered(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        match (cx.scratch.memo.retention, &self.inputs) {
            (Retention::Statement, Some(inputs)) => self.for_statement(cx, inputs),
            (Retention::UntilWritten, Some(inputs)) => self.until_written(cx, inputs),
            (Retention::Nothing, _) | (_, None) => self.afresh(cx),
        }
    }

    fn for_statement(&self, cx: &mut Cx, inputs: &[AnyOperand]) -> Result<Datum, Failed> {
        let key = key_of(cx, inputs)?;
        if let Some(outcome) = cx.scratch.memo.get(&key) {
            return cx.check(outcome.clone());
        }
        let before = cx.scratch.meter.left();
        let outcome = self.afresh(cx).map_err(|failed| cx.cause(failed));
        let is_costly = self.is_costly(cx, before, WORTH_CACHING);
        cx.scratch.memo.insert(key, outcome.clone(), is_costly);
        cx.check(outcome)
    }

    fn until_written(&self, cx: &mut Cx, inputs: &[AnyOperand]) -> Result<Datum, Failed> {
        let id = self.id;
        let mut key = None;
        if cx.scratch.memo.may_keep(id)
            && let Some(reads) = self.dependencies(cx)
        {
            let key = key.insert(key_of(cx, inputs)?);
            if let Some(outcome) = cx.scratch.memo.get_kept(id, (reads, cx.state), key) {
                return cx.check(outcome);
            }
        }
        let before = cx.scratch.meter.left();
        let result = self.afresh(cx);
        if !self.is_costly(cx, before, cx.options.fewest_kept_steps) {
            return result;
        }
        let outcome = result.map_err(|failed| cx.cause(failed));
        if let Some(reads) = self.dependencies(cx) {
            let key = key.map_or_else(|| key_of(cx, inputs), Ok)?;
            cx.scratch.memo.keep(id, reads.turnover(cx.state), key, outcome.clone());
        }
        cx.check(outcome)
    }

    /// Returns whether the result has taken `least` steps since the meter read `before`. A set in
    /// lanes is priced as in batches, but one that is small enough to be in doubt runs by rows.
    #[inline]
    fn is_costly(&self, cx: &Cx, before: u64, least: u64) -> bool {
        let factor = if self.is_in_lanes { u64::from(ROW_FACTOR) } else { 1 };
        (before - cx.scratch.meter.left()).saturating_mul(factor) >= least
    }

    #[inline(always)]
    fn afresh(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        // Nested aggregates run once for each element, so they are always worth caching.
        let retention = std::mem::replace(&mut cx.scratch.memo.retention, Retention::Statement);
        // Only an aggregate with others in it can nest deeply.
        let result =
            if self.is_innermost { self.compute(cx) } else { with_stack(|| self.compute(cx)) };
        cx.scratch.memo.retention = retention;
        // In batches, an aggregate with no free variables caches none of its nested ones. It may
        // now be computed again, and must then cost the same here.
        if retention != Retention::Statement && self.tree.free.is_empty() {
            cx.scratch.memo.clear();
        }
        result
    }

    fn dependencies(&self, cx: &Cx) -> Option<&Dependencies> {
        let found = self.dependencies.get_or_init(|| {
            let kind = ExprKind::Aggregate(self.tree.clone());
            Dependencies::of(
                cx.state.schema(),
                &Expr::new(kind, self.ty.clone(), Default::default()),
            )
        });
        found.as_ref()
    }
}

/// Evaluates the inputs that form the memo key. An input that faults is keyed by its cause, because
/// the aggregate may never read it.
#[inline(always)]
fn key_of(cx: &mut Cx, inputs: &[AnyOperand]) -> Result<Inputs, Failed> {
    let mut scalars = [0; Inputs::MOST_SCALARS];
    if inputs.len() > scalars.len() {
        return key_of_any(cx, inputs);
    }
    for (input, bits) in inputs.iter().zip(&mut scalars) {
        let value = match input {
            AnyOperand::Number(number) => number.get(cx).ok().map(|it| (it + 0.0).to_bits()),
            AnyOperand::Word(word) => word.get(cx).ok().map(u64::from),
            AnyOperand::Other(_) => None,
        };
        // The inputs so far are plain, so computing them again has no effect.
        let Some(value) = value else { return key_of_any(cx, inputs) };
        *bits = value;
    }
    Ok(Inputs::Scalars(scalars))
}

#[inline(never)]
fn key_of_any(cx: &mut Cx, inputs: &[AnyOperand]) -> Result<Inputs, Failed> {
    let mut values = Vec::with_capacity(inputs.len());
    for input in inputs {
        let value = input.datum(cx).map_err(|failed| cx.cause(failed));
        let hashed = match &value {
            Err(Cause::Limit(limit)) => Err(*limit),
            Err(_) => Ok(()),
            Ok(value) => cx.scratch.meter.charge(value.text().len() as u64),
        };
        cx.check(hashed)?;
        values.push(Input(value));
    }
    Ok(Inputs::Any(values))
}
