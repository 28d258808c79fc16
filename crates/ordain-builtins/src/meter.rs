//! Counts work in steps, never in time, so that every machine reaches the limit at the same point.

use crate::{Datum, Limit};

#[derive(Clone, Copy, Debug)]
pub struct Meter {
    left: u64,
    value_size: u64,
}

impl Meter {
    /// The steps charged for each byte of text. With this price and [`Self::ELEMENT`], a step
    /// allocates less than a byte, so the work limit also bounds temporary memory.
    pub const BYTE: u64 = 2;
    /// The steps charged for each element of a list.
    pub const ELEMENT: u64 = 32;

    pub fn new(work: u64, value_size: u64) -> Self {
        Self { left: work, value_size }
    }

    pub fn left(&self) -> u64 {
        self.left
    }

    /// Sets the remaining work to zero.
    pub fn exhaust(&mut self) {
        self.left = 0;
    }

    #[inline]
    pub fn charge(&mut self, steps: u64) -> Result<(), Limit> {
        self.left = self.left.checked_sub(steps).ok_or(Limit::Work)?;
        Ok(())
    }

    /// Charges `steps` for each of `count` things.
    #[inline]
    pub fn charge_each(&mut self, count: usize, steps: u64) -> Result<(), Limit> {
        self.charge((count as u64).saturating_mul(steps))
    }

    /// Charges for sorting `count` things.
    pub fn charge_sort(&mut self, count: usize) -> Result<(), Limit> {
        self.charge_each(count, 8 * u64::from(count.max(1).ilog2()))
    }

    /// Checks that a text or list of this size may be made.
    pub fn allow(&self, size: u64) -> Result<(), Limit> {
        if size <= self.value_size { Ok(()) } else { Err(Limit::ValueSize) }
    }

    /// Charges for reading the whole of a value, and returns its size.
    pub fn scan(&mut self, value: &Datum) -> Result<u64, Limit> {
        let size = value.size();
        if size == u64::MAX {
            return Err(Limit::ValueDepth);
        }
        let steps = if matches!(value, Datum::Text(_)) { Self::BYTE } else { Self::ELEMENT };
        self.charge(size.saturating_mul(steps)).map(|()| size)
    }

    /// Makes a list of words, and treats it as [`Self::admit`] does.
    #[inline]
    pub fn admit_words(&mut self, words: &[u32]) -> Result<Datum, Limit> {
        self.charge_each(words.len(), Self::ELEMENT)?;
        self.allow(words.len() as u64).map(|()| Datum::of_words(words))
    }

    /// Charges for a new value, and checks its size.
    pub fn admit(&mut self, value: Datum) -> Result<Datum, Limit> {
        let size = self.scan(&value)?;
        self.allow(size).map(|()| value)
    }
}
