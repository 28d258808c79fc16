//! Values as text.

use ordain_builtins::{Datum, display_number};
use ordain_check::{KindId, Type};

use crate::State;

impl State {
    /// Writes a value as `"{value}"` shows it, and stops soon after `out` has `most` bytes.
    pub fn show(&self, value: &Datum, ty: &Type, out: &mut String, most: usize) {
        match (ty, value) {
            (_, Datum::Number(number)) => *out += &display_number(*number),
            (_, Datum::Text(text)) => *out += text,
            (Type::Bool, _) => *out += if value.word() == 1 { "true" } else { "false" },
            (Type::Enum(id), _) => {
                *out += self.schema[*id].members.get(value.word() as usize).map_or("", |name| name)
            }
            (Type::Entity(kind), Datum::Word(slot)) if self.is_alive(*kind, *slot) => {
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
            (Type::Record(_), _) => *out += "(object)",
            (Type::Loc, _) => {
                *out += "(";
                self.show(value, &Type::list(Type::Number), out, most);
                *out += ")";
            }
            (Type::Maybe(inner), Datum::List(found)) if !found.is_empty() => {
                self.show(&found[0], inner, out, most)
            }
            (Type::List(element), Datum::List(items)) => {
                for (at, item) in items.iter().enumerate() {
                    if out.len() > most {
                        return;
                    }
                    *out += if at == 0 { "" } else { ", " };
                    self.show(item, element, out, most);
                }
            }
            _ => *out += "none",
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
