//! Takes strips through the steps of a chain. It stops at each fault, to be started again.

use ordain_builtins::lanes::{CHUNKS, Isa, LANES, WIDE};
use ordain_builtins::native::View;
use ordain_builtins::relay::Baton;
use ordain_builtins::strip::{Narrow, VECTORS, Width};

use super::Chain;
use super::actions::State;
use crate::batch::Mask;

/// What a chain works on.
pub struct Memory<'a> {
    pub numbers: &'a [View<'a, f64>],
    pub words: &'a [View<'a, u32>],
    pub masks: &'a mut [Mask],
    /// The rows of each mask in the current strip.
    pub rows: &'a mut [u32],
    /// The lanes to go through, which are whole wide strips.
    pub lanes: usize,
    /// Up to this lane, a store for all running rows does no harm in the others.
    pub harmless: usize,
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
    in_hand: [f64; WIDE],
}

impl Progress {
    /// Puts these rows of the strip into a mask of the batch.
    pub fn put(&self, rows: u32, mask: &mut Mask) {
        put(rows, &mut mask[self.lane / LANES..][..self.width / LANES]);
    }
}

#[inline(always)]
fn put(rows: u32, chunks: &mut [u16]) {
    chunks.iter_mut().zip([rows, rows >> LANES]).for_each(|(chunk, rows)| *chunk = rows as u16);
}

/// Runs to the end, and gives 0, or until a statement faults, and gives those rows of the strip.
#[inline(never)]
pub fn resume(isa: Isa, chain: &Chain, memory: Memory, progress: &mut Progress) -> u32 {
    match isa.avx2() {
        Some(avx2) => avx2.run(
            #[inline(always)]
            || take_strips(avx2, chain, memory, progress),
        ),
        None => take_strips(Narrow, chain, memory, progress),
    }
}

#[inline(always)]
fn take_strips<const N: usize>(
    width: impl Width<N>,
    Chain { steps, imports, exports, .. }: &Chain,
    Memory { numbers, words, masks, rows, lanes, harmless }: Memory,
    progress: &mut Progress,
) -> u32 {
    let Progress { lane, step, chosen, in_hand, .. } = *progress;
    let mut state = State { words, rows, whole: 0, faulted: 0, chosen, in_hand };
    let mut left = steps.len() - step;
    for lane in (lane..lanes).step_by(N) {
        let first = (lane / LANES) & (CHUNKS - N / LANES);
        if left == steps.len() {
            for &mask in imports {
                let chunks = masks[mask][first..first + N / LANES].iter().rev();
                state.rows[mask] = chunks.fold(0, |rows, &chunk| rows << LANES | u32::from(chunk));
            }
        }
        state.whole = if lane + N <= harmless { state.rows[0] } else { u32::MAX >> (32 - N) };
        if left == steps.len() {
            let baton = Baton { steps: &steps[..], numbers, lane, state: &mut state };
            left = width.hand_over(&steps[0].leg, [width.splat(0.0); VECTORS], baton);
        }
        while left > 0 {
            if state.faulted != 0 {
                let State { chosen, in_hand, .. } = state;
                *progress = Progress { lane, width: N, step: steps.len() - left, chosen, in_hand };
                return state.faulted;
            }
            let (steps, x) = (&steps[steps.len() - left..], state.in_hand.as_chunks().0[0]);
            let baton = Baton { steps, numbers, lane, state: &mut state };
            left = width.hand_over(&steps[0].leg, width.strip(x), baton);
        }
        for &mask in exports {
            put(state.rows[mask], &mut masks[mask][first..first + N / LANES]);
        }
        left = steps.len();
    }
    progress.chosen = state.chosen;
    0
}
