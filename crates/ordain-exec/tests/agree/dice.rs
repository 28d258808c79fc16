//! Seeded choices for the generator.

use ordain_builtins::random;

pub struct Dice(f64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(random::root(seed, 0, 0))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0 = random::mix(self.0, 1.0);
        random::below(self.0, count as f64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
