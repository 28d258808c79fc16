//! Parses TOML, and reports one error for each statement that has a syntax error.

use std::ops::Range;

use ordain::hints::{LONE_CR_HINT, pasted_hint};
use ordain::{Diagnostic, Error, Source};
use toml::de::DeTable;

/// The most syntax errors to report. A file that has more is probably not TOML at all.
const MOST_SLIPS: usize = 20;

pub(super) fn parse(source: &Source) -> Result<DeTable<'_>, Error> {
    let text = source.text();
    let whole = match DeTable::parse(text) {
        Ok(table) => return Ok(table.into_inner()),
        Err(error) => error,
    };
    // An unclosed bracket makes the whole rest of the file look wrong. Parsing each statement
    // separately confines the error to its own statement.
    let alone = |statement: Range<usize>| {
        let error = DeTable::parse(text[statement.clone()].trim_ascii_end()).err()?;
        Some(slip(source, statement.start, &error))
    };
    let slips: Vec<_> = statements(text).into_iter().filter_map(alone).take(MOST_SLIPS).collect();
    Err(if slips.is_empty() { slip(source, 0, &whole).into() } else { slips.into() })
}

/// Splits the text into statements, as byte ranges. Each header or setting starts a statement,
/// unless it is inside a multi-line string or is indented under another setting.
fn statements(text: &str) -> Vec<Range<usize>> {
    let (mut starts, mut at, mut indent, mut open_quotes) = (vec![0], 0, usize::MAX, None);
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start();
        let (depth, is_header) = (line.len() - rest.len(), rest.starts_with('['));
        let word = rest.trim_start_matches('[');
        let after = word.trim_start_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
        let is_start =
            after.len() < word.len() && (is_header || after.trim_start().starts_with('='));
        if is_start && open_quotes.is_none() && depth <= indent {
            starts.push(at);
            indent = if is_header { usize::MAX } else { depth };
        }
        for quotes in ["\"\"\"", "'''"] {
            let is_comment = open_quotes.is_none() && rest.starts_with('#');
            let is_odd = line.matches(quotes).count() % 2 == 1;
            if is_odd && !is_comment && open_quotes.is_none_or(|open| open == quotes) {
                open_quotes = open_quotes.xor(Some(quotes));
            }
        }
        at += line.len();
    }
    starts.push(text.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Converts a TOML error to a diagnostic with a hint. The error's span is relative to byte `start`.
fn slip(source: &Source, start: usize, error: &toml::de::Error) -> Diagnostic {
    let (text, span) = (source.text(), error.span().unwrap_or(0..0));
    let at = text.floor_char_boundary(start + span.start);
    let line = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let line = text[line..].lines().next().unwrap_or_default();
    let slip = Diagnostic::error("bad-model", error.message()).at(source, at..start + span.end);
    if let Some(hint) = pasted_hint(line) {
        slip.with_hint(hint)
    } else if line.contains('\r') {
        slip.with_hint(LONE_CR_HINT)
    } else if error.message().starts_with("unclosed") && text[start..at].contains('\n') {
        slip.with_related(source, start..start + 1, "it is opened in this statement")
    } else {
        slip.with_hint("a line reads `setting = 12` or `setting = \"a formula\"`; text of several lines needs `\"\"\"`")
    }
}
