//! The statements that call one of several effects: an effect of an item, and `take`.

use std::collections::BTreeMap;
use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, NONE, random};
use ordain_check::tree::{Action, ActionPart, Dispatch, Effect};
use ordain_syntax::ast::Pick;
use ordain_syntax::{Span, with_stack};

use super::{Runner, Stop};
use crate::frame::{Frame, Vector, forget_destroyed};
use crate::interp::{Arguments, Enumeration, Retention};
use crate::logical::{Block, work};
use crate::physical::Eval;

/// An open offer that `take any` or `take best` may pick.
struct Candidate<'a> {
    action: &'a Action,
    args: Arguments,
    weight: f64,
}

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
            return self.take_turns(
                dispatch,
                args,
                rows.map(|row| {
                    // `collect` is slower for so few values.
                    let mut own = Arguments::new();
                    evaluated.values.iter().for_each(|values| own.push(values.get(row)));
                    own
                }),
            );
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
            return self.take_turns(dispatch, args, std::iter::once(values.into())).map(|()| None);
        };
        let Some(&arm) = arm_of.get(values[0].word() as usize) else {
            return Ok(Some(Cause::ReadThroughNone));
        };
        self.call_effect(&effects[arm as usize], values).map(|()| None)
    }

    /// `args` may end in a random key that the effect does not take.
    fn call_effect(&mut self, effect: &Effect, mut args: Vec<Datum>) -> Result<(), Stop> {
        args.truncate(effect.header.params.len() + usize::from(effect.header.draws));
        with_stack(|| self.call_one(self.engine.effect(effect), args, None, false))
    }

    /// Runs a `take` for one row after another, so that each sees what the earlier ones did.
    fn take_turns(
        &mut self,
        dispatch: &Dispatch,
        args: &[Eval],
        mut rows: impl Iterator<Item = Arguments>,
    ) -> Result<(), Stop> {
        let destructions = self.state.destructions();
        // Only the code for single rows tells the memo what it writes.
        let retention =
            if self.session.options.direct { Retention::UntilWritten } else { Retention::Nothing };
        let is_outermost = self.session.scratch.memo.retention != Retention::UntilWritten;
        if is_outermost {
            self.session.scratch.memo.forget_kept();
        }
        let outcome = self.remembering(retention, |runner| {
            rows.try_for_each(|mut values| {
                let is_stale = destructions != runner.state.destructions();
                if is_stale && !runner.are_alive(args, &mut values)? {
                    return Ok(());
                }
                runner.charge(work::TURN)?;
                runner.session.scratch.memo.clear();
                runner.take_for_row(dispatch, values)
            })
        });
        if is_outermost {
            self.session.scratch.memo.forget_kept();
        }
        outcome
    }

    /// Returns `false` if the row's entity, or an entity that is an argument, has been destroyed.
    fn are_alive(&mut self, args: &[Eval], values: &mut [Datum]) -> Result<bool, Limit> {
        let mut are_alive = true;
        for (value, arg) in
            values.iter_mut().zip(args).filter(|(_, arg)| arg.expr.ty.held_kind().is_some())
        {
            let was_there = matches!(value, Datum::Word(slot) if *slot != NONE);
            let looked_at = forget_destroyed(value, &arg.expr.ty, self.state);
            self.session.scratch.meter.charge_each(1 + looked_at, work::FORGET)?;
            are_alive &= !(was_there && value.word() == NONE);
        }
        Ok(are_alive)
    }

    fn take_for_row(&mut self, dispatch: &Dispatch, mut values: Arguments) -> Result<(), Stop> {
        let key = values.pop().map_or(0.0, |key| key.number());
        let (action, mut args) = if let Dispatch::Pick(pick, actions) = dispatch {
            let Some(Candidate { action, args, .. }) =
                self.pick_offer(*pick, actions, values[0].word(), key)?
            else {
                return Ok(());
            };
            (action, args)
        } else {
            let action = &*dispatch.actions()[0];
            let mut offer = Enumeration::of_arguments(action, &values);
            let is_open = offer.compute::<u32>(&mut self.cx(), &action.can, 0.0)? == Some(1);
            if !offer.faults.is_empty() {
                // The parts are computed again to find the one to blame. If none is, a range is.
                let of_whole = std::mem::take(&mut offer.faults);
                for part in &action.open_if {
                    if offer.compute::<u32>(&mut self.cx(), part, 0.0)? != Some(1) {
                        break;
                    }
                }
                let faults = if offer.faults.is_empty() { of_whole } else { offer.faults };
                self.record_offer_faults(action, values[0].word(), faults);
            }
            if !is_open {
                return Ok(());
            }
            (action, values)
        };
        args.push(Datum::Number(key));
        self.all_or_nothing(&action.body, args.into_vec())
    }

    fn pick_offer<'a>(
        &mut self,
        pick: Pick,
        actions: &'a [Arc<Action>],
        entity: u32,
        key: f64,
    ) -> Result<Option<Candidate<'a>>, Stop> {
        // For `any`, each candidate has the total of the weights so far in place of its own.
        let (mut candidates, mut ordinal) = (Vec::<Candidate>::new(), 0);
        for action in actions {
            let mut offers = Enumeration::new(action, entity);
            offers.run(&mut self.cx(), &action.open_if, &mut |cx, offer| {
                ordinal += 1;
                let weight = action.weight.as_ref().map_or(Ok(Some(1.0)), |weight| {
                    offer.compute(cx, weight, random::mix_bits(key, ordinal))
                })?;
                let so_far = candidates.last().map(|last| last.weight);
                let weight = match (pick, weight) {
                    (Pick::Any, Some(weight)) if weight > 0.0 => {
                        (so_far.unwrap_or(0.0) + weight).min(f64::MAX)
                    }
                    (Pick::Best, Some(weight)) if so_far.is_none_or(|best| weight > best) => {
                        candidates.clear();
                        weight
                    }
                    _ => return Ok(()),
                };
                // The candidates take memory, which this charge bounds.
                cx.scratch.meter.charge(work::CANDIDATE)?;
                candidates.push(Candidate { action, args: offer.args().clone(), weight });
                Ok(())
            })?;
            if !offers.faults.is_empty() {
                self.record_offer_faults(action, entity, offers.faults);
            }
        }
        let chosen = match pick {
            Pick::Any => random::weighted(random::mix_bits(key, 0), &candidates, |candidate| {
                candidate.weight
            }),
            Pick::Best => candidates.len().checked_sub(1),
        };
        Ok(chosen.map(|at| candidates.swap_remove(at)))
    }

    fn record_offer_faults(
        &mut self,
        action: &Action,
        entity: u32,
        faults: Vec<(&ActionPart, Cause, u64)>,
    ) {
        for (part, cause, count) in faults {
            let (header, span) = (&part.function.header, part.function.body.span);
            let owner = self.engine.effect(&action.body).body.owner.clone();
            let entity =
                (action.kind != ordain_check::KindId::GLOBALS).then_some((action.kind, entity));
            self.record_in(&owner, self.engine.file_of(&header.file, span), span, count, |_| {
                (cause, entity)
            });
        }
    }

    /// Runs the body of an action, and undoes it if it faults or reaches a limit.
    fn all_or_nothing(&mut self, body: &Effect, args: Vec<Datum>) -> Result<(), Stop> {
        self.observe(|| (body.header.title.to_string(), None));
        let (savepoint, output, faults) =
            (self.state.savepoint(), self.session.mark_output(), self.session.faults.total());
        let outcome = self.call_effect(body, args);
        self.session.scratch.memo.clear();
        if outcome.is_ok() && self.session.faults.total() == faults {
            self.state.release(savepoint);
            return Ok(());
        }
        self.state.roll_back_to(savepoint);
        self.session.roll_back_output(output);
        self.session.scratch.memo.forget_kept();
        self.observe(|| (body.header.title.to_string(), None));
        outcome?;
        Ok(self.charge(work::UNDOING)?)
    }
}
