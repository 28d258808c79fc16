//! Takes strips through the instructions of a chain. It stops at each fault, to be started again.

use std::ops::Range;

use ordain_simd::native::View;
use ordain_simd::strip::{VECTORS, Width};
use ordain_simd::threaded::HandlerArgs;
use ordain_simd::{Isa, Narrow};

use super::Chain;
use super::handlers::ChainState;
use crate::frame::Mask;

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
    pub unmasked_store_limit: usize,
    pub has_gaps: bool,
    /// How many lanes early its columns are asked for, if they are far away.
    pub ahead: Option<usize>,
    /// Holds the accumulator while the chain is stopped.
    pub accumulator: &'a mut [f64],
}

/// How far a chain has come.
#[derive(Default)]
pub struct Progress {
    /// The first of the strip, and how many it has.
    lane: usize,
    width: usize,
    /// The next to run.
    pub instr: usize,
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
    Chain { instrs, as_loop, imports, exports, columns, .. }: &Chain,
    Memory {
        numbers,
        words,
        masks,
        rows,
        lanes,
        unmasked_store_limit,
        has_gaps,
        ahead,
        accumulator,
    }: Memory,
    progress: &mut Progress,
) -> u64 {
    let Progress { mut lane, instr, .. } = *progress;
    let is_far = ahead.is_some();
    let mut state = ChainState {
        words,
        rows,
        whole: 0,
        faulted: 0,
        unmasked_store_limit,
        has_gaps,
        is_far,
        accumulator,
    };
    if let Some(handler) = as_loop.as_ref().filter(|_| instr == 0) {
        let args = HandlerArgs { instrs: &instrs[..], numbers, lane, state: &mut state };
        let (done, all) =
            (width.dispatch(handler, [width.splat(0.0); VECTORS], args), unmasked_store_limit / N);
        progress.looped = if instrs[0].instr.is_backward { all - done..all } else { 0..done };
    }
    let mut left = instrs.len() - instr;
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
        if left == instrs.len() {
            for &mask in imports {
                state.rows[mask] = masks[mask].get(lane, N);
            }
        }
        state.whole =
            if lane + N <= unmasked_store_limit { state.rows[0] } else { u64::MAX >> (64 - N) };
        if left == instrs.len() {
            let args = HandlerArgs { instrs: &instrs[..], numbers, lane, state: &mut state };
            left = width.dispatch(&instrs[0].handler, [width.splat(0.0); VECTORS], args);
        }
        while left > 0 {
            if state.faulted != 0 {
                (progress.lane, progress.instr) = (lane, instrs.len() - left);
                progress.width = N;
                return state.faulted;
            }
            let (instrs, x) = (&instrs[instrs.len() - left..], state.accumulator.as_chunks().0[0]);
            let args = HandlerArgs { instrs, numbers, lane, state: &mut state };
            left = width.dispatch(&instrs[0].handler, width.strip(x), args);
        }
        for &mask in exports {
            masks[mask].set(lane, N, state.rows[mask]);
        }
        (left, lane) = (instrs.len(), lane + N);
    }

    0
}
