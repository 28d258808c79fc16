//! Maps made of cells: as a picture, or as a card of a page that plays through time.

mod layer;
mod pack;
mod paint;
mod picture;
mod player;
mod timelapse;

pub use layer::{Layer, Piece};
pub use timelapse::Timelapse;

/// Coordinates are scaled to integers from 0 to this value along the map's longer side.
const EXTENT: f64 = 65_535.0;

type Polygon = Vec<[u16; 2]>;

/// The geometry of a map: the polygons of its cells, and the outline of the sea around them.
///
/// ```
/// use ordain_report::{Atlas, Layer};
///
/// let square = |x: f64, side: f64| vec![[x, 0.0], [x + side, 0.0], [x + side, side], [x, side]];
/// let atlas = Atlas::new(square(0.0, 3.0))
///     .cell("west", [square(0.0, 1.0)])
///     .cell("east", [square(2.0, 1.0)]);
/// let picture = atlas.png(&Layer::numbers("rain", vec![20.0, 85.0]), "Spring");
/// assert!(picture.starts_with(b"\x89PNG"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Atlas {
    origin: [f64; 2],
    scale: f64,
    sea: Polygon,
    names: Vec<String>,
    /// The polygons, each with the index of the cell that it belongs to.
    shapes: Vec<(u32, Polygon)>,
}

impl Atlas {
    /// Starts a map with the outline of its sea, in any unit, with x to the right and y downward.
    pub fn new(sea: Vec<[f64; 2]>) -> Self {
        let along = |axis: usize| sea.iter().map(move |point| point[axis]);
        let origin = [0, 1].map(|axis| along(axis).fold(f64::INFINITY, f64::min));
        let sizes = [0, 1].map(|axis| along(axis).fold(f64::NEG_INFINITY, f64::max) - origin[axis]);
        let scale = EXTENT / sizes[0].max(sizes[1]);
        let mut atlas =
            Self { origin, scale, sea: Vec::new(), names: Vec::new(), shapes: Vec::new() };
        atlas.sea = atlas.fitted(&sea);
        atlas
    }

    /// Adds a cell, made of one or more polygons. Layers give values in the order of these calls.
    pub fn cell(
        mut self,
        name: impl Into<String>,
        polygons: impl IntoIterator<Item = Vec<[f64; 2]>>,
    ) -> Self {
        for polygon in polygons {
            self.shapes.push((self.names.len() as u32, self.fitted(&polygon)));
        }
        self.names.push(name.into());
        self
    }

    fn fitted(&self, polygon: &[[f64; 2]]) -> Polygon {
        let fit = |point: &[f64; 2]| {
            [0, 1].map(|n| ((point[n] - self.origin[n]) * self.scale).round() as u16)
        };
        polygon.iter().map(fit).collect()
    }

    /// Returns the map's width and height in scaled coordinates. Both are at least 1.
    fn size(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.sea.iter().map(|point| point[axis]).fold(1, u16::max).into())
    }

    /// Returns the width of the first polygon, as an estimate of every cell's width.
    fn cell_width(&self) -> f64 {
        let across =
            || self.shapes.iter().take(1).flat_map(|(_, polygon)| polygon).map(|point| point[0]);
        f64::from(across().max().unwrap_or(0) - across().min().unwrap_or(0))
    }
}
