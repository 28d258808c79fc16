//! The syntax of a cell that holds a list: how it is split into elements, and how one is written.

use std::borrow::Cow;
use std::ops::Range;

use ordain_syntax::is_space;

/// The word for an empty link among the elements, and for an empty list.
pub const NONE: &str = "none";

const SEPARATORS: [char; 2] = [';', '|'];
/// These separate elements only in a cell that has no [`SEPARATORS`].
const WEAK_SEPARATORS: [char; 2] = [',', '\n'];
const ANY_SEPARATORS: [char; 4] = [';', '|', ',', '\n'];
const BRACKETS: [(char, char); 2] = [('[', ']'), ('{', '}')];
const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('“', '”'), ('„', '“'), ('‘', '’')];

/// One element of a cell.
pub struct Piece<'a> {
    /// The bytes of the cell that the element takes, without padding but with any quotes.
    pub bytes: Range<usize>,
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

/// Splits a cell into its elements. Two separators in a row give an empty, unquoted piece.
pub fn split(cell: &str) -> Vec<Piece<'_>> {
    let bracketed = BRACKETS.iter().find_map(|&(open, close)| {
        cell.strip_prefix(open)?.strip_suffix(close)?;
        let pieces = split_within(cell, 1..cell.len() - 1);
        // In `[a]; [b]` the first bracket closes early, so the brackets belong to the elements.
        let bare = pieces.iter().filter(|piece| !piece.is_quoted);
        bare.flat_map(|piece| piece.text.chars()).try_fold(0_usize, |depth, c| {
            (depth + usize::from(c == open)).checked_sub(usize::from(c == close))
        })?;
        Some(pieces)
    });
    bracketed.unwrap_or_else(|| split_within(cell, 0..cell.len()))
}

fn split_within(cell: &str, bytes: Range<usize>) -> Vec<Piece<'_>> {
    let text = &cell[..bytes.end];
    let pieces = split_at(text, bytes.start, &ANY_SEPARATORS);
    let ends_strongly = |piece: &Piece| {
        text[piece.bytes.end..].trim_start_matches(is_space).starts_with(SEPARATORS)
    };
    if pieces.iter().any(ends_strongly) { split_at(text, bytes.start, &SEPARATORS) } else { pieces }
}

fn split_at<'a>(text: &'a str, mut at: usize, separators: &[char]) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    loop {
        let rest = text.get(at..).unwrap_or_default().trim_start_matches(is_space);
        if rest.is_empty() {
            return pieces;
        }
        let start = text.len() - rest.len();
        let quoted = unquote(rest, separators);
        let from = quoted.as_ref().map_or(0, |&(len, _)| len);
        let end = rest[from..].find(separators).map_or(rest.len(), |found| from + found);
        let written = rest[..end].trim_end_matches(is_space);
        pieces.push(Piece {
            bytes: start..start + written.len(),
            is_quoted: quoted.is_some(),
            text: quoted.map_or(written.into(), |(_, text)| text.into()),
        });
        at = start + end + 1;
    }
}

/// Reads the quoted element that `rest` starts with, and returns its written length and its text.
/// Returns `None` unless the quotes enclose a whole element, so `'t Zand` keeps its apostrophe.
fn unquote(rest: &str, separators: &[char]) -> Option<(usize, String)> {
    let &(open, close) = QUOTES.iter().find(|&&(open, _)| rest.starts_with(open))?;
    let (mut text, mut left) = (String::new(), &rest[open.len_utf8()..]);
    loop {
        let (piece, from_quote) = left.split_at(left.find([open, close])?);
        text += piece;
        left = from_quote.strip_prefix(close)?;
        let Some(after_pair) = left.strip_prefix(close) else { break };
        text.push(close);
        left = after_pair;
    }
    let next = left.trim_start_matches(|c| is_space(c) && !separators.contains(&c));
    (next.is_empty() || next.starts_with(separators)).then(|| (rest.len() - left.len(), text))
}

/// Appends a text as one element, in quotes unless it reads back the same without them.
pub fn push_text(cell: &mut String, text: &str) {
    let opens = |c| is_space(c) || QUOTES.iter().chain(&BRACKETS).any(|&(open, _)| open == c);
    let is_plain = !["", NONE].contains(&text)
        && !text.starts_with(opens)
        && !text.ends_with(is_space)
        && !text.contains(SEPARATORS)
        && !text.contains(WEAK_SEPARATORS);
    if is_plain {
        cell.push_str(text);
    } else {
        cell.extend(["\"", &text.replace('"', "\"\""), "\""]);
    }
}
