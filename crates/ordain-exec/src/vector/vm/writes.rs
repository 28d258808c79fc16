//! Runs the statements of a pass that are not in a chain, and records the faults of all statements.

use std::hint::select_unpredictable;

use ordain_builtins::Datum;
use ordain_builtins::lanes::POISON;
use ordain_simd::{Isa, permute, segments, selection};
use ordain_world::State;

use super::registers::{Buffers, room};
use super::{Machine, Operand, Place, kernels};
use crate::frame::{Faulted, Mask, Tally, TermRuns};
use crate::vector::ir::graph::Write;

/// The faults and scatter-add totals that one machine has collected for one statement.
pub struct Site {
    pub faults: u64,
    pub first_fault: Option<FaultSnapshot>,
    pub tally: Tally,
    /// The terms that the members of an unrolled scope have set aside in this batch: a batch's length
    /// of them for each member and its rows.
    deferred: (Vec<f64>, Vec<(u32, Mask)>),
}

/// A row's values at the time that it faulted, from which the row evaluator finds the cause.
pub struct FaultSnapshot {
    pub row: usize,
    pub rank: u64,
    /// The row's value in each column that the program writes, in the order of `Program::columns`.
    pub columns: Vec<Datum>,
    /// The `let`s of the pass that the statement reads.
    pub lets: Vec<Datum>,
}

impl Default for Site {
    fn default() -> Self {
        Self {
            faults: 0,
            first_fault: None,
            tally: Tally::continuing(),
            deferred: Default::default(),
        }
    }
}

/// The entities that a scatter-add adds to.
#[derive(Clone, Copy)]
struct Targets {
    operand: Operand,
    /// Whether there is one target per group rather than one per row.
    by_group: bool,
    /// Whether every target is known to be an entity, not none or poison.
    present: bool,
}

/// The statement kernels. Each returns the rows that faulted in it, or `None` if none did.
impl Machine<'_> {
    pub fn write(&mut self, state: &State, write: &Write, args: &[Operand], out: Operand) {
        let (site, faulted, lets) = match *write {
            Write::Store { mask, site, .. } => {
                (site, self.store_words([out, args[0]], mask), &args[1..])
            }
            Write::ScatterAdd { mask, site, by_group, present, may_fault } => {
                let faulted = if may_fault { self.poisoned(args[1], mask) } else { None };
                let targets = Targets { operand: args[0], by_group, present };
                (site, self.scatter_add(targets, args[1], faulted, mask, site), &args[2..])
            }
            Write::Defer { mask, site, total, member, may_fault } => {
                let faulted = if may_fault { self.poisoned(args[0], mask) } else { None };
                let rows = self.sound_rows(mask, faulted.as_deref());
                let (terms, masks) = &mut self.sites[total].deferred;
                terms.extend_from_slice(&self.numbers.slice(args[0])[..self.batch.len]);
                masks.push((member, rows));
                (site, faulted, &args[1..])
            }
            Write::AddDeferred { total, members } => {
                return self.add_deferred(args[0], total, members);
            }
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

    /// Removes the rows in which a `let` has faulted from `mask`, so they skip the rest of the
    /// block.
    pub fn take_out(&mut self, mask: usize, faulted: &Mask) {
        self.masks[mask] = self.sound_rows(mask, Some(faulted));
        if mask == 0 {
            (self.all_running, self.others_are_gaps) = (false, false);
            self.dropped.extend(faulted.lanes().map(|lane| (self.batch.first_row + lane) as u32));
        }
    }

    #[inline(never)]
    fn store_words(&mut self, [column, value]: [Operand; 2], mask: usize) -> Faulted {
        let (isa, faulted, chunks) = (self.isa, self.poisoned(value, mask), self.batch.chunks());
        let rows = self.sound_rows(mask, faulted.as_deref());
        self.words.update(column, value, chunks, |column, values| {
            kernels::copy_rows(isa, values, &rows, column)
        });
        faulted
    }

    /// Adds the terms to the statement's tally. `faulted` holds the rows whose terms are poison; it
    /// is returned together with the rows that have no valid target.
    #[inline(never)]
    fn scatter_add(
        &mut self,
        targets: Targets,
        terms: Operand,
        faulted: Faulted,
        mask: usize,
        site: usize,
    ) -> Faulted {
        let rows = (faulted.is_some() || !self.is_whole(mask))
            .then(|| self.sound_rows(mask, faulted.as_deref()));
        let (batch, tally, buffers) = (&self.batch, &mut self.sites[site].tally, &mut self.buffers);
        let (is_uniform, words) =
            (targets.operand.place == Place::Uniform, self.words.slice(targets.operand));
        let whole_batch = [batch.len as u32];
        let ends = match (is_uniform, targets.by_group) {
            (true, _) => Some(&whole_batch[..]),
            (false, by_group) => by_group.then(|| batch.ends()),
        };
        let words = &words[..ends.map_or(batch.len, <[_]>::len)];
        let is_entity = |target: u32| target < POISON;
        let totals = terms.is_totalled.then_some(&self.totals[..]).filter(|_| targets.by_group);
        let (isa, terms) = (self.isa, self.numbers.slice(terms));
        if targets.present || words.iter().fold(true, |all, &target| all & is_entity(target)) {
            let (rows, first_row) = (rows.as_ref(), batch.first_row as u32);
            // The precomputed group totals help only if adjacent groups mostly have different
            // targets.
            let is_each_a_run =
                || 8 * words.iter().zip(&words[1..]).filter(|(a, b)| a == b).count() < words.len();
            isa.run(
                #[inline(always)]
                || match ends.zip(totals) {
                    Some((ends, totals)) if rows.is_none() && is_each_a_run() => tally
                        .add_groups(TermRuns { targets: words, ends, totals, terms }, |term| {
                            first_row + term
                        }),
                    _ => add_runs(isa, tally, (words, ends), terms, rows, first_row, buffers),
                },
            );
            return faulted;
        }
        let (mut faulted, mut group) =
            (faulted.map_or_else(|| self.masks[0].cleared(), |it| *it), 0);
        let lanes = rows.as_ref().unwrap_or(&self.masks[0]).list_into(&mut buffers.lanes);
        tally.add_rows(lanes.iter().filter_map(|&lane| {
            let place = ends.map_or(lane as usize, |ends| {
                group += ends[group..].iter().take_while(|&&end| end <= lane).count();
                group
            });
            if !is_entity(words[place]) {
                faulted.insert(lane as usize);
                return None;
            }
            Some((words[place], batch.first_row + lane as usize, terms[lane as usize]))
        }));
        faulted.into_faulted()
    }

    /// Puts the terms that were set aside in the order of their rows, and adds them to the tally. Its
    /// rows are those that the scope would have, with `members` for each enclosing row.
    #[inline(never)]
    fn add_deferred(&mut self, targets: Operand, total: usize, members: u32) {
        let (isa, rows, first_row) = (self.isa, self.batch.len, self.batch.first_row as u32);
        let Site { tally, deferred: (by_member, masks), .. } = &mut self.sites[total];
        let Buffers { lanes, ends, words, ranks, numbers: [terms, totals], .. } = &mut self.buffers;
        let (terms, lanes) = (room(terms, by_member.len()), room(lanes, by_member.len()));
        let (row_ends, mut count) = (&mut room(ranks, rows)[..rows], 0);
        for (row, end) in row_ends.iter_mut().enumerate() {
            for (own, (member, mask)) in by_member.chunks_exact(rows).zip(&*masks) {
                (terms[count], lanes[count]) =
                    (own[row], (first_row + row as u32) * members + member);
                count += usize::from(mask.contains(row));
            }
            *end = count as u32;
        }
        by_member.clear();
        masks.clear();
        let groups = self.words.slice(targets).iter().copied().zip(row_ends.iter().copied());
        let (targets, ends) = (room(words, rows), room(ends, rows));
        let runs = join_runs(groups, targets, ends);
        let row_of = |term: u32| lanes[term as usize];
        isa.run(
            #[inline(always)]
            || {
                add_joined(
                    isa,
                    tally,
                    (&targets[1..runs + 1], &ends[1..runs + 1]),
                    terms,
                    totals,
                    row_of,
                )
            },
        );
    }

    #[cold]
    pub fn note_faults(&mut self, state: &State, site: usize, faulted: &Mask, lets: &[Operand]) {
        self.sites[site].faults += faulted.count() as u64;
        let first = faulted
            .lanes()
            .map(|lane| (self.frame.rank(state, self.batch.first_row + lane), lane))
            .min();
        let is_earlier = |&(rank, _): &(u64, usize)| {
            self.sites[site].first_fault.as_ref().is_none_or(|known| rank < known.rank)
        };
        let Some((rank, lane)) = first.filter(is_earlier) else { return };
        let read = |operand: Operand| {
            let group = || self.batch.ends().partition_point(|&end| end as usize <= lane);
            self.read(operand, if operand.is_by_group { group() } else { lane }).unwrap_or_default()
        };
        let columns = self
            .program
            .columns
            .iter()
            .filter(|used| used.is_written)
            .map(|used| read(used.operand))
            .collect();
        let snapshot = FaultSnapshot {
            row: self.batch.first_row + lane,
            rank,
            columns,
            lets: lets.iter().copied().map(read).collect(),
        };
        self.sites[site].first_fault = Some(snapshot);
    }
}

/// Adds to `tally` the terms in `rows`, or all terms if `rows` is `None`. With `ends`, `targets`
/// has one entry per group; without, it has one per row.
#[inline(always)]
fn add_runs(
    isa: Isa,
    tally: &mut Tally,
    (targets, ends): (&[u32], Option<&[u32]>),
    terms: &[f64],
    rows: Option<&Mask>,
    first_row: u32,
    buffers: &mut Buffers,
) {
    let Buffers {
        lanes,
        ends: run_ends,
        words: run_targets,
        ranks,
        ranks_of_ends,
        numbers: [chosen, run_totals],
    } = buffers;
    let (run_ends, run_targets) = (room(run_ends, targets.len()), room(run_targets, targets.len()));
    let lanes = rows.map(
        #[inline(always)]
        |rows| rows.list_into(lanes),
    );
    let terms = match rows.zip(lanes) {
        Some((rows, lanes)) => {
            permute::compress(isa, rows, || lanes, terms, room(chosen, lanes.len() + 64));
            &chosen[..]
        }
        None => terms,
    };
    let runs = match (ends, rows, lanes) {
        (Some(ends), Some(rows), _) => {
            let ranked = &mut room(ranks_of_ends, ends.len())[..ends.len()];
            selection::ranks(rows, ends, ranked, ranks);
            join_runs(targets.iter().copied().zip(ranked.iter().copied()), run_targets, run_ends)
        }
        (Some(ends), None, _) => {
            join_runs(targets.iter().copied().zip(ends.iter().copied()), run_targets, run_ends)
        }
        (None, _, Some(lanes)) => join_runs(
            lanes.iter().map(|&lane| targets[lane as usize]).zip(1..),
            run_targets,
            run_ends,
        ),
        (None, _, None) => join_runs(targets.iter().copied().zip(1..), run_targets, run_ends),
    };
    let row_of = |term: u32| first_row + lanes.map_or(term, |lanes| lanes[term as usize]);
    let runs = (&run_targets[1..runs + 1], &run_ends[1..runs + 1]);
    add_joined(isa, tally, runs, terms, run_totals, row_of);
}

/// Adds to `tally` the runs that [`join_runs`] has found. `totals` is a buffer.
#[inline(always)]
fn add_joined(
    isa: Isa,
    tally: &mut Tally,
    (targets, ends): (&[u32], &[u32]),
    terms: &[f64],
    totals: &mut Vec<f64>,
    row_of: impl Fn(u32) -> u32,
) {
    let runs = targets.len();
    if ends.last() == Some(&(runs as u32)) {
        // Each run is one term, which is its own total.
        return tally.add_groups(TermRuns { targets, ends, totals: terms, terms }, row_of);
    }
    let totals = &mut room(totals, runs)[..runs];
    // The first and last runs may continue in other batches, so the tally sums those two itself.
    if runs > 2 {
        segments::sums(isa, terms, ends[0] as usize, &ends[1..runs - 1], &mut totals[1..]);
    }
    tally.add_groups(TermRuns { targets, ends, totals, terms }, row_of);
}

/// Drops empty groups and merges adjacent groups with the same target into runs. Writes the runs
/// from index 1 on, and returns their count. The loop is branchless to avoid mispredictions.
#[inline(always)]
fn join_runs(
    groups: impl Iterator<Item = (u32, u32)>,
    targets: &mut [u32],
    ends: &mut [u32],
) -> usize {
    let (mut runs, mut start, mut last) = (0, 0, POISON);
    for (target, end) in groups {
        let target = select_unpredictable(end == start, last, target);
        runs += usize::from(target != last);
        (targets[runs], ends[runs], start, last) = (target, end, end, target);
    }
    runs
}
