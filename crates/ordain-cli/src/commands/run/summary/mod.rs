//! The summary that `run` prints when no option asks for other output.

mod census;
mod text;

use ordain::{Fault, World};

pub use census::Census;
use census::{KindCensus, Spread};

use super::track::{self, Track};
use crate::console::Console;
use crate::json::Json;

pub struct Summary<'a> {
    world: &'a World,
    start: Census,
    end: Census,
    tracks: &'a [Track],
}

impl<'a> Summary<'a> {
    pub fn new(world: &'a World, start: Census, tracks: &'a [Track]) -> Self {
        Self { world, start, end: Census::of(world), tracks }
    }

    pub fn show(&self, console: &mut Console) {
        match console.json {
            true => console.result(self.json()),
            false => console.result(self.text(console)),
        }
    }

    /// Returns each kind's statistics as a pair: before the run and after it.
    fn kinds(&self) -> impl Iterator<Item = (&KindCensus, &KindCensus)> {
        self.start.kinds.iter().zip(&self.end.kinds)
    }

    /// Returns the summary as JSON. Unlike the text form, it omits nothing and rounds nothing.
    fn json(&self) -> Json {
        let Self { world, start, end, tracks } = self;
        let globals = end.globals.iter().map(|(name, value)| (&**name, Json::value(value, world)));
        let kinds = self.kinds().map(|(start, end)| (&*end.name, kind_json(start, end)));
        Json::object([
            ("name", world.rules().name().into()),
            ("version", world.rules().version().into()),
            ("ticks", (end.tick - start.tick).into()),
            ("tick", end.tick.into()),
            ("seed", world.seed().into()),
            ("globals", Json::object(globals)),
            ("kinds", Json::object(kinds)),
            ("tracks", track::json(tracks)),
            ("faults", Json::list(world.faults().iter().map(fault_json))),
        ])
    }
}

fn kind_json(start: &KindCensus, end: &KindCensus) -> Json {
    let spread = |spread: &Spread| match *spread {
        Spread::Numbers { mean, min, max, .. } => {
            Json::object([("mean", mean.into()), ("min", min.into()), ("max", max.into())])
        }
        Spread::Members(ref members) => {
            let counts = members.iter().map(|(name, count)| (&**name, (*count).into()));
            Json::object([("counts", Json::object(counts))])
        }
    };
    Json::object([
        ("count", end.count.into()),
        ("change", (end.count as f64 - start.count as f64).into()),
        ("fields", Json::object(end.fields.iter().map(|(name, field)| (&**name, spread(field))))),
    ])
}

fn fault_json(fault: &Fault) -> Json {
    let diagnostic = fault.diagnostic();
    Json::object([
        ("rule", fault.rule().into()),
        ("cause", fault.cause().as_str().into()),
        ("count", fault.count().into()),
        ("tick", fault.tick().into()),
        ("entity", fault.entity().into()),
        ("file", diagnostic.file().into()),
        ("line", diagnostic.line().into()),
    ])
}
