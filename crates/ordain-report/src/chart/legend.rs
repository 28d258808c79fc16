//! The last value of each line, and how far it has moved.

use std::ops::Range;

use maud::{Markup, html};

use super::plot::{Line, Plot};
use crate::number::{compact, exact};

/// The changes worth giving in percent. A larger one says only that the start was near zero.
const USEFUL_PERCENT: Range<f64> = 0.01..10_000.0;

/// The large figure over a chart of one series.
pub(super) fn headline(plot: &Plot, line: &Line) -> Markup {
    html! {
        p.headline {
            (last_value(plot, line))
            (change(plot, line))
            @if !line.name.eq_ignore_ascii_case(plot.title) { span.name { (line.name) } }
        }
    }
}

/// The legend of a chart of several series. The grey lines are folded away.
pub(super) fn list(plot: &Plot) -> Markup {
    let entries = |coloured: bool| {
        let lines = plot.lines.iter().enumerate();
        html! {
            ul.legend {
                @for (index, line) in lines.filter(|(_, line)| line.is_coloured() == coloured) {
                    li class=(line.class()) data-line=(index) {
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

fn last_value(plot: &Plot, line: &Line) -> Markup {
    let Some((at, y)) = line.values().next_back() else {
        return html! { span.when { "no values" } };
    };
    let when = format!("at {} {}", plot.x_label, exact(plot.xs[at]));
    html! {
        b title={ (exact(y)) " " (when) } { (compact(y)) }
        @if at + 1 < plot.xs.len() { span.when { (when) } }
    }
}

/// Neither red nor green: only the game knows whether more is better.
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
        span.change title={ "From " (exact(first)) " at " (plot.x_label) " " (exact(plot.xs[start])) } {
            @if last == first {
                "±0"
            } @else {
                (if last > first { "▲" } else { "▼" })
                @if distance.is_finite() { " " (compact(distance)) }
                @if has_percent { " (" (compact(percent)) "%)" }
            }
        }
    }
}
