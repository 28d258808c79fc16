//! Picks a random index with a probability proportional to its weight.

use ordain_builtins::{Arith, Cause, random};
use ordain_simd::Isa;
use ordain_simd::strip::each;

/// The running total is saved after every block of this many weights.
const STRETCH: usize = 16;
/// Sums of whole numbers below 2^53 are exact in an `f64`.
const EXACT: f64 = (1_u64 << 53) as f64;

/// Returns the index that [`random::weighted`] would pick from the running totals of the positive
/// weights, or `None` if no weight is positive. `totals` is a scratch buffer.
pub fn weighted_place(
    isa: Isa,
    key: f64,
    (weights, are_whole): (&[f64], bool),
    totals: &mut Vec<f64>,
) -> Result<Option<usize>, Cause> {
    let (stretches, rest) = weights.as_chunks::<STRETCH>();
    totals.resize(stretches.len(), 0.0);
    isa.run(
        #[inline(always)]
        || {
            let exact = are_whole.then(|| run_through(stretches, totals, add_whole));
            let total = exact.filter(|&total| total < EXACT).unwrap_or_else(|| {
                run_through(stretches, totals, |total, stretch| stretch.iter().fold(total, add))
            });
            let total = rest.iter().fold(total, add);
            if !total.is_finite() {
                return Err(Cause::NotFinite);
            }
            // The totals up to the mark are counted, as a search would mispredict its branches.
            let mark = random::unit(key) * total;
            let passed = totals.iter().filter(|&&total| total <= mark).count();
            let mut total = totals[..passed].last().copied().unwrap_or(0.0);
            let mut place = passed * STRETCH;
            for weight in stretches.get(passed).map_or(rest, |stretch| stretch) {
                total = add(total, weight);
                place += usize::from(total <= mark);
            }
            // Rounding can make `mark` equal the total; the last positive weight is then picked.
            let found = Some(place).filter(|&place| place < weights.len());
            Ok(found.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)))
        },
    )
}

/// Writes the running total after each stretch to `totals`, and returns the last.
#[inline(always)]
fn run_through(
    stretches: &[[f64; STRETCH]],
    totals: &mut [f64],
    add: impl Fn(f64, &[f64; STRETCH]) -> f64,
) -> f64 {
    let mut total = 0.0;
    for (stretch, so_far) in stretches.iter().zip(totals) {
        total = add(total, stretch);
        *so_far = total;
    }
    total
}

#[inline(always)]
fn add(total: f64, &weight: &f64) -> f64 {
    total + Arith::Max.apply(weight, 0.0)
}

/// Adds whole weights in an order that suits SIMD, which does not matter while the sum is exact.
#[inline(always)]
fn add_whole(total: f64, stretch: &[f64; STRETCH]) -> f64 {
    let positive = |at: usize| Arith::Max.apply(stretch[at], 0.0);
    let [a, b, c, d] = std::hint::black_box(each(|at| {
        (positive(at) + positive(at + 4)) + (positive(at + 8) + positive(at + 12))
    }));
    total + ((a + b) + (c + d))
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
            let found = weighted_place(Isa::Best, key, (&weights, case % 4 < 2), &mut Vec::new());
            assert_eq!(found, Ok(wanted.map(|at| places[at])), "case {case}");
        }
    }
}
