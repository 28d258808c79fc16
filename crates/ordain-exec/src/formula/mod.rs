//! Evaluates and explains the host's expressions, for one set of inputs or for slices of them.

mod arguments;
mod numeric;
mod quick;
mod slices;

pub use numeric::Numeric;
pub use slices::Keys;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use ordain_builtins::{Cause, Datum, Object as Held};
use ordain_check::tree::{Function, Local};
use ordain_syntax::{Diagnostic, Span};

use self::arguments::{Reader, fields_read};
use crate::interp::{Code, Cx, Explanation, Tooltip};
use crate::runtime::{Engine, Setting};
use crate::value::{Input, Loans, Objects, Unknown, Value};

/// A checked expression, ready to run.
pub struct Formula {
    pub function: Arc<Function>,
    /// The indexes of the inputs that the formula reads, in ascending order.
    pub reads: Vec<usize>,
    fields: Option<BTreeSet<EcoString>>,
    code: Code,
    traced: OnceLock<Code>,
}

type Arguments = Vec<(Local, Datum)>;

pub struct Evaluation {
    pub value: Value,
    pub assignments: Vec<(String, Value)>,
    pub unknown: BTreeMap<Span, Unknown>,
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

    /// Explains the formula's value. A fault is part of the explanation; only wrong inputs and
    /// limits are errors.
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
        explained
            .map(|explanation| setting.translated(explanation))
            .map_err(|cause| self.error(setting, cause, &loans, Vec::new()))
    }

    /// Returns what a player should see of the formula. A fault is an error.
    pub fn tooltip(&self, setting: Setting, inputs: &[Value]) -> Result<Tooltip, Diagnostic> {
        let Function { header, body, .. } = &*self.function;
        let value = self.evaluate(setting, inputs.into())?.value;
        match value {
            Value::Bool(false) => {
                let loans = Loans::default();
                let reader = Reader {
                    setting,
                    loans: &loans,
                    fields: self.fields.as_ref(),
                    is_thorough: true,
                };
                let arguments = reader.arguments(self, inputs.into())?;
                let mut reasons = setting.reasons(&self.function, &loans, arguments)?;
                if reasons.is_empty() {
                    let words: Vec<_> = header.file.text().split_whitespace().collect();
                    reasons.push(words.join(" "));
                }
                return Ok(Tooltip::of_failure(reasons));
            }
            Value::Number(number) => {
                if let lines @ [_, ..] = self.explain(setting, inputs.into())?.lines() {
                    return Ok(Tooltip::of_stat(number, lines));
                }
            }
            _ => {}
        }
        let shown =
            crate::interp::show(setting.engine, setting.state, &value, body.ty.is_untyped());
        Ok(Tooltip::of_value(value, shown))
    }

    /// Converts a result to a host value, and moves the assignments in it to `assignments`. An
    /// assignment becomes null, as does a list of only assignments.
    fn export(
        &self,
        cx: &mut Cx,
        value: &Datum,
        assignments: &mut Vec<(String, Value)>,
    ) -> Result<Value, Cause> {
        let (ty, before) = (&self.function.body.ty, assignments.len());
        match value {
            _ if !ty.is_untyped() => Ok(cx.library.export(cx.state, value, ty)),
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
