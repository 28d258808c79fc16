//! Compares two states, whose schemas may differ, by names and ids.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ordain_builtins::Datum;
use ordain_check::{FieldId, KindId, LAST_READING, Purpose, StorageClass, Type};
use ordain_world::{Column, State};

use super::{Action, Change, Diff};
use crate::Value;

/// One side of a comparison: a kind in either the earlier or the later state.
#[derive(Clone, Copy)]
struct Side<'a> {
    state: &'a State,
    kind: KindId,
}

impl<'a> Side<'a> {
    fn name(self) -> &'a str {
        if self.kind == KindId::GLOBALS { "" } else { &self.state.schema()[self.kind].name }
    }

    fn id(self, slot: u32) -> u32 {
        self.state.ids(self.kind)[slot as usize]
    }

    fn fields(self) -> impl Iterator<Item = (&'a str, FieldId)> {
        let schema = self.state.schema();
        // Skip caches and each stat's last reading, as they follow from the other changes.
        let saved = schema[self.kind].all_fields().filter(|&field| {
            schema[field].purpose != Purpose::Cache && !schema[field].name.starts_with(LAST_READING)
        });
        saved.map(|field| (schema[field].name.as_str(), field))
    }

    fn target(self, link: FieldId, slot: u32) -> Option<(Self, u32)> {
        let (kind, target) =
            (self.state.schema()[link].ty.kind()?, self.state.get(link, slot)?.word());
        self.state.is_alive(kind, target).then_some((Self { kind, ..self }, target))
    }

    fn key(self, slot: u32) -> Value {
        self.state.schema().label(self.kind).map_or(Value::None, |label| self.value(label, slot))
    }

    fn value(self, field: FieldId, slot: u32) -> Value {
        let value = self.state.get(field, slot).unwrap_or_default();
        self.convert(&value, &self.state.schema()[field].ty, &|side, slot| match side.key(slot) {
            Value::None => side.id(slot).into(),
            key => key,
        })
    }

    /// Returns the value with links as ids, for comparing. A link then counts as unchanged if only
    /// its target's key has changed. Items are known by their names, as their ids may shift.
    fn identity(self, field: FieldId, slot: u32) -> Value {
        let value = self.state.get(field, slot).unwrap_or_default();
        self.convert(&value, &self.state.schema()[field].ty, &|side, slot| {
            if side.is_content() { side.key(slot) } else { side.id(slot).into() }
        })
    }

    fn is_content(self) -> bool {
        self.state.schema().is_content(self.kind)
    }

    /// Returns the slots in the order of their ids, each with its key as text.
    fn names(self) -> impl Iterator<Item = (u32, String)> {
        let name = move |slot| (slot, self.key(slot).as_text().unwrap_or_default().into());
        self.state.slots_by_id(self.kind).map(name)
    }

    fn convert(self, value: &Datum, ty: &Type, entity: &impl Fn(Self, u32) -> Value) -> Value {
        match ty.storage_class() {
            Some(StorageClass::Number) => value.number().into(),
            Some(StorageClass::Text) => value.text().into(),
            Some(StorageClass::Bool) => (value.word() == 1).into(),
            Some(StorageClass::Enum(id)) => {
                self.state.schema()[id].members[value.word() as usize].as_str().into()
            }
            Some(StorageClass::Link(kind)) if self.state.is_alive(kind, value.word()) => {
                entity(Self { kind, ..self }, value.word())
            }
            Some(StorageClass::List) => {
                let (elements, ty) = (value.list().iter(), ty.element().unwrap_or(ty));
                Value::List(elements.map(|element| self.convert(element, ty, entity)).collect())
            }
            Some(StorageClass::Link(_)) | None => Value::None,
        }
    }

    fn change(self, action: Action, slot: u32, name: &str) -> Change {
        let (id, key) = (self.id(slot).into(), self.key(slot));
        Change {
            action,
            kind: self.name().into(),
            id,
            key,
            name: name.into(),
            before: Value::None,
            after: Value::None,
        }
    }

    /// Returns the change for an entity that has appeared (`is_there`) or gone. A row of a hidden
    /// kind is reported as a modifier or an event of its owner.
    fn life(self, slot: u32, is_there: bool) -> Change {
        let schema = self.state.schema();
        let mut words = self.name().split(' ');
        let (action, name) = match (words.next(), words.next()) {
            (Some("modifier"), Some(name)) => {
                (if is_there { Action::Attach } else { Action::Detach }, name)
            }
            (_, Some(name)) => (if is_there { Action::Fire } else { Action::Resolve }, name),
            _ if !is_there => return self.change(Action::Destroy, slot, ""),
            _ => {
                let fields = schema.declared_fields(self.kind).filter(|&field| {
                    self.state.get(field, slot).as_ref() != Some(&schema[field].default)
                });
                let fields = fields
                    .filter(|&field| schema.label(self.kind) != Some(field))
                    .map(|field| (schema[field].name.to_string(), self.value(field, slot)));
                return Change {
                    after: Value::Object(fields.collect()),
                    ..self.change(Action::Spawn, slot, "")
                };
            }
        };
        let owner = schema[self.kind].field("of entity").and_then(|link| self.target(link, slot));
        let (owner, at) = owner.unwrap_or((Self { kind: KindId::GLOBALS, ..self }, 0));
        let end = ["until tick", "due tick"]
            .into_iter()
            .find_map(|name| self.state.get(schema[self.kind].field(name)?, slot));
        let ticks = end
            .map(|end| end.number() - self.state.tick as f64)
            .filter(|&ticks| is_there && ticks > 0.0);
        Change { after: ticks.into(), ..owner.change(action, at, name) }
    }
}

pub(super) fn compare(earlier: &State, later: &State, diff: &mut Diff) {
    let mut kinds = BTreeMap::<_, [Option<Side>; 2]>::new();
    let has_same_rules = Arc::ptr_eq(earlier.schema(), later.schema());
    let may_differ = |&kind: &KindId| !(has_same_rules && is_shared(earlier, later, kind));
    for (at, state) in [earlier, later].into_iter().enumerate() {
        for side in state.schema().kind_ids().filter(may_differ).map(|kind| Side { state, kind }) {
            kinds.entry(side.name()).or_default()[at] = Some(side);
        }
    }
    for (name, [old, new]) in kinds {
        let (mut kept, mut news) = (
            Vec::new(),
            new.into_iter()
                .flat_map(|new| new.state.slots_by_id(new.kind).map(move |slot| (new, slot)))
                .peekable(),
        );

        let mut life = |side: Side, slot, is_there| {
            diff.add(name, if is_there { "new" } else { "gone" }, || side.life(slot, is_there))
        };
        if old.into_iter().chain(new).any(Side::is_content) {
            for (side, other, is_there) in [(old, new, false), (new, old, true)] {
                let Some(side) = side else { continue };
                let others: BTreeSet<_> =
                    other.into_iter().flat_map(Side::names).map(|(_, name)| name).collect();
                let only_here = side.names().filter(|(_, name)| !others.contains(name));
                only_here.for_each(|(slot, _)| life(side, slot, is_there));
            }
            continue;
        }
        for (old, slot) in old
            .into_iter()
            .flat_map(|old| old.state.slots_by_id(old.kind).map(move |slot| (old, slot)))
        {
            while let Some((new, added)) =
                news.next_if(|&(new, other)| new.id(other) < old.id(slot))
            {
                life(new, added, true);
            }
            match news.next_if(|&(new, other)| new.id(other) == old.id(slot)) {
                Some((_, other)) => kept.push((slot, other)),
                None => life(old, slot, false),
            }
        }
        news.for_each(|(new, added)| life(new, added, true));
        if let (Some(old), Some(new)) = (old, new) {
            compare_fields(old, new, &kept, diff);
        }
    }
}

/// Returns whether a kind is stored in the very same columns in a state and in its clone.
fn is_shared(earlier: &State, later: &State, kind: KindId) -> bool {
    let mut fields = earlier.schema()[kind].all_fields();
    earlier.shares_rows(later, kind)
        && fields.all(|field| earlier.column(field).is_shared_with(later.column(field)))
}

/// Adds the field changes of the entities in both states. `kept` holds the earlier and the later
/// slot of each such entity.
fn compare_fields(old: Side, new: Side, kept: &[(u32, u32)], diff: &mut Diff) {
    let mut fields = BTreeMap::<_, [Option<FieldId>; 2]>::new();
    for (at, side) in [old, new].into_iter().enumerate() {
        side.fields().for_each(|(name, field)| fields.entry(name).or_default()[at] = Some(field));
    }
    let mut renewed = BTreeSet::new();
    for (name, [before, after]) in fields {
        if before.zip(after).is_some_and(|(before, after)| {
            old.state.column(before).is_shared_with(new.state.column(after))
        }) {
            continue;
        }
        // A hidden flag counts as false on a side that lacks it.
        let is_hidden = [(old, before), (new, after)].into_iter().any(|(side, field)| {
            field.is_some_and(|field| side.state.schema()[field].purpose != Purpose::Declared)
        });
        let holds_items = |side: Side, field: Option<FieldId>| {
            let schema = side.state.schema();
            field
                .and_then(|field| schema[field].element_type().kind())
                .is_some_and(|kind| schema.is_content(kind))
        };
        let has_become_content = holds_items(old, before) != holds_items(new, after);
        let absent = if is_hidden { false.into() } else { Value::None };
        let value = |side: Side, field: Option<FieldId>, slot| {
            field.map_or(absent.clone(), |field| side.value(field, slot))
        };
        let identity = |side: Side, field: Option<FieldId>, slot| {
            field.map_or(absent.clone(), |field| side.identity(field, slot))
        };
        let columns = [(old, before), (new, after)].map(|(side, it)| Some(side.state.column(it?)));
        let differs = |&&(slot, other): &&(u32, u32)| {
            if let [Some(Column::Number(then)), Some(Column::Number(now))] = columns {
                return then[slot as usize] != now[other as usize];
            }
            let (then, now) = (identity(old, before, slot), identity(new, after, other));
            let is_same_by_name = || value(old, before, slot) == value(new, after, other);
            then != now && !(has_become_content && is_same_by_name())
        };
        for &(slot, other) in kept.iter().filter(differs) {
            match (new.name().contains(' '), name.strip_prefix("modifier ")) {
                (true, _) if !renewed.insert(other) => {}
                (true, _) => diff.add(new.name(), "new", || new.life(other, true)),
                (_, Some(modifier)) => {
                    let action = if value(new, after, other) == true.into() {
                        Action::Attach
                    } else {
                        Action::Detach
                    };
                    diff.add(new.name(), name, || new.change(action, other, modifier));
                }
                _ => diff.add(new.name(), name, || Change {
                    before: value(old, before, slot),
                    after: value(new, after, other),
                    ..new.change(Action::Set, other, name)
                }),
            }
        }
    }
}
