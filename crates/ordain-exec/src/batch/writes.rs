//! Runs the statements of a pass that are no part of a chain, and notes the faults of all.

use ordain_builtins::lanes::POISON;
use ordain_builtins::{Datum, Sum};
use ordain_world::State;

use super::graph::Write;
use super::machine::Machine;
use super::mask::{Faulted, Mask};
use super::program::{Operand, Place};
use super::store;
use crate::run::Tally;

/// What one machine has gathered for one statement.
pub struct Site {
    /// If it is the first and a condition: in how many rows that holds.
    pub chosen: usize,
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
        Self { chosen: 0, faults: 0, first_fault: None, tally: Tally::continuing() }
    }
}

/// Each statement gives the rows that fault in it, or none.
impl Machine<'_> {
    pub(super) fn write(&mut self, state: &State, write: &Write, args: &[Operand], out: Operand) {
        let (site, faulted, lets) = match *write {
            Write::Store { mask, site, .. } => {
                (site, self.store_words([out, args[0]], mask), &args[1..])
            }
            Write::Share { mask, site, by_group, present, may_fault } => (
                site,
                self.share([args[0], args[1]], [by_group, present, may_fault], mask, site),
                &args[2..],
            ),
            Write::Check { mask, site } => (site, self.check(args[0], mask), &args[1..]),
            Write::Enter { .. } => return,
            _ => unreachable!("{write:?} is no kernel"),
        };
        if let Some(faulted) = &faulted {
            self.note_faults(state, site, faulted, lets);
        }
    }

    /// Whether a mask is known to hold every row of the batch, which is the usual case.
    #[inline]
    fn is_whole(&self, mask: usize) -> bool {
        if mask == 0 {
            self.all_running
        } else {
            self.all_running && self.masks[mask] == self.masks[0]
        }
    }

    #[inline]
    fn sound_rows(&self, mask: usize, faulted: Option<&Mask>) -> Mask {
        faulted.into_iter().fold(self.masks[mask].clone(), Mask::without)
    }

    #[inline]
    fn check(&mut self, value: Operand, mask: usize) -> Faulted {
        let faulted = self.poisoned(value, mask)?;
        self.take_out(mask, &faulted);
        Some(faulted)
    }

    /// Takes the rows in which a `let` has faulted out of its block.
    pub(super) fn take_out(&mut self, mask: usize, faulted: &Mask) {
        self.masks[mask] = self.sound_rows(mask, Some(faulted));
        if mask == 0 {
            self.all_running = false;
            self.dropped.extend(faulted.lanes().map(|lane| (self.batch.first_row + lane) as u32));
        }
    }

    #[inline(never)]
    fn store_words(&mut self, [column, value]: [Operand; 2], mask: usize) -> Faulted {
        let (isa, faulted, chunks) = (self.isa, self.poisoned(value, mask), self.batch.chunks());
        let rows = self.sound_rows(mask, faulted.as_deref());
        self.words.update(column, value, chunks, |column, values| {
            store::copy_rows(isa, values, &rows, column)
        });
        faulted
    }

    /// Adds the terms to the statement's tally.
    #[inline(never)]
    fn share(
        &mut self,
        [targets, terms]: [Operand; 2],
        [by_group, present, may_fault]: [bool; 3],
        mask: usize,
        site: usize,
    ) -> Faulted {
        let faulted = may_fault.then(|| self.poisoned(terms, mask)).flatten();
        let (is_whole, is_totalled) = (faulted.is_none() && self.is_whole(mask), terms.is_totalled);
        let (batch, tally) = (&self.batch, &mut self.sites[site].tally);
        let (is_uniform, targets, terms) =
            (targets.place == Place::Uniform, self.words.lanes(targets), self.numbers.slice(terms));
        let group_targets = targets.first(if by_group { batch.groups.len() } else { 0 });
        let is_entity = |target: u32| target < POISON;
        if is_whole && is_uniform && is_entity(targets.lane(0)) {
            tally.add(targets.lane(0), batch.first_row, &terms[..batch.len]);
            return None;
        }
        if is_whole
            && by_group
            && (present || group_targets.iter().fold(true, |all, &target| all & is_entity(target)))
        {
            let totals = if is_totalled {
                &self.totals[..]
            } else {
                let totals = &mut self.spare_numbers.lanes_mut()[..group_targets.len()];
                Sum::of_runs(self.isa, terms, 0, &batch.groups.ends, totals);
                totals
            };
            self.isa.run(
                #[inline(always)]
                || {
                    tally.add_groups(
                        group_targets,
                        &batch.groups.ends,
                        totals,
                        batch.first_row,
                        terms,
                    )
                },
            );
            return None;
        }
        let (mut faulted, mut group) =
            (faulted.map_or_else(|| self.masks[0].cleared(), |it| *it), 0);
        tally.add_rows(self.masks[mask].clone().without(&faulted).lanes().filter_map(|lane| {
            while by_group && lane >= batch.groups.ends[group] as usize {
                group += 1;
            }
            let target = targets.lane(if by_group { group } else { lane });
            faulted[lane / 64] |= u64::from(!is_entity(target)) << (lane % 64);
            is_entity(target).then(|| (target, batch.first_row + lane, terms[lane]))
        }));
        faulted.into_faulted()
    }

    #[cold]
    pub(super) fn note_faults(
        &mut self,
        state: &State,
        site: usize,
        faulted: &Mask,
        lets: &[Operand],
    ) {
        self.sites[site].faults += faulted.count() as u64;
        let first = faulted
            .lanes()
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
}
