//! Chooses the points of a long series that keep its shape.

use std::ops::Range;

/// Returns the indexes to draw, in order. The series is cut into `buckets` equal stretches, and
/// each keeps its lowest point, its highest point and its longest gap. Both ends stay too.
pub(super) fn thin(ys: &[Option<f64>], buckets: usize) -> Vec<usize> {
    if ys.len() <= 2 * buckets + 1 {
        return (0..ys.len()).collect();
    }
    let mut kept = vec![0, ys.len() - 1];
    kept.extend(ys.iter().position(Option::is_some));
    kept.extend(ys.iter().rposition(Option::is_some));
    for bucket in 0..buckets {
        let stretch = bucket * ys.len() / buckets..(bucket + 1) * ys.len() / buckets;
        let present = stretch.clone().filter_map(|at| Some((at, ys[at]?)));
        kept.extend(present.clone().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at));
        kept.extend(present.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at));
        if let Some(gap) = longest_gap(ys, stretch) {
            let edges = [gap.start.saturating_sub(1), gap.end].into_iter();
            kept.extend(edges.filter(|&at| matches!(ys.get(at), Some(Some(_)))));
            kept.push(gap.start);
        }
    }
    kept.sort_unstable();
    kept.dedup();
    kept
}

fn longest_gap(ys: &[Option<f64>], stretch: Range<usize>) -> Option<Range<usize>> {
    let mut end = stretch.start;
    let runs = ys[stretch].chunk_by(|a, b| a.is_none() == b.is_none());
    let gaps = runs.filter_map(|run| {
        end += run.len();
        run[0].is_none().then_some(end - run.len()..end)
    });
    gaps.max_by_key(ExactSizeIterator::len)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts which points survive thinning. `series` has a digit for each point and `_` for a
    /// gap; `expected` has a space in place of each point that is dropped.
    #[track_caller]
    fn check(buckets: usize, series: &str, expected: &str) {
        let ys: Vec<_> = series.chars().map(|c| c.to_digit(10).map(f64::from)).collect();
        let kept = thin(&ys, buckets);
        let shown = series.char_indices().map(|(at, c)| if kept.contains(&at) { c } else { ' ' });
        assert_eq!(shown.collect::<String>(), expected);
    }

    #[test]
    fn only_long_series_are_thinned() {
        check(2, "", "");
        check(2, "12345", "12345");
        check(2, "123456", "1 34 6");
    }

    #[test]
    fn spikes_and_ends_stay() {
        check(1, "5559555055", "5  9   0 5");
        check(1, "___5905___", "_  5905_ _");
    }

    #[test]
    fn gaps_keep_their_edges() {
        check(1, "1234___56789", "1  4_  5   9");
        check(3, "123______789", "1 3__   _7 9");
        check(1, "12_34___5678", "1   4_  5  8");
    }
}
