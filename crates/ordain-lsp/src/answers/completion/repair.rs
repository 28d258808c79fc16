//! Finishes a half-typed line, so that the real parser and checker reach the cursor.

use std::ops::Range;

use ordain_syntax::is_name_part;

use crate::answers::layout;
use crate::text::{declaration_around, line_around, open_at_end};

/// The placeholder that replaces the word at the cursor. It is not a keyword, and resembles no real
/// name.
pub const HOLE: &str = "__name_at_the_cursor__";

/// The most closing brackets that a repair adds. No realistic line leaves more open.
const MOST_CLOSERS: usize = 8;

pub struct Repaired {
    /// The whole file, with [`HOLE`] at the start of `word`.
    pub text: String,
    /// The bytes of the original that a completion replaces.
    pub word: Range<usize>,
    pub in_quotes: bool,
    /// The keyword of the enclosing declaration, such as `rule`. Empty if the cursor is not past
    /// it.
    pub declaration: String,
    /// The byte offset at which the enclosing declaration starts.
    pub declaration_start: usize,
    /// Whether the word at the cursor starts a statement, a field or a declaration.
    pub starts_item: bool,
    /// The text from the start of the current statement, field or declaration up to the word at the
    /// cursor.
    pub head: String,
}

impl Repaired {
    /// Returns the byte offset at which the current statement, field or declaration starts.
    pub fn item_start(&self) -> usize {
        self.word.start - self.head.len()
    }

    /// Returns whether the word at the cursor could be the target of an assignment: it starts a
    /// statement or a field, or only a dotted path comes before it there.
    pub fn is_target(&self) -> bool {
        self.item_start() > self.declaration_start
            && self.head.chars().all(|c| is_name_part(c) || c == '.')
    }

    /// Returns whether a value at the cursor must be a constant, as a field's default must.
    pub fn is_fixed(&self) -> bool {
        match self.declaration.as_str() {
            "const" | "global" => true,
            "kind" => self.head.split('=').next().is_some_and(|field| field.contains(':')),
            "rule" => self.item_start() == self.declaration_start,
            _ => false,
        }
    }
}

/// Puts `HOLE` at byte `at`, and ends its line in the way that leaves the fewest syntax errors.
/// Returns `None` inside a comment or a number, where there is nothing to complete.
pub fn repair(text: &str, at: usize) -> Option<Repaired> {
    let (chunk, line) = (declaration_around(text, at), line_around(text, at));
    let open = open_at_end(&text[chunk.start..at])?;
    let (rest, quote) = (&text[at..line.end], open.last().filter(|(_, closer)| *closer == '"'));
    let word_end = at + rest.find(|c| !is_name_part(c)).unwrap_or(rest.len());
    let word = match quote {
        // With an odd number of quotes after the cursor, the first of them closes this string.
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
        let tails = ["", " {}", " = 0", " changed {}", "() {}", "() = 0"];
        closed.flat_map(move |closed| tails.map(|tail| format!("{closed}{tail}{rest}")))
    });
    let mut best = None;
    for ending in endings {
        let (layout, errors) =
            layout(&format!("{before}{HOLE}{ending}{}", &text[line.end..chunk.end]));
        // Do not count errors for unclosed blocks, since the checker reaches the cursor despite
        // them.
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
        declaration_start: word.start - head(outermost.map(|item| item.start)).len(),
        starts_item: layout.starts_item(hole),
        head: head(layout.item_at(hole).map(|item| item.start)).into(),
        word,
    })
}
