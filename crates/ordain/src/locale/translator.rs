//! Gives the variables of messages their values from a world.

use ordain_builtins::{Datum, NONE};
use ordain_check::{KEPT_LET, KindId, Type};
use ordain_exec::{Engine, Options, Phrase, Translator};
use ordain_world::State;

use super::Translation;
use super::catalog::Value;
use super::format::LONGEST_TEXT;
use super::number::Number;
use crate::choice::arguments;

impl Translator for Translation {
    fn text(
        &self,
        engine: &Engine,
        state: &State,
        event: usize,
        pending: u32,
        option: Option<&str>,
    ) -> Option<String> {
        let (schema, queue) = (state.schema(), &state.schema().events[event]);
        let lets = schema[queue.pending].all_fields().filter_map(|field| {
            let name = schema[field].name.strip_prefix(KEPT_LET)?;
            Some((name, state.get(field, pending)?, &schema[field].ty))
        });
        let entity = (queue.kind, arguments(state, queue, pending)[0].word());
        let (values, entities) = (&lets.collect::<Vec<_>>(), &[(queue.pending, pending), entity]);
        self.phrase(engine, state, Phrase { id: &queue.name, attribute: option, values, entities })
    }

    fn phrase(&self, engine: &Engine, state: &State, phrase: Phrase) -> Option<String> {
        Speaker { translation: self, engine, state, names_items: true }.say(phrase)
    }
}

#[derive(Clone, Copy)]
struct Speaker<'a> {
    translation: &'a Translation,
    engine: &'a Engine,
    state: &'a State,
    /// Whether a variable that is an item gives the item's message. Within that message it does
    /// not, as items may lead back to each other.
    names_items: bool,
}

impl Speaker<'_> {
    fn say(self, Phrase { id, attribute, values, entities }: Phrase) -> Option<String> {
        self.translation.format(id, attribute, &|name| {
            let given = values.iter().find(|(own, ..)| *own == name);
            let mut owners = entities.iter().chain(&[(KindId::GLOBALS, 0)]);
            let (value, ty) = given
                .map(|(_, value, ty)| (value.clone(), Type::clone(ty)))
                .or_else(|| owners.find_map(|&(kind, slot)| self.field(kind, slot, name)))
                .or_else(|| {
                    let &(kind, slot) = entities.last().filter(|_| name == "it")?;
                    Some((Datum::Word(slot), Type::Entity(kind)))
                })?;
            if let Datum::Number(number) = value {
                return Some(Value::Number(Number::new(number)?));
            }
            Some(Value::Text(self.item_title(&value, &ty).unwrap_or_else(|| {
                let mut text = String::new();
                self.state.show(&value, &ty, &mut text, LONGEST_TEXT);
                text
            })))
        })
    }

    fn field(self, kind: KindId, slot: u32, name: &str) -> Option<(Datum, Type)> {
        let Self { engine, state, .. } = self;
        let (schema, stored) = (state.schema(), state.schema()[kind].field(name));
        let computed = stored
            .and_then(|field| Some(&engine.program.functions[schema[field].stat?]))
            .or(engine.program.derived(kind, name));
        let Some(function) = computed else {
            return Some((state.get(stored?, slot)?, schema[stored?].ty.clone()));
        };
        let options = Options { threads: Some(1), ..Options::default() };
        let value = engine.setting(state, &options).derive(function, slot).ok()?;
        Some((value, function.body.ty.clone()))
    }

    fn item_title(self, value: &Datum, ty: &Type) -> Option<String> {
        let (kind, item) = (ty.kind().filter(|_| self.names_items)?, value.word());
        let declared = &self.state.schema()[kind];
        let items = &declared.content.as_ref().filter(|_| item != NONE)?.items;
        let id = &Phrase::item_id(&declared.name, items.members.get(item as usize)?);
        let phrase = Phrase { id, entities: &[(kind, item)], ..Phrase::default() };
        Self { names_items: false, ..self }.say(phrase)
    }
}
