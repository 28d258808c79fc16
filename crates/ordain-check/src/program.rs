//! What checking gives.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::{Diagnostic, Source, Span};

use crate::tree::{Effect, Event, Extern, Function, Reaction, Rule, Test};
use crate::{EnumId, FieldId, KindId, Limits, Map, Schema};

/// A whole game's rules.
#[derive(Debug)]
pub struct Program {
    pub schema: Arc<Schema>,
    pub limits: Limits,
    pub files: Vec<Source>,
    pub functions: Vec<Arc<Function>>,
    pub externs: Vec<Arc<Extern>>,
    pub effects: Vec<Arc<Effect>>,
    pub setups: Vec<Arc<Effect>>,
    /// In the order in which they run.
    pub rules: Vec<Rule>,
    /// What tests each `while` of a modifier.
    pub conditions: Vec<Arc<Effect>>,
    pub reactions: Vec<Reaction>,
    /// As the schema has them.
    pub events: Vec<Event>,
    pub tests: Vec<Test>,
    pub packages: Vec<Package>,
    pub overrides: Vec<Override>,
    pub(crate) names: Arc<Names>,
}

/// A game or a mod. Packages and their files are in load order.
#[derive(Clone, Debug)]
pub struct Package {
    pub name: EcoString,
    pub files: Range<u32>,
    /// The packages whose declarations it can use, with itself.
    pub sees: BTreeSet<usize>,
}

/// What a package does to a declaration that is already there.
#[derive(Clone, Debug)]
pub struct Override {
    pub package: usize,
    /// `overrides`, `disables` or `extends`.
    pub verb: &'static str,
    /// Such as "rule `taxes`".
    pub what: EcoString,
    pub span: Span,
}

/// The outcome of a check.
pub struct Checked<T> {
    /// None if there was an error.
    pub tree: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
    /// The keys that the text names, except where `unknown-key` is allowed.
    pub key_mentions: Vec<KeyMention>,
    /// The keys that the text creates. None stands for a computed one, which may be any.
    pub spawned_keys: Vec<(KindId, Option<EcoString>)>,
    /// The schema, even after errors, unless they are in it.
    pub schema: Option<Arc<Schema>>,
}

/// A text literal that stands for an entity. Only the data can tell whether there is one.
#[derive(Clone, Debug)]
pub struct KeyMention {
    pub kind: KindId,
    pub key: EcoString,
    pub span: Span,
}

/// The declared names. Things and callables are apart, as the syntax tells which is meant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub things: Map<EcoString, Thing>,
    pub callables: Map<EcoString, Callable>,
    /// For each kind, its derived fields and their functions.
    pub derived: Vec<Map<EcoString, usize>>,
    pub modifiers: Map<EcoString, usize>,
    /// With the function that says whether an entity is eligible.
    pub events: Map<EcoString, (usize, usize)>,
    /// If there are mods: the package that first declared each name of each namespace.
    pub homes: Map<(EcoString, EcoString), usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Thing {
    Enum(EnumId),
    Kind(KindId),
    Global(FieldId),
    Const(usize),
    Broken,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Callable {
    Fn(usize),
    Extern(usize),
    Effect(usize),
    Broken,
}

impl Program {
    pub fn names(&self) -> BTreeSet<&str> {
        let Names { things, callables, derived, modifiers, events, .. } = &*self.names;
        let declared =
            things.keys().chain(callables.keys()).chain(modifiers.keys()).chain(events.keys());
        let declared =
            declared.chain(derived.iter().flat_map(|fields| fields.keys())).map(EcoString::as_str);
        declared
            .chain(self.schema.declared_kinds().flat_map(|kind| self.schema.field_names(kind)))
            .collect()
    }

    /// The package that a file of the rules belongs to.
    pub fn package_of(&self, file: u32) -> Option<&Package> {
        self.packages.iter().find(|package| package.files.contains(&file))
    }

    /// The names of a kind's derived fields, as declared.
    pub fn derived_names(&self, kind: KindId) -> Vec<&str> {
        let mut fields: Vec<_> = self.names.derived[kind.index()].iter().collect();
        fields.sort_by_key(|(_, index)| **index);
        fields.into_iter().map(|(name, _)| name.as_str()).collect()
    }

    /// The function that computes a derived field.
    pub fn derived(&self, kind: KindId, name: &str) -> Option<&Arc<Function>> {
        self.names.derived[kind.index()].get(name).map(|&index| &self.functions[index])
    }
}
