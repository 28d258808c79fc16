//! The serializer whose output is a `Record`.

use serde::de::value::Error;
use serde::ser::{self, Error as _, Serialize, Serializer};

use super::Record;
use crate::{Entity, Value};

type Result<T = Record> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Default)]
pub(super) struct Recorder {
    pub is_linked: bool,
    /// Whether entities are recorded as their ids.
    pub gives_ids: bool,
}

impl Recorder {
    pub fn record(self, result: &(impl Serialize + ?Sized)) -> Record {
        result.serialize(self).unwrap_or_else(|why| panic!("a result has no record: {why}"))
    }

    fn start<K>(self, name: &'static str, length: usize) -> Result<Parts<K>> {
        Ok(Parts { recorder: self, name, variant: None, parts: Vec::with_capacity(length) })
    }
}

/// A list, a map or a struct that is being recorded.
pub(super) struct Parts<T> {
    recorder: Recorder,
    name: &'static str,
    variant: Option<&'static str>,
    parts: Vec<T>,
}

/// Puts the contents of an enum's variant under its name, as JSON does.
fn in_variant(variant: Option<&'static str>, contents: Record) -> Result {
    Ok(match variant {
        Some(name) => Record::Map(vec![(name.into(), contents)]),
        None => contents,
    })
}

macro_rules! scalars {
    ($($method:ident($ty:ty)),* => |$it:ident| $record:expr) => {$(
        fn $method(self, $it: $ty) -> Result {
            Ok($record)
        }
    )*};
}

impl Serializer for Recorder {
    type Ok = Record;
    type Error = Error;
    type SerializeSeq = Parts<Record>;
    type SerializeTuple = Parts<Record>;
    type SerializeTupleStruct = Parts<Record>;
    type SerializeTupleVariant = Parts<Record>;
    type SerializeMap = Parts<(String, Record)>;
    type SerializeStruct = Parts<(&'static str, Record)>;
    type SerializeStructVariant = Parts<(&'static str, Record)>;

    fn is_human_readable(&self) -> bool {
        false
    }

    scalars!(serialize_u8(u8), serialize_u16(u16), serialize_u32(u32) => |it| Record::Count(it.into()));
    scalars!(serialize_u64(u64) => |it| Record::Count(it));
    // A `Value` writes its whole numbers as signed, so these are numbers of the rules.
    scalars!(serialize_i64(i64) => |it| Record::Value((it as f64).into()));
    scalars!(serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_f32(f32)
        => |it| Record::Value(f64::from(it).into()));
    scalars!(serialize_f64(f64), serialize_bool(bool), serialize_str(&str) => |it| Record::Value(it.into()));
    scalars!(serialize_char(char) => |it| Record::Value(it.to_string().into()));

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result {
        Ok(Record::Absent)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result {
        inner.serialize(self)
    }

    fn serialize_unit(self) -> Result {
        Ok(Record::Value(Value::None))
    }

    fn serialize_unit_struct(self, _: &str) -> Result {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, inner: &T) -> Result {
        Ok(match (name, inner.serialize(self)?) {
            ("Entity", Record::Count(bits)) if self.gives_ids => {
                Record::Count(Entity::from_bits(bits).id())
            }
            ("Entity", Record::Count(bits)) => Record::Value(Entity::from_bits(bits).into()),
            (_, inner) => inner,
        })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        inner: &T,
    ) -> Result {
        in_variant(Some(variant), inner.serialize(self)?)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Self::SerializeSeq> {
        self.start("", length.unwrap_or(0))
    }

    fn serialize_tuple(self, length: usize) -> Result<Self::SerializeSeq> {
        self.start("", length)
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Self::SerializeSeq> {
        self.start("", length)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Result<Self::SerializeSeq> {
        Ok(Parts { variant: Some(variant), ..self.start("", length)? })
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Self::SerializeMap> {
        self.start("", length.unwrap_or(0))
    }

    fn serialize_struct(
        mut self,
        name: &'static str,
        length: usize,
    ) -> Result<Self::SerializeStruct> {
        self.gives_ids |= name == "Explanation" && !self.is_linked;
        self.start(name, length)
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Result<Self::SerializeStruct> {
        Ok(Parts { variant: Some(variant), ..self.start(name, length)? })
    }
}

macro_rules! lists {
    ($($name:ident::$method:ident),*) => {$(
        impl ser::$name for Parts<Record> {
            type Ok = Record;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
                self.parts.push(item.serialize(self.recorder)?);
                Ok(())
            }

            fn end(self) -> Result {
                in_variant(self.variant, Record::List(self.parts))
            }
        }
    )*};
}

lists!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! structs {
    ($($name:ident),*) => {$(
        impl ser::$name for Parts<(&'static str, Record)> {
            type Ok = Record;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, field: &T) -> Result<()> {
                // A span costs a pass over its file, so it is computed only on request.
                if key != "span" || self.recorder.is_linked {
                    self.parts.push((key, field.serialize(self.recorder)?));
                }
                Ok(())
            }

            fn end(self) -> Result {
                in_variant(self.variant, Record::Struct(self.name, self.parts))
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Parts<(String, Record)> {
    type Ok = Record;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let Record::Value(Value::Text(name)) = key.serialize(self.recorder)? else {
            return Err(Error::custom("the key of a map must be text"));
        };
        self.parts.push((name, Record::Absent));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let (_, part) = self.parts.last_mut().ok_or_else(|| Error::custom("a value has no key"))?;
        *part = value.serialize(self.recorder)?;
        Ok(())
    }

    fn end(self) -> Result {
        Ok(Record::Map(self.parts))
    }
}
