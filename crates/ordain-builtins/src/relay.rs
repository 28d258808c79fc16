//! Functions that hand a strip on from one to the next, in registers.
//!
//! Each ends by calling the next, which an optimised build makes a jump. So each is compiled by
//! itself, and has a jump of its own for the processor to predict. Rust's own way of calling would
//! pass the vectors in memory. Nothing promises the jump, so a relay must return after a few legs.
#![allow(improper_ctypes_definitions, reason = "only Rust calls them")]

use wide::f64x2;

use crate::lanes::LANES;
use crate::native::{OctLeg, QuadLeg, View};
use crate::strip::{Narrow, Strip, Width};

/// The types that the legs of one machine work with.
pub trait Relay: 'static {
    type Step;
    type State<'a>;
}

/// What a leg is handed beside the strip. It is as much as is passed in registers.
pub struct Baton<'a, 'b, R: Relay> {
    /// Its own step, and those after it.
    pub steps: &'b [R::Step],
    pub numbers: &'b [View<'a, f64>],
    pub lane: usize,
    pub state: &'b mut R::State<'a>,
}

/// What a leg does, on any processor. It must be inlined.
pub trait Action<R: Relay> {
    fn run<const N: usize, W: Width<N>>(width: W, x: Strip<W::Vector>, baton: Baton<R>) -> usize;
}

/// An action, compiled for each width.
pub struct Leg<R: Relay> {
    pub(crate) narrow: leg_type!(extern "C-unwind", f64x2),
    pub(crate) quad: QuadLeg<R>,
    pub(crate) oct: OctLeg<R>,
}

impl<R: Relay> Leg<R> {
    pub fn of<A: Action<R>>() -> Self {
        Self { narrow: narrow::<R, A>, quad: QuadLeg::of::<A>(), oct: OctLeg::of::<A>() }
    }
}

leg!(extern "C-unwind" fn narrow(Narrow, f64x2), LANES);

/// The type of the function that `leg` makes.
macro_rules! leg_type {
    ($($unsafe:ident)+ $abi:literal, $v:ty) => {
        for<'a, 'b> $($unsafe)+ $abi fn(
            $v, $v, $v, $v, $v, $v, $v, $v,
            &'b [R::Step], &'b [View<'a, f64>], usize, &'b mut R::State<'a>,
        ) -> usize
    };
}

/// An action as a function whose arguments are each in a register.
macro_rules! leg {
    ($(#[$attribute:meta])* extern $abi:literal fn $name:ident($width:expr, $v:ty), $lanes:ident) => {
        $(#[$attribute])*
        extern $abi fn $name<'a, R: Relay, A: Action<R>>(
            a: $v, b: $v, c: $v, d: $v, e: $v, f: $v, g: $v, h: $v,
            steps: &[R::Step], numbers: &[View<'a, f64>], lane: usize, state: &mut R::State<'a>,
        ) -> usize {
            A::run::<$lanes, _>($width, [a, b, c, d, e, f, g, h], Baton { steps, numbers, lane, state })
        }
    };
}

pub(crate) use {leg, leg_type};
