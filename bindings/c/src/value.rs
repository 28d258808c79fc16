//! Conversion between the engine's values and the `ordain_value` trees that C uses.

use std::ffi::c_char;
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

use ordain::{Entity, Error, Value};

use crate::error::misuse;
use crate::pointers::{Text, counted, terminated, utf8};

/// The deepest nesting allowed in a value from C. It is more than the engine accepts, and stops the
/// recursion on a list that contains itself.
const MOST_DEPTH: u32 = 64;

/// Up to this many arguments are passed without allocating.
const FEW_ARGS: usize = 6;

const NONE: u32 = 0;
const NUMBER: u32 = 1;
const BOOL: u32 = 2;
const TEXT: u32 = 3;
const ENTITY: u32 = 4;
const LIST: u32 = 5;
const OBJECT: u32 = 6;

/// The layout of C's `ordain_value`. Its pointers are null or valid: C promises that for its own
/// values, and an [`Owner`] keeps the memory of ours alive.
#[repr(C)]
pub struct CValue {
    ty: u32,
    number: f64,
    entity: u64,
    text: *const c_char,
    items: *const CValue,
    length: usize,
    name: *const c_char,
    /// Owns the tree's memory. It is null except in the root of a tree that this library allocated.
    owner: *mut Owner,
}

/// Owns the strings and item arrays that one tree of `CValue`s points into.
#[derive(Default)]
pub struct Owner {
    texts: Vec<Vec<u8>>,
    lists: Vec<Vec<CValue>>,
}

impl Owner {
    /// Converts `values` to a C array, which stays valid as long as this owner lives.
    pub fn lend(&mut self, values: &[Value]) -> *const CValue {
        let items = values.iter().map(|value| self.node(value)).collect();
        self.keep(items)
    }

    fn keep(&mut self, items: Vec<CValue>) -> *const CValue {
        let start = items.as_ptr();
        self.lists.push(items);
        start
    }

    fn text(&mut self, text: &str) -> *const c_char {
        let bytes = [text.as_bytes(), b"\0"].concat();
        let start = bytes.as_ptr().cast();
        self.texts.push(bytes);
        start
    }

    fn node(&mut self, value: &Value) -> CValue {
        let none = CValue::NONE;
        match value {
            Value::Number(number) => CValue::number(*number),
            Value::Bool(truth) => CValue { ty: BOOL, number: f64::from(*truth), ..none },
            Value::Entity(entity) => CValue { ty: ENTITY, entity: entity.to_bits(), ..none },
            Value::Text(text) => {
                CValue { ty: TEXT, text: self.text(text), length: text.len(), ..none }
            }
            Value::List(items) => {
                CValue { ty: LIST, items: self.lend(items), length: items.len(), ..none }
            }
            Value::Object(parts) => {
                let named = |(name, part): &(String, Value)| CValue {
                    name: self.text(name),
                    ..self.node(part)
                };
                let items = parts.iter().map(named).collect();
                CValue { ty: OBJECT, items: self.keep(items), length: parts.len(), ..none }
            }
            _ => none,
        }
    }
}

impl From<Value> for CValue {
    #[inline]
    fn from(value: Value) -> Self {
        match value {
            Value::Number(number) => Self::number(number),
            other => Self::owning(other),
        }
    }
}

impl CValue {
    #[inline]
    pub fn number(number: f64) -> Self {
        Self { ty: NUMBER, number, ..Self::NONE }
    }

    fn owning(value: Value) -> Self {
        let mut owner = Owner::default();
        let root = owner.node(&value);
        if owner.texts.is_empty() && owner.lists.is_empty() {
            return root;
        }
        Self { owner: Box::into_raw(Box::new(owner)), ..root }
    }

    pub const NONE: Self = Self {
        ty: NONE,
        number: 0.0,
        entity: 0,
        text: null(),
        items: null(),
        length: 0,
        name: null(),
        owner: null_mut(),
    };

    pub fn clear(&mut self) {
        if !self.owner.is_null() {
            // SAFETY: only `owning` sets `owner`, from a `Box`, and it is nulled below to prevent a
            // double free.
            drop(unsafe { Box::from_raw(self.owner) });
        }
        *self = Self::NONE;
    }

    pub fn read(&self) -> Result<Value, Error> {
        self.read_at(0)
    }

    /// Returns the value if it is a number, a bool, an entity or none. Returns `None` for other
    /// types.
    #[inline(always)]
    fn scalar(&self) -> Option<Value> {
        Some(match self.ty {
            NUMBER => Value::Number(self.number),
            ENTITY if self.entity != 0 => Value::Entity(Entity::from_bits(self.entity)),
            NONE | ENTITY => Value::None,
            BOOL => Value::Bool(self.number != 0.0),
            _ => return None,
        })
    }

    fn read_at(&self, depth: u32) -> Result<Value, Error> {
        if let Some(value) = self.scalar() {
            return Ok(value);
        }
        Ok(match self.ty {
            TEXT if self.length == 0 && !self.text.is_null() => {
                // SAFETY: a text whose length was left 0 ends in a NUL.
                unsafe { terminated(self.text) }?.into()
            }
            // SAFETY: a text has `length` bytes.
            TEXT => utf8(unsafe { counted(self.text.cast(), self.length) }?)?.into(),
            LIST | OBJECT if depth == MOST_DEPTH => {
                return Err(misuse(format!("a value nests more than {MOST_DEPTH} levels deep")));
            }
            LIST => Value::List(list_at(self.items()?, depth + 1)?),
            OBJECT => Value::Object(named_at(self.items()?, depth + 1)?),
            other => return Err(misuse(format!("{other} is not the type of a value"))),
        })
    }

    fn items(&self) -> Result<&[Self], Error> {
        // SAFETY: this is called only for a list or an object, which has `length` items.
        unsafe { counted(self.items, self.length) }
    }

    fn name(&self) -> Result<&str, Error> {
        if self.name.is_null() {
            return Err(misuse("a value has no name; give it one with `ordain_named`"));
        }
        // SAFETY: a name ends in a NUL.
        unsafe { terminated(self.name) }
    }
}

pub fn list(items: &[CValue]) -> Result<Vec<Value>, Error> {
    list_at(items, 0)
}

/// Converts `items` and passes them to `body`. A short list of scalars is kept on the stack, which
/// avoids allocating and dropping.
#[inline(always)]
pub fn with_list<T>(
    items: &[CValue],
    body: impl FnOnce(&[Value]) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut few = ManuallyDrop::new([const { Value::None }; FEW_ARGS]);
    let are_few = items.len() <= FEW_ARGS
        && items.iter().zip(&mut *few).all(|(item, place)| {
            item.scalar().map(|value| std::mem::forget(std::mem::replace(place, value))).is_some()
        });
    let many;
    body(if are_few {
        &few[..items.len()]
    } else {
        many = list(items)?;
        &many
    })
}

pub fn named(items: &[CValue]) -> Result<Vec<(String, Value)>, Error> {
    named_at(items, 0)
}

/// Returns named values in the form in which the engine takes the examples of inputs.
pub fn borrowed(named: &[(String, Value)]) -> Vec<(&str, &Value)> {
    named.iter().map(|(name, value)| (name.as_str(), value)).collect()
}

fn list_at(items: &[CValue], depth: u32) -> Result<Vec<Value>, Error> {
    items.iter().map(|item| item.read_at(depth)).collect()
}

fn named_at(items: &[CValue], depth: u32) -> Result<Vec<(String, Value)>, Error> {
    items.iter().map(|item| Ok((item.name()?.into(), item.read_at(depth)?))).collect()
}

#[unsafe(no_mangle)]
extern "C" fn ordain_value_clear(value: Option<&mut CValue>) {
    if let Some(value) = value {
        value.clear();
    }
}

#[unsafe(no_mangle)]
extern "C" fn ordain_value_get(object: Option<&CValue>, name: Text) -> &CValue {
    let find = || {
        let (items, name) = (object.filter(|it| it.ty == OBJECT)?.items().ok()?, name.get().ok()?);
        items.iter().find(|item| item.name().is_ok_and(|own| own == name))
    };
    find().unwrap_or(&CValue::NONE)
}
