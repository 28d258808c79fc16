//! Brings together the rows that have the same small key.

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
