//! Chooses how each assignment rounds, from the decimal places of its value and of its field.

use ordain_builtins::{Arith, Cleanup};

use crate::build::{self, Builder};
use crate::tree::{Assign, Source, Spawn, Stmt, StmtKind};

impl Builder<'_> {
    /// Sets each assignment's `cleanup` (how it removes floating-point error before it rounds), and
    /// strips from its value any rounding that the store makes redundant.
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
            | StmtKind::Dispatch(..)
            | StmtKind::Command(..) => {}
        });
    }

    /// Rounds in advance each spawned value whose decimal places are known. The spawn itself rounds
    /// with a tolerance, which could round an exact value the wrong way.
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
        // Several rows may multiply one target, so the result's decimal places are not known.
        (Some(_), Some(Arith::Mul)) => (Cleanup::OF_PRODUCT, value),
        // The result has no more decimal places than the field, so it is never near a rounding tie.
        (Some((kept, given)), _) if given <= kept => (Cleanup::None, value.bare()),
        (Some((_, given)), _) => (Cleanup::ToPlaces(given), value.unrounded()),
    };
}
