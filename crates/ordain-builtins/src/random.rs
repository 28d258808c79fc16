//! The engine's only source of random numbers.
//!
//! There is no state: a draw is a pure function of its *key*, a hash of everything that
//! distinguishes it from other draws. A key is stored as a finite `f64`, so the evaluators treat it
//! as an ordinary number.

use xxhash_rust::xxh3::xxh3_64;

/// The top bit of an `f64`'s exponent. Any bit pattern with this bit clear is a finite number.
const HIGH_EXPONENT_BIT: u64 = 1 << 62;

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// Returns the key from which all draws of one tick, or of one call from the host, are derived.
pub fn root(seed: u64, tick: u64, call: u64) -> f64 {
    key([seed, tick, call].into_iter().fold(0, |bits, part| scramble(bits ^ part)))
}

/// Returns a salt that identifies the `ordinal`th draw or call in a declaration.
pub fn site(declaration: &str, ordinal: u32) -> f64 {
    key(scramble(xxh3_64(declaration.as_bytes()) ^ u64::from(ordinal)))
}

/// Derives an independent key from `parent` for each `salt`.
#[inline(always)]
pub fn mix(parent: f64, salt: f64) -> f64 {
    mix_bits(parent, salt.to_bits())
}

#[inline(always)]
pub fn mix_bits(parent: f64, salt: u64) -> f64 {
    key(scramble(parent.to_bits() ^ salt))
}

/// Returns the key at `index` in the SplitMix64 sequence seeded with `stream`.
#[inline(always)]
pub fn nth(stream: u64, index: u64) -> f64 {
    key(scramble(stream.wrapping_add(index.wrapping_mul(GOLDEN_GAMMA))))
}

/// Maps a key to a uniform number from 0 up to, but not including, 1.
#[inline(always)]
pub fn unit(key: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    f64::from_bits(1.0_f64.to_bits() | key.to_bits() & FRACTION) - 1.0
}

/// Maps a key to a uniform whole number from 0 to `count - 1`.
#[inline(always)]
pub fn below(key: f64, count: f64) -> f64 {
    (unit(key) * count).floor()
}

/// Selects the ids that an event with a long mean time happens to in one tick. Each id is selected
/// ("struck") independently with probability `1 / mean`, at a cost proportional to the number
/// struck.
///
/// The ids are split into blocks of about `mean`. Each block has its own key, and draws the gaps
/// between its struck ids from the geometric distribution.
#[derive(Clone, Copy)]
pub struct Lottery {
    key: f64,
    block_size: u64,
    /// The logarithm of the probability that an id is not selected.
    log_miss: f64,
}

impl Lottery {
    /// Creates a lottery, or returns `None` if `mean` is 0 or less, as no id is then selected.
    pub fn new(key: f64, mean: f64) -> Option<Self> {
        let log_miss = if mean > 1.0 { libm::log1p(-1.0 / mean) } else { f64::NEG_INFINITY };
        let block_size = (mean as u64).clamp(1, u32::MAX.into());
        (mean > 0.0).then_some(Self { key, block_size, log_miss })
    }

    /// Returns the index of the block that holds `id`. Ids start at 1.
    pub fn block_of(self, id: u32) -> u32 {
        (u64::from(id - 1) / self.block_size) as u32
    }

    /// Returns the selected ids of a block, in ascending order.
    pub fn struck(self, block: u32) -> impl Iterator<Item = u32> {
        let (key, mut passed) = (mix(self.key, block.into()), 0.0);
        (0_u32..).map_while(move |draw| {
            let gap = libm::log(1.0 - unit(mix(key, draw.into()))) / self.log_miss;
            passed += gap.floor() + 1.0;
            if passed > self.block_size as f64 {
                return None;
            }
            u32::try_from(u64::from(block) * self.block_size + passed as u64).ok()
        })
    }
}

/// Draws an index with probability proportional to its weight, given the weights' running totals.
/// Returns `None` if `totals` is empty.
#[inline]
pub fn weighted<T>(key: f64, totals: &[T], number: impl Fn(&T) -> f64) -> Option<usize> {
    let mark = unit(key) * number(totals.last()?);
    Some(totals.partition_point(|total| number(total) <= mark).min(totals.len() - 1))
}

#[inline(always)]
fn key(bits: u64) -> f64 {
    f64::from_bits(bits & !HIGH_EXPONENT_BIT)
}

/// The SplitMix64 step.
#[inline(always)]
fn scramble(bits: u64) -> u64 {
    let bits = bits.wrapping_add(GOLDEN_GAMMA);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lottery_strikes_each_id_one_time_in_its_mean() {
        for mean in [0.5, 1.0, 2.5, 40.0] {
            let mut hits = [0.0; 100];
            for tick in 0..8000 {
                let lottery = Lottery::new(root(0, tick, 0), mean).unwrap();
                let struck = (0..=lottery.block_of(100)).flat_map(|block| lottery.struck(block));
                struck.filter(|&id| id <= 100).for_each(|id| hits[id as usize - 1] += 1.0);
            }
            let expected = 8000.0 / f64::max(mean, 1.0);
            let is_near = |hits: &f64| (hits - expected).abs() < 4.5 * expected.sqrt();
            assert!(hits.iter().all(is_near), "mean {mean}: {hits:?}");
        }
        assert!(Lottery::new(0.0, 0.0).is_none());
    }

    #[test]
    fn neighbouring_ids_and_sites_draw_independently() {
        let draw = |ordinal, id: u32| {
            below(mix(mix(root(0, 1, 0), site("rule", ordinal)), id.into()), 8.0) as usize
        };
        for other in [(0, 1), (1, 0)] {
            let mut cells = [0.0; 64];
            (1..=64_000).for_each(|id| cells[draw(0, id) * 8 + draw(other.0, id + other.1)] += 1.0);
            let chi_squared: f64 =
                cells.iter().map(|seen: &f64| (seen - 1000.0) * (seen - 1000.0) / 1000.0).sum();
            assert!(
                (30.0..110.0).contains(&chi_squared),
                "{chi_squared} with 63 degrees of freedom"
            );
        }
    }
}
