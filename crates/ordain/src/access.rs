//! Reading, writing, spawning and destroying entities from the host.

use std::fmt;

use ordain_builtins::{Cause, Datum};
use ordain_check::{Collection, FieldId, KindId};
use ordain_exec::{Budget, Engine, HostChange, Options};
use ordain_simd::FloatMode;
use ordain_world::State;

use crate::field::Storage;
use crate::rules::same_rules;
use crate::{Diagnostic, Entity, Error, Field, FieldType, Global, Kind, Value, World};

/// A world's state, with everything that is needed to read it through handles.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub engine: &'a Engine,
    pub state: &'a State,
    pub options: &'a Options,
    pub identity: u64,
    /// The work budget of the calling statement. `None` outside a host function.
    pub budget: Option<&'a Budget>,
}

impl Reader<'_> {
    #[inline]
    pub fn slot(self, entity: Entity, kind: Kind) -> Result<u32, Error> {
        same_rules(kind.rules, self.identity)?;
        self.engine.slot(self.state, kind.id, entity).ok_or_else(|| self.absence(entity, kind))
    }

    #[cold]
    fn absence(self, entity: Entity, kind: Kind) -> Error {
        let name = &self.state.schema()[kind.id].name;
        match self.engine.kind_of(entity) == Some(kind.id) {
            true => Error::new("no-entity", format!("{name} {} does not exist", entity.id())),
            false
                if self.state.schema().is_content(kind.id)
                    && self.engine.kind_of(entity).is_none() =>
            {
                let message = format!(
                    "this is no `{name}` of these rules; after a reload, find the item again"
                );
                Error::new("no-entity", message)
            }
            false => Error::new("type-mismatch", format!("this entity is no `{name}`")),
        }
    }

    #[inline]
    pub fn get<T: FieldType>(self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        self.at(self.slot(entity, field.kind)?, field)
    }

    #[inline]
    fn at<T: FieldType>(self, slot: u32, field: Field<T>) -> Result<T, Error> {
        let Self { engine, state, options, .. } = self;
        let (datum, ty) = match field.storage {
            Storage::Stored(field) => {
                (state.get(field, slot).unwrap_or_default(), &state.schema()[field].ty)
            }
            Storage::Derived(index) | Storage::Stat(_, index) => {
                let _mode = FloatMode::enter();
                let function = &engine.program.functions[index];
                let setting = engine.setting_for(function, state, options);
                let value = match self.budget {
                    Some(budget) => setting.derive_within(function, slot, budget),
                    None => setting.derive(function, slot),
                };
                (value?, &function.body.ty)
            }
        };
        Ok(T::read(engine, state, &datum, ty))
    }

    pub fn stored<T>(self, field: Field<T>) -> Result<FieldId, Error> {
        same_rules(field.kind.rules, self.identity)?;
        match field.storage {
            Storage::Stored(field) | Storage::Stat(field, _) => Ok(field),
            Storage::Derived(index) => {
                let name = &self.engine.program.functions[index].header.name;
                Err(Error::new(
                    "not-assignable",
                    format!("`{name}` is a derived field, so it is not stored"),
                ))
            }
        }
    }

    /// Returns a kind whose entities the host may change. `verb` says how it was going to.
    #[inline]
    pub fn changeable(self, kind: Kind, verb: &str) -> Result<KindId, Error> {
        same_rules(kind.rules, self.identity)?;
        if self.state.schema().is_content(kind.id) {
            return Err(self.fixed_item(kind.id, verb));
        }
        Ok(kind.id)
    }

    #[cold]
    fn fixed_item(self, content: KindId, verb: &str) -> Error {
        let name = &self.state.schema()[content].name;
        let message = format!("cannot {verb} a `{name}`, as that is content");
        Diagnostic::error("not-assignable", message)
            .with_hint("items come from the tables and blocks of the game and its mods")
            .into()
    }

    #[inline]
    fn datum<T: FieldType>(self, field: FieldId, value: T) -> Result<Datum, Error> {
        value
            .written(self.engine, self.state, &self.state.schema()[field].ty)
            .map_err(|why| refusal(self.state, field, "type-mismatch", why))
    }
}

pub(crate) fn refusal(
    state: &State,
    field: FieldId,
    code: &'static str,
    why: impl fmt::Display,
) -> Error {
    Error::new(code, format!("cannot store into `{}`: {why}", state.schema().full_name(field)))
}

pub(crate) fn code_of(cause: &Cause) -> &'static str {
    if let Cause::Limit(_) = cause { "limit" } else { "fault" }
}

/// A builder for a new entity. Made by [`World::spawn`].
#[must_use = "nothing is spawned until `finish` is called"]
pub struct Spawn<'a> {
    world: &'a mut World,
    kind: KindId,
    row: Result<Vec<Datum>, Error>,
}

impl Spawn<'_> {
    /// Sets a field of the new entity. Fields that are not set get their defaults.
    pub fn set<T: FieldType>(mut self, field: Field<T>, value: impl Into<T>) -> Self {
        let _mode = FloatMode::enter();
        let reader = self.world.reader();
        self.row = self.row.and_then(|mut row| {
            let field = reader.stored(field)?;
            let place = reader.state.schema()[self.kind].fields.binary_search(&field);
            let place = place.map_err(|_| {
                refusal(reader.state, field, "type-mismatch", "it is a field of another kind")
            })?;
            row[place] = reader.datum(field, value.into())?;
            Ok(row)
        });
        self
    }

    /// Creates the entity. Returns an error if a value was refused, if the key is already taken, or
    /// if a required parent is missing.
    pub fn finish(self) -> Result<Entity, Error> {
        let _mode = FloatMode::enter();
        let (world, kind, mut row) = (self.world, self.kind, self.row?);
        let slot = world.change(false, |state, _| {
            let slot = state.spawn(kind, &mut row).map_err(|cause| {
                let message = format!("cannot spawn a `{}`: {cause}", state.schema()[kind].name);
                Error::new(code_of(&cause), message)
            })?;
            Ok((slot, HostChange::Spawned(kind, slot)))
        })?;
        Ok(world.rules.0.engine.entity_at(&world.state, kind, slot))
    }
}

impl fmt::Debug for Spawn<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spawn")
            .field("kind", &self.world.state.schema()[self.kind].name)
            .finish_non_exhaustive()
    }
}

impl World {
    #[inline]
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader {
            engine: &self.rules.0.engine,
            state: &self.state,
            options: &self.session.options,
            identity: self.rules.0.identity,
            budget: None,
        }
    }

    fn own(&self, kind: Kind) -> Option<KindId> {
        (kind.rules == self.rules.0.identity).then_some(kind.id)
    }

    /// Returns the number of entities of a kind, or 0 if the `kind` handle comes from other rules.
    pub fn count(&self, kind: Kind) -> usize {
        self.own(kind).map_or(0, |kind| self.state.count(kind))
    }

    /// Returns the entities of a kind in canonical order: by their parent's id, then by their own.
    pub fn entities(&self, kind: Kind) -> impl Iterator<Item = Entity> {
        let slots = self.own(kind).into_iter().flat_map(|kind| self.state.all(kind).slots());
        slots.map(move |slot| self.rules.0.engine.entity_at(&self.state, kind.id, slot))
    }

    /// Returns the entity of a kind with this id, if it exists.
    pub fn entity(&self, kind: Kind, id: u64) -> Option<Entity> {
        let slot = self.state.slot_of(self.own(kind)?, id.try_into().ok()?)?;
        Some(self.rules.0.engine.entity_at(&self.state, kind.id, slot))
    }

    /// Returns the entity of a kind with this key, if it exists. Pass the parts of a composite key
    /// in declaration order, and pass a part that is a link as an entity.
    pub fn find(&self, kind: Kind, key: &[Value]) -> Option<Entity> {
        let _mode = FloatMode::enter();
        let (engine, schema) = (&self.rules.0.engine, self.state.schema());
        let fields =
            Some(&schema[self.own(kind)?].key).filter(|fields| fields.len() == key.len())?;
        let key = fields
            .iter()
            .zip(key)
            .map(|(&field, part)| engine.import(&self.state, part, &schema[field].ty).ok());
        let slot = self.state.find(kind.id, &key.collect::<Option<Vec<_>>>()?)?;
        Some(engine.entity_at(&self.state, kind.id, slot))
    }

    pub(crate) fn locate(&self, entity: Entity) -> Option<(KindId, u32)> {
        let kind = self.rules.0.engine.kind_of(entity)?;
        Some((kind, self.rules.0.engine.slot(&self.state, kind, entity)?))
    }

    /// Returns whether the entity exists in this world.
    pub fn contains(&self, entity: Entity) -> bool {
        self.locate(entity).is_some()
    }

    /// Returns an entity's key, which names it in tables and output. Returns `None` if the entity
    /// does not exist, or if its kind has no key that is a single text, number or enum member.
    pub fn key(&self, entity: Entity) -> Option<Value> {
        let (kind, slot) = self.locate(entity)?;
        let (state, label) = (&self.state, self.state.schema().label(kind)?);
        Some(self.rules.0.engine.export(state, &state.get(label, slot)?, &state.schema()[label].ty))
    }

    /// Returns a builder for a new entity, as in `world.spawn(pop).set(size, 100).finish()`.
    pub fn spawn(&mut self, kind: Kind) -> Spawn<'_> {
        let schema = self.state.schema();
        let defaults =
            || schema[kind.id].fields.iter().map(|&field| schema[field].default.clone()).collect();
        Spawn {
            row: self.reader().changeable(kind, "spawn").map(|_| defaults()),
            world: self,
            kind: kind.id,
        }
    }

    /// Destroys an entity as the `destroy` statement does. Returns whether the entity existed.
    /// An item of content cannot be destroyed, nor can anything between the phases of a tick: both give
    /// `false`.
    pub fn destroy(&mut self, entity: Entity) -> bool {
        self.try_destroy(entity).unwrap_or(false)
    }

    /// Like [`destroy`](Self::destroy), but returns an error if the entity cannot be destroyed.
    pub fn try_destroy(&mut self, entity: Entity) -> Result<bool, Error> {
        let Some((kind, slot)) = self.locate(entity) else { return Ok(false) };
        self.reader().changeable(Kind { rules: self.rules.0.identity, id: kind }, "destroy")?;
        self.refuse_mid_tick()?;
        self.state.destroy(kind, vec![slot]);
        // If clamping fields to their bounds hits a limit, the next tick will report that limit.
        let _ = self.enforce_bounds(HostChange::Destroyed(kind));
        Ok(true)
    }

    #[inline]
    pub(crate) fn enforce_bounds(&mut self, change: HostChange) -> Result<(), Error> {
        if self.rules.0.engine.program.bounds.is_empty() {
            return Ok(());
        }
        let _mode = FloatMode::enter();
        Ok(self.rules.0.engine.enforce_bounds(&mut self.state, &mut self.session, change)?)
    }

    /// Reads a field of an entity. A derived field is computed now, and a fault in it is an error.
    #[inline]
    pub fn get<T: FieldType>(&self, entity: Entity, field: Field<T>) -> Result<T, Error> {
        self.reader().get(entity, field)
    }

    /// Sets a field of an entity as an assignment in a rule does, so a number is clamped and
    /// rounded. A value that would fault in a rule is an error here, and changes nothing.
    #[inline]
    pub fn set<T: FieldType>(
        &mut self,
        entity: Entity,
        field: Field<T>,
        value: impl Into<T>,
    ) -> Result<(), Error> {
        self.reader().changeable(field.kind, "change")?;
        self.put(self.reader().slot(entity, field.kind)?, field, value.into())
    }

    /// Reads a global.
    pub fn global<T: FieldType>(&self, global: Global<T>) -> Result<T, Error> {
        self.reader().stored(global.0)?;
        self.reader().at(0, global.0)
    }

    /// Sets a global, with the same clamping, rounding and errors as [`set`](Self::set).
    pub fn set_global<T: FieldType>(
        &mut self,
        global: Global<T>,
        value: impl Into<T>,
    ) -> Result<(), Error> {
        self.put(0, global.0, value.into())
    }

    #[inline]
    fn put<T: FieldType>(&mut self, slot: u32, field: Field<T>, value: T) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let field = self.reader().stored(field)?;
        let value = self.reader().datum(field, value)?;
        let declared = &self.state.schema()[field];
        let constraint = declared.constraint;
        // A mutual set changes one member at a time, and may reach a limit at any of them.
        self.change(declared.collection == Some(Collection::MutualSet), |state, engine| {
            let stored = state.put(field, constraint, slot, value, &mut engine.meter());
            stored.map_err(|cause| refusal(state, field, code_of(&cause), cause))?;
            Ok(((), HostChange::Stored(field, slot)))
        })
    }

    #[inline]
    pub(crate) fn refuse_mid_tick(&self) -> Result<(), Error> {
        Ok(Engine::refuse_mid_tick(&self.session, "change the world")?)
    }

    /// Makes a change and then cuts the fields whose bounds it has moved. An error leaves the world
    /// as it was. `can_fail_midway` says that `change` does not see to that for its own errors.
    #[inline]
    pub(crate) fn change<T>(
        &mut self,
        can_fail_midway: bool,
        change: impl FnOnce(&mut State, &Engine) -> Result<(T, HostChange), Error>,
    ) -> Result<T, Error> {
        self.refuse_mid_tick()?;
        let engine = &self.rules.0.engine;
        if engine.program.bounds.is_empty() && !can_fail_midway {
            return Ok(change(&mut self.state, engine)?.0);
        }
        let _mode = FloatMode::enter();
        let transaction = self.state.transaction_in_place();
        let (result, changed) = change(transaction.state, engine)?;
        engine.enforce_bounds(transaction.state, &mut self.session, changed)?;
        transaction.commit();
        Ok(result)
    }
}
