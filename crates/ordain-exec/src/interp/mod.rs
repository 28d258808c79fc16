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
mod scratch;
mod search;
mod stat_lines;
mod switch;
pub mod tables;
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
pub use scratch::{Region, Regions, Scalar, Scratch, overwrite};
pub use stat_lines::{StatLine, Term};
pub use tooltip::{Tooltip, TooltipLine};

use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_check::tree::{Aggregate, Function, Local};
use ordain_world::State;

use self::scratch::overwrite_with_scalar;
use crate::frame::Vector;
use crate::logical::Assign;
use crate::settings::Options;
use crate::value::{Objects, Value};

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

/// Signals that an expression has faulted. The cause is stored in `Scratch`, so that results fit in
/// registers.
pub struct Failed(());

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
