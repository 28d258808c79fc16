//! How each assignment rounds, which follows from the places of what it stores.

use ordain_builtins::{Arith, Cleanup};

use super::Checker;
use crate::tree::{Assign, Stmt, StmtKind};

impl Checker<'_> {
    /// Gives each assignment its cleanup, and takes from its value the rounding that this makes needless.
    pub(super) fn plan_stores(&self, body: &mut [Stmt]) {
        Stmt::walk_mut(body, &mut |stmt| {
            if let StmtKind::Assign(assign) = &mut stmt.kind {
                plan_store(assign, self.schema[assign.field].fit.places);
            }
        });
    }
}

fn plan_store(assign: &mut Assign, kept: Option<u8>) {
    let placeholder = Checker::invalid(assign.value.span);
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
