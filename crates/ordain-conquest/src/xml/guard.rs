//! Rejects XML that would cost the parser too much time or memory. The parser compares all
//! attributes of a tag pairwise, copies each tag's namespaces into its children, and expands
//! entities.

use ordain::{Diagnostic, Source};

use crate::limits::MOST_BYTES;

/// The most attributes in a tag, and the most entities in a file. The parser searches both
/// linearly.
const MOST_LISTED: usize = 64;

/// The most namespace prefixes that a file may declare. The map format itself needs none.
const MOST_PREFIXES: usize = 16;

pub fn check(source: &Source) -> Result<(), Diagnostic> {
    let text = source.text();
    let (mut at, mut entities, mut prefixes) = (0, 0, 0);
    while let Some(offset) = text[at..].find('<') {
        let (start, rest) = (at + offset, &text[at + offset..]);
        let refuse = |code, message: String, length: usize| {
            Err(Diagnostic::error(code, message).at(source, start..start + length))
        };
        let skipped = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
        if let Some((open, close)) = skipped.iter().find(|(open, _)| rest.starts_with(open)) {
            at = rest[open.len()..].find(close).map_or(text.len(), |end| start + open.len() + end);
            continue;
        }
        let (tag, values) = tag_at(rest);
        at = start + tag.len();
        if tag.starts_with("<!ENTITY") {
            entities += 1;
            if let Some(why) = entity_flaw(tag, entities, text) {
                return refuse("entity", format!("this entity {why}"), tag.len());
            }
        }
        prefixes += tag.matches("xmlns:").count();
        if prefixes > MOST_PREFIXES {
            return refuse(
                "limit",
                format!("this file declares over {MOST_PREFIXES} namespaces"),
                1,
            );
        }
        if values > MOST_LISTED {
            return refuse("limit", format!("this tag has over {MOST_LISTED} attributes"), 1);
        }
    }
    Ok(())
}

/// Returns the tag that `text` starts with, and the number of quoted values in it.
fn tag_at(text: &str) -> (&str, usize) {
    // The XML parser skips these declarations up to the first `>`, even one inside quotes.
    let has_values =
        !["<!ELEMENT", "<!ATTLIST", "<!NOTATION"].iter().any(|it| text.starts_with(it));
    let (mut quote, mut values) = (None, 0);
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match (quote, byte) {
            (None, b'"' | b'\'') if has_values => (quote, values) = (Some(byte), values + 1),
            (None, b'>') => return (&text[..=at], values),
            (None, b'<') if has_values => return (&text[..at], values),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    (text, values)
}

/// Returns why an entity declaration is rejected, or `None` if it is short plain text that is safe
/// to expand. `ordinal` counts the file's entities from 1.
fn entity_flaw(declaration: &str, ordinal: usize, file: &str) -> Option<String> {
    let (head, value) = declaration.split_once(['"', '\''])?;
    let is_character = |rest: &str| {
        ["#", "amp;", "lt;", "gt;", "quot;", "apos;"].iter().any(|name| rest.starts_with(name))
    };
    if head.split_whitespace().skip(2).any(|word| word == "SYSTEM" || word == "PUBLIC") {
        Some("is external, and external entities are never read".into())
    } else if value.contains('<') || !value.split('&').skip(1).all(is_character) {
        Some("holds tags or other entities, which could expand without bound".into())
    } else if ordinal > MOST_LISTED {
        Some(format!("passes the limit of {MOST_LISTED} in a file"))
    } else if file.matches('&').count().saturating_mul(value.len()) > MOST_BYTES {
        Some(format!("could expand to more than {} MiB", MOST_BYTES >> 20))
    } else {
        None
    }
}
