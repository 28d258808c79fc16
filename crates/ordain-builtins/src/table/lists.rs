//! Functions of lists, and the list operators.

use super::Body::{General, Peek};
use super::Shape::{Bool, Item, Items, Lists, Number, Points};
use super::{Builtin, Shape};
use crate::decimal::exact_sum;
use crate::{Arith, Cause, Datum, Meter, NONE};

const LIST: (&str, Shape) = ("list", Items);

/// The indexing operator, `list[i]`.
pub static ELEMENT: Builtin = Builtin::new("[]", &[LIST, ("i", Number)], Item, Peek(element));

/// Where an element first stands in a list, or -1.
pub static POSITION: Builtin =
    Builtin::new("position", &[LIST, ("x", Item)], Number, General(index)).comparing_items();

/// The membership test `x in list`, by linear search.
pub static CONTAINS: Builtin = Builtin::new(
    "in",
    &[("x", Item), LIST],
    Bool,
    General(|args, _| Ok(args[1].list().iter().any(|x| are_equal(args, &args[0], x)).into())),
)
.comparing_items();

/// The membership test `x in list`, where the second argument is the list's [`hash_table`].
pub static CONTAINS_HASHED: Builtin = Builtin::new(
    "in",
    &[("x", Item), LIST],
    Bool,
    Peek(|args, _| {
        let table = args[1].list();
        Ok(matches!(table[probe(table, args[0].word())], Datum::Word(_)).into())
    }),
);

/// The number of elements in a list.
pub static LENGTH: Builtin = Builtin::new(
    "length",
    &[LIST],
    Number,
    Peek(|args, _| Ok(Datum::Number(args[0].list().len() as f64))),
);

/// Returns its list unchanged, or faults unless the list has `n` elements. It checks a list that
/// supplies a value for each key of a keyed field.
pub static OF_LENGTH: Builtin = Builtin::new(
    "of length",
    &[LIST, ("n", Number)],
    Items,
    Peek(|args, _| match args[0].list().len() as f64 == args[1].number() {
        true => Ok(args[0].clone()),
        false => Err(Cause::BadArgument("the list must have one value for each key of the field")),
    }),
);

/// List concatenation, `a + b`.
pub static JOIN_LISTS: Builtin = Builtin::new(
    "+",
    &[LIST, LIST],
    Items,
    General(|args, _| Ok(args.iter().flat_map(Datum::list).cloned().collect())),
);

/// The list `low..high`. `scale` is ten to the power of the decimal places of `low`, or 0 if they
/// are unknown.
pub static RANGE: Builtin = Builtin::new(
    "..",
    &[("low", Number), ("high", Number), ("scale", Number)],
    Items,
    General(range),
);

/// Unwraps a search's result, which is a list of zero or one elements. It faults if the list is
/// empty.
pub static FOUND: Builtin = Builtin::new(
    "found",
    &[LIST],
    Item,
    Peek(|args, _| args[0].list().first().cloned().ok_or(Cause::ReadThroughNone)),
);

/// Unwraps a search's result, which is a list of zero or one entities or members. It returns none if
/// the list is empty.
pub static FOUND_OR_NONE: Builtin = Builtin::new(
    "found",
    &[LIST],
    Item,
    Peek(|args, _| Ok(args[0].list().first().cloned().unwrap_or(Datum::Word(NONE)))),
);

/// Wraps an enum member or none as a search's result, which undoes [`FOUND_OR_NONE`].
pub static OPTIONAL: Builtin = Builtin::new(
    "found",
    &[("x", Item)],
    Items,
    Peek(|args, _| Ok(args[..1].iter().filter(|x| x.word() != NONE).cloned().collect())),
);

/// Does what [`OPTIONAL`] and then [`FOUND`] would, without the list.
pub static PRESENT: Builtin = Builtin::new(
    "found",
    &[("x", Item)],
    Item,
    Peek(|args, _| match args[0].word() {
        NONE => Err(Cause::ReadThroughNone),
        member => Ok(Datum::Word(member)),
    }),
);

/// Returns the first `n` elements of a list, which implements a `limit` clause.
pub static TAKE: Builtin = Builtin::new(
    "limit",
    &[LIST, ("n", Number)],
    Items,
    General(|args, _| Ok(args[0].list().iter().take(args[1].number() as usize).cloned().collect())),
);

pub static ALL: [Builtin; 8] = [
    Builtin::new("head", &[LIST], Item, Peek(head)).doc(
        "The first element. An empty list is a fault.",
        "head([4, 5])",
        "4",
    ),
    Builtin::new("element", &[LIST, ("i", Number)], Item, Peek(element)).doc(
        "The same as `list[i]`, counting from 0.",
        "element([4, 5], 1)",
        "5",
    ),
    Builtin::new("index", &[LIST, ("x", Item)], Number, General(index)).comparing_items().doc(
        "Where `x` first stands, or -1.",
        "index([3, 2, 1, 2], 2)",
        "1",
    ),
    Builtin::new(
        "remove",
        &[LIST, ("x", Item)],
        Items,
        General(|args, _| {
            Ok(args[0].list().iter().filter(|x| !are_equal(args, x, &args[1])).cloned().collect())
        }),
    )
    .comparing_items()
    .doc("The list without any `x`.", "remove([4, 5, 4], 4)", "[5]"),
    Builtin::new("remove", &[LIST, ("others", Items)], Items, General(remove_all))
        .comparing_items()
        .doc("The list without any element of `others`.", "remove([2, 7, 8], [2, 8])", "[7]"),
    Builtin::new(
        "reverse",
        &[LIST],
        Items,
        General(|args, _| Ok(args[0].list().iter().rev().cloned().collect())),
    )
    .doc("The list from its end to its start.", "reverse(1..3)", "[3,2,1]"),
    Builtin::new("flatten", &[("lists", Lists)], Items, General(|args, _| Ok(args[0].list().iter().flat_map(Datum::list).cloned().collect())))
        .doc("The elements of all the lists, in order.", "flatten([[1, 2], [], [3]])", "[1,2,3]"),
    Builtin::new("curve", &[("x", Number), ("points", Points)], Number, General(curve)).doc(
        "Straight lines between the points `[x, y]`, held at the ends. No point may lie left of the one before.",
        "curve(15, [[0, 0], [10, 5], [20, 6]])",
        "5.5",
    ),
];

pub fn head(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    args[0]
        .list()
        .first()
        .cloned()
        .ok_or(Cause::BadArgument("the list is empty, or the search found nothing"))
}

pub fn element(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let at = args[1].number();
    let found = args[0].list().get(at as usize).filter(|_| at >= 0.0 && at.floor() == at);
    found.cloned().ok_or(Cause::BadIndex(at.to_bits(), args[0].list().len()))
}

/// Whether `a` equals `b`: exactly if the last of `args` is true, and otherwise with tolerance.
fn are_equal(args: &[Datum], a: &Datum, b: &Datum) -> bool {
    if args[args.len() - 1].word() == 1 { a == b } else { a.is_near(b) }
}

fn index(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    Ok(Datum::Number(
        args[0]
            .list()
            .iter()
            .position(|x| are_equal(args, x, &args[1]))
            .map_or(-1.0, |at| at as f64),
    ))
}

fn remove_all(args: &[Datum], meter: &mut Meter) -> Result<Datum, Cause> {
    meter.charge_sort(args[0].list().len() + args[1].list().len())?;
    let mut others: Vec<_> = args[1].list().iter().collect();
    others.sort();
    let is_among_others = |x: &Datum| {
        let after = others.partition_point(|&other| other < x);
        others.iter().skip(after.saturating_sub(1)).take(2).any(|other| are_equal(args, x, other))
    };
    Ok(args[0].list().iter().filter(|x| !is_among_others(x)).cloned().collect())
}

fn range(args: &[Datum], meter: &mut Meter) -> Result<Datum, Cause> {
    let [low, high, scale] = [0, 1, 2].map(|at| args[at].number());
    let element = |steps: f64| if scale > 1.0 { exact_sum(low, steps, scale) } else { low + steps };
    // `high - low` may round to either side of a whole number, so test the neighbouring counts too.
    let guess = (high - low).floor();
    let last = [guess + 1.0, guess].into_iter().find(|&steps| element(steps) <= high);
    let count = (last.unwrap_or(guess - 1.0) + 1.0) as u64;
    meter.allow(count)?;
    Ok((0..count).map(|steps| Datum::Number(element(steps as f64))).collect())
}

/// Builds an open-addressing hash set of `Datum::Word`s, at most half full. A `Datum::Number` marks
/// a free entry.
pub fn hash_table(words: &[Datum]) -> Datum {
    let mut table = vec![Datum::Number(0.0); (2 * words.len() + 1).next_power_of_two()];
    for word in words {
        let entry = probe(&table, word.word());
        table[entry] = word.clone();
    }
    Datum::List(table.into())
}

/// Returns the index of the entry that holds `word`, or else of the free entry where it would go.
fn probe(table: &[Datum], word: u32) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut entry = (u64::from(word).wrapping_mul(GOLDEN_RATIO) >> 32) as usize % table.len();
    while matches!(table[entry], Datum::Word(held) if held != word) {
        entry = (entry + 1) % table.len();
    }
    entry
}

/// Converts a list to the `[x, y]` points of a curve, or returns a message that says why it is
/// invalid.
pub fn curve_points(points: &Datum) -> Result<Vec<[f64; 2]>, &'static str> {
    let pair = |point: &Datum| match point.list() {
        [x, y] => Ok([x.number(), y.number()]),
        _ => Err("each point of a curve is a pair `[x, y]`"),
    };
    let points = points.list().iter().map(pair).collect::<Result<Vec<_>, _>>()?;
    if points.is_empty() {
        return Err("a curve needs at least one point");
    }
    if !points.is_sorted_by(|a, b| a[0] <= b[0]) {
        return Err("the points of a curve go from left to right");
    }
    Ok(points)
}

/// Returns the curve's segment that starts at point `index`, as `[x, y, run, rise]`. The segment
/// after the last point is flat.
pub fn curve_segment(points: &[[f64; 2]], index: usize) -> [f64; 4] {
    let [x, y] = points[index];
    let next = points.get(index + 1).filter(|next| next[0] > x);
    next.map_or([x, y, 1.0, 0.0], |next| [x, y, next[0] - x, next[1] - y])
}

fn curve(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let (at, points) = (args[0].number(), curve_points(&args[1]).map_err(Cause::BadArgument)?);
    if at < points[0][0] {
        return Ok(Datum::Number(points[0][1]));
    }
    let [x, y, run, rise] =
        curve_segment(&points, points[1..].partition_point(|point| point[0] <= at));
    Arith::Add.checked(y, (at - x) * rise / run).map(Datum::Number)
}
