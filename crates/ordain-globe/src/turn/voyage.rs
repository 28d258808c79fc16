//! Random voyages over the sea.

use ordain::Random;

use super::Turn;
use crate::grid::Neighbours;

/// Sets the draws of voyages apart from those of formulas.
pub(super) const SALT: u64 = 0;

impl Turn<'_> {
    /// The land that a pop's voyage meets, and in how many steps. None if it has none or is lost.
    #[inline]
    pub(super) fn voyage(&self, row: usize, home: u32, voyages: &Random) -> Option<(u32, u32)> {
        let (map, seamigrate) = (&self.model.map, self.model.seamigrate?);
        let reach =
            if map.shore(home) > 0 { self.people.values[seamigrate][row] as u32 } else { 0 };
        if reach < 2 {
            return None;
        }
        let mut random = voyages.fork(self.people.id[row].into());
        let beside = map.grid.neighbours(home);
        let mut at = any(*beside, &mut random, |hex| !map.is_land[hex as usize])?;
        // No hex is farther than the far side of the map, so this ends whatever the reach.
        for steps in 2..=reach {
            let is_farther = |hex| match steps {
                // The commonest step needs no geometry.
                2 => beside.as_slice().iter().fold(hex != home, |is, &near| is & (hex != near)),
                _ => map.grid.distance(home, hex, steps) == steps,
            };
            let Some(next) = any(*map.grid.neighbours(at), &mut random, is_farther) else { break };
            at = next;
            if map.is_land[at as usize] {
                return Some((at, steps));
            }
        }
        if let Some(watch) = self.watch {
            watch.lost(self.people.id[row], at);
        }
        None
    }
}

/// One of the hexes that suit, each as likely.
#[inline]
fn any(mut hexes: Neighbours, random: &mut Random, suits: impl Fn(u32) -> bool) -> Option<u32> {
    (1..=hexes.as_slice().len())
        .rev()
        .map(|left| hexes.take(random.below(left)))
        .find(|&hex| suits(hex))
}
