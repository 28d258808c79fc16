//! The conquest kit.

use std::path::PathBuf;

use ordain::Source;
use ordain_conquest::{Odds, Simulation, State};
use pyo3::prelude::*;

use crate::host::released;
use crate::report::{Object, Result, bad_value, plain, warn};
use crate::thread_count;

#[pyclass(frozen, module = "ordain._native")]
pub struct Map(ordain_conquest::Map);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Terms {
    players: Option<usize>,
    games: u32,
    spoils: String,
    round_limit: Option<u32>,
    seed: u64,
    threads: usize,
    report: Option<PathBuf>,
}

impl Map {
    fn state(&self, py: Python, json: &str) -> Result<State> {
        let state = State::read(&self.0, &Source::new("state", json))?;
        warn(py, state.warnings())?;
        Ok(state)
    }
}

#[pymethods]
impl Map {
    #[new]
    fn new(py: Python, name: &str, bytes: &[u8]) -> Result<Self> {
        released(py, || ordain_conquest::Map::from_bytes(name, bytes)).map(Self)
    }

    fn warnings(&self, py: Python) -> Result<Object> {
        crate::report::diagnostics(py, self.0.warnings())
    }

    fn names(&self) -> (&str, Vec<&str>, Vec<&str>) {
        (self.0.title(), self.0.territories().collect(), self.0.continents().collect())
    }

    fn rules(&self) -> &str {
        self.0.rules()
    }

    fn to_xml(&self) -> String {
        self.0.to_xml()
    }

    fn draw(&self, py: Python, state: Option<&str>) -> Result<String> {
        let state = state.map(|json| self.state(py, json)).transpose()?;
        Ok(py.detach(|| state.map_or_else(|| self.0.draw(), |state| state.draw())))
    }

    fn begin_turn(&self, py: Python, state: &str, seed: u64) -> Result<Object> {
        let state = self.state(py, state)?;
        plain(py, &released(py, || state.begin_turn(seed))?)
    }

    fn simulate(&self, py: Python, terms: Terms) -> Result<Object> {
        let simulation = Simulation::new(&self.0)
            .games(terms.games)
            .spoils(serde_json::from_value(terms.spoils.into()).map_err(bad_value)?)
            .seed(terms.seed)
            .threads(thread_count(terms.threads));
        let simulation = terms.players.into_iter().fold(simulation, Simulation::players);
        let simulation = terms.round_limit.into_iter().fold(simulation, Simulation::round_limit);
        let report = released(py, || simulation.run())?;
        if let Some(path) = terms.report {
            ordain::write_file(path, report.page().as_bytes())?;
        }
        plain(py, &report)
    }
}

#[pyfunction]
pub fn odds(py: Python, attackers: u32, defenders: u32) -> Result<Object> {
    plain(py, &released(py, || Odds::of(attackers, defenders))?)
}
