//! The HTML report of a run, with a playable map and charts.

use std::collections::BTreeMap;

use ordain::{Diagnostic, Error, FloatGuard};
use ordain_report::{LineChart, Page, Table, Timelapse, abridged, grouped};

use crate::faults::Faults;
use crate::picture::View;
use crate::probe::Shows;
use crate::{Census, Colouring, Drawing, Globe, Model, Realm};

/// The most samples to keep, which is more than a chart has pixels across. Beyond this limit, every
/// second sample is dropped.
const MOST_SAMPLES: usize = 2000;

/// Each sample keeps this many of the largest identities.
const REALMS_SAMPLED: usize = 100;

/// The number of identities to chart, which is the number of colours that a chart has.
const REALMS_CHARTED: usize = 8;

const REALMS_LISTED: usize = 15;

/// Gathers the history of a run, for one self-contained HTML page.
///
/// ```
/// # use ordain_globe::{Globe, Model, Report};
/// # let model = Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/globe/islands.toml"))?;
/// let mut globe = Globe::new(&model, 0)?;
/// let mut report = Report::new(&model, None);
/// report.record(&globe)?;
/// for _ in 0..20 {
///     globe.step()?;
///     report.record(&globe)?;
/// }
/// let page = report.finish(&globe)?;
/// assert!(page.bytes.starts_with(b"<!DOCTYPE html>"));
/// # Ok::<(), ordain::Error>(())
/// ```
pub struct Report {
    model: Model,
    colouring: Option<Colouring>,
    land: Vec<u32>,
    map: Timelapse,
    samples: Vec<Sample>,
    /// The number of turns between samples. It doubles whenever the samples are thinned.
    stride: u64,
    faults: Faults,
}

struct Sample {
    census: Census,
    /// The identities with the most pops.
    realms: Vec<Realm>,
}

impl Report {
    /// Starts an empty report. Its map has a layer for identities and one for each property, and
    /// initially shows `colouring`, if that is given.
    pub fn new(model: &Model, colouring: Option<&Colouring>) -> Self {
        let _mode = FloatGuard::enter();
        let land: Vec<_> = model.0.map.land().collect();
        Self {
            model: model.clone(),
            colouring: colouring
                .filter(|colouring| !matches!(colouring.shows, Shows::Identity))
                .cloned(),
            map: Timelapse::new("Map", "Turn", model.0.map.grid.atlas(&land)),
            land,
            samples: Vec::new(),
            stride: 1,
            faults: Faults::default(),
        }
    }

    /// Records the state of a globe. Call this before the first turn and after each turn. A long
    /// run is thinned evenly, so that the page stays under 20 MB.
    pub fn record(&mut self, globe: &Globe) -> Result<(), Error> {
        let _mode = FloatGuard::enter();
        self.model.require_same(&globe.model)?;
        let first = self.samples.first().map_or(globe.turn(), |sample| sample.census.turn);
        if globe.turn().saturating_sub(first).is_multiple_of(self.stride) {
            self.sample(globe)?;
        }
        if self.samples.len() > MOST_SAMPLES {
            self.samples = std::mem::take(&mut self.samples).into_iter().step_by(2).collect();
            self.stride *= 2;
        }
        if self.map.wants(globe.turn()) { self.frame(globe) } else { Ok(()) }
    }

    fn sample(&mut self, globe: &Globe) -> Result<(), Error> {
        let mut realms = globe.realms()?;
        realms.sort_by_key(|realm| std::cmp::Reverse(realm.pops));
        realms.truncate(REALMS_SAMPLED);
        realms.shrink_to_fit();
        self.samples.retain(|sample| sample.census.turn < globe.turn());
        self.samples.push(Sample { census: globe.census(), realms });
        Ok(())
    }

    fn frame(&mut self, globe: &Globe) -> Result<(), Error> {
        let view = View::new(globe, &self.land);
        let chosen =
            self.colouring.as_ref().map(|colouring| view.coloured(colouring, &mut self.faults));
        let layers =
            chosen.transpose()?.into_iter().chain([view.identities()]).chain(view.properties()?);
        self.map.push(globe.turn(), globe.census().to_string(), layers.collect());
        Ok(())
    }

    /// Records `globe` as the final state, and renders the HTML page.
    pub fn finish(mut self, globe: &Globe) -> Result<Drawing, Error> {
        let _mode = FloatGuard::enter();
        self.model.require_same(&globe.model)?;
        self.sample(globe)?;
        self.frame(globe)?;
        let (census, peaks) = (globe.census(), self.peaks());
        let charts = [
            self.chart("People").series("people", self.series(|sample| Some(sample.census.size))),
            self.chart("Identities")
                .series("identities", self.series(|sample| Some(sample.census.identities as f64))),
            self.chart("Pops")
                .series("pops", self.series(|sample| Some(sample.census.pops as f64))),
            peaks.iter().take(REALMS_CHARTED).fold(
                self.chart("Hexes of the greatest identities"),
                |chart, (_, realm)| {
                    let hexes = |sample: &Sample| {
                        Some(sample.realms.iter().find(|it| it.id == realm.id)?.pops as f64)
                    };
                    chart.group_series(
                        format!("identity {}", realm.id),
                        realm.id as u32,
                        self.series(hexes),
                    )
                },
            ),
        ];
        let page = Page::new(self.model.name())
            .subtitle(format!(
                "{} hexes, of which {} are land",
                grouped(self.model.hexes()),
                grouped(self.land.len())
            ))
            .fact("Turns", grouped(census.turn))
            .fact("People", abridged(census.size))
            .fact("Pops", grouped(census.pops))
            .fact("Identities", grouped(census.identities))
            .fact("Faults", grouped(census.faults))
            .fact("Seed", globe.seed().to_string())
            .fact("Hash", globe.hash().to_string());
        let greatest = self.table(&peaks, &globe.realms()?);
        let mut page =
            charts.into_iter().fold(page.timelapse(self.map), Page::chart).table(greatest);
        let faults = globe.faults();
        if !faults.is_empty() {
            let row = |fault: Diagnostic| {
                let place =
                    format!("{}:{}", fault.file().unwrap_or_default(), fault.line().unwrap_or(1));
                [place, fault.message().into(), fault.hints().join("\n")]
            };
            let table = Table::new("Faults", ["where", "what", "when"]);
            page = page.table(faults.into_iter().map(row).fold(table, Table::row));
        }
        Ok(Drawing { bytes: page.render().into(), warnings: self.faults.diagnostics() })
    }

    fn chart(&self, title: &str) -> LineChart {
        LineChart::new(
            title,
            "turn",
            self.samples.iter().map(|sample| sample.census.turn as f64).collect(),
        )
    }

    fn series(&self, value: impl Fn(&Sample) -> Option<f64>) -> Vec<Option<f64>> {
        self.samples.iter().map(value).collect()
    }

    /// Returns the identities that have held the most hexes, largest first. Each entry is the first
    /// sampled turn of the identity's peak, and its state in that turn.
    fn peaks(&self) -> Vec<(u64, Realm)> {
        let mut peaks = BTreeMap::new();
        for Sample { census, realms } in &self.samples {
            for &realm in realms {
                let peak = peaks.entry(realm.id).or_insert((census.turn, realm));
                if realm.pops > peak.1.pops {
                    *peak = (census.turn, realm);
                }
            }
        }
        let mut peaks: Vec<_> = peaks.into_values().collect();
        peaks.sort_by_key(|(_, realm)| std::cmp::Reverse(realm.pops));
        peaks.truncate(REALMS_LISTED);
        peaks
    }

    fn table(&self, peaks: &[(u64, Realm)], living: &[Realm]) -> Table {
        let header = [
            "identity",
            "capital",
            "founded",
            "split from",
            "peak turn",
            "hexes then",
            "people then",
            "hexes now",
        ];
        peaks.iter().fold(Table::new("The greatest identities", header), |table, (turn, realm)| {
            let now =
                living.binary_search_by_key(&realm.id, |it| it.id).map_or(0, |at| living[at].pops);
            table.row([
                realm.id.to_string(),
                self.model.0.map.grid.label(realm.capital as u32),
                realm.founded.to_string(),
                realm.parent.map(|parent| parent.to_string()).unwrap_or_default(),
                turn.to_string(),
                grouped(realm.pops),
                abridged(realm.size),
                grouped(now),
            ])
        })
    }
}

impl std::fmt::Debug for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Report").field("model", &self.model).finish_non_exhaustive()
    }
}
