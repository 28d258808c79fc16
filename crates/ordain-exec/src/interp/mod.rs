//! The row evaluator, which defines what an expression means: a tree of typed closures, run for one
//! row at a time.

pub mod access;
mod aggregate;
mod budget;
mod call;
mod code;
mod compile;
mod convert;
mod dependencies;
mod draw;
mod explanation;
mod held_lines;
mod inline;
mod item_totals;
mod library;
mod memo;
mod offers;
mod operand;
pub mod reasons;
#[cfg(feature = "serde")]
mod records;
mod results;
mod search;
mod stat_lines;
mod switch;
mod tooltip;
mod trace;

pub use aggregate::{AggregateCode, AggregateOperator, Enclosing, Reduced};
pub use budget::Budget;
pub use code::{Code, Form};
pub use compile::Compiler;
pub use draw::{draw_place, is_blank};
pub(crate) use explanation::show;
pub use explanation::{Explanation, Role};
pub use held_lines::HeldLinesCode;
pub use item_totals::TotalOfItems;
pub use library::Library;
pub use memo::{NodeId, Retention};
pub use offers::{Arguments, Enumeration, Wanted};
pub use reasons::Reasons;
pub use stat_lines::{StatLine, Term};
pub use tooltip::{Tooltip, TooltipLine};

use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, Meter, NONE};
use ordain_check::tree::{Aggregate, Function, Local};
use ordain_world::State;

use self::memo::Memo;
use self::trace::Trace;
use crate::frame::{Home, Row, ScanCache, Vector};
use crate::logical::Assign;
use crate::settings::Options;
use crate::value::{Objects, Value};

const MOST_KEPT_LOCALS: usize = 16;

/// What the row evaluator needs from the layers above it, as a trait so as not to depend on them.
pub trait Services: Sync {
    /// Calls an `extern fn`. Returns `None` if the host has not supplied the function.
    fn call_host(
        &self,
        function: usize,
        state: &State,
        budget: &Budget,
        args: &[Value],
    ) -> Option<Result<Value, String>>;

    fn aggregate_operator(&self, aggregate: &Arc<Aggregate>) -> Box<dyn AggregateOperator>;

    /// Computes a function for `rows` rows. `args` has the values of each parameter.
    fn call_for_rows(
        &self,
        cx: &mut Cx,
        function: &Function,
        args: Vec<Vector>,
        rows: usize,
    ) -> Result<Vector, Limit>;
}

/// The context in which an expression is evaluated.
pub struct Cx<'a> {
    pub library: &'a Library,
    pub services: &'a dyn Services,
    pub state: &'a State,
    pub options: &'a Options,
    pub objects: &'a dyn Objects,
    pub scratch: &'a mut Scratch,
}

/// The mutable state of one thread's evaluation.
pub struct Scratch {
    pub meter: Meter,
    /// The random key of this tick or call.
    pub seed: f64,
    pub memo: Memo,
    pub scans: ScanCache,
    /// The buffers of finished graph searches, kept for reuse.
    #[expect(clippy::vec_box, reason = "each search moves them out and back, and they are large")]
    searches: Vec<Box<search::Buffers>>,
    pub trace: Trace,
    /// Whether the statement is already running on several threads, so it must not be split again.
    pub is_shared: bool,
    /// The variables of all active calls. A local is always set before it is read, so entries are
    /// never cleared.
    stack: Vec<Datum>,
    region: Region,
    /// The variables of an inlined expression.
    temporaries: [u64; inline::MOST_NODES],
    cause: Cause,
}

/// The part of the stack that belongs to the innermost call.
#[derive(Clone, Copy, Default)]
pub struct Region {
    base: usize,
    top: usize,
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
        Region { base: self.spare.base + (row + 1) * self.locals, ..self.spare }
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
    fn of(value: &Datum) -> Option<Self> {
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

/// Signals that an expression has faulted. The cause is stored in `Scratch`, so that results fit in
/// registers.
pub struct Failed(());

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
    fn reserve(&mut self, count: u32) -> Region {
        let before = self.region;
        self.region.top += count as usize;
        if self.stack.len() < self.region.top {
            self.grow();
        }
        before
    }

    #[cold]
    fn grow(&mut self) {
        // `resize` is avoided: optimised, it tests the padding of the value that it clones, which
        // valgrind reports.
        self.stack.resize_with(self.region.top, Datum::default);
    }

    /// Opens a stack region for `locals` variables. Returns the previous region, to pass to
    /// `leave`.
    #[inline]
    pub fn enter(&mut self, locals: u32) -> Region {
        let before = self.reserve(locals);
        self.region.base = before.top;
        before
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
        &self.stack[region.base + local.0 as usize]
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
        &mut self.stack[self.region.base + local.0 as usize]
    }

    #[inline(always)]
    fn temporary_mut(&mut self, at: u8) -> &mut u64 {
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
fn overwrite_with_scalar(place: &mut Datum, value: Scalar) {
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

impl Cx<'_> {
    #[inline]
    pub fn enter(&mut self, locals: u32) -> Region {
        self.scratch.enter(locals)
    }

    #[inline(always)]
    pub fn set(&mut self, local: Local, value: Datum) {
        self.scratch.set(local, value);
    }

    #[cold]
    pub fn fail(&mut self, cause: impl Into<Cause>) -> Failed {
        self.scratch.cause = cause.into();
        Failed(())
    }

    #[inline]
    pub fn check<T>(&mut self, result: Result<T, impl Into<Cause>>) -> Result<T, Failed> {
        result.map_err(|cause| self.fail(cause))
    }

    pub fn cause(&self, _: Failed) -> Cause {
        self.scratch.cause.clone()
    }

    /// Turns a fault into `Ok(None)`, and a limit, which must stop the whole run, into an error.
    #[inline]
    pub fn survive<T>(&self, result: Result<T, Failed>) -> Result<Option<T>, Limit> {
        match (result, &self.scratch.cause) {
            (Ok(value), _) => Ok(Some(value)),
            (Err(_), Cause::Limit(limit)) => Err(*limit),
            (Err(_), _) => Ok(None),
        }
    }

    /// Runs `body` with `nodes` appended to the memo's call path, so that the aggregates in it are
    /// cached separately from their other uses.
    #[inline]
    pub fn inside<T>(&mut self, nodes: &[NodeId], body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scratch.memo.path;
        self.scratch.memo.path = nodes.iter().fold(outer, |path, &node| path.then(node));
        let result = body(self);
        self.scratch.memo.path = outer;
        result
    }

    /// Runs `rest` after a fault, because the batch evaluator would still run it and both must be
    /// charged the same work. Keeps the first cause, unless `rest` reaches a limit.
    #[cold]
    pub fn despite<T>(
        &mut self,
        failed: Failed,
        rest: impl FnOnce(&mut Self) -> Result<T, Failed>,
    ) -> Failed {
        let cause = self.cause(failed);
        if matches!(cause, Cause::Limit(_)) {
            return self.fail(cause);
        }
        let outcome = rest(self);
        let limit = self.survive(outcome).err();
        self.fail(limit.map_or(cause, Cause::Limit))
    }

    /// Evaluates an assignment for one row. Returns the target slot and the new value, before the
    /// field's range and rounding are applied.
    #[inline]
    pub fn resolve(
        &mut self,
        assign: &Assign,
        entity: &Code,
        value: &Code,
    ) -> Result<(u32, Datum), Failed> {
        if assign.op.is_none() {
            return self.target_and_value(assign, entity, value);
        }
        let (slot, number) = self.resolve_number(assign, entity, value)?;
        Ok((slot, Datum::Number(number)))
    }

    /// Evaluates an assignment to a number for one row. Returns the target slot and the new number,
    /// before the field's range and rounding are applied.
    #[inline(always)]
    pub fn resolve_number(
        &mut self,
        assign: &Assign,
        entity: &Code,
        value: &Code,
    ) -> Result<(u32, f64), Failed> {
        let (slot, value) = self.target_and_value(assign, entity, value)?;
        let Some(op) = assign.op else { return Ok((slot, value)) };
        let old = self.state.column(assign.field).numbers()[slot as usize];
        Ok((slot, self.check(op.checked(old, value))?))
    }

    #[inline(always)]
    fn target_and_value<T: Form>(
        &mut self,
        assign: &Assign,
        entity: &Code,
        value: &Code,
    ) -> Result<(u32, T), Failed> {
        self.scratch.memo.start(&assign.entity);
        let slot = match assign.entity.local() {
            Some(local) => self.scratch.local(local).word(),
            None => entity.word(self)?,
        };
        self.scratch.memo.start(&assign.value);
        let value = T::run(value, self)?;
        if slot == NONE { Err(self.fail(Cause::WriteThroughNone)) } else { Ok((slot, value)) }
    }

    /// Reruns what has faulted in a batch, without charge, to find the cause. The rerun is row by row,
    /// or each nested aggregate would also run twice.
    #[cold]
    fn uncharged<T>(&mut self, redo: impl FnOnce(&mut Cx) -> T) -> T {
        let meter = std::mem::replace(&mut self.scratch.meter, self.library.meter());
        let options = &Options { batch: false, ..Options::default() };
        let result = redo(&mut Cx { options, scratch: self.scratch, ..*self });
        self.scratch.meter = meter;
        result
    }

    /// Runs `redo`, which is known to fault, and returns the cause. The work is not charged again.
    pub fn diagnose<T>(
        &mut self,
        locals: u32,
        redo: impl FnOnce(&mut Cx) -> Result<T, Failed>,
    ) -> Cause {
        let mut scratch = Scratch::new(self.library.meter(), self.scratch.seed);
        let mut cx = Cx { scratch: &mut scratch, ..*self };
        cx.enter(locals);
        redo(&mut cx).err().map_or(Cause::NotFinite, |failed| cx.cause(failed))
    }
}
