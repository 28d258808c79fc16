//! Draws a diagnostic for a terminal.

use std::borrow::Cow;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::Diagnostic;
use crate::diagnostic::Place;

/// A line of up to this many bytes is shown whole.
const LONGEST_LINE: usize = 140;

/// An excerpt of a long line keeps this many bytes of the marked range, and as many on each side.
const CONTEXT: usize = 40;

/// Stands for text that is left out.
const CUT: &str = "…";

/// Ends the true `line:column` that is appended to the path of an excerpt cut on the left. The
/// renderer appends its own position, counted from the cut, and `render` removes that along with
/// this marker. No displayed text can contain this control character.
const TRUE_PLACE_END: char = '\u{9c}';

/// Messages are truncated to this many bytes, as they may quote user text of any length.
const LONGEST_MESSAGE: usize = 1000;

impl Diagnostic {
    /// Renders the message, the excerpt and the hints, with terminal colours if `colour` is set.
    pub fn render(&self, colour: bool) -> String {
        let parts = &self.0;
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group =
            Group::with_title(level.primary_title(short(&parts.message)).id(parts.code));
        if let (None, Some(file)) = (&parts.place, &parts.file) {
            group = group.element(Origin::path(printable(file)));
        }
        let related = parts.related.iter().map(|(place, label)| (place, Some(label)));
        for (place, label) in parts.place.iter().map(|place| (place, None)).chain(related) {
            let Excerpt { text, mark, starts_line } = Excerpt::of(place);
            let mark = match label {
                None => AnnotationKind::Primary.span(mark),
                Some(label) => AnnotationKind::Context.span(mark).label(short(label)),
            };
            let snippet = Snippet::source(text).line_start(place.line()).annotation(mark);
            let mut path = printable(place.source.name());
            if let Some(cell) = place.cell() {
                path = format!("{path}:{}{TRUE_PLACE_END}", printable(&cell)).into();
            } else if !starts_line {
                path = format!("{path}:{}:{}{TRUE_PLACE_END}", place.line(), place.column()).into();
            }
            group = group.element(snippet.path(path));
        }
        group = group.elements(parts.hints.iter().map(|hint| Level::HELP.message(short(hint))));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        // Excerpts are already truncated, so the width is set too high for the renderer to cut them
        // again. The widest excerpt is all tabs, of four columns each.
        let drawn = renderer.term_width(8 * LONGEST_LINE).render(&[group]);
        let is_of_place = |c: char| c == ':' || c.is_ascii_digit();
        drawn.split(TRUE_PLACE_END).map(|part| part.trim_start_matches(is_of_place)).collect()
    }
}

/// The part of a source line that a diagnostic shows.
struct Excerpt {
    text: String,
    mark: Range<usize>,
    starts_line: bool,
}

impl Excerpt {
    fn of(place: &Place) -> Self {
        let text = place.source.text();
        let (_, line) = place.source.line_at(place.range.start);
        let context = if line.len() <= LONGEST_LINE { LONGEST_LINE } else { CONTEXT };
        let start = place.range.start.min(line.end);
        let end = text.floor_char_boundary(place.range.end.min(line.end).min(start + context));
        let from = text.floor_char_boundary(start.saturating_sub(context).max(line.start));
        let to = text.floor_char_boundary((end + context).min(line.end));
        // The renderer replaces C0 control characters, but would pass C1 controls to the terminal.
        let shown = text[from..to].replace(|c| ('\u{80}'..'\u{a0}').contains(&c), "¿");
        // A row of a sheet may have line breaks inside its cells.
        let shown = shown.replace(['\n', '\r'], " ");
        let [before, after] =
            [from > line.start, to < line.end].map(|is_cut| if is_cut { CUT } else { "" });
        Self {
            text: format!("{before}{shown}{after}"),
            mark: before.len() + start - from..before.len() + end - from,
            starts_line: from == line.start,
        }
    }
}

fn short(text: &str) -> Cow<'_, str> {
    match text.floor_char_boundary(LONGEST_MESSAGE) {
        end if end == text.len() => printable(text),
        end => format!("{}{CUT}", printable(&text[..end])).into(),
    }
}

/// Escapes control characters, line breaks included, and bidirectional overrides, so that text is
/// safe to print in a terminal.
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
    fn a_cut_is_marked_on_each_side() {
        let side = |width: usize| "1+".repeat(width / 2);
        let source = Source::new("a.ord", format!("{0}oops{0}", side(500)));
        let shown = Diagnostic::error("x", "bad").at(&source, 500..504).with_hint("mend");
        let (side, gap) = (side(40), " ".repeat(41));
        let wanted = format!(
            "error[x]: bad\n --> a.ord:1:501\n  |\n1 | …{side}oops{side}…\n  | {gap}^^^^\n  |\n  = help: mend"
        );
        assert_eq!(shown.to_string(), wanted);

        let shown =
            shown.with_related(&source, 900..901, "far").with_related(&source, 0..1, "near");
        let coloured = shown.render(true);
        assert!(coloured.contains("a.ord:1:501\n") && !coloured.contains('\u{9c}'), "{coloured:?}");
        let shown = shown.to_string();
        assert!(shown.lines().all(|line| line.trim() != ":::"), "{shown}");
        assert!(shown.contains("a.ord:1:901") && shown.matches('…').count() == 5, "{shown}");
    }

    #[test]
    fn escapes_never_reach_the_terminal() {
        let source = Source::new("\x1b[2J", "\x1b[31m\u{9b}x");
        let shown =
            Diagnostic::error("x", "\x1b[0m").at(&source, 0..1).with_hint("\x07").to_string();
        assert!(!shown.contains(['\x1b', '\x07', '\u{9b}']), "{shown:?}");
    }
}
