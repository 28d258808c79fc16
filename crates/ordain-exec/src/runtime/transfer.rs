//! `transfer`, which moves as much of an amount as the ranges of two fields allow.

use ordain_builtins::tolerance::above;
use ordain_builtins::{Arith, Cause, Datum, NONE, NumericConstraint, round_whole};
use ordain_check::FieldId;
use ordain_world::State;

use super::Runner;

/// One side of a transfer.
pub struct Account {
    pub column: FieldId,
    pub slot: u32,
    balance: f64,
    /// The field's own range and precision, narrowed to the values of its bounds.
    constraint: NumericConstraint,
}

impl Account {
    /// Builds the source and the target account from the arguments of
    /// [`Command::Transfer`](ordain_check::tree::Command::Transfer).
    #[inline(always)]
    pub fn both(
        state: &State,
        fields: [FieldId; 2],
        arg: impl Fn(usize) -> Datum,
    ) -> Result<[Self; 2], Cause> {
        Ok([
            Self::new(state, fields[0], [arg(1), arg(2), arg(3), arg(4)])?,
            Self::new(state, fields[1], [arg(5), arg(6), arg(7), arg(8)])?,
        ])
    }

    #[inline(always)]
    fn new(
        state: &State,
        field: FieldId,
        [slot, key, low, high]: [Datum; 4],
    ) -> Result<Self, Cause> {
        let slot = slot.word();
        let column = state
            .schema()
            .column_at(field, key.word())
            .filter(|_| slot != NONE)
            .ok_or(Cause::WriteThroughNone)?;
        let own = state.schema()[column].constraint;
        let (low, high) = (own.clamp(low.number()), own.clamp(high.number()));
        let constraint = NumericConstraint { low: Arith::Min.apply(low, high), high, ..own };
        Ok(Self {
            column,
            slot,
            balance: state.column(column).numbers()[slot as usize],
            constraint,
        })
    }

    /// Returns how much of `amount` fits between `from` and `to`. If either field is rounded, `coarser`
    /// is the coarser one's scale, and their distance is rounded down to whole units of that field.
    #[inline(always)]
    fn fitting(&self, amount: f64, from: f64, to: f64, coarser: Option<f64>) -> f64 {
        /// Rounding takes less than this from a distance, so a longer one need not be computed.
        const MARGIN: f64 = 4.0;
        let Some(coarser) = coarser.filter(|_| to - from < amount + MARGIN) else {
            return Arith::Min.apply(amount, to - from);
        };
        let steps = match self.constraint.scale() {
            // Both ends are whole numbers of this field's units, so their difference is exact.
            Some(own) => (round_whole(to * own) - round_whole(from * own)) / (own / coarser),
            None => above((to - from) * coarser),
        };
        Arith::Min.apply(amount, steps.floor() / coarser)
    }
}

impl Runner<'_> {
    /// Moves as much of the amount as both fields' ranges allow. A negative amount moves the other
    /// way.
    pub(super) fn transfer(
        &mut self,
        fields: [FieldId; 2],
        arg: impl Fn(usize) -> Datum,
    ) -> Result<(), Cause> {
        let (amount, [mut from, mut to]) =
            (arg(0).number(), Account::both(self.state, fields, arg)?);
        if amount < 0.0 {
            std::mem::swap(&mut from, &mut to);
        }
        let coarser = match (from.constraint.scale(), to.constraint.scale()) {
            (Some(a), Some(b)) => Some(Arith::Min.apply(a, b)),
            (a, b) => a.or(b),
        };
        let available = from.fitting(amount.abs(), from.constraint.low, from.balance, coarser);
        let moved = to.fitting(available, to.balance, to.constraint.high, coarser);
        if moved <= 0.0 || (from.column, from.slot) == (to.column, to.slot) {
            return Ok(());
        }
        // Check both new balances first, so that neither is stored if the other is invalid.
        let balances = [
            from.constraint.checked(from.balance - moved)?,
            to.constraint.checked(to.balance + moved)?,
        ];
        self.state.set_number(from.column, from.slot, balances[0]);
        self.state.set_number(to.column, to.slot, balances[1]);
        Ok(())
    }
}
