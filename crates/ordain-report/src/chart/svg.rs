//! Draws a plot. The outer SVG has no view box and places labels and dots in percent, so they
//! keep their size at any width. Only the inner one, which holds the lines, is stretched.

use maud::{Markup, html};

use super::plot::{Line, Plot};

/// The width and height of the lines' view box. It is large enough that integer coordinates look
/// exact on the widest screen.
const SIDE: f64 = 10_000.0;

/// A line of at most this many points gets a dot on each.
const MAX_DOTTED_POINTS: usize = 16;

/// How many characters of x-axis labels fit across a phone's screen.
const X_LABEL_ROOM: usize = 36;

type Position = (u32, u32);

pub(super) fn render(plot: &Plot, values: &str) -> Markup {
    let x_ticks = &plot.x_axis.ticks;
    let x_width = plot.x_axis.label_width();
    let x_stride = (x_ticks.len() * (x_width + 1)).div_ceil(X_LABEL_ROOM).max(1);
    // The outermost x labels may hang over the ends of the axis by half their width.
    let left = plot.y_axis.label_width().max(x_width / 2);
    let margins = format!("--left:{left}ch;--right:{}ch", x_width.div_ceil(2));
    html! {
        div.plot.crowded[plot.is_crowded()] style=(margins) data-values=(values) {
            svg role="img" aria-label={ "Line chart of " (plot.title) " by " (plot.x_label) } {
                @for tick in &plot.y_axis.ticks {
                    @let y = percent(down(plot, tick.value));
                    line.grid.zero[tick.value == 0.0] x2="100%" y1=(y) y2=(y) {}
                    text.y x="-8" y=(y) dy=".35em" { (tick.label) }
                }
                @for tick in x_ticks.iter().step_by(x_stride) {
                    text.x x=(percent(across(plot, tick.value))) y="100%" dy="20" { (tick.label) }
                }
                // Draw in reverse order, so that the first line lies on top.
                @for (index, line) in plot.lines.iter().enumerate().rev() {
                    g class=(line.class()) data-line=(index) { (draw_line(plot, line)) }
                }
            }
        }
        p.x-label { (plot.x_label) }
    }
}

fn draw_line(plot: &Plot, line: &Line) -> Markup {
    let position = |(at, y): (usize, f64)| (across(plot, plot.xs[at]), down(plot, y));
    let runs: Vec<Vec<Position>> = line
        .points
        .split(|point| point.y.is_none())
        .filter(|run| !run.is_empty())
        .map(|run| run.iter().filter_map(|p| Some(position((p.at, p.y?)))).collect())
        .collect();
    let paths: Vec<_> = runs.iter().map(|run| path(run, plot.binary)).collect();
    // A point between two gaps is part of no segment, so it is drawn separately as a dot.
    let lone: String = runs.iter().filter(|run| run.len() == 1).map(|r| path(r, false)).collect();
    let dots = match line.is_coloured() {
        true if line.points.len() <= MAX_DOTTED_POINTS => MAX_DOTTED_POINTS,
        true => 1,
        false => 0,
    };
    html! {
        svg viewBox={ "0 0 " (SIDE) " " (SIDE) } preserveAspectRatio="none" {
            @if plot.lines.len() == 1 { (area(plot, &runs, &paths)) }
            path.line d=(paths.concat()) {}
            @if !lone.is_empty() { path.line.lone d=(lone) {} }
        }
        @for (x, y) in line.values().rev().take(dots).map(position) {
            circle cx=(percent(x)) cy=(percent(y)) r="4" {}
        }
    }
}

/// Shades the space between a line and zero, or the edge of the plot that is nearest to zero.
fn area(plot: &Plot, runs: &[Vec<Position>], paths: &[String]) -> Markup {
    let base = down(plot, 0_f64.clamp(plot.y_axis.low, plot.y_axis.high));
    let closed = runs.iter().zip(paths).map(|(run, path)| format!("{path}V{base}H{}z", run[0].0));
    html! { path.area d=(closed.collect::<String>()) {} }
}

/// Returns the SVG path data for a run of points with no gap. Relative moves keep it short.
fn path(run: &[Position], stepped: bool) -> String {
    let start = run.first().map(|(x, y)| format!("M{x} {y}h0"));
    let moves = run.windows(2).map(|pair| {
        let dx = i64::from(pair[1].0) - i64::from(pair[0].0);
        match i64::from(pair[1].1) - i64::from(pair[0].1) {
            0 => format!("h{dx}"),
            dy if stepped => format!("h{dx}v{dy}"),
            dy => format!("l{dx} {dy}"),
        }
    });
    start.into_iter().chain(moves).collect()
}

fn across(plot: &Plot, x: f64) -> u32 {
    (plot.x_axis.share(x) * SIDE).round() as u32
}

fn down(plot: &Plot, y: f64) -> u32 {
    ((1.0 - plot.y_axis.share(y)) * SIDE).round() as u32
}

fn percent(coordinate: u32) -> String {
    format!("{}%", f64::from(coordinate) * 100.0 / SIDE)
}
