//! Expressions from the host: one call, slices of calls, and explanations.

mod arguments;
mod input;
mod numeric;
mod objects;
mod quick;
mod slices;

pub use input::{Input, Object};
pub use numeric::Numeric;
pub use objects::{Objects, Unknown, deeper, untyped};
pub use slices::Keys;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use ordain_builtins::{Cause, Datum, Limit, Meter, Object as Held};
use ordain_check::FieldId;
use ordain_check::tree::{Function, Local};
use ordain_syntax::{Diagnostic, Span};
use ordain_world::State;

use self::arguments::{Reader, fields_read};
use self::objects::Loans;
use crate::Budget;
use crate::frame::{Frame, Layout, Rows};
use crate::plan::Eval;
use crate::row::{Code, Cx, Scratch};
use crate::run::Stop;
use crate::{Engine, Explanation, Options, Value};

thread_local! {
    /// Kept between calls, so that they need not allocate.
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// A checked expression, ready to run.
pub struct Formula {
    pub function: Arc<Function>,
    /// The inputs that it reads, in order.
    pub reads: Vec<usize>,
    fields: Option<BTreeSet<EcoString>>,
    code: Code,
    traced: OnceLock<Code>,
}

/// Where an expression runs, and the key of its draws.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub engine: &'a Engine,
    pub state: &'a State,
    pub options: &'a Options,
    pub key: f64,
}

type Arguments = Vec<(Local, Datum)>;

pub struct Evaluation {
    pub value: Value,
    pub assignments: Vec<(String, Value)>,
    pub unknown: BTreeMap<Span, Unknown>,
}

impl Setting<'_> {
    /// Runs `body` with room for the variables of a function, and its arguments and key in place.
    fn enter<T>(
        self,
        function: &Function,
        objects: &dyn Objects,
        arguments: impl IntoIterator<Item = (Local, Datum)>,
        body: impl FnOnce(&mut Cx) -> T,
    ) -> T {
        let Self { engine, state, options, key } = self;
        let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_default();
        scratch.reset(engine.meter(), key);
        scratch.memo.start(&function.body);
        let mut cx = Cx { engine, state, options, objects, scratch: &mut scratch };
        cx.enter(function.header.locals);
        if function.header.draws {
            cx.set(Local(function.header.params.len() as u32), Datum::Number(key));
        }
        arguments.into_iter().for_each(|(local, value)| cx.set(local, value));
        let result = body(&mut cx);
        scratch.reset(engine.meter(), key);
        scratch.trace = Default::default();
        // A thread that is ending has nowhere to keep it.
        let _ = SCRATCH.try_with(|kept| kept.set(Some(scratch)));
        result
    }

    /// The error for a cause. A fault is run again as `traced` code, to find the part to blame.
    fn error<'c>(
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

    /// The value of a function of the rules, or the first fault in it.
    pub fn call(self, function: &Function, args: &[Datum]) -> Result<Datum, Diagnostic> {
        let (code, args) =
            (self.engine.function(function), (0..).map(Local).zip(args.iter().cloned()));
        let value = self.enter(function, &(), args.clone(), |cx| {
            code.datum(cx).map_err(|failed| cx.cause(failed))
        });
        value.map_err(|cause| {
            self.error(function, cause, || self.engine.traced(function), &(), args)
        })
    }

    /// The explanation of a function of the rules; none if that reaches a limit.
    pub fn explain(self, function: &Function, args: &[Datum]) -> Option<Explanation> {
        let export =
            |cx: &mut Cx, value: &Datum| Ok(cx.engine.export(cx.state, value, &function.body.ty));
        let args = (0..).map(Local).zip(args.iter().cloned());
        self.enter(function, &(), args, |cx| {
            Explanation::of_run(cx, self.engine.traced(function), export)
        })
        .ok()
    }

    /// The value of a stat in each slot of its kind, gaps too; its base where it faults.
    pub fn stat_column(self, field: FieldId) -> Result<Vec<f64>, Diagnostic> {
        let (stat, bases) = (&self.state.schema()[field], self.state.column(field).numbers());
        let Some(function) = stat.stat.map(|index| &*self.engine.program.functions[index]) else {
            return Ok(bases.into());
        };
        let mut frame = Frame::bare(
            Rows::default(),
            Layout { subject: Some((Local(0), stat.kind)), first_own: Local(0) },
        );
        Arc::make_mut(&mut frame.rows).push_runs(0, self.state.all(stat.kind));
        let eval = Eval::new(function.body.clone(), function.header.locals);
        let (values, _) = self
            .enter(function, &(), [], |cx| {
                crate::batch::evaluate(cx, &eval, &Frame { distinct: true, ..frame.clone() })
            })
            .map_err(|limit| {
                self.error(function, limit.into(), || self.engine.traced(function), &(), [])
            })?;
        let mut column = bases.to_vec();
        for (row, value) in
            frame.rows.all().zip(values.numbers()).filter(|(_, value)| value.is_finite())
        {
            column[row.slot as usize] = value + 0.0;
        }
        Ok(column)
    }

    /// The value of a derived field.
    pub fn derive(self, field: &Function, slot: u32) -> Result<Datum, Diagnostic> {
        self.call(field, &[Datum::Word(slot)])
    }

    /// The same for a host function, whose caller pays for the work.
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

impl Formula {
    pub fn new(engine: &Engine, function: Function) -> Self {
        let read = function.body.free().into_keys().map(|local| local.0 as usize);
        Self {
            reads: read.filter(|&index| index < function.header.params.len()).collect(),
            fields: fields_read(&function.body),
            code: Code::new(engine, &function.body),
            traced: OnceLock::new(),
            function: function.into(),
        }
    }

    fn traced(&self, engine: &Engine) -> &Code {
        self.traced.get_or_init(|| Code::traced(engine, &self.function))
    }

    fn check_count(&self, given: usize) -> Result<(), Diagnostic> {
        match self.function.header.params.len() {
            wanted if wanted == given => Ok(()),
            wanted => Err(Diagnostic::error(
                "wrong-arguments",
                format!("the formula takes {wanted} input(s), not {given}"),
            )),
        }
    }

    fn error(
        &self,
        setting: Setting,
        cause: Cause,
        objects: &dyn Objects,
        arguments: Arguments,
    ) -> Diagnostic {
        setting.error(&self.function, cause, || self.traced(setting.engine), objects, arguments)
    }

    pub fn evaluate(&self, setting: Setting, inputs: Input) -> Result<Evaluation, Diagnostic> {
        let mut kept = Value::None;
        let (inputs, loans) = (inputs.borrowed_from(&mut kept), Loans::default());
        let arguments =
            Reader { setting, loans: &loans, fields: self.fields.as_ref(), is_thorough: false }
                .arguments(self, inputs)?;
        let mut assignments = Vec::new();
        let value = setting.enter(&self.function, &loans, arguments.iter().cloned(), |cx| {
            let value = self.code.datum(cx).map_err(|failed| cx.cause(failed))?;
            self.export(cx, &value, &mut assignments)
        });
        let value = value.map_err(|cause| self.error(setting, cause, &loans, arguments))?;
        Ok(Evaluation { value, assignments, unknown: loans.unknown.take() })
    }

    /// A fault is part of the explanation; only wrong inputs and limits are errors.
    pub fn explain(&self, setting: Setting, inputs: Input) -> Result<Explanation, Diagnostic> {
        let mut kept = Value::None;
        let (inputs, loans) = (inputs.borrowed_from(&mut kept), Loans::default());
        let arguments =
            Reader { setting, loans: &loans, fields: self.fields.as_ref(), is_thorough: true }
                .arguments(self, inputs)?;
        let explained = setting.enter(&self.function, &loans, arguments, |cx| {
            Explanation::of_run(cx, self.traced(setting.engine), |cx, value| {
                self.export(cx, value, &mut Vec::new())
            })
        });
        explained.map_err(|cause| self.error(setting, cause, &loans, Vec::new()))
    }

    /// An assignment gives null, as does a list of nothing else.
    fn export(
        &self,
        cx: &mut Cx,
        value: &Datum,
        assignments: &mut Vec<(String, Value)>,
    ) -> Result<Value, Cause> {
        let (ty, before) = (&self.function.body.ty, assignments.len());
        match value {
            _ if !ty.is_untyped() => Ok(cx.engine.export(cx.state, value, ty)),
            Datum::Object(object) if let Held::Assignment(name, value) = &**object => {
                assignments.push((name.into(), cx.objects.export(value, &mut cx.scratch.meter)?));
                Ok(Value::None)
            }
            Datum::List(items) => {
                let values = items
                    .iter()
                    .map(|item| self.export(cx, item, assignments))
                    .collect::<Result<Vec<_>, _>>()?;
                let is_all_assigned =
                    assignments.len() > before && values.iter().all(|value| *value == Value::None);
                Ok(if is_all_assigned { Value::None } else { Value::List(values) })
            }
            _ => cx.objects.export(value, &mut cx.scratch.meter),
        }
    }
}
