//! The lexical rules for whitespace, names and text literals.

use crate::token::reserved;

/// Returns whether `c` is whitespace. That includes the byte order mark and the zero-width space,
/// which often come with pasted text.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

pub fn is_name_start(c: char) -> bool {
    c == '_' || unicode_ident::is_xid_start(c)
}

/// Whether a character can be part of a name.
pub fn is_name_part(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}

/// Whether text can be written as a name.
pub fn is_name(text: &str) -> bool {
    text.starts_with(is_name_start) && text.chars().all(is_name_part) && reserved(text).is_none()
}

/// Returns `text` as a literal of the rules language, quoted and escaped.
pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        match c {
            '{' | '}' => literal.extend([c, c]),
            '"' | '\\' => literal.extend(['\\', c]),
            '\n' => literal += "\\n",
            '\t' => literal += "\\t",
            _ => literal.push(c),
        }
    }
    literal + "\""
}
