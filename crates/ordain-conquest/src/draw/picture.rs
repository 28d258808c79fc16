//! Puts the parts of a drawing together, from the back to the front.

use std::collections::BTreeMap;

use maud::{Markup, html};
use ordain_report::Rgb;

use super::Face;
use super::geometry::{Point, bounds, point, tenths};
use super::labels::{self, Label, Room};
use super::layout;
use super::legend::{self, Sample};
use super::links::{self, Kind, Link};
use super::shores::{self, SHORE};
use super::style::{self, FONT, INK, MUTED, PAPER, RADIUS, shown};
use crate::Map;
use crate::model::Model;

const NAME_SIZE: f64 = 13.0;
const NOTE_SIZE: f64 = 11.0;
const HEADING_SIZE: f64 = 22.0;
const MARGIN: f64 = 28.0;
const NARROWEST: f64 = 560.0;

const MOST_CONTINENTS_IN_KEY: usize = 60;

pub struct Picture<'a> {
    model: &'a Model,
    places: Vec<Point>,
    links: Vec<Link>,
    /// For each territory, the continent whose colour it has.
    homes: Vec<Option<usize>>,
    /// For each territory, all the continents that it belongs to.
    continents: Vec<Vec<usize>>,
    /// The label of each territory and each group, by its whole name.
    short_names: BTreeMap<&'a str, String>,
}

impl<'a> Picture<'a> {
    pub fn of(map: &'a Map) -> Self {
        let (model, index) = (&map.0.model, &map.0.index);
        let groups = index
            .groups_of
            .iter()
            .map(|all| all.iter().filter(|it| it.counts()).map(|it| it.group));
        let continents: Vec<Vec<_>> =
            groups.map(|all| all.filter(|it| index.continents.contains(it)).collect()).collect();
        // A territory takes its colour preferably from a continent that must be held whole, which
        // is likely a region and not a scattered collection, and then from one with a bonus.
        let rank = |&continent: &usize| {
            let group = &model.groups[continent];
            (group.components.len() != group.required as usize, group.full_bonus() == 0)
        };
        let homes = continents.iter().map(|all| all.iter().copied().min_by_key(rank)).collect();
        let places = layout::places(model);
        let territories = model.territories.iter().map(|territory| territory.name.as_str());
        let names = territories.chain(model.groups.iter().map(|group| group.name.as_str()));
        let short_names = names.clone().zip(labels::clipped(names)).collect();
        Self { model, links: links::route(model, &places), places, homes, continents, short_names }
    }

    fn short(&self, name: &str) -> &str {
        &self.short_names[name]
    }

    pub fn colour_of(&self, territory: usize) -> Rgb {
        self.homes[territory].map_or(Rgb([255; 3]), style::continent_colour)
    }

    /// Returns the SVG document. `key` holds the legend entries that explain `faces`.
    pub fn svg(&self, heading: Option<&str>, faces: &[Face], key: Vec<(Sample, String)>) -> String {
        let curves = || self.links.iter().flat_map(|link| link.curves.iter().copied());
        let mut room = Room::new(&self.places, curves());
        let (names, notes) = (self.names(&mut room), self.notes(&mut room));
        let shores =
            self.places.iter().flat_map(|&at| [at - point(SHORE, SHORE), at + point(SHORE, SHORE)]);
        let words =
            names.iter().chain(notes.iter().map(|(label, _)| label)).flat_map(Label::corners);
        let (low, high) = bounds(
            shores.chain(words).chain(curves().flat_map(|it| [it.start, it.at(0.5), it.end])),
        );

        let heading_width =
            heading.map_or(0.0, |heading| labels::width(heading, HEADING_SIZE * 1.1).min(2000.0));
        let inner = (high.x - low.x).max(NARROWEST).max(heading_width);
        let top = MARGIN + if heading.is_some() { 44.0 } else { 0.0 };
        let shift = point(MARGIN + (inner - (high.x - low.x)) / 2.0, top) - low;
        let bottom = top + high.y - low.y + 20.0;
        let (legend, legend_height) = legend::draw(
            &[key, self.continent_key(), self.link_key()],
            point(MARGIN, bottom),
            inner,
        );
        let (width, height) =
            ((inner + 2.0 * MARGIN).ceil(), (bottom + legend_height + MARGIN / 2.0).ceil());
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) }
                width=(width) height=(height) font-family=(FONT) class=(style::CLASS) {
                @if let Some(heading) = heading { title { (heading) } }
                (style::dark_theme())
                rect width=(width) height=(height) fill=(PAPER) {}
                @if let Some(heading) = heading {
                    g font-weight="600" { (style::text(point(MARGIN, MARGIN + 10.0), HEADING_SIZE, INK, heading)) }
                }
                g transform={ "translate(" (shift) ")" } text-anchor="middle" {
                    (self.shores())
                    @for link in &self.links { (self.link(link)) }
                    @for (number, face) in faces.iter().enumerate() { (self.territory(number, face)) }
                    g stroke=(PAPER) stroke-opacity="0.85" stroke-width="3" stroke-linejoin="round" paint-order="stroke" {
                        @for name in &names { (style::text(name.centre, NAME_SIZE, INK, &name.text)) }
                    }
                    @for (note, colour) in &notes { (tag(note, colour)) }
                }
                (legend)
            }
        };
        svg.into_string() + "\n"
    }

    fn names(&self, room: &mut Room) -> Vec<Label> {
        let territories = self.model.territories.iter().zip(&self.places);
        let name = |(territory, &place): (&crate::model::Territory, _)| {
            let bonus = if territory.bonus == 0 {
                String::new()
            } else {
                format!(" {:+}", territory.bonus)
            };
            room.beside(
                Label::new(format!("{}{bonus}", self.short(&territory.name)), NAME_SIZE),
                place,
            )
        };
        territories.map(name).collect()
    }

    /// Returns the labels of links, with their colours: the condition of each conditional border,
    /// and the destination of each border that wraps around the map.
    fn notes(&self, room: &mut Room) -> Vec<(Label, &'static str)> {
        let mut notes = Vec::new();
        for link in &self.links {
            if let [leaving, arriving] = link.curves[..] {
                for (tip, root, other) in [
                    (leaving.end, leaving.start, link.to),
                    (arriving.start, arriving.end, link.from),
                ] {
                    let label = Label::new(
                        format!("to {}", self.short(&self.model.territories[other].name)),
                        NOTE_SIZE,
                    );
                    let centre = tip + (tip - root).unit() * (label.half.x + 4.0);
                    notes.push((room.put(label, [centre]), MUTED));
                }
            } else if let Kind::Conditional(key) = link.kind {
                let label =
                    Label::new(format!("if {}", self.short(self.model.name_of(key))), NOTE_SIZE);
                let curve = link.curves[0];
                let along = [0.5, 0.4, 0.6, 0.3, 0.7].map(|part| curve.at(part));
                // On the outside of a bend, the label is clear of the link that the curve bends
                // around.
                let out = (curve.control - (curve.start + curve.end) * 0.5).unit();
                let aside = along[0] + point(out.x * label.half.x, out.y * label.half.y * 2.0);
                notes.push((
                    room.put(label, [aside].into_iter().chain(along)),
                    style::ink(link.kind, false),
                ));
            }
        }
        notes
    }

    fn shores(&self) -> Markup {
        let paths = shores::paths(self.model.groups.len(), &self.homes, &self.places, &self.links);
        html! {
            g fill="none" stroke-width=(2.0 * SHORE) stroke-linecap="round" stroke-opacity="0.24" {
                @for (continent, path) in paths.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
                    path d=(path) stroke=(style::continent_colour(continent)) {
                        title { (shown(&self.model.groups[continent].name)) }
                    }
                }
            }
        }
    }

    fn link(&self, link: &Link) -> Markup {
        let [from, to] = [link.from, link.to].map(|it| shown(&self.model.territories[it].name));
        let (class, how) = match link.kind {
            Kind::Border if link.is_mutual => ("border", String::new()),
            Kind::Border => ("one-way", ", one-way".into()),
            Kind::Conditional(key) => {
                ("conditional", format!(", while holding {}", shown(self.model.name_of(key))))
            }
            Kind::Bombardment => ("bombardment", ", bombardment".into()),
        };
        html! {
            g class=(class) {
                title { (from) (if link.is_mutual { " ↔ " } else { " → " }) (to) (how) }
                @for (at, &curve) in link.curves.iter().enumerate() {
                    @let heads = [link.is_mutual && at == 0, at + 1 == link.curves.len()];
                    (style::stroke(link.kind, link.is_mutual, curve, heads))
                }
            }
        }
    }

    fn territory(&self, number: usize, face: &Face) -> Markup {
        const MOST_PIPS: usize = 4;
        let (territory, place) = (&self.model.territories[number], self.places[number]);
        let others = self.continents[number].iter().filter(|&&it| Some(it) != self.homes[number]);
        let ink = if face.fill.is_bright() { "#000" } else { "#fff" };
        html! {
            g.territory font-weight="600" {
                title {
                    (shown(&territory.name))
                    @for &continent in &self.continents[number] { " · " (shown(&self.model.groups[continent].name)) }
                    @if !face.tip.is_empty() { ": " (face.tip) }
                }
                (style::circle(place, RADIUS, face.fill, INK))
                @if territory.is_killer { (style::killer_ring(place, RADIUS)) }
                // Each other continent that the territory belongs to gets a dot on the rim.
                @for (at, &continent) in (0..).zip(others.take(MOST_PIPS)) {
                    @let centre = place + Point::at_angle(-0.8 + 0.7 * f64::from(at)) * RADIUS;
                    (style::circle(centre, 5.0, style::continent_colour(continent), PAPER))
                }
                @if !face.text.is_empty() {
                    (style::text(place, if face.text.len() > 2 { 10.5 } else { 14.0 }, ink, &face.text))
                }
            }
        }
    }

    fn continent_key(&self) -> Vec<(Sample, String)> {
        let continents = self.model.with_role(crate::model::Role::Continent);
        let entry = |number: usize| {
            let group = &self.model.groups[number];
            let name = self.short(&group.name);
            let limit = if group.levels.len() > 1 { "up to " } else { "" };
            // A continent that consists only of other continents has no colour on the map.
            let has_land = group
                .components
                .iter()
                .any(|it| matches!(it.part, crate::model::Part::Territory(_)));
            let sample = if has_land {
                Sample::Area(style::continent_colour(number))
            } else {
                Sample::Disc(Rgb([255; 3]))
            };
            (sample, format!("{name} {limit}{:+}", group.full_bonus()))
        };
        continents.take(MOST_CONTINENTS_IN_KEY).map(entry).collect()
    }

    fn link_key(&self) -> Vec<(Sample, String)> {
        let words = |link: &Link| match link.kind {
            Kind::Border if link.is_mutual => "border",
            Kind::Border => "one-way",
            Kind::Conditional(_) => "open while its key is held",
            Kind::Bombardment => "bombardment",
        };
        let kinds: BTreeMap<_, _> = self.links.iter().map(|link| (words(link), link)).collect();
        let mut key: Vec<_> =
            kinds.into_iter().map(|(words, it)| (it.kind, !it.is_mutual, words)).collect();
        key.sort();
        let links = key
            .into_iter()
            .map(|(kind, is_one_way, words)| (Sample::Link(kind, !is_one_way), words.into()));
        let has_killers = self.model.territories.iter().any(|territory| territory.is_killer);
        links.chain(has_killers.then(|| (Sample::Killer, "killer neutral".into()))).collect()
    }
}

/// Draws a label on a small rounded rectangle.
fn tag(label: &Label, colour: &str) -> Markup {
    let (corner, size) =
        (label.centre - label.half - point(2.0, 1.5), label.half * 2.0 + point(4.0, 3.0));
    html! {
        rect x=(tenths(corner.x)) y=(tenths(corner.y)) width=(tenths(size.x)) height=(tenths(size.y)) rx="8"
            fill=(PAPER) stroke=(colour) stroke-width="0.8" {}
        (style::text(label.centre, NOTE_SIZE, colour, &label.text))
    }
}
