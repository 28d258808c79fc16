//! The formatter. It changes only the space between tokens and never joins or splits lines, so
//! neither the meaning nor what a comment covers can change.

mod indent;
mod pieces;
mod spacing;

use unicode_width::UnicodeWidthStr;

use self::indent::Indenter;
use self::pieces::Piece;
use crate::token::Tok;
use crate::{Diagnostic, Layout, Reporter, Source};

const INDENT: &str = "  ";

/// The spaces between the longest commented line in a run and the run's aligned trailing comments.
const COMMENT_GAP: usize = 3;

/// Formats a rules file in the standard style, or returns its syntax errors.
pub fn format(source: &Source) -> Result<String, Vec<Diagnostic>> {
    let mut reporter = Reporter::new(vec![source.clone()]);
    let layout = Layout::of(0, &mut reporter);
    if reporter.errors() > 0 {
        return Err(reporter.finish());
    }
    let text = source.text();
    let pieces = pieces::cut(text, &layout, &mut reporter);
    let is_crlf = text.find('\n').is_some_and(|at| text[..at].ends_with('\r'));
    Ok(write(&lines(&pieces), if is_crlf { "\r\n" } else { "\n" }))
}

struct Line<'a> {
    follows_blank: bool,
    indent: usize,
    code: String,
    comment: Option<&'a str>,
}

fn lines<'a>(pieces: &[Piece<'a>]) -> Vec<Line<'a>> {
    let (mut lines, mut indenter) = (Vec::<Line>::new(), Indenter::default());
    let mut may_be_blank = false;
    // A comment on its own line takes the indent of the next line of code. `placed` counts the
    // lines whose indent is already known.
    let mut placed = 0;
    for line in pieces.chunk_by(|_, next| next.breaks == 0) {
        let (code, comment) = match line {
            [code @ .., Piece { kind: None, text, .. }] => (code, Some(text.trim_end())),
            _ => (line, None),
        };
        let follows_blank = may_be_blank && line[0].breaks > 1 && !line[0].closes();
        may_be_blank = !code.last().is_some_and(Piece::opens);
        lines.push(Line { follows_blank, indent: 0, code: spacing::join(code), comment });
        if let [first, ..] = code {
            let inner = indenter.inner();
            let indent = indenter.place(code);
            let (waiting, last) = (placed, lines.len() - 1);
            let is_above_end = first.closes() || first.kind == Some(Tok::Else);
            for comment in &mut lines[waiting..last] {
                comment.indent = if is_above_end { inner } else { indent };
            }
            (lines[last].indent, placed) = (indent, lines.len());
        }
    }
    lines
}

fn write(lines: &[Line], ending: &str) -> String {
    let mut out = String::new();
    for run in lines.chunk_by(|line, next| line.indent == next.indent && !next.follows_blank) {
        let commented = run.iter().filter(|line| line.comment.is_some());
        let column = commented.map(|line| line.code.width()).max().unwrap_or(0) + COMMENT_GAP;
        for line in run {
            if line.follows_blank {
                out += ending;
            }
            out.extend(std::iter::repeat_n(INDENT, line.indent));
            out += &line.code;
            if let Some(comment) = line.comment {
                let gap = if line.code.is_empty() { 0 } else { column - line.code.width() };
                out.extend(std::iter::repeat_n(' ', gap));
                out += comment;
            }
            out += ending;
        }
    }
    out
}
