//! The fleet kit.

use std::path::PathBuf;

use ordain::Source;
use ordain_fleet::{Battle, Fleet, Side, Tournament};
use pyo3::prelude::*;

use crate::host::released;
use crate::report::{Object, Result, bad_value, diagnostics, plain, warn};
use crate::thread_count;

#[pyclass(frozen, module = "ordain._native")]
pub struct Catalogue(ordain_fleet::Catalogue);

#[derive(FromPyObject)]
enum Ships {
    #[pyo3(annotation = "str")]
    Text(String),
    #[pyo3(annotation = "a mapping of names to counts")]
    Counts(Vec<(String, u32)>),
}

/// The two fleets, the seed, the side that begins, and whether to shuffle.
#[derive(FromPyObject)]
struct Terms(Ships, Ships, u64, Option<String>, bool);

impl Catalogue {
    fn fleet(&self, side: &str, ships: &Ships) -> Result<Fleet> {
        Ok(match ships {
            Ships::Text(text) => Fleet::read(&self.0, &Source::new(side, text))?,
            Ships::Counts(all) => Fleet::new(&self.0, all.iter().map(|(it, n)| (&**it, *n)))?,
        })
    }

    fn fight<T>(&self, terms: Terms, fight: impl FnOnce(Battle) -> Result<T>) -> Result<T> {
        let Terms(attacker, defender, seed, first, shuffle) = terms;
        let fleets = (self.fleet("attacker", &attacker)?, self.fleet("defender", &defender)?);
        let first = match first.as_deref() {
            None => None,
            Some("attacker") => Some(Side::Attacker),
            Some("defender") => Some(Side::Defender),
            Some(_) => return Err(bad_value("`first` is 'attacker', 'defender' or None")),
        };
        fight(Battle::new(&fleets.0, &fleets.1).seed(seed).first(first).shuffle(shuffle))
    }
}

#[pymethods]
impl Catalogue {
    #[new]
    fn new(name: &str, bytes: &[u8]) -> Result<Self> {
        Ok(Self(ordain_fleet::Catalogue::decode(name, bytes)?))
    }

    fn warnings(&self, py: Python) -> Result<Object> {
        diagnostics(py, self.0.warnings())
    }

    fn ships(&self, py: Python) -> Result<Vec<Object>> {
        let rows = self.0.ships().iter().map(|ship| {
            let row = plain(py, ship)?;
            row.bind(py).set_item("actions", self.0.describe(ship.name())?)?;
            Ok(row)
        });
        rows.collect()
    }

    fn battle(&self, py: Python, terms: Terms, trace: bool) -> Result<Object> {
        let outcome = self.fight(terms, |it| released(py, || it.trace(trace).fight()))?;
        warn(py, &outcome.warnings())?;
        plain(py, &outcome)
    }

    fn odds(&self, py: Python, terms: Terms, runs: u64, threads: usize) -> Result<Object> {
        let threads = thread_count(threads);
        let odds = self.fight(terms, |it| released(py, || it.threads(threads).odds(runs)))?;
        warn(py, &odds.warnings())?;
        plain(py, &odds)
    }

    fn balance(
        &self,
        py: Python,
        manpower: Option<u64>,
        seed: u64,
        threads: usize,
        report: Option<PathBuf>,
    ) -> Result<Object> {
        let tournament = Tournament::new(&self.0).seed(seed).threads(thread_count(threads));
        let tournament = manpower.into_iter().fold(tournament, Tournament::manpower);
        let balance = released(py, || tournament.run())?;
        warn(py, balance.warnings())?;
        if let Some(path) = report {
            ordain::write_file(path, balance.page("Balance").as_bytes())?;
        }
        plain(py, &balance)
    }
}
