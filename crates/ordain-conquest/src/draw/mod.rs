//! Draws a map as SVG.

mod geometry;
mod labels;
mod layout;
mod legend;
mod links;
mod picture;
mod shores;
mod style;

use ordain::FloatGuard;
use ordain_report::{Rgb, abridged, counted, plural};

use crate::{Map, State};
use legend::Sample;
use picture::Picture;
use style::shown;

/// What the disc of a territory shows.
pub struct Face {
    fill: Rgb,
    text: String,
    /// The text that follows the territory's name in its tooltip.
    tip: String,
}

impl Face {
    pub fn new(fill: Rgb, text: String, tip: String) -> Self {
        Self { fill, text, tip }
    }

    pub fn neutral(text: String, tip: String) -> Self {
        Self::new(style::NEUTRAL, text, tip)
    }
}

impl Map {
    /// Returns the map as an SVG document, with coloured continents and a legend for the kinds of
    /// link. Territories without coordinates are laid out by their borders.
    pub fn draw(&self) -> String {
        let _mode = FloatGuard::enter();
        let (picture, territories) = (Picture::of(self), &self.0.model.territories);
        let face = |number: usize| match territories[number].neutral {
            Some(armies) => Face::neutral(short(armies), format!("starts neutral with {armies}")),
            None => Face::new(picture.colour_of(number), String::new(), String::new()),
        };
        let has_neutrals = territories.iter().any(|territory| territory.neutral.is_some());
        let key = has_neutrals.then(|| (Sample::Disc(style::NEUTRAL), "starts neutral".into()));
        let faces: Vec<_> = (0..territories.len()).map(face).collect();
        picture.svg(Some(&shown(self.title())), &faces, Vec::from_iter(key))
    }
}

impl State {
    /// Like [`Map::draw`], but each territory has its owner's colour and shows its armies.
    pub fn draw(&self) -> String {
        let _mode = FloatGuard::enter();
        let colours = style::player_colours(&self.players);
        let face = |(owner, &armies): (&Option<usize>, &u32)| match *owner {
            Some(seat) => Face::new(
                colours[seat],
                short(armies),
                format!("{}, {armies}", shown(&self.players[seat])),
            ),
            None => Face::neutral(short(armies), format!("neutral, {armies}")),
        };
        let faces: Vec<_> = self.owners.iter().zip(&self.armies).map(face).collect();
        let names = labels::clipped(self.players.iter().map(String::as_str));
        let entry = |seat: Option<usize>| {
            let armies = self.owners.iter().zip(&self.armies).filter(|(owner, _)| **owner == seat);
            let (count, total) = armies
                .fold((0, 0.0), |(count, total), (_, &it)| (count + 1, total + f64::from(it)));
            let (colour, name) =
                seat.map_or((style::NEUTRAL, "neutral"), |it| (colours[it], &names[it]));
            let words = format!(
                "{name}: {} {} on {}",
                abridged(total),
                plural(total as u64, "army"),
                counted(count, "territory")
            );
            (count > 0 || seat.is_some()).then_some((Sample::Disc(colour), words))
        };
        let key = (0..self.players.len()).map(Some).chain([None]).filter_map(entry).collect();
        let heading =
            format!("{} · round {} · turn of {}", self.map.title(), self.round, self.current);
        Picture::of(&self.map).svg(Some(&shown(&heading)), &faces, key)
    }
}

/// Draws a map with the given face on each territory. It omits the heading, which the enclosing
/// page supplies.
pub fn with_faces(map: &Map, faces: Vec<Face>) -> String {
    Picture::of(map).svg(None, &faces, Vec::new())
}

/// Formats an army count in at most four characters, such as `25k`.
fn short(armies: u32) -> String {
    match armies {
        ..10_000 => armies.to_string(),
        10_000..1_000_000 => format!("{}k", armies / 1000),
        1_000_000..1_000_000_000 => format!("{}M", armies / 1_000_000),
        _ => "1B".into(),
    }
}
