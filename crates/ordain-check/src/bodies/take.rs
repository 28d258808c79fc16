//! `can` and `take`, by which rules use actions.

use std::collections::BTreeSet;

use ecow::EcoString;
use ordain_syntax::Span;
use ordain_syntax::ast::{self, ExprKind as Ast, Name, Pick};

use super::BodyChecker;
use super::modifier::OPEN_A_SCOPE;
use crate::index::Space;
use crate::names::homes::ACTIONS;
use crate::names::{ActionName, Thing};
use crate::tree::{Dispatch, Expr, ExprKind, StmtKind};
use crate::{KindId, Type, build};

impl BodyChecker<'_> {
    fn action_named(&mut self, name: &Name) -> Option<ActionName> {
        self.session.index.note_name(Space::Actions, &name.text, name.span);
        let found = self.symbols.names.actions.get(&name.text).cloned();
        if found.is_none() && !matches!(self.symbols.declared(&name.text), Some(Thing::Broken)) {
            self.session
                .error(name.span, "unknown-action", format!("unknown action `{}`", name.text))
                .nearest(&name.text, self.symbols.names.actions.keys().map(EcoString::as_str))
                .or_hint(format!("declare it: `action {} on Kind {{ … }}`", name.text));
        }
        found.filter(|_| !self.symbols.is_withheld(self.session, ACTIONS, &name.text, name.span))
    }

    /// Checks `can(action(args))` or `can(action(args), entity)`.
    pub fn can(&mut self, args: &[ast::Expr], span: Span) -> Expr {
        let (name, args, entity) = match args {
            [ast::Expr { kind: Ast::Call(name, args), .. }, entity @ ..] if entity.len() < 2 => {
                (name.clone(), &args[..], entity)
            }
            [ast::Expr { kind: Ast::Name(text), span }, entity @ ..] if entity.len() < 2 => {
                (Name { text: text.clone(), span: *span }, &[][..], entity)
            }
            _ => {
                self.session
                    .error(span, "wrong-arguments", "`can` takes an action with its arguments")
                    .hint("write `can(name(args))` or `can(name(args), entity)`");
                return build::invalid(span);
            }
        };
        let Some(action) = self.action_named(&name) else { return self.skip_call(args, span) };
        let entity = match entity {
            [entity] => Some(self.expect(entity, &Type::Entity(action.kind))),
            _ => self.enclosing(action.kind, &name, "say whose: `can(name(args), link)`"),
        };
        let (Some(entity), Some(function)) = (entity, self.function(action.can, name.span)) else {
            return self.skip_call(args, span);
        };
        let args = self.arguments_after(Some(entity), &name, &function.header, args, span);
        self.build().node(ExprKind::Call(function, args), Type::Bool, span)
    }

    #[inline(never)]
    pub fn take(&mut self, name: &Name, args: &[ast::Expr], span: Span) -> Option<StmtKind> {
        let found = self.action_named(name).and_then(|action| {
            Some((
                self.enclosing(action.kind, name, OPEN_A_SCOPE)?,
                self.action(action.index, name.span)?,
            ))
        });
        let Some((entity, action)) = found else {
            self.skip_call(args, span);
            return None;
        };
        let args = self.arguments(name, &action.body.header.params[1..], true, args, span);
        let take = Dispatch::Take { action, rounded: Vec::new() };
        self.dispatch(take, std::iter::once(entity).chain(args).collect(), span)
    }

    #[inline(never)]
    pub fn take_one(&mut self, pick: Pick, among: &[Name], span: Span) -> Option<StmtKind> {
        let named: Vec<_> = among.iter().map(|name| self.action_named(name)).collect();
        let named: Vec<_> = named.into_iter().collect::<Option<_>>()?;
        let (kind, entity) = match among.first().zip(named.first()) {
            Some((name, first)) => (first.kind, self.enclosing(first.kind, name, OPEN_A_SCOPE)?),
            None if self.env.is_lost() => return None,
            None => self
                .innermost_entity()
                .map_or((KindId::GLOBALS, build::globals(span)), |(binding, kind)| {
                    (kind, binding.read(span))
                }),
        };
        let all = self.symbols.names.actions.values().filter(|action| action.kind == kind);
        let indexes: BTreeSet<_> = if among.is_empty() {
            all.map(|action| action.index).collect()
        } else {
            named.iter().map(|action| action.index).collect()
        };
        let actions: Vec<_> =
            indexes.into_iter().map(|index| self.action(index, span)).collect::<Option<_>>()?;
        let owner = if kind == KindId::GLOBALS {
            "the world".into()
        } else {
            format!("`{}`", self.symbols.schema[kind].name)
        };
        for name in among {
            let problem = match actions.iter().find(|action| action.name == name.text)? {
                action if action.kind != kind => format!("is not on {owner}, as the first is"),
                action if !action.is_enumerable() => "has a parameter with no `from`".into(),
                _ => continue,
            };
            self.session.error(
                name.span,
                "bad-call",
                format!("`{}` cannot be chosen here, as it {problem}", name.text),
            );
        }
        // An action that has an error may have been meant for this kind.
        if actions.is_empty()
            && !self.symbols.names.things.values().any(|thing| matches!(thing, Thing::Broken))
        {
            self.session
                .error(span, "unknown-action", format!("{owner} has no actions"))
                .hint("open a scope on a kind that has some");
        }
        let (actions, key) = (
            actions.into_iter().filter(|action| action.is_enumerable()).collect(),
            self.draw_key(span),
        );
        self.dispatch(Dispatch::Pick(pick, actions), vec![entity, key], span)
    }
}
