//! Notices that a game's files have been edited.
//!
//! File system events only trigger a check. The check lists the files as the loader does and
//! compares snapshots, so it sees exactly the loader's files, and a moved folder needs no special
//! case.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, SystemTime};

use notify::{Config, RecommendedWatcher, RecursiveMode, Watcher};
use ordain::files::{Links, Role};
use ordain::internal::resolve;
use ordain::{Diagnostic, Error, Rules};

use super::TEXT_TABLES;
use crate::game::Game;

/// The debounce interval. An editor writes a file in several steps, so an edit counts only once the
/// files have been unchanged for this long.
const QUIET: Duration = Duration::from_millis(100);

/// A change to some of a game's files.
pub struct Edit {
    /// The tables that were changed, added or removed.
    tables: Vec<PathBuf>,
}

impl Edit {
    /// Whether only a new world can show the edit. A table of content is part of the rules, but a
    /// workbook may have other sheets too.
    pub fn needs_new_world(&self, rules: &Rules) -> bool {
        let is_of_content = |path: &PathBuf| {
            let [stem, extension] = [path.file_stem(), path.extension()]
                .map(|part| part.unwrap_or_default().to_string_lossy().to_lowercase());
            let is_named = |kind: &str| rules.is_content(kind) && kind.to_lowercase() == stem;
            TEXT_TABLES.contains(&extension.as_str()) && rules.kind_names().any(is_named)
        };
        !self.tables.iter().all(is_of_content)
    }
}

pub struct Edits {
    game: Game,
    known: Snapshot,
    events: Receiver<()>,
    _watcher: RecommendedWatcher,
}

impl Edits {
    pub fn of(game: &Game) -> Result<Self, Error> {
        // A capacity of 1 is enough, because any event triggers a check of all files.
        let (sender, events) = sync_channel(1);
        let notice = move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = sender.try_send(());
            }
        };
        let cannot = |why| Diagnostic::error("io", format!("cannot watch the game's files: {why}"));
        let config = Config::default().with_follow_symlinks(game.links() == Links::Anywhere);
        let mut watcher = RecommendedWatcher::new(notice, config).map_err(cannot)?;
        game.folders()
            .try_for_each(|folder| watcher.watch(&resolve(folder), RecursiveMode::Recursive))
            .map_err(cannot)?;
        Ok(Self { game: game.clone(), known: Snapshot::of(game), events, _watcher: watcher })
    }

    /// Returns the edit since the last call, or `None` if there was none. With `waits`, it blocks
    /// until there is an edit.
    pub fn take(&mut self, waits: bool) -> Option<Edit> {
        loop {
            if waits {
                self.events.recv().ok()?
            } else {
                self.events.try_recv().ok()?
            };
            let edit = self.look();
            if edit.is_some() || !waits {
                return edit;
            }
        }
    }

    fn look(&mut self) -> Option<Edit> {
        let mut now = Snapshot::of(&self.game);
        if now == self.known {
            return None;
        }
        loop {
            std::thread::sleep(QUIET);
            let earlier = std::mem::replace(&mut now, Snapshot::of(&self.game));
            if earlier == now {
                return std::mem::replace(&mut self.known, now).edit_until(&self.known);
            }
        }
    }
}

/// A file's length, its modification time and a hash of its start, or `None` if it cannot be read.
/// The hash is needed because two quick writes may get the same time.
type Stamp = Option<(u64, SystemTime, u64)>;

fn stamp(path: &Path) -> io::Result<(u64, SystemTime, u64)> {
    const MOST_HASHED: u64 = 16 << 20;
    let (metadata, mut start) = (path.metadata()?, Vec::new());
    if metadata.is_file() {
        File::open(path)?.take(MOST_HASHED).read_to_end(&mut start)?;
    }
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(start);
    Ok((metadata.len(), metadata.modified()?, hash))
}

#[derive(Default, PartialEq)]
struct Snapshot {
    tables: BTreeMap<PathBuf, Stamp>,
    others: BTreeMap<PathBuf, Stamp>,
    /// The errors from listing the files, such as a symlink that leads out of the folder.
    errors: Vec<String>,
}

impl Snapshot {
    fn of(game: &Game) -> Self {
        let mut snapshot = Self::default();
        for listing in game.listings() {
            snapshot.errors.extend(listing.errors.iter().map(|error| error.message().into()));
            for file in listing.files {
                let stamp = stamp(&file.path);
                let is_table = file.role == Role::Table;
                let files = if is_table { &mut snapshot.tables } else { &mut snapshot.others };
                files.insert(file.path, stamp.ok());
            }
        }
        snapshot
    }

    fn edit_until(&self, later: &Self) -> Option<Edit> {
        let paths = self.tables.keys().chain(later.tables.keys());
        let tables = paths.filter(|&path| self.tables.get(path) != later.tables.get(path));
        (self != later).then(|| Edit { tables: tables.cloned().collect() })
    }
}
