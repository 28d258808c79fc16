//! The legend under a map.

use maud::{Markup, html};
use ordain_report::Rgb;

use super::geometry::{Point, point};
use super::labels::width;
use super::links::{Curve, Kind};
use super::style::{self, INK};

const SIZE: f64 = 13.0;
const LINE: f64 = 26.0;

pub enum Sample {
    Area(Rgb),
    Disc(Rgb),
    Killer,
    Link(Kind, bool),
}

/// Draws the legend, starting each list on a new line. Returns the markup and its height.
pub fn draw(lists: &[Vec<(Sample, String)>], corner: Point, full_width: f64) -> (Markup, f64) {
    let (mut y, mut items) = (0.0, Vec::new());
    for list in lists.iter().filter(|list| !list.is_empty()) {
        let mut x = 0.0;
        for (sample, words) in list {
            let indent = if matches!(sample, Sample::Link(..)) { 50.0 } else { 24.0 };
            let length = indent + width(words, SIZE);
            if x > 0.0 && x + length > full_width {
                (x, y) = (0.0, y + LINE);
            }
            let at = corner + point(x, y + LINE / 2.0);
            items.push(html! { (sample.draw(at)) (style::text(at + point(indent, 0.0), SIZE, INK, words)) });
            x += length + 22.0;
        }
        y += LINE;
    }
    (html! { g { @for item in items { (item) } } }, y)
}

impl Sample {
    fn draw(&self, at: Point) -> Markup {
        let centre = at + point(8.0, 0.0);
        match *self {
            Self::Area(colour) => style::circle(centre, 8.0, colour, "none"),
            Self::Disc(colour) => style::circle(centre, 7.5, colour, INK),
            Self::Killer => {
                html! { (style::circle(centre, 5.0, style::NEUTRAL, INK)) (style::killer_ring(centre, 5.0)) }
            }
            Self::Link(kind, is_mutual) => {
                let curve =
                    Curve { start: at, control: at + point(21.0, 0.0), end: at + point(42.0, 0.0) };
                style::stroke(kind, is_mutual, curve, [false, true])
            }
        }
    }
}
