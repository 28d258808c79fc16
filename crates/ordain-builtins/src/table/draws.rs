//! Random functions. The checker passes each a random key as a hidden first argument.

use super::Shape::{Bool, Item, Items, Number, Set};
use super::{Body, Builtin, Fold};
use crate::random::{below, mix, unit, weighted};
use crate::{Cause, Datum, Meter};
use crate::{math, numeric};

/// Derives a new random key from a key and a salt.
pub static MIX: Builtin = numeric!("mix", |key, salt| mix(key, salt));

/// Rolls one die. A roll of a few dice becomes a sum of these calls, which the batch evaluator can
/// run.
pub static DIE: Builtin = numeric!("die", |key, faces| die(key, faces));

/// Draws whether an event with a mean time of `ticks` happens in this tick, as 1 or 0.
pub static MEAN: Builtin = numeric!("mean", |key, ticks| one_in(key, ticks));
/// `pick` from a list. It returns a list of the picked element, or an empty list if there is none.
pub static PICK: Builtin =
    Builtin::new("pick", &[("list", Items)], Items, Body::Peek(pick)).drawing();

/// `pick` from the result of [`Fold::Pick`], so that a set's weights are computed once for any
/// number of draws.
pub static PICK_WEIGHTED: Builtin =
    Builtin::new("pick", &[("weighed", Items)], Items, Body::Peek(pick_weighted)).drawing().cost(8);

pub const RANDOM: Builtin = Builtin::new("random", &[], Number, math!(|key| unit(key)))
    .drawing()
    .doc("Uniform from 0 up to, but not including, 1.", "random() < 1", "true");

pub const DICE: Builtin =
    Builtin::new("dice", &[("n", Number), ("faces", Number)], Number, Body::Peek(dice))
        .drawing()
        .doc(
            "The total of `n` dice, or 0 if `n` or `faces` is below 1. `3d6` is `dice(3, 6)`.",
            "dice(3, 1)",
            "3",
        );

pub static ALL: [Builtin; 7] = [
    RANDOM,
    Builtin::new("random", &[("low", Number), ("high", Number)], Number, math!(|key, low, high| low + (high - low) * unit(key)))
        .drawing()
        .doc("Uniform over the real numbers from `low` to `high`.", "random(5, 6) in 5..6", "true"),
    Builtin::new("chance", &[("n", Number)], Bool, math!(|key, n| one_in(key, n)))
        .drawing()
        .doc("True one time in `n`: always for `n` above 0 up to 1, never for 0 or less.", "chance(1)", "true"),
    Builtin::new("plusminus", &[("x", Number)], Number, math!(|key, x| plus_minus(key, x.abs())))
        .drawing()
        .doc("Uniform from `-x` to `x`: over the whole numbers if `x` is whole, else over the reals.", "plusminus(1) in [-1, 0, 1]", "true"),
    DICE,
    Builtin::new("pick", &[("s", Set)], Item, Body::Fold(Fold::Pick))
        .drawing()
        .doc("One element of a list or set, each as likely. Over nothing, as `find`.", "pick([7, 7])", "7"),
    Builtin::new("pick", &[("s", Set), ("weight", Number)], Item, Body::Fold(Fold::Pick))
        .drawing()
        .doc("One element, as likely as its weight. An element whose weight is 0 or less is never picked.", "pick([0, 5], it)", "5"),
];

#[inline(always)]
fn one_in(key: f64, n: f64) -> f64 {
    f64::from(n > 0.0 && unit(key) * n < 1.0)
}

#[inline(always)]
fn plus_minus(key: f64, x: f64) -> f64 {
    if x.floor() == x { below(key, 2.0 * x + 1.0) - x } else { (2.0 * unit(key) - 1.0) * x }
}

#[inline(always)]
fn die(key: f64, faces: f64) -> f64 {
    if faces < 1.0 { 0.0 } else { 1.0 + below(key, faces.floor()) }
}

fn dice(args: &[Datum], meter: &mut Meter) -> Result<Datum, Cause> {
    const STEPS_PER_DIE: u64 = 8;
    let (key, count, faces) = (args[0].number(), args[1].number() as u64, args[2].number());
    meter.charge(count.saturating_mul(STEPS_PER_DIE))?;
    let total = (0..count).fold(0.0, |total, roll| total + die(mix(key, roll as f64), faces));
    if total.is_finite() { Ok(Datum::Number(total)) } else { Err(Cause::NotFinite) }
}

fn pick(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let list = args[1].list();
    Ok(list.get(below(args[0].number(), list.len() as f64) as usize).into_iter().cloned().collect())
}

fn pick_weighted(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let [elements, totals] =
        [0, 1].map(|part| args[1].list().get(part).map_or(&[][..], Datum::list));
    let place = weighted(args[0].number(), totals, Datum::number);
    Ok(place.and_then(|at| elements.get(at)).into_iter().cloned().collect())
}
