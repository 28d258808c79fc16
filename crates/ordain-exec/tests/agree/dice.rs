//! Seeded choices for the generator.

use ordain_builtins::random;

pub struct Dice {
    key: f64,
    /// Bytes that decide the first choices, one each, so that a fuzzer can steer the generator.
    pub script: std::vec::IntoIter<u8>,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { key: random::root(seed, 0, 0), script: Vec::new().into_iter() }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.key = random::mix(self.key, 1.0);
        match self.script.next() {
            Some(byte) => usize::from(byte) % count,
            None => random::below(self.key, count as f64) as usize,
        }
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
