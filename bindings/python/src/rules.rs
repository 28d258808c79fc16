//! Compiling a `Recipe`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ordain::files::{Links, Listing, Role};
use ordain::{Mod, Record, Source};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::convert::Named;
use crate::host::{self, released};
use crate::keys;
use crate::records::{convert, result};
use crate::report::{Object, Result, diagnostics};

/// The fields of Python's `ordain.Limits`. `None` means the default limit.
#[derive(FromPyObject)]
pub struct Limits {
    work: Option<u64>,
    memory: Option<u64>,
    nesting: Option<u32>,
    source: Option<u64>,
    value_size: Option<u64>,
    reactions: Option<u32>,
}

impl From<Limits> for ordain::Limits {
    fn from(given: Limits) -> Self {
        let all = given.work.into_iter().fold(Self::defaults(), Self::work);
        let all = given.memory.into_iter().fold(all, Self::memory);
        let all = given.nesting.into_iter().fold(all, Self::nesting);
        let all = given.source.into_iter().fold(all, Self::source);
        let all = given.reactions.into_iter().fold(all, Self::reactions);
        given.value_size.into_iter().fold(all, Self::value_size)
    }
}

/// The fields of Python's `ordain._rules.Recipe` that the rules builder needs.
#[derive(FromPyObject)]
struct Recipe {
    sources: Vec<(String, PyBackedBytes)>,
    data: BTreeMap<String, PyBackedBytes>,
    constants: Named,
    functions: BTreeMap<String, Object>,
    limits: Option<Limits>,
}

/// A game or a mod: the path of its folder, or an `ordain._folder.Folder` that holds its files.
#[derive(FromPyObject)]
enum Package {
    #[pyo3(annotation = "a path")]
    OnDisk(PathBuf),
    #[pyo3(annotation = "a kept folder")]
    Kept { path: PathBuf, files: BTreeMap<String, PyBackedBytes> },
}

fn copied(files: BTreeMap<String, PyBackedBytes>) -> impl Iterator<Item = (String, Vec<u8>)> {
    files.into_iter().map(|(path, bytes)| (path, bytes.to_vec()))
}

pub fn decoded(name: &str, bytes: &[u8]) -> Result<Source> {
    Ok(Source::decode(name, bytes).map_err(ordain::Error::from)?)
}

/// Returns the paths of the files that the engine reads from the folder of a game or a mod.
#[pyfunction]
pub fn package_files(folder: PathBuf, allow_links: bool) -> Result<Vec<PathBuf>> {
    let links = if allow_links { Links::Anywhere } else { Links::Inside };
    let Listing { files, errors } = Listing::of(&folder, links, Role::READ);
    if !errors.is_empty() {
        return Err(ordain::Error::from(errors).into());
    }
    Ok(files.into_iter().map(|file| file.path).collect())
}

#[pyclass(frozen, module = "ordain._native")]
pub struct Rules(pub ordain::Rules);

#[pymethods]
impl Rules {
    #[new]
    fn new(
        py: Python,
        recipe: Recipe,
        game: Option<Package>,
        mods: Vec<Package>,
        allow_links: bool,
    ) -> Result<Self> {
        let mut builder = ordain::Rules::builder();
        if allow_links {
            builder = builder.allow_links();
        }
        builder = match game {
            Some(Package::OnDisk(folder)) => builder.folder(folder),
            Some(Package::Kept { path, files }) => builder.files_in(path, copied(files)),
            None => builder,
        };
        for package in mods {
            builder = builder.with_mod(match package {
                Package::OnDisk(folder) => Mod::folder(folder),
                Package::Kept { path, files } => Mod::files(path, copied(files)),
            });
        }
        for (name, bytes) in recipe.sources {
            builder = builder.source(&name, decoded(&name, &bytes)?.text());
        }
        for (kind, bytes) in recipe.data {
            builder = builder.data(&kind, decoded(&format!("data/{kind}.csv"), &bytes)?.text());
        }
        for (name, value) in recipe.constants.0 {
            builder = builder.constant(name, value);
        }
        for (name, function) in recipe.functions {
            builder = builder.function(name, move |call| host::call_from_rules(&function, call));
        }
        if let Some(limits) = recipe.limits {
            builder = builder.limits(limits.into());
        }
        released(py, || builder.build()).map(Self)
    }

    fn manifest(&self) -> (&str, &str, Option<u64>) {
        (self.0.name(), self.0.version(), self.0.ticks())
    }

    fn warnings(&self, py: Python) -> Result<Object> {
        diagnostics(py, self.0.warnings())
    }

    fn packages(&self) -> Vec<(&str, &str)> {
        self.0.packages().collect()
    }

    fn overrides(&self, py: Python) -> Result<Object> {
        result(py, &self.0.overrides(), &())
    }

    fn schema(&self, py: Python) -> Result<Object> {
        result(py, &released(py, || Ok(self.0.schema()))?, &self.0)
    }

    fn digest(&self, py: Python) -> String {
        py.detach(|| self.0.digest().to_string())
    }

    fn package_digests(&self, py: Python) -> Result<Object> {
        convert(py, &py.detach(|| Record::texts(self.0.package_digests())), &())
    }

    fn missing_functions(&self) -> Vec<&str> {
        self.0.missing_functions().collect()
    }

    fn languages(&self) -> Vec<&str> {
        self.0.languages().collect()
    }

    fn run_tests(&self, py: Python) -> Result<Vec<Object>> {
        let run = |name| {
            let outcome = released(py, || ordain::World::builder(&self.0).threads(1).test(name))?;
            convert(py, &Record::of(&outcome).with("name", Record::of(name)), &self.0)
        };
        self.0.tests().map(run).collect()
    }

    fn kinds(&self) -> Vec<&str> {
        self.0.kind_names().collect()
    }

    fn fields(&self, kind: &str) -> Result<Vec<&str>> {
        self.0.kind(kind)?;
        Ok(self.0.field_names(kind).collect())
    }

    /// Returns whether a table's column refers to a number field. Names match as in data files,
    /// ignoring letter case and the separators between words.
    fn holds_numbers(&self, kind: &str, column: &str) -> bool {
        let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let is_alike = |a: &str, b: &str| plain(a) == plain(b);
        self.0.kind_names().filter(|name| is_alike(name, kind)).any(|kind| {
            let mut fields = self.0.field_names(kind).filter(|name| is_alike(name, column));
            fields.any(|field| self.0.field::<f64>(kind, field).is_ok())
        })
    }

    fn actions(&self) -> Vec<&str> {
        self.0.actions().collect()
    }

    fn globals(&self) -> Vec<&str> {
        self.0.global_names().collect()
    }

    fn members(&self, name: &str) -> Result<Vec<&str>> {
        Ok(self.0.members(name)?.collect())
    }

    /// Checks that a field exists, and for content that the item does. Returns whether it is content.
    fn check_cell(&self, py: Python, kind: &str, key: &str, field: &str) -> Result<bool> {
        self.0.field::<ordain::Value>(kind, field)?;
        if !self.0.is_content(kind) {
            return Ok(false);
        }
        let items = released(py, || ordain::World::builder(&self.0).threads(1).empty())?;
        let found = items.find(self.0.kind(kind)?, &[key.into()]);
        Ok(found.map(|_| true).ok_or_else(|| keys::missing(&items, kind, key))?)
    }

    fn check_query(&self, name: &str, text: &str) -> Result<()> {
        self.0.query_with(&Source::new(name, text), &[])?;
        Ok(())
    }
}
