//! Adds up the terms that many rows apply to shared targets with `+=` or `-=`, in the order that
//! the language defines.
//!
//! Consecutive rows with the same target are a *run*, which is added up like any [`Sum`]. The runs'
//! totals are then added to their target's total in row order.

use std::hint::select_unpredictable;

use ordain_builtins::{NONE, Sum};

pub struct Tally {
    filed: Filed,
    /// An exclusive upper bound on the target slots. It is 0 in a tally that is only appended to
    /// another.
    slots: usize,
    open: Contribution,
    sum: Sum,
    /// The terms of a thread's first run, kept unsummed because that run may continue the last run
    /// of the previous thread.
    head: Option<(Contribution, Vec<f64>)>,
    in_head: bool,
}

/// Terms in groups that each have one target.
#[derive(Clone, Copy)]
pub struct Runs<'a> {
    pub targets: &'a [u32],
    /// The exclusive end of each group, as an index into `terms`.
    pub ends: &'a [u32],
    pub totals: &'a [f64],
    pub terms: &'a [f64],
}

/// The totals of the runs (consecutive rows with one target) that have ended.
enum Filed {
    /// A total for every target slot. Used when there are few slots compared with rows.
    Dense(Vec<Total>),
    /// A separate entry for each run, in row order.
    Apart(Vec<Contribution>),
}

impl Filed {
    #[inline(always)]
    fn add(&mut self, run: Contribution) {
        self.add_all(std::iter::once(run));
    }

    #[inline(always)]
    fn add_all(&mut self, runs: impl Iterator<Item = Contribution>) {
        match self {
            Self::Dense(totals) => {
                for run in runs {
                    totals[run.target as usize].add(run);
                }
            }
            Self::Apart(all) => all.extend(runs),
        }
    }

    fn into_contributions(self) -> Vec<Contribution> {
        match self {
            Self::Dense(totals) => (0..)
                .zip(totals)
                .filter(|(_, total)| total.rows != 0)
                .map(|(target, Total { rows, total })| Contribution {
                    target,
                    first_row: (rows >> 32) as u32,
                    rows: rows as u32,
                    total,
                })
                .collect(),
            Self::Apart(all) => all,
        }
    }
}

/// The total that some rows add to one target slot.
#[derive(Clone, Copy)]
pub struct Contribution {
    pub target: u32,
    pub first_row: u32,
    pub rows: u32,
    pub total: f64,
}

const NOTHING: Contribution =
    Contribution { target: NONE, first_row: u32::MAX, rows: 0, total: 0.0 };

impl Contribution {
    #[inline(always)]
    fn add(&mut self, run: Contribution) {
        self.first_row = self.first_row.min(run.first_row);
        (self.rows, self.total) = (self.rows + run.rows, self.total + run.total);
    }
}

/// A `Contribution` without its target, packed so that an update writes only two words.
#[derive(Clone, Copy, Default)]
struct Total {
    /// The first row in the upper 32 bits, and the number of rows in the lower 32.
    rows: u64,
    total: f64,
}

impl Total {
    /// Adds a run. Runs must arrive in row order, so that the first one sets the first row.
    #[inline(always)]
    fn add(&mut self, run: Contribution) {
        let rows = select_unpredictable(self.rows == 0, u64::from(run.first_row) << 32, self.rows);
        (self.rows, self.total) = (rows + u64::from(run.rows), self.total + run.total);
    }
}

impl Tally {
    /// Creates a tally for `rows` rows, whose targets are below `slots`.
    pub fn new(slots: usize, rows: usize) -> Self {
        let filed = if slots * 4 <= rows {
            Filed::Dense(vec![Total::default(); slots])
        } else {
            // Most runs are whole groups of several rows.
            Filed::Apart(Vec::with_capacity(rows / 4))
        };
        Self { filed, slots, in_head: false, ..Self::continuing() }
    }

    /// Creates a tally for rows that follow those of another tally, which will `append` this one.
    pub fn continuing() -> Self {
        Self {
            filed: Filed::Apart(Vec::new()),
            slots: 0,
            in_head: true,
            open: NOTHING,
            sum: Sum::default(),
            head: None,
        }
    }

    /// Adds the terms of consecutive rows, starting at `row`, to `target`.
    #[inline(never)]
    pub fn add(&mut self, target: u32, row: usize, terms: &[f64]) {
        if self.in_head && self.add_to_head(target, row, terms) {
            return;
        }
        if target != self.open.target {
            self.close();
            self.open = Contribution { target, first_row: row as u32, ..NOTHING };
        }
        if let [term] = terms { self.sum.push(*term) } else { self.sum.extend(terms, None) }
    }

    /// Adds `(target, row, term)` triples. A row whose neighbours have other targets takes a fast
    /// path.
    #[inline]
    pub fn add_rows(&mut self, rows: impl Iterator<Item = (u32, usize, f64)>) {
        let mut rows = rows.peekable();
        while let Some((target, row, term)) = rows.next() {
            if self.in_head
                || target == self.open.target
                || rows.peek().is_none_or(|next| next.0 == target)
            {
                self.add(target, row, &[term]);
                continue;
            }
            if self.open.target != NONE {
                self.close();
            }
            self.filed.add(Contribution {
                target,
                first_row: row as u32,
                rows: 1,
                total: 0.0 + term,
            });
        }
    }

    /// Adds groups of neighbouring terms, none of which is empty.
    #[inline(always)]
    pub fn add_groups(
        &mut self,
        Runs { targets, ends, totals, terms }: Runs,
        row_of: impl Fn(u32) -> u32,
    ) {
        let (mut at, mut start) = (0, 0);
        while let Some(&target) = targets.get(at) {
            self.add(target, row_of(start) as usize, &terms[start as usize..ends[at] as usize]);

            self.in_head &= targets.get(at + 1).is_none_or(|&next| next == target);
            (at, start) = (at + 1, ends[at]);
            // A group whose neighbours both have other targets is a whole run, so its precomputed
            // total can be used as it is.
            let changes = changes_before_repeat(&targets[at - 1..]);
            if changes > 1 && !self.in_head {
                self.close();
                let whole = at..at + changes - 1;
                let groups = targets[whole.clone()]
                    .iter()
                    .zip(&ends[whole.clone()])
                    .zip(&totals[whole.clone()]);
                self.filed.add_all(groups.map(|((&target, &end), &total)| {
                    let start = std::mem::replace(&mut start, end);
                    Contribution { target, first_row: row_of(start), rows: end - start, total }
                }));
                at = whole.end;
            }
        }
    }

    fn add_to_head(&mut self, target: u32, row: usize, terms: &[f64]) -> bool {
        let (head, kept) = self
            .head
            .get_or_insert((Contribution { target, first_row: row as u32, ..NOTHING }, Vec::new()));
        self.in_head = head.target == target;
        kept.extend(terms.iter().filter(|_| self.in_head));
        self.in_head
    }

    #[inline(never)]
    fn close(&mut self) {
        if self.open.target != NONE {
            let sum = std::mem::take(&mut self.sum);
            self.filed.add(Contribution {
                rows: sum.count() as u32,
                total: sum.total(),
                ..self.open
            });
            self.open.target = NONE;
        }
    }

    pub fn append(&mut self, later: Tally) {
        if let Some((head, terms)) = &later.head {
            self.add(head.target, head.first_row as usize, terms);
        }
        if later.open.target != NONE {
            self.close();
            self.filed.add_all(later.filed.into_contributions().into_iter());
            (self.open, self.sum) = (later.open, later.sum);
        }
    }

    /// Ends the last run, and returns the total of each target.
    pub fn finish(mut self) -> Vec<Contribution> {
        self.close();
        match self.filed {
            Filed::Apart(runs) => joined_by_target(runs, self.slots),
            dense @ Filed::Dense(_) => dense.into_contributions(),
        }
    }
}

/// Merges the runs that have the same target, by adding each to the first of them.
fn joined_by_target(mut runs: Vec<Contribution>, slots: usize) -> Vec<Contribution> {
    if are_distinct(runs.iter().map(|run| run.target), slots) {
        return runs;
    }
    let (mut places, mut kept) = (Places::new(slots, runs.len()), 0);
    for at in 0..runs.len() {
        let run = runs[at];
        match places.of(run.target, kept) {
            known if known < kept => runs[known].add(run),
            _ => (runs[kept], kept) = (run, kept + 1),
        }
    }
    runs.truncate(kept);
    runs
}

/// Returns whether `some` has no duplicates. All its slots must be below `slots`.
pub fn are_distinct(mut some: impl ExactSizeIterator<Item = u32>, slots: usize) -> bool {
    /// Zeroing this many bits of a bitmap costs as much as hashing one slot.
    const BITS_PER_HASH: usize = 2048;
    if slots > BITS_PER_HASH * some.len() {
        let mut places = Places::new(slots, some.len());
        return some.enumerate().all(|(at, slot)| places.of(slot, at) == at);
    }
    let mut seen = vec![0_u64; slots.div_ceil(64)];
    some.all(|slot| {
        let (word, bit) = (&mut seen[slot as usize / 64], 1 << (slot % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    })
}

/// Counts the targets that differ from their predecessor, up to the first that does not.
#[inline(always)]
fn changes_before_repeat(targets: &[u32]) -> usize {
    const AT_ONCE: usize = 16;
    let mut changes = 0;
    while let Some(next) = targets[changes..].first_chunk::<{ AT_ONCE + 1 }>() {
        let mut repeats = false;
        for at in 0..AT_ONCE {
            repeats |= next[at] == next[at + 1];
        }
        if repeats {
            break;
        }
        changes += AT_ONCE;
    }
    changes + targets[changes..].windows(2).take_while(|pair| pair[0] != pair[1]).count()
}

/// Assigns an index to each distinct target slot, in the order in which they are first seen.
pub enum Places {
    Dense(Vec<u32>),
    Sparse(crate::Map<u32, u32>),
}

impl Places {
    /// Creates a map for up to `writes` targets, which are all below `slots`.
    pub fn new(slots: usize, writes: usize) -> Self {
        if slots <= 16 * writes {
            Self::Dense(vec![NONE; slots])
        } else {
            Self::Sparse(crate::Map::with_capacity_and_hasher(writes, Default::default()))
        }
    }

    /// Returns the index of `target`. A target that is new gets the index `next`.
    #[inline(always)]
    pub fn of(&mut self, target: u32, next: usize) -> usize {
        let place = match self {
            Self::Dense(places) => &mut places[target as usize],
            Self::Sparse(places) => sparse_place(places, target),
        };
        if *place == NONE {
            *place = next as u32;
        }
        *place as usize
    }
}

#[inline(never)]
fn sparse_place(places: &mut crate::Map<u32, u32>, target: u32) -> &mut u32 {
    places.entry(target).or_insert(NONE)
}
