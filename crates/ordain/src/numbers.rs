//! Numbers as text, whatever the host's floating-point mode.

use ordain_simd::FloatMode;

/// The shortest text that reads back as the same number. It is also valid JSON.
pub fn format_number(number: f64) -> String {
    let _mode = FloatMode::enter();
    ordain_builtins::format_number(number)
}

/// A number for people to read: 15 digits at most, which hides the error of binary fractions. A
/// whole number below 2^53 has no such error, and keeps all its digits.
pub fn display_number(number: f64) -> String {
    let _mode = FloatMode::enter();
    ordain_builtins::display_number(number)
}
