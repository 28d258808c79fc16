//! The exact values of a chart, which `assets/chart.js` shows. Unlike the drawing, they are thinned
//! only if they would make the page too large.

use super::plot::{Line, Plot};
use crate::pack;

/// The most values of one chart, however well they compress, as a browser must hold them unpacked.
const MOST_VALUES: usize = 4_000_000;

pub(super) struct Values {
    pub packed: String,
    /// The distance between kept points, which is 1 if all are kept. Drawn points are always kept.
    pub stride: usize,
}

impl Values {
    /// Packs as many of a plot's values as fit in `room` bytes.
    pub fn of(plot: &Plot, room: usize) -> Self {
        let mut stride = (plot.xs.len() * plot.lines.len()).div_ceil(MOST_VALUES);
        loop {
            let packed = pack::doubles(&numbers(plot, stride));
            if packed.len() <= room || stride >= plot.xs.len() {
                return Self { packed, stride };
            }
            stride *= packed.len().div_ceil(room.max(1));
        }
    }
}

/// Lists the ends of both axes, and then for each line the number of its x values, those values,
/// and its y values, with NaN for a gap. A line with no x values has those of the line before.
fn numbers(plot: &Plot, stride: usize) -> Vec<f64> {
    let mut numbers = vec![plot.x_axis.low, plot.x_axis.high, plot.y_axis.low, plot.y_axis.high];
    let mut previous = Vec::new();
    for line in &plot.lines {
        let kept = kept(line, plot.xs.len(), stride);
        let own = if kept == previous { &[][..] } else { &kept };
        numbers.push(own.len() as f64);
        numbers.extend(own.iter().map(|&at| plot.xs[at]));
        numbers.extend(kept.iter().map(|&at| plot.value(line, at).unwrap_or(f64::NAN)));
        previous = kept;
    }
    numbers
}

fn kept(line: &Line, count: usize, stride: usize) -> Vec<usize> {
    let drawn = line.points.iter().map(|point| point.at);
    let mut kept: Vec<_> = (0..count).step_by(stride).chain(drawn).collect();
    kept.sort();
    kept.dedup();
    kept
}
