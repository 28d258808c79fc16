//! Pictures that the caller has drawn.

use maud::{Markup, PreEscaped, html};

use crate::ColourScale;
use crate::table::scroll_box;

/// A picture shrinks at most to this part of its own width, so that its text stays readable.
const LEAST_SCALE: f64 = 0.85;

/// An SVG picture with a note and the key of a colour scale. One with a `width` in pixels scrolls
/// on a narrow screen, rather than shrink until its text cannot be read.
///
/// ```
/// use ordain_report::{ColourScale, Figure, Page};
///
/// let scale = ColourScale::sequential(0.0, 1.0);
/// let svg = format!(r#"<svg viewBox="0 0 2 2"><circle r="1" fill="{}"/></svg>"#, scale.colour(1.0));
/// let figure = Figure::new("Rain & snow", &svg).key(scale, "dry", "wet");
/// let html = Page::new("Weather").figure(figure).render();
/// assert!(html.contains(&svg) && html.contains("Rain &amp; snow") && html.contains("wet"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure {
    title: String,
    svg: String,
    note: Option<String>,
    key: Option<(ColourScale, [String; 2])>,
}

impl Figure {
    /// Creates a figure from an `<svg>` element that has a `viewBox`. The SVG is inlined verbatim
    /// so that its titles work as tooltips, so the caller must have escaped all text in it.
    pub fn new(title: impl Into<String>, svg: impl Into<String>) -> Self {
        Self { title: title.into(), svg: svg.into(), note: None, key: None }
    }

    /// Sets a line that says how to read the picture.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.note = Some(text.into());
        self
    }

    /// Shows the colours of a scale, with a label at each end.
    pub fn key(
        mut self,
        scale: ColourScale,
        low: impl Into<String>,
        high: impl Into<String>,
    ) -> Self {
        self.key = Some((scale, [low.into(), high.into()]));
        self
    }

    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    fn width(&self) -> Option<f64> {
        let (tag, _) = self.svg.split_once('>')?;
        tag.split_once(" width=\"")?.1.split_once('"')?.0.parse().ok()
    }

    pub(crate) fn render(&self) -> Markup {
        let least = self.width().map(|width| format!("--least:{:.0}px", width * LEAST_SCALE));
        let drawing = html! { div.drawing style=[least] { (PreEscaped(&self.svg)) } };
        html! {
            @if let Some(note) = &self.note { p.note { (note) } }
            (scroll_box(&self.title, 0, drawing))
            @if let Some((scale, ends)) = &self.key { (scale.key(Some(ends))) }
        }
    }
}
