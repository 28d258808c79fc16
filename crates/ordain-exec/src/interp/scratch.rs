//! What one thread's evaluation changes: the meter, the caches, and the stack of variables.

use ordain_builtins::{Cause, Datum, Meter};
use ordain_check::tree::Local;

use super::memo::Memo;
use super::trace::Trace;
use super::{inline, search};
use crate::frame::{Home, Row, ScanCache, Vector};

const MOST_KEPT_LOCALS: usize = 16;

/// The mutable state of one thread's evaluation.
pub struct Scratch {
    pub meter: Meter,
    /// The random key of this tick or call.
    pub seed: f64,
    pub memo: Memo,
    pub scans: ScanCache,
    /// The buffers of finished graph searches, kept for reuse.
    #[expect(clippy::vec_box, reason = "each search moves them out and back, and they are large")]
    pub(super) searches: Vec<Box<search::Buffers>>,
    pub trace: Trace,
    /// Whether the statement is already running on several threads, so it must not be split again.
    pub is_shared: bool,
    /// The variables of all active calls. A local is always set before it is read, so entries are
    /// never cleared.
    pub(super) stack: Vec<Datum>,
    pub(super) region: Region,
    /// The variables of an inlined expression.
    temporaries: [u64; inline::MOST_NODES],
    pub(super) cause: Cause,
}

/// The part of the stack that belongs to the innermost call. Its ends are packed into one word,
/// because saving two that were just stored separately causes a store-forwarding stall.
#[derive(Clone, Copy, Default)]
pub struct Region(u64);

impl Region {
    #[inline(always)]
    fn new(base: usize, top: usize) -> Self {
        Self(base as u64 | (top as u64) << 32)
    }

    #[inline(always)]
    pub(super) fn base(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline(always)]
    pub(super) fn top(self) -> usize {
        (self.0 >> 32) as usize
    }
}

/// A region for each of a few rows, after a spare one.
#[derive(Clone, Copy)]
pub struct Regions {
    spare: Region,
    locals: usize,
}

impl Regions {
    #[inline]
    pub fn of(self, row: usize) -> Region {
        Region::new(self.spare.base() + (row + 1) * self.locals, self.spare.top())
    }
}

/// A value that owns no heap memory. Unlike a [`Datum`], it stays in registers.
#[derive(Clone, Copy)]
pub enum Scalar {
    Number(f64),
    Word(u32),
}

impl Scalar {
    #[inline(always)]
    pub(super) fn of(value: &Datum) -> Option<Self> {
        match *value {
            Datum::Number(number) => Some(Self::Number(number)),
            Datum::Word(word) => Some(Self::Word(word)),
            Datum::Text(_) | Datum::List(_) | Datum::Object(_) => None,
        }
    }
}

impl From<Scalar> for Datum {
    #[inline(always)]
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Number(number) => Self::Number(number),
            Scalar::Word(word) => Self::Word(word),
        }
    }
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new(Meter::new(0, 0), 0.0)
    }
}

impl Scratch {
    pub fn new(meter: Meter, seed: f64) -> Self {
        Self {
            meter,
            seed,
            memo: Memo::default(),
            scans: ScanCache::default(),
            searches: Vec::new(),
            trace: Trace::default(),
            is_shared: false,
            stack: Vec::new(),
            region: Region::default(),
            temporaries: [0; _],
            cause: Cause::NotFinite,
        }
    }

    /// Prepares for a new tick or call. Keeps the allocations, and the scan cache, which checks its
    /// own validity.
    #[inline]
    pub fn reset(&mut self, meter: Meter, seed: f64) {
        // A short stack of scalars is kept, which saves growing it again.
        if self.stack.len() > MOST_KEPT_LOCALS || !self.stack.iter().all(is_scalar) {
            self.stack.clear();
        }
        self.memo.reset();
        (self.meter, self.seed, self.region) = (meter, seed, Region::default());
    }

    /// Extends the current region by `count` stack entries, and returns the previous region.
    #[inline]
    pub(super) fn reserve(&mut self, count: u32) -> Region {
        let before = self.region;
        self.region.0 += u64::from(count) << 32;
        if self.stack.len() < self.region.top() {
            self.grow();
        }
        before
    }

    #[cold]
    fn grow(&mut self) {
        // `resize` is avoided: optimised, it tests the padding of the value that it clones, which
        // valgrind reports.
        self.stack.resize_with(self.region.top(), Datum::default);
    }

    /// Opens a stack region for `locals` variables. Returns the previous region, to pass to
    /// `leave`.
    #[inline]
    pub fn enter(&mut self, locals: u32) -> Region {
        let before = self.reserve(locals);
        self.rebase(before.top());
        before
    }

    /// Makes the entries from `base` on the variables of the innermost call.
    #[inline(always)]
    pub(super) fn rebase(&mut self, base: usize) {
        self.region = Region::new(base, self.region.top());
    }

    /// Like [`Self::enter`], but opens a region for each of `rows` rows.
    #[inline]
    pub fn enter_rows(&mut self, locals: u32, rows: usize) -> (Region, Regions) {
        let before = self.enter(locals * (rows as u32 + 1));
        (before, Regions { spare: self.region, locals: locals as usize })
    }

    /// Makes the region of a row the current one, or for `None` the spare one.
    #[inline]
    pub fn select(&mut self, regions: Regions, row: Option<usize>) {
        self.region = row.map_or(regions.spare, |row| regions.of(row));
    }

    #[inline]
    pub fn region(&self) -> Region {
        self.region
    }

    #[inline]
    pub fn local_in(&self, region: Region, local: Local) -> &Datum {
        &self.stack[region.base() + local.0 as usize]
    }

    /// Gives a variable the value that it has in another region.
    #[inline]
    pub fn copy_from(&mut self, region: Region, local: Local) {
        match Scalar::of(self.local_in(region, local)) {
            Some(scalar) => self.set_scalar(local, scalar),
            None => *self.local_mut(local) = self.local_in(region, local).clone(),
        }
    }

    #[inline]
    pub fn leave(&mut self, before: Region) {
        self.region = before;
    }

    #[inline]
    pub fn local(&self, local: Local) -> &Datum {
        self.local_in(self.region, local)
    }

    #[inline]
    pub fn local_mut(&mut self, local: Local) -> &mut Datum {
        &mut self.stack[self.region.base() + local.0 as usize]
    }

    #[inline(always)]
    pub(super) fn temporary_mut(&mut self, at: u8) -> &mut u64 {
        // The remainder changes nothing, but saves a bounds check.
        &mut self.temporaries[usize::from(at) % inline::MOST_NODES]
    }

    #[inline(always)]
    pub fn set(&mut self, local: Local, value: Datum) {
        overwrite(self.local_mut(local), value);
    }

    #[inline(always)]
    pub fn set_scalar(&mut self, local: Local, value: Scalar) {
        overwrite_with_scalar(self.local_mut(local), value);
    }

    #[inline(always)]
    pub fn set_copy(&mut self, local: Local, value: &Datum) {
        match Scalar::of(value) {
            Some(scalar) => self.set_scalar(local, scalar),
            None => *self.local_mut(local) = value.clone(),
        }
    }

    /// Sets a variable to one of `values`.
    #[inline(always)]
    pub fn set_from(&mut self, local: Local, values: &Vector, row: usize) {
        match values {
            Vector::Number(numbers) => self.set_scalar(local, Scalar::Number(numbers[row])),
            Vector::Word(words) => self.set_scalar(local, Scalar::Word(words[row])),
            Vector::Other(values) => self.set_copy(local, &values[row]),
        }
    }

    /// Sets the variables in `homes` to their values in one row of a frame.
    #[inline]
    pub fn load(&mut self, homes: &[(Local, Home)], row: Row) {
        for (local, home) in homes {
            match *home {
                Home::Subject => self.set_scalar(*local, Scalar::Word(row.slot)),
                Home::Own(values) => self.set_from(*local, values, row.index),
                Home::Outer(values) => self.set_from(*local, values, row.outer),
            }
        }
    }
}

#[inline(always)]
fn is_scalar(value: &Datum) -> bool {
    matches!(value, Datum::Number(_) | Datum::Word(_))
}

/// Assigns `value` to `place`. A scalar's tag and payload are written separately, because copying a
/// whole value that was just stored causes a store-forwarding stall.
#[inline(always)]
pub fn overwrite(place: &mut Datum, value: Datum) {
    let scalar = match value {
        Datum::Number(number) => Scalar::Number(number),
        Datum::Word(word) => Scalar::Word(word),
        _ => return *place = value,
    };
    std::mem::forget(value);
    overwrite_with_scalar(place, scalar);
}

/// Assigns a scalar, and avoids the call of `drop` when the old value is a scalar too.
#[inline(always)]
pub(super) fn overwrite_with_scalar(place: &mut Datum, value: Scalar) {
    #[cold]
    #[inline(never)]
    fn release(place: &mut Datum) {
        *place = Datum::default();
    }

    if !is_scalar(place) {
        release(place);
    }
    match value {
        Scalar::Number(number) => std::mem::forget(std::mem::replace(place, Datum::Number(number))),
        Scalar::Word(word) => std::mem::forget(std::mem::replace(place, Datum::Word(word))),
    }
}
