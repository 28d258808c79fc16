//! Reactions, and what they share with events: statements about an entity that the engine gives.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use ordain_builtins::Datum;
use ordain_syntax::ast::{self, Decl, Name};

use super::Checker;
use super::env::{Env, Role};
use crate::index::Wanted;
use crate::program::Thing;
use crate::tree::{
    Effect, Expr, ExprKind, Local, Reaction, Scope, Selection, Source, Stmt, StmtKind, Trigger,
};
use crate::{Field, FieldId, KindId, LAST_READING, Map, Purpose, Type, UNREAD};

/// The entity and the parameters of a reaction or an event.
pub(super) struct About<'s> {
    pub title: EcoString,
    pub name: &'s Name,
    pub kind: KindId,
    pub alias: Option<&'s Name>,
    pub params: Vec<(Name, Type)>,
    /// The decimal places of the parameters, if they are known to be exact.
    pub places: Option<u8>,
}

impl About<'_> {
    pub fn signature(&self) -> Vec<(EcoString, Type)> {
        let params = self.params.iter().map(|(name, ty)| (name.text.clone(), ty.clone()));
        [("it".into(), Type::Entity(self.kind))].into_iter().chain(params).collect()
    }

    /// With locals set aside for the entity, the parameters and the random key.
    pub fn env(&self) -> Env {
        let key = Local(self.params.len() as u32 + 1);
        Env { title: self.title.clone(), key: Some(key), locals: key.0 + 1, ..Env::default() }
    }

    /// The parameters come after the entity, so that they hide its fields.
    pub fn bind(&self, env: &mut Env, entity: Local) {
        if self.kind != KindId::GLOBALS {
            env.bind_as(entity, self.alias, Type::Entity(self.kind), Role::Entity(None));
        }
        for (local, (name, ty)) in (1..).map(Local).zip(&self.params) {
            env.bind_as(local, Some(name), ty.clone(), Role::Param);
            env.set_places(self.places);
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare_reactions(
        &mut self,
        decls: &'a [Decl],
    ) -> Vec<(Trigger, &'a ast::Reaction)> {
        let written = decls.iter().filter_map(|decl| {
            if let Decl::Reaction(reaction) = decl { Some(reaction) } else { None }
        });
        written.filter_map(|written| Some((self.trigger(written)?, written))).collect()
    }

    fn trigger(&mut self, written: &ast::Reaction) -> Option<Trigger> {
        self.enter_package(written.span);
        let kind = match &written.subject {
            Some(subject) => self.declared_kind(&subject.kind.text, subject.kind.span)?,
            None => KindId::GLOBALS,
        };
        Some(match &written.trigger {
            ast::Trigger::Spawn => Trigger::Spawn(kind),
            ast::Trigger::Destroy => Trigger::Destroy(kind),
            ast::Trigger::Changed(name) => {
                let field = self.watched(kind, name)?;
                self.watch(field);
                Trigger::Changed(field)
            }
        })
    }

    fn watch(&mut self, field: FieldId) {
        let Field { kind, stat, last_read, ref name, .. } = self.schema[field];
        let name = eco_format!("{LAST_READING}{name}");
        let schema = Arc::make_mut(&mut self.schema);
        schema[field].is_watched = true;
        if stat.is_some() && last_read.is_none() {
            let hidden = Field::new(name, kind, Type::Number, Purpose::Hidden);
            let hidden = schema.add_field(Field { default: Datum::Number(UNREAD), ..hidden });
            schema[field].last_read = Some(hidden);
        }
    }

    fn watched(&mut self, kind: KindId, name: &Name) -> Option<FieldId> {
        match kind {
            KindId::GLOBALS => self.note_thing(Wanted::Global, &name.text, name.span),
            _ => self.note_stored_field(kind, name),
        }
        match (kind, self.declared(&name.text)) {
            (KindId::GLOBALS, Some(Thing::Global(field))) => return Some(field),
            (KindId::GLOBALS, Some(Thing::Broken)) => {}
            (KindId::GLOBALS, _) => {
                self.reporter
                    .error(name.span, "unknown-name", format!("there is no global `{}`", name.text))
                    .nearest(&name.text, self.schema.field_names(kind))
                    .or_hint("for a field, write `on Kind.field changed`");
            }
            _ if let Some(field) = self.stored_field(kind, &name.text) => return Some(field),
            _ if self.has_field(kind, &name.text) => {
                self.error(
                    name.span,
                    "bad-declaration",
                    format!("`{}` is never stored, so no statement changes it", name.text),
                )
                .hint("react to the fields that it is computed from");
            }
            _ => drop(self.unknown_field(kind, name)),
        }
        None
    }

    pub(super) fn reaction(
        &mut self,
        trigger: Trigger,
        written: &ast::Reaction,
        titles: &mut Map<EcoString, usize>,
    ) -> Reaction {
        let (kind, head, old) = match trigger {
            Trigger::Spawn(kind) => (kind, format!("on spawn {}", self.schema[kind].name), None),
            Trigger::Destroy(kind) => {
                (kind, format!("on destroy {}", self.schema[kind].name), None)
            }
            Trigger::Changed(field) => {
                let old = (
                    Name { text: "old".into(), span: written.span },
                    self.schema[field].ty.clone(),
                );
                (
                    self.schema[field].kind,
                    format!("on {} changed", self.schema.full_name(field)),
                    Some(old),
                )
            }
        };
        let about = About {
            title: self.unnamed_title(&format!("`{head}`"), written.span, titles),
            name: &Name { text: head.into(), span: written.span },
            kind,
            alias: written.subject.as_ref().and_then(|subject| subject.name.as_ref()),
            params: old.into_iter().collect(),
            places: match trigger {
                Trigger::Changed(field) => self.schema[field].constraint.places,
                Trigger::Spawn(_) | Trigger::Destroy(_) => None,
            },
        };
        Reaction {
            trigger,
            effect: self.effect_about(&about, written.filter.as_ref(), &written.body),
        }
    }

    /// The body is a scope on the entity, so that it runs in passes and ends if that is destroyed.
    pub(super) fn effect_about(
        &mut self,
        about: &About,
        filter: Option<&ast::Expr>,
        body: &[ast::Stmt],
    ) -> Arc<Effect> {
        let (ty, span) = (Type::Entity(about.kind), about.name.span);
        Arc::new(self.within(about.env(), about.name, |checker| {
            let (index, element) = (checker.env.fresh(), checker.env.fresh());
            about.bind(&mut checker.env, element);
            let (filter, body) =
                (filter.map(|filter| checker.expect(filter, &Type::Bool)), checker.block(body));
            let body = match (about.kind, filter) {
                (KindId::GLOBALS, None) => body,
                (KindId::GLOBALS, Some(filter)) => vec![Stmt {
                    kind: StmtKind::If { arms: vec![(filter, body)], otherwise: Vec::new() },
                    span,
                }],
                (_, filter) => {
                    let source =
                        Source::Link(Expr::new(ExprKind::Local(Local(0)), ty.clone(), span));
                    vec![Scope::plain(Selection { element, ty, index, source, filter }, body, span)]
                }
            };
            checker.effect_of(usize::MAX, about.name, about.signature(), body)
        }))
    }
}
