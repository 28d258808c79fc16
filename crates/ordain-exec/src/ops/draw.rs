//! Picks a random index with a probability proportional to its weight.

use ordain_builtins::{Arith, Cause, random};
use ordain_simd::Isa;

/// The running total is saved after every block of this many weights.
const STRETCH: usize = 16;
/// Sums of whole numbers below 2^53 are exact in an `f64`.
const EXACT: f64 = (1_u64 << 53) as f64;

/// Returns the index that [`random::weighted`] would pick from the running totals of the positive
/// weights, or `None` if no weight is positive. `totals` is a scratch buffer.
pub fn weighted_place(
    isa: Isa,
    key: f64,
    weights: &[f64],
    totals: &mut Vec<f64>,
) -> Result<Option<usize>, Cause> {
    let mut total = 0.0;
    totals.clear();
    isa.run(
        #[inline(always)]
        || {
            for stretch in weights.chunks(STRETCH) {
                total =
                    add_whole(total, stretch).unwrap_or_else(|| stretch.iter().fold(total, add));
                totals.push(total);
            }
        },
    );
    if !total.is_finite() {
        return Err(Cause::NotFinite);
    }
    let mark = random::unit(key) * total;
    let passed = totals.partition_point(|&total| total <= mark);
    let mut total = totals[..passed].last().copied().unwrap_or(0.0);
    let found = (passed * STRETCH..weights.len()).find(|&at| {
        total = add(total, &weights[at]);
        total > mark
    });
    // Rounding can make `mark` equal the total; the last positive weight is then picked.
    Ok(found.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)))
}

#[inline(always)]
fn add(total: f64, &weight: &f64) -> f64 {
    total + Arith::Max.apply(weight, 0.0)
}

/// Adds a full block of weights to `total` with SIMD. Returns `None` unless all the numbers are
/// whole and the sum is exact, as only then does the order of addition not matter.
#[inline(always)]
fn add_whole(total: f64, stretch: &[f64]) -> Option<f64> {
    let (mut sums, mut fractions) = ([0.0; 4], [0.0; 4]);
    for weights in
        stretch.first_chunk::<STRETCH>().filter(|_| total.floor() == total)?.as_chunks::<4>().0
    {
        for at in 0..4 {
            sums[at] = add(sums[at], &weights[at]);
            fractions[at] += weights[at] - weights[at].floor();
        }
    }
    let total = total + sums.iter().sum::<f64>();
    (total < EXACT && fractions == [0.0; 4]).then_some(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_picks_what_the_running_totals_do() {
        for case in 0..400 {
            let unit = |at: u32| random::unit(random::mix(f64::from(case), f64::from(at)));
            let weight = |at| match (case % 4, (unit(at) * 9.0).floor() - 3.0) {
                (0, whole) => whole,
                (1, whole) => whole * 1e14 + 1.0,
                (2, _) if at == 100 => 0.1,
                (2, whole) => whole,
                (_, whole) => whole * 0.1,
            };
            let weights: Vec<_> = (0..case).map(weight).collect();
            let places: Vec<_> = (0..weights.len()).filter(|&at| weights[at] > 0.0).collect();
            let totals = places.iter().scan(0.0, |total, &at| {
                *total += weights[at];
                Some(*total)
            });
            let key = random::mix(7.0, f64::from(case));
            let wanted = random::weighted(key, &totals.collect::<Vec<_>>(), |&total| total);
            let found = weighted_place(Isa::Best, key, &weights, &mut Vec::new());
            assert_eq!(found, Ok(wanted.map(|at| places[at])), "case {case}");
        }
    }
}
