//! Reading, writing, spawning and destroying a whole kind at once.

use std::borrow::Cow;

use ordain_builtins::{Cause, Datum, NumericConstraint};
use ordain_check::FieldId;
use ordain_exec::{Engine, HostChange};
use ordain_simd::FloatMode;
use ordain_world::{Column, Runs, State};

use crate::access::{code_of, refusal};
use crate::field::Storage;
use crate::rules::same_rules;
use crate::{ColumnType, Diagnostic, Entity, Error, Field, FieldType, Kind, World};

impl World {
    /// Returns a stored field of every entity, in the order of [`entities`](Self::entities).
    ///
    /// The slice is borrowed at no cost, unless spawning, moving or destroying has left the kind
    /// out of order, in which case it is a copy. After [`compact`](Self::compact) it is always
    /// borrowed. A stat is computed with its modifiers, and reads as its base for an entity where
    /// that faults.
    pub fn column<T: ColumnType>(&self, field: Field<T>) -> Result<Cow<'_, [T]>, Error> {
        let _mode = FloatMode::enter();
        let stored = self.reader().stored(field)?;
        if let Storage::Stat(..) = field.storage {
            let values = Column::Number(
                self.rules
                    .0
                    .engine
                    .setting(&self.state, &self.session.options)
                    .stat_column(stored)?
                    .into(),
            );
            return Ok(Cow::Owned(self.state.all(field.kind.id).gather(T::slice(&values))));
        }
        let values = T::slice(self.state.column(stored));
        Ok(in_order(values, self.state.all(field.kind.id)))
    }

    /// Returns the id that a link points to in every entity, in the order of
    /// [`entities`](Self::entities). An empty link gives 0.
    pub fn link_ids(&self, field: Field<Option<Entity>>) -> Result<Vec<u32>, Error> {
        let link = self.reader().stored(field)?;
        let (slots, target) =
            (self.state.column(link).words(), self.state.schema()[link].ty.kind());
        let ids = target.map_or(&[][..], |kind| self.state.ids(kind));
        let id = |slot: u32| ids.get(slots[slot as usize] as usize).copied().unwrap_or(0);
        Ok(self.state.all(field.kind.id).slots().map(id).collect())
    }

    /// Returns the ids of a kind's entities, borrowed or copied as a [`column`](Self::column) is.
    pub fn ids(&self, kind: Kind) -> Result<Cow<'_, [u32]>, Error> {
        same_rules(kind.rules, self.rules.0.identity)?;
        Ok(in_order(self.state.ids(kind.id), self.state.all(kind.id)))
    }

    /// Returns the id that the next entity of a kind will get. Ids start at 1 and are never reused.
    pub fn next_id(&self, kind: Kind) -> Result<u64, Error> {
        same_rules(kind.rules, self.rules.0.identity)?;
        Ok(self.state.next_id(kind.id))
    }

    /// Creates `count` entities with default values, to be [filled](Self::fill). They come last in
    /// their kind, which must have no key and no parent link. On error, none is created.
    pub fn spawn_many(&mut self, kind: Kind, count: usize) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.reader().changeable(kind, "spawn")?;
        let refuse = |state: &State, code, why: &dyn std::fmt::Display| {
            let name = &state.schema()[kind.id].name;
            Error::new(code, format!("cannot spawn {count} of `{name}`: {why}"))
        };
        let declared = &self.rules.storage()[kind.id];
        if !declared.key.is_empty() || declared.parent.is_some() {
            let why = "each needs a key or a parent; use `spawn`";
            return Err(refuse(&self.state, "wrong-arguments", &why));
        }
        self.change(false, |state, _| match state.spawn_many(kind.id, count, &[]) {
            Ok(slots) => Ok(((), HostChange::Spawned(kind.id, slots.start))),
            Err(limit) => Err(refuse(state, "limit", &Cause::from(limit))),
        })
    }

    /// Destroys each entity whose flag in `keep` is false, as [`destroy`](Self::destroy) does.
    /// `keep` must have a flag for every entity, in the order of [`entities`](Self::entities).
    pub fn retain(&mut self, kind: Kind, keep: &[bool]) -> Result<(), Error> {
        self.reader().changeable(kind, "destroy")?;
        let count = self.state.count(kind.id);
        if keep.len() != count {
            let message = format!("there are {count} entities, but {} flags", keep.len());
            return Err(Error::new("wrong-arguments", message));
        }
        let slots = self.state.all(kind.id).slots().zip(keep);
        let victims = slots.filter(|(_, keep)| !**keep).map(|(slot, _)| slot).collect();
        self.change(false, |state, _| {
            state.destroy(kind.id, victims);
            Ok(((), HostChange::Destroyed(kind.id)))
        })
    }

    /// Compacts the storage of every kind into canonical order with no gaps. Ticks compact when it
    /// saves time, so call this only to make sure that [`column`](Self::column) borrows. It changes
    /// no value or hash.
    pub fn compact(&mut self) {
        self.state.schema().kind_ids().for_each(|kind| self.state.compact(kind));
    }

    /// Sets a field of every entity at once, in the order of [`entities`](Self::entities). Each
    /// value is clamped and rounded as by [`set`](Self::set). If any value is refused, none is
    /// stored.
    ///
    /// Filling a stat is an error while a modifier changes it for any entity, because writing back
    /// values from [`column`](Self::column) would add the modifiers to the base. Fill the stat's
    /// [`base`](Field::base) instead.
    pub fn fill<T: FieldType>(&mut self, field: Field<T>, values: &[T]) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.reader().changeable(field.kind, "change")?;
        self.refuse_modified_stat(field)?;
        let (kind, field) = (field.kind.id, self.reader().stored(field)?);
        let count = self.state.count(kind);
        if values.len() != count {
            let why = format!("there are {count} entities, but {} values", values.len());
            return Err(refusal(&self.state, field, "wrong-arguments", why));
        }
        self.state.compact(kind);
        // `State::store` applies the valid writes even if it refuses others.
        let can_fail_midway = !self.state.schema().is_plain(field);
        self.change(can_fail_midway, |state, engine| {
            store_column(engine, state, field, values).map(|()| ((), HostChange::Anything))
        })
    }

    fn refuse_modified_stat<T>(&self, field: Field<T>) -> Result<(), Error> {
        let (stat, Storage::Stat(..)) = (self.reader().stored(field)?, field.storage) else {
            return Ok(());
        };
        let setting = self.rules.0.engine.setting(&self.state, &self.session.options);
        if setting.stat_column(stat)? == self.state.column(stat).numbers() {
            return Ok(());
        }
        let (schema, name) = (self.state.schema(), &self.state.schema()[stat].name);
        let message = format!(
            "cannot fill `{}` while modifiers change it, as it reads with them and stores without",
            schema.full_name(stat)
        );
        let hint = format!("read and fill its base, the field `base({name})`");
        Err(Diagnostic::error("not-assignable", message).with_hint(hint).into())
    }
}

/// Stores a value in each row of a compact table.
fn store_column<T: FieldType>(
    engine: &Engine,
    state: &mut State,
    field: FieldId,
    values: &[T],
) -> Result<(), Error> {
    let schema = state.schema().clone();
    let (ty, constraint) = (&schema[field].ty, schema[field].constraint);
    if schema.is_plain(field)
        && let Some(numbers) = T::numbers(values)
        && let Some(constrained) = all_fitted(constraint, numbers)
    {
        *state.column_mut(field) = Column::Number(constrained.into());
        return Ok(());
    }
    let refuse = |state: &State, at: usize, code: &'static str, why: &dyn std::fmt::Display| {
        refusal(state, field, code, format!("at index {at}, {why}"))
    };
    let data = values.iter().enumerate().map(|(at, value)| {
        let datum = value.clone().written(engine, state, ty);
        let datum = datum.map_err(|why| refuse(state, at, "type-mismatch", &why))?;
        state.constrained(field, datum).map_err(|cause| refuse(state, at, code_of(&cause), &cause))
    });
    if schema.is_plain(field) {
        let column = match state.column(field) {
            Column::Number(_) => Column::Number(gathered(data, |datum| datum.number())?),
            Column::Bool(_) => Column::Bool(gathered(data, |datum| datum.word() == 1)?),
            Column::Word(_) => Column::Word(gathered(data, |datum| datum.word())?),
            Column::Text(_)
            | Column::Flags(_)
            | Column::SparseNumbers(_)
            | Column::SparseLists(_)
            | Column::WordLists(_) => {
                unreachable!("a plain field is neither text, a list nor sparse")
            }
        };
        *state.column_mut(field) = column;
        return Ok(());
    }
    let writes = (0..).zip(data).map(|(slot, datum)| Ok((slot, datum?)));
    let mut writes = writes.collect::<Result<Vec<_>, Error>>()?;
    let refused = state
        .store(field, constraint, &mut writes, &mut engine.meter())
        .map_err(|limit| refusal(state, field, "limit", Cause::from(limit)))?;
    refused.first().map_or(Ok(()), |(at, cause)| Err(refuse(state, *at, code_of(cause), cause)))
}

fn in_order<'a, T: Clone>(values: &'a [T], order: &Runs) -> Cow<'a, [T]> {
    match order.ranges() {
        [all] => Cow::Borrowed(&values[all.start as usize..all.end as usize]),
        [] => Cow::Borrowed(&[]),
        _ => Cow::Owned(order.gather(values)),
    }
}

/// The fast path of `fill`: clamps and rounds all numbers in branch-free loops. Returns `None` if
/// any number is refused, so that the general path can find that number and report why.
fn all_fitted(constraint: NumericConstraint, numbers: &[f64]) -> Option<Vec<f64>> {
    let are_finite = |numbers: &[f64]| numbers.iter().fold(true, |all, n| all & n.is_finite());
    let constrained = are_finite(numbers)
        .then(|| numbers.iter().map(|&n| constraint.apply(n)).collect::<Vec<_>>());
    constrained.filter(|constrained| are_finite(constrained))
}

fn gathered<T, C: From<Vec<T>>>(
    data: impl ExactSizeIterator<Item = Result<Datum, Error>>,
    convert: impl Fn(Datum) -> T,
) -> Result<C, Error> {
    let mut values = Vec::with_capacity(data.len());
    for datum in data {
        values.push(convert(datum?));
    }
    Ok(values.into())
}
