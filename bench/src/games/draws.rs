//! A reimplementation of Ordain's random draws, which a twin (a port of a game) needs to reach the
//! same result. `draws.lua` is the Lua version.
//!
//! A draw is a pure function of its key: the tick's key, mixed with the draw's site and then with
//! the id of each enclosing entity. A call of an effect that draws is a site too, and the call's
//! key replaces the tick's key inside that effect.

use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy, Default)]
pub struct Key(u64);

/// A hash that identifies one random draw in the source of a game.
#[derive(Clone, Copy)]
pub struct Site(pub u64);

impl Site {
    /// Returns the site of the `ordinal`th draw, from 0, in a declaration such as "rule `taxes`".
    pub fn new(declaration: &str, ordinal: u32) -> Self {
        Self(finite(scramble(xxh3_64(declaration.as_bytes()) ^ u64::from(ordinal))))
    }

    /// Returns the sites of the first `N` draws of a declaration, in source order.
    pub fn first<const N: usize>(declaration: &str) -> [Self; N] {
        std::array::from_fn(|ordinal| Self::new(declaration, ordinal as u32))
    }
}

impl Key {
    pub fn of_tick(seed: u64, tick: u32) -> Self {
        Self(finite(scramble(scramble(scramble(seed) ^ u64::from(tick)))))
    }

    /// Returns the key for an event's first occurrence on an entity in this tick.
    pub fn first_due(self) -> Self {
        self.mix(0)
    }

    pub fn at(self, site: Site) -> Self {
        self.mix(site.0)
    }

    pub fn of(self, id: u32) -> Self {
        self.mix(f64::from(id).to_bits())
    }

    fn mix(self, salt: u64) -> Self {
        Self(finite(scramble(self.0 ^ salt)))
    }

    /// Returns a uniform random number in `0.0..1.0`.
    pub fn unit(self) -> f64 {
        const FRACTION: u64 = (1 << 52) - 1;
        f64::from_bits(1.0_f64.to_bits() | self.0 & FRACTION) - 1.0
    }

    pub fn between(self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    /// Returns the ids in `1..=last_id`, ascending, for which an event fires in this tick. `mean`
    /// is the event's mean interval in ticks.
    pub fn struck(self, mean: u32, last_id: u32) -> impl Iterator<Item = u32> {
        let log_miss = (-1.0 / f64::from(mean)).ln_1p();
        let ids = (0..last_id.div_ceil(mean)).flat_map(move |block| {
            let (key, mut passed) = (self.of(block), 0.0);
            (0..).map_while(move |draw| {
                passed += ((1.0 - key.of(draw).unit()).ln() / log_miss).floor() + 1.0;
                (passed <= f64::from(mean)).then(|| block * mean + passed as u32)
            })
        });
        ids.filter(move |&id| id <= last_id)
    }

    pub fn one_in(self, times: f64) -> bool {
        self.unit() * times < 1.0
    }

    /// Returns a random index into `weights`, with probability proportional to its weight. `total`
    /// must be the sum of the weights.
    pub fn weighted(self, total: f64, weights: impl IntoIterator<Item = f64>) -> Option<usize> {
        let mark = self.unit() * total;
        let mut so_far = 0.0;
        weights.into_iter().position(|weight| {
            so_far += weight;
            mark < so_far
        })
    }
}

/// Clears the top exponent bit, as Ordain does so that a key stored in an `f64` is finite.
fn finite(bits: u64) -> u64 {
    bits & !(1 << 62)
}

/// The SplitMix64 step.
fn scramble(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
