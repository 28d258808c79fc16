//! Notices that a game's rules have been edited.

use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{RecursiveMode, Watcher};
use ordain::{Diagnostic, Error};

use crate::game::Game;

/// An editor writes a file in several steps, so a change counts once this long has passed without another.
const QUIET: Duration = Duration::from_millis(100);

pub struct Edits {
    changes: Receiver<()>,
    _watcher: notify::RecommendedWatcher,
}

/// Data files only make new worlds, and a run may itself be exporting some.
fn is_rules(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ["ord", "ftl", "toml"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    })
}

impl Edits {
    pub fn of(Game { game, mods }: &Game) -> Result<Self, Error> {
        let (sender, changes) = channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| {
                !event.kind.is_access() && event.paths.iter().any(|path| is_rules(path))
            }) {
                let _ = sender.send(());
            }
        });
        let watcher = watcher.and_then(|mut watcher| {
            mods.iter()
                .chain([game])
                .try_for_each(|folder| watcher.watch(folder, RecursiveMode::Recursive))
                .map(|()| watcher)
        });
        Ok(Self {
            changes,
            _watcher: watcher.map_err(|why| {
                Diagnostic::error("io", format!("cannot watch the game's files: {why}"))
            })?,
        })
    }

    /// Whether there has been an edit since it was last asked. With `waits`, it waits for one.
    pub fn take(&self, waits: bool) -> bool {
        let is_edited =
            if waits { self.changes.recv().is_ok() } else { self.changes.try_recv().is_ok() };
        while is_edited && self.changes.recv_timeout(QUIET).is_ok() {}
        is_edited
    }
}
