//! Finds calls by their tokens, without parsing.

use crate::lexer::{Grammar, lex};
use crate::{Reporter, Source};

/// Returns whether a rules file has `name` followed by a bracket, outside comments.
pub fn calls(source: &Source, name: &str) -> bool {
    let tokens =
        lex(source.text(), 0, Grammar::RULES, &mut Reporter::new(vec![source.clone()])).tokens;
    let texts: Vec<_> = tokens.iter().map(|token| &source.text()[token.span.range()]).collect();
    texts.windows(2).any(|pair| pair == [name, "("])
}
