//! Publishes the diagnostics of every project that has an open document.
//!
//! Rules are checked after each edit. Checking the manifest, the data and the entity keys in rules
//! needs the whole game to be loaded. That may take seconds, so it runs on another thread and reads
//! only saved files.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use lsp_server::Message;
use lsp_types::PublishDiagnosticsParams;
use lsp_types::notification::PublishDiagnostics;
use ordain::{Diagnostic, Error, Mod, Rules};

use crate::analysis::Analysis;
use crate::diagnostics::describe;
use crate::project::Project;
use crate::text::common_ends;
use crate::wire;
use crate::workspace::Workspace;

/// How long to wait for more jobs before checking. Editors send related messages in a burst, such
/// as the files of one change, or a change and a request.
const BURST: Duration = Duration::from_millis(1);

pub enum Job {
    Check(Workspace),
    /// The result of a background load: the project's `home`, and the diagnostics that were found.
    Loaded(PathBuf, Vec<Diagnostic>),
    Stop,
}

#[derive(Default)]
struct Load {
    /// The value of `Workspace::saves` when the last load started, or `None` before the first load.
    saves: Option<u64>,
    is_running: bool,
    found: Vec<Diagnostic>,
}

struct Publisher<'a> {
    send: &'a dyn Fn(Message),
    jobs: Sender<Job>,
    workspace: Workspace,
    loads: BTreeMap<PathBuf, Load>,
    /// The diagnostics last published for each source, keyed by its name.
    shown: BTreeMap<String, PublishDiagnosticsParams>,
}

pub fn run(queue: Receiver<Job>, jobs: Sender<Job>, send: &dyn Fn(Message)) {
    let (workspace, loads, shown) = Default::default();
    let mut publisher = Publisher { send, jobs, workspace, loads, shown };
    while let Ok(first) = queue.recv() {
        std::thread::sleep(BURST);
        for job in [first].into_iter().chain(queue.try_iter()) {
            match job {
                Job::Check(workspace) => publisher.workspace = workspace,
                Job::Loaded(home, found) => {
                    let load = publisher.loads.entry(home).or_default();
                    (load.is_running, load.found) = (false, found);
                }
                Job::Stop => return,
            }
        }
        // Survive a panic: the panic hook has printed it, and the check after the next edit may
        // succeed.
        let _ = catch_unwind(AssertUnwindSafe(|| publisher.publish()));
    }
}

impl Publisher<'_> {
    fn publish(&mut self) {
        let workspace = self.workspace.clone();
        let mut by_source: BTreeMap<String, Vec<Diagnostic>> =
            workspace.documents.keys().map(|name| (name.clone(), Vec::new())).collect();
        let mut projects: Vec<Project> = Vec::new();
        for name in workspace.documents.keys() {
            let is_own = |project: &Project| {
                let own = project.packages.last().map(|package| &package.files);
                own.zip(project.file(name)).is_some_and(|(own, file)| own.contains(&file))
            };
            if !projects.iter().any(is_own) {
                projects.extend(Project::around(&workspace, name).map(|(project, _)| project));
            }
        }
        self.loads.retain(|home, _| projects.iter().any(|project| project.home == *home));
        for project in projects {
            let analysis = workspace.cache.whole(project);
            let manifest = analysis.project.home.join(crate::packages::MANIFEST);
            for found in checked(&analysis).into_iter().chain(self.loaded(&analysis.project)) {
                let name = found.file().map_or(manifest.display().to_string(), String::from);
                by_source.entry(name).or_default().push(found);
            }
        }
        let earlier = std::mem::take(&mut self.shown);
        for (_, last) in earlier.iter().filter(|(name, _)| !by_source.contains_key(*name)) {
            self.notify(PublishDiagnosticsParams::new(last.uri.clone(), Vec::new(), None));
        }
        for (name, found) in by_source {
            let params = PublishDiagnosticsParams {
                uri: workspace.uri(&name),
                diagnostics: describe(&workspace, &found),
                version: workspace.documents.get(&name).and_then(|open| open.version),
            };
            if earlier.get(&name) != Some(&params) {
                self.notify(params.clone());
            }
            self.shown.insert(name, params);
        }
    }

    fn notify(&self, params: PublishDiagnosticsParams) {
        (self.send)(wire::notification::<PublishDiagnostics>(params));
    }

    /// Returns the diagnostics of the project's last background load, adjusted for unsaved edits.
    /// Starts another load if files have been saved since.
    fn loaded(&mut self, project: &Project) -> Vec<Diagnostic> {
        if project.folders.is_empty() || !project.missing.is_empty() {
            return Vec::new();
        }
        let (load, saves) =
            (self.loads.entry(project.home.clone()).or_default(), self.workspace.saves);
        if !load.is_running && load.saves.replace(saves) != Some(saves) {
            load.is_running = true;
            let (jobs, project) = (self.jobs.clone(), project.clone());
            std::thread::spawn(move || {
                let _ = jobs.send(Job::Loaded(project.home.clone(), load_saved(&project)));
            });
        }
        load.found.iter().filter_map(|found| follow_edits(found, project)).collect()
    }
}

/// Returns the checker's diagnostics. If a dependency is missing, returns only that error and any
/// syntax errors, since every name from the dependency would be reported as unknown.
fn checked(Analysis { project, diagnostics, .. }: &Analysis) -> Vec<Diagnostic> {
    let Some(name) = project.missing.first() else { return diagnostics.clone() };
    let lost = project.files.iter().map(|file| {
        let message =
            format!("cannot find `{name}`, on which this depends, so only its syntax is checked");
        Diagnostic::error("missing-dependency", message).in_file(file.name()).with_hint(
            "keep its folder beside this one, or name it in the editor's option `game` or `mods`",
        )
    });
    lost.chain(diagnostics.iter().filter(|found| found.code() == "syntax").cloned()).collect()
}

/// Loads the saved project as `ordain check` does, and returns the diagnostics that the checker
/// alone cannot find: unknown keys, and those outside rules files.
fn load_saved(project: &Project) -> Vec<Diagnostic> {
    let game = Rules::builder().folder(&project.folders[0]);
    let rules =
        project.folders[1..].iter().map(Mod::folder).fold(game, |game, added| game.with_mod(added));
    let rules = rules.build();
    let all = rules.as_ref().map_or_else(Error::diagnostics, Rules::warnings).iter();
    let is_new = |found: &&Diagnostic| {
        found.code() == ordain_check::UNKNOWN_KEY
            || found.file().is_none_or(|name| project.file(name).is_none())
    };
    all.filter(is_new).cloned().collect()
}

/// Moves a diagnostic from the saved text of a file to the same code in its edited text. Returns
/// `None` if the diagnostic overlaps the edited region.
fn follow_edits(found: &Diagnostic, project: &Project) -> Option<Diagnostic> {
    let place =
        found.place().and_then(|(saved, bytes)| Some((saved, bytes, project.file(saved.name())?)));
    let Some((saved, bytes, file)) = place else { return Some(found.clone()) };
    let now = &project.files[file as usize];
    let (head, tail) = common_ends(saved.text(), now.text());
    let from_end = saved.text().len() - bytes.start;
    let start = match bytes.end <= head {
        true => bytes.start,
        false => (from_end <= tail).then(|| now.text().len() - from_end)?,
    };
    Some(found.clone().at(now, start..start + bytes.len()))
}
