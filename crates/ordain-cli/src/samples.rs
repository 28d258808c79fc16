//! The distribution of a random formula.

use std::collections::BTreeMap;

use ordain::{Error, Severity, Value, World};
use ordain_report::{rounded, shortened_apart};

use crate::console::Console;
use crate::json::Json;
use crate::layout::{self, Row, counted, grouped};

/// The most samples that may be asked for. All are kept in memory until the last is drawn.
pub const MOST_SAMPLES: u64 = 10_000_000;
const PERCENTILES: [usize; 7] = [1, 5, 25, 50, 75, 95, 99];
/// The most distinct numbers that get a histogram bar each. With more, the numbers are grouped into
/// about half this many ranges.
const MOST_BARS: usize = 40;
const LONGEST_BAR: usize = 40;

struct Bar {
    label: String,
    /// The members of the bar's JSON object, apart from `count`.
    about: Vec<(&'static str, Json)>,
    count: usize,
}

/// Calls `draw` `count` times and prints the distribution of the values. Draws that fault are left
/// out, with a warning.
pub fn show(
    count: u64,
    world: Option<&World>,
    console: &mut Console,
    mut draw: impl FnMut() -> Result<Value, Error>,
) -> Result<(), Error> {
    let (mut numbers, mut others) = (Vec::new(), BTreeMap::<String, (Json, usize)>::new());
    let (mut fault, mut faults) = (None, 0);
    for _ in 0..count {
        match draw() {
            Ok(Value::Number(number)) => numbers.push(number),
            Ok(other) => {
                let json = Json::value_in(&other, world);
                others.entry(json.to_string()).or_insert((json, 0)).1 += 1;
            }
            Err(error) if error.code() == "fault" => {
                (fault, faults) = (fault.or(Some(error)), faults + 1)
            }
            Err(error) => return Err(error),
        }
    }
    match fault {
        Some(fault) if faults == count => return Err(fault),
        Some(fault) => fault.diagnostics().iter().for_each(|fault| {
            let hint = format!(
                "{} of {} faulted, and are left out",
                grouped(faults),
                counted(count, "sample")
            );
            console.report(&fault.clone().with_severity(Severity::Warning).with_hint(hint));
        }),
        None => {}
    }
    numbers.sort_by(f64::total_cmp);
    let mut others: Vec<_> = others.into_iter().collect();
    others.sort_by_key(|(_, (_, count))| std::cmp::Reverse(*count));
    let texts: Vec<_> = others.iter().map(|(text, _)| text).collect();
    let labels = shortened_apart(&texts, layout::LONGEST_EXCERPT);
    let others = others.into_iter().zip(labels).map(|((_, (json, count)), label)| Bar {
        label: layout::name(&label),
        about: vec![("value", json)],
        count,
    });
    let bars: Vec<_> = bars(&numbers).into_iter().chain(others).collect();
    if console.json {
        console.result(json(count, faults, &numbers, bars));
    } else {
        console.result(text(count - faults, &numbers, &bars).join("\n"));
    }
    Ok(())
}

fn bars(sorted: &[f64]) -> Vec<Bar> {
    let ([least, .., greatest] | [least @ greatest]) = *sorted else { return Vec::new() };
    let bar = |label, from: f64, to: f64, count| Bar {
        label,
        about: vec![("from", from.into()), ("to", to.into())],
        count,
    };
    let alike = sorted.chunk_by(|a, b| a == b);
    if alike.clone().nth(MOST_BARS).is_none() {
        return alike.map(|same| bar(rounded(same[0]), same[0], same[0], same.len())).collect();
    }
    let are_whole = sorted.iter().all(|number| number.trunc() == *number && number.abs() < 1e15);
    let width = round_width(greatest / (MOST_BARS / 2) as f64 - least / (MOST_BARS / 2) as f64);
    // For integers, start the ranges at the minimum, so that the first range is a full one and a
    // fair die gets bars of equal height.
    let origin = if are_whole { least } else { 0.0 };
    let place = |number: f64| ((number - origin) / width).floor();
    let ranges =
        (0..=MOST_BARS).map(|at| place(least) + at as f64).take_while(|&at| at <= place(greatest));
    let ranges = ranges.map(|at| {
        let count = sorted.partition_point(|&n| place(n) <= at)
            - sorted.partition_point(|&n| place(n) < at);
        let (from, to) = (origin + at * width, origin + (at + 1.0) * width - f64::from(are_whole));
        bar(format!("{} to {}", rounded(from), rounded(to)), from, to, count)
    });
    ranges.collect()
}

/// Rounds `least` up to 1, 2 or 5 times a power of ten.
fn round_width(least: f64) -> f64 {
    let power: f64 = format!("1e{}", format!("{least:e}").split_once('e').unwrap_or_default().1)
        .parse()
        .unwrap_or(1.0);
    [1.0, 2.0, 5.0]
        .map(|step| step * power)
        .into_iter()
        .find(|width| *width >= least)
        .unwrap_or(10.0 * power)
}

fn figures(sorted: &[f64]) -> Vec<(&'static str, f64)> {
    let ([least, .., greatest] | [least @ greatest]) = *sorted else { return Vec::new() };
    let count = sorted.len() as f64;
    let mean = Some(sorted.iter().sum::<f64>() / count).filter(|mean| mean.is_finite());
    let mean = mean
        .unwrap_or_else(|| sorted.iter().map(|number| number / count).sum())
        .clamp(least, greatest);
    let variance =
        sorted.iter().map(|number| (number - mean) * (number - mean)).sum::<f64>() / count;
    vec![("mean", mean), ("deviation", variance.sqrt()), ("min", least), ("max", greatest)]
}

/// Returns `(percent, value)` for each of `PERCENTILES`. It uses the nearest-rank method, so each
/// value is an actual sample.
fn percentiles(sorted: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    PERCENTILES.into_iter().filter_map(|share| {
        Some((share, *sorted.get((sorted.len() * share).div_ceil(100).checked_sub(1)?)?))
    })
}

fn json(samples: u64, faults: u64, sorted: &[f64], bars: Vec<Bar>) -> Json {
    let percentiles: Vec<_> =
        percentiles(sorted).map(|(share, value)| (share.to_string(), value)).collect();
    let percentiles =
        Json::object(percentiles.iter().map(|(share, value)| (share.as_str(), Json::from(*value))));
    let bars = bars
        .into_iter()
        .map(|bar| Json::object(bar.about.into_iter().chain([("count", bar.count.into())])));
    let figures = figures(sorted).into_iter().map(|(name, figure)| (name, figure.into()));
    let counts = [("samples", samples.into()), ("faults", faults.into())];
    Json::object(
        counts
            .into_iter()
            .chain(figures)
            .chain([("percentiles", percentiles), ("histogram", Json::list(bars))]),
    )
}

fn text(samples: u64, sorted: &[f64], bars: &[Bar]) -> Vec<String> {
    let most = bars.iter().map(|bar| bar.count).max().unwrap_or(1);
    let (shown, hidden) = bars.split_at(bars.len().min(2 * MOST_BARS));
    let rows = shown.iter().map(|bar| {
        let eighths = (bar.count * LONGEST_BAR * 8).div_ceil(most);
        let drawn = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        let share = format!("{:.2}%", 100.0 * bar.count as f64 / samples as f64);
        Row::Remarked(String::new(), vec![bar.label.clone(), share], drawn)
    });
    let mut lines = layout::aligned(&rows.collect::<Vec<_>>());
    lines.extend(
        (!hidden.is_empty())
            .then(|| format!("   and {}", counted(hidden.len() as u64, "rarer value"))),
    );
    let figures =
        figures(sorted).into_iter().map(|(name, figure)| format!(", {name} {}", rounded(figure)));
    lines.push(format!("\n{}{}", counted(samples, "sample"), figures.collect::<String>()));
    let percentiles: Vec<_> =
        percentiles(sorted).map(|(share, value)| format!("{share}%: {}", rounded(value))).collect();
    lines.extend(
        (!percentiles.is_empty()).then(|| format!("percentiles   {}", percentiles.join("   "))),
    );
    lines
}
