//! Decides what a chart shows: its axes, the colours, and the points of each line.

use super::axis::{Axis, Extent};
use super::thin::thin;
use super::{LineChart, Series};

/// The number of line colours, `c0` to `c7` in the style sheet. More could not be told apart.
const COLOURS: usize = 8;

/// The most buckets that a line is thinned to. Each bucket keeps two points, which makes about one
/// point for each pixel of a wide chart.
const MAX_BUCKETS: usize = 500;

/// The fewest buckets that a line is thinned to, even if that exceeds `POINT_BUDGET`. With fewer, a
/// line loses its shape.
const MIN_BUCKETS: usize = 24;

/// The total number of points for the coloured lines; the grey lines get as many again. A point
/// takes about 10 bytes of the drawing.
const POINT_BUDGET: usize = 24_000;

pub(super) struct Plot<'a> {
    pub title: &'a str,
    pub x_label: &'a str,
    /// The chart's finite x values, in ascending order.
    pub xs: Vec<f64>,
    /// For each of `xs`, its index in the chart's series.
    order: Vec<usize>,
    pub x_axis: Axis,
    pub y_axis: Axis,
    /// Whether every value is 0 or 1.
    pub binary: bool,
    /// The lines to draw, with the coloured ones before the grey ones.
    pub lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    pub name: &'a str,
    colour: Option<usize>,
    series: &'a Series,
    /// The points that are drawn.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    /// An index into [`Plot::xs`].
    pub at: usize,
    pub y: Option<f64>,
}

impl<'a> Plot<'a> {
    /// Returns `None` if there is no value to draw.
    pub fn new(chart: &'a LineChart) -> Option<Self> {
        let mut order: Vec<_> = (0..chart.xs.len()).filter(|&i| chart.xs[i].is_finite()).collect();
        order.sort_by(|&a, &b| chart.xs[a].total_cmp(&chart.xs[b]));
        let xs: Vec<_> = order.iter().map(|&i| chart.xs[i]).collect();
        let extent = Extent::of(chart.series.iter().flat_map(|s| s.values(&order).flatten()))?;

        let mut series: Vec<_> = chart.series.iter().collect();
        let crowded = series.len() > COLOURS;
        if crowded {
            let size = |s: &Series| s.values(&order).flatten().next_back().map_or(-1.0, f64::abs);
            series.sort_by(|a, b| size(b).total_cmp(&size(a)));
        }
        Some(Self {
            title: &chart.title,
            x_label: &chart.x_label,
            x_axis: Axis::tight(Extent::of(xs.iter().copied())?),
            y_axis: Axis::rounded(extent),
            binary: extent.is_binary(),
            lines: if crowded { crowd(&series, &order) } else { aligned(&series, &order) },
            xs,
            order,
        })
    }

    /// Returns a line's value at an index into `xs`, whether or not that point is drawn.
    pub fn value(&self, line: &Line, at: usize) -> Option<f64> {
        line.series.value(self.order[at])
    }

    pub fn is_thinned(&self) -> bool {
        self.lines.iter().any(|line| line.points.len() < self.xs.len())
    }

    /// Returns whether there are more lines than colours, so that some lines are grey.
    pub fn is_crowded(&self) -> bool {
        self.lines.len() > COLOURS
    }
}

/// Thins a few series to a common set of x values, so that a tooltip can compare them. Each line
/// also keeps the points chosen for the others, so the total is quadratic in the number of lines.
fn aligned<'a>(series: &[&'a Series], order: &[usize]) -> Vec<Line<'a>> {
    let fits = order.len() * series.len() <= POINT_BUDGET;
    let buckets = buckets(if fits { 1 } else { series.len().pow(2) });
    let mut kept: Vec<_> = series.iter().flat_map(|s| s.thinned(order, buckets)).collect();
    kept.sort_unstable();
    kept.dedup();
    series.iter().enumerate().map(|(rank, s)| s.line(Some(rank), order, &kept)).collect()
}

/// Thins each series independently, for a chart that has more lines than colours.
fn crowd<'a>(series: &[&'a Series], order: &[usize]) -> Vec<Line<'a>> {
    let line = |(rank, s): (usize, &&'a Series)| {
        let colour = (rank < COLOURS).then_some(rank);
        let sharers = if colour.is_some() { COLOURS } else { series.len() - COLOURS };
        s.line(colour, order, &s.thinned(order, buckets(sharers)))
    };
    series.iter().enumerate().map(line).collect()
}

fn buckets(sharers: usize) -> usize {
    (POINT_BUDGET / 2 / sharers).clamp(MIN_BUCKETS, MAX_BUCKETS)
}

impl Series {
    fn value(&self, index: usize) -> Option<f64> {
        self.ys.get(index).copied().flatten().filter(|y| y.is_finite())
    }

    fn values(&self, order: &[usize]) -> impl DoubleEndedIterator<Item = Option<f64>> {
        order.iter().map(|&index| self.value(index))
    }

    fn thinned(&self, order: &[usize], buckets: usize) -> Vec<usize> {
        thin(&self.values(order).collect::<Vec<_>>(), buckets)
    }

    fn line(&self, colour: Option<usize>, order: &[usize], kept: &[usize]) -> Line<'_> {
        let points = kept.iter().map(|&at| Point { at, y: self.value(order[at]) }).collect();
        Line { name: &self.name, colour, series: self, points }
    }
}

impl Line<'_> {
    /// Returns the x index and the y value of each point that is not a gap.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = (usize, f64)> {
        self.points.iter().filter_map(|point| Some((point.at, point.y?)))
    }

    pub fn is_coloured(&self) -> bool {
        self.colour.is_some()
    }

    pub fn group_colour(&self) -> Option<(u32, usize)> {
        self.series.group.zip(self.colour)
    }

    /// Returns the CSS class that gives the line its colour.
    pub fn class(&self) -> String {
        self.colour.map_or("grey".into(), |colour| format!("c{colour}"))
    }
}
