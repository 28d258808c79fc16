//! Writes numbers and dates as a spreadsheet shows them.

use calamine::{ExcelDateTime, ExcelDateTimeType};
use ordain_syntax::Stored;

/// A spreadsheet shows at most this many digits.
const SHOWN_DIGITS: usize = 15;

/// A number that is shown with no more digits than this is taken as shown, as any others that it
/// stores are the noise of binary arithmetic.
const ROUND_DIGITS: usize = 12;

/// No spreadsheet accepts a longer format code.
const LONGEST_CODE: usize = 255;

/// The days after which the calendar repeats.
const FOUR_CENTURIES: f64 = 146_097.0;

/// What a workbook says about how a number is shown.
#[derive(Clone, Copy)]
pub enum Look<'a> {
    /// A format code such as `#,##0.00`. An empty one is the general format.
    Code(&'a str),
    /// The text that was shown when the workbook was saved.
    Text { text: &'a str, is_percentage: bool },
}

/// Returns a number's text and its value. A percentage has only its text, so that a column of
/// numbers refuses it as it does in any other table.
pub fn number(value: f64, look: Look) -> (String, Option<Stored>) {
    let (text, is_percentage) = match look {
        Look::Text { text, is_percentage } => {
            (Some(text.into()), is_percentage || text.contains('%'))
        }
        Look::Code(code) => {
            let pattern = Pattern::of(&code[..code.floor_char_boundary(LONGEST_CODE)], value);
            (pattern.show(value), pattern.is_percentage)
        }
    };
    // A format may hide a number, and a narrow column shows `###`.
    let text = text.filter(|text: &String| !text.trim().is_empty() && !text.starts_with("##"));
    if is_percentage {
        let text = text.filter(|text| text.contains('%'));
        return (
            text.unwrap_or_else(|| format!("{}%", rounded(value * 100.0, SHOWN_DIGITS))),
            None,
        );
    }
    let shown = rounded(value, SHOWN_DIGITS);
    let is_noise = value.fract() != 0.0 && shown == rounded(value, ROUND_DIGITS);
    let stored = Stored::Number(if is_noise { shown } else { value });
    let general = || if value.fract() == 0.0 { value } else { shown }.to_string();
    (text.unwrap_or_else(general), value.is_finite().then_some(stored))
}

/// Returns a date or a time in the manner of ISO 8601, as its own format depends on the language.
pub fn moment(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    // The calendar of a spreadsheet ends with the year 9999.
    if moment.is_duration()
        || (0.0..1.0).contains(&days)
        || !(-FOUR_CENTURIES * 4.5..2_958_466.0).contains(&days)
    {
        return clock(days * 86_400.0);
    }
    // A day before the calendar's start is found 2,000 years later, when the leap years are the same.
    let cycles: u16 = if days < 0.0 { 5 } else { 0 };
    let of = |days, is_1904| ExcelDateTime::new(days, ExcelDateTimeType::DateTime, is_1904);
    let later = of(days + f64::from(cycles) * FOUR_CENTURIES, *moment == of(days, true));
    let (year, month, day, hour, minute, second, _) = later.to_ymd_hms_milli();
    let year = year - 400 * cycles;
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second) {
        (0, 0, 0) => date,
        _ => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
    }
}

/// Returns a duration such as `PT12H30M00S` in the form that [`moment`] gives it.
pub fn duration(iso: &str) -> Option<String> {
    let (hours, rest) = iso.strip_prefix("PT")?.split_once('H')?;
    let (minutes, seconds) = rest.strip_suffix('S')?.split_once('M')?;
    let parts = [hours, minutes, seconds].map(str::parse::<f64>);
    parts.into_iter().try_fold(0.0, |total, part| Some(60.0 * total + part.ok()?)).map(clock)
}

fn clock(seconds: f64) -> String {
    let (sign, seconds) = (if seconds < 0.0 { "-" } else { "" }, seconds.abs().round() as u64);
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// The section of a format code that applies to a number.
#[derive(Default)]
struct Pattern {
    prefix: String,
    /// The run of `0`, `#`, `?`, `,` and `.` that stands for the number.
    digits: String,
    suffix: String,
    is_percentage: bool,
    /// Whether the section is for negative numbers, and so brings its own sign.
    has_sign: bool,
    /// Whether it has conditions, an exponent or a fraction, which are shown in the general format.
    is_unusual: bool,
}

impl Pattern {
    fn of(code: &str, value: f64) -> Self {
        let (mut sections, mut now, mut chars) = (Vec::new(), Self::default(), code.chars());
        while let Some(c) = chars.next() {
            let mut until = |end| chars.by_ref().take_while(|&c| c != end).collect::<String>();
            match c {
                ';' => sections.push(std::mem::take(&mut now)),
                '"' => now.literal(&until('"')),
                '[' => match until(']').as_str() {
                    inner if inner.starts_with(['<', '>', '=']) => now.is_unusual = true,
                    // A currency is written as `[$€-407]`, and anything else is a colour.
                    inner => now.literal(
                        inner.strip_prefix('$').and_then(|it| it.split('-').next()).unwrap_or(""),
                    ),
                },
                '\\' => now.literal(&String::from_iter(chars.next())),
                '_' | '*' => _ = chars.next(),
                '0' | '#' | '?' | ',' | '.' => {
                    now.is_unusual |= !now.suffix.is_empty();
                    now.digits.push(c);
                }
                _ => {
                    now.is_percentage |= c == '%';
                    now.literal(&c.to_string());
                }
            }
        }
        sections.push(now);
        if sections.iter().any(|it| it.is_unusual) {
            let is_percentage = sections.iter().any(|it| it.is_percentage);
            return Self { is_percentage, ..Self::default() };
        }
        match sections.len() {
            2.. if value < 0.0 => Self { has_sign: true, ..sections.swap_remove(1) },
            3.. if value == 0.0 => sections.swap_remove(2),
            _ => sections.swap_remove(0),
        }
    }

    fn literal(&mut self, text: &str) {
        if self.digits.is_empty() { &mut self.prefix } else { &mut self.suffix }.push_str(text);
    }

    fn show(&self, value: f64) -> Option<String> {
        let (whole, fraction) = self.digits.split_once('.').unwrap_or((&self.digits, ""));
        if self.digits.is_empty() || whole.ends_with(',') || fraction.contains([',', '.']) {
            return None;
        }
        let zeros = |part: &str| part.matches('0').count();
        let shift = fraction.len() + if self.is_percentage { 2 } else { 0 };
        // Shifting the digits rounds 1.005 up, as a spreadsheet does. Multiplying would not.
        let units = format!("{}e{shift}", value.abs()).parse::<f64>().ok()?.round();
        let all = format!("{units:0width$}", width = fraction.len() + zeros(whole));
        let (before, after) = all.split_at(all.len() - fraction.len());
        let mut text =
            String::from(if value < 0.0 && units > 0.0 && !self.has_sign { "-" } else { "" });
        text += &self.prefix;
        for (at, digit) in before.char_indices() {
            let starts_group = at > 0 && (before.len() - at) % 3 == 0 && whole.contains(',');
            text.extend(starts_group.then_some(',').into_iter().chain([digit]));
        }
        let places = after.trim_end_matches('0').len().max(zeros(fraction));
        text.extend([if places > 0 { "." } else { "" }, &after[..places], &self.suffix]);
        units.is_finite().then_some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_shown_by_its_format() {
        for (value, code, wanted) in [
            (1066.0, "General", "1066"),
            (0.1 + 0.2, "", "0.3"),
            (7.0, "000", "007"),
            (1.005, "0.00", "1.01"),
            (0.5, "0.0#", "0.5"),
            (-1234567.0, "#,##0", "-1,234,567"),
            (-5.0, "0_);[Red]\\(0\\)", "(5)"),
            (3.0, "\"No. \"0", "No. 3"),
            (2.5, "0.00\\ [$€-407]", "2.50 €"),
            (0.255, "0.0%", "25.5%"),
            (0.07, "[>1]0;0%", "7%"),
            (1500.0, "0.00E+00", "1500"),
            (4.0, ";;;", "4"),
        ] {
            let (text, stored) = number(value, Look::Code(code));
            assert_eq!((text.as_str(), stored.is_none()), (wanted, wanted.contains('%')), "{code}");
        }
    }

    #[test]
    fn dates_and_times_are_written_as_in_iso_8601() {
        for (days, is_1904, wanted) in [
            (45_352.5, false, "2024-03-01T12:00:00"),
            (-23_374.0, false, "1836-01-01"),
            (-304_324.0, false, "1066-10-14"),
            (-1.0, true, "1903-12-31"),
            (0.5, false, "12:00:00"),
        ] {
            assert_eq!(
                moment(&ExcelDateTime::new(days, ExcelDateTimeType::DateTime, is_1904)),
                wanted
            );
        }
        assert_eq!(duration("PT12H30M00S").as_deref(), Some("12:30:00"));
    }

    #[test]
    fn only_noise_is_taken_off_a_stored_number() {
        let large = 9_007_199_254_740_991.0;
        for (value, wanted) in [(0.07 * 100.0, 7.0), (1.0 / 3.0, 1.0 / 3.0), (large, large)] {
            let (_, stored) = number(value, Look::Code("0\"%\""));
            assert!(matches!(stored, Some(Stored::Number(found)) if found == wanted), "{value}");
        }
    }
}
