//! How names and texts are written, for tools that write them.

use crate::token::reserved;

/// Whether a character can be part of a name.
pub fn is_name_part(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}

/// Whether text can be written as a name.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c))
        && text.chars().all(is_name_part)
        && reserved(text).is_none()
}

/// The literal that stands for a text.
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
