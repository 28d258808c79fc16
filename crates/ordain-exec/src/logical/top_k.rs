//! Sorts rows by number as their keys stream in. With a limit it is a top-k selection, which keeps few
//! rows at a time and rejects most with one comparison.

use ordain_builtins::lanes::LANES;
use ordain_simd::Isa;

pub struct TopK {
    /// -1 for a descending sort and otherwise 1. Keys are multiplied by it, so the least comes
    /// first.
    sign: f64,
    /// The rows that may still be within the limit, encoded by [`entry`].
    best: Vec<u128>,
    /// The cut-off: a later row is kept only if its signed key is below this value.
    bar: f64,
}

/// Packs a key and a row into an integer that sorts by key and then by row. The key must not be -0.
#[inline(always)]
fn entry(key: f64, row: usize) -> u128 {
    let bits = key.to_bits();
    u128::from(bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)) << 64 | row as u128
}

fn key_of(entry: u128) -> f64 {
    let bits = (entry >> 64) as u64;
    f64::from_bits(bits ^ ((!bits as i64 >> 63) as u64 | 1 << 63))
}

impl TopK {
    pub fn new(descending: bool) -> Self {
        Self { sign: if descending { -1.0 } else { 1.0 }, best: Vec::new(), bar: f64::INFINITY }
    }

    /// Ranks the rows from `first_row` on by their `keys`, of which the first `kept` count. A row whose key
    /// is not finite has faulted, and is left out.
    #[inline]
    pub fn offer(&mut self, isa: Isa, first_row: usize, keys: &[f64], kept: usize) {
        if kept > 0 {
            isa.run(
                #[inline(always)]
                || self.sift(first_row, keys, kept),
            );
        }
    }

    /// Returns the first `kept` rows in order, and starts afresh.
    #[inline]
    pub fn drain(&mut self, kept: usize) -> impl Iterator<Item = u32> {
        self.bar = f64::INFINITY;
        self.best.sort_unstable();
        self.best.drain(..).take(kept).map(|entry| entry as u32)
    }

    #[inline(always)]
    fn sift(&mut self, first_row: usize, keys: &[f64], kept: usize) {
        /// With a limit of at most this many rows, `best` is kept sorted by insertion.
        const FEW: usize = 16;
        for (first, chunk) in (first_row..).step_by(LANES).zip(keys.chunks(LANES)) {
            let passing = |at: usize| chunk[at] * self.sign < self.bar;
            let mut lanes = match chunk.len() {
                LANES => ordain_simd::strip::bits::<LANES>(passing),
                len => (1 << len) - 1,
            };
            while lanes != 0 {
                let at = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let key = chunk[at] * self.sign + 0.0;
                if !(key < self.bar && key.is_finite()) {
                    continue;
                }
                let entry = entry(key, first + at);
                if kept <= FEW {
                    self.insert(entry, kept);
                    continue;
                }
                self.best.push(entry);
                if self.best.len() >= kept.saturating_mul(2) {
                    self.bar = key_of(*self.best.select_nth_unstable(kept - 1).1);
                    self.best.truncate(kept);
                }
            }
        }
    }

    #[inline(always)]
    fn insert(&mut self, mut entry: u128, kept: usize) {
        for other in &mut self.best {
            (*other, entry) = (entry.min(*other), entry.max(*other));
        }
        if self.best.len() < kept {
            self.best.push(entry);
        }
        if self.best.len() == kept {
            self.bar = key_of(self.best[kept - 1]);
        }
    }
}
