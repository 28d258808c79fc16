//! Formulas with no world.

use numpy::{PyArray1, PyReadonlyArray1};
use ordain::{Context, Dialect, Value};
use pyo3::prelude::*;

use crate::convert::{Given, Named, to_python};
use crate::host::{self, released};
use crate::report::{Object, Result, bad_value, diagnostics, displayed, record, warn};
use crate::rules::Limits;

#[pyclass(module = "ordain._native")]
pub struct Random(ordain::Random);

#[pymethods]
impl Random {
    #[new]
    fn new(seed: u64) -> Self {
        Self(ordain::Random::new(seed))
    }

    fn __getnewargs__(&self) -> (u64,) {
        (0,)
    }

    fn __getstate__(&self) -> u128 {
        self.0.to_bits()
    }

    fn __setstate__(&mut self, state: u128) {
        self.0 = ordain::Random::from_bits(state);
    }
}

#[pyclass(frozen, module = "ordain._native")]
pub struct Formula(ordain::Formula);

#[pymethods]
impl Formula {
    #[new]
    fn new(
        text: &str,
        dialect: &str,
        examples: Named,
        functions: Vec<(String, Object)>,
        limits: Option<Limits>,
    ) -> Result<Self> {
        let mut context = Context::new(match dialect {
            "ordain" => Dialect::Ordain,
            "silvertree" => Dialect::SilverTree,
            "globe" => Dialect::Globe,
            _ => return Err(bad_value("the dialect is 'ordain', 'silvertree' or 'globe'")),
        });
        for (name, example) in examples.0 {
            context = match example {
                Value::Number(_) => context.number(name),
                _ => context.input(name, &example),
            };
        }
        for (signature, function) in functions {
            context = context.function(signature, move |args| host::call(&function, args, &()));
        }
        Ok(Self(context.limits(limits.map(Into::into).unwrap_or_default()).compile(text)?))
    }

    fn warnings(&self, py: Python) -> Result<Vec<Object>> {
        diagnostics(py, self.0.warnings())
    }

    fn draws(&self) -> bool {
        self.0.draws()
    }

    fn eval(&self, py: Python, inputs: Given, random: &mut Random) -> Result<Object> {
        let outcome = released(py, || self.0.eval(&inputs.0, &mut random.0))?;
        warn(py, &outcome.warnings)?;
        let set = to_python(py, &Value::Object(outcome.assignments), &())?;
        record(py, "Outcome", (to_python(py, &outcome.value, &())?, set))
    }

    fn explain(&self, py: Python, inputs: Given, random: &Random) -> Result<Object> {
        displayed(py, &released(py, || self.0.explain(&inputs.0, &random.0))?)
    }

    fn each<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<PyReadonlyArray1<f64>>,
        rows: usize,
        random: &mut Random,
    ) -> Result<Bound<'py, PyArray1<f64>>> {
        // Another thread may write to the arrays once the GIL is released.
        let copies: Vec<_> = columns.iter().map(|column| column.as_array().to_vec()).collect();
        let inputs: Vec<_> = copies.iter().map(Vec::as_slice).collect();
        let mut results = Vec::new();
        results.try_reserve_exact(rows).map_err(|_| bad_value("there are too many rows"))?;
        results.resize(rows, f64::NAN);
        let faults = released(py, || self.0.sample(&inputs, &mut random.0, &mut results))?;
        let warning = faults.first().map(|first| {
            let hint = format!("{} of {rows} rows faulted, and are NaN", faults.rows().len());
            first.clone().with_severity(ordain::Severity::Warning).with_hint(hint)
        });
        warn(py, warning.as_slice())?;
        Ok(PyArray1::from_vec(py, results))
    }
}
