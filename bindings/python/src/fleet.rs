//! The fleet kit. Results have the keys that the command's `--json` has.

use std::path::PathBuf;

use ordain::Source;
use ordain_fleet::{Battle, Fleet, Side, Standing, Tournament};
use pyo3::prelude::*;
use serde_json::{Value, json};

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
        let source = Source::decode(name, bytes).map_err(ordain::Error::from)?;
        Ok(Self(ordain_fleet::Catalogue::read(&source)?))
    }

    fn warnings(&self, py: Python) -> Result<Vec<Object>> {
        diagnostics(py, self.0.warnings())
    }

    fn ships(&self, py: Python) -> Result<Object> {
        let rows = self.0.ships().iter().map(|it| {
            Ok(json!({
                "name": it.name(), "class": it.class(), "ap": it.ap(), "lp": it.lp(),
                "manpower": it.manpower(), "abilities": it.abilities(),
                "description": it.description(), "actions": self.0.describe(it.name())?,
            }))
        });
        plain(py, &rows.collect::<Result<Vec<_>>>()?)
    }

    fn battle(&self, py: Python, terms: Terms, trace: bool) -> Result<Object> {
        let outcome = self.fight(terms, |it| released(py, || it.trace(trace).fight()))?;
        warn(py, &outcome.warnings())?;
        let side = |side| {
            json!({
                "survivors": Value::from_iter(outcome.survivors(side)),
                "lost": Value::from_iter(outcome.lost(side)),
                "score": outcome.score(side),
            })
        };
        let mut result = json!({
            "winner": outcome.winner().map_or("draw".into(), |side| side.to_string()),
            "retreated": outcome.retreated(),
            "attacker": side(Side::Attacker),
            "defender": side(Side::Defender),
            "report": Value::from_iter(outcome.report().lines()),
        });
        if trace {
            result["shots"] = outcome.shots().map(|shot| shot.to_string()).collect();
        }
        plain(py, &result)
    }

    fn odds(&self, py: Python, terms: Terms, runs: u64, threads: usize) -> Result<Object> {
        let (seed, threads) = (terms.2, thread_count(threads));
        let odds = self.fight(terms, |it| released(py, || it.threads(threads).odds(runs)))?;
        warn(py, &odds.warnings())?;
        let side = |side| {
            let losses = Value::from_iter(odds.mean_losses(side));
            json!({ "mean_losses": losses, "mean_score": odds.mean_score(side) })
        };
        let result = json!({
            "runs": odds.runs(), "seed": seed,
            "win": odds.wins(Side::Attacker), "loss": odds.wins(Side::Defender),
            "draw": odds.draws(), "retreat": odds.retreats(),
            "attacker": side(Side::Attacker), "defender": side(Side::Defender),
        });
        plain(py, &result)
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
        let standings = balance.standings();
        let named = |test: fn(&Standing) -> bool| {
            Value::from_iter(standings.iter().filter(|it| test(it)).map(|it| it.name))
        };
        let places = || 0..standings.len();
        let row = |own| Value::from_iter(places().map(|to| Some(balance.duel(own, to)?.margin)));
        let standing = |it: &Standing| {
            json!({
                "name": it.name, "beats": it.beats, "ties": it.ties, "loses_to": it.loses_to,
                "margin": it.margin,
            })
        };
        let result = json!({
            "manpower": balance.manpower(),
            "types": Value::from_iter(balance.types()),
            "matrix": Value::from_iter(places().map(row)),
            "standings": Value::from_iter(standings.iter().map(standing)),
            "dominant": named(|it| it.dominates()),
            "useless": named(|it| it.is_useless()),
        });
        plain(py, &result)
    }
}
