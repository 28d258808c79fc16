//! The fourth pass: checks formulas and statements, and makes the typed tree.

mod about;
mod action;
mod bounds;
mod constants;
mod definitions;
mod env;
mod event;
mod event_lets;
mod event_roll;
mod expr;
mod formula;
mod index;
mod item_values;
mod items;
mod methods;
mod migration;
mod modifier;
mod reaction;
mod stats;
mod stmt;
mod take;

pub use formula::{FormulaChecker, OpenElement};

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use self::definitions::Definitions;
use self::env::Env;
use crate::build::Builder;
use crate::declare::Declarations;
use crate::modifiers::Lines;
use crate::names::Symbols;
use crate::names::homes::RULES;
use crate::session::Session;
use crate::tree::{Effect, Rule};
use crate::{HostInputs, Map, Override, Program};

pub struct BodyChecker<'a> {
    pub session: &'a mut Session,
    symbols: &'a mut Symbols,
    definitions: Definitions<'a>,
    lines: &'a Lines<'a>,
    /// The host's inputs when checking a formula or script from the host, and `None` for a game.
    host: Option<&'a HostInputs>,
    /// What is in scope in the declaration that is being checked.
    env: Env,
}

impl<'a> BodyChecker<'a> {
    pub fn of_game(
        session: &'a mut Session,
        symbols: &'a mut Symbols,
        declarations: &'a Declarations<'a>,
        lines: &'a Lines<'a>,
    ) -> Self {
        let definitions = Definitions::of_game(declarations, lines);
        Self { session, symbols, definitions, lines, host: None, env: Env::default() }
    }

    /// Creates a checker for a host's formula or script, which may use the checked `program`.
    pub fn beside(
        session: &'a mut Session,
        symbols: &'a mut Symbols,
        program: &'a Program,
        lines: &'a Lines<'a>,
        host: &'a HostInputs,
    ) -> Self {
        let definitions = Definitions::of_program(program);
        Self { session, symbols, definitions, lines, host: Some(host), env: Env::default() }
    }

    fn build(&mut self) -> Builder<'_> {
        Builder {
            most_depth: self.session.limits.depth(),
            is_decimal: self.host.is_none_or(|host| host.conventions.is_decimal),
            reporter: &mut self.session.reporter,
            schema: &self.symbols.schema,
            locals: &mut self.env.locals,
        }
    }

    /// Checks every body of a game. The rules are in the order in which they are written.
    pub fn program(&mut self, declarations: &Declarations, overrides: Vec<Override>) -> Program {
        let mut titles = Map::default();
        for index in 0..self.definitions.effects.len() {
            self.effect(index, Span::default());
        }
        let actions = (0..declarations.actions.len())
            .filter_map(|index| self.action(index, Span::default()))
            .collect();
        let labels = self.labels(declarations);
        let setups = declarations.setups.iter();
        let setups = setups.map(|&(span, body)| self.setup(span, body, &mut titles)).collect();
        let tests = declarations.tests.iter().map(|test| self.test(test)).collect();
        let migrations = self.migrations(&declarations.migrations);
        let rules = declarations.rules.iter().map(|rule| self.rule(rule)).collect();
        let modifiers = declarations.modifiers.iter().enumerate();
        let conditions =
            modifiers.filter_map(|(at, written)| self.condition(at, written)).collect();
        let reactions = declarations.reactions.iter();
        let reactions = reactions
            .map(|&(trigger, written)| self.reaction(trigger, written, &mut titles))
            .collect();
        let events = declarations.events.iter().enumerate();
        let events = events.filter_map(|(at, written)| self.event(at, written)).collect();
        // Events and actions add functions and effects, so those are collected last.
        let effects = 0..self.definitions.effects.len();
        let effects = effects.filter_map(|index| self.effect(index, Span::default())).collect();
        // So does a stat, so the list may grow meanwhile.
        let (mut functions, mut index) = (Vec::new(), 0);
        while index < self.definitions.functions.len() {
            functions.extend(self.function(index, Span::default()));
            index += 1;
        }
        let bounds = self.bounds(declarations);
        Program {
            schema: self.symbols.schema.clone(),
            limits: self.session.limits,
            files: self.session.reporter.sources().to_vec(),
            externs: self.definitions.externs.to_vec(),
            packages: self.symbols.packages.clone(),
            names: self.symbols.names.clone(),
            declared_effects: declarations.declared_effects,
            functions,
            effects,
            actions,
            labels,
            reasons: self.session.usage.reasons.clone(),
            setups,
            migrations,
            rules,
            conditions,
            reactions,
            events,
            tests,
            bounds,
            overrides,
        }
    }

    fn setup(
        &mut self,
        span: Span,
        body: &[ast::Stmt],
        titles: &mut Map<EcoString, usize>,
    ) -> Arc<Effect> {
        let title = self.unnamed_title("setup", span, titles);
        Arc::new(self.routine(title, &Name { text: "setup".into(), span }, body))
    }

    fn rule(&mut self, rule: &ast::Rule) -> Rule {
        self.symbols.enter_package(rule.name.span);
        let period = rule.period.as_ref().map_or(1, |period| self.period(period));
        // The title seeds the rule's random draws, so rules of the same name in two mods need
        // different titles.
        let title = eco_format!("rule `{}`", self.symbols.key(RULES, &rule.name));
        Rule { period, effect: Arc::new(self.routine(title, &rule.name, &rule.body)) }
    }
}
