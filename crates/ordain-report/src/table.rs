//! Tables of text.

use maud::{Markup, html};

/// A table of text. A column that holds mostly numbers is aligned to the right.
#[derive(Clone, Debug)]
#[must_use]
pub struct Table {
    title: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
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
    pub fn row(mut self, cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.rows.push(cells.into_iter().map(Into::into).collect());
        self
    }

    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    pub(crate) fn render(&self) -> Markup {
        if self.rows.is_empty() {
            return html! { p.empty { "None" } };
        }
        let width = self.rows.iter().map(Vec::len).fold(self.header.len(), usize::max);
        let classes: Vec<_> = (0..width).map(|at| self.is_numeric(at).then_some("num")).collect();
        html! {
            div.scroll {
                table {
                    @if !self.header.is_empty() {
                        thead { tr {
                            @for (at, class) in classes.iter().enumerate() {
                                th class=[class] { (cell(&self.header, at)) }
                            }
                        } }
                    }
                    tbody {
                        @for row in &self.rows { tr {
                            @for (at, class) in classes.iter().enumerate() {
                                td class=[class] { (cell(row, at)) }
                            }
                        } }
                    }
                }
            }
        }
    }

    /// Returns whether at least half of a column's non-empty cells are numbers. Half is enough, so
    /// that a `none` or a `true` among numbers does not change the column's alignment.
    fn is_numeric(&self, column: usize) -> bool {
        let filled = self.rows.iter().map(|row| cell(row, column)).filter(|text| !text.is_empty());
        let numbers = filled.clone().filter(|text| looks_like_number(text)).count();
        numbers > 0 && numbers * 2 >= filled.count()
    }
}

fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", String::as_str)
}

/// Returns whether a cell's text reads as a number, or as a range such as `2% to 5%`.
fn looks_like_number(text: &str) -> bool {
    let text = text.split_once(" to ").map_or(text, |(low, _)| low);
    let bare = text.trim().trim_start_matches('−').trim_end_matches(['%', 'k', 'M', 'B', 'T']);
    bare.replace([',', '_'], "").parse::<f64>().is_ok()
}
