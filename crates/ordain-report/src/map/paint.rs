//! Turns a map into pixels. `assets/map-view.js` paints the same way, at any zoom.

use super::layer::{Spread, Values, group_colour};
use super::{Atlas, Layer};

pub(super) type Pixel = [u8; 3];

pub(super) const PAPER: Pixel = [255, 255, 255];
pub(super) const INK: Pixel = [21, 26, 35];
const SEA: Pixel = [218, 230, 241];
const EMPTY: Pixel = [209, 204, 191];

/// The codes for what a pixel shows: the background, the sea, or `FIRST_CELL` plus a cell's index.
const ON_PAPER: u32 = 0;
const ON_SEA: u32 = 1;
const FIRST_CELL: u32 = 2;

/// The percentage of its brightness that a colour keeps at a border, and at the edge of a cell.
const BORDER: u32 = 58;
const EDGE: u32 = 90;

/// The least width in pixels at which cells are outlined. A narrower cell would be mostly outline.
const LEAST_OUTLINED_WIDTH: f64 = 28.0;

pub(super) struct Canvas {
    pub width: usize,
    pub pixels: Vec<Pixel>,
}

/// Paints one layer of a map. `scale` is the number of pixels per unit of the atlas.
pub(super) fn paint(atlas: &Atlas, layer: &Layer, spread: Spread, scale: f64) -> Canvas {
    let [width, height] = atlas.size().map(|size| (size * scale).ceil() as usize);
    let mut shown = vec![ON_PAPER; width * height];
    let shapes = atlas.shapes.iter().map(|(cell, polygon)| (FIRST_CELL + cell, polygon));
    for (what, polygon) in [(ON_SEA, &atlas.sea)].into_iter().chain(shapes) {
        let corners: Vec<_> =
            polygon.iter().map(|corner| corner.map(|n| f64::from(n) * scale)).collect();
        fill(&mut shown, width, &corners, what);
    }
    // Give each cell a colour and a region number. Borders are drawn where region numbers differ.
    let cells = (0..atlas.names.len()).map(|cell| match &layer.values {
        Values::Groups(groups) => match groups.get(cell) {
            None | Some(0) => (EMPTY, 1),
            Some(&group) => (group_colour(group).0, 1 + u64::from(group)),
        },
        Values::Numbers(numbers) => {
            let number = numbers.get(cell).filter(|number| number.is_finite());
            (number.map_or(EMPTY, |&number| spread.colour(number).0), 1)
        }
        Values::Pieces(_) => (EMPTY, 1),
    });
    let looks: Vec<_> = [(PAPER, 0), (SEA, 0)].into_iter().chain(cells).collect();
    let is_outlined = atlas.cell_width() * scale >= LEAST_OUTLINED_WIDTH;
    let pixel = |at: usize| {
        let (x, here) = (at % width, shown[at]);
        let (colour, side) = looks[here as usize];
        let near =
            [at - x.min(1), at + usize::from(x + 1 < width), at.wrapping_sub(width), at + width];
        let near = near.map(|at| shown.get(at).copied().unwrap_or(here));
        let left = match here >= FIRST_CELL {
            true if near.iter().any(|&other| looks[other as usize].1 != side) => BORDER,
            true if is_outlined && near != [here; 4] => EDGE,
            _ => 100,
        };
        colour.map(|channel| (u32::from(channel) * left / 100) as u8)
    };
    let mut canvas = Canvas { width, pixels: (0..shown.len()).map(pixel).collect() };
    let radius = (atlas.cell_width() * scale / 7.0).max(3.5);
    let mut marks = layer.marks.clone();
    marks.sort_unstable();
    for (_, polygon) in atlas.shapes.iter().filter(|(cell, _)| marks.binary_search(cell).is_ok()) {
        let sum = |axis: usize| polygon.iter().map(|corner| f64::from(corner[axis])).sum::<f64>();
        let centre = [0, 1].map(|axis| sum(axis) * scale / polygon.len() as f64);
        canvas.disc(centre, radius + 2.0, PAPER);
        canvas.disc(centre, radius, INK);
    }
    canvas
}

/// Sets each pixel whose centre is inside the polygon.
fn fill<T: Copy>(pixels: &mut [T], width: usize, corners: &[[f64; 2]], value: T) {
    let downs = || corners.iter().map(|corner| corner[1]);
    let (top, bottom) = (downs().fold(f64::INFINITY, f64::min), downs().fold(0.0, f64::max));
    let mut crossings = Vec::new();
    for (y, row) in
        pixels.chunks_mut(width).enumerate().take(bottom as usize + 1).skip(top as usize)
    {
        let y = y as f64 + 0.5;
        crossings.clear();
        for (a, b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            // Order the ends from top to bottom, so that two cells compute identical crossings on
            // the side that they share.
            let (a, b) = if a[1] < b[1] { (a, b) } else { (b, a) };
            if a[1] <= y && y < b[1] {
                let x = a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]);
                crossings.push((x.round() as usize).min(width));
            }
        }
        crossings.sort_unstable();
        crossings.chunks_exact(2).for_each(|span| row[span[0]..span[1]].fill(value));
    }
}

impl Canvas {
    fn disc(&mut self, [x, y]: [f64; 2], radius: f64, colour: Pixel) {
        let corner = |step: u8| {
            let (sine, cosine) = libm::sincos(f64::from(step) * std::f64::consts::TAU / 24.0);
            [x + radius * cosine, y + radius * sine]
        };
        fill(&mut self.pixels, self.width, &(0..24).map(corner).collect::<Vec<_>>(), colour);
    }
}
