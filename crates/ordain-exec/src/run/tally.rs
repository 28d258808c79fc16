//! Adds up what many rows give to shared targets with `+=` or `-=`, in the one stated order.
//!
//! Neighbouring rows with the same target are a *run*, which is added up as any [`Sum`] is. The
//! runs' totals are then added to their target's total in the order of the rows.

use ordain_builtins::{NONE, Sum};

pub struct Tally {
    runs: Vec<Share>,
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
    /// `continues` says that earlier rows go to another tally, which will `append` this one.
    pub fn new(continues: bool) -> Self {
        Self {
            runs: Vec::new(),
            open: NO_SHARE,
            sum: Sum::default(),
            head: None,
            in_head: continues,
        }
    }

    /// Adds the terms of neighbouring rows, of which `row` is the first.
    #[inline(always)]
    pub fn add(&mut self, target: u32, row: usize, terms: &[f64]) {
        if self.in_head && self.add_to_head(target, row, terms) {
            return;
        }
        if target != self.open.target {
            self.close();
            self.open = Share { target, first_row: row as u32, ..NO_SHARE };
        }
        if let [term] = terms { self.sum.push(*term) } else { self.sum.extend(terms) }
    }

    /// Whether the next row, with this target, would be the first of a run.
    #[inline(always)]
    pub fn would_start(&self, target: u32) -> bool {
        !self.in_head && target != self.open.target
    }

    /// Adds a whole run that has been added up already.
    #[inline(always)]
    pub fn add_run(&mut self, target: u32, row: usize, rows: usize, total: f64) {
        self.close();
        self.runs.push(Share { target, first_row: row as u32, rows: rows as u32, total });
    }

    fn add_to_head(&mut self, target: u32, row: usize, terms: &[f64]) -> bool {
        let (head, kept) = self
            .head
            .get_or_insert((Share { target, first_row: row as u32, ..NO_SHARE }, Vec::new()));
        self.in_head = head.target == target;
        kept.extend(terms.iter().filter(|_| self.in_head));
        self.in_head
    }

    #[inline(always)]
    fn close(&mut self) {
        if self.open.target != NONE {
            let sum = std::mem::take(&mut self.sum);
            self.runs.push(Share { rows: sum.count() as u32, total: sum.total(), ..self.open });
            self.open.target = NONE;
        }
    }

    pub fn append(&mut self, later: Tally) {
        if let Some((head, terms)) = &later.head {
            self.add(head.target, head.first_row as usize, terms);
        }
        if later.open.target != NONE || !later.runs.is_empty() {
            self.close();
            self.runs.extend(later.runs);
            (self.open, self.sum) = (later.open, later.sum);
        }
    }

    /// The total of each target, in the order of their first rows. The targets are below `slots`.
    pub fn finish(mut self, slots: usize) -> Vec<Share> {
        self.close();
        let mut places = Places::new(slots, self.runs.len());
        let mut totals: Vec<Share> = Vec::new();
        for run in self.runs {
            let place = places.of(run.target, totals.len());
            match totals.get_mut(place) {
                Some(share) => {
                    (share.rows, share.total) = (share.rows + run.rows, share.total + run.total)
                }
                None => totals.push(run),
            }
        }
        totals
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
    #[inline]
    pub fn of(&mut self, target: u32, next: usize) -> usize {
        let place = match self {
            Self::Dense(places) => &mut places[target as usize],
            Self::Sparse(places) => places.entry(target).or_insert(NONE),
        };
        if *place == NONE {
            *place = next as u32;
        }
        *place as usize
    }
}
