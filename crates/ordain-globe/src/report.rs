//! The HTML report of a run, with a playable map and charts.

use ordain::{Diagnostic, Error, FloatGuard};
use ordain_report::{LineChart, Page, Table, Timelapse, abridged, grouped};

use crate::faults::Faults;
use crate::history::{History, Story};
use crate::picture::View;
use crate::probe::Shows;
use crate::{Census, Colouring, Drawing, Globe, Model};

/// The number of identities to chart, which is the number of colours that a chart has.
const REALMS_CHARTED: usize = 8;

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
    history: History,
    faults: Faults,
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
            history: History::default(),
            faults: Faults::default(),
        }
    }

    /// Records the state of a globe. Call this before the first turn and after each turn. The map of
    /// a long run is thinned evenly, so that the page stays under 20 MB.
    pub fn record(&mut self, globe: &Globe) -> Result<(), Error> {
        let _mode = FloatGuard::enter();
        self.model.require_same(&globe.model)?;
        self.history.record(globe.census(), &globe.realms()?);
        if self.map.wants(globe.turn()) { self.frame(globe) } else { Ok(()) }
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
        self.history.record(globe.census(), &globe.realms()?);
        self.frame(globe)?;
        let (census, greatest) = (globe.census(), self.history.greatest());
        let charts = [
            self.chart("People").series("people", self.series(|census| census.size)),
            self.chart("Identities")
                .series("identities", self.series(|census| census.identities as f64)),
            self.chart("Pops").series("pops", self.series(|census| census.pops as f64)),
            greatest.iter().take(REALMS_CHARTED).fold(
                self.chart("Hexes of the greatest identities"),
                |chart, story| {
                    let (id, hexes) = (story.realm.id, self.history.hexes(story));
                    chart.group_series(format!("identity {id}"), id as u32, hexes)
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
        let greatest = self.table(&greatest);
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
        let turns = self.history.censuses().iter().map(|census| census.turn as f64);
        LineChart::new(title, "turn", turns.collect())
    }

    fn series(&self, value: impl Fn(&Census) -> f64) -> Vec<Option<f64>> {
        self.history.censuses().iter().map(|census| Some(value(census))).collect()
    }

    fn table(&self, greatest: &[&Story]) -> Table {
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
        greatest.iter().fold(Table::new("The greatest identities", header), |table, story| {
            let (realm, peak) = (story.realm, story.peak());
            table.row([
                realm.id.to_string(),
                self.model.0.map.grid.label(realm.capital as u32),
                realm.founded.to_string(),
                realm.parent.map(|parent| parent.to_string()).unwrap_or_default(),
                self.history.turn_of(peak).to_string(),
                grouped(peak.hexes),
                abridged(peak.people),
                grouped(story.hexes_now()),
            ])
        })
    }
}

impl std::fmt::Debug for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Report").field("model", &self.model).finish_non_exhaustive()
    }
}
