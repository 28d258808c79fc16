//! Ordain for C. `include/ordain.h` is the manual, and states what callers promise.
//!
//! Handles cross the FFI boundary as `Option<&T>` and `Option<Box<T>>`, which have the layout of a
//! pointer, so the exported functions are safe code. Only the modules `pointers` and `value`
//! dereference raw pointers.

mod actions;
mod builder;
mod changes;
mod checkpoints;
mod columns;
mod entities;
mod error;
mod events;
mod field;
mod formula;
mod gathering;
mod host;
mod inspect;
#[cfg(feature = "fluent")]
mod languages;
mod pointers;
mod query;
mod records;
mod rules;
mod stacks;
#[cfg(feature = "tables")]
mod tables;
mod value;
mod world;

use std::ffi::c_char;

#[unsafe(no_mangle)]
extern "C" fn ordain_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
