//! Tables of text.

use maud::{Markup, html};

use crate::text::id;
use crate::{Text, counted};

/// A table of up to this many rows fits in its box on any screen, so its rows are not counted.
const FEW_ROWS: usize = 8;

/// A table of text, whose first column names the rows. A column that holds mostly numbers is aligned to the right.
#[derive(Clone, Debug)]
#[must_use]
pub struct Table {
    title: String,
    header: Vec<String>,
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    id: Option<String>,
    cells: Vec<Text>,
}

impl Row {
    fn filled(&self, column: usize) -> Option<&Text> {
        self.cells.get(column).filter(|text| !text.is_empty())
    }
}

impl Table {
    /// Starts a table with no rows.
    pub fn new(
        title: impl Into<String>,
        header: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { title: title.into(), header, rows: Vec::new() }
    }

    /// Adds a row. A row shorter than the others is filled up with empty cells.
    pub fn row(self, cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.text_row(None, cells.into_iter().map(|cell| cell.into().into()))
    }

    /// Adds a row whose cells may hold code and links. With an `anchor`, it can be linked to.
    pub fn text_row(mut self, anchor: Option<&str>, cells: impl IntoIterator<Item = Text>) -> Self {
        self.rows.push(Row { id: anchor.map(id), cells: cells.into_iter().collect() });
        self
    }

    /// Returns the table without the columns that are empty, or `None` if it has no rows.
    pub(crate) fn trimmed(mut self) -> Option<Self> {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|row| row.filled(column).is_none()) {
                self.header.remove(column);
                for row in self.rows.iter_mut().filter(|row| column < row.cells.len()) {
                    drop(row.cells.remove(column));
                }
            }
        }
        (!self.rows.is_empty()).then_some(self)
    }

    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    /// Renders the table. With `is_labelled` each cell names its column, for a style that stacks them.
    pub(crate) fn render(&self, is_labelled: bool) -> Markup {
        if self.rows.is_empty() {
            return html! { p.empty { "None" } };
        }
        let width = self.rows.iter().map(|row| row.cells.len()).fold(self.header.len(), usize::max);
        let classes: Vec<_> = (0..width).map(|at| self.is_numeric(at).then_some("num")).collect();
        let table = html! {
            table {
                @if !self.header.is_empty() {
                    thead { tr {
                        @for (at, class) in classes.iter().enumerate() {
                            th scope="col" class=[class] { (self.header.get(at).map_or("", String::as_str)) }
                        }
                    } }
                }
                tbody {
                    @for row in &self.rows { tr id=[&row.id] {
                        @for (at, class) in classes.iter().enumerate() {
                            @let text = row.filled(at).map(Text::markup).unwrap_or_default();
                            @if at == 0 {
                                th scope="row" class=[class] { (text) }
                            } @else {
                                @let column = self.header.get(at).filter(|_| is_labelled);
                                td class=[class] data-column=[column] { (text) }
                            }
                        }
                    } }
                }
            }
        };
        scroll_box(&self.title, self.rows.len(), table)
    }

    /// Returns whether at least half of a column's non-empty cells are numbers. Half is enough, so
    /// that a `none` or a `true` among numbers does not change the column's alignment.
    fn is_numeric(&self, column: usize) -> bool {
        let filled = self.rows.iter().filter_map(|row| row.filled(column));
        let numbers =
            filled.clone().filter(|text| text.as_plain().is_some_and(looks_like_number)).count();
        numbers > 0 && numbers * 2 >= filled.count()
    }
}

/// Puts content in a box that scrolls, above a line that counts its `rows`. `assets/scroll.js`
/// changes that line to say which part is in view.
pub(crate) fn scroll_box(label: &str, rows: usize, content: Markup) -> Markup {
    html! {
        div.scroll role="group" aria-label=(label) { (content) }
        p.extent { @if rows > FEW_ROWS { (counted(rows, "row")) } }
    }
}

/// Returns whether a cell's text reads as a number, or as a range such as `2% to 5%`.
fn looks_like_number(text: &str) -> bool {
    let text = text.split_once(" to ").map_or(text, |(low, _)| low);
    let bare = text.trim().trim_start_matches('−').trim_end_matches(['%', 'k', 'M', 'B', 'T']);
    bare.replace([',', '_'], "").parse::<f64>().is_ok()
}
