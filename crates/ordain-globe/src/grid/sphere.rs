//! The H3 grid. Hexes are numbered in ascending order of their H3 index.

use h3o::{CellIndex, LatLng, Resolution};

use super::icosahedron::Icosahedron;
use super::lattice::Lattice;

/// The central longitude of a drawn map, chosen so that the map's edges fall in the Bering Strait.
const MIDDLE: f64 = 11.0;

pub(super) struct Sphere {
    resolution: Resolution,
    pub cells: Vec<CellIndex>,
    /// The latitude and longitude of each hex's centre, in degrees.
    pub centres: Vec<[f64; 2]>,
    pub icosahedron: Icosahedron,
}

impl Sphere {
    pub fn new(resolution: Resolution) -> Self {
        let cells = CellIndex::base_cells().flat_map(|base| base.children(resolution));
        let mut cells: Vec<_> = cells.collect();
        cells.sort_unstable_by_key(|&cell| u64::from(cell));
        let lattice = Lattice::new(resolution);
        let sites: Vec<_> = cells.iter().map(|&cell| lattice.nearest(cell.into())).collect();
        Self {
            icosahedron: Icosahedron::new(&lattice, &sites),
            centres: sites.iter().map(|&site| lattice.coordinates(site)).collect(),
            resolution,
            cells,
        }
    }

    pub fn len(&self) -> u32 {
        self.cells.len() as u32
    }

    fn hex(&self, cell: CellIndex) -> Option<u32> {
        let found = self.cells.binary_search_by_key(&u64::from(cell), |&cell| cell.into());
        found.ok().map(|hex| hex as u32)
    }

    pub fn neighbours(&self, hex: u32) -> impl Iterator<Item = u32> {
        self.cells[hex as usize].edges().filter_map(|edge| self.hex(edge.destination()))
    }

    pub fn hex_at(&self, latitude: f64, longitude: f64) -> Option<u32> {
        self.hex(LatLng::new(latitude, longitude).ok()?.to_cell(self.resolution))
    }

    /// Returns the projected outline of a hex. A hex that crosses the map's left or right edge is
    /// split into one polygon on each side.
    pub fn polygons(&self, hex: u32) -> Vec<Vec<[f64; 2]>> {
        let mut corners: Vec<[f64; 2]> = Vec::new();
        let mut previous = 0.0;
        for corner in self.cells[hex as usize].boundary().iter() {
            previous += turned(corner.lng() - MIDDLE - previous);
            corners.push([corner.lat(), previous]);
        }
        let [first_latitude, first] = corners[0];
        let closing = previous + turned(first - previous);
        if (closing - first).abs() > 180.0 {
            // The hex contains a pole, which the projection stretches into a line.
            let pole = 90.0_f64.copysign(first_latitude);
            corners.extend([[first_latitude, closing], [pole, closing], [pole, first]]);
        }
        let part = |shift: f64| {
            let reaches = |side: f64| corners.iter().any(|[_, east]| (east + shift) * side < 180.0);
            let corner =
                |&[north, east]: &[f64; 2]| project(north, (east + shift).clamp(-180.0, 180.0));
            (reaches(1.0) && reaches(-1.0)).then(|| corners.iter().map(corner).collect())
        };
        [-360.0, 0.0, 360.0].into_iter().filter_map(part).collect()
    }
}

/// Normalises an angle to the range from -180 to 180 degrees.
fn turned(degrees: f64) -> f64 {
    degrees - 360.0 * (degrees / 360.0).round()
}

pub(super) fn outline() -> Vec<[f64; 2]> {
    let side =
        |sign: f64| (-45..=45).map(move |step| project(sign * f64::from(step * 2), sign * 180.0));
    side(1.0).chain(side(-1.0)).collect()
}

/// The Natural Earth projection of Šavrič, Jenny, Patterson, Petrovič and Hurni, with y downward.
fn project(north: f64, east: f64) -> [f64; 2] {
    let (latitude, longitude) = (north.to_radians(), east.to_radians());
    let series =
        |terms: &[f64]| terms.iter().rfold(0.0, |sum, term| sum * latitude * latitude + term);
    [
        longitude * series(&[0.8707, -0.131979, -0.013791, 0.0, 0.0, 0.003971, -0.001529]),
        -latitude * series(&[1.007226, 0.015085, 0.0, -0.044475, 0.028874, -0.005916]),
    ]
}
