//! Gathers the declarations of a game, so that any may refer to any other.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ecow::{EcoString, eco_format};
use ordain_syntax::ast::{self, Decl, Name};
use ordain_syntax::{Source, Span};

use super::Checker;
use super::define::{Definition, EffectSource, Form, FunctionSource, Lazy};
use crate::homes::{CALLABLES, RULES, TESTS, THINGS};
use crate::program::{Callable, Thing};
use crate::tree::{Extern, Rule};
use crate::{Enum, EnumId, KindId, Map, Override, Program, Type, lints};

/// Where each name of one namespace was declared.
#[derive(Default)]
pub(super) struct Declared(Map<EcoString, Span>);

impl<'a> Checker<'a> {
    pub(super) fn game(
        &mut self,
        decls: &'a [Decl],
        files: &[Source],
        overrides: Vec<Override>,
    ) -> Option<Program> {
        let syntax_is_sound = self.reporter.errors() == 0;
        let errors = self.reporter.errors();
        let stored = self.declare_types(decls);
        self.declare_callables(decls);
        let (modifiers, events) = (self.declare_modifiers(decls), self.declare_events(decls));
        self.trace_lines(&modifiers);
        stored.into_iter().for_each(|(field, written)| self.default_and_range(field, written));
        let triggers = self.declare_reactions(decls);
        self.settle_stacks(&modifiers);
        self.schema_is_sound = syntax_is_sound && self.reporter.errors() == errors;

        let effects: Vec<_> = (0..self.effects.len())
            .filter_map(|index| self.effect(index, Span::default()))
            .collect();
        let (mut setups, mut tests, mut titles, mut test_names) =
            (Vec::new(), Vec::new(), Map::default(), Declared::default());
        for decl in decls {
            match decl {
                Decl::Setup { span, body } => {
                    let title = self.unnamed_title("setup", *span, &mut titles);
                    setups.push(Arc::new(self.routine(
                        title,
                        &Name { text: "setup".into(), span: *span },
                        body,
                    )));
                }
                Decl::Test(test) if self.is_new_in(TESTS, &mut test_names, &test.name) => {
                    tests.push(self.test(test))
                }
                _ => {}
            }
        }
        let migrations = self.migrations(decls);
        let rules = self.rules(decls);
        let conditions: Vec<_> = modifiers
            .iter()
            .enumerate()
            .filter_map(|(at, written)| self.condition(at, written))
            .collect();
        let reactions: Vec<_> = triggers
            .into_iter()
            .map(|(trigger, written)| self.reaction(trigger, written, &mut titles))
            .collect();
        let events: Vec<_> =
            events.iter().enumerate().filter_map(|(at, written)| self.event(at, written)).collect();
        let functions: Vec<_> = (0..self.functions.len())
            .filter_map(|index| self.function(index, Span::default()))
            .collect();

        let program = Program {
            schema: self.schema.clone(),
            limits: self.limits,
            files: files.to_vec(),
            externs: self.externs.clone(),
            packages: self.packages.clone(),
            names: self.names.clone(),
            functions,
            effects,
            setups,
            migrations,
            rules,
            conditions,
            reactions,
            events,
            tests,
            overrides,
        };
        lints::run_on_game(&mut self.lint_context(), &program);
        if self.reporter.errors() > 0 {
            return None;
        }
        self.report_unused(decls, &program.overrides);
        Some(program)
    }

    /// Whether the name is new among those `declared`. A second declaration is reported.
    pub(super) fn is_new(&mut self, declared: &mut Declared, name: &Name) -> bool {
        self.is_new_key(declared, name.text.clone(), name)
    }

    /// As `is_new`, in a namespace where a name may be private to a mod.
    fn is_new_in(&mut self, namespace: &str, declared: &mut Declared, name: &Name) -> bool {
        self.is_new_key(declared, self.key(namespace, name), name)
    }

    fn is_new_key(&mut self, declared: &mut Declared, key: EcoString, name: &Name) -> bool {
        match declared.0.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert(name.span);
                true
            }
            Entry::Occupied(first) => {
                self.declared_twice(name, *first.get());
                false
            }
        }
    }

    pub(super) fn name_thing(&mut self, name: &Name, thing: Thing) {
        let key = self.key(THINGS, name);
        Arc::make_mut(&mut self.names).things.entry(key).or_insert(thing);
    }

    fn name_callable(&mut self, name: &Name, callable: Callable) {
        let key = self.key(CALLABLES, name);
        Arc::make_mut(&mut self.names).callables.entry(key).or_insert(callable);
    }

    pub(super) fn add_function(&mut self, source: FunctionSource<'a>) -> usize {
        self.define_later(Definition::Written(source))
    }

    pub(super) fn define_later(&mut self, definition: Definition<'a>) -> usize {
        self.functions.push(Lazy::Waiting(definition));
        self.functions.len() - 1
    }

    /// Builds the schema, and gives the stored fields, whose defaults must wait for the constants.
    fn declare_types(&mut self, decls: &'a [Decl]) -> Vec<(crate::FieldId, &'a ast::Field)> {
        let mut declared = Declared::default();
        let (mut kinds, mut globals) = (Vec::new(), Vec::new());
        self.add_kind("global".into());
        for decl in decls {
            match decl {
                Decl::Enum { name, members } if self.is_new_in(THINGS, &mut declared, name) => {
                    self.add_enum(name, members)
                }
                Decl::Kind(kind) if self.is_new_in(THINGS, &mut declared, &kind.name) => {
                    let id = self.add_kind(kind.name.text.clone());
                    Arc::make_mut(&mut self.schema)[id].was =
                        kind.was.iter().map(|name| name.text.clone()).collect();
                    self.name_thing(&kind.name, Thing::Kind(id));
                    kinds.push((id, kind));
                }
                Decl::Global(field) if self.is_new_in(THINGS, &mut declared, &field.name) => {
                    globals.push(field)
                }
                Decl::Const { name, ty, value } if self.is_new_in(THINGS, &mut declared, name) => {
                    let source = FunctionSource {
                        form: Form::Const,
                        name,
                        params: &[],
                        result: ty.as_ref(),
                        body: value,
                    };
                    let index = self.add_function(source);
                    self.name_thing(name, Thing::Const(index));
                }
                _ => {}
            }
        }
        for decl in decls {
            if let Decl::Broken(name) = decl {
                self.name_thing(name, Thing::Broken);
            }
        }
        let mut stored = Vec::new();
        for written in globals {
            let field = self.add_field(KindId::GLOBALS, written);
            self.name_thing(&written.name, Thing::Global(field));
            stored.push((field, written));
        }
        kinds.iter().for_each(|&(id, kind)| self.add_members(id, kind, &mut stored));
        self.break_parent_cycles(&kinds);
        stored
    }

    pub(super) fn add_kind(&mut self, name: EcoString) -> KindId {
        Arc::make_mut(&mut self.names).derived.push(Map::default());
        Arc::make_mut(&mut self.schema).add_kind(name)
    }

    fn add_enum(&mut self, name: &Name, members: &[ast::Member]) {
        let mut declared = Declared::default();
        let members: Vec<_> =
            members.iter().filter(|member| self.is_new(&mut declared, &member.name)).collect();
        if members.is_empty() {
            self.error(name.span, "bad-declaration", format!("`{}` has no members", name.text))
                .hint("list at least one between the braces");
        }
        self.name_thing(name, Thing::Enum(EnumId(self.schema.enums.len() as u32)));
        let names = members.iter().map(|member| member.name.text.clone()).collect();
        let mut added = Enum::new(name.text.clone(), names);
        for (member, at) in members.iter().zip(0..) {
            for earlier in &member.was {
                let heir = *added.by_earlier_name.entry(earlier.text.clone()).or_insert(at);
                if heir != at {
                    let message = format!("two members say that they were `{}`", earlier.text);
                    self.error(earlier.span, "duplicate-name", message)
                        .related(members[heir as usize].name.span, "this is the other")
                        .hint("keep one `was`, and tell the entities apart in a `migrate`");
                }
            }
        }
        Arc::make_mut(&mut self.schema).enums.push(added);
    }

    fn declare_callables(&mut self, decls: &'a [Decl]) {
        let mut declared = Declared::default();
        for decl in decls {
            let (name, callable) = match decl {
                Decl::Fn { name, params, result, body } => {
                    let source = FunctionSource {
                        form: Form::Fn,
                        name,
                        params,
                        result: result.as_ref(),
                        body,
                    };
                    (name, Callable::Fn(self.add_function(source)))
                }
                Decl::Extern { name, params, result } => {
                    self.enter_package(name.span);
                    let (index, params, result) =
                        (self.externs.len(), self.params(params), self.value_type(result));
                    self.externs.push(Arc::new(Extern {
                        index,
                        name: name.text.clone(),
                        span: name.span,
                        params,
                        result,
                    }));
                    (name, Callable::Extern(index))
                }
                Decl::Effect { name, params, body } => {
                    self.effects.push(Lazy::Waiting(EffectSource { name, params, body }));
                    (name, Callable::Effect(self.effects.len() - 1))
                }
                Decl::Broken(name) => {
                    self.name_callable(name, Callable::Broken);
                    continue;
                }
                _ => continue,
            };
            self.is_new_in(CALLABLES, &mut declared, name);
            self.name_callable(name, callable);
        }
    }

    fn rules(&mut self, decls: &[Decl]) -> Vec<Rule> {
        let written: Vec<_> = decls
            .iter()
            .filter_map(|decl| if let Decl::Rule(rule) = decl { Some(rule) } else { None })
            .collect();
        let mut declared = Declared::default();
        let mut rules = Vec::new();
        for rule in &written {
            self.is_new_in(RULES, &mut declared, &rule.name);
            self.enter_package(rule.name.span);
            let period = rule.period.as_ref().map_or(1, |period| self.period(period));
            // The title keys the draws, which two mods' rules of one name must not share.
            let title = eco_format!("rule `{}`", self.key(RULES, &rule.name));
            let effect = self.routine(title, &rule.name, &rule.body);
            rules.push(Some(Rule { period, effect: Arc::new(effect) }));
        }
        self.rule_order(&written).into_iter().filter_map(|index| rules[index].take()).collect()
    }

    fn period(&mut self, period: &ast::Expr) -> u64 {
        match self.fixed_value(period, &Type::Number, "a period").map(|ticks| ticks.number()) {
            Some(ticks) if ticks >= 1.0 && ticks.floor() == ticks => return ticks as u64,
            Some(_) => drop(
                self.error(
                    period.span,
                    "bad-declaration",
                    "a period is a whole number of ticks, from 1",
                )
                .hint("for example `every 12`"),
            ),
            None => {}
        }
        1
    }

    /// Fields, globals, kinds and effects are never reported, as the host may use them.
    /// Nor is what an overridden or disabled declaration may have used.
    fn report_unused(&mut self, decls: &[Decl], overrides: &[Override]) {
        let replacing = overrides
            .iter()
            .filter(|change| change.verb != "extends")
            .map(|change| change.package)
            .max();
        for decl in decls {
            let (what, name, used) = match decl {
                Decl::Const { name, .. } => ("constant", name, &self.used_things),
                Decl::Enum { name, .. } => ("enum", name, &self.used_things),
                Decl::Fn { name, .. } | Decl::Extern { name, .. } => {
                    ("function", name, &self.used_callables)
                }
                _ => continue,
            };
            if !used.contains(&name.text)
                && replacing.is_none_or(|last| self.package_at(name.span) >= last)
            {
                lints::unused(&mut self.lint_context(), what, &name.text, name.span);
            }
        }
    }
}
