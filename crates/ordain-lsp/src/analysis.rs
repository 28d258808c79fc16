//! The checker's results for a project, cached until the project's text changes.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ordain::Diagnostic;
use ordain_check::index::{Declaration, Index, Sort, Space, Symbol};
use ordain_check::{Content, FieldId, KindId};
use ordain_syntax::Span;

use crate::project::Project;
use crate::tables::Row;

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
        let Project { files, packages, tables, limits, .. } = &project;
        let (index, diagnostics) = ordain_check::survey(files, packages, tables, *limits, cursor);
        Self { project, index, diagnostics }
    }

    pub fn text(&self, span: Span) -> &str {
        &self.project.files[span.file as usize].text()[span.range()]
    }

    pub fn content(&self, name: &str) -> Option<(KindId, &Content)> {
        let kind = self.index.schema.kind_named(name)?;
        Some((kind, self.index.schema[kind].content.as_deref()?))
    }

    /// Returns the rows that tables have for `symbol`, in load order. Only an item has any.
    pub fn rows(&self, symbol: &Symbol) -> Vec<Row<'_>> {
        let Symbol::Named(Space::Members(owner), item) = symbol else { return Vec::new() };
        let rows = |(kind, _)| self.project.tables.rows(&self.index.schema, kind, item);
        self.content(owner).map(rows).unwrap_or_default()
    }

    /// Returns the column of a stored field or a global. For a keyed one, it is the first.
    pub fn column(&self, own: &Declaration) -> Option<FieldId> {
        let kind = match (own.sort, &own.symbol) {
            (Sort::Global, _) => KindId::GLOBALS,
            (Sort::Field, Symbol::Named(Space::Fields(kind), _)) => {
                self.index.schema.kind_named(kind)?
            }
            _ => return None,
        };
        self.index.schema.kinds.get(kind.index())?.written_field(&own.name)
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
