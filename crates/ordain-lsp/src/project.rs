//! The files that are checked together, as they are in the editor now.

use std::path::{Path, PathBuf};

use ordain::files::{Links, Listing, Role};
use ordain::{Diagnostic, Error, Source};
use ordain_check::{Limits, Package};

use crate::packages::{Chain, MANIFEST, Manifest, in_workspace, neighbours};
use crate::tables::Tables;
use crate::workspace::Workspace;

/// A game, a mod with all that it depends on, or a lone file.
#[derive(Clone)]
pub struct Project {
    /// The folder of the game or mod that the project is for, or the name of the lone file.
    pub home: PathBuf,
    /// The folder of each package, in load order. Empty for a lone file.
    pub folders: Vec<PathBuf>,
    pub packages: Vec<Package>,
    pub files: Vec<Source>,
    pub tables: Tables,
    pub limits: Limits,
    /// The names of the dependencies that were not found.
    pub missing: Vec<String>,
    /// The errors for the rules files that could not be read, and so are missing from `files`.
    pub unread: Vec<Diagnostic>,
}

impl Project {
    /// Returns the project that contains the source `name`, and that source's index in `files`.
    /// Returns `None` if the source cannot be read.
    pub fn around(workspace: &Workspace, name: &str) -> Option<(Self, u32)> {
        let folders = Path::new(name).ancestors().skip(1).filter(|folder| folder.is_absolute());
        let manifest = folders.into_iter().find_map(Manifest::read);
        if let Some(project) = manifest.map(|manifest| Self::of(workspace, &manifest))
            && let Some(file) = project.file(name)
        {
            return Some((project, file));
        }
        let lone = Self {
            home: name.into(),
            folders: Vec::new(),
            packages: vec![Package { name: "the file".into(), files: 0..1, sees: [0].into() }],
            files: vec![workspace.source(name).ok()?],
            tables: Tables::default(),
            limits: Limits::DEFAULT,
            missing: Vec::new(),
            unread: Vec::new(),
        };
        Some((lone, 0))
    }

    fn of(workspace: &Workspace, own: &Manifest) -> Self {
        let Chain { packages, missing } = Chain::of(workspace, own);
        let limits = packages.first().map_or(own.limits, |(game, _)| game.limits);
        let (home, (folders, places, files, tables, unread)) =
            (own.folder.clone(), Default::default());
        let mut project =
            Self { home, folders, packages: places, files, tables, limits, missing, unread };
        for (Manifest { folder, name, .. }, sees) in packages {
            let first = project.files.len() as u32;
            for source in sources(workspace, &folder) {
                match source {
                    Ok(source) => project.files.push(source),
                    Err(error) => project.unread.extend_from_slice(error.diagnostics()),
                }
            }
            let files = first..project.files.len() as u32;
            project.packages.push(Package { name: name.into(), files, sees });
            project.tables.add_package(&folder, &workspace.data_files);
            project.folders.push(folder);
        }
        project
    }

    pub fn file(&self, name: &str) -> Option<u32> {
        self.files.iter().rposition(|file| file.name() == name).map(|file| file as u32)
    }

    /// Returns this project and the others that may use its declarations: a project for each of its
    /// packages, without the overrides of later ones, and the workspace's other mods of the same
    /// game.
    pub fn with_relatives(&self, workspace: &Workspace) -> Vec<Self> {
        let mut related = vec![self.clone()];
        if self.folders.is_empty() {
            return related;
        }
        let open = workspace.documents.keys();
        let open = open.filter_map(|name| Path::new(name).ancestors().find_map(Manifest::read));
        let near = self.folders.iter().flat_map(|folder| neighbours(workspace, folder));
        let near = near.filter(|other| workspace.holds(&other.folder));
        let own = self.folders.iter().filter_map(|folder| Manifest::read(folder));
        for other in own.chain(open).chain(near).chain(in_workspace(workspace)) {
            let is_for_this_game = || {
                let chain = Chain::of(workspace, &other);
                chain.packages.first().map(|(game, _)| &game.folder) == self.folders.first()
            };
            if related.iter().all(|known| known.home != other.folder) && is_for_this_game() {
                related.push(Self::of(workspace, &other));
            }
        }
        related
    }

    /// Returns whether the two projects have the same contents, so that they can share an analysis.
    pub fn is_like(&self, other: &Self) -> bool {
        let same_file = |(a, b): (&Source, &Source)| a.name() == b.name() && a.text() == b.text();
        let same_package = |(a, b): (&Package, &Package)| a.name == b.name && a.sees == b.sees;
        (&self.folders, self.limits, &self.missing, self.files.len())
            == (&other.folders, other.limits, &other.missing, other.files.len())
            && self.unread.len() == other.unread.len()
            && self.tables.is_like(&other.tables)
            && self.packages.iter().zip(&other.packages).all(same_package)
            && self.files.iter().zip(&other.files).all(same_file)
    }
}

/// Returns the rules files of the package in `folder`, including open documents not yet on disk.
fn sources(workspace: &Workspace, folder: &Path) -> Vec<Result<Source, Error>> {
    let saved = Listing::of(folder, Links::Inside, &[Role::Rules]);
    let mut names: Vec<_> = saved.files.iter().map(|it| it.path.display().to_string()).collect();
    let is_unlisted = |name: &&String| {
        let path = Path::new(name);
        path.extension().is_some_and(|ending| ending == "ord")
            && !path.exists()
            && path.ancestors().find(|above| above.join(MANIFEST).is_file()) == Some(folder)
    };
    names.extend(workspace.documents.keys().filter(is_unlisted).cloned());
    names.sort_by_cached_key(|name| name.replace(std::path::MAIN_SEPARATOR, "/"));
    let errors = saved.errors.into_iter().map(|error| Err(error.into()));
    names.iter().map(|name| workspace.source(name)).chain(errors).collect()
}
