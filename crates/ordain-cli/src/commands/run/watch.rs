//! `run --watch`.

use std::path::PathBuf;
use std::time::Instant;

use ordain::internal::resolve;
use ordain::{Diagnostic, Error, World};

use super::edits::Edits;
use super::profile::Profile;
use super::summary::Census;
use super::{Args, Asked, Run, scripts};
use crate::console::Console;

pub struct Watch {
    edits: Edits,
    /// Whether the data files have changed since the world was built. It stays set until a reload
    /// succeeds.
    has_new_data: bool,
    /// Whether the world has been rebuilt from edited data and has not been run yet.
    has_started_anew: bool,
    /// A copy of the world from before a tick that failed part-way, to roll back to.
    before_stopped_tick: Option<World>,
}

impl Watch {
    pub fn new(args: &Args) -> Result<Self, Error> {
        let is_data = |export: &&PathBuf| {
            args.game.folders().any(|folder| resolve(&folder.join("data")) == resolve(export))
        };
        if let Some(export) = args.export.as_ref().filter(is_data) {
            let message = format!(
                "cannot write `{}`: with --watch, each export would be the next run's input",
                export.display()
            );
            return Err(Diagnostic::error("io", message)
                .with_hint("give `--export` another place")
                .into());
        }
        let edits = Edits::of(&args.game)?;
        Ok(Self { edits, has_new_data: false, has_started_anew: false, before_stopped_tick: None })
    }
}

impl Run<'_> {
    /// Runs `tick`. Under `--watch`, a failed tick is rolled back once its messages and faults have
    /// been shown, so that the next run starts from a consistent world.
    pub(super) fn revertibly(
        &mut self,
        tick: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let before = self.watch.is_some().then(|| self.world.clone());
        let outcome = tick(self);
        if let (Err(_), Some(watch)) = (&outcome, &mut self.watch) {
            watch.before_stopped_tick = before;
        }
        outcome
    }

    /// Under `--watch`, runs again after each edit. `outcome` is the result of the first run, and
    /// is returned as it is without `--watch`.
    pub(super) fn keep_watching(
        &mut self,
        mut outcome: Result<(), Error>,
        console: &mut Console,
    ) -> Result<(), Error> {
        while let Some(watch) = self.watch.as_mut().filter(|_| !console.is_closed()) {
            console.accept(std::mem::replace(&mut outcome, Ok(())));
            if let Some(before) = watch.before_stopped_tick.take() {
                self.world = before;
                console.note(format_args!(
                    "Went back to the world after tick {}.",
                    self.world.ticks()
                ));
            }
            if std::mem::take(&mut watch.has_started_anew) {
                outcome = self.once(Instant::now(), console);
                continue;
            }
            console.note("Watching for edits. Ctrl-C ends.");
            console.flush();
            if self.take_edit(true, console) && !self.has_started_anew() {
                outcome = self.once(Instant::now(), console);
            }
        }
        outcome
    }

    pub(super) fn has_started_anew(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.has_started_anew)
    }

    /// Reloads the game if its files were edited, and with `waits` blocks until they are. Returns
    /// `true` if there was an edit and the reload succeeded.
    pub(super) fn take_edit(&mut self, waits: bool, console: &mut Console) -> bool {
        let Some(watch) = &mut self.watch else { return false };
        let Some(edit) = watch.edits.take(waits) else { return false };
        let is_from_save = self.args.start.load.is_some();
        let is_of_data = edit.needs_new_world(self.world.rules());
        if is_of_data && is_from_save {
            console.note("Data files only make new worlds, and this one is from a save.");
        }
        watch.has_new_data |= is_of_data && !is_from_save;
        let starts_anew = watch.has_new_data;
        if !waits {
            // Report the faults so far, which the reload would discard with the old rules.
            self.world.take_faults().iter().for_each(|fault| console.report(&fault.diagnostic()));
        }
        console.forgive();
        let is_sound = self.take_up(starts_anew, console).is_some();
        console.forgive();
        if let Some(watch) = self.watch.as_mut().filter(|_| is_sound) {
            (watch.has_new_data, watch.has_started_anew) = (false, starts_anew);
        }
        console.note(match (is_sound, starts_anew) {
            (true, true) => "Started a new world from the edited data.".into(),
            (true, false) => format!("Reloaded the rules after tick {}.", self.world.ticks()),
            (false, _) => "Keeping the old rules.".into(),
        });
        is_sound
    }

    /// Reloads the rules, and with `starts_anew` also builds a new world. On an error it reports
    /// the error, changes nothing and returns `None`.
    fn take_up(&mut self, starts_anew: bool, console: &mut Console) -> Option<()> {
        let args = self.args;
        let rules = console.accept(args.game.load())?;
        console.report_all(rules.warnings());
        let asked = Asked::compile(args, self.finale, &rules, console);
        let scripts = if starts_anew { scripts(args, &rules, console) } else { Vec::new() };
        if console.has_failed() {
            return None;
        }
        if starts_anew {
            let world = args.start.world(&rules, console);
            self.world = console.accept(world)?;
        } else {
            console.accept(self.world.reload(&rules, args.start.drop_unknown))?;
            console.report_all(self.world.warnings());
        }
        (self.asked, self.scripts, self.profile) = (asked, scripts, Profile::new());
        self.untraced = args.trace.iter().collect();
        // Take the summary's baseline again, since the new rules may have other kinds and fields.
        self.census = self.census.take().map(|_| Census::of(&self.world));
        Some(())
    }
}
