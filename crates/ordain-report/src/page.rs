//! The layout of the page: its heading, its facts and its sections.

use std::mem::discriminant;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::chapter::{Chapter, contents};
use crate::{Article, Figure, HeatMap, LineChart, Table, Timelapse, assets};

/// The bytes that the charts of a page share for their exact values. This holds about 450,000
/// numbers that do not compress at all, and many more that do.
const ROOM_FOR_VALUES: usize = 4_000_000;

/// A Content Security Policy that makes the browser block any network request from the page.
const CONTENT_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// A report: a title, a row of facts, then charts and tables in the order they were added, and
/// then any chapters.
#[derive(Clone, Debug)]
#[must_use]
pub struct Page {
    title: String,
    subtitle: Option<String>,
    facts: Vec<(String, String)>,
    sections: Vec<Section>,
    chapters: Vec<Chapter>,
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

/// What a card must know of the other cards.
struct Shared {
    room_per_chart: usize,
    /// Each group that a chart shows, and the number of its line's colour.
    group_colours: Vec<(u32, usize)>,
}

impl Section {
    fn render(&self, shared: &Shared) -> Markup {
        let (kind, title, body) = match self {
            Self::Chart(chart) => ("chart", chart.title(), chart.render(shared.room_per_chart)),
            Self::Figure(figure) => ("figure", figure.title(), figure.render()),
            Self::Heat(map) => ("heat", map.title(), map.render()),
            Self::Map(map) => ("map", map.title(), map.render(&shared.group_colours)),
            Self::Table(table) => ("table", table.title(), table.render(false)),
        };
        html! { section class={ "card " (kind) } { h2 { (title) } (body) } }
    }
}

impl Page {
    /// Starts an empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            subtitle: None,
            facts: Vec::new(),
            sections: Vec::new(),
            chapters: Vec::new(),
        }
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

    /// Adds a chapter, unless it has nothing in it. A page with chapters has a table of contents.
    pub fn chapter(
        mut self,
        title: impl Into<String>,
        articles: impl IntoIterator<Item = Article>,
    ) -> Self {
        self.chapters.extend(Chapter::new(title.into(), articles.into_iter().collect()));
        self
    }

    /// Returns the whole HTML document.
    #[must_use]
    pub fn render(&self) -> String {
        let groups = self.sections.chunk_by(|a, b| discriminant(a) == discriminant(b));
        let has_map = self.sections.iter().any(|section| matches!(section, Section::Map(_)));
        let (has_chapters, shared) = (!self.chapters.is_empty(), self.shared());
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
                    style { (PreEscaped(assets::style(has_map, has_chapters))) }
                }
                body {
                    (self.heading())
                    main {
                        @if has_chapters { (contents(&self.chapters)) }
                        @for group in groups {
                            div.cards { @for section in group { (section.render(&shared)) } }
                        }
                        @for chapter in &self.chapters { (chapter.render()) }
                    }
                    footer { "Made with Ordain" }
                    script type="module" { (PreEscaped(assets::script(has_map))) }
                }
            }
        };
        document.into_string()
    }

    fn shared(&self) -> Shared {
        let charts = self.sections.iter().filter_map(|section| match section {
            Section::Chart(chart) => Some(chart),
            _ => None,
        });
        Shared {
            room_per_chart: ROOM_FOR_VALUES / charts.clone().count().max(1),
            group_colours: charts.flat_map(LineChart::group_colours).collect(),
        }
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
