//! A checked map.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use ordain::{Diagnostic, Error, FloatGuard, Source};

use crate::findings::Findings;
use crate::index::Index;
use crate::limits::MOST_BYTES;
use crate::listing::Format;
use crate::model::{Model, Role};
use crate::names::Names;
use crate::rules::{Program, Translation};
use crate::{lint, read, xml};

/// A checked map with its compiled rules. It never changes, so clone it freely and share it
/// between games and threads.
///
/// Territories and continents are numbered from 0, in the order of the file.
#[derive(Clone)]
pub struct Map(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub model: Model,
    pub names: Names,
    pub index: Index,
    pub program: Program,
    source: Source,
    title: String,
    rules: String,
    warnings: Vec<Diagnostic>,
}

impl Map {
    /// Reads and checks a map's file. The error holds every mistake in it, and the warnings too.
    ///
    /// The file is XML, or a `.map` of the game Conquest or Domination. Its content tells which.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (name, mut bytes) = (path.as_ref().display().to_string(), Vec::new());
        // The read itself is capped, because a pipe or a device has no length to check beforehand.
        std::fs::File::open(path)
            .and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|why| {
                Diagnostic::error("io", format!("cannot read `{name}`: {why}")).in_file(&name)
            })?;
        Self::from_bytes(&name, &bytes)
    }

    /// Like [`load`](Self::load), but reads bytes in the encoding that their XML declares. `name`
    /// is the file name that diagnostics show.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        check_size(name, bytes.len())?;
        let declared = xml::declared_encoding(bytes);
        let (source, warning) = Source::decode_with_warning(name, bytes, declared)?;
        ordain::with_large_stack(|| Self::checked(&source, warning))
    }

    /// Like [`load`](Self::load), but reads text that is already decoded.
    pub fn read(source: &Source) -> Result<Self, Error> {
        check_size(source.name(), source.text().len())?;
        ordain::with_large_stack(|| Self::checked(source, None))
    }

    fn checked(source: &Source, decoding: Option<Diagnostic>) -> Result<Self, Error> {
        let _mode = FloatGuard::enter();
        let mut findings = Findings::new(source);
        decoding.into_iter().for_each(|it| findings.add(&it.range().unwrap_or_default(), it));
        let (model, names) = match Format::of(source)? {
            Some(format) => read::listed(format.parse(source, &mut findings), &mut findings),
            None => read::model(xml::root(&xml::parse(source)?, &mut findings)?, &mut findings),
        };
        lint::check(&model, &mut findings);
        let warnings = findings.finish()?;
        let stem = Path::new(source.name()).file_stem().unwrap_or_default();
        let title = model.title.clone().unwrap_or_else(|| stem.to_string_lossy().into());
        let translation = Translation::of(&model, &title);
        let (program, index) =
            (Program::compile(&model, &translation, source.name())?, Index::of(&model));
        let (rules, source) = (translation.source, source.clone());
        Ok(Self(Arc::new(Shared { model, names, index, program, source, title, rules, warnings })))
    }

    /// Returns the map's `<title>`, or else the name of its file.
    pub fn title(&self) -> &str {
        &self.0.title
    }

    /// Returns the warnings about things in the map that are legal but probably wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Returns the Ordain source that the engine runs for the map's transforms and border
    /// conditions.
    pub fn rules(&self) -> &str {
        &self.0.rules
    }

    /// Returns the map as XML, to be saved as UTF-8. A `.map` file is converted, and XML stays as it
    /// was written.
    pub fn to_xml(&self) -> String {
        match self.0.model.remarks {
            Some(_) => xml::write::listed(&self.0.model, self.title()),
            None => xml::write::recoded(self.0.source.text()).into(),
        }
    }

    /// Returns the names of the territories.
    pub fn territories(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.model.territories.iter().map(|territory| territory.name.as_str())
    }

    /// Returns the names of the continents.
    pub fn continents(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0
            .model
            .with_role(Role::Continent)
            .map(|group| self.0.model.groups[group].name.as_str())
    }

    /// Returns the index of the territory with this name.
    pub fn territory(&self, name: &str) -> Option<usize> {
        self.0.names.get(name)
    }

    /// Returns the name of the territory with this index.
    pub fn name(&self, territory: usize) -> Option<&str> {
        self.0.model.territories.get(territory).map(|territory| territory.name.as_str())
    }
}

fn check_size(name: &str, bytes: usize) -> Result<(), Diagnostic> {
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    let message = format!("this file passes the limit of {} MiB", MOST_BYTES >> 20);
    Err(Diagnostic::error("limit", message).in_file(name))
}

impl std::fmt::Debug for Map {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Map").field(&self.title()).finish()
    }
}
