//! What checking gives.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::{Diagnostic, Source, Span, is_name};
use semver::Version;

use crate::names::Names;
use crate::names::homes::THINGS;
use crate::tree::{Effect, Event, Extern, Function, Reaction, Rule, Test};
use crate::{FieldId, Footprint, KindId, Limits, Schema};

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
    /// By package in load order, and then by rising version.
    pub migrations: Vec<Migration>,
    /// In the order in which they run.
    pub rules: Vec<Rule>,
    /// What tests each `while` of a modifier.
    pub conditions: Vec<Arc<Effect>>,
    pub reactions: Vec<Reaction>,
    /// As the schema has them.
    pub events: Vec<Event>,
    pub tests: Vec<Test>,
    pub bounds: Vec<Bound>,
    pub packages: Vec<Package>,
    pub overrides: Vec<Override>,
    pub(crate) names: Arc<Names>,
}

/// A stored field with a bound that is a formula. The engine cuts the field whenever that may have moved.
#[derive(Debug)]
pub struct Bound {
    /// For a keyed field, the column of its first key.
    pub field: FieldId,
    /// What the formulas read, for the entity whose field it is.
    pub inputs: Footprint,
}

/// What brings a save that an earlier version of a package made up to `version`.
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

impl Program {
    pub fn names(&self) -> BTreeSet<&str> {
        let Names { things, callables, derived, modifiers, events, .. } = &*self.names;
        let declared =
            things.keys().chain(callables.keys()).chain(modifiers.keys()).chain(events.keys());
        let declared =
            declared.chain(derived.iter().flat_map(|fields| fields.keys())).map(EcoString::as_str);
        declared
            .chain(self.schema.declared_kinds().flat_map(|kind| self.schema.written_names(kind)))
            .filter(|name| is_name(name))
            .collect()
    }

    /// The place of the package that first declares a kind.
    pub fn package_of_kind(&self, kind: KindId) -> usize {
        self.names.homes.shared_by(THINGS, &self.schema[kind].name)
    }

    /// The place of the package that first declares a stored field or a global.
    pub fn package_of_field(&self, field: FieldId) -> usize {
        let (kind, name) = (&self.schema[field].kind, self.schema[field].written_name());
        let namespace = if *kind == KindId::GLOBALS { THINGS } else { &self.schema[*kind].name };
        self.names.homes.shared_by(namespace, name)
    }

    /// The place of the package in whose files an effect is written.
    pub fn place_of(&self, effect: &Effect) -> usize {
        self.packages.partition_point(|package| package.files.end <= effect.header.span.file)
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
