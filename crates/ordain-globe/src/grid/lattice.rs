//! Computes the centres of H3 cells, with bit-identical results in every build.
//!
//! h3o uses the platform's trigonometry as soon as any crate of the host enables its `std` feature,
//! which changes the last digits of its centres. The centres lie on a triangular lattice over the
//! faces of an icosahedron. So this module snaps each centre to its lattice point, which integers
//! describe exactly, and recomputes the coordinates from those integers.

use h3o::{LatLng, Resolution};

type Vector = [f64; 3];

/// The latitude and longitude of H3's northern pentagons. The other six lie opposite them.
const NORTHERN_CORNERS: [[f64; 2]; 6] = [
    [64.70000012793487, 10.536199075467685],
    [50.103201482241325, -143.47849001502516],
    [39.10000003397593, 122.30000040778702],
    [23.717925271222967, -67.13232636643566],
    [10.447345187511037, 58.15770583957256],
    [2.300882111626753, -5.245390296777327],
];

pub(super) struct Lattice {
    pub resolution: u8,
    /// For each face of the icosahedron, the indexes of its three corners in `corners`.
    pub faces: Vec<[usize; 3]>,
    corners: Vec<Vector>,
    middles: Vec<Vector>,
}

/// A lattice point, as a weighted mean of the corners of a face.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub face: u8,
    pub weights: [u32; 3],
}

impl Lattice {
    pub fn new(resolution: Resolution) -> Self {
        let northern = NORTHERN_CORNERS.map(vector);
        let corners = [northern, northern.map(|corner| corner.map(|part| -part))].concat();
        let faces = faces(&corners);
        let middle =
            |face: &[usize; 3]| [0, 1, 2].map(|n| face.iter().map(|&at| corners[at][n]).sum());
        let middles = faces.iter().map(middle).collect();
        Self { resolution: resolution.into(), faces, corners, middles }
    }

    /// Returns the lattice point of a cell, given its approximate centre.
    pub fn nearest(&self, centre: LatLng) -> Site {
        let centre = vector([centre.lat(), centre.lng()]);
        let nearness = self.middles.iter().map(|&middle| dot(middle, centre)).enumerate();
        let face = nearness.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(face, _)| face);
        // Project the point onto the face from the Earth's centre (gnomonically), as H3 does.
        let [a, b, c] = self.faces[face].map(|corner| self.corners[corner]);
        let parts = [(b, c), (c, a), (a, b)].map(|(p, q)| dot(centre, cross(p, q)));
        // Scaling the weights by the face's area in lattice triangles makes them integers.
        let triangles = f64::from(12 * 7_u32.pow(self.resolution.into()));
        let scale = triangles / parts.iter().sum::<f64>();
        Site { face: face as u8, weights: parts.map(|part| (part * scale).round() as u32) }
    }

    /// Returns a lattice point's latitude and longitude, in degrees. A point on an edge gets
    /// identical bits from either face, because the third corner then has no weight.
    pub fn coordinates(&self, Site { face, weights }: Site) -> [f64; 2] {
        let weighted = self.faces[usize::from(face)].into_iter().zip(weights);
        let [x, y, z] = [0, 1, 2].map(|n| {
            weighted
                .clone()
                .map(|(corner, weight)| self.corners[corner][n] * f64::from(weight))
                .sum()
        });
        [libm::atan2(z, libm::hypot(x, y)), libm::atan2(y, x)].map(f64::to_degrees)
    }
}

/// Returns each face as the indexes of three adjacent corners, anticlockwise as seen from outside.
fn faces(corners: &[Vector]) -> Vec<[usize; 3]> {
    let touch = |a: usize, b: usize| dot(corners[a], corners[b]) > 0.0;
    let pairs = (0..12).flat_map(|a| (a + 1..12).map(move |b| (a, b)));
    let triples = pairs.flat_map(|(a, b)| (a + 1..12).map(move |c| [a, b, c]));
    triples
        .filter(|&[a, b, c]| touch(a, b) && touch(b, c) && touch(c, a) && b != c)
        .filter(|&[a, b, c]| dot(corners[a], cross(corners[b], corners[c])) > 0.0)
        .collect()
}

fn vector(degrees: [f64; 2]) -> Vector {
    let [(north, outward), (east, forward)] = degrees.map(|angle| libm::sincos(angle.to_radians()));
    [outward * forward, outward * east, north]
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[cfg(test)]
mod tests {
    use h3o::CellIndex;

    use super::*;

    #[test]
    fn centres_are_those_of_h3_whatever_their_last_digits() {
        for resolution in Resolution::range(Resolution::Zero, Resolution::Five) {
            let lattice = Lattice::new(resolution);
            let cells = CellIndex::base_cells().flat_map(|base| base.children(resolution));
            for centre in cells.step_by(usize::from(resolution).pow(3).max(1)).map(LatLng::from) {
                let snapped = |north: f64, east: f64| {
                    let moved = LatLng::new(centre.lat() + north, centre.lng() + east).unwrap();
                    lattice.coordinates(lattice.nearest(moved))
                };
                let [latitude, longitude] = snapped(0.0, 0.0);
                let error = (latitude - centre.lat()).abs() + (longitude - centre.lng()).abs();
                assert!(error < 1e-10, "{centre} is {error:e} degrees off");
                for (north, east) in [(1e-9, 0.0), (-1e-9, 0.0), (0.0, 1e-9), (0.0, -1e-9)] {
                    assert_eq!(snapped(north, east), [latitude, longitude], "{centre}");
                }
            }
        }
    }
}
