//! Checks the bodies of declarations. A function or effect is checked when it is first used, as its
//! type and cost come from its body; that is also how recursion is found.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use ordain_builtins::Datum;
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use super::Checker;
use super::env::{Env, Role};
use crate::homes::{CALLABLES, TESTS};
use crate::tree::{Effect, Expr, ExprKind, Function, Header, Stmt, Test};
use crate::{FieldId, KindId, Map, Type};

pub(super) enum Lazy<S, T> {
    Waiting(S),
    /// Its place among the declarations in progress.
    Busy(usize),
    Done(Arc<T>),
}

#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    Written(FunctionSource<'a>),
    Stat(FieldId, &'a Name),
    /// What one line of a modifier gives to a stat.
    Line(usize),
    /// Whether an entity is eligible for the event at this place in the schema.
    Eligible(usize, &'a ast::Event),
}

#[derive(Clone, Copy)]
pub(super) struct FunctionSource<'a> {
    pub form: Form,
    pub name: &'a Name,
    pub params: &'a [ast::Param],
    pub result: Option<&'a ast::Type>,
    pub body: &'a ast::Expr,
}

/// How a function is declared.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Const,
    Fn,
    Derived(KindId),
}

#[derive(Clone, Copy)]
pub(super) struct EffectSource<'a> {
    pub name: &'a Name,
    pub params: &'a [ast::Param],
    pub body: &'a [ast::Stmt],
}

impl Checker<'_> {
    /// The function that is used at `span`; none after a mistake.
    pub(super) fn function(&mut self, index: usize, span: Span) -> Option<Arc<Function>> {
        self.force(
            |checker| &mut checker.functions[index],
            span,
            |checker, definition| match definition {
                Definition::Written(source) => checker.define_function(index, source),
                Definition::Stat(field, name) => checker.define_stat(index, field, name),
                Definition::Line(line) => checker.define_line(index, line),
                Definition::Eligible(queue, event) => checker.define_eligible(index, queue, event),
            },
        )
    }

    pub(super) fn effect(&mut self, index: usize, span: Span) -> Option<Arc<Effect>> {
        self.force(
            |checker| &mut checker.effects[index],
            span,
            |checker, EffectSource { name, params, body }| {
                let title = eco_format!("effect `{}`", name.text);
                checker.within(Env { title, ..Env::default() }, name, |checker| {
                    let params = checker.bind_params(params);
                    let name = checker.name_for_host(CALLABLES, name);
                    checker.finish_effect(index, &name, params, body)
                })
            },
        )
    }

    fn force<S: Copy, T>(
        &mut self,
        slot: impl Fn(&mut Self) -> &mut Lazy<S, T>,
        span: Span,
        define: impl FnOnce(&mut Self, S) -> T,
    ) -> Option<Arc<T>> {
        let (depth, most) = (self.in_progress.len(), self.limits.depth() as usize);
        let is_too_deep = depth >= most || self.levels > most;
        match *slot(self) {
            Lazy::Done(ref done) => return Some(done.clone()),
            Lazy::Busy(first) => {
                let chain = &self.in_progress[first..];
                let message =
                    format!("`{0}` is recursive: {1} uses {0}", chain[0], chain.join(" uses "));
                const OF_STAT: &str = "a stat cannot go into its own modifiers; read `base(stat)` there, or use `while`";
                const OF_CALL: &str =
                    "rules must always end; use `repeat`, a scope or an aggregate";
                let hint = if self.lines.are_being_checked > 0 { OF_STAT } else { OF_CALL };
                self.error(span, "recursion", message).hint(hint);
            }
            Lazy::Waiting(_) if is_too_deep => self.too_deep(span),
            Lazy::Waiting(source) => {
                *slot(self) = Lazy::Busy(depth);
                let done = Arc::new(define(self, source));
                *slot(self) = Lazy::Done(done.clone());
                return Some(done);
            }
        }
        None
    }

    /// Checks a declaration's body, away from whatever was being checked.
    pub(super) fn within<T>(
        &mut self,
        env: Env,
        name: &Name,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (outer, package) = (std::mem::replace(&mut self.env, env), self.package);
        if name.span != Span::default() {
            self.enter_package(name.span);
        }
        self.in_progress.push(name.text.clone());
        self.count_body(name.span);
        let result = check(self);
        self.note_bindings(0);
        self.in_progress.pop();
        (self.env, self.package) = (outer, package);
        result
    }

    /// Checks a part of a declaration in which nothing is in scope.
    pub(super) fn detached<T>(
        &mut self,
        what: &'static str,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let name = Name { text: what.into(), span: Span::default() };
        self.within(Env { undrawable: Some(what), ..Env::default() }, &name, check)
    }

    /// A value that must be known before any world exists.
    pub(super) fn fixed_value(
        &mut self,
        value: &ast::Expr,
        ty: &Type,
        what: &'static str,
    ) -> Option<Datum> {
        let errors = self.reporter.errors();
        let checked = self.detached(what, |checker| checker.expect(value, ty));
        let is_sound =
            self.reporter.errors() == errors && checked.ty != Type::Error && *ty != Type::Error;
        if is_sound && checked.literal().is_none() {
            let mut report =
                self.error(value.span, "not-constant", format!("{what} must be a fixed value"));
            report.hint("use literals, constants and arithmetic that does not fault");
            if what == "a default" {
                report.hint(
                    "set anything else in `setup`; a derived field has no type: `name = formula`",
                );
            }
        }
        checked.literal().cloned().filter(|_| is_sound)
    }

    pub(super) fn bind_params(&mut self, written: &[ast::Param]) -> Vec<(EcoString, Type)> {
        let params = self.params(written);
        for (param, (_, ty)) in written.iter().zip(&params) {
            self.env.bind(Some(&param.name), ty.clone(), Role::Param);
        }
        self.env.key = Some(self.env.fresh());
        params
    }

    pub(super) fn header(&self, name: &Name, params: Vec<(EcoString, Type)>) -> Header {
        Header {
            title: self.env.title.clone(),
            name: name.text.clone(),
            file: self.reporter.source(name.span.file).clone(),
            span: name.span,
            params,
            locals: self.env.locals,
            draws: self.env.key.is_some() && self.env.draws > 0,
            line: None,
        }
    }

    fn define_function(&mut self, index: usize, source: FunctionSource) -> Function {
        let FunctionSource { form, name, params, result, body } = source;
        let undrawable = match form {
            Form::Const => Some("a constant"),
            Form::Derived(_) => Some("a derived field"),
            Form::Fn => None,
        };
        self.within(
            Env { title: eco_format!("fn `{}`", name.text), undrawable, ..Env::default() },
            name,
            |checker| {
                let mut params = match form {
                    Form::Derived(kind) => vec![("it".into(), Type::Entity(kind))],
                    _ => checker.bind_params(params),
                };
                if let (Form::Derived(_), Some((_, ty))) = (form, params.first_mut()) {
                    checker.env.bind(None, ty.clone(), Role::Entity(None));
                }
                let mut body = match result.map(|ty| checker.value_type(ty)) {
                    Some(ty) => checker.expect(body, &ty),
                    None => checker.maybe(body),
                };
                body = checker.named(body);
                match form {
                    Form::Const if body.cost.reads_world => {
                        checker
                            .error(body.span, "not-constant", "a constant cannot read the world")
                            .hint(format!("write `fn {}() = …`", name.text));
                        body = Self::invalid(body.span);
                    }
                    Form::Derived(kind) => body = checker.through_entity(kind, body),
                    _ => {}
                }
                Function { index, header: checker.header(name, params), body }
            },
        )
    }

    /// Makes reading a derived field through none a fault, even if its formula reads no field.
    fn through_entity(&mut self, kind: KindId, body: Expr) -> Expr {
        let (ty, span) = (body.ty.clone(), body.span);
        let entity = Expr::new(ExprKind::Local(crate::tree::Local(0)), Type::Entity(kind), span);
        let id = self.node(ExprKind::Id(Box::new(entity)), Type::Number, span);
        let unread = self.env.fresh();
        self.node(ExprKind::Let(vec![(unread, id)], Box::new(body)), ty, span)
    }

    fn finish_effect(
        &mut self,
        index: usize,
        name: &Name,
        params: Vec<(EcoString, Type)>,
        body: &[ast::Stmt],
    ) -> Effect {
        let body = self.block(body);
        self.effect_of(index, name, params, body)
    }

    pub(super) fn effect_of(
        &mut self,
        index: usize,
        name: &Name,
        params: Vec<(EcoString, Type)>,
        mut body: Vec<Stmt>,
    ) -> Effect {
        let movements = self.round_payments(&mut body, params.len());
        self.plan_stores(&mut body);
        let destroys = body.iter().any(Stmt::destroys);
        let header = self.header(name, params);
        Effect { index, header, body, depth: self.env.deepest, destroys, movements }
    }

    /// The body of a rule, a setup or a script.
    pub(super) fn routine(&mut self, title: EcoString, name: &Name, body: &[ast::Stmt]) -> Effect {
        self.within(Env { title, ..Env::default() }, name, |checker| {
            checker.finish_effect(usize::MAX, name, Vec::new(), body)
        })
    }

    /// The title of a declaration that has no name. It keys its draws, so it counts only its likes in
    /// its own package.
    pub(super) fn unnamed_title(
        &mut self,
        head: &str,
        span: Span,
        seen: &mut Map<EcoString, usize>,
    ) -> EcoString {
        self.enter_package(span);
        let title = match self.packages.get(self.package).filter(|_| self.package > 0) {
            Some(package) => eco_format!("{head} of `{}`", package.name),
            None => head.into(),
        };
        match *seen.entry(title.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => title,
            count => eco_format!("{title} {count}"),
        }
    }

    pub(super) fn test(&mut self, test: &ast::Test) -> Test {
        let env = Env {
            title: eco_format!("test \"{}\"", test.name.text),
            is_test: true,
            ..Env::default()
        };
        let effect = self.within(env, &test.name, |checker| {
            let name = checker.name_for_host(TESTS, &test.name);
            checker.finish_effect(usize::MAX, &name, Vec::new(), &test.body)
        });
        Test { with_data: test.with_data, effect: effect.into() }
    }

    pub(super) fn script(&mut self, body: &[ast::Stmt], inputs: Vec<(EcoString, Type)>) -> Effect {
        let name = Name { text: "script".into(), span: Span::default() };
        let env = Env { title: "the script".into(), locals: inputs.len() as u32, ..Env::default() };
        self.within(env, &name, |checker| checker.finish_effect(usize::MAX, &name, inputs, body))
    }
}
