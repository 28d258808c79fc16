//! The functions and effects that run for an entity which the engine supplies.

use std::rc::Rc;

use ecow::EcoString;
use ordain_syntax::ast::{self, Name};

use super::BodyChecker;
use super::env::{Env, Role};
use super::event_lets::EventLets;
use crate::build::Locals;
use crate::tree::{
    Effect, Expr, ExprKind, Function, Local, Scope, Selection, Source, Stmt, StmtKind,
};
use crate::{KindId, Type};

/// The entity and the parameters of a reaction, an event, an action or a function of an item.
#[derive(Clone)]
pub struct About<'s> {
    pub title: EcoString,
    pub name: &'s Name,
    pub kind: KindId,
    pub alias: Option<&'s Name>,
    pub params: Vec<(Name, Type)>,
    /// The decimal places of the parameters, if they are known to be exact.
    pub places: Option<u8>,
    pub event_lets: Option<Rc<EventLets>>,
    pub is_action: bool,
    pub is_event: bool,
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
            event_lets: self.event_lets.clone(),
            is_action: self.is_action,
            is_event: self.is_event,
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

impl BodyChecker<'_> {
    pub fn about_entity<'s>(
        &mut self,
        title: EcoString,
        name: &'s Name,
        kind: KindId,
        alias: Option<&'s Name>,
        params: &[ast::Param],
    ) -> About<'s> {
        let package = self.symbols.package;
        self.symbols.enter_package(name.span);
        let types = self.symbols.params(self.session, params);
        self.symbols.package = package;
        let params =
            params.iter().zip(types).map(|(param, (_, ty))| (param.name.clone(), ty)).collect();
        About {
            title,
            name,
            kind,
            alias,
            params,
            places: None,
            event_lets: None,
            is_action: false,
            is_event: false,
        }
    }

    /// Builds a function of the entity and the parameters. `env` is that of `about`, perhaps amended.
    pub fn function_about(
        &mut self,
        index: usize,
        about: &About,
        env: Env,
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> Function {
        self.within(env, about.name, |checker| {
            about.bind(&mut checker.env, Local(0));
            let body = body(checker);
            Function { index, header: checker.header(about.name, about.signature()), body }
        })
    }

    /// Checks the body of a reaction, event or option. The body is wrapped in a scope over the
    /// entity, so that it runs in batched passes and stops if the entity is destroyed.
    pub fn effect_about(
        &mut self,
        about: &About,
        filter: Option<&ast::Expr>,
        body: &[ast::Stmt],
    ) -> Effect {
        let (ty, span) = (Type::Entity(about.kind), about.name.span);
        self.within(about.env(), about.name, |checker| {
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
        })
    }
}
