//! The lines between territories.

use std::collections::BTreeSet;

use super::geometry::{Grid, Point, bounds, point};
use super::layout::SPACING;
use super::style::RADIUS;
use crate::model::{Model, Part};

/// The distance that a line keeps from the centres of other territories, if bending it can do so.
const CLEARANCE: f64 = RADIUS + 12.0;

/// The length of the stub at each end of a border that wraps around the edge of the map.
const STUB: f64 = 70.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Border,
    Conditional(Part),
    Bombardment,
}

pub struct Link {
    pub kind: Kind,
    pub from: usize,
    pub to: usize,
    pub is_mutual: bool,
    /// The link's curve, or two stubs if the link leaves at one side of the map and enters at the
    /// other.
    pub curves: Vec<Curve>,
}

#[derive(Clone, Copy)]
pub struct Curve {
    pub start: Point,
    pub control: Point,
    pub end: Point,
}

impl Curve {
    /// Returns a curve whose midpoint lies `bend` to the side of the straight line between its
    /// ends.
    fn between(start: Point, end: Point, bend: f64) -> Self {
        Self {
            start,
            control: (start + end) * 0.5 + (end - start).unit().across() * (2.0 * bend),
            end,
        }
    }

    pub fn at(self, part: f64) -> Point {
        let rest = 1.0 - part;
        self.start * (rest * rest) + self.control * (2.0 * rest * part) + self.end * (part * part)
    }

    /// Returns points along the curve, dense enough to represent it in tests for overlap.
    pub fn samples(self) -> impl Iterator<Item = Point> {
        let count = (((self.end - self.start).length() / 10.0) as u32).clamp(2, 120);
        (1..count).map(move |at| self.at(f64::from(at) / f64::from(count)))
    }

    /// Returns the curve shortened by these lengths at its ends, which lie under the territories'
    /// discs.
    fn trimmed(self, at_start: f64, at_end: f64) -> Self {
        let toward = |end: Point, by: f64| end + (self.control - end).unit() * by;
        Self { start: toward(self.start, at_start), end: toward(self.end, at_end), ..self }
    }
}

pub fn route(model: &Model, places: &[Point]) -> Vec<Link> {
    // A sorted set keeps the links between one pair of territories adjacent.
    let mut all = BTreeSet::new();
    for (from, territory) in model.territories.iter().enumerate() {
        let borders = territory
            .borders
            .iter()
            .map(|it| (it.to, it.condition.map_or(Kind::Border, Kind::Conditional)));
        let targets = territory.bombardments.iter().map(|&to| (to, Kind::Bombardment));
        let links = borders.chain(targets).filter(|&(to, _)| to != from);
        all.extend(links.map(|(to, kind)| (from.min(to), from.max(to), kind, from > to)));
    }
    let all = Vec::from_iter(all);
    let mut territories = Grid::new(CLEARANCE);
    places.iter().for_each(|&at| territories.add(at));
    let (extent, mut links) = (bounds(places.iter().copied()), Vec::new());
    for pair in all.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (mut bends, ends) = (Vec::new(), [places[pair[0].0], places[pair[0].1]]);
        for directions in pair.chunk_by(|a, b| a.2 == b.2) {
            let (low, high, kind, is_reversed) = directions[0];
            let mut curves = match round_the_world(ends, extent)
                .filter(|_| bends.is_empty() && kind == Kind::Border)
            {
                Some(stubs) => stubs,
                None => {
                    vec![bent(ends, &mut bends, &territories).trimmed(RADIUS + 2.0, RADIUS + 2.0)]
                }
            };
            if is_reversed {
                curves.reverse();
                curves
                    .iter_mut()
                    .for_each(|curve| std::mem::swap(&mut curve.start, &mut curve.end));
            }
            let (from, to) = if is_reversed { (high, low) } else { (low, high) };
            links.push(Link { kind, from, to, is_mutual: directions.len() > 1, curves });
        }
    }
    links
}

/// Returns the straightest of the curves that overlap other territories the least. It skips the
/// bends in `used` and adds its own, so that links between the same two territories stay apart.
fn bent([start, end]: [Point; 2], used: &mut Vec<i32>, territories: &Grid) -> Curve {
    const BENDS: [i32; 9] = [0, 1, -1, 2, -2, 3, -3, 4, -4];
    let step = ((end - start).length() / 14.0).clamp(20.0, 60.0);
    let curve = |bend: i32| Curve::between(start, end, f64::from(bend) * step);
    let crossings = |bend: i32| {
        let is_crossed = |at: Point, other: Point| {
            other != start && other != end && (other - at).length() < CLEARANCE
        };
        curve(bend)
            .samples()
            .filter(|&at| territories.near(at).any(|other| is_crossed(at, other)))
            .count()
    };
    let mut free = BENDS.into_iter().filter(|bend| !used.contains(bend));
    let clear = free.clone().find(|&bend| crossings(bend) == 0);
    let bend = clear.or_else(|| free.by_ref().min_by_key(|&bend| crossings(bend))).unwrap_or(0);
    used.push(bend);
    curve(bend)
}

/// Returns two outward stubs if the border joins the far left and far right of a wide map, and so
/// wraps around. Returns `None` for any other border.
fn round_the_world([start, end]: [Point; 2], (low, high): (Point, Point)) -> Option<Vec<Curve>> {
    let width = high.x - low.x;
    if width < 8.0 * SPACING
        || (end.x - start.x).abs() < 0.88 * width
        || (end.y - start.y).abs() > 0.2 * width
    {
        return None;
    }
    let outward = point((start.x - end.x).signum() * STUB, 0.0);
    Some(vec![
        Curve::between(start, start + outward, 0.0).trimmed(RADIUS + 2.0, 0.0),
        Curve::between(end - outward, end, 0.0).trimmed(0.0, RADIUS + 2.0),
    ])
}
