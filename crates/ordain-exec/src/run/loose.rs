//! Scopes over the whole of an untidy table. Putting it into canonical order costs far more than
//! most rules do, so where the order cannot matter the slots are swept as they lie, gaps masked out.

use ordain_builtins::Limit;

use super::choose::Opening;
use super::{Runner, Stop};
use crate::batch::Stage;
use crate::frame::{Frame, Rows};
use crate::plan::{Eval, Origin};

impl Runner<'_> {
    pub(super) fn loose_frame(&self, Opening { scope, outer, .. }: Opening) -> Option<Frame> {
        let Origin::Entities(candidates, None) = &scope.from else { return None };
        let (kind, count) = (candidates.kind, self.state.count(candidates.kind));
        let suits = candidates.are_all() && outer.len() == 1 && !self.state.is_tidy(kind);
        (suits && self.session.options.batches(count) && self.allow_rows(count).is_ok()).then(
            || Frame {
                distinct: true,
                is_loose: true,
                variables: outer.capture(&scope.captures),
                ..self.plain_frame(&scope.body, self.state.ids(kind).len())
            },
        )
    }

    /// How many entities a loose frame has.
    fn living(&self, loose: &Frame) -> usize {
        loose.loose_kind().map_or(0, |kind| self.state.count(kind))
    }

    /// Runs a scope that chooses every entity and whose body is one pass, and gives whether it is such.
    pub(super) fn sweep_loosely(&mut self, opening: Opening) -> Result<bool, Stop> {
        let scope = opening.scope;
        let is_bare = scope.filter.is_none()
            && scope.order.is_none()
            && scope.limit.is_none()
            && !scope.one_by_one;
        let Some(mut frame) = is_bare.then(|| self.loose_frame(opening)).flatten() else {
            return Ok(false);
        };
        let [Stage { pass: Some(pass), .. }] = scope.body.stages(self.engine) else {
            return Ok(false);
        };
        if self.is_watching() || !pass.is_orderless() || !pass.suits(&self.cx(), &frame) {
            return Ok(false);
        }
        let count = self.living(&frame);
        self.session.scratch.meter.charge_each(count, scope.candidate_steps())?;
        self.charge_block(&scope.body, count)?;
        pass.run(self, &scope.body, &mut frame).map(|()| true)
    }

    /// The entities for which a plain condition holds, in canonical order.
    pub(super) fn filter_loosely(
        &mut self,
        opening: Opening,
        loose: &Frame,
        condition: &Eval,
    ) -> Result<Rows, Limit> {
        let count = self.living(loose);
        self.session.scratch.meter.charge_each(count, opening.scope.candidate_steps())?;
        let (mut rows, failures) = self.filter(loose, condition)?;
        self.report(&opening.scope.body, opening.span, loose, failures);
        if let Some((kind, slots)) = loose.loose_kind().zip(rows.slots.as_mut()) {
            self.state.sort(kind, slots);
        }
        Ok(rows)
    }
}
