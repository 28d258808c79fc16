//! Finishes a half-typed line, so that the real parser and checker reach the cursor.

use std::ops::Range;

use ordain_syntax::{Span, is_name_part};

use crate::answers::layout;
use crate::text::{declaration_around, line_around, open_at_end, starts_with_item, words};

/// The placeholder that replaces the word at the cursor. It is not a keyword, and resembles no real
/// name.
pub const HOLE: &str = "__name_at_the_cursor__";

/// What stands for the keyword of an item's block, which has none.
pub const ITEM: &str = "an item";

/// The most closing brackets that a repair adds. No realistic line leaves more open.
const MOST_CLOSERS: usize = 8;

pub struct Repaired {
    /// The whole file, with [`HOLE`] at the start of `word`.
    pub text: String,
    /// The bytes of the original that a completion replaces.
    pub word: Range<usize>,
    pub in_quotes: bool,
    /// The keyword of the enclosing declaration, such as `rule`. Empty if the cursor is not past
    /// it. Content counts as a `kind`, and its functions, effects, modifiers and titles count as
    /// declarations of their own.
    pub declaration: String,
    /// The byte offset at which the enclosing declaration starts.
    pub declaration_start: usize,
    /// Whether the cursor is in some content or in the block of an item.
    pub in_content: bool,
    /// Whether the enclosing declaration replaces one that `super` can call.
    pub has_super: bool,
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
    /// statement or a field, or only a path such as `Town["Lima"].` comes before it there.
    pub fn is_target(&self) -> bool {
        let mut depth = 0;
        let is_path = self.head.chars().all(|c| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            depth > 0 || is_name_part(c) || matches!(c, '.' | ']')
        });
        self.item_start() > self.declaration_start && is_path && depth == 0
    }

    /// Returns whether a value at the cursor must be a constant, as a field's default must.
    pub fn is_fixed(&self) -> bool {
        match self.declaration.as_str() {
            "const" | "global" | ITEM => true,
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
        let tails = ["", " {}", " = 0", " changed {}", "() {}", "() = 0", ": int"];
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
    let mut around = layout.items.iter().filter(|item| (item.start..item.end).contains(&hole));
    let head = |item: Option<&Span>| &before[item.map_or(hole, |item| item.start) as usize..];
    let (outer, member) = (head(around.next()), head(around.next()));
    let (word_of_outer, word_of_member) = (keyword(outer), keyword(member));
    let in_content = matches!(word_of_outer, "content" | ITEM);
    let is_logic = in_content
        && matches!(word_of_member, "fn" | "effect" | "modifier" | "title")
        && member.split_once(word_of_member).is_some_and(|(_, rest)| {
            rest.starts_with(' ') && !rest.trim_start().starts_with([':', '='])
        });
    let (declaration, written) = match word_of_outer {
        _ if is_logic => (word_of_member, member),
        "content" => ("kind", outer),
        word => (word, outer),
    };
    let is_override = |head| words(head).next() == Some("override");
    let is_changed = word_of_outer == ITEM || words(outer).next() == Some("extend");
    Some(Repaired {
        text: format!("{}{HOLE}{ending}{}", &text[..word.start], &text[line.end..]),
        in_quotes: quote.is_some(),
        declaration: declaration.into(),
        declaration_start: word.start - written.len(),
        in_content,
        has_super: match declaration {
            "fn" | "effect" if is_logic => is_changed,
            "kind" => is_override(member),
            _ => is_override(outer) && !in_content,
        },
        starts_item: layout.starts_item(hole),
        head: head(layout.item_at(hole).as_ref()).into(),
        word,
    })
}

/// Returns the word that says what `head` declares, past any `extend` or `override`.
fn keyword(head: &str) -> &str {
    let (mut rest, mut word) = (head, "");
    while let Some(next) = words(rest).next().filter(|next| rest.starts_with(next)) {
        word = if starts_with_item(rest) { ITEM } else { next };
        if !matches!(word, "override" | "extend") {
            break;
        }
        rest = rest[word.len()..].trim_start();
    }
    word
}
