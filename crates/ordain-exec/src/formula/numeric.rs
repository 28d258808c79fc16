//! A formula as a function from numbers to a number.

use std::sync::OnceLock;

use ordain_builtins::table::FOUND;
use ordain_builtins::{Builtin, Cause, Datum};
use ordain_check::Type;
use ordain_check::tree::{Expr, ExprKind, Local};
use ordain_syntax::Diagnostic;

use super::quick::Quick;
use super::{Formula, Keys, Setting, slices};
use crate::physical::Eval;
use crate::value::Value;

pub struct Numeric {
    quick: Option<Quick>,
    /// The dialect's built-in that converts an `any` to a number.
    any_to_number: Option<&'static Builtin>,
    /// The formula's body, converted to return a number, or `None` if its type does not allow that.
    eval: OnceLock<Option<Eval>>,
}

/// Converts an expression to type number, with a bool as 1 or 0. Returns `None` for a type that has
/// no conversion.
fn as_number(value: Expr, any_to_number: Option<&'static Builtin>) -> Option<Expr> {
    let span = value.span;
    let number = |number| Expr::new(ExprKind::Literal(Datum::Number(number)), Type::Number, span);
    let kind = match &value.ty {
        Type::Number => return Some(value),
        Type::Bool => ExprKind::If(Box::new([value, number(1.0), number(0.0)])),
        Type::Any => ExprKind::Builtin(any_to_number?, vec![value]),
        Type::Maybe(inner) if **inner == Type::Number => ExprKind::Builtin(&FOUND, vec![value]),
        Type::Text
        | Type::Loc
        | Type::Record(_)
        | Type::Mixed
        | Type::Enum(_)
        | Type::Entity(_)
        | Type::List(_)
        | Type::Maybe(_)
        | Type::None
        | Type::Nothing
        | Type::Error => return None,
    };
    Some(Expr::new(kind, Type::Number, span))
}

impl Numeric {
    pub fn new(formula: &Formula, any_to_number: Option<&'static Builtin>) -> Self {
        Self {
            any_to_number,
            quick: Quick::new(&formula.function, &formula.function.body),
            eval: OnceLock::new(),
        }
    }

    /// Evaluates the formula on the fast path. If the result is not finite, use
    /// [`call`](Self::call) instead. The caller must have checked the number of inputs.
    #[inline]
    pub fn quick(&self, inputs: &[f64], key: f64) -> f64 {
        self.quick.as_ref().map_or(f64::NAN, |quick| quick.run(inputs, key))
    }

    fn eval(&self, formula: &Formula, setting: Setting) -> Result<&Eval, Diagnostic> {
        let function = &formula.function;
        let eval = self.eval.get_or_init(|| {
            as_number(function.body.clone(), self.any_to_number)
                .map(|body| Eval::new(body, function.header.locals))
        });
        eval.as_ref().ok_or_else(|| {
            let message = format!(
                "expected a number, found {}",
                function.body.ty.describe(setting.state.schema())
            );
            Diagnostic::error("type-mismatch", message)
                .at(&function.header.file, function.body.span.range())
        })
    }

    pub fn call(
        &self,
        formula: &Formula,
        setting: Setting,
        inputs: &[f64],
    ) -> Result<f64, Diagnostic> {
        formula.check_count(inputs.len())?;
        let eval = self.eval(formula, setting)?;
        for &index in &formula.reads {
            let (_, ty) = &formula.function.header.params[index];
            setting
                .engine
                .import(setting.state, &Value::Number(inputs[index]), ty)
                .map_err(|why| formula.refusal(index, &why))?;
        }
        let arguments =
            formula.reads.iter().map(|&index| (Local(index as u32), Datum::Number(inputs[index])));
        let run = |cx: &mut crate::interp::Cx| eval.datum(cx).map_err(|failed| cx.cause(failed));
        match setting.enter(&formula.function, &(), arguments.clone(), run) {
            Ok(value) => Ok(value.number() + 0.0),
            Err(cause) => Err(formula.error(setting, cause, &(), arguments.collect())),
        }
    }

    /// Evaluates the formula for each row into `results`. Returns the rows that fault, and the
    /// diagnostic of the first.
    pub fn call_each(
        &self,
        formula: &Formula,
        setting: Setting,
        inputs: &[&[f64]],
        keys: &dyn Keys,
        results: &mut [f64],
    ) -> Result<(Vec<usize>, Option<Diagnostic>), Diagnostic> {
        formula.check_count(inputs.len())?;
        let (eval, rows) = (self.eval(formula, setting)?, results.len());
        for &index in &formula.reads {
            match (&formula.function.header.params[index], inputs[index].len()) {
                ((name, Type::Number), given) if given != 1 && given != rows => {
                    let message =
                        format!("there are {rows} results, but {given} values of `{name}`");
                    return Err(Diagnostic::error("wrong-arguments", message));
                }
                ((_, Type::Number), _) => {}
                _ => {
                    return Err(formula
                        .refusal(index, "over slices, every input must be declared as a number"));
                }
            }
        }
        let faulted = setting
            .enter(&formula.function, &(), [], |cx| slices::run(cx, eval, inputs, keys, results));
        let faulted = faulted
            .map_err(|limit| formula.error(setting, Cause::Limit(limit), &(), Vec::new()))?;
        let first = faulted.first().and_then(|&row| {
            let inputs: Vec<_> = inputs
                .iter()
                .map(|values| values.get(row).or(values.first()).copied().unwrap_or(0.0))
                .collect();
            self.call(formula, Setting { key: keys.of(row), ..setting }, &inputs).err()
        });
        Ok((faulted, first))
    }
}
