//! Cuts the rows of a frame into batches, filled across enclosing rows.

use std::ops::Range;

use ordain_builtins::lanes::LANES;
use ordain_check::KindId;
use ordain_world::{SiblingRuns, State};

use super::BATCH;
use super::mask::Mask;
use crate::frame::Rows;

/// A range of slots at least this long is worked on where it lies, even if the batch is not full.
const LONG_RANGE: usize = 64;

pub struct Batch<'a> {
    rows: &'a Rows,
    start: usize,
    /// The rows that are still to come, and the group that the first is in.
    ahead: Range<usize>,
    group: usize,
    /// False where nothing asks which enclosing row a listed row belongs to.
    needs_pieces: bool,
    /// The place in the table's runs of siblings where the last batch ended.
    siblings: usize,
    pub first_row: usize,
    pub len: usize,
    /// The parts of the frame's groups that are in the batch.
    pub pieces: Vec<Piece>,
    /// The pieces, cut again where the parent changes.
    pub groups: Groups,
    /// The first slot, if all of them follow it.
    pub window: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub outer: u32,
    pub start: usize,
    pub end: usize,
    /// The slot of its first lane, unless slots are listed.
    pub slot: usize,
}

/// Neighbouring lanes with the same enclosing row and the same parent.
#[derive(Default)]
pub struct Groups {
    pub outers: Vec<u32>,
    pub parents: Vec<u32>,
    /// The lane after each group.
    pub ends: Vec<u32>,
}

impl Groups {
    #[inline]
    fn push(&mut self, outer: u32, parent: u32, end: usize) {
        self.outers.push(outer);
        self.parents.push(parent);
        self.ends.push(end as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }
}

impl<'a> Batch<'a> {
    pub fn new(rows: &'a Rows, ahead: Range<usize>, needs_pieces: bool) -> Self {
        let group = rows.group_at(ahead.start);
        Self {
            rows,
            start: ahead.start,
            ahead,
            group,
            needs_pieces,
            siblings: 0,
            first_row: 0,
            len: 0,
            pieces: Vec::new(),
            groups: Groups::default(),
            window: None,
        }
    }

    /// All the rows that it goes through.
    pub fn share(&self) -> Range<usize> {
        self.start..self.ahead.end
    }

    pub fn is_first(&self) -> bool {
        self.first_row == self.start
    }

    /// Moves on to the next batch, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        let (first_row, is_listed) = (self.ahead.start, self.rows.slots.is_some());
        let room = self.ahead.len().min(BATCH);
        if room == 0 || is_listed && !self.needs_pieces {
            (self.first_row, self.len, self.ahead.start) = (first_row, room, first_row + room);
            return room > 0;
        }
        let (groups, mut start) = (&self.rows.groups[self.group..], self.rows.start_of(self.group));
        let (mut len, mut is_window, mut next_slot, mut ended) = (0, !is_listed, 0, 0);
        self.pieces.clear();
        for group in groups {
            let slot = group.slot as usize + (first_row + len - start);
            let follows = len == 0 || slot == next_slot;
            if is_window && !follows && len >= LONG_RANGE {
                break;
            }
            let end = (group.end as usize - first_row).min(room);
            self.pieces.push(Piece { outer: group.outer, start: len, end, slot });
            (is_window, next_slot, len) = (is_window & follows, slot + end - len, end);
            start = group.end as usize;
            ended += usize::from(first_row + len == start);
            if len == room {
                break;
            }
        }
        (self.first_row, self.len, self.ahead.start) = (first_row, len, first_row + len);
        self.window = self.pieces.first().filter(|_| is_window).map(|piece| piece.slot);
        self.group += ended;
        true
    }

    #[inline]
    pub fn chunks(&self) -> usize {
        self.len.div_ceil(LANES)
    }

    /// The slots of the lanes, if the frame lists them.
    #[inline]
    pub fn listed(&self) -> Option<&'a [u32]> {
        Some(&self.rows.slots.as_ref()?[self.first_row..][..self.len])
    }

    #[inline]
    pub fn slot(&self, piece: &Piece, lane: usize) -> u32 {
        self.rows
            .slots
            .as_ref()
            .map_or((piece.slot + lane - piece.start) as u32, |slots| slots[self.first_row + lane])
    }

    /// Fills `groups`. Given the subject's kind, it also finds the parents.
    #[inline(always)]
    pub fn find_groups(&mut self, state: &State, parents_of: Option<KindId>, needs_outers: bool) {
        let link = parents_of.and_then(|kind| Some((kind, state.schema()[kind].parent?)));
        // Finding the table's runs reads all of it, which pays only if the frame has much of it.
        if let (Some((kind, _)), Some(slot), &[Piece { outer, .. }]) =
            (link, self.window, &self.pieces[..])
            && self.rows.len() * 2 >= state.count(kind)
        {
            self.follow_runs(state.sibling_runs(kind), slot as u32);
            if needs_outers {
                self.groups.outers.clear();
                self.groups.outers.resize(self.groups.len(), outer);
            }
            return;
        }
        let Groups { outers, parents, ends } = &mut self.groups;
        [&mut *outers, parents, &mut *ends].into_iter().for_each(Vec::clear);
        let Some((kind, link)) = link else {
            outers.extend(self.pieces.iter().map(|piece| piece.outer));
            return ends.extend(self.pieces.iter().map(|piece| piece.end as u32));
        };
        let (parents, listed) = (state.column(link).words(), self.listed());
        for piece in &self.pieces {
            let mut lane = piece.start;
            while lane < piece.end {
                let slot =
                    listed.map_or(piece.slot + lane - piece.start, |slots| slots[lane] as usize);
                let parent = parents[slot];
                lane += match (
                    listed,
                    state.family(kind).range(parent).filter(|range| range.contains(&(slot as u32))),
                ) {
                    (Some(slots), _) => slots[lane..piece.end]
                        .iter()
                        .take_while(|&&slot| parents[slot as usize] == parent)
                        .count(),
                    (None, Some(range)) => (range.end as usize - slot).min(piece.end - lane),
                    (None, None) => parents[slot..][..piece.end - lane]
                        .iter()
                        .take_while(|&&other| other == parent)
                        .count(),
                };
                self.groups.push(piece.outer, parent, lane);
            }
        }
    }

    /// Finds the groups of a window from the table's runs.
    #[inline(always)]
    fn follow_runs(&mut self, runs: &SiblingRuns, first_slot: u32) {
        let (len, is_before) = (self.len as u32, |&end: &u32| end <= first_slot);
        self.siblings += usize::from(runs.ends.get(self.siblings).is_some_and(is_before));
        if runs.ends.get(self.siblings).is_none_or(is_before)
            || runs.ends[..self.siblings].last().is_some_and(|end| !is_before(end))
        {
            self.siblings = runs.ends.partition_point(is_before);
        }
        let ends = &runs.ends[self.siblings..];
        // Looking at every eighth, and then counting, takes fewer branches than looking at each.
        let (stop, eights) = (first_slot + len, ends.as_chunks::<8>().0);
        let whole = 8 * eights.iter().take_while(|eight| eight[7] < stop).count();
        let mut count = 1 + whole;
        match ends[whole..].first_chunk::<8>() {
            Some(eight) => {
                for &end in eight {
                    count += usize::from(end < stop);
                }
            }
            None => count += ends[whole..].partition_point(|&end| end < stop),
        }
        self.groups.ends.resize(count, 0);
        for (lane, end) in self.groups.ends.iter_mut().zip(ends) {
            *lane = (end - first_slot).min(len);
        }
        self.groups.parents.clear();
        self.groups.parents.extend_from_slice(&runs.parents[self.siblings..][..count]);
        self.siblings += count - 1;
    }

    /// Adds the rows of a mask to listed rows.
    #[inline(always)]
    pub fn select(&self, mask: &Mask, rows: &mut Rows) {
        let words = &mask[..];
        for piece in &self.pieces {
            for (first, word) in
                (piece.start / 64..piece.end.div_ceil(64)).map(|index| (index * 64, words[index]))
            {
                let (from, to) = (piece.start.saturating_sub(first), (piece.end - first).min(64));
                rows.list_bits(word >> from & u64::MAX >> (64 - (to - from)), |bit| {
                    self.slot(piece, first + from + bit)
                });
            }
            rows.close_group(piece.outer);
        }
    }

    /// Copies a value for each row out of a column whose first slot is `base`.
    #[inline(always)]
    pub fn load<T: Copy, U>(
        &self,
        column: &[T],
        base: usize,
        lanes: &mut [U],
        convert: impl Fn(T) -> U,
    ) {
        if let Some(slots) = self.listed() {
            // Four at a time, as the loop would cost as much as the copying.
            let ((fours, rest), lanes) = (slots.as_chunks::<4>(), &mut lanes[..slots.len()]);
            for (slots, lanes) in fours.iter().zip(lanes.as_chunks_mut::<4>().0) {
                for (&slot, lane) in slots.iter().zip(lanes) {
                    *lane = convert(column[slot as usize - base]);
                }
            }
            for (&slot, lane) in rest.iter().zip(&mut lanes[4 * fours.len()..]) {
                *lane = convert(column[slot as usize - base]);
            }
            return;
        }
        for piece in &self.pieces {
            let (from, to, len) =
                (&column[piece.slot - base..], &mut lanes[piece.start..], piece.end - piece.start);
            // A fixed length needs no loop. What it copies too much, the next piece overwrites.
            const SHORT: usize = 2 * LANES;
            match (from.first_chunk::<SHORT>(), to.first_chunk_mut::<SHORT>()) {
                (Some(&from), Some(to)) if len <= SHORT => {
                    to.iter_mut().zip(from).for_each(|(lane, value)| *lane = convert(value))
                }
                _ => {
                    to[..len].iter_mut().zip(from).for_each(|(lane, &value)| *lane = convert(value))
                }
            }
        }
    }

    /// The reverse of `load`.
    #[inline(always)]
    pub fn store<T, U: Copy>(
        &self,
        column: &mut [T],
        base: usize,
        lanes: &[U],
        convert: impl Fn(U) -> T,
    ) {
        if let Some(slots) = self.listed() {
            let ((fours, rest), lanes) = (slots.as_chunks::<4>(), &lanes[..slots.len()]);
            for (slots, &lanes) in fours.iter().zip(lanes.as_chunks::<4>().0) {
                for (&slot, lane) in slots.iter().zip(lanes) {
                    column[slot as usize - base] = convert(lane);
                }
            }
            for (&slot, &lane) in rest.iter().zip(&lanes[4 * fours.len()..]) {
                column[slot as usize - base] = convert(lane);
            }
            return;
        }
        for piece in &self.pieces {
            let to = column[piece.slot - base..].iter_mut();
            to.zip(&lanes[piece.start..piece.end])
                .for_each(|(value, &lane)| *value = convert(lane));
        }
    }
}
