//! Checks the bodies of declarations. A function or effect is checked when it is first used, as its
//! type and cost come from its body; that is also how recursion is found.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use super::BodyChecker;
use super::env::{Env, Role};
use super::methods::this_at;
use crate::build::{self, EventPayments, Locals};
use crate::declare::{
    Declarations, Definition, EffectForm, EffectSource, Form, FunctionSource, Super,
};
use crate::modifiers::Lines;
use crate::names::homes::{CALLABLES, TESTS};
use crate::tree::{Action, Effect, Expr, ExprKind, Extern, Function, Header, Local, Stmt, Test};
use crate::{Keyed, KindId, Map, Program, Type};

/// The functions and effects of a game, each checked when it is first needed.
#[derive(Default)]
pub struct Definitions<'a> {
    pub functions: Vec<Lazy<Definition<'a>, Function>>,
    pub effects: Vec<Lazy<EffectSource<'a>, Effect>>,
    pub actions: Vec<Lazy<&'a ast::Action, Action>>,
    pub externs: &'a [Arc<Extern>],
    /// What `super` means in each declaration. `None` for text from the host.
    pub supers: Option<&'a Map<Span, Super>>,
    /// The types of the `let`s of the event that is being checked.
    pub let_types: Map<EcoString, Type>,
    /// The keyed field whose values each of the event's `let`s holds, by the name of its hidden field.
    pub let_sources: Map<EcoString, Arc<Keyed>>,
    /// For each function that gives all the values of a keyed field, that field.
    pub keyed_sources: Map<usize, Arc<Keyed>>,
    /// The payments of the event that is being checked.
    pub event_payments: EventPayments,
    /// The stack of declarations that are being checked. Each is used by the one before it.
    in_progress: Vec<EcoString>,
    /// How many of the declarations in progress are lines of modifiers.
    pub open_lines: usize,
    /// The nesting depth of expressions and statements, summed over the declarations in progress.
    pub levels: usize,
}

impl<'a> Definitions<'a> {
    pub fn of_game(declarations: &'a Declarations<'a>, lines: &Lines<'a>) -> Self {
        Self {
            functions: declarations
                .functions
                .iter()
                .chain(&lines.functions)
                .copied()
                .map(Lazy::Waiting)
                .collect(),
            effects: declarations.effects.iter().copied().map(Lazy::Waiting).collect(),
            actions: declarations.actions.iter().copied().map(Lazy::Waiting).collect(),
            externs: &declarations.externs,
            supers: Some(&declarations.supers),
            ..Self::default()
        }
    }

    pub fn of_program(program: &'a Program) -> Self {
        Self {
            functions: program.functions.iter().cloned().map(Lazy::Done).collect(),
            effects: program.effects.iter().cloned().map(Lazy::Done).collect(),
            actions: program.actions.iter().cloned().map(Lazy::Done).collect(),
            externs: &program.externs,
            ..Self::default()
        }
    }
}

pub enum Lazy<S, T> {
    Waiting(S),
    /// The declaration is being checked, and has this index in `Definitions::in_progress`.
    Busy(usize),
    Done(Arc<T>),
}

impl BodyChecker<'_> {
    /// Returns function number `index`, and checks it on first use. Returns `None` after reporting,
    /// at `span`, that it is recursive or nested too deeply.
    pub fn function(&mut self, index: usize, span: Span) -> Option<Arc<Function>> {
        self.force(
            |checker| &mut checker.definitions.functions[index],
            span,
            |checker, definition| match definition {
                Definition::Written(source) => checker.define_function(index, source),
                Definition::Stat(field, name, params) => {
                    checker.define_stat(index, field, name, params)
                }
                Definition::Dispatcher(content, name) => {
                    checker.define_dispatcher(index, content, name)
                }
                Definition::Range(action, kind, param) => {
                    checker.define_range(index, action, kind, param)
                }
                Definition::Can(action, kind) => checker.define_can(index, action, kind),
                Definition::Standing(modifier, kind) => {
                    checker.define_standing(index, modifier, kind)
                }
                Definition::FirstHolder(line) => checker.define_first_holder(index, line),
                Definition::Bound(field, formula, is_upper) => {
                    checker.define_bound(index, field, formula, is_upper)
                }
                Definition::Line(line) => checker.define_line(index, line),
                Definition::Eligible(queue, event) => checker.define_eligible(index, queue, event),
            },
        )
    }

    pub fn effect(&mut self, index: usize, span: Span) -> Option<Arc<Effect>> {
        self.force(
            |checker| &mut checker.definitions.effects[index],
            span,
            |checker, source| checker.define_effect(index, source),
        )
    }

    pub fn action(&mut self, index: usize, span: Span) -> Option<Arc<Action>> {
        self.force(|checker| &mut checker.definitions.actions[index], span, Self::define_action)
    }

    /// Adds a function that no name refers to.
    pub fn add_function(&mut self, header: Header, body: Expr) -> Arc<Function> {
        let function = Arc::new(Function { index: self.definitions.functions.len(), header, body });
        self.definitions.functions.push(Lazy::Done(function.clone()));
        function
    }

    fn define_effect(
        &mut self,
        index: usize,
        EffectSource { form, name, params, body }: EffectSource,
    ) -> Effect {
        let title = eco_format!("effect `{}`", name.text);
        match form {
            EffectForm::Plain => self.within(Env { title, ..Env::default() }, name, |checker| {
                let params = checker.bind_params(params);
                let name = checker.symbols.name_for_host(CALLABLES, name);
                checker.finish_effect(index, &name, params, body)
            }),
            EffectForm::About(kind, alias) => {
                let about = self.about_entity(
                    eco_format!("the replaced `{}`", name.text),
                    name,
                    kind,
                    alias,
                    params,
                );
                Effect { index, ..self.effect_about(&about, None, body) }
            }
            EffectForm::Method(items) => {
                let this = this_at(name.span);
                let about = self.about_item(items, "effect", name, &this, params);
                self.within(about.env(), name, |checker| {
                    about.bind(&mut checker.env, Local(0));
                    checker.finish_effect(index, name, about.signature(), body)
                })
            }
            EffectForm::Dispatcher(content) => self.define_effect_dispatcher(index, content, name),
        }
    }

    fn force<S: Copy, T>(
        &mut self,
        slot: impl Fn(&mut Self) -> &mut Lazy<S, T>,
        span: Span,
        define: impl FnOnce(&mut Self, S) -> T,
    ) -> Option<Arc<T>> {
        let (depth, most) =
            (self.definitions.in_progress.len(), self.session.limits.depth() as usize);
        let is_too_deep = depth >= most || self.definitions.levels > most;
        match *slot(self) {
            Lazy::Done(ref done) => return Some(done.clone()),
            Lazy::Busy(first) => {
                let mut chain = self.definitions.in_progress[first..].to_vec();
                // A dispatcher has the name of the implementations that it calls.
                chain.dedup();
                let message =
                    format!("`{0}` is recursive: {1} uses {0}", chain[0], chain.join(" uses "));
                const OF_STAT: &str = "a stat cannot go into its own modifiers; read `base(stat)` there, or use `while`";
                const OF_CALL: &str =
                    "rules must always end; use `repeat`, a scope or an aggregate";
                let hint = if self.definitions.open_lines > 0 { OF_STAT } else { OF_CALL };
                self.session.error(span, "recursion", message).hint(hint);
            }
            Lazy::Waiting(_) if is_too_deep => self.build().too_deep(span),
            Lazy::Waiting(source) => {
                *slot(self) = Lazy::Busy(depth);
                let done = Arc::new(define(self, source));
                *slot(self) = Lazy::Done(done.clone());
                return Some(done);
            }
        }
        None
    }

    /// Runs `check` for the declaration `name` in the environment `env`, and then restores the
    /// environment and package of the declaration that was being checked.
    pub fn within<T>(&mut self, env: Env, name: &Name, check: impl FnOnce(&mut Self) -> T) -> T {
        let env = Env { declared: name.span, ..env };
        let (outer, package) = (std::mem::replace(&mut self.env, env), self.symbols.package);
        if name.span != Span::default() {
            self.symbols.enter_package(name.span);
        }
        self.definitions.in_progress.push(name.text.clone());
        self.session.memory.count_body(&mut self.session.reporter, name.span);
        let result = check(self);
        self.note_bindings(0);
        self.definitions.in_progress.pop();
        (self.env, self.symbols.package) = (outer, package);
        result
    }

    /// Runs `check` with no variables or entities in scope, and with random draws forbidden. `what`
    /// names the context in error messages.
    pub fn detached<T>(&mut self, what: &'static str, check: impl FnOnce(&mut Self) -> T) -> T {
        let name = Name { text: what.into(), span: Span::default() };
        self.within(Env { undrawable: Some(what), ..Env::default() }, &name, check)
    }

    pub fn bind_params(&mut self, written: &[ast::Param]) -> Vec<(EcoString, Type)> {
        let params = self.symbols.params(self.session, written);
        for (param, (_, ty)) in written.iter().zip(&params) {
            self.env.bind(Some(&param.name), ty.clone(), Role::Param);
        }
        self.env.key = Some(self.env.locals.fresh());
        params
    }

    pub fn header(&self, name: &Name, params: Vec<(EcoString, Type)>) -> Header {
        Header {
            title: self.env.title.clone(),
            name: name.text.clone(),
            file: self.session.reporter.source(name.span.file).clone(),
            span: name.span,
            params,
            locals: self.env.locals.count,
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
            Form::Method(items, original) => {
                return self.define_method(index, items, original, source);
            }
            Form::Title(content) => return self.define_item_title(index, content, source),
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
                let mut body =
                    match result.map(|ty| checker.symbols.value_type(checker.session, ty)) {
                        Some(ty) => checker.expect(body, &ty),
                        None => checker.maybe(body),
                    };
                let source = checker.keyed_source(&body, &|_| true);
                checker.definitions.keyed_sources.extend(source.map(|keyed| (index, keyed)));
                body = checker.build().named(body);
                match form {
                    Form::Const if body.cost.reads_world => {
                        checker
                            .session
                            .error(body.span, "not-constant", "a constant cannot read the world")
                            .hint(format!("write `fn {}() = …`", name.text));
                        body = build::invalid(body.span);
                    }
                    Form::Derived(kind) => body = checker.through_entity(kind, body),
                    _ => {}
                }
                Function { index, header: checker.header(name, params), body }
            },
        )
    }

    /// Wraps a derived field's `body` in a read of the entity's id, so that reading the field
    /// through a link that is `none` faults even if the formula reads no field.
    pub fn through_entity(&mut self, kind: KindId, body: Expr) -> Expr {
        let (ty, span) = (body.ty.clone(), body.span);
        let entity = Expr::new(ExprKind::Local(Local(0)), Type::Entity(kind), span);
        let id = self.build().node(ExprKind::Id(Box::new(entity)), Type::Number, span);
        let unread = self.env.locals.fresh();
        self.build().node(ExprKind::Let(vec![(unread, id)], Box::new(body)), ty, span)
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

    pub fn effect_of(
        &mut self,
        index: usize,
        name: &Name,
        params: Vec<(EcoString, Type)>,
        mut body: Vec<Stmt>,
    ) -> Effect {
        // An effect may be checked in the middle of an event that calls it, and must not see its payments.
        let mut event = EventPayments::default();
        if self.env.is_event {
            event = std::mem::take(&mut self.definitions.event_payments);
        }
        let mut fired = std::mem::take(&mut self.session.fired);
        let movements =
            self.build().round_payments(&mut body, params.len(), &mut event, &mut fired);
        self.session.fired = fired;
        if self.env.is_event {
            self.definitions.event_payments = event;
        }
        self.build().plan_stores(&mut body);
        let destroys = body.iter().any(Stmt::destroys);
        let header = self.header(name, params);
        Effect { index, header, body, depth: self.env.deepest, destroys, movements }
    }

    /// Checks the body of a rule, a setup or a migration.
    pub fn routine(&mut self, title: EcoString, name: &Name, body: &[ast::Stmt]) -> Effect {
        self.within(Env { title, ..Env::default() }, name, |checker| {
            checker.finish_effect(usize::MAX, name, Vec::new(), body)
        })
    }

    /// Returns a unique title for an unnamed declaration. The title seeds random draws, so it is
    /// numbered only among declarations with the same `head` in the same package.
    pub fn unnamed_title(
        &mut self,
        head: &str,
        span: Span,
        seen: &mut Map<EcoString, usize>,
    ) -> EcoString {
        self.symbols.enter_package(span);
        let title = match self
            .symbols
            .packages
            .get(self.symbols.package)
            .filter(|_| self.symbols.package > 0)
        {
            Some(package) => eco_format!("{head} of `{}`", package.name),
            None => head.into(),
        };
        match *seen.entry(title.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => title,
            count => eco_format!("{title} {count}"),
        }
    }

    pub fn test(&mut self, test: &ast::Test) -> Test {
        let env = Env {
            title: eco_format!("test \"{}\"", test.name.text),
            is_test: true,
            ..Env::default()
        };
        let effect = self.within(env, &test.name, |checker| {
            let name = checker.symbols.name_for_host(TESTS, &test.name);
            checker.finish_effect(usize::MAX, &name, Vec::new(), &test.body)
        });
        Test { with_data: test.with_data, effect: effect.into() }
    }

    pub fn script(&mut self, body: &[ast::Stmt], inputs: Vec<(EcoString, Type)>) -> Effect {
        let name = Name { text: "script".into(), span: Span::default() };
        let env = Env {
            title: "the script".into(),
            locals: Locals::after(inputs.len() as u32),
            ..Env::default()
        };
        self.within(env, &name, |checker| checker.finish_effect(usize::MAX, &name, inputs, body))
    }
}
