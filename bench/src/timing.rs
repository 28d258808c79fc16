//! Timing that holds up on a busy machine: contenders take turns, so a slow period affects them
//! all.
//!
//! Noise only ever adds time, so a small loop is measured by its best sample. A game is measured by
//! its median sample, which is what a player experiences.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::contenders::Contender;
use crate::options::Options;

/// The minimum length of a contender's turn, so that a fast contender gets many samples while a
/// slow one gets one.
const TURN: Duration = Duration::from_millis(25);

const FEWEST_ROUNDS: usize = 5;

/// Takes one sample, in seconds.
pub type Sampler<'a, T = f64> = Box<dyn FnMut() -> Result<T> + 'a>;

/// Runs the samplers in turns, and returns the shortest time of each.
pub fn best(mut rivals: Vec<Sampler>, options: &Options) -> Result<Vec<f64>> {
    let mut best = vec![f64::INFINITY; rivals.len()];
    let (start, mut rounds) = (Instant::now(), 0);
    while needs_more(rounds, start, options) {
        for (sample, best) in rivals.iter_mut().zip(&mut best) {
            let turn = Instant::now();
            *best = best.min(sample()?);
            while turn.elapsed() < TURN {
                *best = best.min(sample()?);
            }
        }
        rounds += 1;
    }
    Ok(best)
}

fn needs_more(rounds: usize, start: Instant, options: &Options) -> bool {
    rounds < FEWEST_ROUNDS || start.elapsed().as_secs() < options.seconds.into()
}

/// Runs the samplers in turns, and returns all the samples of each. A turn is one sample, so
/// contenders that keep their state between samples are timed over the same ticks.
pub fn samples<T>(mut rivals: Vec<Sampler<T>>, options: &Options) -> Result<Vec<Vec<T>>> {
    let mut samples: Vec<_> = rivals.iter().map(|_| Vec::new()).collect();
    let (start, mut rounds) = (Instant::now(), 0);
    while needs_more(rounds, start, options) {
        for (sample, taken) in rivals.iter_mut().zip(&mut samples) {
            taken.push(sample()?);
        }
        rounds += 1;
    }
    Ok(samples)
}

/// Returns the middle sample, or the mean of the middle two.
pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut sorted: Vec<_> = samples.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    f64::midpoint(sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2])
}

/// Returns a sampler that times `call`, excluding the time to drop its result.
pub fn calls<'a, T>(mut call: impl FnMut() -> Result<T> + 'a) -> Sampler<'a> {
    Box::new(move || {
        let start = Instant::now();
        let _result = black_box(call()?);
        Ok(start.elapsed().as_secs_f64())
    })
}

/// Returns a sampler for the mean time of `count` ticks. Each sample first resets the contender, so
/// values never drift, and runs an untimed tick, which warms the caches and copies a clone's
/// columns.
pub fn ticks(contender: &mut dyn Contender, count: u32) -> Sampler<'_> {
    Box::new(move || {
        contender.reset()?;
        contender.tick()?;
        let start = Instant::now();
        for _ in 0..count {
            contender.tick()?;
        }
        Ok(start.elapsed().as_secs_f64() / f64::from(count))
    })
}

#[cfg(test)]
mod tests {
    use super::median;

    #[test]
    fn the_median_disregards_the_best_and_the_worst() {
        assert_eq!(median([900.0, 1.0, 5.0]), 5.0);
        assert_eq!(median([900.0, 6.0, 1.0, 5.0]), 5.5);
    }
}
