//! Adds up what many rows give to shared targets with `+=` or `-=`, in the one stated order.
//!
//! Neighbouring rows with the same target are a *run*, which is added up as any [`Sum`] is. The
//! runs' totals are then added to their target's total in the order of the rows.

use ordain_builtins::{NONE, Sum};

pub struct Tally {
    /// The total of each target so far; in a tally that continues another, each run by itself.
    runs: Vec<Share>,
    places: Option<Places>,
    open: Share,
    sum: Sum,
    /// The terms of a thread's first run, which may go on from the rows of the thread before.
    head: Option<(Share, Vec<f64>)>,
    in_head: bool,
}

/// What some rows give to one target.
#[derive(Clone, Copy)]
pub struct Share {
    pub target: u32,
    pub first_row: u32,
    pub rows: u32,
    pub total: f64,
}

const NO_SHARE: Share = Share { target: NONE, first_row: 0, rows: 0, total: 0.0 };

impl Tally {
    /// With no `places`, earlier rows go to another tally, which will `append` this one.
    pub fn new(places: Option<Places>) -> Self {
        Self {
            runs: Vec::new(),
            in_head: places.is_none(),
            places,
            open: NO_SHARE,
            sum: Sum::default(),
            head: None,
        }
    }

    /// Adds the terms of neighbouring rows, of which `row` is the first.
    #[inline(never)]
    pub fn add(&mut self, target: u32, row: usize, terms: &[f64]) {
        if self.in_head && self.add_to_head(target, row, terms) {
            return;
        }
        if target != self.open.target {
            self.close();
            self.open = Share { target, first_row: row as u32, ..NO_SHARE };
        }
        if let [term] = terms { self.sum.push(*term) } else { self.sum.extend(terms, None) }
    }

    /// Adds the terms of groups of rows, given each group's target and the term after its last.
    #[inline]
    pub fn add_groups(
        &mut self,
        targets: &[u32],
        ends: impl Iterator<Item = usize>,
        row: usize,
        terms: &[f64],
    ) {
        let (mut start, mut is_open) = (0, true);
        for (at, (&target, end)) in targets.iter().zip(ends).enumerate() {
            let next = targets.get(at + 1);
            if next == Some(&target) {
                continue;
            }
            // The first run may have begun before these groups, and the last may go on after them.
            if start == 0 || next.is_none() || self.in_head {
                self.add(target, row + start, &terms[start..end]);
                is_open = true;
            } else {
                if std::mem::take(&mut is_open) {
                    self.close();
                }
                self.file(Share {
                    target,
                    first_row: (row + start) as u32,
                    rows: (end - start) as u32,
                    total: Sum::of(terms, start..end),
                });
            }
            start = end;
        }
    }

    fn add_to_head(&mut self, target: u32, row: usize, terms: &[f64]) -> bool {
        let (head, kept) = self
            .head
            .get_or_insert((Share { target, first_row: row as u32, ..NO_SHARE }, Vec::new()));
        self.in_head = head.target == target;
        kept.extend(terms.iter().filter(|_| self.in_head));
        self.in_head
    }

    #[inline(never)]
    fn close(&mut self) {
        if self.open.target != NONE {
            let sum = std::mem::take(&mut self.sum);
            self.file(Share { rows: sum.count() as u32, total: sum.total(), ..self.open });
            self.open.target = NONE;
        }
    }

    #[inline(always)]
    fn file(&mut self, run: Share) {
        let next = self.runs.len();
        match self
            .runs
            .get_mut(self.places.as_mut().map_or(next, |places| places.of(run.target, next)))
        {
            Some(share) => {
                (share.rows, share.total) = (share.rows + run.rows, share.total + run.total)
            }
            None => self.runs.push(run),
        }
    }

    pub fn append(&mut self, later: Tally) {
        if let Some((head, terms)) = &later.head {
            self.add(head.target, head.first_row as usize, terms);
        }
        if later.open.target != NONE || !later.runs.is_empty() {
            self.close();
            later.runs.into_iter().for_each(|run| self.file(run));
            (self.open, self.sum) = (later.open, later.sum);
        }
    }

    /// The total of each target, in the order of their first rows.
    pub fn finish(mut self) -> Vec<Share> {
        self.close();
        self.runs
    }
}

/// Numbers the targets of a statement as they are met.
pub enum Places {
    Dense(Vec<u32>),
    Sparse(crate::Map<u32, u32>),
}

impl Places {
    /// For up to `writes` targets among `slots`.
    pub fn new(slots: usize, writes: usize) -> Self {
        if slots <= 16 * writes {
            Self::Dense(vec![NONE; slots])
        } else {
            Self::Sparse(Default::default())
        }
    }

    /// The place of a target, which is `next` if it is new.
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
