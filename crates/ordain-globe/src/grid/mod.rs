//! The hexes of a map: where they are, which touch, and how many steps lie between two.

mod flat;
mod icosahedron;
mod lattice;
mod sphere;

use ordain_report::Atlas;

use flat::Flat;
use sphere::Sphere;

/// The highest H3 resolution allowed. It has two million hexes, and the next would have 14 million.
pub(crate) const FINEST_RESOLUTION: u8 = 5;

pub(crate) struct Grid {
    shape: Shape,
    neighbours: Vec<Neighbours>,
}

enum Shape {
    Flat(Flat),
    Sphere(Sphere),
}

/// The indexes of up to six adjacent hexes, in ascending order until `take` is called.
#[derive(Clone, Copy)]
pub(crate) struct Neighbours {
    hexes: [u32; 6],
    count: u8,
}

impl Default for Neighbours {
    /// Returns an empty list. Unused slots hold `u32::MAX`, which matches no hex.
    fn default() -> Self {
        Self { hexes: [u32::MAX; 6], count: 0 }
    }
}

impl FromIterator<u32> for Neighbours {
    fn from_iter<I: IntoIterator<Item = u32>>(hexes: I) -> Self {
        let mut all = Self::default();
        for hex in hexes {
            all.hexes[usize::from(all.count)] = hex;
            all.count += 1;
        }
        all.hexes[..all.count.into()].sort_unstable();
        all
    }
}

impl Neighbours {
    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        &self.hexes[..self.count.into()]
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.count.into()
    }

    /// Returns whether `hex` is in the list. It compares all six slots, to avoid branches.
    #[inline]
    pub fn contains(&self, hex: u32) -> bool {
        self.hexes.iter().fold(false, |found, &other| found | (other == hex))
    }

    /// Returns all six slots, including the unused ones at the end, which hold `u32::MAX`.
    #[inline]
    pub fn padded(&self) -> &[u32; 6] {
        &self.hexes
    }

    /// Removes and returns the hex at index `at`. The last hex takes its slot, as in `swap_remove`.
    #[inline]
    pub fn take(&mut self, at: usize) -> u32 {
        self.count -= 1;
        let (taken, last) = (self.hexes[at], usize::from(self.count));
        self.hexes[at] = self.hexes[last];
        self.hexes[last] = u32::MAX;
        taken
    }
}

impl Grid {
    pub fn flat(width: u32, height: u32) -> Self {
        let flat = Flat { width, height };
        let neighbours = (0..width * height).map(|hex| flat.neighbours(hex).collect()).collect();
        Self { shape: Shape::Flat(flat), neighbours }
    }

    pub fn sphere(resolution: h3o::Resolution) -> Self {
        let sphere = Sphere::new(resolution);
        let neighbours = (0..sphere.len()).map(|hex| sphere.neighbours(hex).collect()).collect();
        Self { shape: Shape::Sphere(sphere), neighbours }
    }

    pub fn len(&self) -> usize {
        self.neighbours.len()
    }

    pub fn hexes(&self) -> std::ops::Range<u32> {
        0..self.len() as u32
    }

    pub fn is_globe(&self) -> bool {
        matches!(self.shape, Shape::Sphere(_))
    }

    #[inline]
    pub fn neighbours(&self, hex: u32) -> &Neighbours {
        &self.neighbours[hex as usize]
    }

    /// Returns the fewest steps between two hexes. `at_most` is a known upper bound on the result,
    /// which prunes the search.
    #[inline]
    pub fn distance(&self, from: u32, to: u32, at_most: u32) -> u32 {
        match &self.shape {
            Shape::Flat(flat) => flat.distance(from, to),
            Shape::Sphere(sphere) => sphere.icosahedron.distance(from, to, at_most),
        }
    }

    /// Returns the names of the two coordinates, as used in `[[start]]` and in exported tables.
    pub fn axes(&self) -> [&'static str; 2] {
        axes(self.is_globe())
    }

    /// Returns a hex's latitude and longitude on a globe, or its x and y on a flat map.
    pub fn coordinates(&self, hex: u32) -> [f64; 2] {
        match &self.shape {
            Shape::Flat(flat) => flat.place(hex).map(f64::from),
            Shape::Sphere(sphere) => sphere.centres[hex as usize],
        }
    }

    /// Returns the minimum and the maximum of each coordinate.
    pub fn bounds(&self) -> [[f64; 2]; 2] {
        match &self.shape {
            Shape::Flat(flat) => [flat.width, flat.height].map(|size| [0.0, f64::from(size - 1)]),
            Shape::Sphere(_) => [[-90.0, 90.0], [-180.0, 180.0]],
        }
    }

    /// Returns the hex at the given coordinates, which the caller must keep within `bounds`.
    pub fn hex_at(&self, [first, second]: [f64; 2]) -> Option<u32> {
        match &self.shape {
            Shape::Flat(flat) => Some(second as u32 * flat.width + first as u32),
            Shape::Sphere(sphere) => sphere.hex_at(first, second),
        }
    }

    /// Returns the position of a hex's centre in an image of the whole map, as x and y from 0 to 1.
    pub fn in_image(&self, hex: u32) -> [f64; 2] {
        match &self.shape {
            Shape::Flat(flat) => flat.in_image(hex),
            Shape::Sphere(sphere) => {
                let [latitude, longitude] = sphere.centres[hex as usize];
                [(longitude + 180.0) / 360.0, (90.0 - latitude) / 180.0]
            }
        }
    }

    pub fn h3_index(&self, hex: u32) -> Option<h3o::CellIndex> {
        match &self.shape {
            Shape::Flat(_) => None,
            Shape::Sphere(sphere) => Some(sphere.cells[hex as usize]),
        }
    }

    /// Returns a hex's name for messages, such as `hex 12 (x 2, y 1)`.
    pub fn label(&self, hex: u32) -> String {
        let ([first, second], [a, b]) = (self.axes(), self.coordinates(hex));
        let places = if self.is_globe() { 2 } else { 0 };
        format!("hex {hex} ({first} {a:.places$}, {second} {b:.places$})")
    }

    /// Returns the shapes for drawing a map: the sea, and one cell for each of `hexes`, in order.
    pub fn atlas(&self, hexes: &[u32]) -> Atlas {
        let sea = match &self.shape {
            Shape::Flat(flat) => flat.outline(),
            Shape::Sphere(_) => sphere::outline(),
        };
        hexes.iter().fold(Atlas::new(sea), |atlas, &hex| match &self.shape {
            Shape::Flat(flat) => atlas.cell(self.label(hex), [flat.polygon(hex)]),
            Shape::Sphere(sphere) => atlas.cell(self.label(hex), sphere.polygons(hex)),
        })
    }
}

pub(crate) fn axes(is_globe: bool) -> [&'static str; 2] {
    if is_globe { ["lat", "lon"] } else { ["x", "y"] }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn searched(grid: &Grid, from: u32) -> Vec<u32> {
        let mut steps = vec![u32::MAX; grid.len()];
        steps[from as usize] = 0;
        let mut queue = std::collections::VecDeque::from([from]);
        while let Some(hex) = queue.pop_front() {
            for &next in grid.neighbours(hex).as_slice() {
                if steps[next as usize] == u32::MAX {
                    steps[next as usize] = steps[hex as usize] + 1;
                    queue.push_back(next);
                }
            }
        }
        steps
    }

    fn agrees_with_a_search(grid: &Grid, origins: impl Iterator<Item = u32>) {
        for from in origins {
            for (to, steps) in grid.hexes().zip(searched(grid, from)) {
                let at_most = [u32::MAX, steps, steps + 1, steps + 2][((from + to) % 4) as usize];
                assert_eq!(grid.distance(from, to, at_most), steps, "from {from} to {to}");
            }
        }
    }

    fn sphere(resolution: u8) -> Grid {
        Grid::sphere(resolution.try_into().unwrap())
    }

    /// Returns hexes to measure from: a pentagon, one of its neighbours, and `count` random hexes.
    fn some_origins(grid: &Grid, count: usize) -> impl Iterator<Item = u32> {
        let pentagon = grid.hexes().find(|&hex| grid.neighbours(hex).count == 5).unwrap();
        let mut random = ordain::Random::new(1);
        let others = (0..count).map(move |_| random.below(grid.len()) as u32);
        [pentagon, grid.neighbours(pentagon).hexes[0]].into_iter().chain(others)
    }

    #[test]
    fn flat_distances_are_those_of_a_search() {
        for (width, height) in [(1, 1), (1, 6), (6, 1), (2, 7), (7, 6)] {
            let grid = Grid::flat(width, height);
            agrees_with_a_search(&grid, grid.hexes());
        }
    }

    #[test]
    fn distances_on_the_globe_are_those_of_a_search() {
        for (resolution, cells, origins) in
            [(0, 122, 300), (1, 842, 100), (2, 5882, 20), (3, 41_162, 2)]
        {
            let grid = sphere(resolution);
            assert_eq!(grid.len(), cells);
            agrees_with_a_search(&grid, some_origins(&grid, origins));
        }
    }

    #[test]
    #[ignore = "slow; run it in release after changing the distances"]
    fn distances_agree_for_every_pair_of_coarse_globes_and_on_the_finest() {
        for grid in (0..=2).map(sphere) {
            agrees_with_a_search(&grid, grid.hexes());
        }
        for (resolution, origins) in [(3, 200), (4, 20), (FINEST_RESOLUTION, 2)] {
            let grid = sphere(resolution);
            agrees_with_a_search(&grid, some_origins(&grid, origins));
        }
    }

    #[test]
    fn a_hex_is_found_at_its_own_coordinates() {
        for grid in [sphere(1), Grid::flat(4, 3)] {
            assert!(grid.hexes().all(|hex| grid.hex_at(grid.coordinates(hex)) == Some(hex)));
        }
    }
}
