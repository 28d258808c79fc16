//! A direct-address table for keys of small whole numbers, enum members and links, such as the
//! coordinates of a map. A look-up needs no hashing, and neighbouring keys lie close in memory.

use ordain_builtins::{Datum, NONE};
use smallvec::SmallVec;

use crate::Given;

/// A grid may have this many cells for each entity, and [`FREE_CELLS`] more.
const CELLS_PER_ENTITY: usize = 8;
const FREE_CELLS: usize = 256;

/// The coordinates of a key.
pub(crate) type Point = SmallVec<[i32; 4]>;

#[derive(Clone, Debug)]
pub(crate) struct Grid {
    axes: SmallVec<[Axis; 2]>,
    /// The slot of the entity with each key, or `NONE`. The last axis varies fastest.
    cells: Vec<u32>,
}

/// The values that one part of a key can have in a grid.
#[derive(Clone, Copy, Debug)]
struct Axis {
    low: i32,
    len: u32,
}

/// Returns the coordinate for a part of a key, if it has one.
#[inline(always)]
pub(crate) fn coordinate(part: &Datum) -> Option<i32> {
    match *part {
        Datum::Number(number) => Some(number as i32).filter(|&whole| f64::from(whole) == number),
        Datum::Word(word) => word.try_into().ok(),
        Datum::Text(_) | Datum::List(_) | Datum::Object(_) => None,
    }
}

impl Axis {
    /// Returns the axis from `low` to `high`. Where it outgrows `old`, it at least doubles, so that
    /// adding entities one at a time seldom rebuilds the grid.
    fn spanning(low: i32, high: i32, old: Option<Self>) -> Option<Self> {
        let (mut start, mut end) = (i64::from(low), i64::from(high) + 1);
        if let Some(old) = old {
            let (old_start, old_len) = (i64::from(old.low), i64::from(old.len));
            let old_end = old_start + old_len;
            start = if start < old_start { start.min(old_start - old_len) } else { old_start };
            end = if end > old_end { end.max(old_end + old_len) } else { old_end };
        }
        i32::try_from(end).ok()?;
        Some(Self { low: start.try_into().ok()?, len: (end - start).try_into().ok()? })
    }

    /// Extends the `place` of a key's earlier parts by one more. `NONE` stands for a key outside the grid.
    #[inline(always)]
    fn extend(self, place: u32, coordinate: Option<i32>) -> u32 {
        let offset = coordinate.map_or(NONE, |own| own.wrapping_sub(self.low) as u32);
        let is_inside = (offset < self.len) & (place != NONE);
        if is_inside { place.wrapping_mul(self.len).wrapping_add(offset) } else { NONE }
    }
}

impl Grid {
    /// Returns a grid of the entities in `slots`, unless their keys are too scattered or repeat. It
    /// covers all that `old` does.
    pub fn of(
        slots: &[u32],
        point_of: impl Fn(u32) -> Option<Point>,
        old: Option<&Self>,
    ) -> Option<Self> {
        let mut bounds: Vec<_> = point_of(*slots.first()?)?.iter().map(|&at| (at, at)).collect();
        for &slot in slots {
            for ((low, high), at) in bounds.iter_mut().zip(point_of(slot)?) {
                (*low, *high) = (at.min(*low), at.max(*high));
            }
        }
        let axis = |(at, (low, high))| Axis::spanning(low, high, old.map(|old| old.axes[at]));
        let axes: SmallVec<_> = bounds.into_iter().enumerate().map(axis).collect::<Option<_>>()?;
        let cells =
            axes.iter().try_fold(1_u32, |cells, axis: &Axis| cells.checked_mul(axis.len))?;
        if cells as usize > slots.len().saturating_mul(CELLS_PER_ENTITY).saturating_add(FREE_CELLS)
        {
            return None;
        }
        let mut grid = Self { axes, cells: vec![NONE; cells as usize] };
        slots.iter().all(|&slot| grid.insert(point_of(slot), slot)).then_some(grid)
    }

    #[inline(always)]
    fn place(&self, coordinates: impl Iterator<Item = Option<i32>>) -> usize {
        self.axes.iter().zip(coordinates).fold(0, |place, (axis, at)| axis.extend(place, at))
            as usize
    }

    fn cell_mut(&mut self, point: Option<Point>) -> Option<&mut u32> {
        let place = self.place(point?.into_iter().map(Some));
        self.cells.get_mut(place)
    }

    #[inline]
    pub fn find(&self, key: &[Datum]) -> Option<u32> {
        self.cells.get(self.place(key.iter().map(coordinate))).copied().filter(|&slot| slot != NONE)
    }

    /// Finds many keys, one axis at a time. `parts` has a column for each axis.
    #[inline(always)]
    pub fn find_each(&self, parts: &[Given], missing: u32, found: &mut [u32]) {
        /// Adding this to a small whole number leaves that integer in the low bits of the mantissa,
        /// which vectorises where a cast does not.
        const SHIFT: f64 = (3_u64 << 51) as f64;
        found.fill(0);
        for (axis, part) in self.axes.iter().zip(parts) {
            match *part {
                Given::Numbers(numbers) => {
                    for (place, &number) in found.iter_mut().zip(numbers) {
                        let whole = (number + SHIFT).to_bits() as i32;
                        *place = axis.extend(*place, (f64::from(whole) == number).then_some(whole));
                    }
                }
                Given::Words(words) => {
                    for (place, &word) in found.iter_mut().zip(words) {
                        *place = axis.extend(*place, word.try_into().ok());
                    }
                }
            }
        }
        for place in found {
            let slot = self.cells.get(*place as usize).copied().unwrap_or(NONE);
            *place = if slot == NONE { missing } else { slot };
        }
    }

    /// Adds an entity. Returns false if its key is outside the grid or is taken.
    pub fn insert(&mut self, point: Option<Point>, slot: u32) -> bool {
        self.cell_mut(point).filter(|cell| **cell == NONE).map(|cell| *cell = slot).is_some()
    }

    pub fn remove(&mut self, point: Option<Point>, slot: u32) {
        if let Some(cell) = self.cell_mut(point).filter(|cell| **cell == slot) {
            *cell = NONE;
        }
    }

    pub fn cells_mut(&mut self) -> &mut [u32] {
        &mut self.cells
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.cells.iter().copied().filter(|&slot| slot != NONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(points: &[[i32; 2]], old: Option<&Grid>) -> Option<Grid> {
        let slots: Vec<_> = (0..points.len() as u32).collect();
        Grid::of(&slots, |slot| Some(points[slot as usize][..].into()), old)
    }

    #[test]
    fn one_key_and_many_are_found_alike() {
        let grid = grid(&[[-2, 0], [3, 1], [0, 0]], None).unwrap();
        let xs = [-2.0, 3.0, -0.0, 0.5, 1.0, 4.0, -3.0, 4_294_967_296.0, 1e300, f64::NAN, 3.0, 3.0];
        let ys = [0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 2, NONE];
        let mut found = [0; 12];
        grid.find_each(&[Given::Numbers(&xs), Given::Words(&ys)], 77, &mut found);
        assert_eq!(found, [0, 1, 2, 77, 77, 77, 77, 77, 77, 77, 77, 77]);
        let find = |at: usize| grid.find(&[Datum::Number(xs[at]), Datum::Word(ys[at])]);
        assert_eq!(std::array::from_fn(|at| find(at).unwrap_or(77)), found);
    }

    #[test]
    fn scattered_or_repeated_keys_get_no_grid() {
        assert!(grid(&[[0, 0], [100, 100]], None).is_none());
        assert!(grid(&[[i32::MIN, 0], [i32::MAX, 0]], None).is_none());
        assert!(grid(&[[1, 1], [1, 1]], None).is_none());
    }

    #[test]
    fn an_outgrown_axis_doubles() {
        let old = grid(&[[0, 0], [3, 3]], None);
        let mut new = grid(&[[-1, 0], [0, 4]], old.as_ref()).unwrap();
        let fits = [[-4, 7], [3, 0], [-5, 0], [4, 0]].map(|at| new.insert(Some(at[..].into()), 9));
        assert_eq!(fits, [true, true, false, false]);
    }
}
