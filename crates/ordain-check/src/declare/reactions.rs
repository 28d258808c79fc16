//! Resolves each reaction's trigger, and marks the fields that trigger reactions as watched.

use ecow::eco_format;
use ordain_builtins::Datum;
use ordain_syntax::ast::{self, Name};

use super::Declarer;
use crate::index::Wanted;
use crate::names::Thing;
use crate::tree::Trigger;
use crate::{Field, FieldId, KindId, LAST_READING, Purpose, Type, UNREAD};

impl<'a> Declarer<'a, '_> {
    pub fn declare_reaction(&mut self, written: &'a ast::Reaction) {
        if let Some(trigger) = self.trigger(written) {
            self.out.reactions.push((trigger, written));
        }
    }

    fn trigger(&mut self, written: &ast::Reaction) -> Option<Trigger> {
        self.symbols.enter_package(written.span);
        let kind = match &written.subject {
            Some(subject) => self.changing_kind(&subject.kind)?,
            None => KindId::GLOBALS,
        };
        Some(match &written.trigger {
            ast::Trigger::Spawn => Trigger::Spawn(kind),
            ast::Trigger::Destroy => Trigger::Destroy(kind),
            ast::Trigger::Changed(name) => {
                let field = self.watched(kind, name)?;
                if let Some(key) =
                    written.key.as_ref().filter(|_| self.symbols.schema[field].keyed.is_none())
                {
                    let message = format!("`{}` is no keyed field", name.text);
                    self.session
                        .error(key.span, "bad-declaration", message)
                        .hint("remove the brackets");
                    return None;
                }
                self.symbols.schema.columns_of(field).for_each(|column| self.watch(column));
                Trigger::Changed(field)
            }
        })
    }

    fn watch(&mut self, field: FieldId) {
        let Field { kind, stat, last_read, ref name, .. } = self.symbols.schema[field];
        let name = eco_format!("{LAST_READING}{name}");
        let schema = self.symbols.schema_mut();
        schema[field].is_watched = true;
        if stat.is_some() && last_read.is_none() {
            let hidden = Field::new(name, kind, Type::Number, Purpose::Hidden);
            let hidden = schema.add_field(Field { default: Datum::Number(UNREAD), ..hidden });
            schema[field].last_read = Some(hidden);
        }
    }

    fn watched(&mut self, kind: KindId, name: &Name) -> Option<FieldId> {
        match kind {
            KindId::GLOBALS => self.session.index.note_thing(Wanted::Global, &name.text, name.span),
            _ => self.session.index.note_stored_field(&self.symbols.schema[kind], name),
        }
        match (kind, self.symbols.declared(&name.text)) {
            (KindId::GLOBALS, Some(Thing::Global(field))) => return Some(field),
            (KindId::GLOBALS, Some(Thing::Broken)) => {}
            (KindId::GLOBALS, _) => {
                self.session
                    .error(name.span, "unknown-name", format!("there is no global `{}`", name.text))
                    .nearest(&name.text, self.symbols.schema.written_names(kind))
                    .or_hint("for a field, write `on Kind.field changed`");
            }
            _ if let Some(field) = self.symbols.stored_field(kind, &name.text) => {
                return Some(field);
            }
            _ if self.symbols.has_field(kind, &name.text) => {
                self.session
                    .error(
                        name.span,
                        "bad-declaration",
                        format!("`{}` is never stored, so no statement changes it", name.text),
                    )
                    .hint("react to the fields that it is computed from");
            }
            _ => self.symbols.unknown_field(self.session, kind, name),
        }
        None
    }
}
