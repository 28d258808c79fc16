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
        let lines = lines.get_or_insert_with(|| code_lines(&lexed.tokens));
        let line = lines.partition_point(|line| line.ends_at < comment.start);
        let covers = lines.get(line).map_or(comment, |line| line.with_blocks);
        let codes = codes.split(',').map(|code| Name { text: code.trim().into(), span: comment });
        allows.extend(codes.map(|code| Allow { code, covers }));
    }
    allows
}

struct Line {
    ends_at: u32,
    /// The line, and the blocks that it opens.
    with_blocks: Span,
}

fn code_lines(tokens: &[Token]) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut openers = Vec::new();
    let ends = |token: &Token| matches!(token.kind, Tok::Newline | Tok::End);
    for line in tokens.split_inclusive(ends).filter(|line| line.len() > 1) {
        let (span, this) = (line[0].span.to(line[line.len() - 1].span), lines.len());
        lines.push(Line { ends_at: span.end, with_blocks: span });
        for token in line {
            if token.kind == Tok::BraceOpen {
                openers.push(this);
            } else if token.kind == Tok::BraceClose
                && let Some(opener) = openers.pop()
            {
                lines[opener].with_blocks.end = span.end;
            }
        }
    }
    lines
}
