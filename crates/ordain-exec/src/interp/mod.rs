//! The row evaluator, which defines what an expression means: a tree of typed closures, run for one
//! row at a time.

pub mod access;
mod aggregate;
mod budget;
mod call;
mod code;
mod compile;
mod convert;
mod draw;
mod explanation;
mod held_lines;
mod library;
mod memo;
mod operand;
mod search;
mod stat_lines;
mod switch;
mod trace;

pub use aggregate::{AggregateCode, AggregateOperator, Enclosing, Reduced};
pub use budget::Budget;
pub use code::Code;
pub use compile::Compiler;
pub use draw::draw_place;
pub(crate) use explanation::show;
pub use explanation::{Explanation, Role};
pub use held_lines::{HeldLinesCode, LinesOperator};
pub use library::Library;
pub use memo::{NodeId, Retention};
pub use stat_lines::{StatLine, Term};

use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, Meter, NONE};
use ordain_check::tree::{Aggregate, LineIndex, Local};
use ordain_world::State;

use self::code::Form;
use self::memo::Memo;
use self::trace::Trace;
use crate::frame::{Home, Row, ScanCache};
use crate::logical::Assign;
use crate::settings::Options;
use crate::value::{Objects, Value};

const MOST_KEPT_LOCALS: usize = 16;

/// What the row evaluator asks of the layers above it, which it knows no more of.
pub trait Services: Sync {
    /// Calls an `extern fn`. None if the host has not supplied it.
    fn call_host(
        &self,
        function: usize,
        state: &State,
        budget: &Budget,
        args: &[Value],
    ) -> Option<Result<Value, String>>;

    fn aggregate_operator(&self, aggregate: &Arc<Aggregate>) -> Box<dyn AggregateOperator>;

    fn lines_operator(&self, index: &Arc<LineIndex>) -> Box<dyn LinesOperator>;
}

/// All that an expression can see.
pub struct Cx<'a> {
    pub library: &'a Library,
    pub services: &'a dyn Services,
    pub state: &'a State,
    pub options: &'a Options,
    pub objects: &'a dyn Objects,
    pub scratch: &'a mut Scratch,
}

/// What one thread changes while it evaluates.
pub struct Scratch {
    pub meter: Meter,
    /// The random key of this tick or call.
    pub seed: f64,
    pub memo: Memo,
    pub scans: ScanCache,
    /// The buffers of searches that have ended, for later ones to use.
    searches: Vec<search::Buffers>,
    pub trace: Trace,
    /// Whether other threads are at work on the same statement, so that this one must not ask for more.
    pub is_shared: bool,
    /// The variables of every open call. A local is always set before it is read, so none is cleared.
    stack: Vec<Datum>,
    region: Region,
    cause: Cause,
}

/// The part of the stack that belongs to the innermost call.
#[derive(Clone, Copy, Default)]
pub struct Region {
    base: usize,
    top: usize,
}

/// A value that holds no memory. Unlike a [`Datum`], it stays in registers.
#[derive(Clone, Copy)]
pub enum Scalar {
    Number(f64),
    Word(u32),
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

/// An expression has faulted. The cause waits in the scratch, so that results fit in registers.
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
            cause: Cause::NotFinite,
        }
    }

    /// Starts afresh. It keeps its memory, and the scans, which know when they are out of date.
    #[inline]
    pub fn reset(&mut self, meter: Meter, seed: f64) {
        // A few scalars may stay, which saves filling their places again.
        if self.stack.len() > MOST_KEPT_LOCALS || !self.stack.iter().all(is_scalar) {
            self.stack.clear();
        }
        self.memo.reset();
        (self.meter, self.seed, self.region) = (meter, seed, Region::default());
    }

    /// Reserves `count` places above the current region, and gives the region as it was.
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
        // Optimised, `resize` tests the padding of the value that it clones, which valgrind reports.
        self.stack.resize_with(self.region.top, Datum::default);
    }

    /// Opens a region for so many locals, until `leave` is given the result.
    #[inline]
    pub fn enter(&mut self, locals: u32) -> Region {
        let before = self.reserve(locals);
        self.region.base = before.top;
        before
    }

    #[inline]
    pub fn leave(&mut self, before: Region) {
        self.region = before;
    }

    #[inline]
    pub fn local(&self, local: Local) -> &Datum {
        &self.stack[self.region.base + local.0 as usize]
    }

    #[inline]
    pub fn local_mut(&mut self, local: Local) -> &mut Datum {
        &mut self.stack[self.region.base + local.0 as usize]
    }

    #[inline(always)]
    pub fn set(&mut self, local: Local, value: Datum) {
        overwrite(self.local_mut(local), value);
    }

    #[inline(always)]
    pub fn set_scalar(&mut self, local: Local, value: Scalar) {
        overwrite_with_scalar(self.local_mut(local), value);
    }

    /// Sets these variables to their values in one row of a frame.
    #[inline]
    pub fn load(&mut self, homes: &[(Local, Home)], row: Row) {
        for (local, home) in homes {
            *self.local_mut(*local) = home.get(row);
        }
    }
}

#[inline(always)]
fn is_scalar(value: &Datum) -> bool {
    matches!(value, Datum::Number(_) | Datum::Word(_))
}

/// Assigns a scalar by its parts, as copying a whole value that was just stored stalls the processor.
#[inline(always)]
fn overwrite(place: &mut Datum, value: Datum) {
    let scalar = match value {
        Datum::Number(number) => Scalar::Number(number),
        Datum::Word(word) => Scalar::Word(word),
        _ => return *place = value,
    };
    std::mem::forget(value);
    overwrite_with_scalar(place, scalar);
}

/// Assigns without the call that dropping an earlier scalar would take.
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

    /// Tells a fault, which becomes none, from a limit, which stops everything.
    #[inline]
    pub fn survive<T>(&self, result: Result<T, Failed>) -> Result<Option<T>, Limit> {
        match (result, &self.scratch.cause) {
            (Ok(value), _) => Ok(Some(value)),
            (Err(_), Cause::Limit(limit)) => Err(*limit),
            (Err(_), _) => Ok(None),
        }
    }

    /// Runs `body` inside a call or an aggregate, so that the aggregates in it are told apart from
    /// their other uses.
    #[inline]
    pub fn inside<T>(&mut self, nodes: &[NodeId], body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scratch.memo.path;
        self.scratch.memo.path = nodes.iter().fold(outer, |path, &node| path.then(node));
        let result = body(self);
        self.scratch.memo.path = outer;
        result
    }

    /// After a fault, runs what the batch evaluator would still have run, so that both use the same
    /// work. The first cause stays, unless `rest` reaches a limit.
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

    /// The slot and the value, before it is constrained, that a lone writer stores.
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

    /// The same for a number.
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

    /// Runs `redo`, which is known to fault, to learn why. It is not charged again.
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
