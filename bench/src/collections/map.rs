//! A hex map, with the neighbours of all tiles in one array (compressed sparse rows).

pub struct Map {
    pub width: usize,
    /// Where each tile's neighbours start in `near`, and then where the last tile's end.
    starts: Vec<u32>,
    near: Vec<u32>,
}

impl Map {
    /// Lays tiles out row by row in a square, whose last row may be short.
    pub fn new(tiles: usize) -> Self {
        let width = (tiles - 1).isqrt() + 1;
        let (mut starts, mut near) = (vec![0], Vec::new());
        for tile in 0..tiles {
            let (x, y) = (tile % width, tile / width);
            // Odd columns lie half a hex lower than even ones.
            let upper = if x.is_multiple_of(2) { -1 } else { 0 };
            let steps = [(0, -1), (0, 1), (-1, upper), (-1, upper + 1), (1, upper), (1, upper + 1)];
            let first = near.len();
            near.extend(steps.into_iter().filter_map(|(across, down)| {
                let (x, y) = (x.checked_add_signed(across)?, y.checked_add_signed(down)?);
                (x < width && y * width + x < tiles).then(|| (y * width + x) as u32)
            }));
            near[first..].sort_unstable();
            starts.push(near.len() as u32);
        }
        Self { width, starts, near }
    }

    #[inline]
    pub fn near(&self, tile: u32) -> &[u32] {
        &self.near[self.starts[tile as usize] as usize..self.starts[tile as usize + 1] as usize]
    }

    /// Returns the neighbours of each tile in turn.
    pub fn all_near(&self) -> impl Iterator<Item = &[u32]> {
        self.starts.windows(2).map(|ends| &self.near[ends[0] as usize..ends[1] as usize])
    }
}
