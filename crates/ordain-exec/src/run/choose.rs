//! Scopes: choosing their rows, once, and running their bodies.

use std::sync::Arc;

use ordain_builtins::{Datum, Limit, Meter, NONE};
use ordain_check::Type;
use ordain_syntax::Span;
use ordain_world::Runs;

use super::tally::Places;
use super::{Runner, Stop};
use crate::candidates::{Candidates, Probed};
use crate::frame::{Frame, Rows};
use crate::plan::{Block, Eval, Origin, Scope};
use crate::vector::Vector;

/// Candidates are tested in slices of about this many, so that only the chosen take memory.
const SLICE: usize = 1 << 22;

/// What a row of a frame is taken to need, for the memory limit.
const ROW_BYTES: u64 = 32;

/// A scope that is being opened.
#[derive(Clone, Copy)]
pub(super) struct Opening<'a> {
    pub block: &'a Block,
    pub span: Span,
    pub scope: &'a Scope,
    pub outer: &'a Frame,
}

impl Runner<'_> {
    pub(super) fn scope(
        &mut self,
        block: &Block,
        span: Span,
        scope: &Scope,
        outer: &Frame,
    ) -> Result<(), Stop> {
        let opening = Opening { block, span, scope, outer };
        if self.sweep_loosely(opening)? {
            return Ok(());
        }
        let ensured = if let Origin::Ensure(spawn) = &scope.from {
            Some((spawn.kind, self.next_slot(spawn.kind)))
        } else {
            None
        };
        let masked = self.masked_pass(opening);
        let mut frame = self.choose(opening, masked.is_none())?;
        if let Some(pass) = masked {
            if self.sweep_masked(scope, pass, &mut frame)? {
                return Ok(());
            }
            let candidates = Arc::unwrap_or_clone(std::mem::take(&mut frame.rows));
            frame.rows = self.passing(opening, &mut frame, candidates)?.into();
        }
        if let Some((kind, first_new)) = ensured {
            self.spawned(block, span, kind, first_new)?;
        }
        let body = &scope.body;
        if !scope.one_by_one {
            self.charge_block(body, frame.len())?;
            return if frame.is_empty() { Ok(()) } else { self.block(body, frame) };
        }
        let homes = frame.all_homes();
        for row in frame.rows.all() {
            self.charge_block(body, 1)?;
            if !self.session.options.direct {
                self.block(body, frame.select(&[row.index as u32]))?;
                continue;
            }
            self.session.scratch.load(&homes, row);
            if frame.destructions == self.state.destructions() || self.survives(body, 0)? {
                self.block_one(body, None)?;
            }
        }
        Ok(())
    }

    /// Unless it `filters`, the frame has all the candidates.
    fn choose(&mut self, opening: Opening, filters: bool) -> Result<Frame, Limit> {
        let Opening { block, span, scope, outer } = opening;
        // Like the key of an `ensure`, the limit is read from the world as it was before the scope.
        let limits = scope.limit.as_ref().map(|limit| self.evaluate(outer, [limit])).transpose()?;
        let mut frame =
            Frame { variables: outer.capture(&scope.captures), ..self.plain_frame(&scope.body, 0) };
        match &scope.from {
            Origin::Entities(candidates, probe) => {
                self.choose_entities(opening, candidates, probe.as_ref(), filters, &mut frame)?
            }
            Origin::Link(link) => {
                let links = self.evaluate(outer, [link])?;
                frame.rows = linked_rows(links.values[0].words(), |row| links.is_sound(row));
                self.report(block, span, outer, links.failures);
            }
            Origin::Ensure(spawn) => {
                let (slots, failures) = self.spawn(spawn, outer, true)?;
                frame.rows = linked_rows(&slots, |_| true);
                self.report(block, span, outer, failures);
                self.session.scratch.memo.clear();
            }
            Origin::List(list) => self.choose_elements(opening, list, &mut frame)?,
        }
        if let Some(filter) =
            scope.filter.as_ref().filter(|_| !matches!(scope.from, Origin::Entities(..)))
        {
            self.session.scratch.meter.charge_each(frame.len(), filter.expr.cost.steps.into())?;
            let mut holds = self.evaluate(&frame, [&**filter])?;
            self.report(&scope.body, span, &frame, std::mem::take(&mut holds.failures));
            frame.retain(|row| holds.values[0].words()[row.index] == 1);
        }
        if let Some((_, kind)) =
            frame.layout.subject.filter(|_| !matches!(scope.from, Origin::Entities(..)))
        {
            let mut places = Places::new(self.state.ids(kind).len(), frame.len());
            frame.distinct =
                frame.rows.all().all(|row| places.of(row.slot, row.index) == row.index);
        }
        if let Some(key) = &scope.order {
            self.sort(opening, key, &mut frame)?;
        }
        if let Some(mut limits) = limits {
            self.report(block, span, outer, std::mem::take(&mut limits.failures));
            let mut left: Vec<_> = (0..outer.len())
                .map(|row| if limits.is_sound(row) { limits.values[0].numbers()[row] } else { 0.0 })
                .collect();
            frame.retain(|row| {
                left[row.outer] -= 1.0;
                left[row.outer] >= 0.0
            });
        }
        Ok(frame)
    }

    pub(super) fn allow_rows(&self, rows: usize) -> Result<(), Limit> {
        let fits = rows as u64 * ROW_BYTES <= self.engine.program.limits.memory
            && rows < ordain_world::MOST_IDS as usize / 2;
        if fits { Ok(()) } else { Err(Limit::Memory) }
    }

    fn choose_entities(
        &mut self,
        opening: Opening,
        candidates: &Candidates,
        probe: Option<&Eval>,
        filters: bool,
        frame: &mut Frame,
    ) -> Result<(), Limit> {
        let Opening { scope, outer, .. } = opening;
        let anchors = candidates.anchor.map(|anchor| outer.home(anchor));
        frame.distinct = self.are_distinct(opening, candidates);
        let filter = scope.filter.as_ref().filter(|_| filters);
        let probes = self.evaluate(outer, probe)?;
        let steps = scope.candidate_steps();
        if let Some(filter) = filter.filter(|filter| filter.expr.cost.is_plain)
            && let Some(loose) = self.loose_frame(opening)
        {
            frame.rows = self.filter_loosely(opening, &loose, filter)?.into();
            return Ok(());
        }
        if let Some(children) = self.children(opening, candidates).filter(|_| probe.is_none()) {
            self.session.scratch.meter.charge_each(children.len(), steps)?;
            self.allow_rows(children.len())?;
            frame.rows =
                if filters { self.passing(opening, frame, children)? } else { children }.into();
            return Ok(());
        }
        let (mut slice, mut chosen, mut runs) = (Rows::default(), Rows::listed(), Runs::default());
        slice.groups.reserve(outer.len().min(SLICE));
        for row in outer.rows.all() {
            let probed = match probes.values.first() {
                Some(values) if probes.is_sound(row.index) => Probed::Value(values.get(row.index)),
                Some(_) => Probed::Faulted,
                None => Probed::Nothing,
            };
            let anchor = anchors.map_or(NONE, |anchors| anchors.get(row).word());
            candidates.find(
                self.state,
                anchor,
                probed,
                &mut runs,
                &mut self.session.scratch.meter,
                steps,
            )?;
            self.allow_rows(slice.len() + runs.len())?;
            slice.push_runs(row.index as u32, &runs);
            if filter.is_some() && (slice.len() >= SLICE || row.index + 1 == outer.len()) {
                let passed = self.passing(opening, frame, std::mem::take(&mut slice))?;
                self.allow_rows(chosen.len() + passed.len())?;
                chosen.append(passed);
            }
        }
        frame.rows = if filter.is_some() { chosen } else { slice }.into();
        Ok(())
    }

    /// Whether no entity is a candidate for two enclosing rows.
    pub(super) fn are_distinct(
        &self,
        Opening { outer, .. }: Opening,
        candidates: &Candidates,
    ) -> bool {
        let from_subject = candidates.anchor.is_some_and(|anchor| outer.layout.is_subject(anchor));
        outer.len() == 1 || (outer.distinct && from_subject && candidates.are_disjoint(self.state))
    }

    /// The candidates of the commonest scope, the children of each row's own entity, if they make
    /// one slice and each entity's are one range.
    fn children(&self, opening: Opening, candidates: &Candidates) -> Option<Rows> {
        let kind = self.are_own_children(opening, candidates).then_some(candidates.kind)?;
        let children = Rows::of_children(self.state.family(kind), &opening.outer.rows.slots());
        children.filter(|rows| rows.len() < SLICE)
    }

    /// Whether the candidates of each enclosing row are the children of its own entity.
    pub(super) fn are_own_children(&self, opening: Opening, candidates: &Candidates) -> bool {
        candidates.anchor.is_some_and(|anchor| opening.outer.layout.is_subject(anchor))
            && candidates.are_children(self.state)
    }

    /// Those of the candidates that pass the `where`.
    fn passing(
        &mut self,
        opening: Opening,
        frame: &mut Frame,
        candidates: Rows,
    ) -> Result<Rows, Limit> {
        let Some(filter) = &opening.scope.filter else { return Ok(candidates) };
        frame.rows = candidates.into();
        let needs_enclosing = !(frame.variables.is_empty() && opening.scope.is_unordered());
        let (passed, failures) = self.filter(frame, filter, needs_enclosing)?;
        self.report(&opening.scope.body, opening.span, frame, failures);
        opening.scope.note_chosen(passed.len(), frame.len());
        Ok(passed)
    }

    /// An element that is none is skipped, as an empty link is.
    fn choose_elements(
        &mut self,
        opening: Opening,
        list: &Eval,
        frame: &mut Frame,
    ) -> Result<(), Limit> {
        let Opening { block, span, scope, outer } = opening;
        let lists = self.evaluate(outer, [list])?;
        let (mut rows, mut indexes, mut elements) =
            (Rows::listed(), Vec::new(), Vector::new(&scope.ty, 0));
        let are_entities = scope.ty.kind().is_some();
        for row in (0..outer.len()).filter(|&row| lists.is_sound(row)) {
            let list = lists.values[0].get(row);
            self.session.scratch.meter.charge_each(list.list().len(), Meter::ELEMENT)?;
            self.allow_rows(rows.len() + list.list().len())?;
            for (index, element) in list
                .list()
                .iter()
                .enumerate()
                .filter(|(_, element)| !are_entities || element.word() != NONE)
            {
                rows.push(row as u32, element.word());
                indexes.push(index as f64);
                elements.push(element.clone());
            }
        }
        self.report(block, span, outer, lists.failures);
        frame.rows = rows.into();
        frame.add(scope.index, &Type::Number, Vector::Number(indexes));
        if !are_entities {
            frame.add(scope.element, &scope.ty, elements);
        }
        Ok(())
    }

    /// Sorts the rows of each enclosing row. One whose key faults is not chosen.
    fn sort(&mut self, opening: Opening, key: &Eval, frame: &mut Frame) -> Result<(), Limit> {
        self.session.scratch.meter.charge_each(frame.len(), key.expr.cost.steps.into())?;
        let mut keys = self.evaluate(frame, [key])?;
        self.report(&opening.scope.body, opening.span, frame, std::mem::take(&mut keys.failures));
        let sound = frame.rows.all().filter(|row| keys.is_sound(row.index));
        let mut keyed: Vec<(u32, u32, Datum)> = sound
            .map(|row| (row.outer as u32, row.index as u32, keys.values[0].get(row.index)))
            .collect();
        for siblings in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            let size: u64 = siblings.iter().map(|(.., key)| key.size()).sum();
            self.session.scratch.meter.charge_sort(siblings.len() + size as usize / 16)?;
            siblings.sort_by(
                |(.., a), (.., b)| if opening.scope.descending { b.cmp(a) } else { a.cmp(b) },
            );
        }
        *frame = frame.select(&keyed.iter().map(|&(_, row, _)| row).collect::<Vec<_>>());
        Ok(())
    }
}

/// A row for each enclosing row whose link is not none.
fn linked_rows(slots: &[u32], is_sound: impl Fn(usize) -> bool) -> Arc<Rows> {
    let mut rows = Rows::listed();
    slots
        .iter()
        .enumerate()
        .filter(|&(row, &slot)| slot != NONE && is_sound(row))
        .for_each(|(row, &slot)| rows.push(row as u32, slot));
    rows.into()
}
