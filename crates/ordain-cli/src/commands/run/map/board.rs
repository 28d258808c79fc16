//! The cells of a map: each place at which something has been during the run.

use std::collections::BTreeMap;

use ordain::{Entity, Field, Kind, Rules, World, schema};
use ordain_report::{Atlas, grouped};

/// The most cells of a map, and the most columns or rows. Beyond these a cell would be smaller than
/// a pixel, and the page large.
const MOST_CELLS: usize = 250_000;
const LONGEST_SIDE: u64 = 1000;

/// The height of a hexagon whose sides are 1 long.
const HEX_HEIGHT: f64 = 1.732_050_807_568_877_2;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Tiles {
    /// Squares
    Square,
    /// Hexes whose odd columns sit half a hex lower, as for `distance` and `neighbours`
    Hex,
    /// Hexes whose odd rows sit half a hex to the right
    HexRows,
}

/// A column and a row.
pub type Place = [i64; 2];

/// The fields that give the entities of a kind their places.
#[derive(Clone, Copy)]
pub struct Coordinates {
    pub kind: Kind,
    fields: [Field<f64>; 2],
}

impl Coordinates {
    pub fn of(kind: &schema::Kind, rules: &Rules) -> Option<Self> {
        let (grid, field) = (kind.grid.as_ref()?, |name| rules.field(&kind.name, name).ok());
        Some(Self {
            kind: rules.kind(&kind.name).ok()?,
            fields: [field(&grid.x)?, field(&grid.y)?],
        })
    }

    pub fn place(self, entity: Entity, world: &World) -> Option<Place> {
        let [x, y] = self.fields.map(|field| world.get(entity, field).ok());
        Some([x? as i64, y? as i64])
    }
}

pub struct Board {
    kind: String,
    shape: Tiles,
    /// The place of each cell, in the order in which they were first seen.
    places: Vec<Place>,
    cells: BTreeMap<Place, u32>,
    /// The least and the greatest coordinates.
    bounds: Option<[Place; 2]>,
}

impl Board {
    pub fn new(kind: &str, shape: Tiles) -> Self {
        Self { kind: kind.into(), shape, places: Vec::new(), cells: BTreeMap::new(), bounds: None }
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Returns the index of the cell at a place, which is added if it is new.
    pub fn cell(&mut self, place: Place) -> u32 {
        *self.cells.entry(place).or_insert_with(|| {
            let [low, high] = self.bounds.get_or_insert([place; 2]);
            for axis in 0..2 {
                low[axis] = low[axis].min(place[axis]);
                high[axis] = high[axis].max(place[axis]);
            }
            self.places.push(place);
            self.places.len() as u32 - 1
        })
    }

    /// Returns the entity on each cell. Where several share a place, it is the oldest. The list is
    /// empty if there are too many to draw.
    pub fn tiles(&mut self, coordinates: Coordinates, world: &World) -> Vec<Option<Entity>> {
        let mut tiles = Vec::new();
        for entity in world.entities(coordinates.kind) {
            let Some(place) = coordinates.place(entity, world) else { continue };
            let cell = self.cell(place) as usize;
            if cell >= MOST_CELLS {
                return Vec::new();
            }
            tiles.resize(self.places.len(), None);
            tiles[cell].get_or_insert(entity);
        }
        tiles
    }

    /// Says why the board cannot be drawn, if it is too large.
    pub fn excess(&self) -> Option<String> {
        let [low, high] = self.bounds?;
        let is_wide = (0..2).any(|axis| high[axis].abs_diff(low[axis]) >= LONGEST_SIDE);
        (is_wide || self.places.len() > MOST_CELLS).then(|| {
            format!(
                "the map of `{}` is left out, as it has more than {} places or {LONGEST_SIDE} columns or rows",
                self.kind,
                grouped(MOST_CELLS)
            )
        })
    }

    pub fn atlas(&self) -> Atlas {
        let polygons: Vec<_> = self.places.iter().map(|&place| self.polygon(place)).collect();
        let furthest =
            |axis: usize| polygons.iter().flatten().map(|it| it[axis]).fold(1.0, f64::max);
        let [right, bottom] = [0, 1].map(furthest);
        let atlas = Atlas::new(vec![[0.0, 0.0], [right, 0.0], [right, bottom], [0.0, bottom]]);
        self.places.iter().zip(polygons).fold(atlas, |atlas, ([x, y], polygon)| {
            atlas.cell(format!("{} {x}, {y}", self.kind), [polygon])
        })
    }

    /// Returns the corners of a cell, measured from the board's top left corner.
    fn polygon(&self, place: Place) -> Vec<[f64; 2]> {
        let [low, _] = self.bounds.unwrap_or_default();
        let [x, y] = [0, 1].map(|axis| place[axis].abs_diff(low[axis]) as f64);
        match self.shape {
            Tiles::Square => vec![[x, y], [x + 1.0, y], [x + 1.0, y + 1.0], [x, y + 1.0]],
            Tiles::Hex => hexagon(x, y, place[0]).into(),
            Tiles::HexRows => hexagon(y, x, place[1]).map(|[down, across]| [across, down]).into(),
        }
    }
}

/// Returns the corners of a hexagon with a flat top, which sits lower if its `column` is odd.
fn hexagon(x: f64, y: f64, column: i64) -> [[f64; 2]; 6] {
    let top = y + column.rem_euclid(2) as f64 / 2.0;
    let corners = [(0.5, 0.0), (1.5, 0.0), (2.0, 0.5), (1.5, 1.0), (0.5, 1.0), (0.0, 0.5)];
    corners.map(|(across, down)| [1.5 * x + across, (top + down) * HEX_HEIGHT])
}
