//! Errors and warnings, and the way to the classes of `ordain._records`.

use std::fmt::Display;

use ordain::Diagnostic;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

pub type Object = Py<PyAny>;
pub type Result<T> = std::result::Result<T, Raised>;

/// A Python exception. The wrapper lets `?` convert the engine's errors to exceptions too.
pub struct Raised(pub PyErr);

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}

impl From<ordain::Error> for Raised {
    fn from(error: ordain::Error) -> Self {
        Python::attach(|py| {
            let made =
                diagnostics(py, error.diagnostics()).and_then(|all| record(py, "Error", (all,)));
            made.map_or_else(|raised| raised, |it| PyErr::from_value(it.into_bound(py)).into())
        })
    }
}

pub fn bad_value(message: impl Display) -> Raised {
    PyValueError::new_err(message.to_string()).into()
}

pub fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    static RECORDS: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let import = || py.import("ordain._records").map(Bound::unbind);
    RECORDS.get_or_try_init(py, import)?.bind(py).getattr(name)
}

pub fn record<'py>(py: Python<'py>, name: &str, parts: impl PyCallArgs<'py>) -> Result<Object> {
    Ok(class(py, name)?.call1(parts)?.unbind())
}

pub fn diagnostics(py: Python, all: &[Diagnostic]) -> Result<Object> {
    crate::records::result(py, all, &())
}

/// Converts the result of a kit to Python dicts and lists by way of its JSON form.
pub fn plain(py: Python, value: &impl serde::Serialize) -> Result<Object> {
    let json = serde_json::to_string(value).map_err(bad_value)?;
    Ok(py.import("json")?.call_method1("loads", (json,))?.unbind())
}

/// Issues each diagnostic as a Python warning.
pub fn warn(py: Python, warnings: &[Diagnostic]) -> Result<()> {
    if !warnings.is_empty() {
        record(py, "warn", (diagnostics(py, warnings)?,))?;
    }
    Ok(())
}

/// Writes a file atomically. The Python code writes its output through this function, so that no
/// file is left half written.
#[pyfunction]
pub fn write_file(py: Python, path: std::path::PathBuf, bytes: &[u8]) -> Result<()> {
    Ok(py.detach(|| ordain::write_file(path, bytes))?)
}
