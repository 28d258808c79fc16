//! Splits the rows of a frame into batches. One batch may hold the rows of several enclosing rows.

use std::ops::Range;

use ordain_builtins::lanes::{Chunk, LANES, end_chunk};
use ordain_check::KindId;
use ordain_simd::selection;
use ordain_simd::strip::{bits, each};
use ordain_world::{SiblingRuns, State};

use super::loan::Extents;
use super::registers::{Buffers, room};
use crate::frame::{Mask, Rows};

/// A span of at least this many rows is usually processed in place, even if that leaves the batch
/// part full.
const LONG_SPAN: usize = 256;
/// With more columns than this, a few extra batches cost less than copying the last one.
const MOST_COPIED_COLUMNS: usize = 16;

/// How many rows the batches of a program have.
#[derive(Clone, Copy, Default)]
pub struct BatchSize {
    pub most: usize,
    /// The most rows in a batch that is copied from short spans.
    most_copied: usize,
    /// The fewest rows of a span that is not short.
    long_span: usize,
}

impl BatchSize {
    /// A bulk operator gains from seeing many rows at once, even if they are copied. Returns the size at
    /// which this many registers stay in L2 cache.
    pub fn for_operators(registers: usize) -> Self {
        let most = match registers {
            ..=16 => 16_384,
            17..=64 => 4096,
            _ => 1024,
        };
        Self { most, most_copied: most, long_span: most }
    }

    /// Returns the size at which this many registers stay in the inner caches. A larger batch spreads
    /// the cost of starting each instruction over more rows.
    pub fn for_registers(registers: usize) -> Self {
        let most = match registers {
            ..=2 => 4096,
            3..=16 => 2048,
            _ => 1024,
        };
        Self { most, most_copied: 1024, long_span: LONG_SPAN }
    }
}

pub struct Batch<'a> {
    rows: &'a Rows,
    /// The range of frame rows that the successive batches cover.
    pub share: Range<usize>,
    size: BatchSize,
    /// The span that the next batch starts in.
    span: usize,
    /// The index of the table's sibling run in which the previous batch ended.
    siblings: usize,
    pub first_row: usize,
    pub len: usize,
    /// The batch's first slot if its slots are one contiguous range, and otherwise `None`.
    pub window: Option<usize>,
    /// The group of the frame that the batch starts in.
    pub first_group: usize,
    is_cut_by_parent: bool,
    pub lists: BatchLists,
}

#[derive(Default)]
pub struct BatchLists {
    /// The parts of the frame's spans that are in the batch.
    pieces: Vec<Piece>,
    /// The exclusive end lane of each of the frame's groups in the batch.
    frame_ends: Vec<u32>,
    /// The exclusive end lanes of the groups after they are also split where the parent changes.
    ends: Vec<u32>,
    outers: Vec<u32>,
    parents: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Piece {
    slot: usize,
    lane: usize,
    len: usize,
}

impl<'a> Batch<'a> {
    pub fn new(rows: &'a Rows, share: Range<usize>, size: BatchSize, lists: BatchLists) -> Self {
        Self {
            rows,
            size,
            span: rows.span_at(share.start),
            siblings: 0,
            first_row: share.start,
            len: 0,
            window: None,
            first_group: rows.group_at(share.start),
            is_cut_by_parent: false,
            lists,
            share,
        }
    }

    /// Moves to the next batch of a program with this many `columns`. Returns false if no rows are left.
    #[inline(always)]
    pub fn advance(&mut self, columns: usize) -> bool {
        self.first_row += self.len;
        self.len = (self.share.end - self.first_row).min(self.size.most);
        // At a column's end, only a power of two rows can be used in place.
        if columns > MOST_COPIED_COLUMNS && self.len > LONG_SPAN {
            self.len = 1 << self.len.ilog2();
        }
        if self.len > 0 && self.rows.list().is_none() {
            self.take_spans();
        }
        self.len > 0
    }

    #[inline(always)]
    fn take_spans(&mut self) {
        let (spans, mut most, mut lane) = (self.rows.spans(), self.len, 0);
        self.lists.pieces.clear();
        while lane < most {
            let row = self.first_row + lane;
            let left = spans[self.span].end as usize - row;
            let is_long = left >= self.size.long_span;
            if is_long && lane > 0 {
                break;
            }
            if !is_long {
                most = most.min(self.size.most_copied);
            }
            let (slot, len) = (self.rows.slot_in(self.span, row) as usize, left.min(most - lane));
            self.lists.pieces.push(Piece { slot, lane, len });
            self.span += usize::from(len == left);
            lane += len;
            if is_long {
                break;
            }
        }
        self.len = lane;
        self.window = if let [only] = self.lists.pieces[..] { Some(only.slot) } else { None };
    }

    #[inline]
    pub fn chunks(&self) -> usize {
        self.len.div_ceil(LANES)
    }

    /// Returns the batch's slots if the frame holds a list of slots, or `None` if it holds spans.
    #[inline]
    fn listed(&self) -> Option<&'a [u32]> {
        Some(&self.rows.list()?[self.first_row..][..self.len])
    }

    /// Writes the slot of each lane.
    #[inline(always)]
    pub fn slots(&self, out: &mut [u32]) {
        if let Some(slots) = self.listed() {
            return out[..self.len].copy_from_slice(slots);
        }
        for piece in &self.lists.pieces {
            // Whole chunks are written. The next piece overwrites any lanes past this piece's end.
            let chunks = out[piece.lane..].as_chunks_mut::<LANES>().0;
            let mut slots: Chunk<u32> = each(|at| (piece.slot + at) as u32);
            for chunk in &mut chunks[..piece.len.div_ceil(LANES)] {
                *chunk = slots;
                slots = each(|at| slots[at].wrapping_add(LANES as u32));
                end_chunk();
            }
        }
    }

    /// Finds the frame's groups in the batch.
    #[inline(always)]
    pub fn find_frame_groups(&mut self) {
        let (first, len) = (self.first_row as u32, self.len as u32);
        let ahead = &self.rows.ends[self.first_group..];
        self.first_group +=
            count_below(ahead, first + 1, self.lists.frame_ends.len().saturating_sub(1));
        clip_ends(&self.rows.ends[self.first_group..], first, len, &mut self.lists.frame_ends);
    }

    /// Returns the exclusive end lane of each of the frame's groups in the batch. The last group
    /// may continue in the next batch.
    #[inline]
    pub fn frame_ends(&self) -> &[u32] {
        &self.lists.frame_ends
    }

    /// Returns whether the batch's first group began in an earlier batch, and whether its last
    /// group continues in a later one.
    #[inline]
    pub fn cut_groups(&self) -> (bool, bool) {
        let last = self.first_group + self.frame_ends().len() - 1;
        let end = self.first_row + self.len;
        (
            self.rows.group_start(self.first_group) < self.first_row,
            self.rows.ends[last] as usize > end,
        )
    }

    /// Returns the exclusive end lane of each run of lanes with the same enclosing row and the same
    /// parent. Each of the two splits the runs only if the program uses it.
    #[inline]
    pub fn ends(&self) -> &[u32] {
        if self.is_cut_by_parent { &self.lists.ends } else { &self.lists.frame_ends }
    }

    /// Returns the enclosing row of each run of lanes that `ends` delimits.
    #[inline]
    pub fn outers(&self) -> &[u32] {
        if self.is_cut_by_parent {
            return &self.lists.outers;
        }
        &self.rows.outers[self.first_group..][..self.lists.frame_ends.len()]
    }

    #[inline]
    pub fn parents(&self) -> &[u32] {
        &self.lists.parents
    }

    /// Splits the lanes into runs with the same parent. With `by_outers`, runs also end where the
    /// frame's groups do, and `find_frame_groups` must have been called.
    #[inline(always)]
    pub fn cut_by_parent(
        &mut self,
        state: &State,
        kind: KindId,
        by_outers: bool,
        buffers: &mut Buffers,
    ) {
        self.is_cut_by_parent = true;
        let is_one_group = !by_outers || self.lists.frame_ends.len() == 1;
        // Finding the sibling runs reads the whole table, which pays only if the frame covers at
        // least half of it.
        match self.window.filter(|_| is_one_group && self.rows.len() * 2 >= state.count(kind)) {
            Some(slot) => self.follow_runs(state.sibling_runs(kind), slot as u32),
            None => self.compare_parents(state, kind, is_one_group, buffers),
        }
        if by_outers {
            let BatchLists { frame_ends, ends, outers, .. } = &mut self.lists;
            let (of_frame, mut group) = (&self.rows.outers[self.first_group..], 0);
            outers.clear();
            if is_one_group {
                return outers.resize(ends.len(), of_frame[0]);
            }
            outers.extend(ends.iter().map(|&end| {
                let outer = of_frame[group];
                group += usize::from(end == frame_ends[group]);
                outer
            }));
        }
    }

    #[inline(always)]
    fn compare_parents(
        &mut self,
        state: &State,
        kind: KindId,
        is_one_group: bool,
        buffers: &mut Buffers,
    ) {
        let column = state.schema()[kind].parent.map_or(&[][..], |link| state.column(link).words());
        let parents = room(&mut buffers.words, self.len);
        self.load(|_| (column, 0), parents, |parent| parent);
        let mut last_lanes = Mask::all(self.len).filtered(
            self.chunks(),
            #[inline(always)]
            |chunk| {
                let parents = &parents[chunk * LANES..][..=LANES];
                bits::<LANES>(|at| parents[at] != parents[at + 1])
            },
        );
        last_lanes.insert(self.len - 1);
        if !is_one_group {
            self.lists.frame_ends.iter().for_each(|&end| last_lanes.insert(end as usize - 1));
        }
        let last_lanes = last_lanes.list_into(&mut buffers.lanes);
        self.lists.ends.clear();
        self.lists.ends.extend(last_lanes.iter().map(|lane| lane + 1));
        self.lists.parents.resize(last_lanes.len(), 0);
        selection::gather(parents, last_lanes, &mut self.lists.parents, |parent| parent);
    }

    /// Finds the parents of a batch of contiguous slots from the table's sibling runs.
    #[inline(always)]
    fn follow_runs(&mut self, runs: &SiblingRuns, first_slot: u32) {
        self.siblings = count_below(&runs.ends, first_slot + 1, self.siblings);
        clip_ends(&runs.ends[self.siblings..], first_slot, self.len as u32, &mut self.lists.ends);
        let count = self.lists.ends.len();
        self.lists.parents.clear();
        self.lists.parents.extend_from_slice(&runs.parents[self.siblings..][..count]);
        self.siblings += count - 1;
    }

    /// Copies each row's value from a column into `lanes`. `column(slot)` returns the contiguous
    /// values that include `slot`, and the slot of the first value.
    #[inline(always)]
    pub fn load<'c, T: Copy + 'c, U>(
        &self,
        column: impl Fn(usize) -> (&'c [T], usize),
        lanes: &mut [U],
        convert: impl Fn(T) -> U,
    ) {
        if let Some(slots) = self.listed() {
            let (values, first) = column(slots[0] as usize);
            if first == 0 {
                return selection::gather(values, slots, lanes, convert);
            }
            return lanes
                .iter_mut()
                .zip(slots)
                .for_each(|(lane, &slot)| *lane = convert(values[slot as usize - first]));
        }
        for piece in &self.lists.pieces {
            let (values, first) = column(piece.slot);
            let (from, to) = (&values[piece.slot - first..], &mut lanes[piece.lane..]);
            // A fixed-length copy needs no loop. The next piece overwrites any excess.
            const SHORT: usize = 2 * LANES;
            match (from.first_chunk::<SHORT>(), to.first_chunk_mut::<SHORT>()) {
                (Some(&from), Some(to)) if piece.len <= SHORT => {
                    to.iter_mut().zip(from).for_each(|(lane, value)| *lane = convert(value))
                }
                _ => to[..piece.len]
                    .iter_mut()
                    .zip(from)
                    .for_each(|(lane, &value)| *lane = convert(value)),
            }
        }
    }

    /// Copies each lane back to its row's slot in `column`, which is the reverse of `load`.
    #[inline(always)]
    pub fn store<T, U: Copy>(
        &self,
        column: &mut Extents<T>,
        lanes: &[U],
        convert: impl Fn(U) -> T,
    ) {
        if let Some(slots) = self.listed() {
            let (values, first) = column.at_mut(slots[0] as usize);
            let ((fours, rest), lanes) = (slots.as_chunks::<4>(), &lanes[..slots.len()]);
            for (slots, &lanes) in fours.iter().zip(lanes.as_chunks::<4>().0) {
                for (&slot, lane) in slots.iter().zip(lanes) {
                    values[slot as usize - first] = convert(lane);
                }
            }
            for (&slot, &lane) in rest.iter().zip(&lanes[4 * fours.len()..]) {
                values[slot as usize - first] = convert(lane);
            }
            return;
        }
        for piece in &self.lists.pieces {
            let (values, first) = column.at_mut(piece.slot);
            let to = values[piece.slot - first..][..piece.len].iter_mut();
            to.zip(&lanes[piece.lane..]).for_each(|(value, &lane)| *value = convert(lane));
        }
    }
}

/// Returns how many of the sorted `ends` are below `stop`. It tries `guess` and `guess + 1` before
/// a binary search.
#[inline(always)]
fn count_below(ends: &[u32], stop: u32, guess: usize) -> usize {
    let count = guess + usize::from(ends.get(guess).is_some_and(|&end| end < stop));
    let is_right = ends.get(count).is_some_and(|&end| end >= stop)
        && ends[..count].last().is_none_or(|&end| end < stop);
    if is_right { count } else { ends.partition_point(|&end| end < stop) }
}

/// Fills `clipped` with the ends of the runs that overlap `first..first + len`, relative to `first`
/// and capped at `len`.
#[inline(always)]
fn clip_ends(ends: &[u32], first: u32, len: u32, clipped: &mut Vec<u32>) {
    let count = 1 + ends[..ends.len().min(len as usize)].partition_point(|&end| end < first + len);
    clipped.resize(count, 0);
    for (lane, end) in clipped.iter_mut().zip(ends) {
        *lane = (end - first).min(len);
    }
}
