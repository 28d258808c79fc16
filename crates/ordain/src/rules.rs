//! Compiled rules.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use ordain_check::{FieldId, Footprint, Schema};
use ordain_exec::Engine;
use ordain_syntax::Deep;
use ordain_world::State;

use crate::keys::KnownKeys;
use crate::{Diagnostic, Entity, Error, Field, FieldType, Global, Kind, Override, RulesBuilder};

/// A compiled game: its rules and its initial entities. It is immutable and cheap to clone, and can
/// be shared between threads and worlds.
#[derive(Clone)]
pub struct Rules(pub(crate) Arc<Deep<Shared>>);

pub(crate) struct Shared {
    /// A unique number that handles carry, to detect their use with other rules.
    pub identity: u64,
    pub engine: Engine,
    /// The entities of the data files, before `setup`.
    pub start: State,
    pub known_keys: KnownKeys,
    pub about: About,
    /// The index of each test in `engine.program.tests`, by name.
    pub tests: foldhash::HashMap<EcoString, usize>,
    /// The index of each effect in `engine.program.effects`, by name.
    pub effects: foldhash::HashMap<EcoString, usize>,
    /// What each stat reads, by its field. Only previews need it.
    pub stat_inputs: OnceLock<Vec<(FieldId, Footprint)>>,
    pub digests: OnceLock<crate::digest::Digests>,
    warnings: Vec<Diagnostic>,
}

/// What the packages provide other than rules: manifest settings, data origins and translations.
#[derive(Default)]
pub(crate) struct About {
    pub name: String,
    pub version: String,
    pub ticks: Option<u64>,
    /// The names and versions of the game and its mods, in load order.
    pub packages: Vec<(String, String)>,
    pub patches: Vec<Override>,
    /// The name of a package and a hash of its cells, for each table.
    pub table_hashes: Vec<(String, u128)>,
    #[cfg(feature = "fs")]
    pub links: crate::fs::Links,
    /// The game's own tables of content, which an export repeats.
    #[cfg(feature = "fs")]
    pub item_tables: std::collections::BTreeMap<ordain_check::KindId, crate::Source>,
    #[cfg(feature = "tables")]
    pub origins: Vec<crate::data::Origin>,
    #[cfg(feature = "tables")]
    pub setup_done: Option<crate::data::SetupDone>,
    #[cfg(feature = "fluent")]
    pub locales: crate::locale::Locales,
}

pub(crate) fn next_identity() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Rules {
    pub(crate) fn new(
        identity: u64,
        engine: Engine,
        mut start: State,
        about: About,
        known_keys: KnownKeys,
        warnings: Vec<Diagnostic>,
    ) -> Self {
        start.packages = crate::versions::records(&engine.program, &about).into();
        let names = engine.program.tests.iter().map(|test| test.effect.header.name.clone());
        let tests = names.zip(0..).collect();
        let names =
            engine.program.declared_effects().iter().map(|effect| effect.header.name.clone());
        // Inserting in reverse makes the first effect win if several have the same name.
        let effects = names.enumerate().rev().map(|(at, name)| (name, at)).collect();
        Self(Arc::new(
            Shared {
                identity,
                engine,
                start,
                known_keys,
                about,
                tests,
                effects,
                stat_inputs: OnceLock::new(),
                digests: OnceLock::new(),
                warnings,
            }
            .into(),
        ))
    }

    /// Returns a builder, for rules with several sources, host functions or custom limits.
    pub fn builder() -> RulesBuilder {
        RulesBuilder::new()
    }

    /// Compiles rules from a single source text.
    pub fn compile(text: impl Into<String>) -> Result<Self, Error> {
        Self::builder().source("rules.ord", text).build()
    }

    /// Compiles the game in a folder.
    #[cfg(feature = "fs")]
    pub fn load(folder: impl Into<std::path::PathBuf>) -> Result<Self, Error> {
        Self::builder().folder(folder).build()
    }

    /// Returns the kinds and columns that a world stores.
    pub(crate) fn storage(&self) -> &Schema {
        &self.0.engine.program.schema
    }

    /// Returns the manifest's `name`, which is empty if there is no manifest.
    pub fn name(&self) -> &str {
        &self.0.about.name
    }

    /// Returns the manifest's `version`, which is empty if there is no manifest.
    pub fn version(&self) -> &str {
        &self.0.about.version
    }

    /// Returns the manifest's `ticks`, the default length of a run, if it is set.
    pub fn ticks(&self) -> Option<u64> {
        self.0.about.ticks
    }

    /// Returns the names and versions of the game and its mods, in load order.
    pub fn packages(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.about.packages.iter().map(|(name, version)| (name.as_str(), version.as_str()))
    }

    /// Returns the warnings from compiling, about what is legal but probably wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Returns a handle to the kind with this name.
    pub fn kind(&self, name: &str) -> Result<Kind, Error> {
        Kind::resolve(self.storage(), self.0.identity, name)
    }

    /// Returns the name of an entity's kind, or `None` if these rules do not have that kind.
    pub fn kind_name(&self, entity: Entity) -> Option<&str> {
        Some(&self.storage()[self.0.engine.kind_of(entity)?].name)
    }

    /// Returns a handle to a stored or derived field, after checking that it holds a `T`.
    pub fn field<T: FieldType>(&self, kind: &str, name: &str) -> Result<Field<T>, Error> {
        Field::resolve(&self.0.engine.program, self.0.identity, kind, name)
    }

    /// Returns the handle for the entity of a kind with this id, whether or not it exists in any
    /// world. Returns `None` if `kind` comes from other rules, or if the id is out of range.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Town {}")?;
    /// let (town, mut world) = (rules.kind("Town")?, ordain::World::new(&rules, 0)?);
    /// assert_eq!(rules.entity(town, 1), Some(world.spawn(town).finish()?));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn entity(&self, kind: Kind, id: u64) -> Option<Entity> {
        same_rules(kind.rules, self.0.identity).ok()?;
        Some(self.0.engine.entity(kind.id, id.try_into().ok()?))
    }

    /// Returns a handle to a global, after checking that it holds a `T`.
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
    let known: Vec<_> = known.into_iter().collect();
    // An effect or a test whose name several mods use is known as `name (mod)`.
    let qualified = format!("{name} (");
    if let [first, second, ..] =
        known.iter().filter(|known| known.starts_with(&qualified)).collect::<Vec<_>>()[..]
    {
        return Diagnostic::error(
            "ambiguous-name",
            format!("several mods have their own {what} `{name}`"),
        )
        .with_hint(format!("say whose, as in `{first}` or `{second}`"))
        .into();
    }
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
