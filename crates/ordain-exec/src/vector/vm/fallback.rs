//! Runs the instructions that have no kernel, for the lanes whose guard holds.

use std::borrow::Cow;

use ordain_builtins::lanes::POISON;
use ordain_builtins::{Datum, Limit};
use ordain_simd::selection;
use ordain_world::Given;
use smallvec::SmallVec;

use super::registers::Register;
use super::{Lane, Machine, Operand, Place, kernels};
use crate::frame::{Mask, Vector};
use crate::interp::{Cx, Enclosing, Scalar};
use crate::vector::held_lines;
use crate::vector::ir::graph::Class;
use crate::vector::ir::{Bulk, Fallback};

/// The indices of the lanes to compute. `None` means all lanes of the batch.
type Active<'a> = Option<&'a [u32]>;

/// The value of an operand in each row of a batch.
pub(super) enum Scalars<'a> {
    Numbers(Cow<'a, [f64]>),
    Words(Cow<'a, [u32]>),
}

impl Scalars<'_> {
    #[inline(always)]
    fn get(&self, lane: usize) -> Scalar {
        match self {
            Self::Numbers(numbers) => Scalar::Number(numbers[lane]),
            Self::Words(words) => Scalar::Word(words[lane]),
        }
    }

    #[inline(always)]
    fn is_same(&self, a: usize, b: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers[a] == numbers[b],
            Self::Words(words) => words[a] == words[b],
        }
    }

    pub fn as_given(&self) -> Given<'_> {
        match self {
            Self::Numbers(numbers) => Given::Numbers(numbers),
            Self::Words(words) => Given::Words(words),
        }
    }
}

impl Machine<'_> {
    /// Evaluates `fallback` into the spare register. Lanes whose guard fails, or that have a
    /// poisoned argument, get poison.
    #[inline(never)]
    pub(super) fn fall_back(
        &mut self,
        cx: &mut Cx,
        fallback: &Fallback,
        args: &[Operand],
        class: Class,
        count: usize,
    ) -> Result<(), Limit> {
        let active = self.active_lanes(args, count);
        if active.is_some() {
            match class {
                Class::Number => self.spare_numbers.lanes_mut()[..count].fill(f64::POISON),
                Class::Word => self.spare_words.lanes_mut()[..count].fill(POISON),
            }
        }
        let (active, args) = (active.as_deref(), &args[1..]);
        if active.is_some_and(<[_]>::is_empty) {
            return Ok(());
        }
        let before = cx.enter(fallback.locals);
        let outcome = cx.inside(&fallback.calls, |cx| match fallback.bulk(self.frame.distinct) {
            Some(bulk) => {
                let values = args.iter().map(|&arg| self.pick(arg, active, count)).collect();
                let values =
                    self.in_bulk(cx, fallback, bulk, values, active.map_or(count, <[_]>::len))?;
                self.put_all(&values, active);
                Ok(())
            }
            None => {
                let (mut numbers, mut words) = (
                    std::mem::take(&mut self.spare_numbers),
                    std::mem::take(&mut self.spare_words),
                );
                let (scalars, out) = (&args[..fallback.scalars], (class, &mut numbers, &mut words));
                let outcome = self.by_rows(cx, fallback, scalars, (active, count), out);
                (self.spare_numbers, self.spare_words) = (numbers, words);
                outcome
            }
        });
        cx.scratch.leave(before);
        outcome
    }

    /// Returns the lanes whose guard holds and whose arguments are not poison, or `None` if all
    /// lanes qualify.
    fn active_lanes(&self, args: &[Operand], count: usize) -> Option<Vec<u32>> {
        let (isa, chunks, all) =
            (self.isa, count.div_ceil(ordain_builtins::lanes::LANES), Mask::all(count));
        let mut active = match args[0].place {
            Place::Uniform if self.words.slice(args[0])[0] == 1 => all.clone(),
            _ => kernels::holding(isa, self.words.lanes(args[0]), chunks, &all),
        };
        for &arg in args[1..].iter().filter(|arg| arg.may_fault) {
            let poisoned = match arg.class {
                Class::Number => kernels::poisoned(isa, self.numbers.lanes(arg), chunks, &all),
                Class::Word => kernels::poisoned(isa, self.words.lanes(arg), chunks, &all),
            };
            active = poisoned.iter().fold(active, |active, poisoned| active.without(poisoned));
        }
        (active != all).then(|| active.list(isa))
    }

    /// Runs a bulk operator for the `len` active lanes. `values` holds each argument in those
    /// lanes.
    fn in_bulk(
        &self,
        cx: &mut Cx,
        fallback: &Fallback,
        bulk: &Bulk,
        mut values: Vec<Vector>,
        len: usize,
    ) -> Result<Vector, Limit> {
        let own = values.split_off(fallback.scalars);
        let node = [fallback.node];
        match bulk {
            Bulk::Aggregate { code, .. } if !fallback.skips_memo_in(self.frame) => {
                cx.inside(&node, |cx| code.remembered_for_rows(cx, values, len))
            }
            Bulk::Aggregate { code, is_anchored_on_subject, .. } => {
                let are_disjoint = self.frame.distinct
                    && *is_anchored_on_subject
                    && code
                        .candidates
                        .as_ref()
                        .is_some_and(|it| it.are_disjoint(cx.state.schema()));
                let rows = Enclosing { len, variables: values, draw: own, are_disjoint };
                cx.inside(&node, |cx| code.operator(cx).for_rows(cx, code, rows))
            }
            Bulk::HeldLines(code) => cx.inside(&node, |cx| {
                held_lines::totals(cx, code, own[0].words(), own[1].words()).map(Vector::Number)
            }),
            Bulk::Call(function) => {
                cx.scratch.meter.charge_each(len, function.steps_of_call())?;
                cx.inside(&node, |cx| cx.services.call_for_rows(cx, function, own, len))
            }
            Bulk::Arms(arms) => {
                let variables: Vec<_> = fallback.variables.iter().copied().zip(values).collect();
                arms.run(cx, fallback.locals, &variables, own[0].words())
            }
        }
    }

    fn by_rows(
        &self,
        cx: &mut Cx,
        fallback: &Fallback,
        scalars: &[Operand],
        (active, count): (Active, usize),
        (class, numbers, words): (Class, &mut Register<f64>, &mut Register<u32>),
    ) -> Result<(), Limit> {
        let (frame, (in_lanes, in_frame)) =
            (self.frame, fallback.variables.split_at(fallback.scalars));
        let homes = frame.homes(in_frame.iter().copied());
        let columns: SmallVec<[_; 4]> =
            scalars.iter().map(|&it| self.column_of(it, count)).collect();
        let mut last = None;
        for at in 0..active.map_or(count, <[_]>::len) {
            let lane = active.map_or(at, |lanes| lanes[at] as usize);
            let repeats = |&(earlier, _): &(usize, _)| {
                fallback.may_repeat && columns.iter().all(|column| column.is_same(earlier, lane))
            };
            if !last.as_ref().is_some_and(repeats) {
                for (&local, column) in in_lanes.iter().zip(&columns) {
                    cx.scratch.set_scalar(local, column.get(lane));
                }
                if !homes.is_empty() {
                    cx.scratch.load(&homes, frame.rows.row(self.batch.first_row + lane));
                }
                let value = fallback.code.datum(cx);
                last = Some((lane, cx.survive(value)?));
            }
            let value = last.as_ref().and_then(|(_, value)| value.as_ref());
            match class {
                Class::Number => {
                    numbers.lanes_mut()[lane] = value.map_or(f64::POISON, Datum::number)
                }
                Class::Word => words.lanes_mut()[lane] = value.map_or(POISON, Datum::word),
            }
        }
        Ok(())
    }

    pub(super) fn column_of(&self, operand: Operand, count: usize) -> Scalars<'_> {
        match (operand.class, operand.place) {
            (Class::Number, Place::Uniform) => {
                Scalars::Numbers(vec![self.numbers.slice(operand)[0]; count].into())
            }
            (Class::Number, _) => Scalars::Numbers(self.numbers.slice(operand)[..count].into()),
            (Class::Word, _) => Scalars::Words(self.words_of(operand, count)),
        }
    }

    /// Gathers an operand's values in the active lanes into a dense vector.
    fn pick(&self, operand: Operand, active: Active, count: usize) -> Vector {
        fn of<T: Copy>(values: &[T], place: Place, active: Active, count: usize) -> Vec<T> {
            match (place, active) {
                (Place::Uniform, _) => vec![values[0]; active.map_or(count, <[_]>::len)],
                (_, None) => values[..count].to_vec(),
                (_, Some(lanes)) => {
                    let mut picked = vec![values[0]; lanes.len()];
                    selection::gather(values, lanes, &mut picked, |value| value);
                    picked
                }
            }
        }
        match operand.class {
            Class::Number => {
                Vector::Number(of(self.numbers.slice(operand), operand.place, active, count))
            }
            Class::Word => {
                Vector::Word(of(self.words.slice(operand), operand.place, active, count))
            }
        }
    }

    /// Scatters `values` to the active lanes of the spare register, which is the reverse of `pick`.
    fn put_all(&mut self, values: &Vector, active: Active) {
        fn put<T: Copy>(values: &[T], active: Active, out: &mut [T]) {
            match active {
                None => out[..values.len()].copy_from_slice(values),
                Some(lanes) => {
                    lanes.iter().zip(values).for_each(|(&lane, &value)| out[lane as usize] = value)
                }
            }
        }
        match values {
            Vector::Number(values) => put(values, active, self.spare_numbers.lanes_mut()),
            Vector::Word(values) => put(values, active, self.spare_words.lanes_mut()),
            Vector::Other(_) => unreachable!("a list or a text is never in a lane"),
        }
    }
}
