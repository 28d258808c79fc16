//! Small pieces of English.

/// A message quotes this much of a user's text, so that its cause stays in sight.
const LONGEST_QUOTE: usize = 60;

/// The start of a user's text, in backticks.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// Such as "1 shot" or "1200 shots".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as "20,000,000".
pub fn grouped(count: u64) -> String {
    ordain_report::rounded(count as f64)
}
