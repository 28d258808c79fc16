//! Scopes over the whole of an untidy table. Putting it into canonical order costs far more than
//! most rules do, so where the order cannot matter the slots are swept as they lie, gaps masked out.

use ordain_builtins::Limit;

use super::choose::Opening;
use super::{Runner, Stop};
use crate::batch::{Pass, Stage};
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

    /// Runs a scope whose body is one pass, with its `where` if it has one, and gives whether it is such.
    pub(super) fn sweep_loosely(&mut self, opening: Opening) -> Result<bool, Stop> {
        let scope = opening.scope;
        let Some(mut frame) = scope.is_unordered().then(|| self.loose_frame(opening)).flatten()
        else {
            return Ok(false);
        };
        let pass = match (&scope.filter, scope.body.stages(self.engine)) {
            (Some(_), _) => self.masked_pass(opening),
            (None, [Stage { pass, .. }]) => pass.as_ref(),
            _ => None,
        };
        let (count, left) = (self.living(&frame), self.session.scratch.meter.left());
        let most_steps = (count as u64)
            .saturating_mul(scope.candidate_steps())
            .saturating_add(scope.body.charge.up_to(count));
        let suits = |pass: &&Pass| {
            most_steps <= left
                && !self.is_watching()
                && pass.is_orderless()
                && pass.suits(&self.cx(), &frame)
        };
        let Some(pass) = pass.filter(suits) else { return Ok(false) };
        self.session.scratch.meter.charge_each(count, scope.candidate_steps())?;
        let chosen = pass.run(self, &scope.body, &mut frame)?;
        scope.note_chosen(chosen, count);
        self.charge_block(&scope.body, if scope.filter.is_some() { chosen } else { count })
            .map(|()| true)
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
        let (mut rows, failures) = self.filter(loose, condition, false)?;
        self.report(&opening.scope.body, opening.span, loose, failures);
        opening.scope.note_chosen(rows.len(), count);
        if let Some((kind, slots)) = loose.loose_kind().zip(rows.slots.as_mut()) {
            self.state.sort(kind, slots);
        }
        Ok(rows)
    }
}
