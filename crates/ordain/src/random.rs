//! Random draws that the caller owns.

use ordain_builtins::random;

/// A random number generator that gives the same draws on every machine, and is cheap to clone and
/// to fork.
///
/// ```
/// let mut random = ordain::Random::new(7);
/// let roll = 1 + random.below(6);
/// assert!((1..=6).contains(&roll));
///
/// // Each battle has draws of its own, whichever thread plays it.
/// assert_eq!(random.fork(3).unit(), random.fork(3).unit());
/// assert_ne!(random.fork(3).unit(), random.fork(4).unit());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random {
    /// The bits of the random key that identifies this generator's sequence of draws.
    stream: u64,
    draws: u64,
}

impl Random {
    /// Creates a generator whose draws are all determined by `seed`.
    pub fn new(seed: u64) -> Self {
        Self::resume(random::root(seed, 0, 0).to_bits(), 0)
    }

    /// Returns an independent generator for each `salt`, such as a turn number or an id. `self`
    /// does not advance.
    #[must_use]
    #[inline]
    pub fn fork(&self, salt: u64) -> Self {
        Self::resume(random::mix_bits(self.key(), salt).to_bits(), 0)
    }

    /// Draws a number uniformly from 0 up to, but not including, 1.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        random::unit(self.next_key())
    }

    /// Draws an integer from 0 to `count - 1`. Returns 0 if `count` is 0.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        // Integer arithmetic is faster than rounding a float, and exact for any count.
        let fraction = self.next_key().to_bits() << 12;
        ((u128::from(fraction) * count as u128) >> 64) as usize
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Returns the generator's whole state, for saving.
    pub fn to_bits(&self) -> u128 {
        u128::from(self.stream) << 64 | u128::from(self.draws)
    }

    /// Restores a generator from the state that [`to_bits`](Self::to_bits) returned.
    pub fn from_bits(bits: u128) -> Self {
        Self::resume((bits >> 64) as u64, bits as u64)
    }

    #[inline]
    fn resume(stream: u64, draws: u64) -> Self {
        Self { stream, draws }
    }

    /// Returns a copy of this generator that is advanced by `draws` draws.
    #[inline]
    pub(crate) fn after(&self, draws: usize) -> Self {
        Self::resume(self.stream, self.draws.wrapping_add(draws as u64))
    }

    /// Returns the random key of the next draw, without advancing.
    #[inline]
    pub(crate) fn key(&self) -> f64 {
        random::nth(self.stream, self.draws)
    }

    #[inline]
    pub(crate) fn next_key(&mut self) -> f64 {
        let key = self.key();
        self.draws = self.draws.wrapping_add(1);
        key
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_order_is_about_as_likely() {
        let (mut random, mut seen) = (Random::new(1), std::collections::BTreeMap::new());
        for _ in 0..24_000 {
            let mut items = [0, 1, 2, 3];
            random.shuffle(&mut items);
            *seen.entry(items).or_insert(0) += 1;
        }
        assert_eq!(seen.len(), 24);
        assert!(seen.values().all(|count| (880..1120).contains(count)), "{seen:?}");
    }

    #[test]
    fn a_saved_source_goes_on_where_it_was() {
        let mut random = Random::new(5).fork(2);
        let first = random.unit();
        let next = Random::from_bits(random.to_bits()).unit();
        assert_eq!(next, random.unit());
        assert_ne!(next, first);
    }
}
