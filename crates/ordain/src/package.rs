//! A game or a mod before it is compiled, and the order in which several are loaded.

use std::collections::BTreeSet;
use std::ops::Range;

use semver::{Version, VersionReq};

use crate::{Diagnostic, Source};

/// A mod may use this name for the game, whatever that calls itself.
const BASE: &str = "base";

/// A mod, for [`RulesBuilder::with_mod`](crate::RulesBuilder::with_mod).
///
/// ```
/// use ordain::{Mod, Rules, World};
///
/// let harder = Mod::new("harder", "1.0.0").source("tax.ord", "override const TAX = 0.5");
/// let rules = Rules::builder().source("game.ord", "const TAX = 0.1").with_mod(harder).build()?;
/// assert_eq!(World::new(&rules, 0)?.eval(&rules.query("TAX")?, &[])?, 0.5.into());
/// # Ok::<(), ordain::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Mod {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) depends: Vec<Dependency>,
    pub(crate) sources: Vec<Source>,
    /// By the name of the kind. None is a file that could not be read, and has been reported.
    #[cfg(feature = "tables")]
    pub(crate) tables: Vec<(String, Option<Source>)>,
    /// By language.
    #[cfg(feature = "fluent")]
    pub(crate) locales: Vec<(String, Source)>,
    #[cfg(feature = "fs")]
    pub(crate) folder: Option<crate::fs::Folder>,
}

pub(crate) struct Dependency {
    pub name: String,
    pub versions: String,
    pub place: Option<(Source, Range<usize>)>,
}

impl Mod {
    /// A mod with nothing in it yet.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self { name: name.into(), version: version.into(), ..Self::default() }
    }

    /// The mod in a folder, which is laid out as a game is.
    #[cfg(feature = "fs")]
    pub fn folder(path: impl Into<std::path::PathBuf>) -> Self {
        Self { folder: Some(crate::fs::Folder::on_disk(path.into())), ..Self::default() }
    }

    /// The mod in files that the host holds, as for [`RulesBuilder::files`](crate::RulesBuilder::files).
    /// They include its manifest. Diagnostics show them as lying in `folder`.
    #[cfg(feature = "fs")]
    pub fn files(
        folder: impl Into<std::path::PathBuf>,
        files: impl IntoIterator<Item = (impl AsRef<std::path::Path>, impl Into<Vec<u8>>)>,
    ) -> Self {
        Self { folder: Some(crate::fs::Folder::in_memory(folder.into(), files)), ..Self::default() }
    }

    /// Needs another package, in versions written as for Cargo: `"1"`, `">=1.2, <3"` or `"*"`.
    pub fn depends(mut self, name: impl Into<String>, versions: impl Into<String>) -> Self {
        self.depends.push(Dependency { name: name.into(), versions: versions.into(), place: None });
        self
    }

    /// Adds declarations, with the name that diagnostics show for them.
    pub fn source(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.sources.push(Source::new(name, text));
        self
    }

    /// Adds rows to the data of a kind, or patches those that have the same keys.
    #[cfg(feature = "tables")]
    pub fn data(mut self, kind: impl Into<String>, csv: impl Into<String>) -> Self {
        let kind = kind.into();
        let source = Source::new(self.path(&format!("data/{kind}.csv")), csv);
        self.tables.push((kind, Some(source)));
        self
    }

    /// Adds Fluent messages for a language, such as `fr` or `pt-BR`.
    #[cfg(feature = "fluent")]
    pub fn locale(mut self, language: impl Into<String>, fluent: impl Into<String>) -> Self {
        let language = language.into();
        let source = Source::new(self.path(&format!("locale/{language}.ftl")), fluent);
        self.locales.push((language, source));
        self
    }

    #[cfg(any(feature = "tables", feature = "fluent"))]
    fn path(&self, file: &str) -> String {
        if self.name.is_empty() { file.into() } else { format!("{}/{file}", self.name) }
    }
}

impl Dependency {
    fn error(&self, code: &'static str, message: String) -> Diagnostic {
        let error = Diagnostic::error(code, message);
        self.place.iter().fold(error, |error, (source, range)| error.at(source, range.clone()))
    }

    /// Checks that `found`, on which `needer` depends, has one of these versions.
    fn check_version(&self, needer: &Mod, found: &Mod) -> Result<(), Diagnostic> {
        let wanted = VersionReq::parse(&self.versions).map_err(|why| {
            self.error("bad-manifest", format!("cannot read these versions: {why}"))
                .with_hint(r#"write "1", ">=1.2, <3" or "*""#)
        })?;
        let mut spellings =
            ["", ".0", ".0.0"].into_iter().map(|rest| format!("{}{rest}", found.version));
        if wanted == VersionReq::STAR
            || spellings.any(|version| {
                Version::parse(&version).is_ok_and(|version| wanted.matches(&version))
            })
        {
            return Ok(());
        }
        let message = format!(
            "`{}` needs `{}` in version {}, but it has version {}",
            needer.name, found.name, self.versions, found.version
        );
        Err(self
            .error("missing-dependency", message)
            .with_hint("use another version of one of them"))
    }
}

/// Puts packages, of which the game is the first, in load order: each after those that it depends
/// on, and otherwise as given. Gives each with the places of all that it can use.
pub(crate) fn load_order(
    packages: Vec<Mod>,
) -> Result<Vec<(Mod, BTreeSet<usize>)>, Vec<Diagnostic>> {
    let mut needs = dependencies(&packages)?;
    // Every mod is for the game, unless the game itself needs it.
    let mut before_game = vec![0];
    for at in 0..packages.len() {
        let Some(&package) = before_game.get(at) else { break };
        before_game.extend(
            needs[package].iter().filter(|other| !before_game.contains(other)).collect::<Vec<_>>(),
        );
    }
    (0..packages.len())
        .filter(|package| !before_game.contains(package))
        .for_each(|package| needs[package].push(0));

    let (mut order, mut sees) = (Vec::new(), Vec::<BTreeSet<usize>>::new());
    while order.len() < packages.len() {
        let waiting = || (0..packages.len()).filter(|package| !order.contains(package));
        let Some(next) =
            waiting().find(|&package| needs[package].iter().all(|other| order.contains(other)))
        else {
            let names: Vec<_> =
                waiting().map(|package| format!("`{}`", packages[package].name)).collect();
            let error = Diagnostic::error(
                "cycle",
                format!(
                    "these packages cannot be ordered, as their `depends` form a cycle: {}",
                    names.join(", ")
                ),
            );
            return Err(vec![error.with_hint("remove one of the dependencies")]);
        };
        let earlier = order.iter().zip(&sees).filter(|(package, _)| needs[next].contains(package));
        sees.push(earlier.flat_map(|(_, seen)| seen).copied().chain([order.len()]).collect());
        order.push(next);
    }
    let mut packages: Vec<_> = packages.into_iter().map(Some).collect();
    Ok(order.into_iter().filter_map(|package| packages[package].take()).zip(sees).collect())
}

fn dependencies(packages: &[Mod]) -> Result<Vec<Vec<usize>>, Vec<Diagnostic>> {
    let named = |name: &str| packages.iter().position(|package| package.name == name);
    let (mut needs, mut errors) = (vec![Vec::new(); packages.len()], Vec::new());
    for (at, package) in packages.iter().enumerate() {
        if named(&package.name) != Some(at) {
            let error = Diagnostic::error(
                "duplicate-name",
                format!("two packages are named `{}`", package.name),
            );
            errors.push(error.with_hint("load only one of them"));
        }
        for dependency @ Dependency { name, .. } in &package.depends {
            let Some(found) = named(name).or((name == BASE && at > 0).then_some(0)) else {
                let error = dependency.error(
                    "missing-dependency",
                    format!("`{}` depends on `{name}`, which is not loaded", package.name),
                );
                let hint = if at == 0 {
                    "if this is a mod, run its game and name it with --mod"
                } else {
                    "load it too, with --mod"
                };
                errors.push(
                    error
                        .with_nearest(name, packages.iter().map(|package| package.name.as_str()))
                        .with_hint(hint),
                );
                continue;
            };
            errors.extend(dependency.check_version(package, &packages[found]).err());
            needs[at].push(found);
        }
    }
    if errors.is_empty() { Ok(needs) } else { Err(errors) }
}
