//! Line charts.
//!
//! The SVG is written here because chart libraries for Rust either draw at one size in fixed
//! colours, so that labels shrink on a phone and ignore the theme, or draw only with JavaScript.

mod axis;
mod legend;
mod plot;
mod svg;
mod thin;
mod values;

use maud::{Markup, html};

use crate::number;
use plot::{Line, Plot};
use values::Values;

/// One or more named series over shared x values.
///
/// Up to eight series get a colour each. If there are more, the eight whose last values lie
/// farthest from zero are coloured, and the rest are grey. A long series is drawn from fewer
/// points, keeping its peaks and troughs, but every value can still be read. A chart whose values
/// are all 0 or 1 is drawn in steps.
#[derive(Clone, Debug)]
#[must_use]
pub struct LineChart {
    title: String,
    x_label: String,
    xs: Vec<f64>,
    series: Vec<Series>,
}

#[derive(Clone, Debug)]
struct Series {
    name: String,
    ys: Vec<Option<f64>>,
    group: Option<u32>,
}

impl LineChart {
    /// Starts a chart with no series. `xs` may come in any order. An x that is not finite is left
    /// out, along with its y values.
    pub fn new(title: impl Into<String>, x_label: impl Into<String>, xs: Vec<f64>) -> Self {
        Self { title: title.into(), x_label: x_label.into(), xs, series: Vec::new() }
    }

    /// Adds a series with one value for each x. `None`, a value that is not finite and the
    /// missing end of a short list are gaps; values beyond the last x are ignored.
    pub fn series(mut self, name: impl Into<String>, ys: Vec<Option<f64>>) -> Self {
        self.series.push(Series { name: name.into(), ys, group: None });
        self
    }

    /// Adds a series like [`series`](Self::series), and gives its colour to `group` on the page's
    /// [`Timelapse`](crate::Timelapse).
    pub fn group_series(
        mut self,
        name: impl Into<String>,
        group: u32,
        ys: Vec<Option<f64>>,
    ) -> Self {
        self.series.push(Series { name: name.into(), ys, group: Some(group) });
        self
    }

    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    /// Returns each group that has a coloured line, and the number of that colour.
    pub(crate) fn group_colours(&self) -> Vec<(u32, usize)> {
        if self.series.iter().all(|series| series.group.is_none()) {
            return Vec::new();
        }
        Plot::new(self).iter().flat_map(|plot| &plot.lines).filter_map(Line::group_colour).collect()
    }

    /// Renders the chart, whose exact values may take `room` bytes.
    pub(crate) fn render(&self, room: usize) -> Markup {
        let Some(plot) = Plot::new(self) else {
            return html! { p.empty { "No values to draw" } (self.note_on_undrawable()) };
        };
        let values = Values::of(&plot, room);
        html! {
            @if let [line] = &plot.lines[..] { (legend::headline(&plot, line)) }
            (svg::render(&plot, &values.packed))
            @if plot.lines.len() > 1 { (legend::list(&plot)) }
            @if plot.is_thinned() && values.stride > 1 {
                p.note {
                    "To keep the page small, it holds one in " (number::exact(values.stride as f64))
                    " of the " (number::exact(plot.xs.len() as f64))
                    " points, and the peaks and troughs."
                }
            }
            (self.note_on_undrawable())
        }
    }

    /// Renders a note that counts infinite and NaN values, which would otherwise look like gaps.
    fn note_on_undrawable(&self) -> Markup {
        let values = self.series.iter().flat_map(|series| series.ys.iter().flatten());
        let count = values.filter(|value| !value.is_finite()).count();
        html! {
            @if count > 0 {
                p.note { "Values left out as infinite or NaN: " (number::exact(count as f64)) "." }
            }
        }
    }
}
