//! Records every shot of a battle, and labels the ships involved as `A1`, `B2` and so on.

use std::fmt;

use super::Side;
use super::ship::ShipId;

#[derive(Clone)]
pub struct Trace {
    shots: Vec<[ShipId; 2]>,
    /// The runs of consecutive ship ids that joined one side together. Each holds the first ship's
    /// id, the side, and the number in that ship's label.
    runs: Vec<(ShipId, Side, u32)>,
    sizes: [u32; 2],
}

impl Trace {
    pub fn new(sizes: [u32; 2]) -> Self {
        let runs = vec![(0, Side::Attacker, 1), (sizes[0], Side::Defender, 1)];
        Self { shots: Vec::new(), runs, sizes }
    }

    #[inline]
    pub fn shot(&mut self, from: ShipId, to: ShipId) {
        self.shots.push([from, to]);
    }

    pub fn creation(&mut self, side: Side, count: u32) {
        if count > 0 {
            self.runs.push((self.sizes[0] + self.sizes[1], side, self.sizes[side as usize] + 1));
            self.sizes[side as usize] += count;
        }
    }

    pub fn shots(&self) -> impl Iterator<Item = Shot> {
        let label = |id: ShipId| {
            let (first, side, number) = self.runs[self.runs.partition_point(|run| run.0 <= id) - 1];
            (side, number + (id - first))
        };
        self.shots.iter().map(move |&[from, to]| Shot { from: label(from), to: label(to) })
    }
}

/// One shot (an `f` action) that hit a ship. It displays as `A1>B2`.
///
/// A ship is identified by the side that it started or was created on, and by its position on that
/// side, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shot {
    /// The ship that fired.
    pub from: (Side, u32),
    /// The ship that was hit.
    pub to: (Side, u32),
}

impl fmt::Display for Shot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |side| if side == Side::Attacker { 'A' } else { 'B' };
        write!(f, "{}{}>{}{}", letter(self.from.0), self.from.1, letter(self.to.0), self.to.1)
    }
}
