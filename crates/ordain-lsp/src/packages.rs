//! Finds the folders of the game and the mods that a package depends on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ordain::files::Links;
use ordain_check::Limits;
use toml::de::{DeTable, DeValue};
use walkdir::WalkDir;

use crate::workspace::Workspace;

pub const MANIFEST: &str = "ordain.toml";

/// How many ancestor folders of a mod are searched for packages. The search covers each ancestor,
/// its subfolders and the subfolders of its `mods`.
const LEVELS: usize = 3;

/// The most entries read from one folder. A larger folder is unlikely to be a collection of games.
const MOST_ENTRIES: usize = 2000;

/// The depth and the folder count limit the search of a workspace folder, which may be a whole
/// disk.
const WORKSPACE_DEPTH: usize = 6;
const MOST_WORKSPACE_FOLDERS: usize = 20_000;

/// The parts of an `ordain.toml` that the checker needs. Errors in the file are ignored here, and
/// are reported when the game is loaded.
#[derive(Clone)]
pub struct Manifest {
    pub folder: PathBuf,
    pub name: String,
    pub depends: Vec<String>,
    pub limits: Limits,
}

impl Manifest {
    pub fn read(folder: &Path) -> Option<Self> {
        let path = Some(folder.join(MANIFEST)).filter(|path| path.is_file())?;
        let inside = Links::Inside.check(folder, &path).ok();
        let source = inside.and_then(|()| ordain::read_source(path).ok());
        let (table, _) = DeTable::parse_recoverable(source.as_ref().map_or("", |own| own.text()));
        let setting = |name: &str| table.get_ref().get(name).map(|value| value.get_ref());
        let limit = |name: &str, most: u64| {
            let number = setting("limits")?.as_table()?.get(name)?.get_ref().as_integer()?;
            u64::from_str_radix(number.as_str(), number.radix())
                .ok()
                .filter(|n| (1..=most).contains(n))
        };
        let mut limits = Limits::DEFAULT;
        limits.source = limit("source", Limits::MOST_SOURCE).unwrap_or(limits.source);
        limits.memory = limit("memory", u64::MAX).unwrap_or(limits.memory);
        limits.nesting =
            limit("nesting", Limits::MOST_NESTING.into()).map_or(limits.nesting, |n| n as u32);
        let depends = setting("depends").and_then(DeValue::as_table).into_iter().flatten();
        Some(Self {
            folder: folder.into(),
            name: setting("name").and_then(DeValue::as_str).unwrap_or_default().into(),
            depends: depends.map(|(name, _)| name.get_ref().to_string()).collect(),
            limits,
        })
    }
}

/// Returns the packages near `folder`: first those in the folders that the editor's options name,
/// then those around its ancestors, nearest first, then those in the workspace roots.
pub fn neighbours(workspace: &Workspace, folder: &Path) -> Vec<Manifest> {
    let named: Vec<_> = workspace.game().into_iter().chain(workspace.mods()).collect();
    let near = named.iter().map(PathBuf::as_path).chain(folder.ancestors().take(LEVELS + 1));
    let (mut found, mut seen) = (Vec::new(), BTreeSet::from([folder.to_owned()]));
    for place in near.chain(workspace.roots.iter().map(PathBuf::as_path)) {
        let entries = [place.into(), place.join("mods")].map(|outer| outer.read_dir());
        let entries = entries.into_iter().flatten().flat_map(|all| all.take(MOST_ENTRIES));
        let inner: BTreeSet<_> = entries.flatten().map(|entry| entry.path()).collect();
        let fresh =
            [place.into()].into_iter().chain(inner).filter(|path| seen.insert(path.clone()));
        found.extend(fresh.filter_map(|path| Manifest::read(&path)));
    }
    found
}

/// The packages anywhere in the editor's workspace folders, other than in hidden ones.
pub fn in_workspace(workspace: &Workspace) -> impl Iterator<Item = Manifest> {
    workspace.roots.iter().flat_map(|root| {
        let entries = WalkDir::new(root).max_depth(WORKSPACE_DEPTH).into_iter();
        let folders = entries.filter_entry(|entry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0 || (entry.file_type().is_dir() && !is_hidden)
        });
        folders
            .flatten()
            .take(MOST_WORKSPACE_FOLDERS)
            .filter_map(|entry| Manifest::read(entry.path()))
    })
}

/// A package and its transitive dependencies.
#[derive(Default)]
pub struct Chain {
    /// The packages in load order, with the game first. Each has the indexes of the packages whose
    /// declarations it can use.
    pub packages: Vec<(Manifest, BTreeSet<usize>)>,
    /// The names of the dependencies that were not found.
    pub missing: Vec<String>,
}

impl Chain {
    pub fn of(workspace: &Workspace, own: &Manifest) -> Self {
        let mut chain = Self::default();
        let game = workspace.game().and_then(|folder| Manifest::read(&folder));
        let needs_others = game.iter().chain([own]).any(|package| !package.depends.is_empty());
        let mut known = if needs_others { neighbours(workspace, &own.folder) } else { Vec::new() };
        known.insert(0, own.clone());
        for package in game.iter().chain([own]) {
            chain.add(package, &known, &mut Vec::new());
        }
        chain
    }

    /// Adds `package` after its dependencies and returns its index, or `None` on a dependency
    /// cycle. `path` holds the folders of the packages that are being added, to detect cycles.
    fn add(
        &mut self,
        package: &Manifest,
        known: &[Manifest],
        path: &mut Vec<PathBuf>,
    ) -> Option<usize> {
        let place = self.packages.iter().position(|(added, _)| added.folder == package.folder);
        if place.is_some() || path.contains(&package.folder) {
            return place;
        }
        path.push(package.folder.clone());
        let mut sees = BTreeSet::from([0]);
        for name in &package.depends {
            let game = || known.iter().find(|other| name == "base" && other.depends.is_empty());
            match known.iter().find(|other| other.name == *name).or_else(game) {
                Some(needed) => {
                    let place = self.add(needed, known, path);
                    sees.extend(place.iter().flat_map(|&place| &self.packages[place].1));
                }
                None => self.missing.push(name.clone()),
            }
        }
        path.pop();
        sees.insert(self.packages.len());
        self.packages.push((package.clone(), sees));
        Some(self.packages.len() - 1)
    }
}
