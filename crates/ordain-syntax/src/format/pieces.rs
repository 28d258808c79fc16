//! Splits a file without syntax errors into the units that the formatter positions: tokens, whole
//! text literals and comments.

use crate::lexer::{Grammar, lex};
use crate::token::Tok;
use crate::{Layout, Reporter};

pub struct Piece<'a> {
    /// The token kind, or `None` for a comment. A whole text literal, with its interpolations, is
    /// one `TextOpen`.
    pub kind: Option<Tok>,
    pub text: &'a str,
    /// The number of line breaks before this piece.
    pub breaks: usize,
    pub starts_item: bool,
    pub starts_operand: bool,
    pub is_percentage: bool,
}

impl Piece<'_> {
    pub fn opens(&self) -> bool {
        matches!(self.kind, Some(Tok::BraceOpen | Tok::ParenOpen | Tok::SquareOpen))
    }

    pub fn closes(&self) -> bool {
        matches!(self.kind, Some(Tok::BraceClose | Tok::ParenClose | Tok::SquareClose))
    }
}

pub fn cut<'a>(text: &'a str, layout: &Layout, reporter: &mut Reporter) -> Vec<Piece<'a>> {
    let lexed = lex(text, 0, Grammar::RULES, reporter);
    let mut spans: Vec<_> = lexed.comments.iter().map(|&comment| (comment, None)).collect();
    let mut open_texts = 0;
    for token in lexed.tokens {
        match spans.last_mut() {
            Some((whole, _)) if open_texts > 0 => whole.end = token.span.end,
            _ if matches!(token.kind, Tok::Newline | Tok::End) => {}
            _ => spans.push((token.span, Some(as_laid_out(token.kind)))),
        }
        open_texts += usize::from(token.kind == Tok::TextOpen);
        open_texts -= usize::from(token.kind == Tok::TextClose);
    }
    spans.sort_by_key(|(span, _)| span.start);
    let mut end = 0;
    let pieces = spans.into_iter().map(|(span, kind)| {
        let gap = &text[std::mem::replace(&mut end, span.end as usize)..span.start as usize];
        Piece {
            kind,
            text: &text[span.range()],
            breaks: gap.matches(['\n', '\r']).count() - gap.matches("\r\n").count(),
            starts_item: layout.starts_item(span.start),
            starts_operand: layout.operands.binary_search(&span.start).is_ok(),
            is_percentage: layout.percentages.binary_search(&span.start).is_ok(),
        }
    });
    pieces.collect()
}

/// Maps the braces of a `match` to block braces, as arms are laid out like statements.
fn as_laid_out(kind: Tok) -> Tok {
    match kind {
        Tok::ArmsOpen => Tok::BraceOpen,
        Tok::ArmsClose => Tok::BraceClose,
        other => other,
    }
}
