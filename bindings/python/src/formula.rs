//! Formulas with no world.

use std::collections::BTreeMap;

use numpy::{PyArray1, PyReadonlyArray1};
use ordain::{Context, Dialect, Random, Value};
use pyo3::prelude::*;

use crate::convert::{Given, Named};
use crate::guarded::Guarded;
use crate::host::{self, released};
use crate::records::result;
use crate::report::{Object, Result, bad_value, diagnostics, warn};
use crate::rules::Limits;

/// Returns the initial state of a formula's random generator for `seed`.
#[pyfunction]
pub fn draws_of_seed(seed: u64) -> u128 {
    Random::new(seed).to_bits()
}

#[pyclass(frozen, module = "ordain._native")]
pub struct Formula {
    inner: ordain::Formula,
    random: Guarded<Random>,
}

impl Formula {
    /// Runs `work` with the formula's random generator and the GIL released. A formula that draws
    /// no random numbers skips the lock, so threads can share it.
    fn drawing<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Random) -> std::result::Result<T, ordain::Error> + Send,
    ) -> Result<T> {
        if !self.inner.draws() {
            return released(py, || work(&mut Random::new(0)));
        }
        let random = &mut *self.random.write()?;
        released(py, || work(random))
    }
}

#[pymethods]
impl Formula {
    #[new]
    fn new(
        text: &str,
        dialect: &str,
        examples: Named,
        functions: BTreeMap<String, Object>,
        limits: Option<Limits>,
        draws: u128,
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
        let inner = context.limits(limits.map(Into::into).unwrap_or_default()).compile(text)?;
        Ok(Self { inner, random: Guarded::new("formula", Random::from_bits(draws)) })
    }

    fn warnings(&self, py: Python) -> Result<Object> {
        diagnostics(py, self.inner.warnings())
    }

    fn draws(&self) -> Result<u128> {
        Ok(self.random.read()?.to_bits())
    }

    fn eval(&self, py: Python, inputs: Given) -> Result<Object> {
        let outcome = self.drawing(py, |random| self.inner.eval(&inputs.0, random))?;
        warn(py, &outcome.warnings)?;
        result(py, &outcome, &())
    }

    fn explain(&self, py: Python, inputs: Given) -> Result<Object> {
        result(py, &self.drawing(py, |random| self.inner.explain(&inputs.0, random))?, &())
    }

    fn each<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<PyReadonlyArray1<f64>>,
        rows: usize,
    ) -> Result<Bound<'py, PyArray1<f64>>> {
        // Copy the arrays, because another thread may write to them once the GIL is released.
        let copies: Vec<_> = columns.iter().map(|column| column.as_array().to_vec()).collect();
        let inputs: Vec<_> = copies.iter().map(Vec::as_slice).collect();
        let mut results = Vec::new();
        results.try_reserve_exact(rows).map_err(|_| bad_value("there are too many rows"))?;
        results.resize(rows, f64::NAN);
        let faults = self.drawing(py, |random| self.inner.sample(&inputs, random, &mut results))?;
        let warning = faults.first().map(|first| {
            let hint = format!("{} of {rows} rows faulted, and are NaN", faults.rows().len());
            first.clone().with_severity(ordain::Severity::Warning).with_hint(hint)
        });
        warn(py, warning.as_slice())?;
        Ok(PyArray1::from_vec(py, results))
    }
}
