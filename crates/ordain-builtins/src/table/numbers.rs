//! Functions of numbers.

use super::Shape::{Bool, Item, Number};
use super::{Body, Builtin};
use crate::Arith::{Max, Min};
use crate::NumericConstraint;
use crate::number::remainder;
use crate::numeric;
use crate::precision::{round_to, round_whole};

/// The steps of work charged for a function that `libm` computes one lane at a time.
const SLOW: u32 = 24;

const TOO_LARGE: &str = "the value is too large for the stat's precision";
/// Rounds the value of an `int` stat as a store would. `AS_DECIMAL` does so for a `decimal` stat.
pub static AS_WHOLE: Builtin = numeric!("int", |x| NumericConstraint::whole(x)).fault(TOO_LARGE);
pub static AS_DECIMAL: Builtin =
    numeric!("decimal", |x, scale| NumericConstraint::decimal(x, scale)).fault(TOO_LARGE);

/// Rounds to a whole number, with no tolerance.
pub static ROUND: Builtin = numeric!("round", |x| round_whole(x));

pub static ALL: [Builtin; 27] = [
    Builtin::new("if", &[("condition", Bool), ("a", Item), ("b", Item)], Item, Body::If).doc(
        "`a` if the condition holds, else `b`. Only the chosen one is computed.",
        "if(2 > 1, 10, 1 / 0)",
        "10",
    ),
    numeric!("abs", |x| x.abs()).doc("`x` without its sign.", "abs(-3)", "3"),
    numeric!("sign", |x| f64::from(x > 0.0) - f64::from(x < 0.0)).doc(
        "-1, 0 or 1.",
        "sign(-0.2)",
        "-1",
    ),
    numeric!("floor", |x| x.floor()).doc("Rounds down.", "floor(-1.5)", "-2"),
    numeric!("raw_floor", |x| x.floor()).doc(
        "Rounds down without disregarding an error in the last digits, for formats that prescribe binary arithmetic.",
        "raw_floor(1 / 49 * 49)",
        "0",
    ),
    numeric!("ceil", |x| x.ceil()).doc("Rounds up.", "ceil(1.2)", "2"),
    numeric!("trunc", |x| x.trunc()).doc("Rounds toward zero.", "trunc(-1.5)", "-1"),
    numeric!("round", |x| round_whole(x)).doc(
        "The nearest whole number; halves go away from zero.",
        "round(-2.5)",
        "-3",
    ),
    numeric!("round", |x, places| round_to(x, places)).cost(SLOW).doc(
        "Rounds to a whole number of places from -22 to 22. Halves as written go away from zero.",
        "round(1.005, 2)",
        "1.01",
    ),
    Builtin::new("min", &[("x", Number), ("y", Number)], Number, Body::Arith(Min)).repeats(1).doc(
        "The least.",
        "min(3, 1, 2)",
        "1",
    ),
    Builtin::new("max", &[("x", Number), ("y", Number)], Number, Body::Arith(Max)).repeats(1).doc(
        "The greatest.",
        "max(3, 1, 2)",
        "3",
    ),
    numeric!("clamp", |x, low, high| Min.apply(Max.apply(x, low), high)).doc(
        "`min(max(x, low), high)`.",
        "clamp(12, 0, 10)",
        "10",
    ),
    numeric!("positive", |x| Max.apply(x, 0.0)).doc(
        "`x`, or 0 if it is negative.",
        "positive(-4)",
        "0",
    ),
    numeric!("sqrt", |x| x.sqrt()).doc("The square root.", "sqrt(16)", "4"),
    numeric!("root", |x, n| root(x, n)).cost(3 * SLOW).doc(
        "The `n`th root. An odd root of a negative number is negative.",
        "root(-27, 3)",
        "-3",
    ),
    numeric!("exp", |x| libm::exp(x)).cost(SLOW).doc("e to the power `x`.", "exp(0)", "1"),
    numeric!("ln", |x| libm::log(x)).cost(SLOW).doc("The natural logarithm.", "ln(1)", "0"),
    numeric!("log", |x| libm::log10(x)).cost(SLOW).doc(
        "The logarithm to base 10.",
        "log(1000)",
        "3",
    ),
    numeric!("sin", |x| libm::sin(x)).cost(3 * SLOW).doc(
        "The sine of radians.",
        "round(sin(1), 4)",
        "0.8415",
    ),
    numeric!("cos", |x| libm::cos(x)).cost(3 * SLOW).doc("The cosine of radians.", "cos(0)", "1"),
    numeric!("tan", |x| libm::tan(x)).cost(3 * SLOW).doc(
        "The tangent of radians.",
        "round(tan(1), 4)",
        "1.5574",
    ),
    // Adding zero turns -0 into 0, so that the sign of a zero cannot flip the angle, as from π to
    // -π.
    numeric!("atan2", |y, x| libm::atan2(y + 0.0, x + 0.0)).cost(SLOW).doc(
        "The angle of the point (x, y), in radians.",
        "atan2(0, -1)",
        "3.141592653589793",
    ),
    numeric!("avg", |x, y| x / 2.0 + y / 2.0).doc(
        "Halfway between two numbers.",
        "avg(1, 4)",
        "2.5",
    ),
    numeric!("wavg", |x, y, x_weight, y_weight| {
        let weight = x_weight + y_weight;
        // `weight * 0.0` is 0, or NaN if the sum of the weights overflowed, which makes that a
        // fault.
        if weight == 0.0 {
            x / 2.0 + y / 2.0
        } else {
            (x * x_weight + y * y_weight) / weight + weight * 0.0
        }
    })
    .doc(
        "The weighted average, or the plain one if the weights add up to 0.",
        "wavg(10, 20, 3, 1)",
        "12.5",
    ),
    numeric!("proportion", |x, y, share| x + (y - x) * share).doc(
        "The point that lies `share` of the way from `x` to `y`.",
        "proportion(0, 10, 0.25)",
        "2.5",
    ),
    numeric!("trend", |x, y, turns| x + (y - x) / turns).doc(
        "`x`, moved `1 / turns` of the way to `y`.",
        "trend(0, 10, 5)",
        "2",
    ),
    numeric!("transition", |v, x1, y1, x2, y2| transition(v, x1, y1, x2, y2)).cost(4).doc(
        "Maps `v` from the scale `x1` to `x2` onto `y1` to `y2`, and holds at the ends.",
        "transition(10, 40, 0, 0, 100)",
        "75",
    ),
];

fn root(x: f64, n: f64) -> f64 {
    if x < 0.0 && remainder(n, 2.0) == 1.0 {
        return -root(-x, n);
    }
    if n == 0.0 || x < 0.0 {
        return f64::NAN;
    }
    let near = match n {
        2.0 => return x.sqrt(),
        3.0 => libm::cbrt(x),
        _ => libm::pow(x, 1.0 / n),
    };
    // `1 / n` is rarely exact, so snap to a whole number if that is the exact root.
    let whole = round_whole(near);
    if libm::pow(whole, n) == x { whole } else { near }
}

#[inline(always)]
pub(super) fn transition(v: f64, x1: f64, y1: f64, x2: f64, y2: f64) -> f64 {
    let (before, beyond) = if x1 <= x2 { (v <= x1, v >= x2) } else { (v >= x1, v <= x2) };
    if before {
        y1
    } else if beyond {
        y2
    } else {
        (y1 * (x2 - v) + y2 * (v - x1)) / (x2 - x1)
    }
}
