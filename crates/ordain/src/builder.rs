//! Gathers the parts of a game and compiles them.

use std::collections::BTreeMap;

use ordain_check::{Program, check_game};
use ordain_exec::{Engine, HostFunction};
use ordain_world::State;

use crate::keys::KnownKeys;
use crate::rules::{About, next_identity};
use crate::{Call, Diagnostic, Error, Limits, Rules, Source, Value, constants, host};

/// Gathers rules, data and host functions. Made by [`Rules::builder`].
///
/// Mistakes wait for [`build`](Self::build), which reports them all together.
#[must_use]
pub struct RulesBuilder {
    pub(crate) about: About,
    pub(crate) sources: Vec<Source>,
    /// By the name of the kind. None is a file that could not be read, and has been reported.
    #[cfg(feature = "tables")]
    pub(crate) tables: Vec<(String, Option<Source>)>,
    pub(crate) manifest_limits: Limits,
    pub(crate) host_limits: Option<Limits>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    #[cfg(feature = "fs")]
    pub(crate) folder: Option<std::path::PathBuf>,
    functions: BTreeMap<String, HostFunction>,
    constants: BTreeMap<String, Value>,
    identity: u64,
}

impl RulesBuilder {
    pub(crate) fn new() -> Self {
        Self {
            about: About::default(),
            sources: Vec::new(),
            #[cfg(feature = "tables")]
            tables: Vec::new(),
            manifest_limits: Limits::defaults(),
            host_limits: None,
            diagnostics: Vec::new(),
            #[cfg(feature = "fs")]
            folder: None,
            functions: BTreeMap::new(),
            constants: BTreeMap::new(),
            identity: next_identity(),
        }
    }

    /// Adds declarations, with the name that diagnostics show for them. Sources are read in the
    /// order in which they are added, after a folder's.
    pub fn source(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.sources.push(Source::new(name, text));
        self
    }

    /// Adds the first entities of a kind, as the text of its data file.
    #[cfg(feature = "tables")]
    pub fn data(mut self, kind: impl Into<String>, csv: impl Into<String>) -> Self {
        let kind = kind.into();
        let source = Source::new(format!("data/{kind}.csv"), csv);
        self.tables.push((kind, Some(source)));
        self
    }

    /// Takes the game from a folder: its `ordain.toml`, `**/*.ord` and `data/*.csv`.
    #[cfg(feature = "fs")]
    pub fn folder(mut self, path: impl Into<std::path::PathBuf>) -> Self {
        self.folder = Some(path.into());
        self
    }

    /// Sets all limits, whatever the manifest says.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.host_limits = Some(limits);
        self
    }

    /// Gives a `const` of the rules another value, as a search for balance does: a number, a bool,
    /// text, or a list of them.
    pub fn constant(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.constants.insert(name.into(), value.into());
        self
    }

    /// Supplies an `extern fn`. An error is a fault of the entity that it was called for.
    ///
    /// It must give the same result for the same arguments and world: it is called from any thread,
    /// in any order, and perhaps more or less often than the rules suggest. A panic in it unwinds
    /// through the tick.
    ///
    /// ```
    /// let rules = ordain::Rules::builder()
    ///     .source("a.ord", "extern fn shout(words: text): text")
    ///     .function("shout", |call| {
    ///         let words = call.args()[0].as_text().ok_or("expected text")?;
    ///         Ok(words.to_uppercase().into())
    ///     })
    ///     .build()?;
    /// let world = ordain::World::new(&rules, 0)?;
    /// assert_eq!(world.eval(&rules.query(r#"shout("war")"#)?, &[])?, "WAR".into());
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn function(
        mut self,
        name: impl Into<String>,
        function: impl Fn(&Call) -> Result<Value, Box<dyn std::error::Error>> + Send + Sync + 'static,
    ) -> Self {
        self.functions.insert(name.into(), host::wrap(self.identity, function));
        self
    }

    pub(crate) fn chosen_limits(&self) -> ordain_check::Limits {
        self.host_limits.unwrap_or(self.manifest_limits).0
    }

    /// Checks everything. The error holds every mistake in every file.
    pub fn build(mut self) -> Result<Rules, Error> {
        #[cfg(feature = "fs")]
        if let Some(folder) = self.folder.take() {
            crate::fs::read_game(&mut self, &folder)?;
        }
        let limits = self.chosen_limits();
        let refused = constants::replace(&mut self.sources, &self.constants, limits.nesting);
        self.diagnostics.extend(refused);
        let checked = check_game(&self.sources, limits);
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        diagnostics.extend(checked.diagnostics);
        let start = checked.schema.map(|schema| State::new(schema, 0, limits.memory));
        #[cfg(feature = "tables")]
        let start =
            start.and_then(|empty| crate::data::load(empty, &self.tables, &mut diagnostics));
        let known_keys = KnownKeys::new(checked.spawned_keys);
        if let Some(start) = &start {
            diagnostics.extend(known_keys.warnings(start, &self.sources, &checked.key_mentions));
        }
        let hosts = checked.tree.as_ref().map(|program| self.hosts(program, &mut diagnostics));
        match (checked.tree, start, hosts) {
            (Some(program), Some(start), Some(hosts))
                if !diagnostics.iter().any(Diagnostic::is_error) =>
            {
                Ok(Rules::new(
                    self.identity,
                    Engine::new(program, hosts),
                    start,
                    self.about,
                    known_keys,
                    diagnostics,
                ))
            }
            _ => Err(diagnostics.into()),
        }
    }

    fn hosts(
        &mut self,
        program: &Program,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Option<HostFunction>> {
        let hosts = program
            .externs
            .iter()
            .map(|function| self.functions.remove(function.name.as_str()))
            .collect();
        diagnostics.extend(self.functions.keys().map(|name| {
            Diagnostic::warning(
                "unused",
                format!("the host supplies `{name}`, but the rules declare no such `extern fn`"),
            )
            .with_nearest(name, program.externs.iter().map(|function| function.name.as_str()))
        }));
        hosts
    }
}
