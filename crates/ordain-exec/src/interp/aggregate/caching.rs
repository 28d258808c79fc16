//! Decides which results of an aggregate go into the memo, and looks them up there.

use ordain_builtins::lanes::POISON;
use ordain_builtins::{Cause, Datum, Limit};
use ordain_check::Type;
use ordain_check::tree::{Expr, ExprKind, ROW_FACTOR};
use ordain_syntax::with_stack;

use super::{AggregateCode, Enclosing, Short};
use crate::frame::Vector;
use crate::interp::dependencies::Dependencies;
use crate::interp::memo::Retention;
use crate::interp::operand::AnyOperand;
use crate::interp::results::{Input, Inputs};
use crate::interp::{Cx, Failed};
use crate::logical::Way;
use crate::logical::work::SCATTERED_READ;

impl AggregateCode {
    /// Returns the result of [`Self::compute`], from the memo if possible.
    #[inline]
    pub(super) fn remembered(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        let short_len = self.short.as_ref().and_then(|short| self.short_len(cx, short));
        match (cx.scratch.memo.retention, &self.inputs) {
            (Retention::Statement, Some(inputs)) if short_len.is_none() => {
                self.for_statement(cx, inputs)
            }
            (Retention::UntilWritten, Some(inputs)) => {
                let free_steps = short_len.unwrap_or(0) as u64 * (self.steps + SCATTERED_READ);
                self.until_written(cx, inputs, free_steps)
            }
            (Retention::Statement | Retention::Nothing, _) | (_, None) => self.afresh(cx),
        }
    }

    /// Returns the number of the current row's elements, if they are few enough to be free.
    #[inline]
    fn short_len(&self, cx: &mut Cx, short: &Short) -> Option<usize> {
        let owner = match (short.owner, &self.probe) {
            (Some((local, _)), _) => cx.scratch.local(local).word(),
            (None, Some(AnyOperand::Word(probe))) => probe.get(cx).ok()?,
            (None, _) => return None,
        };
        short.len(cx.state, owner)
    }

    fn for_statement(&self, cx: &mut Cx, inputs: &[AnyOperand]) -> Result<Datum, Failed> {
        let (key, of_use) = (key_of(cx, inputs)?, cx.scratch.memo.current_use());
        let known = cx.scratch.memo.results(of_use).get(&key).cloned();
        let is_room = known.is_some() || cx.scratch.memo.has_room(of_use, 1);
        let result = match known {
            Some(Some(outcome)) => return cx.check(outcome),
            Some(None) => cx.uncharged(|cx| self.afresh(cx)),
            None => self.afresh(cx),
        };
        let outcome = result.map_err(|failed| cx.cause(failed));
        cx.scratch.memo.results(of_use).insert(key, outcome.clone(), is_room);
        cx.check(outcome)
    }

    /// Returns the value for each of `len` rows, whose inputs may repeat. Those that the memo lacks
    /// are computed together, so the work is what [`Self::remembered`] would charge for each row.
    pub fn remembered_for_rows(
        &self,
        cx: &mut Cx,
        variables: Vec<Vector>,
        len: usize,
    ) -> Result<Vector, Limit> {
        let Some(short) = self.short.as_ref().filter(|_| self.gains_from_rows(cx, len)) else {
            return self.looked_up_for_rows(cx, variables, len);
        };
        let owners = short.owner.map(|(_, at)| variables[at].words());
        let (few, many): (Vec<_>, Vec<_>) = (0..len as u32).partition(|&row| match owners {
            Some(owners) => short.len(cx.state, owners[row as usize]).is_some(),
            None => {
                self.load(cx, &variables, row as usize);
                self.short_len(cx, short).is_some()
            }
        });
        if few.is_empty() {
            return self.looked_up_for_rows(cx, variables, len);
        }
        if many.is_empty() {
            return self.afresh_for_rows(cx, variables, len);
        }
        let select = |rows: &[u32]| variables.iter().map(|values| values.select(rows)).collect();
        let mut values = Vector::poisoned(&self.ty, len);
        values.scatter(&many, &self.looked_up_for_rows(cx, select(&many), many.len())?);
        values.scatter(&few, &self.afresh_for_rows(cx, select(&few), few.len())?);
        Ok(values)
    }

    fn afresh_for_rows(
        &self,
        cx: &mut Cx,
        variables: Vec<Vector>,
        len: usize,
    ) -> Result<Vector, Limit> {
        let rows = Enclosing { len, variables, draw: Vec::new(), are_disjoint: false };
        self.operator(cx).for_rows(cx, self, rows)
    }

    fn looked_up_for_rows(
        &self,
        cx: &mut Cx,
        variables: Vec<Vector>,
        len: usize,
    ) -> Result<Vector, Limit> {
        let of_use = cx.scratch.memo.current_use();
        let may_batch = cx.scratch.memo.retention == Retention::Statement
            && cx.scratch.memo.has_room(of_use, len)
            && self.gains_from_rows(cx, len);
        let Some(inputs) = self.inputs.as_ref().filter(|_| may_batch) else {
            let mut values = Vector::new(&self.ty, len);
            for row in 0..len {
                self.load(cx, &variables, row);
                let value = self.remembered(cx);
                values.push_or_poison(cx.survive(value)?);
            }
            return Ok(values);
        };
        let first = cx.scratch.memo.results(of_use).outcomes.len();
        let (mut places, mut missing) = (Vec::with_capacity(len), Vec::new());
        let kind =
            if let Some([only]) = self.tree.inputs.as_deref() { only.ty.kind() } else { None };
        cx.scratch.memo.results(of_use).reserve(len, kind.map(|kind| cx.state.ids(kind).len()));
        for row in 0..len {
            // Neighbouring rows often have one enclosing entity, which needs no second look-up.
            if row > 0 && variables.iter().all(|values| values.is_same(row - 1, row)) {
                places.push(places[row - 1]);
                continue;
            }
            self.load(cx, &variables, row);
            let key = key_of(cx, inputs);
            let Some(key) = cx.survive(key)? else { unreachable!("a key holds its faults") };
            let place = cx.scratch.memo.results(of_use).place(key);
            if place == first + missing.len() {
                missing.push(row as u32);
            }
            places.push(place as u32);
        }
        let variables = match missing.len() == len {
            true => variables,
            false => variables.iter().map(|values| values.select(&missing)).collect(),
        };
        self.fill_in(cx, (of_use, first), variables, missing.len())?;
        let outcomes = &cx.scratch.memo.results(of_use).outcomes;
        let value = |&place: &u32| outcomes[place as usize].as_ref()?.as_ref().ok();
        let values = places.iter().map(value);
        Ok(if self.ty == Type::Number {
            Vector::Number(values.map(|it| it.map_or(f64::NAN, Datum::number)).collect())
        } else {
            Vector::Word(values.map(|it| it.map_or(POISON, Datum::word)).collect())
        })
    }

    /// Computes the outcomes of a use from the index `first` on.
    fn fill_in(
        &self,
        cx: &mut Cx,
        (of_use, first): (usize, usize),
        variables: Vec<Vector>,
        len: usize,
    ) -> Result<(), Limit> {
        if self.gains_from_rows(cx, len) {
            let values = self.afresh_for_rows(cx, variables, len)?;
            for (row, outcome) in
                cx.scratch.memo.results(of_use).outcomes[first..].iter_mut().enumerate()
            {
                *outcome = values.sound(row).map(Ok);
            }
            return Ok(());
        }
        for row in 0..len {
            self.load(cx, &variables, row);
            let value = self.afresh(cx);
            cx.scratch.memo.results(of_use).outcomes[first + row] = cx.survive(value)?.map(Ok);
        }
        Ok(())
    }

    /// Returns whether the elements of `rows` rows are quicker in one frame than row by row.
    fn gains_from_rows(&self, cx: &Cx, rows: usize) -> bool {
        /// A scan of this many entities fills its batches alone, and may end early.
        const LONG_SCAN: usize = 256;
        let is_long_scan = self.candidates.as_ref().is_some_and(|candidates| {
            matches!(candidates.way, Way::All)
                && !self.probes()
                && cx.state.count(candidates.kind) >= LONG_SCAN
        });
        cx.options.batches(2 * rows) && !is_long_scan
    }

    /// `free_steps` is the work that computing the result takes without being charged.
    fn until_written(
        &self,
        cx: &mut Cx,
        inputs: &[AnyOperand],
        free_steps: u64,
    ) -> Result<Datum, Failed> {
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
        if !self.is_costly(cx, before.saturating_add(free_steps)) {
            return result;
        }
        let outcome = result.map_err(|failed| cx.cause(failed));
        if let Some(reads) = self.dependencies(cx) {
            let key = key.map_or_else(|| key_of(cx, inputs), Ok)?;
            cx.scratch.memo.keep(id, reads.turnover(cx.state), key, outcome.clone());
        }
        cx.check(outcome)
    }

    /// Returns whether the result is worth keeping, if the meter read `before` at its start. A set in
    /// lanes is priced as in batches, but one that is small enough to be in doubt runs by rows.
    #[inline]
    fn is_costly(&self, cx: &Cx, before: u64) -> bool {
        let factor = if self.is_in_lanes { u64::from(ROW_FACTOR) } else { 1 };
        (before - cx.scratch.meter.left()).saturating_mul(factor) >= cx.options.fewest_kept_steps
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
    let (mut packed, mut width) = (0_u128, 0);
    for input in inputs {
        let value = match input {
            AnyOperand::Number(number) => number.get(cx).ok().map(|it| ((it + 0.0).to_bits(), 64)),
            AnyOperand::Word(word) => word.get(cx).ok().map(|it| (it.into(), 32)),
            AnyOperand::Other(_) => None,
        };
        // The inputs so far are plain, so computing them again has no effect.
        let Some((bits, more)) = value.filter(|(_, more)| width + more <= u128::BITS) else {
            return key_of_any(cx, inputs);
        };
        (packed, width) = (packed << more | u128::from(bits), width + more);
    }
    Ok(Inputs::Packed([packed as u64, (packed >> 64) as u64]))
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
    Ok(Inputs::Any(values.into()))
}
