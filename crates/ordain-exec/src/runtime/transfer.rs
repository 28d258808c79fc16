//! `transfer`, which moves as much of an amount as the ranges of two fields allow.

use ordain_builtins::tolerance::above;
use ordain_builtins::{Arith, Cause, Limit, NONE, NumericConstraint, round_whole};
use ordain_check::FieldId;
use ordain_syntax::Span;

use super::changes::Targets;
use super::{Runner, Stop, operand};
use crate::frame::{Frame, Vector};
use crate::interp::Cx;
use crate::ops::{self, KeyedCells};
use crate::physical::{Block, Eval};

/// One row's arguments of [`Command::Transfer`](ordain_check::tree::Command::Transfer).
#[derive(Clone, Copy)]
pub struct Transfer {
    amount: f64,
    /// The source and the target.
    sides: [Side; 2],
}

/// A cell, with the values of its field's bounds.
#[derive(Clone, Copy)]
struct Side {
    slot: u32,
    key: u32,
    low: f64,
    high: f64,
}

/// Returns the entity, the key and the two bounds of each side. They follow the amount in `args`.
#[inline(always)]
fn sides_of<T>(args: &[T]) -> [&[T; 4]; 2] {
    let sides = args[1..].as_chunks().0;
    [&sides[0], &sides[1]]
}

impl Transfer {
    /// Computes the arguments for the current row. All are computed even after a fault, as in a frame.
    #[inline(always)]
    pub fn evaluate(cx: &mut Cx, args: &[Eval]) -> Result<Result<Self, Cause>, Limit> {
        let mut fault = None;
        let amount = operand(cx, &args[0], &mut fault)?;
        let mut sides = [Side { slot: NONE, key: 0, low: 0.0, high: 0.0 }; 2];
        for (side, [slot, key, low, high]) in sides.iter_mut().zip(sides_of(args)) {
            side.slot = operand(cx, slot, &mut fault)?;
            side.key = operand(cx, key, &mut fault)?;
            side.low = operand(cx, low, &mut fault)?;
            side.high = operand(cx, high, &mut fault)?;
        }
        Ok(fault.map_or(Ok(Self { amount, sides }), Err))
    }

    /// Moves as much of the amount as both fields' ranges allow. A negative amount moves the other way.
    /// Returns the new balances, or `None` if nothing moves.
    #[inline(always)]
    fn settle(
        self,
        constraints: [NumericConstraint; 2],
        balances: [f64; 2],
    ) -> Result<Option<[f64; 2]>, Cause> {
        let source = Account::new(balances[0], constraints[0], self.sides[0]);
        let target = Account::new(balances[1], constraints[1], self.sides[1]);
        if self.amount < 0.0 {
            Ok(target.pay(-self.amount, source)?.map(|[paid, received]| [received, paid]))
        } else {
            source.pay(self.amount, target)
        }
    }

    /// Like [`Runner::pay`], for fields that have been lent as cells.
    #[inline(always)]
    fn make(
        self,
        constraints: [NumericConstraint; 2],
        cells: &[KeyedCells; 2],
    ) -> Result<(), Cause> {
        let [from, to] = self.sides;
        let (Some(from), Some(to)) =
            (cells[0].get(from.key, from.slot), cells[1].get(to.key, to.slot))
        else {
            return Err(Cause::WriteThroughNone);
        };
        if !std::ptr::eq(from, to)
            && let Some([paid, received]) = self.settle(constraints, [from.get(), to.get()])?
        {
            from.set(paid);
            to.set(received);
        }
        Ok(())
    }

    /// Returns a function that reads a row's transfer from the arguments of a whole frame. An argument
    /// with only one value has it in every row.
    #[inline(always)]
    fn reader(args: &[Vector]) -> impl Fn(usize) -> Self + Copy {
        #[inline(always)]
        fn at<T: Copy>(values: &[T], row: usize) -> T {
            values[row.min(values.len() - 1)]
        }
        let amounts = args[0].numbers();
        let [from, to] = sides_of(args).map(|[slots, keys, lows, highs]| {
            let (slots, keys) = (slots.words(), keys.words());
            let (lows, highs) = (lows.numbers(), highs.numbers());
            move |row| Side {
                slot: at(slots, row),
                key: at(keys, row),
                low: at(lows, row),
                high: at(highs, row),
            }
        });
        move |row| Self { amount: at(amounts, row), sides: [from(row), to(row)] }
    }
}

#[derive(Clone, Copy)]
struct Account {
    balance: f64,
    /// The field's own range and precision, narrowed to the values of its bounds.
    constraint: NumericConstraint,
}

impl Account {
    #[inline(always)]
    fn new(balance: f64, own: NumericConstraint, side: Side) -> Self {
        let (low, high) = (own.clamp(side.low), own.clamp(side.high));
        let constraint = NumericConstraint { low: Arith::Min.apply(low, high), high, ..own };
        Self { balance, constraint }
    }

    /// Returns the new balances of this account and of `to`, or `None` if nothing fits.
    #[inline(always)]
    fn pay(self, amount: f64, to: Self) -> Result<Option<[f64; 2]>, Cause> {
        let coarser = match (self.constraint.scale(), to.constraint.scale()) {
            (Some(a), Some(b)) => Some(Arith::Min.apply(a, b)),
            (a, b) => a.or(b),
        };
        let available = self.fitting(amount, self.constraint.low, self.balance, coarser);
        let moved = to.fitting(available, to.balance, to.constraint.high, coarser);
        if moved <= 0.0 {
            return Ok(None);
        }
        let paid = self.constraint.checked(self.balance - moved)?;
        Ok(Some([paid, to.constraint.checked(to.balance + moved)?]))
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
    /// Makes the transfers of a frame, in the order of its rows.
    pub(super) fn transfer(
        &mut self,
        block: &Block,
        span: Span,
        fields: [FieldId; 2],
        args: &[Eval],
        frame: &Frame,
    ) -> Result<(), Stop> {
        // Most keys and bounds are literals, and need no value for each row.
        let mut evaluated =
            self.evaluate(frame, args.iter().filter(|it| it.expr.literal().is_none()))?;
        for (at, arg) in args.iter().enumerate() {
            if let Some(value) = arg.expr.literal() {
                evaluated.values.insert(at, Vector::repeated(&arg.expr.ty, value, 1));
            }
        }
        let mut failures = std::mem::take(&mut evaluated.failures);
        let rows = (0..frame.len()).filter(|&row| evaluated.is_sound(row));
        let transfer = Transfer::reader(&evaluated.values);
        let before = self.before_stores(self.watched_cells(fields, rows.clone().map(transfer)))?;
        let (isa, schema) = (self.session.options.isa, self.state.schema());
        let constraints = fields.map(|field| schema[field].constraint);
        let keys = sides_of(&evaluated.values).map(|[_, keys, ..]| keys);
        let sides = [0, 1].map(|side| (fields[side], keys[side].words()));
        let is_done = ops::with_cells(&mut self.writer(), sides, frame.len(), |cells| {
            isa.run(
                #[inline(always)]
                || {
                    for row in rows.clone() {
                        if let Err(cause) = transfer(row).make(constraints, &cells) {
                            failures.note(row, 1, cause);
                        }
                    }
                },
            )
        });
        if !is_done {
            for row in rows {
                if let Err(cause) = self.pay(fields, transfer(row)) {
                    failures.note(row, 1, cause);
                }
            }
        }
        self.report(block, span, frame, failures);
        self.after_stores(block, span, before)
    }

    #[inline(never)]
    pub(super) fn transfer_one(
        &mut self,
        block: &Block,
        span: Span,
        fields: [FieldId; 2],
        args: &[Eval],
    ) -> Result<(), Stop> {
        let transfer = Transfer::evaluate(&mut self.cx(), args)?;
        let Some(transfer) = self.attempt(block, span, transfer)? else { return Ok(()) };
        let before = self.before_stores(self.watched_cells(fields, [transfer]))?;
        let paid = self.pay(fields, transfer);
        self.attempt(block, span, paid)?;
        for (field, side) in fields.into_iter().zip(transfer.sides) {
            if let Some(column) = self.state.schema().column_at(field, side.key) {
                self.session.scratch.memo.note_written(column);
            }
        }
        if before.is_empty() { Ok(()) } else { self.after_stores(block, span, before) }
    }

    /// Returns the cells of watched fields that the transfers may change.
    #[inline(always)]
    fn watched_cells(
        &self,
        fields: [FieldId; 2],
        transfers: impl IntoIterator<Item = Transfer>,
    ) -> Targets {
        let mut targets = Targets::default();
        if !fields.iter().any(|&field| self.state.schema()[field].is_watched) {
            return targets;
        }
        for transfer in transfers {
            for &(column, slot) in self.cells(fields, transfer).iter().flatten() {
                self.add_target(&mut targets, column, slot, &Default::default());
            }
        }
        targets
    }

    /// Returns the column and the slot of each side, or `None` if an entity or a key is empty.
    #[inline(always)]
    fn cells(&self, fields: [FieldId; 2], transfer: Transfer) -> Option<[(FieldId, u32); 2]> {
        let (schema, [from, to]) = (self.state.schema(), transfer.sides);
        if from.slot == NONE || to.slot == NONE {
            return None;
        }
        Some([
            (schema.column_at(fields[0], from.key)?, from.slot),
            (schema.column_at(fields[1], to.key)?, to.slot),
        ])
    }

    #[inline(always)]
    pub(super) fn pay(&mut self, fields: [FieldId; 2], transfer: Transfer) -> Result<(), Cause> {
        let Some([from, to]) = self.cells(fields, transfer) else {
            return Err(Cause::WriteThroughNone);
        };
        let state = &mut *self.state;
        let constraints = [state.schema()[from.0].constraint, state.schema()[to.0].constraint];
        let balances =
            [from, to].map(|(column, slot)| state.column(column).numbers()[slot as usize]);
        if from != to
            && let Some([paid, received]) = transfer.settle(constraints, balances)?
        {
            state.set_number(from.0, from.1, paid);
            state.set_number(to.0, to.1, received);
        }
        Ok(())
    }
}
