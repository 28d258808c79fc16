//! The statements that call one of several effects: an effect of an item, and `take`.

use std::collections::BTreeMap;

use ordain_builtins::{Cause, Datum};
use ordain_check::tree::{Dispatch, Effect};
use ordain_syntax::{Span, with_stack};

use super::{Runner, Stop};
use crate::frame::{Frame, Vector};
use crate::logical::Block;
use crate::physical::Eval;

impl Runner<'_> {
    pub(super) fn dispatch(
        &mut self,
        block: &Block,
        span: Span,
        dispatch: &Dispatch,
        args: &[Eval],
        frame: &Frame,
    ) -> Result<(), Stop> {
        let mut evaluated = self.evaluate(frame, args)?;
        let mut failures = std::mem::take(&mut evaluated.failures);
        let rows = (0..frame.len()).filter(|&row| evaluated.is_sound(row));
        let Dispatch::Item { arm_of, effects } = dispatch else {
            self.report(block, span, frame, failures);
            return self
                .take_turns(dispatch, args, rows, |row, arg| evaluated.values[arg].get(row));
        };
        let mut by_arm = BTreeMap::<_, Vec<_>>::new();
        for row in rows {
            match arm_of.get(evaluated.values[0].words()[row] as usize) {
                Some(&arm) => by_arm.entry(arm as usize).or_default().push(row),
                None => failures.note(row, 1, Cause::ReadThroughNone),
            }
        }
        self.report(block, span, frame, failures);
        // All frames are made first, so that each notices what an earlier effect has destroyed.
        let calls = by_arm.into_iter().map(|(arm, rows)| {
            let routine = self.engine.effect(&effects[arm]);
            let values = evaluated.values.iter().zip(args).map(|(values, arg)| {
                Vector::of(&arg.expr.ty, rows.iter().map(|&row| values.get(row)))
            });
            (routine, self.frame_of(routine, values.collect(), vec![0.0; rows.len()]))
        });
        let calls: Vec<_> = calls.collect();
        calls.into_iter().try_for_each(|(routine, frame)| {
            self.within(routine, frame.len(), |runner| runner.block(&routine.body, frame))
        })
    }

    /// Runs the statement for a single row. Returns a fault of that row, if there is one.
    pub(super) fn dispatch_one(
        &mut self,
        dispatch: &Dispatch,
        args: &[Eval],
        values: Vec<Datum>,
    ) -> Result<Option<Cause>, Stop> {
        let Dispatch::Item { arm_of, effects } = dispatch else {
            return self
                .take_turns(dispatch, args, 0..1, |_, arg| values[arg].clone())
                .map(|()| None);
        };
        let Some(&arm) = arm_of.get(values[0].word() as usize) else {
            return Ok(Some(Cause::ReadThroughNone));
        };
        self.call_effect(&effects[arm as usize], &values).map(|()| None)
    }

    /// `args` may end in a random key that the effect does not take.
    pub(super) fn call_effect(&mut self, effect: &Effect, args: &[Datum]) -> Result<(), Stop> {
        let args = &args[..effect.header.params.len() + usize::from(effect.header.draws)];
        with_stack(|| self.call_one(self.engine.effect(effect), args, None, false))
    }
}
