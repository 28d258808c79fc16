//! Functions of text. Positions and lengths count characters.

use super::Body::{self, General};
use super::Shape::{Bool, Item, Number, Text, Texts};
use super::{Builtin, Shape};
use crate::precision::round_to;
use crate::{Cause, Datum, Meter};

const TEXT: (&str, Shape) = ("text", Text);
const PART: (&str, Shape) = ("part", Text);

pub static ALL: [Builtin; 14] =
    [
        Builtin::new("text", &[("x", Item)], Text, Body::Show).doc(
            "Any value as text, the same as `\"{x}\"`.",
            "text([1.5, 2])",
            "\"1.5, 2\"",
        ),
        Builtin::new("number", &[TEXT], Number, General(number)).doc(
            "The number that the text spells. Anything else is a fault.",
            "number(\"2.5\")",
            "2.5",
        ),
        Builtin::new("fixed", &[("x", Number), ("places", Number)], Text, General(fixed))
            .cost(32)
            .doc("A number with exactly so many decimal places.", "fixed(2.5, 2)", "\"2.50\""),
        Builtin::new(
            "length",
            &[TEXT],
            Number,
            General(|args, _| Ok(Datum::Number(args[0].text().chars().count() as f64))),
        )
        .doc("How many characters it has.", "length(\"São\")", "3"),
        Builtin::new(
            "upper",
            &[TEXT],
            Text,
            General(|args, meter| recased(args, meter, str::to_uppercase)),
        )
        .doc("In capitals.", "upper(\"Lima\")", "\"LIMA\""),
        Builtin::new(
            "lower",
            &[TEXT],
            Text,
            General(|args, meter| recased(args, meter, str::to_lowercase)),
        )
        .doc("In small letters.", "lower(\"Lima\")", "\"lima\""),
        Builtin::new("trim", &[TEXT], Text, General(|args, _| Ok(args[0].text().trim().into())))
            .doc("Without the spaces at its ends.", "trim(\" a \")", "\"a\""),
        Builtin::new(
            "contains",
            &[TEXT, PART],
            Bool,
            General(|args, _| Ok(args[0].text().contains(args[1].text()).into())),
        )
        .doc("Whether `part` is in it.", "contains(\"Lima\", \"im\")", "true"),
        Builtin::new(
            "starts_with",
            &[TEXT, PART],
            Bool,
            General(|args, _| Ok(args[0].text().starts_with(args[1].text()).into())),
        )
        .doc("Whether it starts with `part`.", "starts_with(\"Lima\", \"Li\")", "true"),
        Builtin::new(
            "ends_with",
            &[TEXT, PART],
            Bool,
            General(|args, _| Ok(args[0].text().ends_with(args[1].text()).into())),
        )
        .doc("Whether it ends with `part`.", "ends_with(\"Lima\", \"Li\")", "false"),
        Builtin::new(
            "substring",
            &[TEXT, ("start", Number), ("length", Number)],
            Text,
            General(substring),
        )
        .doc(
            "Up to `length` characters from `start`, counting from 0.",
            "substring(\"Lima\", 1, 2)",
            "\"im\"",
        ),
        Builtin::new("replace", &[TEXT, PART, ("with", Text)], Text, General(replace)).doc(
            "Replaces every `part`.",
            "replace(\"a-b\", \"-\", \"+\")",
            "\"a+b\"",
        ),
        Builtin::new("split", &[TEXT, ("separator", Text)], Texts, General(split)).doc(
            "The pieces between the separators; with an empty separator, the characters.",
            "split(\"a,b\", \",\")",
            "[\"a\",\"b\"]",
        ),
        Builtin::new("join", &[("list", Texts), ("separator", Text)], Text, General(join)).doc(
            "The elements as text, with the separator between them.",
            "join(1..3, \"-\")",
            "\"1-2-3\"",
        ),
    ];

fn number(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let number = args[0].text().trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.map(Datum::Number).ok_or(Cause::BadArgument("the text is not a number"))
}

fn fixed(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let places = args[1].number();
    match round_to(args[0].number(), places) + 0.0 {
        rounded if rounded.is_finite() => {
            Ok(format!("{rounded:.*}", places as usize).as_str().into())
        }
        _ => Err(Cause::BadArgument("the places must be a whole number from -22 to 22")),
    }
}

fn recased(args: &[Datum], meter: &mut Meter, change: fn(&str) -> String) -> Result<Datum, Cause> {
    const STEPS_PER_BYTE: u64 = 8;
    meter.charge_each(args[0].text().len(), STEPS_PER_BYTE)?;
    Ok(change(args[0].text()).as_str().into())
}

fn substring(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    let (start, length) = (args[1].number() as usize, args[2].number() as usize);
    Ok(Datum::Text(args[0].text().chars().skip(start).take(length).collect()))
}

fn replace(args: &[Datum], meter: &mut Meter) -> Result<Datum, Cause> {
    let (text, part, with) = (args[0].text(), args[1].text(), args[2].text());
    if part.is_empty() {
        return Ok(args[0].clone());
    }
    let found = text.matches(part).count();
    meter.charge_each(found, Meter::ELEMENT)?;
    meter.allow(found as u64 * with.len() as u64)?;
    Ok(text.replace(part, with).as_str().into())
}

fn split(args: &[Datum], _: &mut Meter) -> Result<Datum, Cause> {
    Ok(match (args[0].text(), args[1].text()) {
        (text, "") => text.chars().map(|c| Datum::Text(c.into())).collect(),
        (text, separator) => text.split(separator).map(Datum::from).collect(),
    })
}

fn join(args: &[Datum], meter: &mut Meter) -> Result<Datum, Cause> {
    let (pieces, separator) = (args[0].list(), args[1].text());
    meter.allow(pieces.len().saturating_sub(1) as u64 * separator.len() as u64)?;
    Ok(pieces.iter().map(Datum::text).collect::<Vec<_>>().join(separator).as_str().into())
}
