//! Picks, filters and groups the rows of columns.
//!
//! Which pops move, merge or set sail follows no pattern that the processor could guess, so none of
//! these loops branches on its data.

/// The most times that [`spread`] gives one value.
pub(crate) const LONGEST_RUN: usize = 8;

pub(crate) fn gather<T: Copy>(column: &[T], rows: &[u32]) -> Vec<T> {
    // The compiler does not unroll a loop that checks bounds.
    let (fours, rest) = rows.as_chunks::<4>();
    let mut values = Vec::with_capacity(fours.len() + 1);
    values.extend(fours.iter().map(|rows| rows.map(|row| column[row as usize])));
    let mut values = values.into_flattened();
    values.extend(rest.iter().map(|&row| column[row as usize]));
    values
}

/// The value of each row, repeated up to its end.
pub(crate) fn spread<T: Copy + Default>(column: &[T], rows: &[u32], ends: &[u32]) -> Vec<T> {
    let count = ends.last().map_or(0, |&end| end as usize);
    let (mut values, mut start) = (vec![T::default(); count + LONGEST_RUN], 0);
    for (&row, &end) in rows.iter().zip(ends) {
        // The next run overwrites what is too much.
        values[start..start + LONGEST_RUN].fill(column[row as usize]);
        start = end as usize;
    }
    values.truncate(count);
    values
}

/// The places of the flags that are true.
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

/// As `Vec::retain`.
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

/// All rows by rising key, and else in the order that they come in. Keys are below `limit`.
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

/// How many rows have each key below `limit`.
pub(crate) fn counts(keys: &[u32], limit: usize) -> Vec<u32> {
    let mut counts = vec![0; limit];
    keys.iter().for_each(|&key| counts[key as usize] += 1);
    counts
}

pub(crate) fn numbers<T: Copy + Into<f64>>(column: &[T]) -> Vec<f64> {
    column.iter().map(|&value| value.into()).collect()
}

/// One key for two numbers.
#[inline]
pub(crate) fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
