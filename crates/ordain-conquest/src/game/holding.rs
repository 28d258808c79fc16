//! How much of each group a player holds.

use std::collections::BinaryHeap;

use crate::index::Membership;
use crate::map::Shared;

#[derive(Clone, Copy, Default)]
pub struct Holding {
    pub components: u32,
    mandatory: u32,
    blockers: u32,
    pub is_held: bool,
}

impl Holding {
    /// Returns the counts after a member is gained (`change` is 1) or lost (-1). `is_held` stays.
    pub fn with(self, member: &Membership, change: i32) -> Self {
        let moved = |count: u32, is_one| count.wrapping_add_signed(change * i32::from(is_one));
        Self {
            components: moved(self.components, member.counts()),
            mandatory: moved(self.mandatory, member.is_mandatory),
            blockers: moved(self.blockers, member.is_blocker),
            is_held: self.is_held,
        }
    }

    /// Returns whether `is_held` disagrees with the counts.
    pub fn is_stale(self, map: &Shared, group: usize) -> bool {
        let is_held = self.components >= map.model.groups[group].required
            && self.mandatory == map.index.mandatory[group]
            && self.blockers == 0;
        is_held != self.is_held
    }
}

/// Updates one seat's `holdings`, indexed by group, after it gains or loses `territory`.
///
/// Inner groups settle before outer ones. With blockers, a group could otherwise be won and lost
/// many times in one update.
pub fn recount(map: &Shared, holdings: &mut [Holding], territory: usize, change: i32) {
    let mut stale = BinaryHeap::new();
    let mut next = Some((&map.index.groups_of[territory], change));
    while let Some((members, change)) = next {
        for member @ &Membership { group, .. } in members {
            holdings[group] = holdings[group].with(member, change);
            if holdings[group].is_stale(map, group) {
                stale.push((map.index.ranks[group], group));
            }
        }
        let innermost =
            std::iter::from_fn(|| stale.pop()).find(|&(_, it)| holdings[it].is_stale(map, it));
        next = innermost.map(|(_, group)| {
            holdings[group].is_held ^= true;
            (&map.index.parents[group], if holdings[group].is_held { 1 } else { -1 })
        });
    }
}
