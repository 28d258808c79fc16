//! Runs scopes: chooses a scope's rows once, and then runs its body for them.

use ordain_builtins::{Datum, Limit, Meter, NONE};
use ordain_check::Type;
use ordain_syntax::Span;

use super::{Runner, Stop};
use crate::frame::{Frame, RowOrder, Rows, Slots, Vector, are_distinct};
use crate::interp::{Cx, Retention, Scratch};
use crate::logical::{Candidates, Price, Probed, work};
use crate::ops::{self, Scanner};
use crate::physical::choose::{self, Scan};
use crate::physical::{Block, Eval, Scope, Source};
use crate::vector::Pass;

/// The estimated bytes of one row of a frame, for the memory limit.
const ROW_BYTES: u64 = 32;

/// A scope that is about to run, with its enclosing block and frame.
#[derive(Clone, Copy)]
pub(super) struct Opening<'a> {
    pub block: &'a Block,
    pub span: Span,
    pub scope: &'a Scope,
    pub outer: &'a Frame,
    /// The list that the scope ranges over, if it is already computed for a single enclosing row.
    pub list: Option<&'a Datum>,
}

impl Runner<'_> {
    pub(super) fn scope(&mut self, opening: Opening) -> Result<(), Stop> {
        let Opening { block, span, scope, .. } = opening;
        if !self.is_watching()
            && let Some(pass) = choose::unrolled(&self.cx(), scope, block, span, opening.outer)
            && self.allow_rows(opening.outer.len() * pass.members).is_ok()
        {
            return self.unrolled(opening, pass);
        }
        let ensured = match &scope.source {
            Source::Ensure(spawn) => Some((spawn.kind, self.next_slot(spawn.kind))),
            Source::Scan(..) | Source::Link(_) | Source::List(_) => None,
        };
        let Some(mut frame) = self.choose_rows(opening)? else {
            return Ok(());
        };
        if let Some((kind, first_new)) = ensured {
            self.spawned(block, span, kind, first_new)?;
        }
        if scope.one_by_one {
            self.normalise(&mut frame);
            if self.in_rounds(opening, &frame)? {
                return Ok(());
            }
            return self.one_by_one(&scope.body, &frame);
        }
        self.charge_block(&scope.body, frame.count())?;
        if frame.is_empty() { Ok(()) } else { self.block(&scope.body, frame) }
    }

    /// Runs a scope over constant members as one unrolled pass over the enclosing rows.
    /// It is charged, and reports its faults, as if it had a row for each element.
    fn unrolled(&mut self, Opening { scope, outer, .. }: Opening, pass: &Pass) -> Result<(), Stop> {
        let (rows, mut frame) = (outer.len() * pass.members, outer.clone());
        self.session.scratch.meter.charge_each(rows, work::of_element(scope))?;
        if scope.filter.is_none() {
            self.charge_block(&scope.body, rows)?;
        }
        let ops::PassOutcome { mut faults, chosen } =
            ops::run_pass(&mut self.writer(), pass, scope.body.owner.locals, &mut frame)?;
        let sites = pass.stmts.len() / pass.members;
        faults.sort_by_key(|fault| {
            (fault.site % sites, fault.failures.first.as_ref().map(|&(row, _)| row), fault.site)
        });
        // An item is the innermost entity of its row, so a fault is reported for it.
        if !faults.is_empty()
            && scope.ty.kind().is_some()
            && let Some(items) = scope.constant_members(self.state.schema())
        {
            for fault in faults.iter_mut().filter(|fault| fault.stmt.callee.is_none()) {
                fault.witness = Some(items.list()[fault.site / sites].clone());
            }
        }
        self.record_faults(&scope.body, &frame, faults);
        if scope.filter.is_some() { self.charge_block(&scope.body, chosen) } else { Ok(()) }
    }

    fn one_by_one(&mut self, body: &Block, frame: &Frame) -> Result<(), Stop> {
        if !self.session.options.direct {
            return (0..frame.len() as u32).try_for_each(|row| {
                let mut alone = frame.clone();
                alone.select(&[row]);
                self.charge_block(body, 1)?;
                self.block(body, alone)
            });
        }
        let homes = frame.all_homes();
        self.one_by_one_from(body, frame.destructions, frame.rows.all(), |scratch, row| {
            scratch.load(&homes, row)
        })
    }

    /// Runs `body` for one of `rows` after another. `load` sets a row's variables, which hold no entity
    /// that was destroyed when the state had counted this many `destructions`.
    #[inline]
    pub(super) fn one_by_one_from<T>(
        &mut self,
        body: &Block,
        destructions: u64,
        rows: impl Iterator<Item = T>,
        load: impl Fn(&mut Scratch, T),
    ) -> Result<(), Stop> {
        self.session.scratch.memo.forget_kept();
        let outcome = self.remembering(Retention::UntilWritten, |runner| {
            for row in rows {
                runner.charge_block(body, 1)?;
                load(&mut runner.session.scratch, row);
                if destructions == runner.state.destructions() || runner.survives(body, 0)? {
                    runner.block_one(body, None)?;
                }
            }
            Ok(())
        });
        self.session.scratch.memo.forget_kept();
        outcome
    }

    /// Returns the frame of the scope's rows, or `None` if the body has already run, fused with the
    /// `where`.
    fn choose_rows(&mut self, opening: Opening) -> Result<Option<Frame>, Stop> {
        let Opening { block, span, scope, outer, .. } = opening;
        // Like the key of an `ensure`, the limit is read from the world as it was before the scope.
        let mut limits = self.evaluate(outer, &scope.limit)?;
        let mut frame = match &scope.source {
            Source::Scan(candidates, probe) => match self.scan(opening, candidates, probe)? {
                Some(frame) => frame,
                None => return Ok(None),
            },
            Source::Link(link) => {
                let mut links = self.evaluate(outer, [link])?;
                self.report(block, span, outer, std::mem::take(&mut links.failures));
                self.filtered(opening, self.frame_of_links(opening, links.values.swap_remove(0)))?
            }
            Source::Ensure(spawn) => {
                let (slots, failures) = self.spawn(spawn, outer, true)?;
                self.report(block, span, outer, failures);
                self.session.scratch.memo.clear();
                self.filtered(opening, self.frame_of_links(opening, Vector::Word(slots)))?
            }
            Source::List(list) => {
                let frame = self.frame_of_elements(opening, list)?;
                self.filtered(opening, frame)?
            }
        };
        if scope.order.is_none() && scope.limit.is_none() {
            return Ok(Some(frame));
        }

        self.normalise(&mut frame);
        let kept = limits.values.first().map(|values| {
            let kept = |(row, &limit): (usize, &f64)| {
                if limits.is_sound(row) { limit as usize } else { 0 }
            };
            values.numbers().iter().enumerate().map(kept).collect::<Vec<_>>()
        });
        let rows = match &scope.order {
            Some(key) => {
                let (rows, failures) =
                    ops::sort(&mut self.cx(), &frame, key, scope.descending, kept.as_deref())?;
                self.report(&scope.body, span, &frame, failures);
                rows
            }
            None => ops::limit(&frame.rows, kept.as_deref().unwrap_or_default()),
        };
        self.report(block, span, outer, std::mem::take(&mut limits.failures));
        frame.select(&rows);
        Ok(Some(frame))
    }

    /// Builds the frame for the scope's body from `rows` and the captured variables.
    fn inner_frame(&self, Opening { scope, outer, .. }: Opening, rows: Rows) -> Frame {
        let owner = outer.layout.subject.filter(|_| outer.distinct && scope.has_no_repeats);
        Frame {
            unique_pair: owner.map(|(owner, _)| [owner, scope.element]),
            variables: outer.capture(&scope.captures),
            ..Frame::new(rows, scope.body.layout, self.state)
        }
    }

    fn allow_rows(&self, rows: usize) -> Result<(), Limit> {
        let fits = rows as u64 * ROW_BYTES <= self.engine.program.limits.memory
            && rows < ordain_world::MOST_IDS as usize / 2;
        if fits { Ok(()) } else { Err(Limit::Memory) }
    }

    /// Returns the candidates that pass the `where`, or `None` if the body has run fused with it.
    /// Candidates are tested in slices, so that only those that pass take memory.
    fn scan(
        &mut self,
        opening: Opening,
        candidates: &Candidates,
        probe: &[Eval],
    ) -> Result<Option<Frame>, Stop> {
        let Opening { block, scope, outer, .. } = opening;
        let (kind, steps) = (candidates.kind, work::of_candidate(scope));
        let method = choose::scope_scan(&self.cx(), scope, candidates, block, outer);
        if method == Scan::TableAsStored {
            self.session.scratch.meter.charge_each(self.state.count(kind), steps)?;
            self.allow_rows(self.state.count(kind))?;
            let mut frame = ops::table_as_stored(self.state, kind, scope.body.layout);
            frame.variables = outer.capture(&scope.captures);
            return self.filter_or_run(opening, frame);
        }

        let probes = self.evaluate(outer, probe.first())?;
        let others = self.evaluate(outer, probe.iter().skip(1))?;
        let mut probed = |_: &mut Cx, row: usize| {
            let all = probes.values.iter().chain(&others.values);
            Ok(if !probes.is_sound(row) {
                Probed::Faulted
            } else if others.values.is_empty() || !others.is_sound(row) {
                Probed::Value(probes.values[0].get(row))
            } else {
                Probed::Words(all.map(|values| values.words()[row]).collect())
            })
        };
        let anchors = candidates.anchor.map(|anchor| outer.values_of(anchor));
        let anchors = anchors.as_ref().map_or(&[][..], |anchors| anchors.words());
        let from_subject = candidates.anchor.is_some_and(|anchor| outer.layout.is_subject(anchor));
        let distinct = outer.len() == 1
            || (outer.distinct && from_subject && candidates.are_disjoint(self.state.schema()));
        let mut frame = Frame { distinct, ..self.inner_frame(opening, Rows::default()) };
        let (mut scanner, mut chosen) = (
            Scanner::new(candidates, anchors, outer.len(), Price { steps, most_free: 0 }, method),
            None::<Rows>,
        );
        loop {
            let (slice, order) = scanner.next_slice(
                &mut self.cx(),
                if probe.is_empty() { None } else { Some(&mut probed) },
            )?;
            self.allow_rows(slice.len())?;
            (frame.rows, frame.order) = (slice, order);
            if scanner.is_done() && chosen.is_none() {
                return self.filter_or_run(opening, frame);
            }
            self.filter(opening, &mut frame)?;
            frame.compact(self.session.options.isa);
            let chosen = chosen.get_or_insert_default();
            self.allow_rows(chosen.len() + frame.len())?;
            chosen.append(std::sync::Arc::unwrap_or_clone(std::mem::take(&mut frame.rows)));
            if scanner.is_done() {
                frame.rows = std::mem::take(chosen).into();
                return Ok(Some(frame));
            }
        }
    }

    /// Filters a frame of all candidates, or runs the `where` and the body as one pass and returns
    /// `None`.
    fn filter_or_run(&mut self, opening: Opening, mut frame: Frame) -> Result<Option<Frame>, Stop> {
        let Opening { scope, span, .. } = opening;
        let estimate = |cx: &mut Cx, condition: &Eval| {
            ops::estimate_holding(cx, condition.program(cx.library, frame.layout), &frame)
        };
        let may_fuse = !frame.is_empty() && !self.is_watching();
        if may_fuse
            && let Some(pass) = choose::fused_filter(&mut self.cx(), scope, span, &frame, estimate)
        {
            let chosen = self.pass(&scope.body, pass, &mut frame)?;
            return self.charge_block(&scope.body, chosen).map(|()| None);
        }
        self.filter(opening, &mut frame)?;
        Ok(Some(frame))
    }

    /// Keeps only the rows that pass the `where`, if there is one.
    fn filter(
        &mut self,
        Opening { scope, span, .. }: Opening,
        frame: &mut Frame,
    ) -> Result<(), Limit> {
        let Some(condition) = scope.filter.as_ref().filter(|_| !frame.is_empty()) else {
            return Ok(());
        };
        let needs_groups = !(frame.variables.is_empty()
            && scope.is_unordered()
            && frame.order == RowOrder::Defined);
        let mut filtered = ops::filter(&mut self.cx(), condition, frame, needs_groups)?;
        self.report(&scope.body, span, frame, std::mem::take(&mut filtered.failures));
        filtered.keep_passed(&self.cx(), frame);
        Ok(())
    }

    /// Applies the `where` to rows that do not come from a scan. An entity may occur twice among
    /// such rows, so this also computes `distinct`.
    fn filtered(&mut self, opening: Opening, mut frame: Frame) -> Result<Frame, Limit> {
        if let Some(condition) = &opening.scope.filter {
            self.session
                .scratch
                .meter
                .charge_each(frame.len(), condition.expr.cost.steps.into())?;
            self.filter(opening, &mut frame)?;
            self.normalise(&mut frame);
        }
        if let Some((_, kind)) = frame.layout.subject {
            let (slots, entities) = (frame.rows.slots(), self.state.ids(kind).len());
            frame.distinct = are_distinct(slots.iter().copied(), entities);
        }
        Ok(frame)
    }

    /// Builds a frame with a row for each enclosing row whose link is neither empty nor faulted.
    fn frame_of_links(&self, opening: Opening, links: Vector) -> Frame {
        let Vector::Word(mut slots) = links else { unreachable!("a link is a word") };
        let is_entity = |slot: &u32| *slot < ordain_world::MOST_IDS;
        let mut outers: Vec<_> = (0..slots.len() as u32).collect();
        if !slots.iter().fold(true, |all, slot| all & is_entity(slot)) {
            outers.retain(|&row| is_entity(&slots[row as usize]));
            slots.retain(is_entity);
        }
        self.inner_frame(opening, Rows::one_each(slots, outers))
    }

    /// Builds a frame with a row for each element of each enclosing row's list. Elements that are
    /// none are skipped, like empty links.
    fn frame_of_elements(&mut self, opening: Opening, list: &Eval) -> Result<Frame, Limit> {
        let Opening { block, span, scope, outer, .. } = opening;
        let shared = opening.list.cloned().or_else(|| list.expr.constant());
        let lists = self.evaluate(outer, shared.is_none().then_some(list))?;
        let list_of = |row: usize| match (&shared, &lists.values[..]) {
            (Some(list), _) => list.list(),
            (None, [Vector::Other(all)]) if lists.is_sound(row) => all[row].list(),
            (None, _) => &[],
        };
        let total = (0..outer.len()).map(|row| list_of(row).len()).sum();
        self.session.scratch.meter.charge_each(total, Meter::ELEMENT)?;
        self.allow_rows(total)?;
        let (mut elements, mut ends) = (Vector::new(&scope.ty, total), Vec::new());
        let (mut indexes, reads_index) = (Vec::new(), scope.reads(scope.index));
        let are_entities = scope.ty.kind().is_some();
        for list in (0..outer.len()).map(list_of) {
            let is_there = |element: &&Datum| !are_entities || element.word() != NONE;
            // A filter hides the length, which makes the copy slower, and few lists need one.
            if list.iter().all(|element| is_there(&element)) {
                elements.extend(list.iter());
            } else {
                elements.extend(list.iter().filter(is_there));
            }
            if reads_index {
                let kept = (0..).zip(list).filter(|(_, element)| is_there(element));
                indexes.extend(kept.map(|(index, _)| f64::from(index)));
            }
            ends.push(elements.len() as u32);
        }
        self.report(block, span, outer, lists.failures);
        let slots = match are_entities {
            true => Slots::List(elements.words().to_vec()),
            false => Rows::plain(elements.len()).slots,
        };
        let rows = Rows::grouped(slots, (0..outer.len() as u32).collect(), ends);
        let mut frame = self.inner_frame(opening, rows);
        if reads_index {
            frame.add(scope.index, &Type::Number, Vector::Number(indexes));
        }
        if !are_entities {
            frame.add(scope.element, &scope.ty, elements);
        }
        Ok(frame)
    }
}
