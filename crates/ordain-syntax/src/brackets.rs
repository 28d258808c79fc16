//! Token passes that decide what braces and line breaks mean, before the parser runs.

use crate::token::{Tok, Token};

/// Marks the braces around the arms of each `match`. Such a brace is the first after the word
/// `match`, and its first line has a `=>`. No block starts that way, so `match` need not be
/// reserved.
pub fn mark_arms(text: &str, tokens: &mut [Token]) {
    // For each open brace: its token index, and whether it opens the arms of a `match`.
    let mut open = Vec::new();
    let mut waiting_matches = 0;
    for index in 0..tokens.len() {
        match tokens[index].kind {
            Tok::Name if &text[tokens[index].span.range()] == "match" => waiting_matches += 1,
            Tok::BraceOpen => {
                let opens_arms = waiting_matches > 0 && starts_with_arm(&tokens[index + 1..]);
                waiting_matches = if opens_arms { waiting_matches - 1 } else { 0 };
                open.push((index, opens_arms));
            }
            Tok::BraceClose => {
                if let Some((opener, true)) = open.pop() {
                    (tokens[opener].kind, tokens[index].kind) = (Tok::ArmsOpen, Tok::ArmsClose);
                }
            }
            _ => {}
        }
    }
}

fn starts_with_arm(tokens: &[Token]) -> bool {
    let mut previous = Tok::Comma;
    for token in tokens {
        match token.kind {
            Tok::Arrow => return true,
            // A list of patterns may go on in the next line.
            Tok::Newline if previous == Tok::Comma => {}
            Tok::Newline | Tok::Semicolon | Tok::BraceOpen | Tok::BraceClose => return false,
            Tok::Eq | Tok::If | Tok::Let | Tok::PlusEq | Tok::MinusEq => return false,
            kind => previous = kind,
        }
    }
    false
}

/// Drops the line breaks inside brackets, except those between the arms of a `match`. After an
/// unclosed bracket they are kept, so that the error is reported on its line and later lines still
/// parse.
pub fn join_bracketed_lines(tokens: Vec<Token>) -> Vec<Token> {
    let mut open: Vec<usize> = Vec::new();
    let mut is_paired = vec![false; tokens.len()];
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Tok::ParenOpen | Tok::SquareOpen | Tok::ArmsOpen => open.push(index),
            Tok::ParenClose | Tok::SquareClose => {
                if let Some(opener) = open.pop_if(|opener| tokens[*opener].kind != Tok::ArmsOpen) {
                    (is_paired[opener], is_paired[index]) = (true, true);
                }
            }
            Tok::ArmsClose => {
                let mut openers = std::iter::from_fn(|| open.pop());
                if let Some(opener) = openers.find(|&opener| tokens[opener].kind == Tok::ArmsOpen) {
                    (is_paired[opener], is_paired[index]) = (true, true);
                }
            }
            Tok::BraceOpen | Tok::BraceClose | Tok::Let | Tok::PlusEq | Tok::MinusEq => {
                open.clear()
            }
            _ => {}
        }
    }
    let mut around = Vec::new();
    let kept = tokens.into_iter().zip(is_paired).filter(|&(token, is_paired)| {
        match token.kind {
            Tok::ParenOpen | Tok::SquareOpen | Tok::ArmsOpen if is_paired => {
                around.push(token.kind)
            }
            _ if is_paired => drop(around.pop()),
            _ => {}
        }
        token.kind != Tok::Newline || matches!(around.last(), None | Some(Tok::ArmsOpen))
    });
    let mut kept: Vec<_> = kept.map(|(token, _)| token).collect();
    // A run of line breaks becomes one, so that looking past them takes constant time.
    kept.dedup_by(|a, b| a.kind == Tok::Newline && b.kind == Tok::Newline);
    kept
}
