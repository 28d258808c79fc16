//! Values as text.

use ordain_builtins::{Datum, display_number};
use ordain_check::{KindId, Type};

use crate::State;

impl State {
    /// Appends a value to `out` as the template `"{value}"` would show it. Stops soon after `out`
    /// reaches `most` bytes.
    pub fn show(&self, value: &Datum, ty: &Type, out: &mut String, most: usize) {
        match ty {
            _ if let Datum::Number(number) = value => *out += &display_number(*number),
            _ if let Datum::Text(text) = value => *out += text,
            Type::Bool => *out += if value.word() == 1 { "true" } else { "false" },
            Type::Enum(id) => {
                *out += self.schema[*id].members.get(value.word() as usize).map_or("", |name| name)
            }
            Type::Entity(kind)
                if let Datum::Word(slot) = value
                    && self.is_alive(*kind, *slot) =>
            {
                match self.schema.label(*kind) {
                    Some(label) => self.show(
                        &self.get(label, *slot).unwrap_or_default(),
                        &self.schema[label].ty,
                        out,
                        most,
                    ),
                    None => *out += &self.ids(*kind)[*slot as usize].to_string(),
                }
            }
            Type::Record(_) => *out += "(object)",
            Type::Loc => {
                *out += "(";
                self.show(value, &Type::list(Type::Number), out, most);
                *out += ")";
            }
            Type::Maybe(inner) if let [found, ..] = value.list() => {
                self.show(found, inner, out, most)
            }
            Type::List(element) if let Datum::List(items) = value => {
                for (at, item) in items.iter().enumerate() {
                    if out.len() > most {
                        return;
                    }
                    *out += if at == 0 { "" } else { ", " };
                    self.show(item, element, out, most);
                }
            }
            Type::Number
            | Type::Text
            | Type::Mixed
            | Type::Any
            | Type::Entity(_)
            | Type::List(_)
            | Type::Maybe(_)
            | Type::None
            | Type::Nothing
            | Type::Error => *out += "none",
        }
    }

    /// An entity as a message names it: `Nation "France"`, or `Pop 12`.
    pub fn describe(&self, kind: KindId, slot: u32) -> String {
        let mut name = String::new();
        self.show(&Datum::Word(slot), &Type::Entity(kind), &mut name, usize::MAX);
        let quote = if self.schema.label(kind).is_some() { "\"" } else { "" };
        format!("{} {quote}{name}{quote}", self.schema[kind].name)
    }
}
