//! The JSON forms of results, which are what the commands print under `--json`.

use ordain_report::Share;
use serde::{Serialize, Serializer};

use crate::{Balance, Odds, Outcome, ShipType, Shot, Side, Standing};

/// Serialises as a JSON object with a key for each ship type, in the order of the vector.
struct ByType<'a, T>(Vec<(&'a str, T)>);

impl<T: Serialize> Serialize for ByType<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Serialize for Shot {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl Serialize for ShipType {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Written<'a> {
            name: &'a str,
            class: u32,
            ap: u32,
            lp: u32,
            manpower: u32,
            abilities: &'a str,
            description: &'a str,
        }
        let written = Written {
            name: self.name(),
            class: self.class(),
            ap: self.ap(),
            lp: self.lp(),
            manpower: self.manpower(),
            abilities: self.abilities(),
            description: self.description(),
        };
        written.serialize(out)
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Written<'a> {
            winner: String,
            retreated: bool,
            attacker: Fate<'a>,
            defender: Fate<'a>,
            report: Vec<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            shots: Option<Vec<Shot>>,
        }
        #[derive(Serialize)]
        struct Fate<'a> {
            survivors: ByType<'a, u64>,
            lost: ByType<'a, u64>,
            score: i64,
        }
        let [attacker, defender] = Side::BOTH.map(|side| Fate {
            survivors: ByType(self.survivors(side).collect()),
            lost: ByType(self.lost(side).collect()),
            score: self.score(side),
        });
        let report = self.report();
        let written = Written {
            winner: self.winner().map_or("draw".into(), |side| side.to_string()),
            retreated: self.retreated(),
            attacker,
            defender,
            report: report.lines().collect(),
            shots: self.is_traced().then(|| self.shots().collect()),
        };
        written.serialize(out)
    }
}

impl Serialize for Odds {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Written<'a> {
            runs: u64,
            seed: u64,
            win: Share,
            draw: Share,
            loss: Share,
            retreat: Share,
            attacker: Means<'a>,
            defender: Means<'a>,
        }
        #[derive(Serialize)]
        struct Means<'a> {
            mean_losses: ByType<'a, f64>,
            mean_score: f64,
        }
        let [attacker, defender] = Side::BOTH.map(|side| Means {
            mean_losses: ByType(self.mean_losses(side).collect()),
            mean_score: self.mean_score(side),
        });
        let [win, loss] = Side::BOTH.map(|side| self.wins(side));
        let (runs, seed, draw, retreat) = (self.runs(), self.seed, self.draws(), self.retreats());
        Written { runs, seed, win, draw, loss, retreat, attacker, defender }.serialize(out)
    }
}

impl Serialize for Balance {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Written<'a> {
            manpower: u64,
            types: Vec<&'a str>,
            matrix: Vec<Vec<Option<f64>>>,
            standings: &'a [Standing<'a>],
            dominant: Vec<&'a str>,
            useless: Vec<&'a str>,
        }
        let standings = self.standings();
        let named = |test: fn(&Standing) -> bool| {
            standings.iter().filter(|it| test(it)).map(|it| it.name).collect()
        };
        let places = || 0..standings.len();
        let row = |own| places().map(|enemy| Some(self.duel(own, enemy)?.margin)).collect();
        let written = Written {
            manpower: self.manpower(),
            types: self.types().collect(),
            matrix: places().map(row).collect(),
            standings: &standings,
            dominant: named(|it| it.dominates()),
            useless: named(|it| it.is_useless()),
        };
        written.serialize(out)
    }
}
