//! Notices that a game's files have been edited.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{RecursiveMode, Watcher};
use ordain::{Diagnostic, Error};

use crate::game::Game;

/// An editor writes a file in several steps, so a change counts once this long has passed without another.
const QUIET: Duration = Duration::from_millis(100);

/// In the order of how much must be done again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    Rules,
    Data,
}

pub struct Edits {
    changes: Receiver<Edit>,
    _watcher: notify::RecommendedWatcher,
}

impl Edits {
    /// What lands in `export` is the run's own doing, and no edit.
    pub fn of(Game { game, mods }: &Game, export: Option<PathBuf>) -> Result<Self, Error> {
        let (sender, changes) = channel();
        let folders = || mods.iter().chain([game]);
        let data: Vec<_> = folders().map(|folder| folder.join("data")).collect();
        let notice = move |event: notify::Result<notify::Event>| {
            let paths =
                event.iter().filter(|event| !event.kind.is_access()).flat_map(|event| &event.paths);
            if let Some(edit) =
                paths.filter_map(|path| edit_of(path, &data, export.as_deref())).max()
            {
                let _ = sender.send(edit);
            }
        };
        let cannot = |why| Diagnostic::error("io", format!("cannot watch the game's files: {why}"));
        let mut watcher = notify::recommended_watcher(notice).map_err(cannot)?;
        folders()
            .try_for_each(|folder| watcher.watch(folder, RecursiveMode::Recursive))
            .map_err(cannot)?;
        Ok(Self { changes, _watcher: watcher })
    }

    /// The greatest edit since it was last asked. With `waits`, it waits for one.
    pub fn take(&self, waits: bool) -> Option<Edit> {
        let first = if waits { self.changes.recv().ok() } else { self.changes.try_recv().ok() };
        std::iter::successors(first, |_| self.changes.recv_timeout(QUIET).ok()).max()
    }
}

fn edit_of(path: &Path, data: &[PathBuf], export: Option<&Path>) -> Option<Edit> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "ord" | "ftl" | "toml" => Some(Edit::Rules),
        "csv" => {
            let folder = path.parent()?.canonicalize().ok()?;
            let holds_it = |other: &Path| other.canonicalize().is_ok_and(|other| other == folder);
            (data.iter().any(|data| holds_it(data)) && !export.is_some_and(holds_it))
                .then_some(Edit::Data)
        }
        _ => None,
    }
}
