//! Scopes over a whole table, whose slots are swept as they lie where their order cannot matter.
//! Putting an untidy table into canonical order costs far more than most rules do, and so does
//! visiting the children of each parent in turn.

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

    /// The candidates in the order of their slots, if they are a whole table and there is a pass for them.
    fn as_they_lie<'p>(
        &self,
        opening @ Opening { scope, outer, .. }: Opening,
        pass: impl FnOnce() -> Option<&'p Pass>,
    ) -> Option<(&'p Pass, Frame)> {
        if let Some(loose) = self.loose_frame(opening) {
            return Some((pass()?, loose));
        }
        let Origin::Entities(candidates, None) = &scope.from else { return None };
        let (kind, count) = (candidates.kind, self.state.count(candidates.kind));
        let suits = outer.distinct
            && self.are_own_children(opening, candidates)
            && outer.len() == self.state.ids(self.state.schema().parent_kind(kind)?).len()
            && self.state.is_tidy(kind)
            && self.session.options.batches(count)
            && self.allow_rows(count).is_ok();
        let pass = suits.then(pass)??;
        let rows = Rows::of_all_children(self.state.sibling_runs(kind), &outer.rows)?.into();
        let variables = outer.capture(&scope.captures);
        Some((pass, Frame { rows, variables, distinct: true, ..self.plain_frame(&scope.body, 0) }))
    }

    /// How many entities a frame has.
    fn living(&self, frame: &Frame) -> usize {
        frame.loose_kind().map_or(frame.len(), |kind| self.state.count(kind))
    }

    /// Runs a scope whose body is one pass, with its `where` if it has one, and gives whether it is such.
    pub(super) fn sweep_loosely(&mut self, opening: Opening) -> Result<bool, Stop> {
        let scope = opening.scope;
        if !scope.is_unordered() || self.is_watching() {
            return Ok(false);
        }
        let pass = || match (&scope.filter, scope.body.stages(self.engine)) {
            (Some(_), _) => self.masked_pass(opening),
            (None, [Stage { pass, .. }]) => pass.as_ref().filter(|pass| pass.is_orderless()),
            _ => None,
        };
        let Some((pass, mut frame)) = self.as_they_lie(opening, pass) else { return Ok(false) };
        let (count, left) = (self.living(&frame), self.session.scratch.meter.left());
        let most_steps = (count as u64)
            .saturating_mul(scope.candidate_steps())
            .saturating_add(scope.body.charge.up_to(count));
        if most_steps > left || !pass.suits(&self.cx(), &frame) {
            return Ok(false);
        }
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
