//! Releasing the GIL while rules run, and taking it again when they call Python.

use std::cell::RefCell;

use ordain::{Call, Value};
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use scoped_tls_hkt::scoped_thread_local;

use crate::convert::{Given, Handle, Kinds, each_to_python, to_python};
use crate::report::{Object, Result};

scoped_thread_local!(static CALL: for<'a> &'a Call<'a>);

thread_local! {
    /// To rules an exception is a fault, which must not be the end of a Ctrl-C.
    static INTERRUPT: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

type Answer = std::result::Result<Value, Box<dyn std::error::Error>>;

/// All that can run rules goes through here: with the GIL held, this thread could wait for another
/// of the world's that waits for the GIL, in order to call a host function.
pub fn released<T: Send>(
    py: Python,
    work: impl FnOnce() -> std::result::Result<T, ordain::Error> + Send,
) -> Result<T> {
    let result = py.detach(work);
    INTERRUPT.take().map_or_else(|| Ok(result?), |interrupt| Err(interrupt.into()))
}

pub fn call_from_rules(function: &Object, from: &Call) -> Answer {
    CALL.set(from, || call(function, from.args(), from))
}

pub fn call(function: &Object, args: &[Value], kinds: &impl Kinds) -> Answer {
    if INTERRUPT.with_borrow(Option::is_some) {
        return Err("interrupted".into());
    }
    Python::attach(|py| {
        let answer = || -> PyResult<Given> {
            function.call1(py, PyTuple::new(py, each_to_python(py, args, kinds)?)?)?.extract(py)
        };
        answer().map(|given| given.0).map_err(|error| {
            let message = error.to_string();
            if error.is_instance_of::<PyKeyboardInterrupt>(py) {
                INTERRUPT.set(Some(error));
            }
            message.into()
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
        to_python(py, &call.get(entity.0, field)?, call)
    })
}
