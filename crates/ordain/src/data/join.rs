//! Adds table rows and cells to a loaded world whose save was made without those tables.
//!
//! The values come from the starting state of a new game, in which all tables have already been
//! checked and merged. The main task is to find each entity of that state in the loaded world.

use ordain_builtins::{Datum, NONE};
use ordain_check::{FieldId, KindId};
use ordain_syntax::wording::examples;
use ordain_world::{Draft, OwnedState, State};

use super::lists::drop_other_sides;
use super::origins::Origin;
use crate::{Diagnostic, Rules};

/// The maximum number of rows that one warning names.
const MOST_EXAMPLES: usize = 3;

/// An entity of the tables, by its kind and its slot in the starting state.
type Source = (KindId, u32);

/// Where an entity of the tables is in the loaded world.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    /// The entity has not been looked up yet. If `is_new`, it will be added unless the loaded world
    /// already has its key.
    Unknown {
        is_new: bool,
    },
    /// The lookup is waiting for those of the entities that the key and the parent link refer to.
    Waiting {
        is_new: bool,
    },
    /// The entity is not in the loaded world, and will be added.
    New,
    Added(u32),
    Found(u32),
    Missing,
}

/// Adds the rows and cells of each table that `is_new` selects. From all other tables it adds the
/// cells of the fields that `is_new_field` selects. Returns whether there was anything to add.
pub(crate) fn join(
    state: &mut OwnedState,
    rules: &Rules,
    is_new: impl Fn(&Origin) -> bool,
    is_new_field: impl Fn(FieldId) -> bool,
    warnings: &mut Vec<Diagnostic>,
) -> Result<bool, Diagnostic> {
    let tables = rules.0.about.origins.iter().map(|origin| {
        let is_new = is_new(origin);
        let cells = origin.cells.iter().filter(|(field, _)| is_new || is_new_field(*field));
        let added = if is_new { &origin.added[..] } else { &[] };
        Part { origin, added, cells: cells.collect() }
    });
    let parts: Vec<_> =
        tables.filter(|part| !part.added.is_empty() || !part.cells.is_empty()).collect();
    if parts.is_empty() {
        return Ok(false);
    }
    let schema = state.schema().clone();
    schema.kind_ids().for_each(|kind| state.compact(kind));
    let mut joiner = Joiner::new(rules, state, &parts);
    joiner.add_rows(&parts)?;
    warnings.extend(parts.iter().filter_map(|part| joiner.fill(part)));
    **state = joiner.draft.finish().map_err(|flaws| {
        let (kind, problem) = (&schema[flaws[0].kind].name, flaws[0].problem);
        let message = format!("with the tables that are new to this save, a `{kind}` {problem}");
        Diagnostic::error("save-mismatch", message)
            .with_hint("load it with the rules and mods that it was saved with")
    })?;
    if state.spare_bytes() == 0 { Err(too_large()) } else { Ok(true) }
}

fn too_large() -> Diagnostic {
    let message = "the tables that are new to this save pass the memory limit, or the limit of ids";
    Diagnostic::error("limit", message).with_hint("raise `memory` under [limits] in ordain.toml")
}

/// The rows and cells of one table that are to be applied.
struct Part<'a> {
    origin: &'a Origin,
    added: &'a [u32],
    cells: Vec<&'a (FieldId, Vec<u32>)>,
}

struct Joiner<'a> {
    start: &'a State,
    loaded: &'a State,
    draft: Draft,
    /// Where each entity of `start` is in the loaded world, indexed by kind and then by slot.
    targets: Vec<Vec<Target>>,
}

impl<'a> Joiner<'a> {
    fn new(rules: &'a Rules, loaded: &'a State, parts: &[Part]) -> Self {
        let (start, program) = (&rules.0.start, &rules.0.engine.program);
        let schema = start.schema();
        let unsought = |kind: KindId| {
            let has_key = !schema[kind].key.is_empty();
            let target = if has_key { Target::Unknown { is_new: false } } else { Target::Missing };
            vec![target; start.count(kind)]
        };
        let targets = schema.kind_ids().map(unsought).collect();
        let mut joiner = Self { start, loaded, draft: Draft::new(loaded.clone()), targets };
        // Entities without a key can only be matched by id. That is safe only for a table that was
        // introduced together with its kind, whose rows have the same ids in every world. The ids
        // of any other table's rows depend on when that table was added to the save.
        for origin in &rules.0.about.origins {
            let declarer = &rules.0.about.packages[program.package_of_kind(origin.kind)].0;
            let came_with_kind = [declarer, &rules.0.about.name].contains(&&origin.package);
            if origin.is_first && came_with_kind && schema[origin.kind].key.is_empty() {
                for &id in &origin.added {
                    let found = loaded.slot_of(origin.kind, id);
                    *joiner.target(joiner.source(origin.kind, id)) =
                        found.map_or(Target::Missing, Target::Found);
                }
            }
        }
        for part in parts {
            for &id in part.added {
                *joiner.target(joiner.source(part.origin.kind, id)) =
                    Target::Unknown { is_new: true };
            }
        }
        joiner
    }

    fn source(&self, kind: KindId, id: u32) -> Source {
        (kind, self.start.slot_of(kind, id).expect("the starting state has every row of a table"))
    }

    fn target(&mut self, (kind, slot): Source) -> &mut Target {
        &mut self.targets[kind.index()][slot as usize]
    }

    /// Returns the entity that a field links to, or `None` if the field is not a link or is empty.
    fn linked(&self, field: FieldId, slot: u32) -> Option<Source> {
        let kind = self.start.schema()[field].ty.kind()?;
        Some((kind, self.start.column(field).words()[slot as usize])).filter(|&(_, to)| to != NONE)
    }

    /// Returns the entities that must be resolved before this one can be found or added: those in
    /// its key, and its required parent.
    fn needs(&self, (kind, slot): Source) -> Vec<Source> {
        let schema = self.start.schema();
        let parent = schema[kind].parent.filter(|&link| schema[link].required);
        let links = schema[kind].key.iter().copied().chain(parent);
        links.filter_map(|link| self.linked(link, slot)).collect()
    }

    /// Looks up an entity in the loaded world, after the entities that it needs. A chain of needs
    /// may be as long as a table, so this uses an explicit stack instead of recursion.
    fn seek(&mut self, source: Source) -> Target {
        let mut stack = Vec::new();
        let mut next = Some(source);
        while let Some(current) = next {
            match *self.target(current) {
                Target::Unknown { is_new } => {
                    *self.target(current) = Target::Waiting { is_new };
                    stack.push(current);
                    for needed in self.needs(current) {
                        if matches!(self.target(needed), Target::Unknown { .. }) {
                            stack.push(needed);
                        }
                    }
                }
                Target::Waiting { is_new } => *self.target(current) = self.decide(current, is_new),
                Target::New | Target::Added(_) | Target::Found(_) | Target::Missing => {}
            }
            next = stack.pop();
        }
        *self.target(source)
    }

    fn decide(&mut self, (kind, slot): Source, is_new: bool) -> Target {
        let (start, key) = (self.start, &self.start.schema()[kind].key);
        let parts = key.iter().map(|&part| match self.linked(part, slot) {
            Some(linked) => match *self.target(linked) {
                Target::Found(slot) => Some(Datum::Word(slot)),
                _ => None,
            },
            None => start.get(part, slot),
        });
        let parts = parts.collect::<Option<Vec<_>>>().filter(|parts| !parts.is_empty());
        if let Some(found) = parts.and_then(|parts| self.loaded.find(kind, &parts)) {
            return Target::Found(found);
        }
        let mut needs = self.needs((kind, slot)).into_iter();
        let can_be_added = is_new && needs.all(|needed| *self.target(needed) != Target::Missing);
        if can_be_added { Target::New } else { Target::Missing }
    }

    /// Appends the new rows in order of id, so that a new kind's rows keep the ids in their table.
    fn add_rows(&mut self, parts: &[Part]) -> Result<(), Diagnostic> {
        let rows =
            parts.iter().flat_map(|part| part.added.iter().map(|&id| (part.origin.kind, id)));
        let mut rows: Vec<_> = rows.collect();
        rows.sort_unstable();
        for (kind, id) in rows {
            let source = self.source(kind, id);
            if self.seek(source) == Target::New {
                let row = self.draft.append(kind, id).ok_or_else(too_large)?;
                *self.target(source) = Target::Added(row);
            }
        }
        Ok(())
    }

    /// Copies one value from the starting state into a row of the draft. A link to an entity that
    /// cannot be found is not copied, and that entity is added to `missing`.
    fn copy(&mut self, field: FieldId, slot: u32, row: u32, missing: &mut Vec<Source>) {
        let declared = &self.start.schema()[field];
        let value = self.start.get(field, slot).unwrap_or_default();
        let mut translate = |value: &Datum| {
            let Some(kind) = declared.element_type().kind().filter(|_| value.word() != NONE) else {
                return Some(value.clone());
            };
            if let Target::Found(to) | Target::Added(to) = self.seek((kind, value.word())) {
                return Some(Datum::Word(to));
            }
            missing.push((kind, value.word()));
            None
        };
        let value = match declared.collection {
            Some(_) => Some(value.list().iter().filter_map(translate).collect()),
            None => translate(&value),
        };
        if let Some(value) = value {
            self.draft.set(field, row, &value);
        }
    }

    /// Copies a table's values into the draft. Returns a warning if some could not be applied.
    fn fill(&mut self, part: &Part) -> Option<Diagnostic> {
        let (start, kind) = (self.start, part.origin.kind);
        let mut missing = Vec::new();
        for &id in part.added {
            let source @ (_, slot) = self.source(kind, id);
            match self.seek(source) {
                Target::Added(row) => {
                    let fields = start.schema().declared_fields(kind);
                    fields.for_each(|field| self.copy(field, slot, row, &mut missing));
                }
                Target::Missing => {
                    let needs = self.needs(source).into_iter();
                    missing.extend(needs.filter(|&needed| *self.target(needed) == Target::Missing));
                }
                _ => {}
            }
        }
        for (field, ids) in &part.cells {
            let mut replaced = Vec::new();
            for &id in ids {
                let source @ (_, slot) = self.source(kind, id);
                match self.seek(source) {
                    Target::Found(row) => {
                        self.copy(*field, slot, row, &mut missing);
                        replaced.push(row);
                    }
                    Target::Missing => missing.push(source),
                    _ => {}
                }
            }
            let mut column = self.draft.column(*field).clone();
            drop_other_sides(&start.schema()[*field], &mut column, replaced);
            self.draft.set_column(*field, column);
        }
        missing.sort_unstable();
        missing.dedup();
        (!missing.is_empty()).then(|| {
            let names = missing.iter().map(|&(kind, slot)| start.describe(kind, slot));
            let message = format!(
                "this table is new to the loaded world, and what it says of entities that cannot be found there is left out: {}",
                examples(names, MOST_EXAMPLES)
            );
            Diagnostic::warning("not-applied", message).in_file(&part.origin.file)
        })
    }
}
