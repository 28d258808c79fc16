//! Reduces a rules file to what it means, for a digest that comments and layout do not change.

use crate::lexer::{Grammar, lex};
use crate::token::Tok;
use crate::{Layout, Reporter, Source};

/// Returns a file's tokens without their separators. A line break can decide what a token means, so
/// each has the roles that the parser gave it. The essences of files can be concatenated.
pub fn essence(source: &Source) -> Vec<u8> {
    let mut reporter = Reporter::new(vec![source.clone()]);
    let mut layout = Layout::of(0, &mut reporter);
    layout.operands.sort_unstable();
    layout.percentages.sort_unstable();
    let mut bytes = Vec::new();
    for token in lex(source.text(), 0, Grammar::RULES, &mut reporter).tokens {
        if matches!(token.kind, Tok::Newline | Tok::Semicolon | Tok::Comma | Tok::End) {
            continue;
        }
        let (text, at) = (&source.text()[token.span.range()], token.span.start);
        let roles = [
            layout.starts_item(at),
            layout.operands.binary_search(&at).is_ok(),
            layout.percentages.binary_search(&at).is_ok(),
        ];
        bytes.extend(roles.map(u8::from));
        bytes.extend((text.len() as u32).to_le_bytes());
        bytes.extend(text.as_bytes());
    }
    bytes
}
