//! Places the labels of a map so that they overlap as little as possible.

use ordain_report::shortened_apart;

use super::geometry::{Grid, Point, point};
use super::links::Curve;
use super::style::{RADIUS, shown};

/// The most characters of a name in a label. A longer one is shortened, and shown in full in a tooltip.
const LONGEST: usize = 26;

/// The approximate distance between the points that mark a placed label's outline as occupied.
const PITCH: f64 = 8.0;

pub struct Label {
    pub text: String,
    pub centre: Point,
    /// Half of the label's width and height.
    pub half: Point,
}

impl Label {
    pub fn new(text: String, size: f64) -> Self {
        Self {
            half: point(width(&text, size) / 2.0 + 2.0, size / 2.0 + 1.0),
            centre: Point::default(),
            text,
        }
    }

    pub fn corners(&self) -> [Point; 2] {
        [self.centre - self.half, self.centre + self.half]
    }
}

/// Returns the names as they are drawn: safe, short, and still different from each other.
pub fn clipped<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    shortened_apart(&names.into_iter().map(shown).collect::<Vec<_>>(), LONGEST)
}

/// Estimates the width of `text` at a font size. It errs high, because the viewer chooses the font.
pub fn width(text: &str, size: f64) -> f64 {
    let share = |c: char| match c {
        'i' | 'l' | 'j' | 't' | 'f' | 'r' | 'I' | ' ' | '.' | ',' | '\'' => 0.36,
        '\u{2e80}'.. | 'm' | 'w' | 'M' | 'W' => 1.0,
        _ if c.is_uppercase() => 0.72,
        _ => 0.62,
    };
    text.chars().map(share).sum::<f64>() * size
}

/// The occupied parts of the drawing, as sample points that new labels should avoid covering.
pub struct Room {
    lines: Grid,
    /// Points on the outlines of territories and labels, which are far worse to cover than a line.
    solids: Grid,
}

impl Room {
    pub fn new(places: &[Point], curves: impl Iterator<Item = Curve>) -> Self {
        let mut room = Self { lines: Grid::new(96.0), solids: Grid::new(96.0) };
        for &place in places {
            let rim =
                (0..12).map(|at| Point::at_angle(f64::from(at) * std::f64::consts::TAU / 12.0));
            rim.for_each(|direction| room.solids.add(place + direction * RADIUS));
        }
        curves.flat_map(Curve::samples).for_each(|at| room.lines.add(at));
        room
    }

    /// Puts a label next to a territory.
    pub fn beside(&mut self, label: Label, place: Point) -> Label {
        let sides = [
            (0.0, 1.0),
            (0.0, -1.0),
            (1.0, 0.0),
            (-1.0, 0.0),
            (1.0, 1.0),
            (-1.0, 1.0),
            (1.0, -1.0),
            (-1.0, -1.0),
        ];
        let half = label.half;
        let centre = |(x, y): (f64, f64)| {
            place + point(x, y).unit() * (RADIUS + 3.0) + point(x * half.x, y * half.y)
        };
        self.put(label, sides.map(centre))
    }

    /// Puts a label at whichever of `centres` overlaps the least, preferring the earliest, and
    /// marks that area as occupied.
    pub fn put(&mut self, mut label: Label, centres: impl IntoIterator<Item = Point>) -> Label {
        let half = label.half;
        let covered = |grid: &Grid, centre: Point| {
            grid.near(centre)
                .filter(|at| {
                    (at.x - centre.x).abs() < half.x && (at.y - centre.y).abs() < half.y + 1.0
                })
                .count()
        };
        let cost =
            |&centre: &Point| 8 * covered(&self.solids, centre) + covered(&self.lines, centre);
        label.centre = centres.into_iter().min_by_key(cost).unwrap_or_default();
        let dots = (half.x / PITCH).ceil() as i32;
        for x in (-dots..=dots).map(|dot| f64::from(dot) / f64::from(dots) * half.x) {
            [-half.y, half.y].into_iter().for_each(|y| self.solids.add(label.centre + point(x, y)));
        }
        label
    }
}
