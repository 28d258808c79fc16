//! Claiming and making the choices of events, and setting the language of their texts.

use ordain::{Record, Rules, Value, World};

use crate::entities::entity_or_world;
use crate::error::{Status, give, guard};
use crate::pointers::{Out, Text, needed};
use crate::records::give_deep_record;
use crate::value::CValue;

#[unsafe(no_mangle)]
extern "C" fn ordain_world_claim(
    world: Option<&mut World>,
    entity: u64,
    is_claimed: bool,
) -> Status {
    guard(|| needed!(world)?.claim(entity_or_world(entity), is_claimed))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_choices(world: Option<&World>, list: Out<CValue>) -> Status {
    give_deep_record(list, || Ok(needed!(world)?.choices()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_choose(
    world: Option<&mut World>,
    event: Text,
    id: u64,
    option: Text,
) -> Status {
    guard(|| needed!(world)?.choose(event.get()?, id, option.get()?))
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
