//! The rows of a frame: the slot of each, and the enclosing row that it belongs to.

use std::borrow::Cow;
use std::ops::Range;

use ordain_simd::{Isa, segments, selection};

use super::Mask;

/// Rows, in *groups* of neighbours that have the same enclosing row. No group is empty.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub slots: Slots,
    /// The enclosing row of each group.
    pub outers: Vec<u32>,
    /// The exclusive end of each group, as a row index.
    pub ends: Vec<u32>,
}

#[derive(Clone, Debug)]
pub enum Slots {
    /// Ranges of slots. A scope over a million entities then needs no list, and columns are read in
    /// place.
    Spans(Vec<Span>),
    List(Vec<u32>),
}

/// Consecutive rows whose slots are consecutive too. A span may cover many groups.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    /// The slot of the span's first row.
    pub slot: u32,
    /// The exclusive end of the span, as a row index.
    pub end: u32,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub index: usize,
    pub outer: usize,
    pub slot: u32,
}

impl Default for Slots {
    fn default() -> Self {
        Self::Spans(Vec::new())
    }
}

impl Rows {
    /// Returns rows with the slots `0..len`, which all belong to the first enclosing row.
    pub fn plain(len: usize) -> Self {
        Self::one_group(Slots::Spans(vec![Span { slot: 0, end: len as u32 }]), len)
    }

    /// Returns `len` rows with the given slots, which all belong to the first enclosing row.
    pub fn one_group(slots: Slots, len: usize) -> Self {
        if len == 0 {
            Self::default()
        } else {
            Self { slots, outers: vec![0], ends: vec![len as u32] }
        }
    }

    /// Builds rows from the slot and the enclosing row of each.
    pub fn listed(slots: Vec<u32>, outer_of_each: impl Iterator<Item = u32>) -> Self {
        let (mut outers, mut ends) = (vec![0; slots.len()], vec![0; slots.len()]);
        let (mut groups, mut last) = (0, None);
        for (end, outer) in (1..).zip(outer_of_each) {
            groups += usize::from(last.replace(outer) != Some(outer));
            (outers[groups - 1], ends[groups - 1]) = (outer, end);
        }
        outers.truncate(groups);
        ends.truncate(groups);
        Self { slots: Slots::List(slots), outers, ends }
    }

    /// Builds one row for each of the enclosing rows `outers`.
    pub fn one_each(slots: Vec<u32>, outers: Vec<u32>) -> Self {
        let ends = (1..slots.len() as u32 + 1).collect();
        Self { slots: Slots::List(slots), outers, ends }
    }

    /// Builds rows from groups that end at `ends`, and drops any group that is empty.
    pub fn grouped(slots: Slots, outers: Vec<u32>, ends: Vec<u32>) -> Self {
        let mut rows = Self { slots, outers, ends };
        let starts_empty = rows.ends.first() == Some(&0);
        let pairs = rows.ends.iter().zip(rows.ends.iter().skip(1));
        if pairs.fold(starts_empty, |any, (start, end)| any | (start == end)) {
            rows.drop_empty_groups();
        }
        rows
    }

    /// Removes empty groups. The loop is branchless, because a branch would often be mispredicted.
    fn drop_empty_groups(&mut self) {
        let (outers, ends) = (&mut self.outers[..], &mut self.ends[..]);
        let (mut kept, mut start) = (0, 0);
        for at in 0..ends.len() {
            let end = ends[at];
            (outers[kept], ends[kept]) = (outers[at], end);
            (kept, start) = (kept + usize::from(end != start), end);
        }
        self.outers.truncate(kept);
        self.ends.truncate(kept);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    /// Returns the spans, or an empty slice if the slots are stored as a list.
    #[inline]
    pub fn spans(&self) -> &[Span] {
        match &self.slots {
            Slots::Spans(spans) => spans,
            Slots::List(_) => &[],
        }
    }

    #[inline]
    pub fn list(&self) -> Option<&[u32]> {
        match &self.slots {
            Slots::Spans(_) => None,
            Slots::List(slots) => Some(slots),
        }
    }

    /// Returns the index of the group that contains `row`.
    pub fn group_at(&self, row: usize) -> usize {
        self.ends.partition_point(|&end| end as usize <= row)
    }

    /// The first row of a group.
    #[inline]
    pub fn group_start(&self, group: usize) -> usize {
        group.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    /// Returns the index of the span that contains `row`.
    pub fn span_at(&self, row: usize) -> usize {
        self.spans().partition_point(|span| span.end as usize <= row)
    }

    /// Returns the slot of `row`. `span` is the index of its span, and is ignored for a list.
    #[inline(always)]
    pub fn slot_in(&self, span: usize, row: usize) -> u32 {
        match &self.slots {
            Slots::List(slots) => slots[row],
            Slots::Spans(spans) => {
                let start = span.checked_sub(1).map_or(0, |before| spans[before].end);
                spans[span].slot + (row as u32 - start)
            }
        }
    }

    pub fn row(&self, index: usize) -> Row {
        let outer = self.outers[self.group_at(index)] as usize;
        Row { index, outer, slot: self.slot_in(self.span_at(index), index) }
    }

    #[inline]
    pub fn all(&self) -> impl ExactSizeIterator<Item = Row> + Clone {
        let (mut group, mut span) = (0, 0);
        (0..self.len()).map(move |index| {
            group += usize::from(index == self.ends[group] as usize);
            span +=
                usize::from(self.spans().get(span).is_some_and(|span| index == span.end as usize));
            Row { index, outer: self.outers[group] as usize, slot: self.slot_in(span, index) }
        })
    }

    /// Iterates over the groups, as the enclosing row and the range of rows of each.
    pub fn groups(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.outers.iter().map(|&outer| outer as usize).zip(segments::ranges(0, &self.ends))
    }

    /// Splits the spans at group boundaries. Returns the start and end slot of each piece,
    /// interleaved, and the group of each piece.
    pub fn pieces(&self) -> (Vec<u32>, Vec<u32>) {
        let (spans, most) = (self.spans(), self.spans().len() + self.ends.len());
        let (mut bounds, mut groups) = (Vec::with_capacity(2 * most), Vec::with_capacity(most));
        let (mut span, mut group, mut row) = (0, 0, 0);
        while let Some(&group_end) = self.ends.get(group) {
            let (slot, end) = (self.slot_in(span, row as usize), group_end.min(spans[span].end));
            bounds.extend([slot, slot + (end - row)]);
            groups.push(group as u32);
            span += usize::from(end == spans[span].end);
            (group, row) = (group + usize::from(end == group_end), end);
        }
        (bounds, groups)
    }

    pub fn slots(&self) -> Cow<'_, [u32]> {
        self.list().map(Cow::Borrowed).unwrap_or_else(|| list_spans(self.spans()).into())
    }

    /// The enclosing row of each row.
    pub fn outer_of_each(&self) -> Vec<u32> {
        if self.outers.len() == self.len() {
            return self.outers.clone();
        }
        let mut outers = Vec::with_capacity(self.len());
        self.outers
            .iter()
            .zip(&self.ends)
            .for_each(|(&outer, &end)| outers.resize(end as usize, outer));
        outers
    }

    /// Returns the rows with the indexes `rows`, in that order.
    pub fn select(&self, rows: &[u32]) -> Self {
        /// A binary search for one row costs about as much as listing this many rows.
        const ROWS_PER_SEARCH: usize = 32;
        if rows.len() * ROWS_PER_SEARCH < self.len() {
            let rows: Vec<_> = rows.iter().map(|&row| self.row(row as usize)).collect();
            let slots = rows.iter().map(|row| row.slot).collect();
            return Self::listed(slots, rows.iter().map(|row| row.outer as u32));
        }
        let (slots, outers) = (self.slots(), self.outer_of_each());
        let slots = rows.iter().map(|&row| slots[row as usize]).collect();
        Self::listed(slots, rows.iter().map(|&row| outers[row as usize]))
    }

    /// Returns the rows that are set in `mask`. `rows` lists the same rows as a selection vector.
    pub fn select_mask(&self, isa: Isa, mask: &Mask, rows: &[u32]) -> Self {
        let (mut ends, mut slots) = (vec![0; self.ends.len()], rows.to_vec());
        isa.run(
            #[inline(always)]
            || {
                selection::ranks(mask, &self.ends, &mut ends, &mut Vec::new());
                let spans = self.spans();
                if self.list().is_some() || spans.len() * 16 > self.len() {
                    return selection::gather(&self.slots(), rows, &mut slots, |slot| slot);
                }
                let (mut start, mut done) = (0, 0);
                for span in spans {
                    let count = rows[done..].partition_point(|&row| row < span.end);
                    let shift = span.slot.wrapping_sub(start);
                    slots[done..done + count]
                        .iter_mut()
                        .for_each(|row| *row = row.wrapping_add(shift));
                    (start, done) = (span.end, done + count);
                }
            },
        );
        Self::grouped(Slots::List(slots), self.outers.clone(), ends)
    }

    /// Appends the rows of `more`, which must belong to later enclosing rows.
    pub fn append(&mut self, more: Self) {
        let len = self.len() as u32;
        if len == 0 {
            *self = more;
            return;
        }
        match (&mut self.slots, &more.slots) {
            (Slots::Spans(spans), Slots::Spans(later)) => {
                spans.extend(later.iter().map(|span| Span { end: len + span.end, ..*span }));
            }
            (Slots::List(slots), _) => slots.extend_from_slice(&more.slots()),
            (Slots::Spans(_), Slots::List(later)) => {
                self.slots = Slots::List([&self.slots(), &later[..]].concat())
            }
        }
        self.outers.extend(more.outers);
        self.ends.extend(more.ends.iter().map(|end| len + end));
    }
}

fn list_spans(spans: &[Span]) -> Vec<u32> {
    let mut slots = Vec::with_capacity(spans.last().map_or(0, |span| span.end as usize));
    for span in spans {
        slots.extend(span.slot..span.slot + (span.end - slots.len() as u32));
    }
    slots
}

/// Collects ranges of slots into spans, merging adjacent ranges.
#[derive(Default)]
pub struct SpanBuilder {
    spans: Vec<Span>,
    /// The slot after the last slot that was added.
    next_slot: u32,
    len: usize,
}

impl SpanBuilder {
    #[inline(always)]
    pub fn push(&mut self, slots: Range<u32>) {
        if slots.start != self.next_slot || self.len == 0 {
            if slots.start == slots.end {
                return;
            }
            self.close();
            self.spans.push(Span { slot: slots.start, end: 0 });
        }
        self.len += (slots.end - slots.start) as usize;
        self.next_slot = slots.end;
    }

    /// Adds the slot range of each of `parents` while it starts where the previous one ended, which
    /// is the usual case, and until there are `most` slots. Writes each parent's end row to `ends`,
    /// and returns the number of parents taken.
    #[inline(always)]
    pub fn extend_following(
        &mut self,
        ranges: &[Range<u32>],
        parents: &[u32],
        ends: &mut [u32],
        most: usize,
    ) -> usize {
        if self.len == 0 {
            return 0;
        }
        let (mut next_slot, mut taken) = (self.next_slot, 0);
        let shift = (self.len as u32).wrapping_sub(next_slot);
        for (&parent, end) in parents.iter().zip(ends) {
            match ranges.get(parent as usize) {
                Some(slots)
                    if slots.start == next_slot
                        && (next_slot.wrapping_add(shift) as usize) < most =>
                {
                    next_slot = slots.end;
                }
                _ => break,
            }
            (*end, taken) = (next_slot.wrapping_add(shift), taken + 1);
        }
        self.len += (next_slot - self.next_slot) as usize;
        self.next_slot = next_slot;
        taken
    }

    /// Returns the number of slots added so far.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn close(&mut self) {
        if let Some(last) = self.spans.last_mut() {
            last.end = self.len as u32;
        }
    }

    /// Returns the spans, or a list of slots if the spans are so short that a list is quicker.
    pub fn finish(mut self) -> Slots {
        const SHORTEST_USUAL: usize = 4;
        self.close();
        if self.spans.len() > 1 && self.len < SHORTEST_USUAL * self.spans.len() {
            return Slots::List(list_spans(&self.spans));
        }
        Slots::Spans(self.spans)
    }
}
