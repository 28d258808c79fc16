//! Scopes whose `where` chooses many of their candidates. Listing those costs more than running the
//! body for all, with the others masked out.

use super::choose::Opening;
use super::{Runner, Stop};
use crate::batch::Pass;
use crate::frame::Frame;
use crate::plan::{Origin, Scope};

impl Runner<'_> {
    pub(super) fn masked_pass<'s>(&self, opening: Opening<'s>) -> Option<&'s Pass> {
        let scope = opening.scope;
        let Origin::Entities(candidates, None) = &scope.from else { return None };
        let count = self.state.count(candidates.kind);
        let suits = scope.filter.is_some()
            && scope.is_unordered()
            && self.session.options.batches(count)
            && !self.is_watching();
        (suits && self.are_distinct(opening, candidates) && self.allow_rows(count).is_ok())
            .then(|| scope.masked(self.engine, opening.span))?
    }

    /// Runs the pass for a frame of all the candidates, unless it does not suit them. The chosen are
    /// charged afterwards, so there must be work enough for all.
    pub(super) fn sweep_masked(
        &mut self,
        scope: &Scope,
        pass: &Pass,
        frame: &mut Frame,
    ) -> Result<bool, Stop> {
        let candidates = frame.len();
        if !self.session.options.batches(candidates)
            || scope.body.charge.up_to(candidates) > self.session.scratch.meter.left()
        {
            return Ok(false);
        }
        let Some(chosen) = self.sweep(pass, &scope.body, frame, true)? else { return Ok(false) };
        scope.note_chosen(chosen, candidates);
        self.charge_block(&scope.body, chosen).map(|()| true)
    }
}
