//! The macro that defines how a record is serialized, and the record of a diagnostic.
//!
//! A record has a short form, which is its JSON, and a full form for the bindings, which adds such
//! keys as `display`. A serializer gets the full form by not being human-readable.

use std::ops::Range;

use serde::ser::SerializeStruct;

use crate::{Diagnostic, Source};

/// The fields of a record, which another record can take over.
pub trait Fields {
    fn count(&self, is_full: bool) -> usize;

    fn write<S: SerializeStruct>(&self, is_full: bool, out: &mut S) -> Result<(), S::Error>;
}

/// Implements `Serialize` from a list of `key => value,` and `key if condition => value,`. The list
/// may start with `[other],` to include the fields of another record.
#[macro_export]
macro_rules! record {
    ($name:literal for $ty:ty: |$it:ident, $is_full:ident| {
        $([$base:expr],)?
        $($key:ident $(if $condition:expr)? => $value:expr,)*
    }) => {
        impl $crate::record::Fields for $ty {
            #[allow(unused_variables)]
            fn count(&self, $is_full: bool) -> usize {
                let $it = self;
                0 $(+ $crate::record::Fields::count(&$base, $is_full))?
                    $(+ usize::from(true $(&& $condition)?))*
            }

            #[allow(unused_variables)]
            fn write<S: ::serde::ser::SerializeStruct>(
                &self,
                $is_full: bool,
                out: &mut S,
            ) -> Result<(), S::Error> {
                let $it = self;
                $($crate::record::Fields::write(&$base, $is_full, out)?;)?
                $(if true $(&& $condition)? {
                    out.serialize_field(stringify!($key), &$value)?;
                })*
                Ok(())
            }
        }

        impl ::serde::Serialize for $ty {
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let is_full = !serializer.is_human_readable();
                let count = $crate::record::Fields::count(self, is_full);
                let mut out = serializer.serialize_struct($name, count)?;
                $crate::record::Fields::write(self, is_full, &mut out)?;
                ::serde::ser::SerializeStruct::end(out)
            }
        }
    };
}

record!("Diagnostic" for Diagnostic: |it, is_full| {
    severity => it.severity().to_string(),
    code => it.code(),
    message => it.message(),
    file => it.file(),
    line => it.line(),
    column => it.column(),
    hints => it.hints(),
    cell if is_full || it.cell().is_some() => it.cell(),
    span if is_full => it.place().map(Utf16Span),
    display if is_full => it.to_string(),
});

/// A range of bytes in a source. It is serialized in UTF-16 code units, which editors count in.
pub struct Utf16Span<'a>(pub (&'a Source, Range<usize>));

impl Utf16Span<'_> {
    fn units_before(&self, end: usize) -> usize {
        let units = |&byte: &u8| usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0);
        self.0.0.text().as_bytes()[..end].iter().map(units).sum()
    }
}

record!("Span" for Utf16Span<'_>: |it, is_full| {
    file => it.0.0.name(),
    from => it.units_before(it.0.1.start),
    to => it.units_before(it.0.1.end),
});
