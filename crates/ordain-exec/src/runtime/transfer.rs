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
    pub fn both(state: &State, fields: [FieldId; 2], values: &[Datum]) -> Result<[Self; 2], Cause> {
        Ok([
            Self::new(state, fields[0], &values[1..5])?,
            Self::new(state, fields[1], &values[5..9])?,
        ])
    }

    fn new(state: &State, field: FieldId, values: &[Datum]) -> Result<Self, Cause> {
        let slot = values[0].word();
        let column = state
            .schema()
            .column_at(field, values[1].word())
            .filter(|_| slot != NONE)
            .ok_or(Cause::WriteThroughNone)?;
        let own = state.schema()[column].constraint;
        let [low, high] = [&values[2], &values[3]].map(|bound| own.clamp(bound.number()));
        let constraint = NumericConstraint { low: Arith::Min.apply(low, high), high, ..own };
        Ok(Self {
            column,
            slot,
            balance: state.column(column).numbers()[slot as usize],
            constraint,
        })
    }

    /// Returns `to - from`. If either field is rounded, `coarser` is the coarser one's scale, and
    /// the result is rounded down to whole units of that field.
    fn distance(&self, from: f64, to: f64, coarser: Option<f64>) -> f64 {
        let Some(coarser) = coarser else { return to - from };
        let steps = match self.constraint.scale() {
            // Both ends are whole numbers of this field's units, so their difference is exact.
            Some(own) => (round_whole(to * own) - round_whole(from * own)) / (own / coarser),
            None => above((to - from) * coarser),
        };
        steps.floor() / coarser
    }
}

impl Runner<'_> {
    /// Moves as much of the amount as both fields' ranges allow. A negative amount moves the other
    /// way.
    pub(super) fn transfer(&mut self, fields: [FieldId; 2], values: &[Datum]) -> Result<(), Cause> {
        let (amount, [mut from, mut to]) =
            (values[0].number(), Account::both(self.state, fields, values)?);
        if amount < 0.0 {
            std::mem::swap(&mut from, &mut to);
        }
        let scales = [&from, &to].map(|account| account.constraint.scale());
        let coarser = scales.into_iter().flatten().reduce(|a, b| Arith::Min.apply(a, b));
        let available = from.distance(from.constraint.low, from.balance, coarser);
        let room = to.distance(to.balance, to.constraint.high, coarser);
        let moved = [available, room]
            .into_iter()
            .fold(amount.abs(), |least, most| if most < least { most } else { least });
        if moved <= 0.0 || (from.column, from.slot) == (to.column, to.slot) {
            return Ok(());
        }
        // Check both new balances first, so that neither is stored if the other is invalid.
        let balances = [
            from.constraint.checked(from.balance - moved)?,
            to.constraint.checked(to.balance + moved)?,
        ];
        for (account, balance) in [from, to].into_iter().zip(balances) {
            self.state.put_number(account.column, NumericConstraint::ANY, account.slot, balance)?;
        }
        Ok(())
    }
}
