//! The hidden kinds and fields that hold the state of events.

use ecow::eco_format;
use ordain_syntax::ast::{self, Decl, Once};

use super::{Declarer, Definition};
use crate::names::{Thing, Unique};
use crate::{KindId, Purpose, Queue, Type};

impl<'a> Declarer<'a, '_> {
    pub fn declare_events(&mut self, decls: &'a [Decl]) {
        let mut declared = Unique::default();
        for decl in decls {
            let Decl::Event(written @ ast::Event { name, subject, .. }) = decl else { continue };
            self.symbols.enter_package(name.span);
            match subject
                .as_ref()
                .map_or(Some(KindId::GLOBALS), |subject| self.changing_kind(&subject.kind))
            {
                Some(kind) if self.symbols.is_new(self.session, &mut declared, name) => {
                    let (queue, eligible) = (
                        self.queue(written, kind),
                        self.define_later(Definition::Eligible(self.out.events.len(), written)),
                    );
                    self.symbols
                        .names_mut()
                        .events
                        .insert(name.text.clone(), (self.out.events.len(), eligible));
                    self.symbols.schema_mut().events.push(queue);
                    self.out.events.push(written);
                }
                _ => self.symbols.name_thing(name, Thing::Broken),
            }
        }
    }

    fn queue(&mut self, written: &ast::Event, kind: KindId) -> Queue {
        let title = eco_format!("event {}", written.name.text);
        let name = if kind == KindId::GLOBALS {
            title.clone()
        } else {
            eco_format!("{title} on {}", self.symbols.schema[kind].name)
        };
        let (pending, params) = self.add_records(name, kind, &written.params);
        if self.symbols.schema[kind].claimed.is_none() {
            let claimed = self.symbols.schema_mut().add_hidden(
                kind,
                "claimed by host",
                Type::Bool,
                Purpose::Hidden,
            );
            self.symbols.schema_mut()[kind].claimed = Some(claimed);
        }
        for &param in &params {
            self.symbols.schema_mut()[param].lapses = true;
        }
        let may_end_itself =
            written.filter.is_some() && !written.body.is_empty() && !written.options.is_empty();
        let owner = |once| if once == Once::PerEntity { kind } else { KindId::GLOBALS };
        Queue {
            name: written.name.text.clone(),
            due: self.symbols.schema_mut().add_hidden(
                pending,
                "due tick",
                Type::Number,
                Purpose::Hidden,
            ),
            waits: self.symbols.schema_mut().add_hidden(
                pending,
                "awaits choice",
                Type::Bool,
                Purpose::Hidden,
            ),
            outlives: may_end_itself.then(|| {
                self.symbols.schema_mut().add_hidden(
                    pending,
                    "outlives condition",
                    Type::Bool,
                    Purpose::Hidden,
                )
            }),
            happened: written.once.map(|once| {
                self.symbols.schema_mut().add_sparse(
                    owner(once),
                    title,
                    Type::Bool,
                    Purpose::Hidden,
                )
            }),
            kind,
            pending,
            params,
        }
    }
}
