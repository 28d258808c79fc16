//! Numbers in messages. Fluent's plural rules panic at more digits than 64 bits hold, and its own
//! `NUMBER` pads without bound and never rounds.

use fluent_bundle::{FluentArgs, FluentValue};
use ordain_builtins::{Fit, format_number};

pub const MOST_DIGITS: usize = 15;
const MOST_PLACES: usize = 9;

/// One that is too large for plural rules is given as text.
pub fn value(number: f64) -> FluentValue<'static> {
    if number.abs() < 10_u64.pow(MOST_DIGITS as u32) as f64 {
        number.into()
    } else {
        format_number(number).into()
    }
}

/// `NUMBER($n, maximumFractionDigits: 2)`
pub fn formatted<'a>(arguments: &[FluentValue<'a>], options: &FluentArgs) -> FluentValue<'a> {
    let Some(FluentValue::Number(mut number)) = arguments.first().cloned() else {
        return arguments.first().cloned().unwrap_or(FluentValue::Error);
    };
    number.options.merge(options);
    let bounded = |places: Option<usize>| Some(places?.min(MOST_PLACES));
    number.options.minimum_fraction_digits = bounded(number.options.minimum_fraction_digits);
    if let Some(places) = bounded(number.options.maximum_fraction_digits) {
        let rounded = Fit::decimal(number.value, f64::from(10_u32.pow(places as u32)));
        number.value = if rounded.is_finite() { rounded } else { number.value };
    }
    FluentValue::Number(number)
}
