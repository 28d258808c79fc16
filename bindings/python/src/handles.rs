//! What a host keeps between calls of a world: change feeds and checkpoints.

use ordain::Diagnostic;
use pyo3::prelude::*;

use crate::guarded::Guarded;
use crate::report::Result;
use crate::rules::Rules;

#[pyclass(frozen, module = "ordain._native")]
pub struct ChangeFeed(pub Guarded<ordain::ChangeFeed>);

#[pymethods]
impl ChangeFeed {
    #[new]
    fn new(rules: &Rules, names: Option<Vec<String>>) -> Result<Self> {
        let feed = match names {
            Some(names) => ordain::ChangeFeed::of(&rules.0, names)?,
            None => ordain::ChangeFeed::new(&rules.0),
        };
        Ok(Self(Guarded::new("feed", feed)))
    }
}

#[pyclass(frozen, module = "ordain._native")]
pub struct Checkpoint(Guarded<Option<ordain::Checkpoint>>);

#[pymethods]
impl Checkpoint {
    fn release(&self) -> Result<()> {
        *self.0.write()? = None;
        Ok(())
    }
}

impl Checkpoint {
    pub fn new(checkpoint: ordain::Checkpoint) -> Self {
        Self(Guarded::new("checkpoint", Some(checkpoint)))
    }

    pub fn get(&self) -> Result<ordain::Checkpoint> {
        let freed = || Diagnostic::error("freed", "this checkpoint has been released");
        Ok(self.0.read()?.clone().ok_or_else(|| ordain::Error::from(freed()))?)
    }
}
