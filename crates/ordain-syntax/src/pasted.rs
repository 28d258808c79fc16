//! Hints about the invisible or look-alike characters that come with text pasted from word
//! processors and web pages.

pub const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];
const HARD_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// The hint for a file whose lines end in a carriage return alone, in a format that forbids it.
pub const LONE_CR_HINT: &str = "these lines end in a lone CR; save the file with LF or CRLF";

/// The hint for a syntax error in `text`, if pasting explains it: the text starts with a Markdown
/// fence, or holds curly quotes or non-breaking spaces.
pub fn pasted_hint(text: &str) -> Option<&'static str> {
    if text.starts_with('`') {
        Some("remove the Markdown fence around the text")
    } else if text.contains(CURLY_QUOTES) || text.contains(HARD_SPACES) {
        Some("type straight quotes and plain spaces: these come from a word processor")
    } else {
        None
    }
}

/// Returns a hint if two names differ by an invisible or look-alike character, such as a
/// non-breaking space.
pub fn disguise_hint(written: &str, known: &str) -> Option<String> {
    [(written, known, "this one"), (known, written, "that one")].into_iter().find_map(
        |(name, other, which)| {
            let mut disguised = name.chars().filter_map(|c| Some((c, disguise(c)?)));
            let (c, what) = disguised.find(|&(c, _)| !other.contains(c))?;
            Some(format!("{which} has {what} (U+{:04X}), and the other has not", u32::from(c)))
        },
    )
}

fn disguise(c: char) -> Option<&'static str> {
    Some(match c {
        _ if HARD_SPACES.contains(&c) => "a non-breaking space",
        _ if CURLY_QUOTES.contains(&c) => "a curly quote",
        '\u{2010}'..='\u{2015}' => "a typographic dash",
        '\u{300}'..='\u{36f}' => "an accent as a character of its own",
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => "an invisible character",
        _ => return None,
    })
}

/// Normalises a name for loose comparison: lowercases it, and removes spaces, underscores, dashes,
/// quotes, combining accents and invisible characters.
pub fn bare_spelling(name: &str) -> String {
    let is_kept = |&c: &char| !matches!(c, ' ' | '_' | '-' | '\'' | '"') && disguise(c).is_none();
    name.to_lowercase().chars().filter(is_kept).collect()
}
