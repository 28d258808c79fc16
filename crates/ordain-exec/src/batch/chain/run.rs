//! Takes strips through the steps of a chain. It stops at each fault, to be started again.

use std::ops::Range;

use ordain_builtins::lanes::Isa;
use ordain_builtins::native::View;
use ordain_builtins::relay::Baton;
use ordain_builtins::strip::{Narrow, VECTORS, Width};

use super::Chain;
use super::actions::State;
use crate::batch::mask::Mask;

/// What a chain works on.
pub struct Memory<'a> {
    pub numbers: &'a [View<'a, f64>],
    pub words: &'a [View<'a, u32>],
    pub masks: &'a mut [Mask],
    /// The rows of each mask in the current strip.
    pub rows: &'a mut [u64],
    /// The lanes to go through, in whole strips.
    pub lanes: usize,
    /// Up to this lane, a store for all running rows does no harm in the others.
    pub harmless: usize,
    pub has_gaps: bool,
    /// How many lanes early its columns are asked for, if they are far away.
    pub ahead: Option<usize>,
    /// Holds the value in hand while the chain is stopped.
    pub in_hand: &'a mut [f64],
}

/// How far a chain has come.
#[derive(Default)]
pub struct Progress {
    /// The first of the strip, and how many it has.
    lane: usize,
    width: usize,
    /// The next to run.
    pub step: usize,
    /// The rows that the counting branch has chosen.
    pub chosen: usize,
    /// The strips that its loop has done.
    looped: Range<usize>,
}

impl Progress {
    /// Puts these rows of the strip into a mask of the batch.
    pub fn put(&self, rows: u64, mask: &mut Mask) {
        mask.set(self.lane, self.width, rows);
    }
}

/// Runs to the end, and gives 0, or until a statement faults, and gives those rows of the strip.
#[inline(never)]
pub fn resume(isa: Isa, chain: &Chain, memory: Memory, progress: &mut Progress) -> u64 {
    match (isa.avx512(), isa.avx2()) {
        (Some(avx512), _) => avx512.run(
            #[inline(always)]
            || take_strips(avx512, chain, memory, progress),
        ),
        (_, Some(avx2)) => avx2.run(
            #[inline(always)]
            || take_strips(avx2, chain, memory, progress),
        ),
        _ => take_strips(Narrow, chain, memory, progress),
    }
}

#[inline(always)]
fn take_strips<const N: usize>(
    width: impl Width<N>,
    Chain { steps, as_loop, imports, exports, columns, .. }: &Chain,
    Memory { numbers, words, masks, rows, lanes, harmless, has_gaps, ahead, in_hand }: Memory,
    progress: &mut Progress,
) -> u64 {
    let Progress { mut lane, step, chosen, .. } = *progress;
    let is_far = ahead.is_some();
    let mut state =
        State { words, rows, whole: 0, faulted: 0, chosen, harmless, has_gaps, is_far, in_hand };
    if let Some(leg) = as_loop.as_ref().filter(|_| step == 0) {
        let baton = Baton { steps: &steps[..], numbers, lane, state: &mut state };
        let (done, all) = (width.hand_over(leg, [width.splat(0.0); VECTORS], baton), harmless / N);
        progress.looped = if steps[0].step.is_backward { all - done..all } else { 0..done };
    }
    let mut left = steps.len() - step;
    loop {
        if lane == progress.looped.start * N {
            lane = progress.looped.end * N;
        }
        if lane >= lanes {
            break;
        }
        if let Some(ahead) = ahead {
            columns[0].iter().for_each(|&at| numbers[at].prefetch::<N>(lane + ahead));
            columns[1].iter().for_each(|&at| words[at].prefetch::<N>(lane + ahead));
        }
        if left == steps.len() {
            for &mask in imports {
                state.rows[mask] = masks[mask].get(lane, N);
            }
        }
        state.whole = if lane + N <= harmless { state.rows[0] } else { u64::MAX >> (64 - N) };
        if left == steps.len() {
            let baton = Baton { steps: &steps[..], numbers, lane, state: &mut state };
            left = width.hand_over(&steps[0].leg, [width.splat(0.0); VECTORS], baton);
        }
        while left > 0 {
            if state.faulted != 0 {
                (progress.lane, progress.step) = (lane, steps.len() - left);
                (progress.width, progress.chosen) = (N, state.chosen);
                return state.faulted;
            }
            let (steps, x) = (&steps[steps.len() - left..], state.in_hand.as_chunks().0[0]);
            let baton = Baton { steps, numbers, lane, state: &mut state };
            left = width.hand_over(&steps[0].leg, width.strip(x), baton);
        }
        for &mask in exports {
            masks[mask].set(lane, N, state.rows[mask]);
        }
        (left, lane) = (steps.len(), lane + N);
    }
    progress.chosen = state.chosen;
    0
}
