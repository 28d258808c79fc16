//! The `let`s among an event's statements, which its title and options may read.
//!
//! Each one that they read is kept in a hidden field of the pending event, so that it is saved with
//! a waiting choice.

use ecow::{EcoString, eco_format};
use ordain_syntax::ast::{self, Name};
use ordain_syntax::{Mentions, Span};

use super::BodyChecker;
use crate::index::Symbol;
use crate::tree::{Assign, Expr, ExprKind, Local, Stmt, StmtKind};
use crate::{Collection, Field, KEPT_LET, KindId, Map, Purpose, StorageClass, Type, build, lints};

/// What a part of an event knows of those `let`s.
#[derive(Clone)]
pub struct EventLets {
    /// The parameter that holds the pending event.
    pub record: Local,
    pub pending: KindId,
    /// The `let`s that the title or an option may mean, by name.
    pub candidates: Map<EcoString, Span>,
    /// Their types. The map is empty until the statements have been checked.
    pub types: Map<EcoString, Type>,
}

impl EventLets {
    /// Returns `None` if neither the title nor an option mentions the name of any `let`.
    pub fn of(written: &ast::Event, pending: KindId) -> Option<Self> {
        let mut mentions = Mentions::of(&written.title);
        written.options.iter().for_each(|option| mentions.option(option));
        let names = written.body.iter().filter_map(|stmt| {
            if let ast::StmtKind::Let { name, .. } = &stmt.kind { Some(name) } else { None }
        });
        let candidates: Map<_, _> = names
            .filter(|name| mentions.contains(&name.text))
            .map(|name| (name.text.clone(), name.span))
            .collect();
        let record = Local(written.params.len() as u32 + 1);
        (!candidates.is_empty()).then(|| Self {
            record,
            pending,
            candidates,
            types: Map::default(),
        })
    }

    fn read_record(&self, span: Span) -> Expr {
        Expr::new(ExprKind::Local(self.record), Type::Entity(self.pending), span)
    }
}

fn field_name(name: &str) -> EcoString {
    eco_format!("{KEPT_LET}{name}")
}

impl BodyChecker<'_> {
    /// Follows up a `let` that has just been checked. If it is one that an event keeps, returns the
    /// statement that stores it.
    pub fn keep_event_let(&mut self, name: &Name) -> Option<Stmt> {
        let lets = self
            .env
            .event_lets
            .clone()
            .filter(|lets| lets.candidates.get(&name.text) == Some(&name.span))?;
        let binding = self.env.bindings.last_mut()?;
        let Some(field) = self.symbols.schema[lets.pending].field(&field_name(&name.text)) else {
            self.definitions.let_types.insert(name.text.clone(), binding.ty.clone());
            let source = self.env.keyed_sources.get(&binding.local).cloned();
            self.definitions.let_sources.extend(source.map(|it| (field_name(&name.text), it)));
            return None;
        };
        binding.used = true;
        let assign = Assign::new(lets.read_record(name.span), field, None, binding.read(name.span));
        Some(Stmt { kind: StmtKind::Assign(assign), span: name.span })
    }

    pub fn is_event_let(&self, name: &str) -> bool {
        self.env.event_lets.as_ref().is_some_and(|lets| lets.types.contains_key(name))
    }

    /// Reads a `let` of the event from its title or an option. Returns `None` if it has no such `let`.
    pub fn event_let(&mut self, name: &str, span: Span) -> Option<Expr> {
        let lets = self.env.event_lets.clone()?;
        let (ty, declared) = (lets.types.get(name)?, lets.candidates[name]);
        self.session.index.note_use(name, span, || Symbol::Local(declared));
        if *ty == Type::Error {
            return Some(build::invalid(span));
        }
        let is_list = ty.storage_class() == Some(StorageClass::List);
        let element = if is_list { ty.element()? } else { ty };
        if element.storage_class().is_none_or(|class| class == StorageClass::List) {
            let message = format!("`{name}` is saved with the event, but no field could hold it");
            self.session
                .error(span, "type-mismatch", message)
                .related(declared, "it is named here")
                .hint("keep a number, a bool, text, a member, an entity, or a list of those");
            return Some(build::invalid(span));
        }
        let field =
            self.symbols.schema[lets.pending].field(&field_name(name)).unwrap_or_else(|| {
                let field = Field::new(field_name(name), lets.pending, ty.clone(), Purpose::Hidden);
                self.symbols.schema_mut().add_field(Field {
                    lapses: true,
                    collection: is_list.then_some(Collection::List),
                    ..field
                })
            });
        Some(self.build().read(lets.read_record(span), field, span))
    }

    /// Warns if a name that resolves to a field or a declaration is also a `let` of the event.
    pub fn note_hidden_event_let(&mut self, name: &str, span: Span) {
        let Some(lets) = self.env.event_lets.as_ref().filter(|lets| lets.types.contains_key(name))
        else {
            return;
        };
        lints::hidden_let(
            &mut self.session.lint_context(&self.symbols.schema),
            name,
            span,
            lets.candidates[name],
        );
    }
}
