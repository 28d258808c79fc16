//! Colours, sizes and strokes. They are written as SVG attributes, which every viewer understands.

use maud::{Markup, html};
use ordain::printable;
use ordain_report::Rgb;

use super::geometry::{Point, tenths};
use super::links::{Curve, Kind};

pub const RADIUS: f64 = 16.0;
pub const FONT: &str = "system-ui, -apple-system, 'Segoe UI', Roboto, Arial, sans-serif";
pub const PAPER: &str = "#fbfaf7";
pub const INK: &str = "#1d232e";
pub const MUTED: &str = "#5d6675";
pub const NEUTRAL: Rgb = Rgb([226, 228, 232]);
const BORDER: &str = "#8a93a1";
const CONDITIONAL: &str = "#6b34c4";
const BOMBARDMENT: &str = "#cf2e2e";

/// The class of the drawing, which keeps its style sheet from affecting a page that embeds it.
pub const CLASS: &str = "conquest-map";

/// What each colour becomes for a reader who prefers a dark theme.
const IN_THE_DARK: [(&str, &str); 5] = [
    (PAPER, "#12161d"),
    (INK, "#eceff4"),
    (MUTED, "#a5aebd"),
    (CONDITIONAL, "#bd9cf7"),
    (BOMBARDMENT, "#ff8078"),
];

const CONTINENTS: [u32; 12] = [
    0xe6a532, 0xd9604c, 0x4c8fd6, 0xa9825a, 0x55ab68, 0xa873c9, 0x3fb5b0, 0xe07fae, 0x9fae3c,
    0x6c72c9, 0xe5853d, 0x7d93a3,
];

/// The players' colours. A player whose name is one of these colours gets that colour.
const PLAYERS: [(&str, u32); 12] = [
    ("red", 0xd22f2f),
    ("blue", 0x1f5fc4),
    ("green", 0x1e8a45),
    ("yellow", 0xf2cc27),
    ("pink", 0xee7fc0),
    ("cyan", 0x3cc8de),
    ("orange", 0xf08a1d),
    ("purple", 0x7440b0),
    ("brown", 0x7d5230),
    ("black", 0x22262e),
    ("teal", 0x11756f),
    ("lime", 0xa5d63b),
];

/// Returns the style sheet of the dark theme.
pub fn dark_theme() -> Markup {
    html! {
        style {
            "@media screen and (prefers-color-scheme:dark){"
            @for (light, dark) in IN_THE_DARK {
                @for paint in ["fill", "stroke"] {
                    "." (CLASS) " [" (paint) "='" (light) "']{" (paint) ":" (dark) "}"
                }
            }
            "}"
        }
    }
}

/// Darkens `colour` for the `pass`th cycle through a palette, so that reused colours differ.
fn shade(colour: u32, pass: usize) -> Rgb {
    let [_, channels @ ..] = colour.to_be_bytes();
    Rgb(channels.map(|channel| (usize::from(channel) * (8 - pass % 5) / 8) as u8))
}

pub fn continent_colour(number: usize) -> Rgb {
    shade(CONTINENTS[number % CONTINENTS.len()], number / CONTINENTS.len())
}

pub fn player_colours(players: &[String]) -> Vec<Rgb> {
    let named =
        |player: &String| PLAYERS.iter().position(|(name, _)| name.eq_ignore_ascii_case(player));
    let taken: Vec<_> = players.iter().filter_map(named).collect();
    let mut free = (0..).filter(|slot| !taken.contains(slot));
    let slots = players.iter().map(|player| named(player).or_else(|| free.next()).unwrap_or(0));
    slots.map(|slot| shade(PLAYERS[slot % PLAYERS.len()].1, slot / PLAYERS.len())).collect()
}

/// Returns a user's text made safe to draw, by replacing characters that XML forbids or that would
/// reorder the surrounding text.
pub fn shown(text: &str) -> String {
    printable(&text.replace(['\n', '\r', '\t'], " ")).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

pub fn ink(kind: Kind, is_mutual: bool) -> &'static str {
    match kind {
        Kind::Border if is_mutual => BORDER,
        Kind::Border => INK,
        Kind::Conditional(_) => CONDITIONAL,
        Kind::Bombardment => BOMBARDMENT,
    }
}

/// Draws one curve of a link. `heads` says whether its start and its end get an arrowhead; a plain
/// two-way border never has any.
pub fn stroke(kind: Kind, is_mutual: bool, curve: Curve, heads: [bool; 2]) -> Markup {
    let (width, dashes) = match kind {
        Kind::Border => (if is_mutual { 1.6 } else { 2.0 }, None),
        Kind::Conditional(_) => (2.0, Some("8 5")),
        Kind::Bombardment => (2.6, Some("0.1 6")),
    };
    let (colour, Curve { start, control, end }) = (ink(kind, is_mutual), curve);
    let is_plain = kind == Kind::Border && is_mutual;
    html! {
        path d={ "M" (start) "Q" (control) " " (end) } fill="none" stroke=(colour) stroke-width=(width)
            stroke-dasharray=[dashes] stroke-linecap="round" {}
        @for (tip, _) in [start, end].into_iter().zip(heads).filter(|(_, has_head)| *has_head && !is_plain) {
            @let (back, side) = ((control - tip).unit(), (control - tip).unit().across() * 5.0);
            @let (left, right) = (tip + back * 11.0 + side, tip + back * 11.0 - side);
            @if kind == Kind::Bombardment {
                path d={ "M" (left) "L" (tip) " " (right) "Z" } fill=(PAPER) stroke=(colour) stroke-width="1.8" {}
            } @else {
                path d={ "M" (left) "L" (tip) " " (right) "Z" } fill=(colour) {}
            }
        }
    }
}

pub fn circle(centre: Point, radius: f64, fill: impl std::fmt::Display, rim: &str) -> Markup {
    html! {
        circle cx=(tenths(centre.x)) cy=(tenths(centre.y)) r=(radius) fill=(fill) stroke=(rim) stroke-width="1.5" {}
    }
}

/// Draws the dashed ring that marks a killer neutral, a territory that resets to neutral.
pub fn killer_ring(centre: Point, radius: f64) -> Markup {
    html! { g stroke-dasharray="3 3" { (circle(centre, radius + 3.5, "none", INK)) } }
}

/// Draws text that is vertically centred on `at`.
pub fn text(at: Point, size: f64, fill: &str, words: &str) -> Markup {
    html! { text x=(tenths(at.x)) y=(tenths(at.y + size * 0.35)) font-size=(size) fill=(fill) { (words) } }
}
