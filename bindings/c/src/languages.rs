//! Texts in the player's language.

use ordain::{Record, Rules, Value, World};

use crate::builder::Builder;
use crate::error::{Status, give, guard};
use crate::gathering::both;
use crate::pointers::{Out, Text, needed};
use crate::value::CValue;

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_locale(builder: Option<&mut Builder>, language: Text, fluent: Text) {
    let args = both(language.get(), fluent.get());
    Builder::add(builder, args, |it, (language, fluent)| it.locale(language, fluent));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_set_language(world: Option<&mut World>, language: Text) -> Status {
    guard(|| needed!(world)?.set_language(language.get()?))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_translate(
    world: Option<&World>,
    name: Text,
    text: Out<CValue>,
) -> Status {
    give(text, || Ok(Value::from(needed!(world)?.translate(name.get()?)).into()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_languages(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    give(list, || Ok(Record::of(&Vec::from_iter(needed!(rules)?.languages())).into()))
}
