//! Keeps `setup` and the tables of mods from changing exported entities a second time.
//!
//! An export includes an extra table, `setup-done.csv`, which lists the mods that were loaded. No
//! kind can have that name, and as a table it gets copied along with the others.

use std::sync::Arc;

use ordain_builtins::{Datum, NONE};
use ordain_check::tree::Effect;
use ordain_check::{KindId, Schema};
use ordain_table::Table;
use ordain_world::{OwnedState, State};

use super::naming::kind_of;
use crate::{Diagnostic, Error, Mod, World};

/// The name of the table that marks an export.
pub const TABLE: &str = "setup-done";
pub(super) const COLUMN: &str = "mod";

/// The maximum number of columns that a warning about `setup` names.
const MOST_NAMED: usize = 5;

/// A marker that the tables were exported after the setups of the game and of `mods` had run.
pub(crate) struct SetupDone {
    file: String,
    pub mods: Vec<String>,
    /// The places in load order of the mods whose rows and patches the export already holds.
    exported: Vec<usize>,
}

impl SetupDone {
    /// Removes the `setup-done` table from the packages, which are in load order, and parses it.
    pub fn take(packages: &mut [Mod], diagnostics: &mut Vec<Diagnostic>) -> Option<Self> {
        let mut done: Option<Self> = None;
        for (place, package) in packages.iter_mut().enumerate() {
            if let Some(done) = &mut done
                && done.mods.contains(&package.name)
                && package.tables.iter().all(|(name, _)| !name.eq_ignore_ascii_case(TABLE))
            {
                done.exported.push(place);
            }
            let own = package.tables.extract_if(.., |(name, _)| name.eq_ignore_ascii_case(TABLE));
            for source in own.filter_map(|(_, source)| source) {
                let file = source.name().into();
                let done =
                    done.get_or_insert(Self { file, mods: Vec::new(), exported: Vec::new() });
                match Table::read(&source, &[COLUMN]) {
                    Ok(table) => {
                        let name = |row| Some(table.column(COLUMN)?.text(row)?.to_owned());
                        done.mods.extend((0..table.len()).filter_map(name));
                    }
                    Err(errors) => diagnostics.extend(errors),
                }
            }
        }
        done
    }

    /// Removes the tables that the export already holds. Tables of content stay, as an export has
    /// none of their values.
    pub fn withhold(
        &self,
        packages: &mut [Mod],
        schema: &Schema,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        for &place in &self.exported {
            let Mod { name, tables, .. } = &mut packages[place];
            let count = tables.len();
            tables.retain(|(name, source)| {
                let kind = source.as_ref().and_then(|source| kind_of(schema, name, source).ok());
                kind.is_some_and(|kind| schema.is_content(kind))
            });
            diagnostics.extend((tables.len() < count).then(|| self.tables_left_out(name)));
        }
    }

    fn tables_left_out(&self, name: &str) -> Diagnostic {
        let message = format!(
            "the tables were exported with the mod `{name}`, so its own are not applied a second time"
        );
        Diagnostic::warning("setup-done", message)
            .in_file(&self.file)
            .with_hint("to apply its tables and its `setup` again, remove its row from this file")
    }

    /// Runs the setups. Tables hold no globals, modifiers or events, so a setup that ran before the
    /// export runs again to recreate them. If that would change the entities, only its changes to
    /// globals are kept.
    pub fn run_setups(&self, world: &mut World) -> Result<(), Error> {
        let rules = world.rules.clone();
        let (engine, about) = (&rules.0.engine, &rules.0.about);
        let has_run = |setup: &Arc<Effect>| {
            let name = &about.packages[engine.program.place_of(setup)].0;
            *name == about.name || self.mods.contains(name)
        };
        let mut is_undone = false;
        for setups in engine.program.setups.chunk_by(|a, b| has_run(a) == has_run(b)) {
            let (before, session) = (world.state.clone(), world.session.clone());
            engine.run_once(&mut world.state, &mut world.session, setups)?;
            let changed = has_run(&setups[0]).then(|| changed_columns(&before, &world.state));
            if let Some(changed) = changed.filter(|changed| !changed.is_empty()) {
                (world.state, world.session) = (with_globals_of(before, &world.state), session);
                world.warnings.push(self.warning(&changed));
                is_undone = true;
            }
        }
        if is_undone || engine.program.setups.is_empty() {
            // Running no effects still tests each modifier's `while` against the current entities.
            engine.run_once(&mut world.state, &mut world.session, &[])?;
        }
        Ok(())
    }

    fn warning(&self, changed: &[String]) -> Diagnostic {
        let mut names: Vec<_> =
            changed.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
        names.extend((changed.len() > MOST_NAMED).then(|| "…".into()));
        let message = format!(
            "the tables were exported after `setup`, which would change {} a second time, so it has set only the globals",
            names.join(", ")
        );
        Diagnostic::warning("setup-done", message)
            .in_file(&self.file)
            .with_hint("remove what the tables now hold from `setup`, or guard it as in `if count(Pop) == 0 { … }`")
            .with_hint("to have all of `setup` run over these tables, delete this file")
    }
}

/// Returns the names of the exported columns that differ between two states. For a kind that has
/// gained or lost entities, it returns only the kind's name.
fn changed_columns(before: &State, after: &State) -> Vec<String> {
    let schema = before.schema();
    let mut changed = Vec::new();
    let hashes = before.column_hashes().into_iter().zip(after.column_hashes());
    let differing: Vec<_> = hashes.filter(|(a, b)| a != b).map(|((name, _), _)| name).collect();
    let differs = |name: &String| differing.binary_search(name).is_ok();
    for kind in schema.declared_kinds() {
        if differs(&format!("{}.id", schema[kind].name)) {
            changed.push(schema[kind].name.to_string());
        } else {
            let names = schema.declared_fields(kind).map(|field| schema.full_name(field));
            changed.extend(names.filter(differs));
        }
    }
    changed
}

/// Returns `state` with the globals of `other`. Links to entities that only `other` has are
/// cleared, and such entities leave sets and lists.
fn with_globals_of(mut state: OwnedState, other: &State) -> OwnedState {
    let schema = other.schema();
    for field in schema.declared_fields(KindId::GLOBALS) {
        let mut value = other.get(field, 0).unwrap_or_default();
        if let Some(kind) = schema[field].element_type().kind() {
            let find = |link: &Datum| match link.word() {
                NONE => Some(Datum::Word(NONE)),
                slot => state.slot_of(kind, other.ids(kind)[slot as usize]).map(Datum::Word),
            };
            value = match schema[field].collection {
                Some(_) => value.list().iter().filter_map(find).collect(),
                None => find(&value).unwrap_or(Datum::Word(NONE)),
            };
        }
        state.set(field, 0, &value);
    }
    state
}
