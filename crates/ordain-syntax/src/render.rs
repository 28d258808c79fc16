//! Draws a diagnostic for a terminal.

use std::borrow::Cow;
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::Diagnostic;
use crate::diagnostic::Place;

/// An excerpt keeps this many bytes on each side of its mark, so a huge line gives a short error.
const CONTEXT: usize = 100;

/// Messages quote users' text, which may be of any length.
const LONGEST_MESSAGE: usize = 1000;

impl Diagnostic {
    /// The message, the excerpt and the hints, with terminal colours if `colour` is set.
    pub fn render(&self, colour: bool) -> String {
        let parts = &self.0;
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group =
            Group::with_title(level.primary_title(short(&parts.message)).id(parts.code));
        if let Some(place) = &parts.place {
            group = excerpt(group, place, |range| AnnotationKind::Primary.span(range));
        } else if let Some(file) = &parts.file {
            group = group.element(Origin::path(printable(file)));
        }
        for (place, label) in &parts.related {
            group = excerpt(group, place, |range| {
                AnnotationKind::Context.span(range).label(short(label))
            });
        }
        for hint in &parts.hints {
            group = group.element(Level::HELP.message(short(hint)));
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

fn excerpt<'a>(
    group: Group<'a>,
    place: &'a Place,
    mark: impl FnOnce(Range<usize>) -> Annotation<'a>,
) -> Group<'a> {
    let text = place.source.text();
    let (number, line) = place.source.line_at(place.range.start);
    let start = place.range.start.min(line.end);
    let end = text.floor_char_boundary(place.range.end.min(line.end).min(start + CONTEXT));
    let from = text.floor_char_boundary(start.saturating_sub(CONTEXT).max(line.start));
    let to = text.floor_char_boundary((end + CONTEXT).min(line.end));
    // The renderer knows the C0 controls, but would let C1 through to the terminal.
    let shown = text[from..to].replace(|c| ('\u{80}'..'\u{a0}').contains(&c), "¿");
    let snippet =
        Snippet::source(shown).line_start(number).annotation(mark(start - from..end - from));
    let path = printable(place.source.name());
    if from == line.start {
        group.element(snippet.path(path))
    } else {
        group.element(Origin::path(path).line(number).char_column(place.column())).element(snippet)
    }
}

fn short(text: &str) -> Cow<'_, str> {
    match text.floor_char_boundary(LONGEST_MESSAGE) {
        end if end == text.len() => printable(text),
        end => format!("{}…", printable(&text[..end])).into(),
    }
}

/// Escapes whatever a terminal would obey rather than show, line breaks included.
pub fn printable(text: &str) -> Cow<'_, str> {
    let obeyed =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(obeyed) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if obeyed(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

#[cfg(test)]
mod tests {
    use crate::{Diagnostic, Source};

    #[test]
    fn shows_place_excerpt_and_hint() {
        let source = Source::new("a.ord", "first\r\né = sise\r\n");
        let shown = Diagnostic::error("unknown-name", "no `sise`")
            .at(&source, 12..16)
            .with_nearest("sise", ["size"])
            .to_string();
        let wanted = "error[unknown-name]: no `sise`\n --> a.ord:2:5\n  |\n2 | é = sise\n  |     ^^^^\n  |\n  = help: did you mean `size`?";
        assert_eq!(shown, wanted);
    }

    #[test]
    fn a_huge_line_gives_a_short_excerpt_and_its_true_column() {
        let source = Source::new("a.ord", "(".repeat(200_000));
        let shown = Diagnostic::error("limit", "deep").at(&source, 5000..150_000).to_string();
        assert!(shown.len() < 1000 && shown.contains("a.ord:1:5001"), "{shown}");
    }

    #[test]
    fn escapes_never_reach_the_terminal() {
        let source = Source::new("\x1b[2J", "\x1b[31m\u{9b}x");
        let shown =
            Diagnostic::error("x", "\x1b[0m").at(&source, 0..1).with_hint("\x07").to_string();
        assert!(!shown.contains(['\x1b', '\x07', '\u{9b}']), "{shown:?}");
    }
}
