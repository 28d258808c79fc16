//! Formats numbers as text, independently of the host's floating-point mode.

use ordain_simd::FloatMode;

/// Returns the shortest text that parses back to the same number. The text is also valid JSON.
pub fn format_number(number: f64) -> String {
    let _mode = FloatMode::enter();
    ordain_builtins::format_number(number)
}

/// Formats a number for people to read, with at most 15 digits to hide binary rounding error. An
/// integer below 2^53 has no such error, and keeps all its digits.
pub fn display_number(number: f64) -> String {
    let _mode = FloatMode::enter();
    ordain_builtins::display_number(number)
}
