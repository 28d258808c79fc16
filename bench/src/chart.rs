//! An SVG chart with a marker for each contender's time in each workload, on a logarithmic axis.

use crate::table::count;

const WIDTH: usize = 820;
const LEFT: f64 = 100.0;
const RIGHT: f64 = 790.0;
const TOP: usize = 76;
const ROW: usize = 34;

/// A colour and an SVG path for each contender's marker, so that markers differ in both colour and
/// shape.
const MARKS: [(&str, &str); 6] = [
    ("#0b62d6", "M-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0"),
    ("#6fb1ff", "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"),
    ("#222222", "M-1.5-11h3v22h-3z"),
    ("#d9730d", "M-5-5h10v10h-10z"),
    ("#2a9164", "M0-7l6 12h-12z"),
    ("#a445b2", "M0-7l7 7l-7 7l-7-7z"),
];

fn mark(contender: usize, x: f64, y: usize) -> String {
    let (colour, outline) = MARKS[contender % MARKS.len()];
    format!(r#"<path transform="translate({x:.1} {y})" fill="{colour}" d="{outline}"/>"#)
}

fn text(x: f64, y: usize, anchor: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y}" dy="0.35em" text-anchor="{anchor}">{text}</text>"#)
}

/// Returns the chart as SVG. Each row has a workload's name and each contender's nanoseconds per
/// pop, or `None` if that contender did not run the workload.
pub fn svg(pops: usize, contenders: &[&str], rows: &[(&str, &[Option<f64>])]) -> String {
    let powers = || rows.iter().flat_map(|(_, times)| times.iter().flatten()).map(|ns| ns.log10());
    let low = powers().fold(0.0, f64::min).floor();
    let high = powers().fold(1.0, f64::max).ceil();
    let place = |power: f64| LEFT + (power - low) / (high - low) * (RIGHT - LEFT);
    let bottom = TOP + ROW * rows.len();
    let title = format!(
        "Nanoseconds per pop, for {} pops on one thread. Further left is quicker.",
        count(pops)
    );
    let mut parts = vec![text(16.0, 20, "start", &title)];
    let mut x = 24.0;
    let has_run = |at: usize| rows.iter().any(|(_, times)| times[at].is_some());
    for (at, contender) in contenders.iter().enumerate().filter(|&(at, _)| has_run(at)) {
        parts.extend([mark(at, x, 50), text(x + 13.0, 50, "start", contender)]);
        x += 42.0 + 7.0 * contender.len() as f64;
    }
    for power in low as i32..=high as i32 {
        let (x, places) = (place(power.into()), (-power).max(0) as usize);
        parts.push(format!(r##"<path d="M{x:.1} {TOP}V{bottom}" stroke="#d5d5d5"/>"##));
        parts.push(text(x, bottom + 14, "middle", &format!("{:.places$}", 10_f64.powi(power))));
    }
    for (row, (name, times)) in rows.iter().enumerate() {
        let y = TOP + ROW * row + ROW / 2;
        parts.push(format!(r##"<path d="M{LEFT} {y}H{RIGHT}" stroke="#ececec"/>"##));
        parts.push(text(LEFT - 12.0, y, "end", name));
        let dots = times.iter().enumerate();
        parts.extend(dots.filter_map(|(at, &ns)| Some(mark(at, place(ns?.log10()), y))));
    }
    let (height, parts) = (bottom + 32, parts.join("\n"));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="14" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
{parts}
</svg>
"##
    )
}
