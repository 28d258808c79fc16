//! Gathers the parts of a game and compiles them.

use std::collections::BTreeMap;
use std::sync::Arc;

use ordain_check::{Program, check_game};
use ordain_exec::{Engine, HostFunction, Options};
use ordain_world::State;

use crate::access::Reader;
use crate::keys::KnownKeys;
use crate::rules::{About, next_identity};
use crate::{Diagnostic, Entity, Error, Field, FieldType, Limits, Rules, Source, Value};

/// Gathers rules, data and host functions. Made by [`Rules::builder`].
///
/// Mistakes wait for [`build`](Self::build), which reports them all together.
#[must_use]
pub struct RulesBuilder {
    pub(crate) about: About,
    pub(crate) sources: Vec<Source>,
    /// By the name of the kind.
    #[cfg(feature = "tables")]
    pub(crate) tables: Vec<(String, Source)>,
    pub(crate) manifest_limits: Limits,
    pub(crate) host_limits: Option<Limits>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    #[cfg(feature = "fs")]
    pub(crate) folder: Option<std::path::PathBuf>,
    functions: BTreeMap<String, HostFunction>,
    identity: u64,
}

/// A call of an `extern fn`: its arguments, and the world as the calling statement sees it.
pub struct Call<'a> {
    reader: Reader<'a>,
    args: &'a [Value],
}

impl Call<'_> {
    /// The arguments, which have the declared types.
    pub fn args(&self) -> &[Value] {
        self.args
    }

    /// Resolves a field, as [`Rules::field`] does. Keep the handle if the function is called often.
    pub fn field<T: FieldType>(&self, kind: &str, name: &str) -> Result<Field<T>, Error> {
        Field::resolve(&self.reader.engine.program, self.reader.identity, kind, name)
    }

    /// Reads a field, as [`World::get`](crate::World::get) does.
    pub fn get<T: FieldType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        self.reader.get(entity, field)
    }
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
            identity: next_identity(),
        }
    }

    /// Adds declarations. Sources are read in the order in which they are added, after a folder's.
    pub fn source(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.sources.push(Source::new(name, text));
        self
    }

    /// Adds the first entities of a kind, as the text of its data file.
    #[cfg(feature = "tables")]
    pub fn data(mut self, kind: impl Into<String>, csv: impl Into<String>) -> Self {
        let kind = kind.into();
        self.tables.push((kind.clone(), Source::new(format!("data/{kind}.csv"), csv)));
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

    /// Supplies an `extern fn`. An error is a fault of the entity that it was called for.
    ///
    /// It must give the same result for the same arguments and world: it is called from any thread,
    /// in any order, and perhaps more or less often than the rules suggest.
    pub fn function(
        mut self,
        name: impl Into<String>,
        function: impl Fn(&Call) -> Result<Value, Box<dyn std::error::Error>> + Send + Sync + 'static,
    ) -> Self {
        let (identity, options) =
            (self.identity, Options { threads: Some(1), ..Options::default() });
        let host = move |engine: &Engine, state: &State, args: &[Value]| {
            function(&Call { reader: Reader { engine, state, options: &options, identity }, args })
                .map_err(|error| {
                    let own =
                        error.downcast_ref::<Error>().and_then(|error| error.diagnostics().first());
                    own.map_or_else(
                        || error.to_string(),
                        |diagnostic| diagnostic.message().to_owned(),
                    )
                })
        };
        self.functions.insert(name.into(), Arc::new(host));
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
