//! Lists the candidates of a scope or an aggregate for many enclosing rows, and charges the work to
//! the meter.

use std::sync::Arc;

use ordain_builtins::{Datum, Limit, NONE};
use ordain_check::{FieldId, KindId};
use ordain_simd::segments;
use ordain_world::{Runs, SlotList, State, WordLists};

use crate::frame::{
    Frame, Layout, Mask, RowOrder, Rows, Scanned, Selection, Slots, SpanBuilder, extend_short,
};
use crate::interp::Cx;
use crate::logical::work::SCATTERED_READ;
use crate::logical::{Candidates, Price, Probed, Way};
use crate::physical::choose::Scan;

/// Candidates are produced in slices of about this many, which bounds the memory that they take.
const SLICE: usize = 1 << 22;

/// A callback that returns, for an enclosing row, the value to look up in a field's index.
pub type Probe<'a> = &'a mut dyn FnMut(&mut Cx, usize) -> Result<Probed, Limit>;

pub struct Scanner<'a> {
    candidates: &'a Candidates,
    /// The entity that each enclosing row's candidates are found from. It is unused if the
    /// candidates are a whole kind.
    anchors: &'a [u32],
    enclosing: usize,
    price: Price,
    method: Scan,
    /// The enclosing row that the next slice starts with.
    next: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(
        candidates: &'a Candidates,
        anchors: &'a [u32],
        enclosing: usize,
        price: Price,
        method: Scan,
    ) -> Self {
        Self { candidates, anchors, enclosing, price, method, next: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.next == self.enclosing
    }

    /// Returns the candidates of the next run of enclosing rows, and the order that they are in.
    pub fn next_slice(
        &mut self,
        cx: &mut Cx,
        probe: Option<Probe>,
    ) -> Result<(Arc<Rows>, RowOrder), Limit> {
        let listed =
            |rows: Rows| Scanned { rows: rows.into(), order: RowOrder::Defined, passed: 0 };
        let (scanned, reading) = match (&self.candidates.way, probe) {
            (Way::Descendants(top, path), None)
                if !cx.state.schema().is_tree(*top) && path.len() <= 2 =>
            {
                (self.descendants(cx, *top, path), 0)
            }
            (&Way::Linked(link), None) => (listed(self.linked(cx.state, link)), SCATTERED_READ),
            (&Way::Members(set), None) => {
                (listed(self.members(cx.state.column(set).word_lists())), SCATTERED_READ)
            }
            (_, probe) => return Ok((self.one_by_one(cx, probe)?.into(), RowOrder::Defined)),
        };
        let Price { steps, most_free } = self.price;
        let lens = || segments::ranges(0, &scanned.rows.ends).map(|candidates| candidates.len());
        let charged = if most_free == 0 {
            scanned.rows.len()
        } else {
            lens().filter(|&len| len > most_free).sum()
        };
        cx.scratch.meter.charge_each(scanned.passed, SCATTERED_READ)?;
        cx.scratch.meter.charge_each(charged, steps + reading)?;
        Ok((scanned.rows, scanned.order))
    }

    /// Lists the children or grandchildren of the anchors, using the scan cache where possible.
    fn descendants(&mut self, cx: &mut Cx, top: KindId, path: &[KindId]) -> Scanned {
        /// A scan of fewer enclosing rows than this is quicker to repeat than to cache.
        const FEWEST_KEPT: usize = 16;
        let (state, cache) = (cx.state, &mut cx.scratch.scans);
        let may_reorder =
            self.method == Scan::FamiliesAsStored && state.count(self.candidates.kind) < SLICE;
        let order = if may_reorder { RowOrder::GroupsAsStored } else { RowOrder::Defined };
        let is_kept = self.next == 0 && self.enclosing >= FEWEST_KEPT;
        if is_kept && let Some(scanned) = cache.get(state, path, self.anchors, order) {
            self.next = self.enclosing;
            return scanned;
        }
        let (rows, passed) = match path {
            _ if may_reorder => (self.families(state), 0),
            [_] => (self.children(state), 0),
            _ => self.grandchildren(state, top, path),
        };
        let scanned = Scanned { rows: rows.into(), order, passed };
        if is_kept && self.is_done() {
            cache.insert(state, path, self.anchors, &scanned);
        }
        scanned
    }

    fn grandchildren(&mut self, state: &State, top: KindId, path: &[KindId]) -> (Rows, usize) {
        let (mut spans, mut runs, mut passed) = (SpanBuilder::default(), Runs::default(), 0);
        let mut ends = Vec::with_capacity(self.enclosing - self.next);
        for &anchor in &self.anchors[self.next..] {
            if anchor != NONE {
                runs.clear();
                passed += state.descendants(top, anchor, path, &mut runs);
                runs.ranges().iter().for_each(|slots| spans.push(slots.clone()));
            }
            ends.push(spans.len() as u32);
            if spans.len() >= SLICE {
                break;
            }
        }
        (self.finish(spans.finish(), ends), passed)
    }

    /// Builds a slice in which each enclosing row's candidates end at its entry of `ends`, and
    /// moves past those enclosing rows.
    fn finish(&mut self, slots: Slots, ends: Vec<u32>) -> Rows {
        let outers = (self.next as u32..(self.next + ends.len()) as u32).collect();
        self.next += ends.len();
        Rows::grouped(slots, outers, ends)
    }

    fn one_by_one(&mut self, cx: &mut Cx, mut probe: Option<Probe>) -> Result<Rows, Limit> {
        let (mut spans, mut runs) = (SpanBuilder::default(), Runs::default());
        let mut ends = Vec::with_capacity(self.enclosing - self.next);
        let mut buffer = SlotList::new();
        for row in self.next..self.enclosing {
            let probed = probe.as_mut().map_or(Ok(Probed::Nothing), |probe| probe(cx, row))?;
            let anchor = self.anchors.get(row).copied().unwrap_or(NONE);
            if let Some(listed) =
                self.candidates.listed(cx.state, (anchor, &probed), usize::MAX, &mut buffer)
            {
                listed.charge(&mut cx.scratch.meter, self.price)?;
                listed.slots.iter().for_each(|&slot| spans.push(slot..slot + 1));
            } else {
                self.candidates.find(
                    cx.state,
                    anchor,
                    probed,
                    &mut runs,
                    &mut cx.scratch.meter,
                    self.price,
                )?;
                runs.ranges().iter().for_each(|slots| spans.push(slots.clone()));
            }
            ends.push(spans.len() as u32);
            if spans.len() >= SLICE {
                break;
            }
        }
        Ok(self.finish(spans.finish(), ends))
    }

    #[inline(never)]
    fn children(&mut self, state: &State) -> Rows {
        let (kind, anchors) = (self.candidates.kind, &self.anchors[self.next..]);
        let ranges = state.family(kind).ranges().unwrap_or_default();
        let (mut spans, mut ends) = (SpanBuilder::default(), vec![0; anchors.len()]);
        let mut done = 0;
        while done < anchors.len() && spans.len() < SLICE {
            done += spans.extend_following(ranges, &anchors[done..], &mut ends[done..], SLICE);
            if let Some(&parent) = anchors.get(done).filter(|_| spans.len() < SLICE) {
                if parent != NONE {
                    state.each_child_range(kind, parent, |slots| spans.push(slots));
                }
                (ends[done], done) = (spans.len() as u32, done + 1);
            }
        }
        ends.truncate(done);
        self.finish(spans.finish(), ends)
    }

    /// Lists the children of the anchors in storage order. The anchors must be distinct.
    fn families(&mut self, state: &State) -> Rows {
        let kind = self.candidates.kind;
        let parents = state.schema().parent_kind(kind).map_or(0, |above| state.ids(above).len());
        let runs = state.sibling_runs(kind);
        self.next = self.enclosing;
        let mut outers = runs.parents.clone();
        if !counts_up(self.anchors, parents) {
            let mut row_of = vec![NONE; parents];
            for (row, &parent) in (0..).zip(self.anchors).filter(|&(_, &parent)| parent != NONE) {
                row_of[parent as usize] = row;
            }
            for outer in &mut outers {
                *outer = row_of.get(*outer as usize).copied().unwrap_or(NONE);
            }
        }
        if outers.iter().fold(true, |all, &outer| all & (outer != NONE)) {
            return Rows { outers, ends: runs.ends.clone(), ..Rows::plain(state.count(kind)) };
        }
        let (mut spans, mut ends) = (SpanBuilder::default(), Vec::with_capacity(outers.len()));
        for (&outer, slots) in outers.iter().zip(segments::ranges(0, &runs.ends)) {
            if outer != NONE {
                spans.push(slots.start as u32..slots.end as u32);
            }
            ends.push(spans.len() as u32);
        }
        Rows::grouped(spans.finish(), outers, ends)
    }

    /// Lists the members of the anchors' sets. The slice is kept small, so that its slots are still
    /// in the cache when they are read.
    fn members(&mut self, sets: &WordLists) -> Rows {
        let (mut slots, mut ends) = (Vec::new(), Vec::new());
        for &holder in &self.anchors[self.next..] {
            extend_short(&mut slots, sets.get(holder).unwrap_or_default());
            ends.push(slots.len() as u32);
            if slots.len() >= SLICE / 16 {
                break;
            }
        }
        self.finish(Slots::List(slots), ends)
    }

    fn linked(&mut self, state: &State, link: FieldId) -> Rows {
        let (mut slots, mut ends, mut runs) = (Vec::new(), Vec::new(), Runs::default());
        let linking = (!state.schema().is_parent_link(link)).then(|| state.linking(link));
        for &target in &self.anchors[self.next..] {
            match &linking {
                _ if target == NONE => {}
                Some(linking) => extend_short(&mut slots, linking(target)),
                None => {
                    runs.clear();
                    state.matching(link, &Datum::Word(target), &mut runs);
                    slots.extend(runs.slots());
                }
            }
            ends.push(slots.len() as u32);
            if slots.len() >= SLICE {
                break;
            }
        }
        self.finish(Slots::List(slots), ends)
    }
}

/// Returns a frame of all the slots of a fragmented table in storage order, with the dead slots
/// masked out.
pub fn table_as_stored(state: &State, kind: KindId, layout: Layout) -> Frame {
    let (slots, count) = (state.ids(kind).len(), state.count(kind));
    let mut mask = Mask::all(slots);
    mask.iter_mut().zip(state.gaps(kind).words()).for_each(|(rows, gaps)| *rows &= !gaps);
    Frame {
        distinct: true,
        order: RowOrder::TableAsStored,
        selection: (count < slots).then_some(Selection { mask, count, omits_only_gaps: true }),
        ..Frame::new(Rows::plain(slots), layout, state)
    }
}

/// Returns whether `places` is exactly `0, 1, …, len - 1`.
pub fn counts_up(places: &[u32], len: usize) -> bool {
    let misplaced = |any, (at, place): (usize, &u32)| any | (at as u32 ^ place);
    places.len() == len && places.iter().enumerate().fold(0, misplaced) == 0
}
