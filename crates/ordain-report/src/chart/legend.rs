//! A chart's headline and legend, which show each line's last value and its change since the start.

use std::ops::Range;

use maud::{Markup, html};

use super::plot::{Line, Plot};
use crate::number::{compact, exact};

/// The range of changes that are also shown as a percentage. A larger percentage would say only
/// that the first value was near zero.
const USEFUL_PERCENT: Range<f64> = 0.01..10_000.0;

/// Renders the last value and its change in large type, above a chart that has one series.
pub(super) fn headline(plot: &Plot, line: &Line) -> Markup {
    html! {
        p.headline title=[ends(plot, line)] {
            (last_value(plot, line))
            (change(plot, line))
            @if !line.name.eq_ignore_ascii_case(plot.title) { span.name { (line.name) } }
        }
    }
}

/// Renders the legend of a chart of several series. Grey lines are listed in a collapsed section.
pub(super) fn list(plot: &Plot) -> Markup {
    let entries = |coloured: bool| {
        let lines = plot.lines.iter().enumerate();
        html! {
            ul.legend {
                @for (index, line) in lines.filter(|(_, line)| line.is_coloured() == coloured) {
                    li class=(line.class()) data-line=(index) title=[ends(plot, line)] {
                        span.name { (line.name) } (last_value(plot, line)) (change(plot, line))
                    }
                }
            }
        }
    };
    let grey = plot.lines.iter().filter(|line| !line.is_coloured()).count();
    html! {
        (entries(true))
        @if grey > 0 {
            details { summary { (exact(grey as f64)) " more, in grey" } (entries(false)) }
        }
    }
}

/// Words a line's first and last value exactly, for its tooltip.
fn ends(plot: &Plot, line: &Line) -> Option<String> {
    let worded = |(at, y)| format!("{} at {}", exact(y), moment(plot, at));
    let mut values = line.values();
    let first = worded(values.next()?);
    Some(match values.next_back() {
        Some(last) => format!("From {first} to {}", worded(last)),
        None => first,
    })
}

fn moment(plot: &Plot, at: usize) -> String {
    format!("{} {}", plot.x_label, exact(plot.xs[at]))
}

fn last_value(plot: &Plot, line: &Line) -> Markup {
    let Some((at, y)) = line.values().next_back() else {
        return html! { span.when { "no values" } };
    };
    html! {
        b { (compact(y)) }
        @if at + 1 < plot.xs.len() { span.when { "at " (moment(plot, at)) } }
    }
}

/// Renders the change from a line's first value to its last. The change is not coloured red or
/// green, because only the game knows whether more is better.
fn change(plot: &Plot, line: &Line) -> Markup {
    let mut values = line.values();
    let (Some((start, first)), Some((_, last))) = (values.next(), values.next_back()) else {
        return html! {};
    };
    let distance = (last - first).abs();
    let percent = distance / first * 100.0;
    let has_percent =
        !plot.binary && first > 0.0 && last >= 0.0 && USEFUL_PERCENT.contains(&percent);
    html! {
        span.change.since[start > 0] {
            @if last == first {
                "±0"
            } @else {
                (if last > first { "▲" } else { "▼" })
                @if distance.is_finite() { " " (compact(distance)) }
                @if has_percent { " (" (compact(percent)) "%)" }
            }
            @if start > 0 { " since " (moment(plot, start)) }
        }
    }
}
