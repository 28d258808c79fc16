//! Encodes values of mixed type, so that they compare correctly and decode to what they were.
//!
//! Each value becomes a list that starts with a number for its type. A missing field is the empty
//! list.

use ordain_builtins::Datum;

use super::{Entity, Value};

pub fn missing() -> Datum {
    Datum::List(Default::default())
}

pub fn pack(value: &Value, depth: u32) -> Result<Datum, String> {
    let inner = |value| pack(value, super::deeper(depth)?);
    let (sort, parts): (u8, Vec<Datum>) = match value {
        Value::None => (0, Vec::new()),
        Value::Number(number) => (1, vec![Datum::Number(*number)]),
        Value::Bool(truth) => (2, vec![(*truth).into()]),
        Value::Text(text) => (3, vec![text.as_str().into()]),
        Value::Entity(entity) => (4, vec![Datum::Word(entity.tag), Datum::Word(entity.id)]),
        Value::List(items) => (5, items.iter().map(inner).collect::<Result<_, _>>()?),
        Value::Object(parts) => {
            let parts = parts.iter().map(|(name, part)| Ok([name.as_str().into(), inner(part)?]));
            (6, parts.collect::<Result<Vec<_>, String>>()?.concat())
        }
    };
    Ok([Datum::Number(sort.into())].into_iter().chain(parts).collect())
}

pub fn unpack(packed: &Datum) -> Option<Value> {
    let (sort, parts) = packed.list().split_first()?;
    Some(match (sort.number() as u8, parts) {
        (1, [number]) => number.number().into(),
        (2, [truth]) => (truth.word() == 1).into(),
        (3, [text]) => text.text().into(),
        (4, [tag, id]) => Entity { tag: tag.word(), id: id.word() }.into(),
        (5, items) => Value::List(items.iter().filter_map(unpack).collect()),
        (6, parts) => Value::Object(
            parts
                .chunks(2)
                .filter_map(|pair| Some((pair[0].text().into(), unpack(pair.get(1)?)?)))
                .collect(),
        ),
        _ => Value::None,
    })
}
