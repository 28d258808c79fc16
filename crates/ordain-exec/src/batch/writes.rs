//! Runs the instructions that are the statements of a pass.

use ordain_builtins::lanes::Lanes;
use ordain_builtins::{Arith, Datum, Fit, NONE};
use ordain_world::State;

use super::graph::{Class, Write};
use super::machine::Machine;
use super::program::{Instruction, Operand, Place};
use super::{CHUNKS, Mask, is_empty, kernels, lanes_of, store};
use crate::run::Tally;

/// What one machine has gathered for one statement.
pub struct Site {
    pub faults: u64,
    pub first_fault: Option<Scene>,
    pub tally: Tally,
}

/// A row as it was when it faulted, for the row evaluator to say why.
pub struct Scene {
    pub row: usize,
    pub rank: u64,
    /// The written columns, in the program's order.
    pub columns: Vec<Datum>,
    /// The `let`s of the pass that the statement reads.
    pub lets: Vec<Datum>,
}

impl Default for Site {
    fn default() -> Self {
        Self { faults: 0, first_fault: None, tally: Tally::new(None) }
    }
}

#[inline(always)]
fn without(mask: &Mask, other: &Mask) -> Mask {
    std::array::from_fn(|chunk| mask[chunk] & !other[chunk])
}

impl Machine<'_> {
    #[inline]
    pub(super) fn write(&mut self, state: &State, write: Write, instruction: &Instruction) {
        let (isa, args) = (self.isa, &instruction.args[..]);
        let (site, faulted, lets) = match write {
            Write::Store { op, fit, mask, site, .. } => {
                let (mask, column, value) = (self.masks[mask], instruction.out, args[0]);
                let faulted = match column.class {
                    Class::Number => self.store_numbers(op, fit, column, value, &mask),
                    Class::Word => {
                        let (faulted, chunks) = (self.poisoned(value, &mask), self.batch.chunks());
                        let rows = without(&mask, &faulted);
                        self.words.update(column, value, |column, values| {
                            store::copy_rows(isa, values, &rows, &mut column[..chunks])
                        });
                        faulted
                    }
                };
                (site, faulted, &args[1..])
            }
            Write::Share { mask, site, by_group, may_fault } => {
                let mask = self.masks[mask];
                let faulted = if may_fault { self.poisoned(args[1], &mask) } else { [0; CHUNKS] };
                (site, self.share([args[0], args[1]], by_group, [mask, faulted], site), &args[2..])
            }
            Write::Check { mask, site } => {
                let faulted = self.poisoned(args[0], &self.masks[mask]);
                self.masks[mask] = without(&self.masks[mask], &faulted);
                if mask == 0 && !is_empty(&faulted) {
                    self.dropped.extend(
                        lanes_of(&faulted).map(|lane| (self.batch.first_row + lane) as u32),
                    );
                }
                (site, faulted, &args[1..])
            }
            Write::Branch { mask, site, into } => {
                let rows = self.masks[mask];
                let (holds, faulted) =
                    (self.lanes_equal(args[0], 1, &rows), self.poisoned(args[0], &rows));
                (self.masks[into], self.masks[into + 1]) =
                    (holds, without(&without(&rows, &holds), &faulted));
                (site, faulted, &args[1..])
            }
            Write::Enter { .. } | Write::Leave => return,
        };
        if !is_empty(&faulted) {
            self.note_faults(state, site, &faulted, lets);
        }
    }

    /// Gives the rows that fault.
    #[inline]
    fn store_numbers(
        &mut self,
        op: Option<Arith>,
        fit: Fit,
        column: Operand,
        value: Operand,
        mask: &Mask,
    ) -> Mask {
        let (isa, chunks, old) = (self.isa, self.batch.chunks(), &mut *self.spare_numbers);
        self.numbers.update(column, value, |column, values| {
            let lanes = column[..chunks].as_flattened_mut();
            let faulted =
                match store::overwrite(isa, op, fit, old.lanes_mut(), values.as_flattened(), lanes)
                {
                    true => kernels::poisoned(isa, Lanes::new(column, false), chunks, mask),
                    false if is_empty(&without(&[u16::MAX; CHUNKS], mask)) => return [0; CHUNKS],
                    false => [0; CHUNKS],
                };
            store::copy_rows(
                isa,
                &old.0,
                &without(&[u16::MAX; CHUNKS], &without(mask, &faulted)),
                &mut column[..chunks],
            );
            faulted
        })
    }

    #[cold]
    fn note_faults(&mut self, state: &State, site: usize, faulted: &Mask, lets: &[Operand]) {
        self.sites[site].faults +=
            faulted.iter().map(|bits| u64::from(bits.count_ones())).sum::<u64>();
        let first = lanes_of(faulted)
            .map(|lane| (self.frame.rank(state, self.batch.first_row + lane), lane))
            .min();
        let is_earlier = |&(rank, _): &(u64, usize)| {
            self.sites[site].first_fault.as_ref().is_none_or(|known| rank < known.rank)
        };
        let Some((rank, lane)) = first.filter(is_earlier) else { return };
        let read = |operand| self.read(operand, lane).unwrap_or_default();
        let columns = self
            .program
            .columns
            .iter()
            .filter(|used| used.is_written)
            .map(|used| read(used.operand))
            .collect();
        let scene = Scene {
            row: self.batch.first_row + lane,
            rank,
            columns,
            lets: lets.iter().copied().map(read).collect(),
        };
        self.sites[site].first_fault = Some(scene);
    }

    /// Adds the terms to the statement's tally, and gives the rows that fault.
    fn share(
        &mut self,
        [targets, terms]: [Operand; 2],
        by_group: bool,
        [mask, mut faulted]: [Mask; 2],
        site: usize,
    ) -> Mask {
        let (batch, tally) = (&self.batch, &mut self.sites[site].tally);
        let (is_uniform, targets, terms) =
            (targets.place == Place::Uniform, self.words.lanes(targets), self.numbers.slice(terms));
        let group_targets =
            &targets.distinct(CHUNKS)[..if by_group { batch.groups.len() } else { 0 }];
        let is_entity = |target: u32| target < NONE - 1;
        let is_whole = is_empty(&faulted) && is_empty(&without(&batch.mask(), &mask));
        if is_whole && is_uniform && is_entity(targets.lane(0)) {
            tally.add(targets.lane(0), batch.first_row, &terms[..batch.len]);
        } else if is_whole
            && by_group
            && group_targets.iter().fold(true, |all, &target| all & is_entity(target))
        {
            let ends = batch.groups.iter().map(|group| group.end);
            tally.add_groups(group_targets, ends, batch.first_row, terms);
        } else {
            let mut group = 0;
            lanes_of(&without(&mask, &faulted)).for_each(|lane| {
                while by_group && lane >= batch.groups[group].end {
                    group += 1;
                }
                match targets.lane(if by_group { group } else { lane }) {
                    target if is_entity(target) => {
                        tally.add(target, batch.first_row + lane, &terms[lane..=lane])
                    }
                    _ => faulted[lane / 16] |= 1 << (lane % 16),
                }
            });
        }
        faulted
    }
}
