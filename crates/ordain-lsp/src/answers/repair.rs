//! Finishes a half-typed line, so that the real parser and checker reach the cursor.

use std::ops::Range;

use ordain_syntax::{DECLARATION_WORDS, is_name_part};

use super::layout;
use crate::protocol::line_around;

/// Stands for the word at the cursor. It is no keyword, and is not near any real name.
pub const HOLE: &str = "__name_at_the_cursor__";

/// No line that a person types leaves more brackets open.
const MOST_CLOSERS: usize = 8;

pub struct Repaired {
    /// The whole file, with [`HOLE`] at the start of `word`.
    pub text: String,
    /// The bytes of the original that a completion replaces.
    pub word: Range<usize>,
    pub in_quotes: bool,
    /// The first word of the declaration, if the cursor is past it.
    pub declaration: String,
    /// Whether the word starts a statement, a field or a declaration.
    pub starts_item: bool,
    /// The text of its statement, field or declaration up to the word.
    pub head: String,
}

/// The lines from the last that plainly starts a declaration up to the next.
pub fn declaration_around(text: &str, at: usize) -> Range<usize> {
    let starts = |&line: &usize| {
        let word = text[line..].split(|c| !is_name_part(c)).next().unwrap_or_default();
        let rest = text[line + word.len()..].trim_start_matches(' ');
        DECLARATION_WORDS.contains(&word)
            && rest.starts_with(|c| is_name_part(c) || c == '"' || c == '{')
    };
    let start = text[..at].rmatch_indices('\n').map(|(end, _)| end + 1).find(starts);
    let end = text[at..].match_indices('\n').map(|(end, _)| at + end + 1).find(starts);
    start.unwrap_or(0)..end.unwrap_or(text.len())
}

/// What would close the brackets and texts that are open at the end of some code, outermost first,
/// each with the place of its opener. None inside a comment.
fn open_at_end(code: &str) -> Option<Vec<(usize, char)>> {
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

/// None where nothing is to be completed: in a comment or a number.
pub fn repair(text: &str, at: usize) -> Option<Repaired> {
    let (chunk, line) = (declaration_around(text, at), line_around(text, at));
    let open = open_at_end(&text[chunk.start..at])?;
    let (rest, quote) = (&text[at..line.end], open.last().filter(|(_, closer)| *closer == '"'));
    let word_end = at + rest.find(|c| !is_name_part(c)).unwrap_or(rest.len());
    let word = match quote {
        // After an odd number of quotes, the first closes this text.
        Some((quote, _)) if rest.matches('"').count() % 2 == 1 => {
            chunk.start + quote + 1..at + rest.find('"')?
        }
        Some((quote, _)) => chunk.start + quote + 1..word_end,
        None => text[..at].trim_end_matches(is_name_part).len()..word_end,
    };
    let (before, rest) = (&text[chunk.start..word.start], &text[word.end..line.end]);
    let number = text[line.start..word.end].rsplit(|c| !is_name_part(c) && c != '.').next()?;
    if quote.is_none() && number.starts_with(|c: char| c.is_ascii_digit()) && !number.contains("..")
    {
        return None;
    }
    let closers: String = open.iter().rev().take(MOST_CLOSERS).map(|&(_, closer)| closer).collect();
    let braces: String =
        rest.chars().take_while(|&c| c != '#').filter(|c| "{}".contains(*c)).collect();
    let endings = [rest, &braces].into_iter().flat_map(|rest| {
        let closed = (0..=closers.len()).map(|count| &closers[..count]);
        let tails = ["", " {}", " = 0", " changed {}"];
        closed.flat_map(move |closed| tails.map(|tail| format!("{closed}{tail}{rest}")))
    });
    let mut best = None;
    for ending in endings {
        let (layout, errors) =
            layout(&format!("{before}{HOLE}{ending}{}", &text[line.end..chunk.end]));
        // A block that is never closed does not keep the checker from the cursor.
        let places = errors.iter().filter_map(|error| error.range());
        let errors = places.filter(|bytes| before.get(bytes.clone()) != Some("{")).count();
        if best.as_ref().is_none_or(|&(fewest, _, _)| errors < fewest) {
            best = Some((errors, ending, layout));
        }
        if errors == 0 {
            break;
        }
    }
    let (_, ending, layout) = best?;
    let hole = before.len() as u32;
    let outermost = layout.items.iter().find(|item| (item.start..item.end).contains(&hole));
    let head = |start: Option<u32>| &before[start.unwrap_or(hole) as usize..];
    let mut words = head(outermost.map(|item| item.start)).split(|c| !is_name_part(c));
    let first = words.clone().next().unwrap_or_default();
    let inner = words.find(|word| !matches!(*word, "override" | "extend" | ""));
    Some(Repaired {
        text: format!("{}{HOLE}{ending}{}", &text[..word.start], &text[line.end..]),
        in_quotes: quote.is_some(),
        declaration: inner.unwrap_or(first).into(),
        starts_item: layout.starts_item(hole),
        head: head(layout.item_at(hole).map(|item| item.start)).into(),
        word,
    })
}
