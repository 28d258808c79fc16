//! The checker's results for a project, cached until the project's text changes.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ordain::Diagnostic;
use ordain_check::index::Index;
use ordain_syntax::Span;

use crate::project::Project;

/// The most projects in the cache. An editor seldom has more open, and an evicted project is simply
/// checked again.
const MOST_KEPT: usize = 16;

pub struct Analysis {
    pub project: Project,
    pub index: Index,
    pub diagnostics: Vec<Diagnostic>,
}

impl Analysis {
    /// Checks the project. With a cursor, only the declaration at the cursor is checked in full.
    pub fn new(project: Project, cursor: Option<Span>) -> Self {
        let (index, diagnostics) =
            ordain_check::survey(&project.files, &project.packages, &(), project.limits, cursor);
        Self { project, index, diagnostics }
    }

    pub fn text(&self, span: Span) -> &str {
        &self.project.files[span.file as usize].text()[span.range()]
    }
}

#[derive(Clone, Default)]
pub struct Cache(Arc<Mutex<Vec<Arc<Slot>>>>);

/// A cache entry. The first thread that needs the analysis computes it, and other threads wait.
struct Slot {
    project: Project,
    analysis: OnceLock<Arc<Analysis>>,
}

impl Cache {
    fn slot(&self, project: &Project) -> Arc<Slot> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(slot) = kept.iter().find(|slot| slot.project.is_like(project)) {
            return slot.clone();
        }
        kept.retain(|older| older.project.home != project.home);
        kept.insert(0, Arc::new(Slot { project: project.clone(), analysis: OnceLock::new() }));
        kept.truncate(MOST_KEPT);
        kept[0].clone()
    }

    pub fn whole(&self, project: Project) -> Arc<Analysis> {
        self.slot(&project).analysis.get_or_init(|| Arc::new(Analysis::new(project, None))).clone()
    }

    /// Returns an analysis that covers the names near `cursor`: the cached full analysis if it is
    /// ready, and otherwise a quicker partial one.
    pub fn near(&self, project: Project, cursor: Span) -> Arc<Analysis> {
        let ready = self.slot(&project).analysis.get().cloned();
        ready.unwrap_or_else(|| Arc::new(Analysis::new(project, Some(cursor))))
    }
}
