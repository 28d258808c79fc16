//! The functions and effects of items, stats with parameters, and `super`.
//!
//! Each function or effect of some content has a *dispatcher*, which runs the implementation of the
//! item that it is given.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use ordain_builtins::Datum;
use ordain_syntax::ast::{self, Name};
use ordain_syntax::{Span, quoted};

use super::BodyChecker;
use super::about::About;
use super::env::{Binding, Env, Role};
use crate::declare::{FunctionSource, Items, Super};
use crate::index::Space;
use crate::names::Callable;
use crate::tree::{
    Dispatch, Effect, Expr, ExprKind, Function, Header, Local, Stmt, StmtKind, Switch,
};
use crate::{KindId, Type, build};

/// A function or an effect that is about to be called, with the arguments that are not written.
pub struct Callee {
    pub callable: Callable,
    pub subject: Option<Expr>,
}

impl BodyChecker<'_> {
    /// The entity and the parameters of a function or an effect of items.
    pub fn about_item<'s>(
        &mut self,
        items: Items,
        word: &str,
        name: &'s Name,
        this: &'s Name,
        params: &[ast::Param],
    ) -> About<'s> {
        let schema = &self.symbols.schema;
        let mut title = eco_format!("{word} `{}` of {}", name.text, schema[items.content].name);
        if let (Some(item), Some(content)) = (items.only, &schema[items.content].content) {
            title = eco_format!("{title} {}", quoted(&content.items.members[item as usize]));
        }
        self.about_entity(title, name, items.content, Some(this), params)
    }

    /// `original` is the content's first declaration of the function, which fixes its result's type.
    pub fn define_method(
        &mut self,
        index: usize,
        items: Items,
        original: Option<usize>,
        source: FunctionSource,
    ) -> Function {
        let FunctionSource { name, params, result, body, .. } = source;
        let this = this_at(name.span);
        let about = self.about_item(items, "fn", name, &this, params);
        self.function_about(index, &about, about.env(), |checker| {
            let written =
                result.map(|ty| (checker.symbols.value_type(checker.session, ty), ty.span));
            let inherited = original
                .and_then(|original| checker.function(original, name.span))
                .map(|function| function.body.ty.clone());
            if let (Some((own, span)), Some(inherited)) = (&written, &inherited)
                && !own.fits(inherited)
            {
                checker.mismatch(&build::literal(Datum::default(), own.clone(), *span), inherited);
            }
            let body = match inherited.or(written.map(|(ty, _)| ty)) {
                Some(ty) => checker.expect(body, &ty),
                None => checker.expr(body),
            };
            checker.build().named(body)
        })
    }

    pub fn define_item_title(
        &mut self,
        index: usize,
        content: KindId,
        source: FunctionSource,
    ) -> Function {
        let this = this_at(source.body.span);
        let title = eco_format!("the title of `{}`", source.name.text);
        let about = self.about_entity(title, source.name, content, Some(&this), &[]);
        let env = Env { undrawable: Some("a title"), ..about.env() };
        self.function_about(index, &about, env, |checker| checker.expect(source.body, &Type::Text))
    }

    /// Returns the distinct implementations of a method, the default first, and each item's index
    /// among them.
    fn implementations(&self, content: KindId, name: &Name) -> (Vec<usize>, Vec<u32>) {
        let method = &self.symbols.names.methods[&(content, name.text.clone())];
        let mut indexes = vec![method.default];
        let arm_of = method.by_item.iter().map(|&index| {
            if index == method.default {
                return 0;
            }
            indexes.push(index);
            indexes.len() as u32 - 1
        });
        let arm_of = arm_of.collect();
        (indexes, arm_of)
    }

    pub fn define_dispatcher(&mut self, index: usize, content: KindId, name: &Name) -> Function {
        let ((indexes, arm_of), span) = (self.implementations(content, name), name.span);
        self.within(
            Env { title: eco_format!("fn `{}`", name.text), ..Env::default() },
            name,
            |checker| {
                let functions: Option<Vec<_>> =
                    indexes.iter().map(|&index| checker.function(index, span)).collect();
                let Some(functions) = functions else {
                    return Function {
                        index,
                        header: checker.header(name, Vec::new()),
                        body: build::invalid(span),
                    };
                };
                let (params, ty) =
                    (functions[0].header.params.clone(), functions[0].body.ty.clone());
                let args = checker.pass_on(
                    &params,
                    functions.iter().any(|function| function.header.draws),
                    span,
                );
                let arms = functions.into_iter().map(|function| {
                    let args = args[..params.len() + usize::from(function.header.draws)].to_vec();
                    checker.build().node(ExprKind::Call(function, args), ty.clone(), span)
                });
                let switch = Switch {
                    subject: args[0].clone(),
                    arms: arms.collect(),
                    arm_of,
                    arm_of_none: None,
                };
                Function {
                    index,
                    body: checker.build().switch(switch, ty, span),
                    header: checker.header(name, params),
                }
            },
        )
    }

    pub fn define_effect_dispatcher(
        &mut self,
        index: usize,
        content: KindId,
        name: &Name,
    ) -> Effect {
        let ((indexes, arm_of), span) = (self.implementations(content, name), name.span);
        self.within(
            Env { title: eco_format!("effect `{}`", name.text), ..Env::default() },
            name,
            |checker| {
                let effects: Option<Vec<_>> =
                    indexes.iter().map(|&index| checker.effect(index, span)).collect();
                let Some(effects) = effects else {
                    return checker.effect_of(index, name, Vec::new(), Vec::new());
                };
                let params = effects[0].header.params.clone();
                let args = checker.pass_on(
                    &params,
                    effects.iter().any(|effect| effect.header.draws),
                    span,
                );
                let body = checker
                    .dispatch(Dispatch::Item { arm_of, effects }, args, span)
                    .map(|kind| Stmt { kind, span });
                checker.effect_of(index, name, params, body.into_iter().collect())
            },
        )
    }

    /// Declares the parameters of a dispatcher, and returns reads of them and of its random key.
    fn pass_on(&mut self, params: &[(EcoString, Type)], draws: bool, span: Span) -> Vec<Expr> {
        let types = params.iter().map(|(_, ty)| ty.clone()).chain(draws.then_some(Type::Number));
        let args: Vec<_> =
            types.map(|ty| Expr::new(ExprKind::Local(self.env.locals.fresh()), ty, span)).collect();
        if draws {
            (self.env.key, self.env.draws) = (Some(Local(params.len() as u32)), 1);
        }
        args
    }

    /// Builds a statement that calls one of several effects. Returns `None` if that nests too deeply.
    pub fn dispatch(
        &mut self,
        dispatch: Dispatch,
        args: Vec<Expr>,
        span: Span,
    ) -> Option<StmtKind> {
        let depth = dispatch.effects().map(|effect| effect.depth).max().unwrap_or(0);
        self.descend(depth + 1, span).then(|| StmtKind::Dispatch(Arc::new(dispatch), args))
    }

    /// Resolves the `name` of a call that has no owner before it.
    pub fn callee(&mut self, name: &Name) -> Option<Callee> {
        let has_method = |&(_, kind): &(&Binding, KindId)| {
            self.symbols.names.methods.contains_key(&(kind, name.text.clone()))
        };
        let owner =
            self.env.entities().find(has_method).map(|(binding, _)| binding.read(name.span));
        if let Some(owner) = owner {
            return Some(self.method_of(owner, name));
        }
        self.session.index.note_name(Space::Callables, &name.text, name.span);
        match self.symbols.callable(&name.text) {
            None if name.text == "super" => Some(self.replaced(name)),
            callable => callable.map(|callable| Callee { callable, subject: None }),
        }
    }

    /// Resolves the `name` of `owner.name(…)`.
    pub fn method_of(&mut self, owner: Expr, name: &Name) -> Callee {
        let broken = Callee { callable: Callable::Broken, subject: None };
        if let Some(kind) = owner.ty.kind() {
            self.session.index.note_field(&self.symbols.schema[kind], &name.text, name.span);
        }
        let methods = &self.symbols.names.methods;
        let Some(method) = owner.ty.kind().and_then(|kind| methods.get(&(kind, name.text.clone())))
        else {
            if owner.ty != Type::Error {
                let message = format!(
                    "{} has no function `{}`",
                    owner.ty.describe(&self.symbols.schema),
                    name.text
                );
                let known = methods
                    .keys()
                    .filter(|(kind, _)| Some(*kind) == owner.ty.kind())
                    .map(|(_, name)| name.as_str());
                let hint = if owner
                    .ty
                    .kind()
                    .is_some_and(|kind| self.symbols.has_field(kind, &name.text))
                {
                    "it is a field: drop the brackets".into()
                } else if owner.ty.element().is_some()
                    && matches!(name.text.as_str(), "append" | "push" | "add" | "insert" | "remove")
                {
                    "add to a set or a list with `+=`, and remove from it with `-=`".into()
                } else {
                    format!(
                        "only items have functions of their own; call any other as `{}({}, …)`",
                        name.text,
                        self.session.reporter.text(owner.span)
                    )
                };
                self.session
                    .error(name.span, "unknown-function", message)
                    .nearest(&name.text, known)
                    .or_hint(hint);
            }
            return broken;
        };
        // A call for a named item skips the dispatcher, so one item may use another's function.
        let own = owner.literal().and_then(|item| method.by_item.get(item.word() as usize));
        let callable = match (method.callable, own) {
            (Callable::Fn(_), Some(&own)) => Callable::Fn(own),
            (Callable::Effect(_), Some(&own)) => Callable::Effect(own),
            (dispatcher, _) => dispatcher,
        };
        let is_dispatched = own.is_none() && matches!(callable, Callable::Effect(_));
        let subject = if is_dispatched { self.present(owner) } else { owner };
        Callee { callable, subject: Some(subject) }
    }

    /// Makes an item fault if it is none, so that the fault is at the call and not in the dispatcher.
    fn present(&mut self, item: Expr) -> Expr {
        let (local, unread, span) = (self.env.locals.fresh(), self.env.locals.fresh(), item.span);
        let (read, mut build) = (item.read_from(local), self.build());
        let id = build.node(ExprKind::Id(Box::new(read.clone())), Type::Number, span);
        let checked = build.after(vec![(unread, id)], read, span);
        build.after(vec![(local, item)], checked, span)
    }

    fn replaced(&mut self, name: &Name) -> Callee {
        let found = self.definitions.supers.and_then(|supers| supers.get(&self.env.declared));
        let Some(&Super { callable, has_subject }) = found else {
            self.session.error(name.span, "bad-call", "`super` is what this declaration replaces, but it replaces nothing that can be called")
                .hint("use it in an `override`, or in a function or an effect of an item");
            return Callee { callable: Callable::Broken, subject: None };
        };
        let outermost =
            self.env.bindings.first().filter(|binding| matches!(binding.role, Role::Entity(_)));
        let subject =
            outermost.map_or(build::globals(name.span), |binding| binding.read(name.span));
        Callee { callable, subject: has_subject.then_some(subject) }
    }

    /// Checks the written arguments of a call, and puts the callee's `subject` before them.
    pub fn arguments_after(
        &mut self,
        subject: Option<Expr>,
        name: &Name,
        header: &Header,
        args: &[ast::Expr],
        span: Span,
    ) -> Vec<Expr> {
        let Some(subject) = subject else {
            return self.arguments(name, &header.params, header.draws, args, span);
        };
        let Some(((_, ty), params)) = header.params.split_first() else {
            return vec![self.skip_call(args, span)];
        };
        let subject = self.coerce(subject, ty);
        std::iter::once(subject)
            .chain(self.arguments(name, params, header.draws, args, span))
            .collect()
    }
}

/// The name by which an item's functions, effects and modifiers know the item.
pub fn this_at(span: Span) -> Name {
    Name { text: "this".into(), span }
}
