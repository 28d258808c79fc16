//! Expressions over a world, their explanations and tooltips, and previews.

use std::ffi::c_void;

use ordain::{Query, Rules, Source, World};

use crate::error::{Status, give};
use crate::pointers::{Array, Out, Text, needed};
use crate::records::{give_deep_record, give_record};
use crate::value::{self, CValue};

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_query(
    rules: Option<&Rules>,
    text: Text,
    named: Array<CValue>,
    count: usize,
    query: Out<Box<Query>>,
) -> Status {
    give(query, || {
        let examples = value::named(named.get(count)?)?;
        let inputs = value::borrowed(&examples);
        needed!(rules)?.query_with(&Source::new("query", text.get()?), &inputs).map(Box::new)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_query_typed(
    rules: Option<&Rules>,
    text: Text,
    names: Array<Text>,
    types: Array<Text>,
    count: usize,
    query: Out<Box<Query>>,
) -> Status {
    give(query, || {
        let inputs = Vec::from_iter(names.texts(count)?.into_iter().zip(types.texts(count)?));
        needed!(rules)?.query_typed(Source::new("query", text.get()?), &inputs).map(Box::new)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_query_free(_: Option<Box<Query>>) {}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_eval(
    world: Option<&World>,
    query: Option<&Query>,
    inputs: Array<CValue>,
    count: usize,
    value: Out<CValue>,
) -> Status {
    give(value, || {
        let (world, query) = (needed!(world)?, needed!(query)?);
        value::with_list(inputs.get(count)?, |inputs| world.eval(query, inputs).map(CValue::from))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_roll(
    world: Option<&mut World>,
    query: Option<&Query>,
    inputs: Array<CValue>,
    count: usize,
    value: Out<CValue>,
) -> Status {
    give(value, || {
        let (world, query) = (needed!(world)?, needed!(query)?);
        value::with_list(inputs.get(count)?, |inputs| world.roll(query, inputs).map(CValue::from))
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_explain(
    world: Option<&World>,
    query: Option<&Query>,
    inputs: Array<CValue>,
    count: usize,
    tree: Out<CValue>,
) -> Status {
    give_deep_record(tree, || {
        let inputs = value::list(inputs.get(count)?)?;
        needed!(world)?.explain(needed!(query)?, &inputs)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_tooltip(
    world: Option<&World>,
    query: Option<&Query>,
    inputs: Array<CValue>,
    count: usize,
    tooltip: Out<CValue>,
) -> Status {
    give_record(tooltip, || {
        let inputs = value::list(inputs.get(count)?)?;
        needed!(world)?.tooltip(needed!(query)?, &inputs)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_preview(
    world: Option<&World>,
    action: Option<extern "C" fn(*mut c_void, &mut World) -> Status>,
    data: *mut c_void,
    preview: Out<CValue>,
) -> Status {
    give_record(preview, || {
        let action = needed!(action)?;
        let act =
            |clone: &mut World| action(data, clone).map_or(Ok(()), |it| Err(it.error.clone()));
        needed!(world)?.preview(act)
    })
}
