//! Follows the value of an expression through a run.

use std::collections::BTreeMap;

use ordain::{Diagnostic, Entity, Error, Query, Rules, Source, Value, World};
use ordain_report::{LineChart, rounded};
use ordain_syntax::wording::and_more;

use crate::game::changing_kinds;
use crate::json::Json;
use crate::layout::{self, Row, counted};

/// The most series that one track may have, since each stays in memory for the whole run.
const MOST_SERIES: usize = 1000;

/// The most series of one track that the terminal table shows.
const MOST_SERIES_SHOWN: usize = 8;

/// The most charts in a report that has no `--track` option.
const MOST_USUAL: usize = 24;

pub const COLUMNS: [&str; 4] = ["first", "last", "least", "greatest"];

pub struct Track {
    source: Source,
    formula: Query,
    /// If the formula is `map(set, …)`, a query for `set`, which says which element each value
    /// belongs to.
    elements: Option<Query>,
    /// The ticks that were sampled, or `None` if no chart will be drawn and so no samples are kept.
    ticks: Option<Vec<f64>>,
    is_list: bool,
    series: Vec<Series>,
    /// The index in `series` for each `(subject, n)`, where `n` counts the subject's occurrences
    /// within one list, from 1.
    places: BTreeMap<(Subject, usize), usize>,
    /// The first tick in which a new subject was dropped because `MOST_SERIES` was reached.
    overflow: Option<u64>,
    /// For samples that faulted: the first fault, its tick, and the total number of faults.
    gaps: Option<(Diagnostic, u64, u64)>,
    /// The error that stopped the sampling, if any.
    failure: Option<Error>,
}

/// The list element that a series belongs to, which matches up its values from tick to tick.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Entity(Entity),
    /// An enum member or a text.
    Name(String),
    Position(usize),
}

#[derive(Default)]
struct Series {
    /// The name of the subject, or `None` if the series follows a list position. That position is
    /// then also the index of the series.
    label: Option<String>,
    /// The first, last, least and greatest value, in the order of [`COLUMNS`].
    figures: Option<[f64; 4]>,
    samples: Vec<Option<f64>>,
}

impl Track {
    pub fn new(rules: &Rules, text: &str, is_charted: bool) -> Result<Self, Error> {
        let source = Source::new("--track", text);
        let formula = rules.query_with(&source, &[])?;
        Ok(Self {
            elements: rules.elements_of(&formula),
            formula,
            source,
            ticks: is_charted.then(Vec::new),
            is_list: false,
            series: Vec::new(),
            places: BTreeMap::new(),
            overflow: None,
            gaps: None,
            failure: None,
        })
    }

    /// Returns the default tracks of a report: each number global, the length of each global set or
    /// list, and the count of each kind.
    pub fn usual(rules: &Rules) -> Vec<Self> {
        let globals = rules.global_names().filter_map(|name| match name.split_once('.') {
            _ if rules.global::<Vec<Value>>(name).is_ok() => Some(format!("count({name})")),
            _ if rules.global::<f64>(name).is_err() => None,
            Some((field, key)) => Some(format!("{field}[{}]", ordain_syntax::quoted(key))),
            None => Some(name.into()),
        });
        let counts = changing_kinds(rules).map(|kind| format!("count({kind})"));
        let texts = globals.chain(counts);
        // Skip what does not compile, since a game may shadow `count` with its own function.
        texts.filter_map(|text| Self::new(rules, &text, true).ok()).take(MOST_USUAL).collect()
    }

    pub fn warnings(&self, world: &World) -> Vec<Diagnostic> {
        self.formula.warnings(world)
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn sample(&mut self, world: &World) {
        if self.has_failed() {
            return;
        }
        if let Some(ticks) = &mut self.ticks {
            ticks.push(world.ticks() as f64);
        }
        let elements = || self.elements.as_ref().map(|set| world.eval(set, &[])).transpose();
        match world.eval(&self.formula, &[]).and_then(|value| Ok((value, elements()?))) {
            Ok((value, elements)) => {
                let elements = elements.as_ref().and_then(Value::as_list).unwrap_or_default();
                self.failure = self.record(&value, elements, world).err().map(Error::from);
            }
            Err(error) => match (error.diagnostics(), &mut self.gaps) {
                _ if error.code() != "fault" => self.failure = Some(error),
                (_, Some((_, _, count))) => *count += 1,
                (faults, gaps) => *gaps = faults.first().map(|f| (f.clone(), world.ticks(), 1)),
            },
        }
    }

    fn record(
        &mut self,
        value: &Value,
        elements: &[Value],
        world: &World,
    ) -> Result<(), Diagnostic> {
        self.is_list = value.as_list().is_some();
        let items = value.as_list().unwrap_or(std::slice::from_ref(value));
        if items.len() > MOST_SERIES {
            let found = format!("a list of {} values, as the most is {MOST_SERIES}", items.len());
            return Err(self.refusal(&found, "narrow it with `where`, or take its `sum` or `avg`"));
        }
        let mut seen = BTreeMap::new();
        for (index, item) in items.iter().enumerate() {
            let number = item.as_number().or(item.as_bool().map(f64::from));
            let number = number.ok_or_else(|| self.wrong_type(item))?;
            let (subject, element) = match elements.get(index) {
                element @ Some(Value::Entity(entity)) => (Subject::Entity(*entity), element),
                element @ Some(Value::Text(name)) => (Subject::Name(name.clone()), element),
                // A list of entities may hold `none`. All such elements share one subject.
                element @ Some(Value::None) => (Subject::Name(String::new()), element),
                _ => (Subject::Position(index), None),
            };
            let repeat = *seen.entry(subject.clone()).and_modify(|times| *times += 1).or_insert(1);
            let key = (subject, repeat);
            let place = self.places.get(&key).copied().unwrap_or(self.series.len());
            if place == MOST_SERIES {
                self.overflow.get_or_insert(world.ticks());
                continue;
            } else if place == self.series.len() {
                let label = element.map(|element| layout::label(element, world));
                let label =
                    label.map(|name| if repeat > 1 { format!("{name} ({repeat})") } else { name });
                self.places.insert(key, place);
                self.series.push(Series { label, ..Series::default() });
            }
            let Series { figures, samples, .. } = &mut self.series[place];
            let [first, _, least, greatest] = figures.unwrap_or([number; 4]);
            *figures = Some([first, number, least.min(number), greatest.max(number)]);
            if let Some(ticks) = &self.ticks {
                samples.resize(ticks.len() - 1, None);
                samples.push(Some(number));
            }
        }
        Ok(())
    }

    fn wrong_type(&self, item: &Value) -> Diagnostic {
        let found = match item {
            Value::Text(_) => "text",
            Value::Entity(_) => "an entity",
            Value::List(_) => "a list",
            _ => "none",
        };
        let within = if self.is_list { "a list that holds " } else { "" };
        self.refusal(&format!("{within}{found}"), "track a number, a bool or a list of them")
    }

    fn refusal(&self, found: &str, hint: &str) -> Diagnostic {
        Diagnostic::error("type-mismatch", format!("cannot track {found}"))
            .at(&self.source, 0..self.source.text().len())
            .with_hint(hint)
    }

    /// Returns one warning that covers all the samples that faulted, or `None` if none did.
    fn gap_warning(&self) -> Option<Diagnostic> {
        let (fault, tick, count) = self.gaps.as_ref()?;
        let message = format!(
            "{} in a tracked expression: {} left out, first in tick {tick}",
            fault.message(),
            counted(*count, "sample")
        );
        Some(Diagnostic::warning("fault", message).at(&self.source, 0..self.source.text().len()))
    }

    fn overflow_warning(&self) -> Option<Diagnostic> {
        let message = format!(
            "a track follows at most {MOST_SERIES} elements, so those that are new from tick {} on are left out",
            self.overflow?
        );
        let warning = Diagnostic::warning("limit", message).at(&self.source, 0..self.text().len());
        Some(warning.with_hint("narrow it with `where`, or take its `sum` or `avg`"))
    }

    pub fn problems(&self) -> Vec<Diagnostic> {
        let errors = self.failure.iter().flat_map(Error::diagnostics).cloned();
        self.gap_warning().into_iter().chain(self.overflow_warning()).chain(errors).collect()
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    fn suffix(&self, index: usize) -> String {
        match &self.series[index].label {
            Some(label) => format!("[{label}]"),
            None if self.is_list => format!("[{index}]"),
            None => String::new(),
        }
    }

    /// Returns each series' name suffix, such as `[France]`, and its values for `COLUMNS`. An
    /// expression that never had a value gets one row without values.
    pub fn rows(&self) -> impl Iterator<Item = (String, Option<[f64; 4]>)> {
        let rows = self.series.iter().enumerate();
        let rows = rows.map(|(index, series)| (self.suffix(index), series.figures));
        rows.chain(self.series.is_empty().then(Default::default))
    }

    pub fn chart(&self) -> LineChart {
        let chart = LineChart::new(self.text(), "tick", self.ticks.clone().unwrap_or_default());
        self.series.iter().enumerate().fold(chart, |chart, (index, series)| {
            let name = if self.is_list { self.suffix(index) } else { self.text().into() };
            chart.series(series.label.clone().unwrap_or(name), series.samples.clone())
        })
    }
}

/// Formats the tracks as a table for the terminal. The first line is the heading.
pub fn table(tracks: &[Track]) -> Vec<String> {
    let mut rows = vec![Row::Cells("Tracked".into(), COLUMNS.map(String::from).into())];
    for track in tracks {
        for (suffix, figures) in track.rows().take(MOST_SERIES_SHOWN) {
            let label = format!("  {}{}", layout::name(track.text()), layout::name(&suffix));
            rows.push(match figures {
                Some(figures) => Row::Cells(label, figures.map(rounded).into()),
                None => Row::Text(label, "no values".into()),
            });
        }
        if let Some(more) = and_more(track.series.len(), MOST_SERIES_SHOWN) {
            rows.push(Row::Cells(format!("  {more}"), Vec::new()));
        }
    }
    layout::aligned(&rows)
}

pub fn json(tracks: &[Track]) -> Json {
    let rows = tracks.iter().flat_map(|track| track.rows().map(move |row| (track.text(), row)));
    Json::list(rows.map(|(text, (suffix, figures))| {
        let figures =
            (0..).zip(COLUMNS).map(|(at, name)| (name, figures.map(|all| all[at]).into()));
        let name = ("name", format!("{text}{suffix}").as_str().into());
        Json::object(std::iter::once(name).chain(figures))
    }))
}
