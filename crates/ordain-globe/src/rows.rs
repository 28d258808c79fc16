//! Picks, filters and groups the rows of columns.
//!
//! The CPU cannot predict which pops move, merge or set sail, so none of these loops branches on
//! its data.

/// The most times that [`spread`] can repeat one value.
pub(crate) const LONGEST_RUN: usize = 8;

pub(crate) fn gather<T: Copy>(column: &[T], rows: &[u32]) -> Vec<T> {
    // Unrolled by hand, because the compiler does not unroll a loop that has bounds checks.
    let (fours, rest) = rows.as_chunks::<4>();
    let mut values = Vec::with_capacity(fours.len() + 1);
    values.extend(fours.iter().map(|rows| rows.map(|row| column[row as usize])));
    let mut values = values.into_flattened();
    values.extend(rest.iter().map(|&row| column[row as usize]));
    values
}

/// Expands runs: repeats `column[rows[i]]` until the output has `ends[i]` values, for each `i`.
pub(crate) fn spread<T: Copy + Default>(column: &[T], rows: &[u32], ends: &[u32]) -> Vec<T> {
    let count = ends.last().map_or(0, |&end| end as usize);
    let (mut values, mut start) = (vec![T::default(); count + LONGEST_RUN], 0);
    for (&row, &end) in rows.iter().zip(ends) {
        // Always write the longest run, to avoid a branch. The next run overwrites the excess.
        values[start..start + LONGEST_RUN].fill(column[row as usize]);
        start = end as usize;
    }
    values.truncate(count);
    values
}

/// Returns the indexes of the flags that are true, as a selection vector.
#[inline]
pub(crate) fn select(flags: impl ExactSizeIterator<Item = bool>) -> Vec<u32> {
    let (mut places, mut count) = (vec![0; flags.len()], 0);
    for (place, flag) in flags.enumerate() {
        places[count] = place as u32;
        count += usize::from(flag);
    }
    places.truncate(count);
    places
}

/// A branchless `Vec::retain`: keeps the items for which `keeps` returns true, in order.
#[inline]
pub(crate) fn sift<T: Copy>(items: &mut Vec<T>, mut keeps: impl FnMut(T) -> bool) {
    let (all, mut count) = (&mut items[..], 0);
    for at in 0..all.len() {
        let item = all[at];
        all[count] = item;
        count += usize::from(keeps(item));
    }
    items.truncate(count);
}

/// Sorts `rows` by `keys[row]` with a stable counting sort. `rows` must yield every row once, and
/// all keys must be below `limit`.
pub(crate) fn sorted_by(keys: &[u32], limit: usize, rows: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut next = counts(keys, limit);
    next.iter_mut().fold(0, |total, next| total + std::mem::replace(next, total));
    let mut sorted = vec![0; keys.len()];
    for row in rows {
        let next = &mut next[keys[row as usize] as usize];
        sorted[*next as usize] = row;
        *next += 1;
    }
    sorted
}

/// Returns how often each key occurs, indexed by key. All keys must be below `limit`.
pub(crate) fn counts(keys: &[u32], limit: usize) -> Vec<u32> {
    let mut counts = vec![0; limit];
    keys.iter().for_each(|&key| counts[key as usize] += 1);
    counts
}

pub(crate) fn numbers<T: Copy + Into<f64>>(column: &[T]) -> Vec<f64> {
    column.iter().map(|&value| value.into()).collect()
}

/// Packs two 32-bit numbers into one 64-bit key.
#[inline]
pub(crate) fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
