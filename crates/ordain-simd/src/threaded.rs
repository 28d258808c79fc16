//! Threaded code: each instruction has a handler that ends by calling the next instruction's.
//!
//! An optimised build turns that tail call into a jump, so each handler has its own branch for the
//! processor to predict. The accumulator, a strip, is passed in vector registers, which Rust's own
//! calling convention would not do. Tail calls are not guaranteed, so a run of handlers must return
//! after a few dozen to keep the stack small.

#![allow(improper_ctypes_definitions, reason = "only Rust calls them")]

use ordain_builtins::lanes::LANES;

use crate::narrow::{Narrow, Pair};
use crate::native::{OctHandler, QuadHandler, View};
use crate::strip::{Strip, Width};

/// The instruction and state types that the handlers of one virtual machine work with.
pub trait InstrSet: 'static {
    type Instr;
    type State<'a>;
}

/// The arguments that a handler receives besides the accumulator. They are limited to what can be
/// passed in registers.
pub struct HandlerArgs<'a, 'b, R: InstrSet> {
    /// The handler's own instruction, followed by the remaining instructions.
    pub instrs: &'b [R::Instr],
    pub numbers: &'b [View<'a, f64>],
    pub lane: usize,
    pub state: &'b mut R::State<'a>,
}

/// The body of a handler, generic over the SIMD width. `run` must be inlined, so that it is
/// compiled for each instruction set.
pub trait Action<R: InstrSet> {
    fn run<const N: usize, W: Width<N>>(
        width: W,
        x: Strip<W::Vector>,
        args: HandlerArgs<R>,
    ) -> usize;
}

/// The function pointers of one `Action`, compiled once for each SIMD width.
pub struct Handler<R: InstrSet> {
    pub(crate) narrow: handler_type!(extern "C-unwind", Pair),
    pub(crate) quad: QuadHandler<R>,
    pub(crate) oct: OctHandler<R>,
}

impl<R: InstrSet> Handler<R> {
    pub fn of<A: Action<R>>() -> Self {
        Self { narrow: narrow::<R, A>, quad: QuadHandler::of::<A>(), oct: OctHandler::of::<A>() }
    }
}

handler!(extern "C-unwind" fn narrow(Narrow, Pair), LANES);

/// Expands to the pointer type of a function that the `handler!` macro defines.
macro_rules! handler_type {
    ($($unsafe:ident)+ $abi:literal, $v:ty) => {
        for<'a, 'b> $($unsafe)+ $abi fn(
            $v, $v, $v, $v, $v, $v, $v, $v,
            &'b [R::Instr], &'b [View<'a, f64>], usize, &'b mut R::State<'a>,
        ) -> usize
    };
}

/// Defines a function that runs an `Action`. The strip and the `HandlerArgs` are split into
/// separate parameters, so that each is passed in registers.
macro_rules! handler {
    ($(#[$attribute:meta])* extern $abi:literal fn $name:ident($width:expr, $v:ty), $lanes:ident) => {
        $(#[$attribute])*
        extern $abi fn $name<'a, R: InstrSet, A: Action<R>>(
            a: $v, b: $v, c: $v, d: $v, e: $v, f: $v, g: $v, h: $v,
            instrs: &[R::Instr], numbers: &[View<'a, f64>], lane: usize, state: &mut R::State<'a>,
        ) -> usize {
            A::run::<$lanes, _>($width, [a, b, c, d, e, f, g, h], HandlerArgs { instrs, numbers, lane, state })
        }
    };
}

pub(crate) use {handler, handler_type};
