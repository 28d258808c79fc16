//! Matrices drawn as heat maps.

use maud::{Markup, html};

use crate::ColourScale;
use crate::table::scroll_box;

/// A matrix whose cells are coloured by their values. It is an HTML table, so it can be searched,
/// copied and read aloud.
///
/// ```
/// use ordain_report::{ColourScale, HeatCell, HeatMap, Page};
///
/// let scale = ColourScale::diverging(0.0, 1.0);
/// let map = HeatMap::new("Wins", ["rock", "paper"], scale)
///     .ends("loses", "wins")
///     .row("rock", [HeatCell::blank(), HeatCell::new(0.0, "0").tip("paper wraps rock")])
///     .row("paper", [HeatCell::new(1.0, "100"), HeatCell::blank()]);
/// let html = Page::new("Hands").heat_map(map).render();
/// assert!(html.contains(&format!("background:{}\" title=\"paper wraps", scale.colour(0.0))));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HeatMap {
    title: String,
    columns: Vec<String>,
    rows: Vec<(String, Vec<HeatCell>)>,
    scale: ColourScale,
    ends: Option<[String; 2]>,
    note: Option<String>,
}

/// One cell of a [`HeatMap`].
#[derive(Clone, Debug)]
#[must_use]
pub struct HeatCell {
    value: f64,
    text: String,
    tip: Option<String>,
}

impl HeatCell {
    /// Creates a cell that shows a short `text` on the colour of `value`. NaN gets no colour.
    pub fn new(value: f64, text: impl Into<String>) -> Self {
        Self { value, text: text.into(), tip: None }
    }

    /// A cell with no value.
    pub fn blank() -> Self {
        Self::new(f64::NAN, "")
    }

    /// Sets the cell's tooltip.
    pub fn tip(mut self, text: impl Into<String>) -> Self {
        self.tip = Some(text.into());
        self
    }
}

impl HeatMap {
    /// Starts a heat map with no rows.
    pub fn new(
        title: impl Into<String>,
        columns: impl IntoIterator<Item = impl Into<String>>,
        scale: ColourScale,
    ) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self { title: title.into(), columns, rows: Vec::new(), scale, ends: None, note: None }
    }

    /// Adds a row, with a cell for each column.
    pub fn row(
        mut self,
        name: impl Into<String>,
        cells: impl IntoIterator<Item = HeatCell>,
    ) -> Self {
        self.rows.push((name.into(), cells.into_iter().take(self.columns.len()).collect()));
        self
    }

    /// Labels the ends of the colour key with words in place of numbers.
    pub fn ends(mut self, low: impl Into<String>, high: impl Into<String>) -> Self {
        self.ends = Some([low.into(), high.into()]);
        self
    }

    /// Sets a line that says how to read the map.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.note = Some(text.into());
        self
    }

    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    pub(crate) fn render(&self) -> Markup {
        if self.rows.is_empty() || self.columns.is_empty() {
            return html! { p.empty { "No values to draw" } };
        }
        html! {
            @if let Some(note) = &self.note { p.note { (note) } }
            (scroll_box(&self.title, self.rows.len(), self.matrix()))
            (self.scale.key(self.ends.as_ref()))
        }
    }

    fn matrix(&self) -> Markup {
        html! {
            table.matrix {
                thead { tr {
                    td {}
                    @for name in &self.columns { th scope="col" { span { (name) } } }
                } }
                tbody {
                    @for (name, cells) in &self.rows { tr {
                        th scope="row" { span { (name) } }
                        @for cell in cells { (self.cell(cell)) }
                    } }
                }
            }
        }
    }

    fn cell(&self, cell: &HeatCell) -> Markup {
        let colour = (!cell.value.is_nan()).then(|| self.scale.colour(cell.value));
        let class = colour.map(|colour| if colour.is_bright() { "bright" } else { "dark" });
        let style = colour.map(|colour| format!("background:{colour}"));
        html! { td class=[class] style=[style] title=[&cell.tip] { (cell.text) } }
    }
}
