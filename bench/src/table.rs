//! Markdown tables, padded so that they also read well in a terminal.

/// Prints a table whose first column holds names and whose others hold figures.
pub fn print(title: &str, header: &[impl ToString], rows: &[Vec<String>]) {
    let header: Vec<_> = header.iter().map(ToString::to_string).collect();
    let width = |at: usize| rows.iter().map(|row| row[at].len()).fold(header[at].len(), usize::max);
    let widths: Vec<_> = (0..header.len()).map(width).collect();
    let rule = widths.iter().enumerate().map(|(at, &width)| match at {
        0 => "-".repeat(width),
        _ => format!("{:->width$}", ":"),
    });
    println!("\n## {title}\n");
    for row in [&header, &rule.collect()].into_iter().chain(rows) {
        print!("| {:<1$} |", row[0], widths[0]);
        row.iter().zip(&widths).skip(1).for_each(|(cell, width)| print!(" {cell:>width$} |"));
        println!();
    }
}

/// Formats a number with three significant digits, or with all its integer digits if it has more.
pub fn figure(value: f64) -> String {
    let places = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.places$}")
}

pub fn ratio(value: f64) -> String {
    figure(value) + "x"
}

/// Formats an integer with commas between the thousands.
pub fn count(value: usize) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}
