//! A wrapper for builders whose C functions return nothing. It collects their errors and reports
//! them at the end.

use ordain::{Diagnostic, Error, Limit, Limits};

use crate::pointers::Text;

pub struct Gathering<T> {
    /// The wrapped builder. It is `None` only while `add` has moved it into a step.
    so_far: Option<T>,
    /// The limits set so far, or `None` if no limit has been set.
    limits: Option<Limits>,
    mistakes: Vec<Diagnostic>,
}

impl<T> Gathering<T> {
    pub fn new(start: T) -> Box<Self> {
        Box::new(Self { so_far: Some(start), limits: None, mistakes: Vec::new() })
    }

    /// Applies `step` to the builder, or records the error if reading `args` from C failed. Does
    /// nothing if `this` is null.
    pub fn add<A>(this: Option<&mut Self>, args: Result<A, Error>, step: impl FnOnce(T, A) -> T) {
        match (this, args) {
            (Some(this), Ok(args)) => this.so_far = this.so_far.take().map(|it| step(it, args)),
            (Some(this), Err(error)) => this.mistakes.extend_from_slice(error.diagnostics()),
            (None, _) => {}
        }
    }

    pub fn limit(this: Option<&mut Self>, name: Text, most: u64, set: fn(T, Limits) -> T) {
        let Some(this) = this else { return };
        let limits = name.get().and_then(|name| with_limit(this.limits, name, most));
        this.limits = limits.as_ref().ok().copied().or(this.limits);
        Self::add(Some(this), limits, set);
    }

    pub fn get(&self) -> Result<&T, Error> {
        let sound = self.so_far.as_ref().filter(|_| self.mistakes.is_empty());
        sound.ok_or_else(|| self.mistakes.clone().into())
    }

    pub fn finish(self) -> Result<T, Error> {
        self.so_far.filter(|_| self.mistakes.is_empty()).ok_or_else(|| self.mistakes.into())
    }
}

fn with_limit(limits: Option<Limits>, name: &str, most: u64) -> Result<Limits, Error> {
    Ok(Limit::named(name)?.set(limits.unwrap_or_default(), most))
}

pub fn both<A, B>(a: Result<A, Error>, b: Result<B, Error>) -> Result<(A, B), Error> {
    Ok((a?, b?))
}
