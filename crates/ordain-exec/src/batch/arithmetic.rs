//! The kernels that make numbers of numbers. Each is chosen once, when its program is made.

use std::hint::select_unpredictable;

use ordain_builtins::lanes::{Chunk, Isa, Kernel, LANES, Lanes, end_chunk, taint};
use ordain_builtins::{Arith, Body, Compare, whole_remainder};

use super::graph::Pure;
use super::kernels::each_lane;
use super::lane::may_hold_poison;
use crate::specialise;

/// The kernel for an expression of one lane of each operand. After its operands comes what to fetch
/// from memory meanwhile, which overlaps best a line at a time.
macro_rules! kernel {
    (|$($operand:ident),+| $lane:expr) => {
        Some((|isa, operands, out| {
            let [$($operand),+, .., ahead] = operands else { return };
            each_lane!(isa, out = |$($operand),+| $lane, fetching ahead)
        }) as Kernel)
    };
}

/// Adding, subtracting and multiplying hand poison on by themselves; the others could lose it.
#[inline(always)]
pub fn arith_lane(op: Arith, a: f64, b: f64) -> f64 {
    match op {
        Arith::Add | Arith::Sub | Arith::Mul => op.apply(a, b),
        Arith::Div => a / (b + taint(b)),
        _ => op.apply(a, b) + (taint(a) + taint(b)),
    }
}

pub fn kernel(op: &Pure) -> Option<Kernel> {
    match *op {
        Pure::Arith(op) => specialise!(op in Arith::{Add, Sub, Mul, Div, Min, Max} as OP => {
            kernel!(|a, b| OP.apply(a, b))
        }, else None),
        Pure::Guarded(Arith::Rem) => Some(remainders),
        Pure::Guarded(op) => specialise!(op in Arith::{Div, Pow, Min, Max} as OP => {
            kernel!(|a, b| arith_lane(OP, a, b))
        }, else None),
        Pure::Pair { first, second, flipped } => pair(first, second, flipped),
        Pure::Triple(ops) => triple(ops),
        Pure::SelectIf(op) => specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => {
            kernel!(|x, y, a, b| select_unpredictable(OP.holds(&x, &y), a, b))
        }),
        Pure::SelectIfScaled(op) => specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => {
            kernel!(|x, y, scale, a, b| select_unpredictable(OP.holds(&x, &(y * scale)), a, b))
        }),
        Pure::Math(math) if let Body::Math(math) = math.0.body => Some(math.batch),
        _ => None,
    }
}

fn pair(first: Arith, second: Arith, flipped: bool) -> Option<Kernel> {
    specialise!(first in Arith::{Add, Sub, Mul, Div, Min, Max} as FIRST => match flipped {
        true => specialise!(second in Arith::{Sub, Div} as SECOND => {
            kernel!(|a, b, c| SECOND.apply(c, FIRST.apply(a, b)))
        }, else None),
        false => specialise!(second in Arith::{Add, Sub, Mul, Div, Min, Max} as SECOND => {
            kernel!(|a, b, c| SECOND.apply(FIRST.apply(a, b), c))
        }, else None),
    }, else None)
}

fn triple([left, middle, right]: [Arith; 3]) -> Option<Kernel> {
    specialise!(left in Arith::{Add, Sub, Mul} as LEFT => {
        specialise!(middle in Arith::{Add, Sub, Mul} as MIDDLE => {
            specialise!(right in Arith::{Add, Sub, Mul} as RIGHT => {
                kernel!(|a, b, c, d| MIDDLE.apply(LEFT.apply(a, b), RIGHT.apply(c, d)))
            }, else None)
        }, else None)
    }, else None)
}

fn remainders(isa: Isa, operands: &[Lanes<f64>], out: &mut [Chunk<f64>]) {
    let &[a, b, ..] = operands else { return };
    isa.run_wide(
        #[inline(always)]
        move || {
            for (index, out) in out.iter_mut().enumerate() {
                let (a, b, mut rest) = (a.chunk(index), b.chunk(index), [0.0; LANES]);
                for (at, rest) in rest.iter_mut().enumerate() {
                    *rest = whole_remainder(a[at], b[at]);
                }
                *out = rest;
                if may_hold_poison(&rest) {
                    *out = any_remainders(a, b);
                }
                end_chunk();
            }
        },
    );
}

#[inline(never)]
fn any_remainders(a: &Chunk<f64>, b: &Chunk<f64>) -> Chunk<f64> {
    std::array::from_fn(|at| arith_lane(Arith::Rem, a[at], b[at]))
}
