//! A non-blocking lock for state that is changed while the GIL is released.

use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError, TryLockResult};

use ordain::Diagnostic;

use crate::report::Result;

/// A read-write lock that fails with a `busy` error instead of blocking. Blocking would deadlock a
/// host function that uses the world which is calling it.
pub struct Guarded<T> {
    value: RwLock<T>,
    what: &'static str,
}

impl<T> Guarded<T> {
    pub fn new(what: &'static str, value: T) -> Self {
        Self { value: value.into(), what }
    }

    pub fn read(&self) -> Result<RwLockReadGuard<'_, T>> {
        self.taken(self.value.try_read())
    }

    pub fn write(&self) -> Result<RwLockWriteGuard<'_, T>> {
        self.taken(self.value.try_write())
    }

    fn taken<Guard>(&self, attempt: TryLockResult<Guard>) -> Result<Guard> {
        attempt.or_else(|refusal| match refusal {
            TryLockError::Poisoned(poisoned) => Ok(poisoned.into_inner()),
            TryLockError::WouldBlock => {
                let what = self.what;
                let message =
                    format!("this {what} is in use by another thread, or is calling this function");
                let hint = format!("give each thread a {what} of its own");
                Err(ordain::Error::from(Diagnostic::error("busy", message).with_hint(hint)).into())
            }
        })
    }
}
