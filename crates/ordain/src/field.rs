//! Typed handles to kinds, fields and globals, whose names are resolved only once.

use std::fmt;
use std::marker::PhantomData;

use ordain_builtins::Datum;
use ordain_check::{FieldId, KindId, Program, Purpose, Schema, Type};
use ordain_exec::Engine;
use ordain_world::{Column, State};

use crate::rules::unknown;
use crate::{Diagnostic, Entity, Error, Value};

/// A kind of entity. Made by [`Rules::kind`](crate::Rules::kind).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub(crate) rules: u64,
    pub(crate) id: KindId,
}

/// A field that holds a `T`. Made by [`Rules::field`](crate::Rules::field).
pub struct Field<T> {
    pub(crate) kind: Kind,
    pub(crate) storage: Storage,
    holds: PhantomData<fn() -> T>,
}

/// A global that holds a `T`. Made by [`Rules::global`](crate::Rules::global).
pub struct Global<T>(pub(crate) Field<T>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Storage {
    Stored(FieldId),
    /// A stat: the field that stores its base, and the index of the function that computes it.
    Stat(FieldId, usize),
    /// A derived field: the index of the function that computes it.
    Derived(usize),
}

/// The Rust types that a field can be read and written as.
///
/// | Rust | field |
/// |---|---|
/// | `f64` | `number`, `int`, `decimal(N)` |
/// | `bool` | `bool` |
/// | `String` | `text`, `key`, or an enum by the member's name |
/// | `u32` | an enum, by the member's index from 0 |
/// | `Option<Entity>` | a link |
/// | `Vec` of any of these | a set or a list |
/// | `Vec<Entity>` | a set or a list of links, without its empty links |
/// | [`Value`] | any |
pub trait FieldType: sealed::Convert {}

/// The types whose columns can be borrowed as slices: `f64`, `bool` and `u32`.
pub trait ColumnType: FieldType + sealed::Slice {}

pub(crate) mod sealed {
    use super::*;

    pub trait Convert: Clone + Into<Value> {
        fn name() -> String;
        fn suits(ty: &Type) -> bool;
        fn read(engine: &Engine, state: &State, datum: &Datum, ty: &Type) -> Self;

        #[inline]
        fn written(self, engine: &Engine, state: &State, ty: &Type) -> Result<Datum, String> {
            engine.import(state, &self.into(), ty)
        }

        /// Returns the slice as numbers if `Self` is `f64`, and `None` otherwise.
        fn numbers(_: &[Self]) -> Option<&[f64]> {
            None
        }
    }

    pub trait Slice: Copy {
        fn slice(column: &Column) -> &[Self];
    }
}

macro_rules! field_type {
    ($rust:ty, $suits:pat, |$engine:pat_param, $state:pat_param, $datum:ident, $ty:pat_param| $read:expr $(, $more:item)?) => {
        impl FieldType for $rust {}

        impl sealed::Convert for $rust {
            fn name() -> String {
                stringify!($rust).into()
            }

            fn suits(ty: &Type) -> bool {
                matches!(ty, $suits)
            }

            #[inline]
            fn read($engine: &Engine, $state: &State, $datum: &Datum, $ty: &Type) -> Self {
                $read
            }

            $($more)?
        }
    };
}

field_type!(
    f64,
    Type::Number,
    |_, _, datum, _| ordain_simd::without_negative_zero(datum.number()),
    fn numbers(values: &[f64]) -> Option<&[f64]> {
        Some(values)
    }
);
field_type!(bool, Type::Bool, |_, _, datum, _| datum.word() == 1);
field_type!(String, Type::Text | Type::Enum(_), |engine, state, datum, ty| engine
    .export(state, datum, ty)
    .as_text()
    .unwrap_or_default()
    .into());
field_type!(Option<Entity>, Type::Entity(_), |engine, state, datum, ty| engine
    .export(state, datum, ty)
    .as_entity());
field_type!(Value, _, |engine, state, datum, ty| engine.export(state, datum, ty));
field_type!(
    u32,
    Type::Enum(_),
    |_, _, datum, _| datum.word(),
    fn written(self, _: &Engine, state: &State, ty: &Type) -> Result<Datum, String> {
        if let Type::Enum(id) = ty
            && (self as usize) < state.schema()[*id].members.len()
        {
            return Ok(Datum::Word(self));
        }
        Err(format!("`{}` has no member number {self}", ty.name(state.schema())))
    }
);

impl<T: FieldType> FieldType for Vec<T> {}

impl<T: FieldType> sealed::Convert for Vec<T> {
    fn name() -> String {
        format!("Vec<{}>", T::name())
    }

    fn suits(ty: &Type) -> bool {
        ty.element().is_some_and(T::suits)
    }

    fn read(engine: &Engine, state: &State, datum: &Datum, ty: &Type) -> Self {
        let ty = ty.element().unwrap_or(ty);
        datum.list().iter().map(|element| T::read(engine, state, element, ty)).collect()
    }

    fn written(self, engine: &Engine, state: &State, ty: &Type) -> Result<Datum, String> {
        let ty = ty.element().unwrap_or(ty);
        self.into_iter().map(|element| element.written(engine, state, ty)).collect()
    }
}

impl FieldType for Vec<Entity> {}

impl sealed::Convert for Vec<Entity> {
    fn name() -> String {
        "Vec<Entity>".into()
    }

    fn suits(ty: &Type) -> bool {
        Vec::<Option<Entity>>::suits(ty)
    }

    fn read(engine: &Engine, state: &State, datum: &Datum, ty: &Type) -> Self {
        Vec::<Option<Entity>>::read(engine, state, datum, ty).into_iter().flatten().collect()
    }
}

macro_rules! column_type {
    ($($rust:ty => $slice:ident),*) => {$(
        impl ColumnType for $rust {}

        impl sealed::Slice for $rust {
            fn slice(column: &Column) -> &[Self] {
                column.$slice()
            }
        }
    )*};
}

column_type!(f64 => numbers, bool => bools, u32 => words);

impl Kind {
    pub(crate) fn resolve(schema: &Schema, rules: u64, name: &str) -> Result<Self, Error> {
        let known = || schema.declared_kinds().map(|kind| schema[kind].name.as_str());
        Ok(Self {
            rules,
            id: schema
                .kind_named(name)
                .ok_or_else(|| unknown("unknown-kind", "kind", name, known()))?,
        })
    }
}

impl<T: FieldType> Field<T> {
    /// Returns a handle that reads a stat's base value, without its modifiers. Any other field is
    /// returned unchanged. Resolving the name `base(attack)` gives the same handle.
    #[must_use]
    pub fn base(self) -> Self {
        match self.storage {
            Storage::Stat(field, _) => Self { storage: Storage::Stored(field), ..self },
            _ => self,
        }
    }

    pub(crate) fn resolve(
        program: &Program,
        rules: u64,
        kind: &str,
        name: &str,
    ) -> Result<Self, Error> {
        Self::of(
            program,
            Kind::resolve(&program.schema, rules, kind)?,
            name,
            &format!("field of `{kind}` named"),
        )
    }

    fn of(program: &Program, kind: Kind, name: &str, what: &str) -> Result<Self, Error> {
        if let Some(stat) = name.strip_prefix("base(").and_then(|rest| rest.strip_suffix(')'))
            && !stat.starts_with("base(")
        {
            return Self::of(program, kind, stat, what).map(Self::base);
        }
        let schema = &program.schema;
        let (storage, ty) = match (schema[kind.id].field(name), program.derived(kind.id, name)) {
            (Some(field), _) if schema[field].purpose == Purpose::Declared => (
                schema[field]
                    .stat
                    .map_or(Storage::Stored(field), |stat| Storage::Stat(field, stat)),
                &schema[field].ty,
            ),
            (_, Some(function)) => (Storage::Derived(function.index), &function.body.ty),
            (None, None) if let Some(first) = schema[kind.id].written_field(name) => {
                let message = format!("`{name}` has a value for each key, and each is a field");
                let hint = format!("name one, such as `{}`", schema[first].name);
                return Err(Diagnostic::error("unknown-field", message).with_hint(hint).into());
            }
            _ => return Err(unknown("unknown-field", what, name, schema.field_names(kind.id))),
        };
        if !T::suits(ty) {
            return Err(Error::new(
                "type-mismatch",
                format!("`{name}` holds {}, which is no `{}`", ty.describe(schema), T::name()),
            ));
        }
        Ok(Self { kind, storage, holds: PhantomData })
    }
}

impl<T: FieldType> Global<T> {
    pub(crate) fn resolve(program: &Program, rules: u64, name: &str) -> Result<Self, Error> {
        Field::of(program, Kind { rules, id: KindId::GLOBALS }, name, "global").map(Self)
    }
}

macro_rules! plain_handle {
    ($($handle:ident),*) => {$(
        impl<T> Clone for $handle<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $handle<T> {}

        impl<T> fmt::Debug for $handle<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}<{}>", stringify!($handle), std::any::type_name::<T>())
            }
        }
    )*};
}

plain_handle!(Field, Global);
