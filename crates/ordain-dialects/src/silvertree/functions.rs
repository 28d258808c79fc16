//! The functions of the Silver Tree dialect. A `Number` parameter accepts an integer or null, an
//! `Items` parameter accepts a list or an object, and an `Item` parameter accepts any value.

use std::f64::consts::TAU;

use ordain_builtins::Body::{self, General, Peek};
use ordain_builtins::Shape::{self, Bool, Item, Items, Number};
use ordain_builtins::table::{element, head, hex_steps, rgb};
use ordain_builtins::{Arith, Builtin, Cause, Datum, Fold, Meter, Object, numeric};

use super::values::{OUT_OF_RANGE, checked, equal, expected, in_range, integer, place};

const LIST: (&str, Shape) = ("list", Items);
const NAME: (&str, Shape) = ("'name'", Item);
const X: (&str, Shape) = ("x", Item);
const CONDITION: (&str, Shape) = ("condition", Bool);

pub static FUNCTIONS: [Builtin; 32] = [
    Builtin::new("if", &[CONDITION, ("a", Item), ("b", Item)], Item, Body::If).doc(
        "`a` if the condition is true, else `b`. Only the chosen one runs.",
        "if(2 > 1, 10, 1 / 0)",
        "10",
    ),
    Builtin::new("if", &[CONDITION, ("a", Item)], Item, Body::If).repeats(1).doc(
        "The value after the first true condition; else a last, unpaired argument, or null.",
        "if(0, 10, 1, 20, 30)",
        "20",
    ),
    Builtin::new("switch", &[X, ("key", Item), ("value", Item)], Item, Body::If).repeats(1).doc(
        "The value after the first key that equals `x`; else a last, unpaired argument, or null.",
        "switch('b', 'a', 1, 'b', 2, 0)",
        "2",
    ),
    Builtin::new("null", &[], Item, Peek(|_, _| Ok(Datum::NULL))).doc(
        "The value null.",
        "null()",
        "null",
    ),
    Builtin::new("set", &[("name", Item), ("value", Item)], Item, General(set)).doc(
        "An assignment for the host to apply. The name is written bare, or is text.",
        "set(damage, 10).value",
        "10",
    ),
    numeric!("abs", |x| in_range(x.abs())).fault(OUT_OF_RANGE).doc(
        "`x` without its sign.",
        "abs(-3)",
        "3",
    ),
    Builtin::new("min", &[X], Number, General(|args, _| extreme(Arith::Min, args))).repeats(1).doc(
        "The least of any integers and lists. Other arguments are skipped; nothing gives 0.",
        "min(4, [2, 18])",
        "2",
    ),
    Builtin::new("max", &[X], Number, General(|args, _| extreme(Arith::Max, args))).repeats(1).doc(
        "The greatest, likewise.",
        "max(4, [2, 18])",
        "18",
    ),
    Builtin::new("sum", &[LIST], Number, General(sum)).doc(
        "The total; 0 for an empty list.",
        "sum([1, 2, 3])",
        "6",
    ),
    Builtin::new(
        "size",
        &[LIST],
        Number,
        Peek(|args, _| Ok(Datum::Number(args[0].list().len() as f64))),
    )
    .doc("How many elements it has.", "size([4, 5])", "2"),
    Builtin::new("range", &[("n", Number)], Items, General(range)).doc(
        "The integers from 0 that are less than `n`.",
        "range(3)",
        "[0,1,2]",
    ),
    Builtin::new("head", &[LIST], Item, Peek(head)).doc(
        "The first element. An empty list is an error.",
        "head([4, 5])",
        "4",
    ),
    Builtin::new("element", &[LIST, ("i", Number)], Item, Peek(element)).doc(
        "The same as `list.i` and `list[i]`, counting from 0.",
        "element([4, 5], 1)",
        "5",
    ),
    Builtin::new("count", &[LIST, X], Number, General(count)).doc(
        "How often `x` is in it.",
        "count([1, 1, 2], 1)",
        "2",
    ),
    Builtin::new("index", &[LIST, X], Number, General(index)).doc(
        "Where `x` first stands, or -1.",
        "index([3, 2, 2], 2)",
        "1",
    ),
    Builtin::new("remove", &[LIST, X], Items, General(remove)).doc(
        "The list without any `x`; if `x` is a list, without any of its elements.",
        "remove([2, 7, 8], [2, 8])",
        "[7]",
    ),
    Builtin::new("choose", &[LIST, ("e", Number)], Item, Body::Fold(Fold::Choose)).doc(
        "The element with the greatest `e`, the first on a tie; 0 for an empty list.",
        "choose([1, -3], abs(self))",
        "-3",
    ),
    Builtin::new("choose", &[LIST, NAME, ("e", Number)], Item, Body::Fold(Fold::Choose)).doc(
        "Likewise, with a name for the element.",
        "choose([1, -3], 'n', n * n)",
        "-3",
    ),
    Builtin::new("find", &[LIST, CONDITION], Item, Body::Fold(Fold::Find)).doc(
        "The first element for which it is true, or null.",
        "find([1, 5, 9], self > 2)",
        "5",
    ),
    Builtin::new("find", &[LIST, NAME, CONDITION], Item, Body::Fold(Fold::Find)).doc(
        "Likewise, with a name for the element.",
        "find([1, 5, 9], 'n', n > 2)",
        "5",
    ),
    Builtin::new("filter", &[LIST, CONDITION], Items, Body::Fold(Fold::Filter)).doc(
        "The elements for which it is true.",
        "filter([1, 2, 3], self % 2)",
        "[1,3]",
    ),
    Builtin::new("filter", &[LIST, NAME, CONDITION], Items, Body::Fold(Fold::Filter)).doc(
        "Likewise, with a name for the element.",
        "filter([1, 5, 9], 'n', n > 2)",
        "[5,9]",
    ),
    Builtin::new("map", &[LIST, ("e", Item)], Items, Body::Fold(Fold::Map)).doc(
        "The list of `e` for each element.",
        "map([loc(1, 2), loc(3, 4)], x + y)",
        "[3,7]",
    ),
    Builtin::new("map", &[LIST, NAME, ("e", Item)], Items, Body::Fold(Fold::Map)).doc(
        "Likewise, with a name for the element.",
        "map([loc(1, 2)], 'at', at.y * 2)",
        "[4]",
    ),
    Builtin::new("sort", &[LIST], Items, Body::Fold(Fold::SortWith)).doc(
        "Integers in rising order.",
        "sort([3, 1, 2])",
        "[1,2,3]",
    ),
    Builtin::new("sort", &[LIST, ("before", Bool)], Items, Body::Fold(Fold::SortWith)).doc(
        "`before` says that `a` goes before `b`. Ties keep their order.",
        "sort([3, 1, 2], a > b)",
        "[3,2,1]",
    ),
    Builtin::new(
        "loc",
        &[("x", Number), ("y", Number)],
        Item,
        Peek(|args, _| Ok(Object::Loc(args[0].number(), args[1].number()).into())),
    )
    .cost(8)
    .doc(
        "A place on a hex map, with the fields `x`, `y` and `valid` (neither is negative).",
        "loc(3, 4).y",
        "4",
    ),
    Builtin::new("distance", &[("a", Item), ("b", Item)], Item, Peek(distance)).doc(
        "The steps between two hexes, or null unless both are locations.",
        "distance(loc(0, 0), loc(3, 3))",
        "5",
    ),
    numeric!("rgb", |red, green, blue| rgb([red, green, blue])).doc(
        "A colour as one integer. Each channel is clamped to 0..99.",
        "rgb(100, 50, 0)",
        "995000",
    ),
    numeric!("transition", |v, x1, y1, x2, y2| transition(v, x1, y1, x2, y2)).cost(16).doc(
        "Maps `v` from the scale `x1` to `x2` onto `y1` to `y2`; 0 outside it.",
        "transition(10, 40, 0, 0, 100)",
        "75",
    ),
    Builtin::new(
        "color_transition",
        &[("v", Number), ("x1", Number), ("colour1", Number), ("x2", Number), ("colour2", Number)],
        Number,
        Peek(colour_transition),
    )
    .repeats(1)
    .cost(48)
    .doc(
        "The colour between the first two rising stops around `v`, or 0 if there are none.",
        "color_transition(5, 0, rgb(0, 0, 0), 10, rgb(40, 20, 0))",
        "201000",
    ),
    numeric!("wave", |n| (1000.0 * libm::sin(TAU * (libm::fmod(n, 1000.0) / 1000.0))).trunc())
        .cost(96)
        .doc("A sine wave with a period and a height of 1000.", "wave(125)", "707"),
];

fn set(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    match &args[0] {
        Datum::Text(name) => Ok(Object::Assignment(name.clone(), args[1].clone()).into()),
        other => Err(expected!("a name to set", other)),
    }
}

fn extreme(op: Arith, args: &[Datum]) -> Result<Datum, Cause> {
    let values = args.iter().flat_map(|arg| match arg {
        Datum::Number(_) => std::slice::from_ref(arg),
        _ => arg.list(),
    });
    let best = values.map(integer).reduce(|a, b| Ok(op.apply(a?, b?)));
    best.unwrap_or(Ok(0.0)).map(Datum::Number)
}

fn sum(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    args[0]
        .list()
        .iter()
        .try_fold(0.0, |total, item| checked(total + integer(item)?))
        .map(Datum::Number)
}

fn range(args: &[Datum], meter: &mut Meter) -> Result<Datum, Cause> {
    let count = args[0].number() as u32;
    meter.allow(count.into())?;
    Ok((0..count).map(|at| Datum::Number(at.into())).collect())
}

fn count(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    Ok(Datum::Number(args[0].list().iter().filter(|item| equal(item, &args[1])).count() as f64))
}

fn index(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let found = args[0].list().iter().position(|item| equal(item, &args[1]));
    Ok(Datum::Number(found.map_or(-1.0, |at| at as f64)))
}

fn remove(args: &[Datum], meter: &mut Meter) -> Result<Datum, Cause> {
    let others = if let Datum::List(others) = &args[1] { others } else { &args[1..] };
    meter.charge_each(others.len(), args[0].size().saturating_mul(4))?;
    Ok(args[0]
        .list()
        .iter()
        .filter(|item| !others.iter().any(|other| equal(item, other)))
        .cloned()
        .collect())
}

fn distance(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let Some((a, b)) = place(&args[0]).zip(place(&args[1])) else { return Ok(Datum::NULL) };
    checked(hex_steps(a, b)?).map(Datum::Number)
}

/// Maps `v` linearly from `x1..=x2` to `y1..=y2`, or returns 0 if `v` is outside that range. It
/// computes in `i128`, because the products are too large to be exact in an `f64`.
fn transition(v: f64, x1: f64, y1: f64, x2: f64, y2: f64) -> f64 {
    let [v, x1, y1, x2, y2] = [v, x1, y1, x2, y2].map(|number| i128::from(number as i32));
    let y = match v {
        _ if v < x1.min(x2) || v > x1.max(x2) => 0,
        _ if v == x1 => y1,
        _ => (y1 * (x2 - v) + y2 * (v - x1)) / (x2 - x1),
    };
    y as f64
}

/// Interpolates between the colours of the two stops around `args[0]`. If the last stop has no
/// colour after it, its position is also used as its colour, as in the original Silver Tree.
fn colour_transition(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let arg = |at: usize| args[at.min(args.len() - 1)].number();
    let v = arg(0);
    let around = (3..args.len()).step_by(2).find(|&at| arg(at - 2) <= v && v <= arg(at));
    Ok(Datum::Number(around.map_or(0.0, |at| {
        let channel = |colour: f64, unit: i32| f64::from(colour as i32 / unit % 100);
        rgb([10_000, 100, 1].map(|unit| {
            transition(
                v,
                arg(at - 2),
                channel(arg(at - 1), unit),
                arg(at),
                channel(arg(at + 1), unit),
            )
        }))
    })))
}
