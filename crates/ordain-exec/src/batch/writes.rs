//! Runs the instructions that are the statements of a pass.

use ordain_builtins::{Datum, NONE, Sum};
use ordain_world::State;

use super::graph::{Class, Write};
use super::machine::Machine;
use super::program::{Instruction, Operand, Place};
use super::{CHUNKS, Mask, kernels, lanes_of};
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

impl Site {
    /// `continues` says that another machine has the rows before.
    pub fn new(continues: bool) -> Self {
        Self { faults: 0, first_fault: None, tally: Tally::new(continues) }
    }
}

fn without(mask: &Mask, other: &Mask) -> Mask {
    std::array::from_fn(|chunk| mask[chunk] & !other[chunk])
}

impl Machine<'_> {
    #[inline]
    pub(super) fn write(&mut self, state: &State, write: Write, instruction: &Instruction) {
        let (isa, args) = (self.isa, &instruction.args[..]);
        let (site, faulted, lets) = match write {
            Write::Store { op, fit, mask, site, .. } => {
                let (mask, column) = (&self.masks[mask], instruction.out);
                let faulted = match column.class {
                    Class::Number => {
                        self.numbers.update(column, &mut self.spare_numbers, |numbers, column| {
                            kernels::store_numbers(
                                isa,
                                op,
                                fit,
                                column,
                                numbers.lanes(args[0]),
                                mask,
                            )
                        })
                    }
                    Class::Word => {
                        self.words.update(column, &mut self.spare_words, |words, column| {
                            kernels::store_words(isa, column, words.lanes(args[0]), mask)
                        })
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
                if mask == 0 && faulted != [0; CHUNKS] {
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
        if faulted != [0; CHUNKS] {
            self.note_faults(state, site, &faulted, lets);
        }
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
        let is_entity = |target: u32| target < NONE - 1;
        let is_whole = faulted == [0; CHUNKS] && mask == batch.mask();
        if is_whole && is_uniform && is_entity(targets.lane(0)) {
            self.isa.run(
                #[inline(always)]
                || tally.add(targets.lane(0), batch.first_row, &terms[..batch.len]),
            );
        } else if is_whole
            && by_group
            && (0..batch.groups.len()).all(|group| is_entity(targets.lane(group)))
        {
            self.isa.run(
                #[inline(always)]
                || {
                    let mut start = 0;
                    for (at, group) in batch.groups.iter().enumerate() {
                        let target = targets.lane(at);
                        let is_last_of_run =
                            at + 1 < batch.groups.len() && targets.lane(at + 1) != target;
                        if is_last_of_run && tally.would_start(target) {
                            tally.add_run(
                                target,
                                batch.first_row + start,
                                group.end - start,
                                Sum::of([terms], start..group.end, |[term]| [term])[0],
                            );
                        } else {
                            tally.add(target, batch.first_row + start, &terms[start..group.end]);
                        }
                        start = group.end;
                    }
                },
            );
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
