//! Finds `# allow(code)` comments and what they cover.

use crate::Span;
use crate::ast::{Allow, Name};
use crate::lexer::Lexed;
use crate::token::{Tok, Token};

pub fn find(text: &str, lexed: &Lexed) -> Vec<Allow> {
    let mut allows = Vec::new();
    let mut lines = None;
    for &comment in &lexed.comments {
        let body = text[comment.range()].trim_start_matches(['#', '/']).trim_start();
        let Some((codes, _)) = body.strip_prefix("allow(").and_then(|rest| rest.split_once(')'))
        else {
            continue;
        };
        // A comment belongs to the line that it ends, or else to the next one.
        let lines = lines.get_or_insert_with(|| code_lines(text, &lexed.tokens));
        let line = lines.partition_point(|line| line.ends_at <= comment.start);
        let covers = lines.get(line).map_or(comment, |line| line.with_blocks);
        let codes = codes.split(',').map(|code| Name { text: code.trim().into(), span: comment });
        allows.extend(codes.map(|code| Allow { code, covers }));
    }
    allows
}

struct Line {
    ends_at: u32,
    /// The span of the line, its statement's continuation lines, and the blocks that they open.
    with_blocks: Span,
    /// The index of the earlier line whose statement this line continues.
    continues: Option<usize>,
}

fn code_lines(text: &str, tokens: &[Token]) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let (mut openers, mut last_closed, mut is_unfinished) = (Vec::new(), None, false);
    let ends = |token: &Token| matches!(token.kind, Tok::Newline | Tok::End);
    for line in tokens.split_inclusive(ends).filter(|line| line.len() > 1) {
        let (span, this) = (line[0].span.to(line[line.len() - 1].span), lines.len());
        let continues = this.checked_sub(1).filter(|_| is_unfinished || carries_on(text, line));
        lines.push(Line { ends_at: span.end, with_blocks: span, continues });
        for (at, token) in line.iter().enumerate() {
            match token.kind {
                Tok::BraceOpen | Tok::ArmsOpen => openers.push(this),
                Tok::BraceClose | Tok::ArmsClose => {
                    last_closed = openers.pop();
                    last_closed.iter().for_each(|&opener| lines[opener].with_blocks.end = span.end);
                }
                // The `else` of an arm continues nothing.
                Tok::Else if line.get(at + 1).is_some_and(|next| next.kind == Tok::Arrow) => {}
                Tok::Else if last_closed != Some(this) => lines[this].continues = last_closed,
                _ => {}
            }
        }
        is_unfinished = needs_operand(line[line.len() - 2].kind);
    }
    for this in (0..lines.len()).rev() {
        if let Some(earlier) = lines[this].continues {
            lines[earlier].with_blocks.end =
                lines[earlier].with_blocks.end.max(lines[this].with_blocks.end);
        }
    }
    lines
}

/// Returns whether a line continues the previous one, by starting with `{` or a scope's clause.
fn carries_on(text: &str, line: &[Token]) -> bool {
    let is_clause =
        matches!(&text[line[0].span.range()], "as" | "by" | "where" | "order" | "limit" | "one");
    matches!(line[0].kind, Tok::BraceOpen | Tok::ArmsOpen)
        || (is_clause && !needs_operand(line[1].kind))
}

fn needs_operand(kind: Tok) -> bool {
    use Tok::*;
    matches!(kind, And | Or | Xor | In | Plus | Minus | Star | Slash | Caret)
        || matches!(kind, EqEq | NotEq | Less | LessEq | Greater | GreaterEq)
        || matches!(kind, Eq | PlusEq | MinusEq | StarEq | SlashEq)
}
