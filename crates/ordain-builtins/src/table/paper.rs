//! The built-ins that the checker wraps around operators so that arithmetic gives decimal results,
//! as if done on paper. Rules cannot call them by name.

use super::Body::General;
use super::Builtin;
use super::Shape::{Bool, Item};
use crate::numeric;
use crate::precision::round_to;
use crate::{Cleanup, Vector, decimal, tolerance};

pub static BELOW: Builtin = numeric!("below", |x| tolerance::below(x)).cost(1);
pub static ABOVE: Builtin = numeric!("above", |x| tolerance::above(x)).cost(1);
pub static AWAY: Builtin =
    numeric!("away", |x, share, most| tolerance::away(x, share, most)).cost(1);
pub static IS_NEAR: Builtin = numeric!("is near", |a, b| tolerance::is_near(a, b));
pub static DIFFERENCE: Builtin = numeric!("difference", |a, b| tolerance::difference(a, b)).cost(4);
pub static NEAREST: Builtin = numeric!("nearest", |x, scale| tolerance::nearest(x, scale));
pub static NEAR_REMAINDER: Builtin =
    numeric!("%", |a, b| tolerance::remainder(a, b)).cost(64).divides();

pub static EXACT: Builtin = numeric!("exact", |x, scale| decimal::exact_product(x, scale));
pub static EXACT_SUM: Builtin =
    numeric!("exact sum", |a, b, scale| decimal::exact_sum(a, b, scale));
pub static EXACT_DIFFERENCE: Builtin =
    numeric!("exact difference", |a, b, scale| decimal::exact_sum(a, -b, scale));
pub static EXACT_REMAINDER: Builtin =
    numeric!("%", |a, b, scale| decimal::exact_remainder(a, b, scale)).cost(64).divides();

/// Rounds `x` to a multiple of `1 / scale`, where `x` may have more decimal places than that.
pub static ROUNDED: Builtin =
    numeric!("rounded", |x, scale| decimal::exact(x, Vector::abs(x), scale, scale));

/// `round(x, places)` with tolerance, for an `x` whose decimal places are unknown.
pub static NEAR_ROUND: Builtin = numeric!("round", |x, places| {
    let scale = decimal::scale_of(places as u8);
    round_to(Cleanup::TOLERANT.apply(x, scale), places)
})
.cost(24);

/// `==` with tolerance, for lists that hold numbers whose decimal places are unknown.
pub static ARE_NEAR: Builtin = Builtin::new(
    "==",
    &[("a", Item), ("b", Item)],
    Bool,
    General(|args, _| Ok(args[0].is_near(&args[1]).into())),
);

/// The built-ins of this module that the batch evaluator has instructions for. It recognises them
/// by name.
pub(super) static STEPS: [&Builtin; 10] = [
    &BELOW,
    &ABOVE,
    &AWAY,
    &IS_NEAR,
    &DIFFERENCE,
    &NEAREST,
    &EXACT,
    &EXACT_SUM,
    &EXACT_DIFFERENCE,
    &ROUNDED,
];
