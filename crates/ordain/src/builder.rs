//! Gathers the parts of a game and compiles them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ordain_check::{Package, Program, check_packages};
use ordain_exec::{Engine, HostFunction};
use ordain_simd::FloatMode;
use ordain_world::State;

use crate::keys::KnownKeys;
use crate::load_order::load_order;
use crate::rules::{About, next_identity};
use crate::{Call, Diagnostic, Error, Limits, Mod, Rules, Value, constants, host, versions};

/// A builder that collects rule sources, data, mods and host functions. Made by [`Rules::builder`].
///
/// Errors are deferred until [`build`](Self::build), which reports them all together.
#[must_use]
pub struct RulesBuilder {
    game: Mod,
    mods: Vec<Mod>,
    limits: Option<Limits>,
    #[cfg(feature = "fs")]
    pub(crate) load_options: crate::fs::LoadOptions,
    functions: BTreeMap<String, HostFunction>,
    constants: BTreeMap<String, Value>,
    identity: u64,
}

impl RulesBuilder {
    pub(crate) fn new() -> Self {
        Self {
            game: Mod::nameless(),
            mods: Vec::new(),
            limits: None,
            #[cfg(feature = "fs")]
            load_options: Default::default(),
            functions: BTreeMap::new(),
            constants: BTreeMap::new(),
            identity: next_identity(),
        }
    }

    /// Adds the source text of rules. `name` is the file name that diagnostics show. Sources are
    /// read in the order in which they are added, after the files of the game's folder.
    pub fn source(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.game = self.game.source(name, text);
        self
    }

    /// Adds the initial entities of a kind, given as the text of a CSV data file.
    #[cfg(feature = "tables")]
    pub fn data(mut self, kind: impl Into<String>, csv: impl Into<String>) -> Self {
        self.game = self.game.data(kind, csv);
        self
    }

    /// Adds Fluent messages for a language, such as `fr` or `pt-BR`.
    #[cfg(feature = "fluent")]
    pub fn locale(mut self, language: impl Into<String>, fluent: impl Into<String>) -> Self {
        self.game = self.game.locale(language, fluent);
        self
    }

    /// Adds a mod. Mods load after their dependencies, and otherwise in the order they are added.
    pub fn with_mod(mut self, added: Mod) -> Self {
        self.mods.push(added);
        self
    }

    /// Reads the game from a folder: its `ordain.toml`, `**/*.ord`, `data` and `locale`.
    #[cfg(feature = "fs")]
    pub fn folder(mut self, path: impl Into<std::path::PathBuf>) -> Self {
        self.game.folder = Some(crate::fs::Folder::on_disk(path.into()));
        self
    }

    /// Like [`folder`](Self::folder), but reads files held in memory, such as those of an archive
    /// or a download. Each file is a path within the game and its bytes. The manifest is optional.
    #[cfg(feature = "fs")]
    pub fn files(
        self,
        files: impl IntoIterator<Item = (impl AsRef<std::path::Path>, impl Into<Vec<u8>>)>,
    ) -> Self {
        self.files_in("", files)
    }

    /// Like [`files`](Self::files), but diagnostics show the files' paths under `folder`.
    #[cfg(feature = "fs")]
    pub fn files_in(
        mut self,
        folder: impl Into<std::path::PathBuf>,
        files: impl IntoIterator<Item = (impl AsRef<std::path::Path>, impl Into<Vec<u8>>)>,
    ) -> Self {
        self.game.folder = Some(crate::fs::Folder::in_memory(folder.into(), files));
        self
    }

    /// Sets all limits, overriding those in the game's manifest.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = Some(limits);
        self
    }

    /// Overrides the value of a `const` of the rules, for example to search for a balanced setting.
    /// The value must be a finite number, a bool, text, or a list of such values.
    pub fn constant(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.constants.insert(name.into(), value.into());
        self
    }

    /// Supplies the implementation of an `extern fn`. If it returns an error, the calling statement
    /// faults for the entity that it was running for.
    ///
    /// The function must return the same result for the same arguments and world: it is called from
    /// any thread, in any order, and perhaps more or less often than the rules suggest. A panic in
    /// the function unwinds through the tick.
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

    /// Checks and compiles the game and its mods. The error lists every mistake in every file.
    pub fn build(self) -> Result<Rules, Error> {
        let _mode = FloatMode::enter();
        ordain_syntax::with_large_stack(|| self.compile())
    }

    fn compile(mut self) -> Result<Rules, Error> {
        let (mut diagnostics, mut about) = (Vec::new(), About::default());
        #[cfg_attr(not(feature = "fs"), expect(unused_mut))]
        let mut packages: Vec<_> = [std::mem::replace(&mut self.game, Mod::nameless())]
            .into_iter()
            .chain(std::mem::take(&mut self.mods))
            .collect();
        diagnostics.extend(packages.iter().filter_map(versions::check_given));
        #[cfg(feature = "fs")]
        crate::fs::read_packages(
            &mut packages,
            &mut about,
            &mut self.limits,
            &self.load_options,
            &mut diagnostics,
        )?;
        (about.name, about.version) = (packages[0].name.clone(), packages[0].version.clone());
        let limits = self.limits.unwrap_or_default().0;
        #[cfg_attr(not(feature = "tables"), expect(unused_mut))]
        let (mut packages, sees): (Vec<_>, Vec<_>) = load_order(packages)
            .map_err(|errors| [&diagnostics[..], &errors].concat())?
            .into_iter()
            .unzip();
        #[cfg(feature = "tables")]
        {
            about.setup_done = crate::data::SetupDone::take(&mut packages, &mut diagnostics);
        }
        about.packages = packages
            .iter()
            .map(|package| (package.name.clone(), package.version.clone()))
            .collect();

        let (mut files, mut places) = (Vec::new(), Vec::new());
        for (package, sees) in packages.iter().zip(sees) {
            let first = files.len() as u32;
            files.extend_from_slice(&package.sources);
            let name = if package.name.is_empty() { "the game" } else { &package.name };
            places.push(Package { name: name.into(), files: first..files.len() as u32, sees });
        }
        diagnostics.extend(constants::replace(&mut files, &self.constants, limits.nesting));
        #[cfg(feature = "tables")]
        let tables =
            crate::data::PackageTables(packages.iter().map(Mod::readable_tables).collect());
        #[cfg(not(feature = "tables"))]
        let tables = ();
        let checked = check_packages(&files, &places, &tables, limits);
        diagnostics.extend(checked.diagnostics);
        #[cfg(feature = "tables")]
        if let Some((done, schema)) = about.setup_done.as_ref().zip(checked.schema.as_ref()) {
            done.withhold(&mut packages, schema, &mut diagnostics);
        }
        let start = checked.schema.map(|schema| State::new(schema, 0, limits.memory));
        #[cfg(feature = "tables")]
        let start = start
            .and_then(|empty| crate::data::load(empty, &packages, &mut about, &mut diagnostics));
        let known_keys = KnownKeys::new(checked.spawned_keys);
        if let Some(start) = &start {
            diagnostics.extend(known_keys.warnings(start, &files, &checked.key_mentions));
        }
        let engine = checked.tree.map(|program| {
            diagnostics.extend(versions::check_migrations(&program, &about));
            let hosts = self.hosts(&program, &mut diagnostics);
            Engine::new(program, hosts)
        });
        #[cfg(feature = "fluent")]
        let engine = {
            about.locales = crate::locale::Locales::read(
                &packages,
                engine.as_ref().map(|engine| &engine.program),
                &mut diagnostics,
            );
            engine.map(|engine| about.locales.announce(engine))
        };
        match (engine, start) {
            (Some(engine), Some(start)) if !diagnostics.iter().any(Diagnostic::is_error) => {
                Ok(Rules::new(self.identity, engine, start, about, known_keys, diagnostics))
            }
            _ => Err(diagnostics.into()),
        }
    }

    fn hosts(
        &self,
        program: &Program,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Option<HostFunction>> {
        // Two mods may declare an `extern fn` of the same name. One host function then serves both.
        let names = || program.externs.iter().map(|function| function.name.as_str());
        let hosts = names().map(|name| self.functions.get(name).cloned()).collect();
        let declared: BTreeSet<_> = names().collect();
        let unused = self.functions.keys().filter(|name| !declared.contains(name.as_str()));
        diagnostics.extend(unused.map(|name| {
            Diagnostic::warning(
                "unused",
                format!("the host supplies `{name}`, but the rules declare no such `extern fn`"),
            )
            .with_nearest(name, names())
        }));
        hosts
    }
}

impl fmt::Debug for RulesBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RulesBuilder").field("mods", &self.mods).finish_non_exhaustive()
    }
}
