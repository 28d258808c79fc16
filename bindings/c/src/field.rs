//! Field handles, which are looked up by name once and then reused.

use ordain::{Diagnostic, Entity, Error, Field, FieldType, Kind, Rules, Value};

use crate::error::{Status, give};
use crate::pointers::{Out, Text, needed};

/// The type behind C's `ordain_field`. For each type that C can ask for, it holds a typed handle or
/// the error to report if the field is not of that type.
#[derive(Clone)]
pub struct CField {
    pub kind: Kind,
    pub any: Field<Value>,
    pub number: Result<Field<f64>, Error>,
    pub bool: Result<Field<bool>, Error>,
    pub member: Result<Field<u32>, Error>,
    pub link: Result<Field<Option<Entity>>, Error>,
}

/// Looks up a field as type `T`. It replaces the engine's error, which names a Rust type.
fn typed<T: FieldType>(
    rules: &Rules,
    kind: &str,
    name: &str,
    what: &str,
) -> Result<Field<T>, Error> {
    rules.field(kind, name).map_err(|_| {
        Diagnostic::error("type-mismatch", format!("`{kind}.{name}` does not hold {what}"))
            .with_hint("`ordain_world_get` and `ordain_world_fill` take a field of any type")
            .into()
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_field(
    rules: Option<&Rules>,
    kind: Text,
    name: Text,
    field: Out<Box<CField>>,
) -> Status {
    give(field, || {
        let (rules, kind, name) = (needed!(rules)?, kind.get()?, name.get()?);
        Ok(Box::new(CField {
            kind: rules.kind(kind)?,
            any: rules.field(kind, name)?,
            number: typed(rules, kind, name, "numbers"),
            bool: typed(rules, kind, name, "bools"),
            member: typed(rules, kind, name, "members of an enum"),
            link: typed(rules, kind, name, "links"),
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_field_base(stat: Option<&CField>, base: Out<Box<CField>>) -> Status {
    give(base, || {
        let stat = needed!(stat)?.clone();
        Ok(Box::new(CField { any: stat.any.base(), number: stat.number.map(Field::base), ..stat }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_field_free(_: Option<Box<CField>>) {}
