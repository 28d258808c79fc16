//! The results of checking: the program and its diagnostics.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::{Diagnostic, Source, Span, is_name};
use semver::Version;

use crate::names::homes::THINGS;
use crate::names::{Callable, Names, Thing};
use crate::tree::{Action, Effect, Event, Extern, Function, Reaction, Rule, Test};
use crate::{FieldId, Footprint, KindId, Limits, Schema, Type};

/// A whole game's rules.
#[derive(Debug)]
pub struct Program {
    pub schema: Arc<Schema>,
    pub limits: Limits,
    pub files: Vec<Source>,
    pub functions: Vec<Arc<Function>>,
    pub externs: Vec<Arc<Extern>>,
    /// The declared effects, and then those of items and actions and those that `super` calls.
    pub effects: Vec<Arc<Effect>>,
    pub actions: Vec<Arc<Action>>,
    /// Indexed by the `modifier` of a [`Mark::Line`](crate::tree::Mark::Line).
    pub labels: Vec<Label>,
    pub reasons: crate::tree::ReasonMessages,
    pub(crate) declared_effects: usize,
    pub setups: Vec<Arc<Effect>>,
    /// The migrations, sorted by package in load order and then by ascending version.
    pub migrations: Vec<Migration>,
    /// The rules, in the order in which they run.
    pub rules: Vec<Rule>,
    /// For each modifier with a `while`, the effect that tests that condition.
    pub conditions: Vec<Arc<Effect>>,
    pub reactions: Vec<Reaction>,
    /// The events, at the same indexes as in `Schema::events`.
    pub events: Vec<Event>,
    pub tests: Vec<Test>,
    pub bounds: Vec<Bound>,
    pub packages: Vec<Package>,
    pub overrides: Vec<Override>,
    pub(crate) names: Arc<Names>,
}

/// A stored field whose range has a formula for a bound. The engine clamps the field again whenever
/// the bound may have changed.
#[derive(Debug)]
pub struct Bound {
    /// The bounded field. For a keyed field, this is the column of its first key.
    pub field: FieldId,
    /// The data that the bounds' formulas read when they run for one entity.
    pub inputs: Footprint,
}

/// A `migrate` block, which upgrades a save from an earlier version of a package to `version`.
#[derive(Debug)]
pub struct Migration {
    pub package: usize,
    pub version: Version,
    pub effect: Arc<Effect>,
}

/// A game or a mod. Packages and their files are in load order.
#[derive(Clone, Debug)]
pub struct Package {
    pub name: EcoString,
    pub files: Range<u32>,
    /// The indexes of the packages whose declarations this package can use, including its own.
    pub sees: BTreeSet<usize>,
}

/// A package's change to an existing declaration.
#[derive(Clone, Debug)]
pub struct Override {
    pub package: usize,
    /// `overrides`, `disables` or `extends`.
    pub verb: &'static str,
    /// The declaration that the package changes, worded for messages, such as "rule `taxes`".
    pub what: EcoString,
    pub span: Span,
}

/// The outcome of a check.
pub struct Checked<T> {
    /// The checked tree, or `None` if there was an error.
    pub tree: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
    /// The entity keys that the text names, except where the warning `unknown-key` is silenced.
    pub key_mentions: Vec<KeyMention>,
    /// The keys of the entities that the text spawns. `None` stands for a computed key, which may
    /// have any value.
    pub spawned_keys: Vec<(KindId, Option<EcoString>)>,
    /// The schema. It is present even after errors, unless the errors are in the schema itself.
    pub schema: Option<Arc<Schema>>,
}

/// A text literal that names an entity by its key. Whether that entity exists can be checked only
/// once the data is loaded.
#[derive(Clone, Debug)]
pub struct KeyMention {
    pub kind: KindId,
    pub key: EcoString,
    pub span: Span,
}

/// What a tooltip needs to name the lines of one modifier.
#[derive(Debug)]
pub struct Label {
    pub holder: KindId,
    /// Set for the modifier of an item, or of all the items of this content.
    pub content: Option<KindId>,
    /// Computes the modifier's `title` from the holder, and the item or the stack if there is one.
    pub title: Option<Arc<Function>>,
}

impl Program {
    /// The effects that the host can call by name.
    pub fn declared_effects(&self) -> &[Arc<Effect>] {
        &self.effects[..self.declared_effects]
    }

    pub fn names(&self) -> BTreeSet<&str> {
        let Names { things, callables, derived, modifiers, events, actions, .. } = &*self.names;
        let declared = things
            .keys()
            .chain(callables.keys())
            .chain(modifiers.keys())
            .chain(events.keys())
            .chain(actions.keys());
        let declared =
            declared.chain(derived.iter().flat_map(|fields| fields.keys())).map(EcoString::as_str);
        declared
            .chain(self.schema.declared_kinds().flat_map(|kind| self.schema.written_names(kind)))
            .filter(|name| is_name(name))
            .collect()
    }

    /// Returns the constants with their names, in the order in which they are declared.
    pub fn constants(&self) -> Vec<(&str, &Function)> {
        let constants = self.names.things.iter().filter_map(|(name, thing)| {
            let Thing::Const(index) = thing else { return None };
            Some((name.as_str(), &*self.functions[*index]))
        });
        let mut constants: Vec<_> = constants.collect();
        constants.sort_by_key(|(_, function)| function.index);
        constants
    }

    /// Returns the functions and effects that rules call by their name alone, sorted by that.
    pub fn callables(&self) -> BTreeMap<&str, Callable> {
        self.names.callables.iter().map(|(name, callable)| (name.as_str(), *callable)).collect()
    }

    /// Returns the functions and effects of some content, or a kind's stats with parameters.
    pub fn methods(&self, kind: KindId) -> BTreeMap<&str, Callable> {
        let own = self.names.methods.iter().filter(|((owner, _), _)| *owner == kind);
        own.map(|((_, name), method)| (name.as_str(), method.callable)).collect()
    }

    /// Returns the type that a host has named: `number`, `int`, `bool`, `text`, `loc`, an enum, a
    /// kind, or one of these in `[` and `]` for a list.
    pub fn type_named(&self, name: &str) -> Option<Type> {
        if let Some(element) = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            return self.names.type_named(element.trim()).map(Type::list);
        }
        self.names.type_named(name)
    }

    /// Returns the index of the package that first declares a kind.
    pub fn package_of_kind(&self, kind: KindId) -> usize {
        self.names.homes.shared_by(THINGS, &self.schema[kind].name)
    }

    /// Returns the index of the package that first declares a stored field or a global.
    pub fn package_of_field(&self, field: FieldId) -> usize {
        let (kind, name) = (&self.schema[field].kind, self.schema[field].written_name());
        let namespace = if *kind == KindId::GLOBALS { THINGS } else { &self.schema[*kind].name };
        self.names.homes.shared_by(namespace, name)
    }

    /// Returns the index of the package whose files contain an effect.
    pub fn place_of(&self, effect: &Effect) -> usize {
        self.packages.partition_point(|package| package.files.end <= effect.header.span.file)
    }

    /// Returns the package that contains the rules file with index `file`.
    pub fn package_of(&self, file: u32) -> Option<&Package> {
        self.packages.iter().find(|package| package.files.contains(&file))
    }

    /// Returns the names of a kind's derived fields, in declaration order.
    pub fn derived_names(&self, kind: KindId) -> Vec<&str> {
        let mut fields: Vec<_> = self.names.derived[kind.index()].iter().collect();
        fields.sort_by_key(|(_, index)| **index);
        fields.into_iter().map(|(name, _)| name.as_str()).collect()
    }

    /// Returns the function that computes a derived field.
    pub fn derived(&self, kind: KindId, name: &str) -> Option<&Arc<Function>> {
        self.names.derived[kind.index()].get(name).map(|&index| &self.functions[index])
    }
}
