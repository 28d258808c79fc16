//! Scans source text without parsing it, so these functions also work on broken code.

use std::ops::Range;

use ordain_syntax::{DECLARATION_WORDS, STATEMENT_WORDS, is_name, is_name_part};

/// Returns the byte range of the line that contains byte `at`, without its line ending.
pub fn line_around(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind(['\n', '\r']).map_or(0, |before| before + 1);
    start..text[at..].find(['\n', '\r']).map_or(text.len(), |length| at + length)
}

/// Returns the lengths in bytes of the common prefix and the common suffix, which do not overlap.
pub fn common_ends(a: &str, b: &str) -> (usize, usize) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
    }
    let head = shared(a.chars().zip(b.chars()));
    (head, shared(a[head..].chars().rev().zip(b[head..].chars().rev())))
}

/// Returns the byte offset of each whole-word occurrence of `word`.
pub fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    text.match_indices(word).map(|(at, _)| at).filter(|&at| {
        !text[..at].ends_with(is_name_part) && !text[at + word.len()..].starts_with(is_name_part)
    })
}

pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(|c| !is_name_part(c)).filter(|word| !word.is_empty())
}

/// Returns the byte range of the declaration around byte `at`. As a heuristic, a declaration starts
/// at each unindented line that begins with a declaration keyword or the head of an item.
pub fn declaration_around(text: &str, at: usize) -> Range<usize> {
    let starts = |&line: &usize| {
        let word = text[line..].split(|c| !is_name_part(c)).next().unwrap_or_default();
        let rest = text[line + word.len()..].trim_start_matches(' ');
        starts_with_item(&text[line..])
            || (DECLARATION_WORDS.contains(&word)
                && rest.starts_with(|c| is_name_part(c) || c == '"' || c == '{'))
    };
    let start = text[..at].rmatch_indices('\n').map(|(end, _)| end + 1).find(starts);
    let end = text[at..].match_indices('\n').map(|(end, _)| at + end + 1).find(starts);
    start.unwrap_or(0)..end.unwrap_or(text.len())
}

/// Returns whether `code` starts as the block of an item does: `Building "`.
pub fn starts_with_item(code: &str) -> bool {
    let rest = code.trim_start_matches(is_name_part);
    let word = &code[..code.len() - rest.len()];
    let takes_text = [&DECLARATION_WORDS[..], &STATEMENT_WORDS, &["title", "require", "match"]];
    is_name(word)
        && rest.trim_start_matches(' ').starts_with('"')
        && !takes_text.iter().any(|words| words.contains(&word))
}

/// Returns the brackets and strings that are still open at the end of `code`, outermost first, as
/// `(offset of the opener, closing character)`. The braces of blocks are not included. Returns
/// `None` if `code` ends inside a comment.
pub fn open_at_end(code: &str) -> Option<Vec<(usize, char)>> {
    let (mut open, mut chars) = (Vec::<(usize, char)>::new(), code.char_indices().peekable());
    while let Some((at, c)) = chars.next() {
        let innermost = open.last().map(|&(_, closer)| closer);
        match (innermost == Some('"'), c) {
            (_, '\n' | '\r') => open
                .truncate(open.iter().position(|&(_, closer)| closer == '"').unwrap_or(open.len())),
            (true, '\\') => drop(chars.next()),
            (true, '{') if chars.next_if(|&(_, next)| next == '{').is_none() => {
                open.push((at, '}'))
            }
            _ if innermost == Some(c) => drop(open.pop()),
            (true, _) => {}
            (_, '"') => open.push((at, '"')),
            (_, '(') => open.push((at, ')')),
            (_, '[') => open.push((at, ']')),
            (_, '{' | '}') => open.clear(),
            (_, '#') => drop(chars.find(|&(_, next)| next == '\n' || next == '\r')?),
            _ => {}
        }
    }
    Some(open)
}
