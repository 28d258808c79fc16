//! Releasing the GIL while rules run, and taking it again when they call Python.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ordain::{Call, Value};
use pyo3::exceptions::{PyException, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use scoped_tls_hkt::scoped_thread_local;

use crate::convert::{Given, Handle, Kinds, each_to_python, to_python};
use crate::report::{Object, Result};

scoped_thread_local!(static CALL: for<'a> &'a Call<'a>);

/// An unwind payload for an exception that asks the program to stop, as Ctrl-C and `sys.exit` do.
/// Such an exception must not become a fault, so it unwinds through the engine, which also carries
/// it from a pool thread to the caller.
struct Stop(PyErr);

type Answer = std::result::Result<Value, Box<dyn std::error::Error>>;

/// Runs `work` with the GIL released. Everything that can run rules must use this to avoid a
/// deadlock, in which this thread holds the GIL and waits for a worker that needs the GIL to call a
/// host function.
pub fn released<T: Send>(
    py: Python,
    work: impl FnOnce() -> std::result::Result<T, ordain::Error> + Send,
) -> Result<T> {
    Ok(py.detach(|| stoppable(work))??)
}

fn stoppable<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast::<Stop>() {
        Ok(stop) => stop.0,
        Err(panic) => resume_unwind(panic),
    })
}

pub fn call_from_rules(function: &Object, from: &Call) -> Answer {
    CALL.set(from, || call(function, from.args(), from))
}

pub fn call(function: &Object, args: &[Value], kinds: &impl Kinds) -> Answer {
    Python::attach(|py| {
        let answer = || -> PyResult<Given> {
            function.call1(py, PyTuple::new(py, each_to_python(py, args, kinds)?)?)?.extract(py)
        };
        answer().map(|given| given.0).map_err(|error| {
            if !error.is_instance_of::<PyException>(py) {
                resume_unwind(Box::new(Stop(error)));
            }
            error.to_string().into()
        })
    })
}

#[pyfunction]
pub fn read(py: Python, entity: Handle, field: &str) -> Result<Object> {
    if !CALL.is_set() {
        let message = "`read` works only inside a host function; elsewhere use `World.get`";
        return Err(PyRuntimeError::new_err(message).into());
    }
    CALL.with(|call| {
        let field = call.field::<Value>(call.name_of(entity.0).unwrap_or_default(), field)?;
        to_python(py, &stoppable(|| call.get(entity.0, field))??, call)
    })
}
