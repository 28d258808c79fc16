//! The terms of a count, sum or average for a whole table, which are added up where they lie.
//!
//! Fields are such terms already. Others are computed in one sweep, if most will be wanted: that
//! reads the table in its own order, which is some times quicker than visiting parent after parent.

use std::ops::Range;

use ordain_builtins::lanes::Isa;
use ordain_builtins::{Fold, Limit, Reducer};
use ordain_check::FieldId;
use ordain_world::State;

use super::Program;
use super::machine::Machine;
use crate::frame::{Frame, Layout, Rows};
use crate::row::Cx;

/// A range of at most this many terms is copied, with no loop, beside those of its neighbours.
const SHORT: usize = 8;

/// What it costs to fetch an element out of order, beside computing its term.
const VISIT_STEPS: u64 = 6;

#[derive(Clone, Copy)]
pub struct Terms<'a> {
    fold: Fold,
    values: &'a [f64],
    weights: Option<&'a [f64]>,
    /// Unless every slot has a term.
    chosen: Option<&'a [Chosen]>,
}

/// The terms, and perhaps the weights, of the rows for which a `where` holds.
pub struct Computed {
    columns: Vec<Vec<f64>>,
    chosen: Vec<Chosen>,
}

/// A bit for each of 64 slots, and the number of bits set before them.
#[derive(Clone, Copy)]
struct Chosen {
    bits: u64,
    before: u32,
}

/// Whether sweeping so many slots is quicker than visiting the elements of all of a machine's rows,
/// to judge by those of its first batch.
pub fn is_worth_sweeping(machine: &Machine, slots: usize, elements: usize, steps: u64) -> bool {
    let expected =
        (elements as u64).saturating_mul(machine.rows() as u64) / machine.batch.len as u64;
    (slots as u64).saturating_mul(steps) <= expected.saturating_mul(steps + VISIT_STEPS)
}

impl Computed {
    /// `program` gives the `where`, if it `filters`, and then the terms. None if the `where` faults anywhere.
    pub fn new(
        cx: &mut Cx,
        program: &Program,
        filters: bool,
        layout: Layout,
        slots: usize,
    ) -> Result<Option<Self>, Limit> {
        let frame = Frame::bare(Rows::plain(slots), layout);
        let (filter, terms) = program.outputs.split_at(filters.into());
        let mut machine = Machine::alone(cx, program, &frame)?;
        machine.bind(cx.state, &mut std::iter::empty());
        let (mut columns, mut before) = (vec![Vec::new(); terms.len()], 0);
        let (mut chosen, mut is_sound) = (Vec::with_capacity(slots / 64 + 2), true);
        while is_sound && machine.advance(cx)? {
            is_sound = filter.iter().all(|&holds| machine.poisoned(holds, 0).is_none());
            let rows = filter
                .first()
                .map_or_else(|| machine.masks[0].clone(), |&holds| machine.holding(holds));
            let words = &rows[..machine.batch.len.div_ceil(64)];
            machine.isa.run(
                #[inline(always)]
                || {
                    for &bits in words {
                        chosen.push(Chosen { bits, before });
                        before += bits.count_ones();
                    }
                    for (column, &term) in columns.iter_mut().zip(terms) {
                        compress(machine.numbers.slice(term), words, column);
                    }
                },
            );
        }
        machine.retire();
        chosen.push(Chosen { bits: 0, before });
        Ok(is_sound.then_some(Self { columns, chosen }))
    }

    pub fn terms(&self, fold: Fold) -> Terms<'_> {
        let column = |at: usize| self.columns.get(at).map(Vec::as_slice);
        let chosen = Some(&self.chosen[..]);
        Terms { fold, values: column(0).unwrap_or_default(), weights: column(1), chosen }
    }
}

/// Appends the values whose bits are set.
#[inline(always)]
pub fn compress(values: &[f64], chosen: &[u64], kept: &mut Vec<f64>) {
    for (&(mut bits), values) in chosen.iter().zip(values.chunks(64)) {
        if bits == u64::MAX {
            kept.extend_from_slice(values);
            continue;
        }
        kept.extend((0..bits.count_ones()).map(|_| {
            let value = values[bits.trailing_zeros() as usize];
            bits &= bits - 1;
            value
        }));
    }
}

impl<'a> Terms<'a> {
    pub fn of_fields(fold: Fold, state: &'a State, fields: &[FieldId]) -> Self {
        let column = |at: usize| fields.get(at).map(|&field| state.column(field).numbers());
        Self { fold, values: column(0).unwrap_or_default(), weights: column(1), chosen: None }
    }

    pub fn columns(self) -> [&'a [f64]; 2] {
        [self.values, self.weights.unwrap_or_default()]
    }

    /// The number of terms before a slot.
    #[inline(always)]
    fn place(self, slot: u32) -> u32 {
        self.chosen.map_or(slot, |chosen| {
            let Chosen { bits, before } = chosen[slot as usize / 64];
            before + (bits & !(u64::MAX << (slot % 64))).count_ones()
        })
    }

    #[inline(always)]
    fn places(self, slots: Range<u32>) -> Range<usize> {
        self.place(slots.start) as usize..self.place(slots.end) as usize
    }

    /// Reduces the terms of these slots.
    #[inline]
    pub fn reduce(self, isa: Isa, ranges: impl ExactSizeIterator<Item = Range<u32>>) -> Reducer {
        let (mut reducer, is_single) = (Reducer::new(self.fold), ranges.len() == 1);
        // Plain loops, as an adaptor that is not inlined would count bits without the instruction.
        isa.run(
            #[inline(always)]
            || match self.fold {
                Fold::Count => {
                    let mut count = 0;
                    for slots in ranges {
                        count += self.places(slots).len();
                    }
                    reducer.extend(count, &[], None)
                }
                _ if is_single || self.weights.is_some() => {
                    for slots in ranges {
                        let places = self.places(slots);
                        let weights = self.weights.map(|weights| &weights[places.clone()]);
                        reducer.extend(places.len(), &self.values[places], weights);
                    }
                }
                _ => {
                    let (mut copied, mut len) = ([0.0; 8 * SHORT], 0);
                    for slots in ranges {
                        let places = self.places(slots);
                        let from = self.values[places.start..].first_chunk::<SHORT>();
                        match from.zip(copied[len..].first_chunk_mut()) {
                            Some((from, to)) if places.len() <= SHORT => {
                                (*to, len) = (*from, len + places.len())
                            }
                            _ => {
                                for terms in
                                    [&copied[..std::mem::take(&mut len)], &self.values[places]]
                                {
                                    reducer.extend(terms.len(), terms, None);
                                }
                            }
                        }
                    }
                    reducer.extend(len, &copied[..len], None);
                }
            },
        );
        reducer
    }

    /// The result for each run of slots. The first begins at `start`, and each other where the one before ends.
    #[inline]
    pub fn of_runs(self, isa: Isa, start: u32, ends: &[u32], results: &mut [f64]) {
        let (columns, start) = ((self.values, self.weights), self.place(start));
        if self.chosen.is_none() {
            return Reducer::of_runs(isa, self.fold, columns, start, ends, results);
        }
        let ends: Vec<_> = ends.iter().map(|&end| self.place(end)).collect();
        Reducer::of_runs(isa, self.fold, columns, start, &ends, results);
    }
}
