//! Parses one cell as a number, as far as that is possible without looking at other cells.

/// A decimal mark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    fn of(c: char) -> Option<Self> {
        match c {
            '.' => Some(Self::Point),
            ',' => Some(Self::Comma),
            _ => None,
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Comma => "comma",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Reading {
    /// A number that does not depend on the decimal mark, such as `12` or `1 200`.
    Plain(f64),
    /// A number that is valid only with this decimal mark. `1,5` and `1.200.000` both need a comma.
    Marked(f64, Mark),
    /// An ambiguous number such as `1.234`. It has this value if the mark is the decimal mark, and
    /// a thousand times this value if the mark separates thousands.
    Either(f64, Mark),
}

impl Reading {
    /// Returns the value, treating an ambiguous mark as the decimal mark.
    #[inline(always)]
    pub fn value(self) -> f64 {
        let (Self::Plain(value) | Self::Marked(value, _) | Self::Either(value, _)) = self;
        value
    }
}

/// An integer of this many digits is exact in an `f64`, so dividing it by a power of ten rounds
/// correctly.
const EXACT_DIGITS: usize = 15;

const POWERS_OF_TEN: [f64; EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

const MINUS_SIGNS: [char; 3] = ['-', '\u{2212}', '\u{2013}'];

/// Thousands separators that are never a decimal mark.
const GROUP_GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Reads a finite number. `buffer` is scratch space.
#[inline(always)]
pub fn read(text: &str, buffer: &mut String) -> Option<Reading> {
    read_simple(text).or_else(|| read_any(text, buffer))
}

/// The value of a [`Reading::Either`] whose mark turned out to separate thousands.
pub fn as_grouped(decimal: f64) -> f64 {
    (decimal * 1000.0).round()
}

pub fn shows_decimal_comma(text: &str) -> bool {
    text.contains([',', '.'])
        && matches!(read(text, &mut String::new()), Some(Reading::Marked(_, Mark::Comma)))
}

/// The fast path. Parses a short number with at most a minus and one decimal mark, or a long number
/// in Rust's own syntax. Returns `None` for anything else.
#[inline(always)]
fn read_simple(text: &str) -> Option<Reading> {
    let negative = text.starts_with('-');
    let bytes = &text.as_bytes()[usize::from(negative)..];
    if bytes.is_empty() {
        return None;
    }
    if bytes.len() > EXACT_DIGITS {
        let value = text.parse().ok().filter(|value: &f64| value.is_finite())?;
        return Some(if bytes.contains(&b'.') {
            Reading::Marked(value, Mark::Point)
        } else {
            Reading::Plain(value)
        });
    }
    let (mut digits, mut mark_at) = (0, None);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            b'.' | b',' if mark_at.is_none() && at > 0 => mark_at = Some(at),
            _ => return None,
        }
    }
    let signed = if negative { -(digits as f64) } else { digits as f64 };
    let Some(at) = mark_at else { return Some(Reading::Plain(signed)) };
    let (whole, places) = (&bytes[..at], bytes.len() - at - 1);
    let (value, mark) = (signed / POWERS_OF_TEN[places], Mark::of(bytes[at].into())?);
    Some(if places == 3 && is_first_group(whole) {
        Reading::Either(value, mark)
    } else {
        Reading::Marked(value, mark)
    })
}

fn read_any(text: &str, buffer: &mut String) -> Option<Reading> {
    buffer.clear();
    let unsigned = copy_sign(text, buffer);
    let (body, exponent) = match unsigned.bytes().position(|byte| matches!(byte, b'e' | b'E')) {
        Some(at) => (&unsigned[..at], Some(&unsigned[at + 1..])),
        None => (unsigned, None),
    };
    // The last separator is the decimal mark if it is a point or a comma that occurs only once.
    let last = body.char_indices().rfind(|(_, c)| !c.is_ascii_digit());
    let decimal = last.filter(|&(at, c)| Mark::of(c).is_some() && !body[..at].contains(c));
    let (whole, fraction) = decimal.map_or((body, ""), |(at, _)| (&body[..at], &body[at + 1..]));
    let separator = whole.chars().find(|c| !c.is_ascii_digit());
    match separator {
        None => buffer.push_str(whole),
        Some(separator) if is_grouped(whole, separator) => {
            buffer.extend(whole.chars().filter(char::is_ascii_digit));
        }
        Some(_) => return None,
    }
    buffer.push('.');
    buffer.push_str(fraction);
    if let Some(exponent) = exponent {
        buffer.push('e');
        let digits = copy_sign(exponent, buffer);
        buffer.push_str(digits);
    }
    let value = buffer.parse().ok().filter(|value: &f64| value.is_finite())?;
    let could_group = separator.is_none()
        && exponent.is_none()
        && fraction.len() == 3
        && is_first_group(whole.as_bytes());
    Some(match (decimal.and_then(|(_, c)| Mark::of(c)), separator.and_then(Mark::of)) {
        (Some(mark), _) if could_group => Reading::Either(value, mark),
        (Some(mark), _) => Reading::Marked(value, mark),
        (None, Some(thousands)) => Reading::Marked(value, thousands.other()),
        (None, None) => Reading::Plain(value),
    })
}

/// Moves a leading sign to `buffer`, and returns the rest.
fn copy_sign<'a>(text: &'a str, buffer: &mut String) -> &'a str {
    if let Some(rest) = text.strip_prefix(MINUS_SIGNS) {
        buffer.push('-');
        return rest;
    }
    text.strip_prefix('+').map_or(text, |rest| {
        buffer.push('+');
        rest
    })
}

fn is_first_group(digits: &[u8]) -> bool {
    (1..=3).contains(&digits.len()) && digits[0] != b'0'
}

/// Whether `whole` is in groups of three, or in the Indian manner of `12,34,567`.
fn is_grouped(whole: &str, separator: char) -> bool {
    let Some((first, rest)) = whole.split_once(separator) else { return false };
    let mut sizes = rest.rsplit(separator).map(str::len);
    (Mark::of(separator).is_some() || GROUP_GAPS.contains(&separator))
        && whole.chars().all(|c| c.is_ascii_digit() || c == separator)
        && is_first_group(first.as_bytes())
        && sizes.next() == Some(3)
        && (sizes.clone().all(|size| size == 3)
            || (separator == ',' && first.len() <= 2 && sizes.all(|size| size == 2)))
}

/// Returns a hint on how to fix a cell that is not a number.
pub fn advice(text: &str) -> String {
    let points = read(text.trim_matches(['%', ' ', '\u{a0}', '\u{202f}']), &mut String::new());
    match points.filter(|_| text.contains('%')) {
        Some(points) => percentage_advice(points.value()),
        None => general_advice(text).into(),
    }
}

/// Returns the hint for a cell such as `25%`. The rules may expect either `25` or `0.25`, so the
/// hint names both.
fn percentage_advice(points: f64) -> String {
    // Shifting the decimal point is exact. Dividing by 100 would turn 1.1 into
    // 0.011000000000000001.
    let fraction = format!("{points}e-2").parse().unwrap_or(points / 100.0);
    format!(
        "write `{points}` if the rules put `%` after this field, or `{fraction}` if they multiply by it"
    )
}

fn general_advice(text: &str) -> &'static str {
    let is_separator = |c| Mark::of(c).is_some() || GROUP_GAPS.contains(&c);
    let unsigned = text.strip_prefix('+').or(text.strip_prefix(MINUS_SIGNS)).unwrap_or(text);
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    if text.starts_with('#') {
        "a formula in the spreadsheet failed; mend it there, and save the table again"
    } else if text.starts_with('=') {
        "a cell holds a value, not a formula; write the result"
    } else if text.contains('%') {
        "write a percentage as a plain number"
    } else if text.contains(|c| matches!(c, '$' | '¢'..='¥' | '₠'..='⃀')) {
        "remove the currency sign"
    } else if unsigned == "∞" || text.parse::<f64>().is_ok() {
        "a number must be finite, and within ±1.79e308"
    } else if has_digit && (text.starts_with('(') || text.ends_with(MINUS_SIGNS)) {
        "write a negative number with a minus before it"
    } else if has_digit && unsigned.chars().all(|c| c.is_ascii_digit() || is_separator(c)) {
        "a number has one decimal mark at most, and its thousands come in groups of three digits"
    } else {
        "write a number such as `1250` or `-0.5`, or leave the cell empty"
    }
}
