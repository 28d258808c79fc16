//! The layout of the page: its heading, its facts and its sections.

use std::mem::discriminant;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{Figure, HeatMap, LineChart, Table, Timelapse};

const STYLE: &str =
    concat!(include_str!("../assets/colours.css"), include_str!("../assets/page.css"));
const SCRIPT: &str = include_str!("../assets/hover.js");

/// A Content Security Policy that makes the browser block any network request from the page.
const CONTENT_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// A report: a title, a row of facts, then charts and tables in the order they were added.
#[derive(Clone, Debug)]
#[must_use]
pub struct Page {
    title: String,
    subtitle: Option<String>,
    facts: Vec<(String, String)>,
    sections: Vec<Section>,
}

/// One card of the page. Adjacent cards of the same kind are laid out side by side. A new kind
/// needs a variant here, a builder method on [`Page`], and a module that renders its title and
/// body.
#[derive(Clone, Debug)]
enum Section {
    Chart(LineChart),
    Figure(Figure),
    Heat(HeatMap),
    Map(Timelapse),
    Table(Table),
}

impl Section {
    fn render(&self) -> Markup {
        let (kind, title, body) = match self {
            Self::Chart(chart) => ("chart", chart.title(), chart.render()),
            Self::Figure(figure) => ("figure", figure.title(), figure.render()),
            Self::Heat(map) => ("heat", map.title(), map.render()),
            Self::Map(map) => ("map", map.title(), map.render()),
            Self::Table(table) => ("table", table.title(), table.render()),
        };
        html! { section class={ "card " (kind) } { h2 { (title) } (body) } }
    }
}

impl Page {
    /// Starts an empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), subtitle: None, facts: Vec::new(), sections: Vec::new() }
    }

    /// Sets the line under the title.
    pub fn subtitle(mut self, text: impl Into<String>) -> Self {
        self.subtitle = Some(text.into());
        self
    }

    /// Adds a headline fact to the row under the title.
    pub fn fact(mut self, label: impl Into<String>, value: impl Into<String>) -> Self {
        self.facts.push((label.into(), value.into()));
        self
    }

    /// Adds a line chart.
    pub fn chart(mut self, chart: LineChart) -> Self {
        self.sections.push(Section::Chart(chart));
        self
    }

    /// Adds a heat map.
    pub fn heat_map(mut self, map: HeatMap) -> Self {
        self.sections.push(Section::Heat(map));
        self
    }

    /// Adds a map that plays through time.
    pub fn timelapse(mut self, map: Timelapse) -> Self {
        self.sections.push(Section::Map(map));
        self
    }

    /// Adds a picture.
    pub fn figure(mut self, figure: Figure) -> Self {
        self.sections.push(Section::Figure(figure));
        self
    }

    /// Adds a table.
    pub fn table(mut self, table: Table) -> Self {
        self.sections.push(Section::Table(table));
        self
    }

    /// Returns the whole HTML document.
    #[must_use]
    pub fn render(&self) -> String {
        let groups = self.sections.chunk_by(|a, b| discriminant(a) == discriminant(b));
        let document = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                    title { (self.title) }
                    // An empty icon stops the browser from requesting `/favicon.ico`.
                    link rel="icon" href="data:,";
                    style { (PreEscaped(STYLE)) }
                    @if self.sections.iter().any(|section| matches!(section, Section::Map(_))) {
                        (Timelapse::assets())
                    }
                }
                body {
                    (self.heading())
                    main {
                        @for group in groups {
                            div.cards { @for section in group { (section.render()) } }
                        }
                    }
                    footer { "Made with Ordain" }
                    script type="module" { (PreEscaped(SCRIPT)) }
                }
            }
        };
        document.into_string()
    }

    fn heading(&self) -> Markup {
        html! {
            header {
                h1 { (self.title) }
                @if let Some(subtitle) = &self.subtitle { p.subtitle { (subtitle) } }
                @if !self.facts.is_empty() {
                    dl.facts {
                        @for (label, value) in &self.facts { div { dt { (label) } dd { (value) } } }
                    }
                }
            }
        }
    }
}
