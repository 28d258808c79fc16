//! Compiled rules.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ordain_check::{KindId, Schema};
use ordain_exec::Engine;
use ordain_world::State;

use crate::keys::KnownKeys;
use crate::{Diagnostic, Error, Field, FieldType, Global, Kind, RulesBuilder, printable};

/// A checked game: its rules and its first entities. It never changes, so clone it freely and share
/// it between threads and worlds.
#[derive(Clone)]
pub struct Rules(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    /// Ties handles to the rules that resolved them.
    pub identity: u64,
    pub engine: Engine,
    /// The entities of the data files, before `setup`.
    pub start: State,
    pub known_keys: KnownKeys,
    pub about: About,
    warnings: Vec<Diagnostic>,
}

/// What the manifest says.
#[derive(Default)]
pub(crate) struct About {
    pub name: String,
    pub version: String,
    pub ticks: Option<u64>,
    /// The names and versions of the game and its mods, in load order.
    pub packages: Vec<(String, String)>,
    pub patches: Vec<Override>,
    #[cfg(feature = "fluent")]
    pub locales: crate::locale::Locales,
}

/// What a mod does to a declaration of an earlier package. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Override {
    /// The name of the mod.
    pub package: String,
    /// `overrides`, `disables`, `extends` or `patches`.
    pub action: &'static str,
    /// Such as "rule `taxes`".
    pub declaration: String,
    /// The later mod that overrides or disables it again, if any.
    pub lost_to: Option<String>,
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lost =
            self.lost_to.as_ref().map_or(String::new(), |winner| format!(", but `{winner}` wins"));
        f.write_str(&printable(&format!(
            "`{}` {} {}{lost}",
            self.package, self.action, self.declaration
        )))
    }
}

pub(crate) fn next_identity() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Rules {
    pub(crate) fn new(
        identity: u64,
        engine: Engine,
        start: State,
        about: About,
        known_keys: KnownKeys,
        warnings: Vec<Diagnostic>,
    ) -> Self {
        Self(Arc::new(Shared { identity, engine, start, known_keys, about, warnings }))
    }

    /// Starts on rules that have several parts, host functions or limits of the host's own.
    pub fn builder() -> RulesBuilder {
        RulesBuilder::new()
    }

    /// Compiles one text of declarations.
    pub fn compile(text: impl Into<String>) -> Result<Self, Error> {
        Self::builder().source("rules.ord", text).build()
    }

    /// Compiles the game in a folder.
    #[cfg(feature = "fs")]
    pub fn load(folder: impl Into<std::path::PathBuf>) -> Result<Self, Error> {
        Self::builder().folder(folder).build()
    }

    pub(crate) fn schema(&self) -> &Schema {
        &self.0.engine.program.schema
    }

    /// The manifest's `name`; empty if there is no manifest.
    pub fn name(&self) -> &str {
        &self.0.about.name
    }

    /// The manifest's `version`; empty if there is no manifest.
    pub fn version(&self) -> &str {
        &self.0.about.version
    }

    /// The manifest's `ticks`: how long a run lasts unless told otherwise.
    pub fn ticks(&self) -> Option<u64> {
        self.0.about.ticks
    }

    /// The names and versions of the game and its mods, in load order.
    pub fn packages(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.about.packages.iter().map(|(name, version)| (name.as_str(), version.as_str()))
    }

    /// All that mods override, disable and extend, in load order, and then the tables that they patch.
    pub fn overrides(&self) -> Vec<Override> {
        let program = &self.0.engine.program;
        let name = |package: usize| program.packages[package].name.to_string();
        let replacing =
            program.overrides.iter().enumerate().filter(|(_, change)| change.verb != "extends");
        let last: BTreeMap<_, _> =
            replacing.map(|(at, change)| (&change.what, (at, change.package))).collect();
        let all = program.overrides.iter().enumerate().map(|(at, change)| Override {
            package: name(change.package),
            action: change.verb,
            declaration: change.what.to_string(),
            lost_to: last
                .get(&change.what)
                .filter(|(later, _)| *later > at)
                .map(|&(_, winner)| name(winner)),
        });
        all.chain(self.0.about.patches.iter().cloned()).collect()
    }

    /// What is legal but probably wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The names of the kinds, as declared.
    pub fn kind_names(&self) -> impl Iterator<Item = &str> {
        self.schema().declared_kinds().map(|kind| self.schema()[kind].name.as_str())
    }

    /// The names of the stored fields of a kind, as declared; none if there is no such kind.
    pub fn field_names(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.schema().kind_named(kind).into_iter().flat_map(|kind| self.schema().field_names(kind))
    }

    /// Those of the [`field_names`](Self::field_names) that are stats.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Unit { hp: int; stat attack: number }")?;
    /// assert!(rules.stat_names("Unit").eq(["attack"]));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn stat_names(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        let schema = self.schema();
        let fields =
            schema.kind_named(kind).into_iter().flat_map(|kind| schema.declared_fields(kind));
        fields
            .filter(|&field| schema[field].stat.is_some())
            .map(|field| schema[field].name.as_str())
    }

    /// The names of the derived fields of a kind, as declared; none if there is no such kind.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Town { tax = size / 9; size: int; rank = -size }")?;
    /// assert!(rules.derived_names("Town").eq(["tax", "rank"]));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn derived_names(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        let program = &self.0.engine.program;
        self.schema().kind_named(kind).into_iter().flat_map(|kind| program.derived_names(kind))
    }

    /// The names of the globals, as declared.
    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        self.schema().field_names(KindId::GLOBALS)
    }

    /// Every name that the rules declare, fields included, once each and in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.engine.program.names().into_iter()
    }

    /// The members of an enum, in the order that a [`Field<u32>`] counts them.
    pub fn members(&self, name: &str) -> Result<impl Iterator<Item = &str> + use<'_>, Error> {
        let enums = &self.schema().enums;
        let found = enums.iter().find(|found| found.name == name);
        Ok(found
            .ok_or_else(|| {
                unknown("unknown-type", "enum", name, enums.iter().map(|other| other.name.as_str()))
            })?
            .member_names())
    }

    /// The `extern fn`s that the host has not supplied. A run that calls one stops with an error.
    pub fn missing_functions(&self) -> impl Iterator<Item = &str> {
        self.0.engine.unsupplied().map(|function| function.name.as_str())
    }

    /// Resolves a kind.
    pub fn kind(&self, name: &str) -> Result<Kind, Error> {
        Kind::resolve(self.schema(), self.0.identity, name)
    }

    /// The name of an entity's kind, if these rules have that kind.
    pub fn kind_name(&self, entity: crate::Entity) -> Option<&str> {
        Some(&self.schema()[self.0.engine.kind_of(entity)?].name)
    }

    /// Resolves a stored or derived field, and checks that it holds a `T`.
    pub fn field<T: FieldType>(&self, kind: &str, name: &str) -> Result<Field<T>, Error> {
        Field::resolve(&self.0.engine.program, self.0.identity, kind, name)
    }

    /// The handle that the entity of a kind with this id has, whether or not a world holds it.
    /// None if other rules resolved the kind.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Town {}")?;
    /// let (town, mut world) = (rules.kind("Town")?, ordain::World::new(&rules, 0)?);
    /// assert_eq!(rules.entity(town, 1), Some(world.spawn(town).finish()?));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn entity(&self, kind: Kind, id: u32) -> Option<crate::Entity> {
        (kind.rules == self.0.identity).then(|| self.0.engine.entity(kind.id, id))
    }

    /// Resolves a global, and checks that it holds a `T`.
    pub fn global<T: FieldType>(&self, name: &str) -> Result<Global<T>, Error> {
        Global::resolve(&self.0.engine.program, self.0.identity, name)
    }
}

pub(crate) fn unknown<'a>(
    code: &'static str,
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Error {
    Diagnostic::error(code, format!("the rules have no {what} `{name}`"))
        .with_nearest(name, known)
        .into()
}

/// Checks that a handle is used with the rules that resolved it.
#[inline]
pub(crate) fn same_rules(handle: u64, rules: u64) -> Result<(), Error> {
    if handle == rules {
        Ok(())
    } else {
        Err(Error::new("wrong-rules", "this handle was resolved by other rules than the world's"))
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules")
            .field("name", &self.name())
            .field("version", &self.version())
            .finish_non_exhaustive()
    }
}
