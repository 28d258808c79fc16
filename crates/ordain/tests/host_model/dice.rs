//! The random choices of a test run. Each takes one byte of a script, or a seeded draw once the
//! script is used up.

use ordain_builtins::random;

pub struct Dice {
    seed: u64,
    thrown: u64,
    script: Vec<u8>,
}

impl Dice {
    pub fn new(seed: u64, script: &[u8]) -> Self {
        Self { seed, thrown: 0, script: script.into() }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.thrown += 1;
        match self.script.get(self.thrown as usize - 1) {
            Some(&byte) => usize::from(byte) % count.max(1),
            None => random::below(random::root(self.seed, self.thrown, 0), count as f64) as usize,
        }
    }

    pub fn number(&mut self) -> f64 {
        self.below(10) as f64
    }

    pub fn pick<T>(&mut self, mut among: impl ExactSizeIterator<Item = T>) -> Option<T> {
        among.nth(self.below(among.len()))
    }
}
