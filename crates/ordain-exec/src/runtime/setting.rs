//! Computes functions for the host, outside any tick.

use std::cell::Cell;
use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, Meter};
use ordain_check::tree::{Function, Local};
use ordain_check::{FieldId, KindId};
use ordain_syntax::Diagnostic;
use ordain_world::{Runs, State};

use super::{Engine, Stop};
use crate::frame::{Frame, Layout, Rows, SpanBuilder};
use crate::interp::{Budget, Code, Cx, Explanation, Retention, Scratch};
use crate::ops::{self, Projection};
use crate::physical::Eval;
use crate::settings::Options;
use crate::value::Objects;

thread_local! {
    /// Scratch memory that is kept between calls, so that they need not allocate.
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// The context in which the host evaluates an expression. `key` seeds its random draws.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub engine: &'a Engine,
    pub state: &'a State,
    pub options: &'a Options,
    pub translator: Option<&'a dyn super::Translator>,
    pub key: f64,
}

/// A stat or a derived field, with the code that computes it for many entities at once.
pub struct Derivation {
    function: Arc<Function>,
    kind: KindId,
    eval: Eval,
}

impl Derivation {
    pub fn new(function: &Arc<Function>, kind: KindId) -> Self {
        let eval = Eval::new(function.body.clone(), function.header.locals);
        Self { function: function.clone(), kind, eval }
    }
}

impl Setting<'_> {
    /// Runs `body` in a context that has room for the variables of `function`, with its arguments
    /// and random key set.
    pub(crate) fn enter<T>(
        self,
        function: &Function,
        objects: &dyn Objects,
        arguments: impl IntoIterator<Item = (Local, Datum)>,
        body: impl FnOnce(&mut Cx) -> T,
    ) -> T {
        let Self { engine, state, options, key, .. } = self;
        let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_default();
        scratch.reset(engine.meter(), key);
        scratch.memo.start(&function.body);
        scratch.memo.retention = Retention::Nothing;
        let mut cx = Cx {
            library: engine,
            services: engine,
            state,
            options,
            objects,
            scratch: &mut scratch,
        };
        cx.enter(function.header.locals);
        if function.header.draws {
            cx.set(Local(function.header.params.len() as u32), Datum::Number(key));
        }
        arguments.into_iter().for_each(|(local, value)| cx.set(local, value));
        let result = body(&mut cx);
        scratch.reset(engine.meter(), key);
        scratch.trace = Default::default();
        // This fails if the thread is exiting, and the scratch is then just dropped.
        let _ = SCRATCH.try_with(|kept| kept.set(Some(scratch)));
        result
    }

    /// Builds the diagnostic for `cause`. After a fault, the function is rerun as `traced` code to
    /// find the subexpression that faulted.
    pub(crate) fn error<'c>(
        self,
        function: &Function,
        cause: Cause,
        traced: impl FnOnce() -> &'c Code,
        objects: &dyn Objects,
        arguments: impl IntoIterator<Item = (Local, Datum)>,
    ) -> Diagnostic {
        let Function { header, body, .. } = function;
        if let Cause::Limit(limit) = cause {
            return Stop::from(limit)
                .within(&header.title, &header.file, body.span)
                .diagnostic(self.engine);
        }
        let blamed = self.enter(function, objects, arguments, |cx| {
            traced().datum(cx).err().and(cx.scratch.trace.blamed.take())
        });
        let (file, span) =
            blamed.as_ref().map_or((&header.file, body.span), |site| (&site.file, site.span));
        let message = match self.engine.split_cause(cause) {
            (cause, Some(line)) => format!("{cause} in {}", line.title),
            (cause, None) => cause.to_string(),
        };
        Diagnostic::error("fault", message).at(file, span.range())
    }

    /// Calls a function of the rules, and returns its value or the first fault.
    pub fn call(self, function: &Function, args: &[Datum]) -> Result<Datum, Diagnostic> {
        let (code, args) = (self.engine.function(function), parameters(function, args));
        let value = self.enter(function, &(), args.clone(), |cx| {
            code.datum(cx).map_err(|failed| cx.cause(failed))
        });
        value.map_err(|cause| {
            self.error(function, cause, || self.engine.traced(function), &(), args)
        })
    }

    /// Explains a call of a function of the rules. Returns `None` if the call reaches a limit.
    pub fn explain(self, function: &Function, args: &[Datum]) -> Option<Explanation> {
        let export =
            |cx: &mut Cx, value: &Datum| Ok(cx.library.export(cx.state, value, &function.body.ty));
        let args = parameters(function, args);
        self.enter(function, &(), args, |cx| {
            Explanation::of_run(cx, self.engine.traced(function), export)
        })
        .ok()
        .map(|explanation| self.translated(explanation))
    }

    /// Returns the value of a stat for every slot of its kind. Dead slots, and slots where the stat
    /// faults, have its base.
    pub fn stat_column(self, field: FieldId) -> Result<Vec<f64>, Diagnostic> {
        let stat = &self.state.schema()[field];
        let mut column = self.state.column(field).numbers().to_vec();
        if let Some(function) = stat.stat {
            let derivation = Derivation::new(&self.engine.program.functions[function], stat.kind);
            self.derive_each(&derivation, self.state.all(stat.kind), |_, slot, value| {
                column[slot as usize] = value.number() + 0.0;
            })?;
        }
        Ok(column)
    }

    /// Computes a stat or a derived field for some living entities, and passes the index, slot and
    /// value of each to `take`, unless it faults there.
    pub fn derive_each(
        self,
        derivation: &Derivation,
        slots: &Runs,
        mut take: impl FnMut(usize, u32, Datum),
    ) -> Result<(), Diagnostic> {
        let Derivation { function, kind, eval } = derivation;
        let mut spans = SpanBuilder::default();
        slots.ranges().iter().for_each(|slots| spans.push(slots.clone()));
        let layout = Layout { subject: Some((Local(0), *kind)), first_own: Local(0) };
        let frame = Frame {
            distinct: true,
            ..Frame::new(Rows::one_group(spans.finish(), slots.len()), layout, self.state)
        };
        let projection = self.enter(function, &(), [], |cx| {
            cx.scratch.memo.retention = Retention::Statement;
            ops::project(cx, &frame, [eval])
        });
        let Projection { values, sound, .. } = projection.map_err(|limit| {
            self.error(function, limit.into(), || self.engine.traced(function), &(), [])
        })?;
        for row in frame.rows.all() {
            if sound.as_ref().is_none_or(|sound| sound.contains(row.index)) {
                take(row.index, row.slot, values[0].get(row.index));
            }
        }
        Ok(())
    }

    /// The value of a derived field.
    pub fn derive(self, field: &Function, slot: u32) -> Result<Datum, Diagnostic> {
        self.call(field, &[Datum::Word(slot)])
    }

    /// Computes a derived field from inside a host function, and charges the work to `budget`.
    pub fn derive_within(
        self,
        field: &Function,
        slot: u32,
        budget: &Budget,
    ) -> Result<Datum, Diagnostic> {
        let (code, args) = (self.engine.function(field), [(Local(0), Datum::Word(slot))]);
        let value = self.enter(field, &(), args.clone(), |cx| {
            let steps = budget.left();
            cx.scratch.meter = Meter::new(steps, self.engine.program.limits.value_size);
            let charged = cx.scratch.meter.charge(field.body.row_steps()).map_err(Cause::from);
            let value = charged.and_then(|()| code.datum(cx).map_err(|failed| cx.cause(failed)));
            let is_stopped = matches!(value, Err(Cause::Limit(Limit::Work)));
            budget.spend(if is_stopped { u64::MAX } else { steps - cx.scratch.meter.left() });
            value
        });
        value.map_err(|cause| self.error(field, cause, || self.engine.traced(field), &(), args))
    }
}

/// Pairs the parameters of a function with their values. Values beyond its parameters are left out.
fn parameters(function: &Function, args: &[Datum]) -> impl Iterator<Item = (Local, Datum)> + Clone {
    (0..function.header.params.len() as u32).map(Local).zip(args.iter().cloned())
}
