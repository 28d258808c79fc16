//! Runs a chain's instructions on one strip of rows after another. It stops at each fault, and can
//! then be resumed.

use std::ops::Range;

use ordain_simd::native::View;
use ordain_simd::strip::{VECTORS, Width};
use ordain_simd::threaded::HandlerArgs;
use ordain_simd::{Isa, Narrow};

use super::Chain;
use super::handlers::ChainState;
use crate::frame::Mask;

/// The operands, masks and settings that a chain runs with.
pub struct Memory<'a> {
    pub numbers: &'a [View<'a, f64>],
    pub words: &'a [View<'a, u32>],
    pub masks: &'a mut [Mask],
    /// For each mask, a bit for each row of the current strip.
    pub rows: &'a mut [u64],
    /// The number of lanes to process. The last strip is processed whole, even if it is part full.
    pub lanes: usize,
    /// Below this lane, a store to all running rows may also overwrite the rows that are not
    /// running.
    pub unmasked_store_limit: usize,
    pub has_gaps: bool,
    /// The prefetch distance in lanes, or `None` if the columns need no prefetching.
    pub ahead: Option<usize>,
    /// Holds the accumulator while the chain is stopped.
    pub accumulator: &'a mut [f64],
}

/// The position of a chain that has stopped at a fault, from which it resumes.
#[derive(Default)]
pub struct Progress {
    /// The first lane of the current strip. `width` is the number of lanes in a strip.
    lane: usize,
    width: usize,
    /// The index of the next instruction to run.
    pub instr: usize,
    /// The strips that the chain's `as_loop` handler has already stored, which are skipped.
    looped: Range<usize>,
}

impl Progress {
    /// Writes the bits `rows` into the current strip's part of `mask`, which covers the whole
    /// batch.
    pub fn put(&self, rows: u64, mask: &mut Mask) {
        mask.set(self.lane, self.width, rows);
    }
}

/// Runs the chain from `progress` until a statement faults, and returns the strip's faulted rows as
/// bits. Returns 0 if the chain ran to the end of the batch.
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
