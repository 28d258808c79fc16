//! Brings together the rows that have the same small key.

use ordain_world::MOST_IDS;

use super::Mask;

/// Returns `items` stably sorted by their keys, which are below `count`.
pub fn sorted_by_key<T: Copy>(items: &[T], key: impl Fn(&T) -> usize, count: usize) -> Vec<T> {
    let mut sorted = items.to_vec();
    if count > items.len() {
        sorted.sort_by_key(key);
        return sorted;
    }
    let (mut next, mut total) = (vec![0; count], 0);
    items.iter().for_each(|item| next[key(item)] += 1);
    next.iter_mut().for_each(|count| total += std::mem::replace(count, total));
    for item in items {
        let place = &mut next[key(item)];
        sorted[*place] = *item;
        *place += 1;
    }
    sorted
}

/// Sorts `slots`, and removes repeats and empty links.
pub fn sort_distinct(slots: &mut Vec<u32>) {
    /// Passing this many bits of a bitmap takes as long as sorting one slot.
    const BITS_PER_SLOT: usize = 256;
    /// Fewer slots than this are sorted sooner than a bitmap is set up.
    const FEW_SLOTS: usize = 256;
    slots.retain(|&slot| slot < MOST_IDS);
    let end = slots.iter().max().map_or(0, |&last| last as usize + 1);
    if end > BITS_PER_SLOT * slots.len() || slots.len() < FEW_SLOTS || slots.is_sorted() {
        slots.sort_unstable();
        return slots.dedup();
    }
    let mut present = Mask::none(end);
    slots.drain(..).for_each(|slot| present.insert(slot as usize));
    slots.extend(present.lanes().map(|slot| slot as u32));
}
