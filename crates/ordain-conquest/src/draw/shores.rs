//! Draws each continent as one rounded shape: a broad stroke along the short borders inside it, and
//! across the gaps between those borders.

use super::geometry::{Grid, Point};
use super::layout::SPACING;
use super::links::{Kind, Link};
use super::style::RADIUS;

/// How far a continent's colour reaches around its territories.
pub const SHORE: f64 = 42.0;

/// The longest border that is stroked, as a longer stroke would run over other continents.
const LONGEST: f64 = 2.6 * SPACING;

/// Gaps are not filled around a territory with more neighbours than this, whose strokes leave none.
const MOST_NEIGHBOURS: usize = 6;

/// Returns an SVG path for each continent. `homes` holds the continent that colours each territory.
pub fn paths(
    continents: usize,
    homes: &[Option<usize>],
    places: &[Point],
    links: &[Link],
) -> Vec<String> {
    let mut neighbours = vec![Vec::new(); places.len()];
    for link in links.iter().filter(|link| link.kind == Kind::Border) {
        let is_short = (places[link.to] - places[link.from]).length() < LONGEST;
        if is_short && homes[link.from] == homes[link.to] {
            neighbours[link.from].push(places[link.to]);
            neighbours[link.to].push(places[link.from]);
        }
    }
    let (mut paths, mut all) = (vec![String::new(); continents], Grid::new(SHORE + RADIUS));
    places.iter().for_each(|&place| all.add(place));
    for ((home, &place), near) in homes.iter().zip(places).zip(&neighbours) {
        let Some(path) = home.map(|home| &mut paths[home]) else { continue };
        *path += &format!("M{place}h0.1");
        for (at, &one) in near.iter().enumerate() {
            if (place.x, place.y) < (one.x, one.y) {
                *path += &format!("M{place}L{one}");
            }
            for &other in near[..at].iter().filter(|_| near.len() <= MOST_NEIGHBOURS) {
                let middle = (one + other) * 0.5;
                let is_gap = all.near(middle).all(|it| (it - middle).length() > SHORE + RADIUS);
                if is_gap && (other - one).length() < 1.2 * LONGEST {
                    *path += &format!("M{one}L{other}");
                }
            }
        }
    }
    paths
}
