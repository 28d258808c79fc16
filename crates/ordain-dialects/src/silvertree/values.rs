//! Silver Tree's operators, and the run-time conversions that it needs as it has no static types.

use ecow::EcoString;
use ordain_builtins::Body::{General, Peek};
use ordain_builtins::Shape::{self, Bool, Item, Items, Number, Text};
use ordain_builtins::{Builtin, Cause, Datum, Meter, Object, format_number, numeric};

pub(super) const OUT_OF_RANGE: &str = "the result leaves the 32-bit range";
const ANY: (&str, Shape) = ("x", Item);

/// Truncates the result of an arithmetic operation, and faults if it is outside the 32-bit range.
pub static WHOLE: Builtin = numeric!("whole", |x| in_range(x.trunc())).fault(OUT_OF_RANGE);
/// Passes on a number from the host, and faults if it is not a 32-bit integer.
pub static GIVEN: Builtin =
    numeric!("given", |x| if x.trunc() == x { in_range(x) } else { f64::NAN })
        .fault("the host's number is no 32-bit integer");
pub static REMAINDER: Builtin =
    numeric!("%", |a, b| a - (a / b).trunc() * b).fault("division by zero");
pub static POWER: Builtin =
    numeric!("^", |a, b| in_range(libm::pow(a, b).trunc())).cost(32).fault(OUT_OF_RANGE);
pub static PLUS: Builtin = Builtin::new("+", &[ANY, ANY], Item, General(plus));
pub static EQUAL: Builtin =
    Builtin::new("=", &[ANY, ANY], Bool, General(|args, _| Ok(equal(&args[0], &args[1]).into())));
pub static IS_IN: Builtin = Builtin::new(
    "in",
    &[ANY, ("list", Items)],
    Bool,
    General(|args, _| Ok(args[1].list().iter().any(|item| equal(item, &args[0])).into())),
);

pub static AS_INTEGER: Builtin =
    Builtin::new("integer", &[ANY], Number, Peek(|args, _| integer(&args[0]).map(Datum::Number)));
pub static AS_TRUTH: Builtin = Builtin::new("truth", &[ANY], Bool, Peek(truth));
pub static AS_LIST: Builtin = Builtin::new("list", &[ANY], Items, Peek(list));
pub static AS_TEXT: Builtin = Builtin::new("text", &[ANY], Text, General(text));
/// Checks that the left operand of `.` is an object. It runs only if the operand is not a list.
pub static AS_OBJECT: Builtin = Builtin::new("object", &[ANY], Item, Peek(object));
pub static IS_LIST: Builtin = Builtin::new(
    "is list",
    &[ANY],
    Bool,
    Peek(|args, _| Ok(matches!(args[0], Datum::List(_)).into())),
);
pub static IS_OBJECT: Builtin = Builtin::new(
    "is object",
    &[ANY],
    Bool,
    Peek(|args, _| Ok(matches!(args[0], Datum::Object(_)).into())),
);
/// Returns the result of a search, given as a list of at most one element, or the second argument
/// if that list is empty.
pub static FOUND_OR: Builtin = Builtin::new(
    "found",
    &[("found", Items), ANY],
    Item,
    Peek(|args, _| Ok(args[0].list().first().unwrap_or(&args[1]).clone())),
);

/// Builds the fault for a value of the wrong type, such as "expected a list, found text".
macro_rules! expected {
    ($what:literal, $found:expr) => {
        Cause::BadArgument(match $found {
            Datum::Number(_) => concat!("expected ", $what, ", found an integer"),
            Datum::Word(_) => concat!("expected ", $what, ", found null"),
            Datum::Text(_) => concat!("expected ", $what, ", found text"),
            Datum::List(_) => concat!("expected ", $what, ", found a list"),
            Datum::Object(_) => concat!("expected ", $what, ", found an object"),
        })
    };
}
pub(super) use expected;

#[inline(always)]
pub(super) fn in_range(whole: f64) -> f64 {
    if (whole >= i32::MIN.into()) & (whole <= i32::MAX.into()) { whole } else { f64::NAN }
}

pub(super) fn checked(whole: f64) -> Result<f64, Cause> {
    Some(in_range(whole)).filter(|whole| whole.is_finite()).ok_or(Cause::BadArgument(OUT_OF_RANGE))
}

pub(super) fn integer(value: &Datum) -> Result<f64, Cause> {
    match value {
        Datum::Number(_) | Datum::Word(_) => Ok(value.number()),
        _ => Err(expected!("an integer", value)),
    }
}

pub(super) fn equal(a: &Datum, b: &Datum) -> bool {
    match (a, b) {
        (Datum::List(a), Datum::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b))
        }
        _ => std::mem::discriminant(a) == std::mem::discriminant(b) && a == b,
    }
}

fn plus(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    match args {
        [Datum::List(a), Datum::List(b)] => Ok(a.iter().chain(b).cloned().collect()),
        _ => checked(integer(&args[0])? + integer(&args[1])?).map(Datum::Number),
    }
}

fn truth(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    Ok(Datum::from(match &args[0] {
        Datum::Number(number) => *number != 0.0,
        Datum::Word(_) => false,
        Datum::Text(text) => !text.is_empty(),
        Datum::List(list) => !list.is_empty(),
        Datum::Object(_) => true,
    }))
}

fn list(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    match &args[0] {
        Datum::List(_) => Ok(args[0].clone()),
        Datum::Object(_) => Ok(args.iter().cloned().collect()),
        other => Err(expected!("a list", other)),
    }
}

fn object(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    match &args[0] {
        Datum::Object(_) => Ok(args[0].clone()),
        Datum::Number(_) => {
            Err(Cause::BadArgument("an integer has no fields, and this dialect has no fractions"))
        }
        other => Err(expected!("an object or a list before `.`", other)),
    }
}

fn text(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    fn write(value: &Datum, out: &mut EcoString) {
        match value {
            Datum::Number(_) | Datum::Word(_) => out.push_str(&format_number(value.number())),
            Datum::Text(text) => out.push_str(text),
            Datum::Object(_) => out.push_str("(object)"),
            Datum::List(items) => {
                for (at, item) in items.iter().enumerate() {
                    out.push_str(if at == 0 { "" } else { ", " });
                    write(item, out);
                }
            }
        }
    }
    let mut out = EcoString::new();
    write(&args[0], &mut out);
    Ok(Datum::Text(out))
}

/// The coordinates of a value, if it is a location.
pub(super) fn place(value: &Datum) -> Option<(f64, f64)> {
    let Datum::Object(object) = value else { return None };
    if let Object::Loc(x, y) = **object { Some((x, y)) } else { None }
}
