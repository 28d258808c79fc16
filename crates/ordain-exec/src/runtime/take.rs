//! Runs `take` for one row after another, so that each sees what the earlier ones did.

use ordain_builtins::{Datum, Limit, NONE, random};
use ordain_check::tree::{Action, Dispatch, Effect, Local};
use ordain_syntax::ast::Pick;

use super::{Runner, Stop};
use crate::frame::forget_destroyed;
use crate::interp::{Arguments, Enumeration, Retention, Wanted};
use crate::logical::work;
use crate::physical::Eval;

/// What the rules have spent on one action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActionCost {
    /// How often its statements have run.
    pub taken: u64,
    /// The steps of work for finding and weighing its offers.
    pub offer_work: u64,
    /// The steps of work for its statements, with any actions that they take.
    pub statement_work: u64,
}

/// An open offer that `take any` or `take best` may pick.
struct Candidate<'a> {
    action: &'a Action,
    args: Arguments,
    /// For `take any`, the total of the weights up to this one.
    weight: f64,
}

/// What the turns of one statement reuse.
struct Turns<'a> {
    actions: smallvec::SmallVec<[Enumeration<'a>; 4]>,
    candidates: Vec<Candidate<'a>>,
}

impl Runner<'_> {
    /// `value` is given a row and the index of one of `args`.
    pub(super) fn take_turns(
        &mut self,
        dispatch: &Dispatch,
        args: &[Eval],
        mut rows: impl Iterator<Item = usize>,
        value: impl Fn(usize, usize) -> Datum,
    ) -> Result<(), Stop> {
        let (engine, destructions) = (self.engine, self.state.destructions());
        let actions = dispatch.actions().iter().map(|action| Enumeration::new(engine, action));
        let mut turns = Turns { actions: actions.collect(), candidates: Vec::new() };
        // Only the code for single rows tells the memo what it writes.
        let retention =
            if self.session.options.direct { Retention::UntilWritten } else { Retention::Nothing };
        let is_outermost = self.session.scratch.memo.retention != Retention::UntilWritten;
        if is_outermost {
            self.session.scratch.memo.forget_kept();
        }
        let mut values = vec![Datum::default(); args.len() - 1];
        let outcome = self.remembering(retention, |runner| {
            rows.try_for_each(|row| {
                values.iter_mut().enumerate().for_each(|(arg, own)| *own = value(row, arg));
                let is_stale = destructions != runner.state.destructions();
                if is_stale && !runner.are_alive(args, &mut values)? {
                    return Ok(());
                }
                runner.charge(work::TURN)?;
                runner.session.scratch.memo.clear();
                let key = value(row, values.len()).number();
                match dispatch {
                    Dispatch::Pick(pick, _) => {
                        runner.take_picked(*pick, &mut turns, values[0].word(), key)
                    }
                    Dispatch::Take { rounded, .. } => {
                        runner.take_if_open(&mut turns.actions[0], &values, rounded, key)
                    }
                    Dispatch::Item { .. } => unreachable!("the effect of an item takes no turns"),
                }
            })
        });
        if is_outermost {
            self.session.scratch.memo.forget_kept();
        }
        outcome
    }

    /// Returns `false` if the row's entity, or an entity that is an argument, has been destroyed.
    #[inline]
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

    fn take_if_open(
        &mut self,
        offer: &mut Enumeration,
        values: &[Datum],
        rounded: &[usize],
        key: f64,
    ) -> Result<(), Stop> {
        let (action, left) = (offer.action, self.session.work_left());
        let (args, exact) = values.split_at(values.len() - rounded.len());
        let is_open = offer.with_arguments(&mut self.cx(), args, |cx, offer| {
            for (&param, value) in rounded.iter().zip(exact) {
                cx.scratch.set_copy(Local(param as u32), value);
            }
            let is_open = offer.compute::<u32>(cx, &action.can, 0.0)? == Some(1);
            if !offer.faults.is_empty() {
                // The parts are computed again to find the one to blame. If none is, a range is.
                let of_whole = std::mem::take(&mut offer.faults);
                for part in &action.open_if {
                    if offer.compute::<u32>(cx, part, 0.0)? != Some(1) {
                        break;
                    }
                }
                if offer.faults.is_empty() {
                    offer.faults = of_whole;
                }
            }
            Ok::<_, Limit>(is_open)
        })?;
        self.end_offers(offer, args[0].word(), left);
        if is_open { self.all_or_nothing(&action.body, args, key) } else { Ok(()) }
    }

    #[inline]
    fn take_picked(
        &mut self,
        pick: Pick,
        turns: &mut Turns,
        entity: u32,
        key: f64,
    ) -> Result<(), Stop> {
        let (Turns { actions, candidates }, mut ordinal) = (turns, 0);
        candidates.clear();
        for offers in actions {
            let left = self.session.work_left();
            offers.run(&mut self.cx(), entity, Wanted::Open, &mut |cx, offer| {
                ordinal += 1;
                let action = offer.action;
                let weight = offer.weight(cx, || random::mix_bits(key, ordinal))?;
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
                candidates.push(Candidate { action, args: offer.args(cx).into(), weight });
                Ok(())
            })?;
            self.end_offers(offers, entity, left);
        }
        let chosen = match pick {
            _ if candidates.is_empty() => None,
            Pick::Any => random::weighted(random::mix_bits(key, 0), candidates, |it| it.weight),
            Pick::Best => Some(0),
        };
        let Some(Candidate { action, args, .. }) = chosen.map(|at| &candidates[at]) else {
            return Ok(());
        };
        self.all_or_nothing(&action.body, args, key)
    }

    /// `left` is the work that was left before the offers.
    #[inline(always)]
    fn end_offers(&mut self, offers: &mut Enumeration, entity: u32, left: u64) {
        self.session.cost_of(&offers.action.body).offer_work += left - self.session.work_left();
        if !offers.faults.is_empty() {
            self.record_each_offer_fault(offers, entity);
        }
    }

    #[cold]
    fn record_each_offer_fault(&mut self, offers: &mut Enumeration, entity: u32) {
        let action = offers.action;
        for (part, cause, count) in offers.faults.drain(..) {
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
    #[inline(never)]
    fn all_or_nothing(&mut self, body: &Effect, args: &[Datum], key: f64) -> Result<(), Stop> {
        self.observe(|| (body.header.title.to_string(), None));
        let (savepoint, output, faults) =
            (self.state.savepoint(), self.session.mark_output(), self.session.faults.total());
        let left = self.session.work_left();
        let outcome = if body.header.draws {
            self.call_effect(body, &[args, &[Datum::Number(key)]].concat())
        } else {
            self.call_effect(body, args)
        };
        let work = left - self.session.work_left();
        let cost = self.session.cost_of(body);
        (cost.taken, cost.statement_work) = (cost.taken + 1, cost.statement_work + work);
        self.session.scratch.memo.clear();
        if outcome.is_ok() && self.session.faults.total() == faults {
            self.state.release(savepoint);
            return Ok(());
        }
        self.state.roll_back_to(savepoint);
        self.stale.forget_snapshots();
        self.session.roll_back_output(output);
        self.session.scratch.memo.forget_kept();
        self.observe(|| (body.header.title.to_string(), None));
        outcome?;
        Ok(self.charge(work::UNDOING)?)
    }
}
