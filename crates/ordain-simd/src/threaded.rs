//! Threaded code: each instruction has a handler that ends by calling that of the next.
//!
//! An optimised build makes that call a jump, so each handler has a branch of its own for the
//! processor to predict. The accumulator, a strip, is passed in vector registers, which Rust's own
//! calling convention would not do. Nothing promises the jump, so a run of handlers must return
//! after a few dozen.

#![allow(improper_ctypes_definitions, reason = "only Rust calls them")]

use ordain_builtins::lanes::LANES;

use crate::narrow::{Narrow, Pair};
use crate::native::{OctHandler, QuadHandler, View};
use crate::strip::{Strip, Width};

/// The types that the handlers of one machine work with.
pub trait InstrSet: 'static {
    type Instr;
    type State<'a>;
}

/// What a handler is handed beside the strip. It is as much as is passed in registers.
pub struct HandlerArgs<'a, 'b, R: InstrSet> {
    /// Its own instruction, and those after it.
    pub instrs: &'b [R::Instr],
    pub numbers: &'b [View<'a, f64>],
    pub lane: usize,
    pub state: &'b mut R::State<'a>,
}

/// What a handler does, on any processor. It must be inlined.
pub trait Action<R: InstrSet> {
    fn run<const N: usize, W: Width<N>>(
        width: W,
        x: Strip<W::Vector>,
        args: HandlerArgs<R>,
    ) -> usize;
}

/// An action, compiled for each width.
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

/// The type of the function that `handler` makes.
macro_rules! handler_type {
    ($($unsafe:ident)+ $abi:literal, $v:ty) => {
        for<'a, 'b> $($unsafe)+ $abi fn(
            $v, $v, $v, $v, $v, $v, $v, $v,
            &'b [R::Instr], &'b [View<'a, f64>], usize, &'b mut R::State<'a>,
        ) -> usize
    };
}

/// An action as a function whose arguments are each in a register.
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
