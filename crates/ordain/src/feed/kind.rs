//! The part of a feed that follows one kind.

use foldhash::HashMap;
use ordain_builtins::{Datum, NONE};
use ordain_check::{FieldId, KindId, Type};
use ordain_exec::Setting;
use ordain_world::{Column, Logs, State};

use super::computed::{Computed, Values};
use super::seen::Seen;
use super::{FieldChanges, KindChanges};
use crate::field::Storage;
use crate::{Diagnostic, Rules};

/// Some slots in any order, perhaps repeated or dead, or `None` for all.
pub(super) type Slots = Option<Vec<u32>>;

/// The world that a feed is being moved on to.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub setting: Setting<'a>,
    pub logs: &'a Logs,
    /// Whether the feed's positions are positions in these logs.
    pub knows_logs: bool,
    pub has_clock_moved: bool,
}

pub(super) struct KindFeed {
    pub kind: KindId,
    /// The id that was in each slot, or 0 if it was dead.
    ids: Vec<u32>,
    position: u64,
    fields: Vec<FieldFeed>,
}

struct FieldFeed {
    name: String,
    ty: Type,
    source: Source,
    seen: Seen,
}

enum Source {
    /// A field, and the feed's position in its log.
    Stored(FieldId, u64),
    Computed(Box<Computed>),
}

/// What has to be looked at in a kind.
pub(super) struct Survey {
    /// The slots whose entity may have come or gone.
    rows: Slots,
    /// The fresh values of each computed field.
    computed: Vec<Values>,
}

/// The entities that have come, by slot, and gone, by id.
#[derive(Default)]
struct Turnover {
    spawned: Vec<u32>,
    destroyed: Vec<u32>,
}

impl KindFeed {
    pub fn new(kind: KindId) -> Self {
        Self { kind, ids: Vec::new(), position: 0, fields: Vec::new() }
    }

    pub fn follow_stored(&mut self, rules: &Rules) {
        let schema = rules.storage();
        for field in schema.declared_fields(self.kind).filter(|&it| schema[it].stat.is_none()) {
            self.follow(rules, &schema[field].name, Storage::Stored(field));
        }
    }

    pub fn follow(&mut self, rules: &Rules, name: &str, storage: Storage) {
        if self.fields.iter().any(|field| field.name == name) {
            return;
        }
        let program = &rules.0.engine.program;
        let computed = |function: usize, base| {
            let function = &program.functions[function];
            let computed = Computed::new(&program.schema, self.kind, function, base);
            (function.body.ty.clone(), Source::Computed(computed.into()))
        };
        let (ty, source) = match storage {
            Storage::Stored(field) => (program.schema[field].ty.clone(), Source::Stored(field, 0)),
            Storage::Stat(base, function) => computed(function, Some(base)),
            Storage::Derived(function) => computed(function, None),
        };
        self.fields.push(FieldFeed { name: name.into(), seen: Seen::new(&ty), ty, source });
    }

    pub fn survey(&self, reading: Reading) -> Result<Survey, Diagnostic> {
        let log = reading.knows_logs.then(|| reading.logs.rows(self.kind));
        let rows = log.and_then(|log| log.since(self.position)).map(<[_]>::to_vec);
        let computed = self.fields.iter().filter_map(|field| match &field.source {
            Source::Stored(..) => None,
            Source::Computed(computed) => Some(computed.values(reading, &rows)),
        });
        Ok(Survey { computed: computed.collect::<Result<_, _>>()?, rows })
    }

    /// Brings the feed up to date, and returns the changes if there are any.
    pub fn advance(&mut self, reading: Reading, survey: Survey) -> Option<KindChanges> {
        let Reading { setting: Setting { engine, state, .. }, logs, .. } = reading;
        let (kind, ids) = (self.kind, state.ids(self.kind));
        let Turnover { mut spawned, mut destroyed } = match &survey.rows {
            Some(slots) => self.patch_rows(state, slots),
            None => self.match_rows(state),
        };
        self.position = logs.rows(kind).end();
        spawned.sort_unstable_by_key(|&slot| ids[slot as usize]);
        destroyed.sort_unstable();
        let is_new = |slot: u32| {
            spawned.binary_search_by_key(&ids[slot as usize], |&it| ids[it as usize]).is_ok()
        };

        let (mut fields, mut computed) = (Vec::new(), survey.computed.into_iter());
        for FieldFeed { name, ty, source, seen } in &mut self.fields {
            seen.resize(ids.len());
            let mut values = match source {
                Source::Stored(field, position) => {
                    let log = logs.field(*field);
                    let written = survey
                        .rows
                        .as_ref()
                        .and_then(|rows| Some([rows, log.since(*position)?].concat()));
                    *position = log.end();
                    stored_values(state, *field, seen, written, &spawned)
                }
                Source::Computed(source) => {
                    source.catch_up(logs);
                    computed.next().unwrap_or_default()
                }
            };
            values.retain(|(slot, value)| {
                seen.replace(state, ty, *slot, value.as_ref()) || is_new(*slot)
            });
            if values.is_empty() {
                continue;
            }
            values.sort_by_key(|&(slot, _)| ids[slot as usize]);
            values.dedup_by_key(|(slot, _)| *slot);
            let export =
                |value: &Option<Datum>| value.as_ref().map(|it| engine.export(state, it, ty));
            fields.push(FieldChanges {
                field: name.clone(),
                entities: values.iter().map(|it| engine.entity_at(state, kind, it.0)).collect(),
                values: values.iter().map(|(_, value)| export(value).into()).collect(),
            });
        }
        let is_changed = !(fields.is_empty() && spawned.is_empty() && destroyed.is_empty());
        is_changed.then(|| KindChanges {
            kind: state.schema()[kind].name.to_string(),
            spawned: spawned.iter().map(|&slot| engine.entity_at(state, kind, slot)).collect(),
            destroyed: destroyed.iter().map(|&id| engine.entity(kind, id)).collect(),
            fields,
        })
    }

    fn id_at(&self, state: &State, slot: u32) -> u32 {
        if state.is_alive(self.kind, slot) { state.ids(self.kind)[slot as usize] } else { 0 }
    }

    /// Finds which entities have come and gone, if no row has moved.
    fn patch_rows(&mut self, state: &State, slots: &[u32]) -> Turnover {
        let (mut turnover, rows) = (Turnover::default(), state.ids(self.kind).len());
        self.ids.resize(self.ids.len().max(rows), 0);
        for &slot in slots {
            let now = self.id_at(state, slot);
            let Some(seen) = self.ids.get_mut(slot as usize) else { continue };
            let then = std::mem::replace(seen, now);
            if then != now {
                turnover.destroyed.extend((then != 0).then_some(then));
                turnover.spawned.extend((now != 0).then_some(slot));
            }
        }
        self.ids.truncate(rows);
        turnover
    }

    /// Finds which entities have come and gone by their ids, and moves the values to their new slots.
    fn match_rows(&mut self, state: &State) -> Turnover {
        let slots = 0..state.ids(self.kind).len() as u32;
        let ids: Vec<_> = slots.map(|slot| self.id_at(state, slot)).collect();
        if ids == self.ids {
            return Turnover::default();
        }
        let living = self.ids.iter().copied().zip(0..).filter(|&(id, _)| id != 0);
        let mut old_slots: HashMap<u32, u32> = living.collect();
        let origins: Vec<_> = ids.iter().map(|id| old_slots.remove(id).unwrap_or(NONE)).collect();
        self.fields.iter_mut().for_each(|field| field.seen.reorder(&origins));
        let is_new = |&slot: &u32| origins[slot as usize] == NONE && ids[slot as usize] != 0;
        let spawned = (0..ids.len() as u32).filter(is_new).collect();
        self.ids = ids;
        Turnover { spawned, destroyed: old_slots.into_keys().collect() }
    }
}

/// Returns the values of a field in the living ones of the `written` slots, and in the new entities.
fn stored_values(
    state: &State,
    field: FieldId,
    seen: &Seen,
    written: Slots,
    spawned: &[u32],
) -> Values {
    let (kind, column) = (state.schema()[field].kind, state.column(field));
    let differing = || {
        let Column::Number(numbers) = column else { return None };
        Some([&seen.differing(numbers)?, spawned].concat())
    };
    let slots =
        written.or_else(differing).unwrap_or_else(|| (0..state.ids(kind).len() as u32).collect());
    let living = slots.into_iter().filter(|&slot| state.is_alive(kind, slot));
    living.map(|slot| (slot, column.get(slot))).collect()
}
