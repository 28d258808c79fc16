//! Runs the plain tests and the weight of an action's innermost loop in batches, if its range is long.
//! Plain parts have a fixed price, so the work is that of the loop.

use ordain_builtins::Limit;
use ordain_builtins::lanes::POISON;
use ordain_check::tree::{ActionPart, Local};

use super::{Enumeration, Test, Visitor, Wanted};
use crate::frame::Vector;
use crate::interp::Cx;
use crate::settings::FEW_ROWS;

impl<'a> Enumeration<'a> {
    /// Returns the tests that the innermost loop starts with and that are plain, and then the weight
    /// if it is plain too.
    fn plain_parts(&self, wanted: Wanted) -> (&'a [Test], Option<&'a ActionPart>) {
        let tests = &self.code.tests[wanted as usize][self.action.params.len()];
        let plain = tests.iter().take_while(|test| test.is_plain).count();
        let weight = self.action.weight.as_ref().filter(|weight| {
            let is_wanted = matches!(wanted, Wanted::Open) && plain == tests.len();
            is_wanted && weight.function.body.cost.is_plain && !weight.function.header.draws
        });
        (&tests[..plain], weight)
    }

    /// Returns whether the loop of `param`, which has this many values, is quicker in batches.
    pub(super) fn gains_from_batches(
        &self,
        cx: &Cx,
        param: usize,
        wanted: Wanted,
        values: usize,
    ) -> bool {
        /// Starting a batch takes as long as the row evaluator does for this many nodes.
        const START: usize = 1200;
        let params = &self.action.params;
        if param + 1 < params.len()
            || self.code.is_unknown.contains(&true)
            || !params.iter().all(|it| it.ty.is_scalar())
        {
            return false;
        }
        let (tests, weight) = self.plain_parts(wanted);
        let parts = tests.iter().map(|test| &wanted.tests(self.action)[test.part]).chain(weight);
        let (count, size) = parts.fold((0, 0), |(count, size), part| {
            (count + 1, size + part.function.body.cost.size as usize)
        });
        // Tests lower `fewest_batch_rows`, and this threshold falls with it.
        count > 0 && values * size * FEW_ROWS >= START * count * (cx.options.fewest_batch_rows - 1)
    }

    #[inline(never)]
    pub(super) fn loop_in_batches(
        &mut self,
        cx: &mut Cx,
        all: Vector,
        wanted: Wanted,
        visit: &mut Visitor<'_, 'a>,
    ) -> Result<(), Limit> {
        let (bound, (tests, weight)) = (self.action.params.len(), self.plain_parts(wanted));
        // An offer whose test faults is left to the row evaluator, which finds the cause.
        let (mut open, mut faulted, mut steps) =
            (Vec::from_iter(0..all.len() as u32), Vec::new(), 0);
        for test in tests {
            let holds =
                self.for_values(cx, &wanted.tests(self.action)[test.part], all.select(&open))?;
            let (mut holds, before) = (holds.words().iter(), open.len() + faulted.len());
            open.retain(|&offer| match holds.next() {
                Some(&POISON) => {
                    faulted.push(offer);
                    false
                }
                holds => holds == Some(&1),
            });
            steps += test.steps;
            cx.scratch.meter.charge_each(before - open.len() - faulted.len(), steps)?;
        }
        cx.scratch.meter.charge_each(open.len(), steps)?;
        let weights =
            weight.map(|weight| self.for_values(cx, weight, all.select(&open))).transpose()?;
        let mut offers: Vec<_> = open.into_iter().zip((0..).map(Some)).collect();
        if !faulted.is_empty() {
            offers.extend(faulted.into_iter().map(|offer| (offer, None)));
            offers.sort_unstable();
        }
        offers.into_iter().try_for_each(|(offer, place): (u32, Option<usize>)| {
            cx.scratch.set_from(Local(bound as u32), &all, offer as usize);
            let weight =
                weights.as_ref().zip(place).map(|(weights, place)| weights.numbers()[place]);
            self.known_weight = weight.filter(|weight| weight.is_finite());
            let outcome = self.go_on(cx, (bound, place.map_or(0, |_| tests.len())), wanted, visit);
            self.known_weight = None;
            outcome
        })
    }

    /// Computes a part for each of `values` of the last parameter, without charge.
    fn for_values(&self, cx: &mut Cx, part: &ActionPart, values: Vector) -> Result<Vector, Limit> {
        let (len, params) = (values.len(), &part.function.header.params);
        let outer = self.args(cx).iter().zip(params).take(self.action.params.len());
        let outer = outer.map(|(arg, (_, ty))| Vector::repeated(ty, arg, len));
        let args = outer.chain([values]).collect();
        cx.services.call_for_rows(cx, &part.function, args, len)
    }
}
