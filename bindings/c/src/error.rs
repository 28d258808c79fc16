//! Errors as values, and the guard that stops panics from unwinding into C.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ordain::{Diagnostic, Error, Record};

use crate::pointers::{Out, null};
use crate::value::CValue;

/// The type behind C's `ordain_error`.
pub struct Failure {
    pub error: Error,
    code: CString,
    text: CString,
    diagnostics: CValue,
}

/// What a fallible exported function returns. `None`, which is NULL in C, means success.
pub type Status = Option<Box<Failure>>;

pub fn misuse(message: impl Into<String>) -> Error {
    Diagnostic::error("wrong-arguments", message).into()
}

/// Runs the body of an exported function, and turns its error or panic into a `Status`.
#[inline]
pub fn guard(body: impl FnOnce() -> Result<(), Error>) -> Status {
    let described = || body().err().map(Failure::new);
    catch_unwind(AssertUnwindSafe(described)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let bug = Diagnostic::error("panic", format!("this is a bug in Ordain: {message}"));
        Some(Failure::new(bug.into()))
    })
}

/// Runs `body` under `guard` and writes its result to `out`. If `out` is null, returns an error
/// without running `body`.
#[inline]
pub fn give<T>(out: Out<T>, body: impl FnOnce() -> Result<T, Error>) -> Status {
    guard(|| {
        out.ok_or_else(|| null("the place for the result"))?.write(body()?);
        Ok(())
    })
}

impl Failure {
    #[cold]
    fn new(error: Error) -> Box<Self> {
        let terminated = |text: &str| CString::new(text.replace('\0', " ")).unwrap_or_default();
        Box::new(Self {
            code: terminated(error.code()),
            text: terminated(&error.to_string()),
            diagnostics: Record::of(error.diagnostics()).into(),
            error,
        })
    }
}

impl Drop for Failure {
    fn drop(&mut self) {
        self.diagnostics.clear();
    }
}

#[unsafe(no_mangle)]
extern "C" fn ordain_error_code(error: Option<&Failure>) -> *const c_char {
    error.map_or(c"", |error| &error.code).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn ordain_error_text(error: Option<&Failure>) -> *const c_char {
    error.map_or(c"", |error| &error.text).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn ordain_error_diagnostics(error: Option<&Failure>) -> &CValue {
    error.map_or(&CValue::NONE, |error| &error.diagnostics)
}

#[unsafe(no_mangle)]
extern "C" fn ordain_error_free(_: Status) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let failure = guard(|| panic!("row {} is lost", std::hint::black_box(7))).unwrap();
        assert_eq!(&*failure.code, c"panic");
        assert!(failure.text.to_str().unwrap().contains("row 7 is lost"));
    }
}
