//! What the checker says of a project, kept until its text changes.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ordain::Diagnostic;
use ordain_check::index::Index;
use ordain_syntax::Span;

use crate::project::Project;

/// An editor seldom has more projects open, and an older one is simply checked again.
const MOST_KEPT: usize = 16;

pub struct Analysis {
    pub project: Project,
    pub index: Index,
    pub diagnostics: Vec<Diagnostic>,
}

impl Analysis {
    /// With a cursor, only the declaration that holds it is checked in full.
    pub fn new(project: Project, cursor: Option<Span>) -> Self {
        let (index, diagnostics) =
            ordain_check::survey(&project.files, &project.packages, project.limits, cursor);
        Self { project, index, diagnostics }
    }

    pub fn text(&self, span: Span) -> &str {
        &self.project.files[span.file as usize].text()[span.range()]
    }
}

#[derive(Clone, Default)]
pub struct Cache(Arc<Mutex<Vec<Arc<Slot>>>>);

/// A thread that finds it empty fills it, and any other waits for that one.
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

    /// The quickest that knows the names near a cursor.
    pub fn near(&self, project: Project, cursor: Span) -> Arc<Analysis> {
        let ready = self.slot(&project).analysis.get().cloned();
        ready.unwrap_or_else(|| Arc::new(Analysis::new(project, Some(cursor))))
    }
}
