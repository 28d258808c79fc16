//! Timing that holds up on a busy machine. Noise only ever adds time, so the best sample counts,
//! and rivals take turns, so that a slow spell falls on them all.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::contenders::Contender;
use crate::options::Options;

/// A turn lasts at least this long, so that a fast rival gets many samples beside a slow one.
const TURN: Duration = Duration::from_millis(25);

const FEWEST_ROUNDS: usize = 5;

/// Takes one sample, in seconds.
pub type Sampler<'a> = Box<dyn FnMut() -> Result<f64> + 'a>;

/// The best sample of each rival.
pub fn best(mut rivals: Vec<Sampler>, options: &Options) -> Result<Vec<f64>> {
    let mut best = vec![f64::INFINITY; rivals.len()];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < FEWEST_ROUNDS || start.elapsed().as_secs() < options.seconds.into() {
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

/// Samples a call, without the dropping of its result.
pub fn calls<'a, T>(mut call: impl FnMut() -> Result<T> + 'a) -> Sampler<'a> {
    Box::new(move || {
        let start = Instant::now();
        let _result = black_box(call()?);
        Ok(start.elapsed().as_secs_f64())
    })
}

/// Samples the mean of `count` ticks. Each sample starts from the first state, so values never
/// drift, and after an untimed tick, which warms the caches and copies the columns of a clone.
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
