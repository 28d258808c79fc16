//! Warns of the loaded values that a bound cuts, where that bound is a formula. A fixed range is
//! checked as each value is read, but a formula needs the whole world.

use ordain_builtins::display_number;
use ordain_exec::HostChange;
use ordain_syntax::wording::counted;

use crate::{Diagnostic, Error, World};

/// Where a world's values have come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Tables,
    Save,
}

impl World {
    pub(crate) fn cut_with_warnings(&mut self, origin: Origin) -> Result<(), Error> {
        let rules = self.rules.clone();
        let (bounds, schema) = (&rules.0.engine.program.bounds, &rules.0.engine.program.schema);
        let columns = bounds.iter().flat_map(|bound| schema.columns_of(bound.field));
        let before: Vec<_> =
            columns.map(|field| (field, self.state.column(field).clone())).collect();
        self.enforce_bounds(HostChange::Anything)?;
        for (field, old) in before {
            let (declared, old, new) =
                (&schema[field], old.numbers(), self.state.column(field).numbers());
            // A default above the bound is a way to start full, so no table need have given it.
            let is_given = |value| origin == Origin::Save || value != declared.default.number();
            let slots = self.state.all(declared.kind).slots().map(|slot| slot as usize);
            let mut cut = slots.filter(|&slot| old[slot] != new[slot] && is_given(old[slot]));
            let Some(first) = cut.next() else { continue };
            let message = format!(
                "the bounds of `{}` cut {}, first that of {}, from {} to {}",
                declared.name,
                counted(1 + cut.count(), "value"),
                self.state.describe(declared.kind, first as u32),
                display_number(old[first]),
                display_number(new[first]),
            );
            let code = if origin == Origin::Save { "save-changed" } else { "out-of-range" };
            self.warnings.push(Diagnostic::warning(code, message));
        }
        Ok(())
    }
}
