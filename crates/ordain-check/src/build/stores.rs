//! How each assignment rounds, which follows from the places of what it stores.

use ordain_builtins::{Arith, Cleanup};

use crate::build::{self, Builder};
use crate::tree::{Assign, Source, Spawn, Stmt, StmtKind};

impl Builder<'_> {
    /// Gives each assignment its cleanup, and takes from its value the rounding that this makes needless.
    pub fn plan_stores(&mut self, body: &mut [Stmt]) {
        Stmt::walk_mut(body, &mut |stmt| match &mut stmt.kind {
            StmtKind::Assign(assign) => {
                plan_store(assign, self.schema[assign.field].constraint.places)
            }
            StmtKind::Spawn(spawn, _) => self.plan_spawn(spawn),
            StmtKind::Scope(scope) => {
                if let Source::Ensure(spawn) = &mut scope.selection.source {
                    self.plan_spawn(spawn);
                }
            }
            StmtKind::Let(..)
            | StmtKind::If { .. }
            | StmtKind::Repeat { .. }
            | StmtKind::Call(..)
            | StmtKind::Destroy(_)
            | StmtKind::Log(_)
            | StmtKind::Emit(..)
            | StmtKind::Command(..) => {}
        });
    }

    /// A spawn rounds with tolerance, which an exact value must not get.
    fn plan_spawn(&mut self, spawn: &mut Spawn) {
        for (field, value) in spawn.fields.iter_mut().filter(|(_, value)| value.places.is_some()) {
            if let Some(places) = self.schema[*field].constraint.places {
                *value = self.rounded(value.clone(), places);
            }
        }
    }
}

fn plan_store(assign: &mut Assign, kept: Option<u8>) {
    let placeholder = build::invalid(assign.value.span);
    let value = std::mem::replace(&mut assign.value, placeholder);
    (assign.cleanup, assign.value) = match (kept.zip(value.places), assign.op) {
        (None, None) => (Cleanup::TOLERANT, value),
        (None, Some(_)) | (_, Some(Arith::Div)) => (Cleanup::TOLERANT, value.unrounded()),
        (Some((_, 0)), Some(Arith::Mul)) => (Cleanup::None, value),
        // Several rows may multiply one target, so the places of the result are not known.
        (Some(_), Some(Arith::Mul)) => (Cleanup::OF_PRODUCT, value),
        // The result is a whole number of units, so no half can be misjudged.
        (Some((kept, given)), _) if given <= kept => (Cleanup::None, value.bare()),
        (Some((_, given)), _) => (Cleanup::ToPlaces(given), value.unrounded()),
    };
}
