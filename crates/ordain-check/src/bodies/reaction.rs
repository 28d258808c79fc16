//! Checks reactions, and holds the code that they share with events. Both run statements for an
//! entity that the engine supplies.

use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::ast::{self, Name};

use super::BodyChecker;
use super::env::{Env, Role};
use crate::build::Locals;
use crate::tree::{
    Effect, Expr, ExprKind, Local, Reaction, Scope, Selection, Source, Stmt, StmtKind, Trigger,
};
use crate::{KindId, Map, Type};

/// The entity and the parameters of a reaction or an event.
pub struct About<'s> {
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

    /// Returns an environment with locals reserved for the entity, the parameters and the random
    /// key.
    pub fn env(&self) -> Env {
        let key = Local(self.params.len() as u32 + 1);
        Env {
            title: self.title.clone(),
            key: Some(key),
            locals: Locals::after(key.0 + 1),
            ..Env::default()
        }
    }

    /// Binds the entity and then the parameters, so that a parameter shadows a field of its name.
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

impl<'a> BodyChecker<'a> {
    pub fn reaction(
        &mut self,
        trigger: Trigger,
        written: &ast::Reaction,
        titles: &mut Map<EcoString, usize>,
    ) -> Reaction {
        let (kind, head, old) = match trigger {
            Trigger::Spawn(kind) => {
                (kind, format!("on spawn {}", self.symbols.schema[kind].name), None)
            }
            Trigger::Destroy(kind) => {
                (kind, format!("on destroy {}", self.symbols.schema[kind].name), None)
            }
            Trigger::Changed(field) => {
                let old = (
                    Name { text: "old".into(), span: written.span },
                    self.symbols.schema[field].ty.clone(),
                );
                (
                    self.symbols.schema[field].kind,
                    format!("on {} changed", self.symbols.schema.written_full_name(field)),
                    Some(old),
                )
            }
        };
        let keyed = if let Trigger::Changed(field) = trigger {
            self.symbols.schema[field].keyed.clone()
        } else {
            None
        };
        let key = written.key.clone().zip(keyed.map(|keyed| keyed.domain.clone()));
        let about = About {
            title: self.unnamed_title(&format!("`{head}`"), written.span, titles),
            name: &Name { text: head.into(), span: written.span },
            kind,
            alias: written.subject.as_ref().and_then(|subject| subject.name.as_ref()),
            params: old.into_iter().chain(key).collect(),
            places: match trigger {
                Trigger::Changed(field) => self.symbols.schema[field].constraint.places,
                Trigger::Spawn(_) | Trigger::Destroy(_) => None,
            },
        };
        Reaction {
            trigger,
            effect: self.effect_about(&about, written.filter.as_ref(), &written.body),
        }
    }

    /// Checks the body of a reaction, event or option. The body is wrapped in a scope over the
    /// entity, so that it runs in batched passes and stops if the entity is destroyed.
    pub fn effect_about(
        &mut self,
        about: &About,
        filter: Option<&ast::Expr>,
        body: &[ast::Stmt],
    ) -> Arc<Effect> {
        let (ty, span) = (Type::Entity(about.kind), about.name.span);
        Arc::new(self.within(about.env(), about.name, |checker| {
            let (index, element) = (checker.env.locals.fresh(), checker.env.locals.fresh());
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
