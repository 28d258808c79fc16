//! The `ordain_builder_*` functions, which assemble rules from texts and host functions.

use std::ffi::c_void;

use ordain::{Rules, RulesBuilder};

use crate::error::{Status, give};
use crate::gathering::{Gathering, both};
use crate::host::{Function, Host};
use crate::pointers::{Out, Text, needed};
use crate::value::CValue;

/// The type behind C's `ordain_builder`.
pub type Builder = Gathering<RulesBuilder>;

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_new() -> Box<Builder> {
    Builder::new(Rules::builder())
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_source(builder: Option<&mut Builder>, name: Text, text: Text) {
    Builder::add(builder, both(name.get(), text.get()), |it, (name, text)| it.source(name, text));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_constant(builder: Option<&mut Builder>, name: Text, value: CValue) {
    let args = both(name.get(), value.read());
    Builder::add(builder, args, |it, (name, value)| it.constant(name, value));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_function(
    builder: Option<&mut Builder>,
    name: Text,
    function: Option<Function>,
    data: *mut c_void,
) {
    Builder::add(builder, both(name.get(), Host::new(function, data)), |it, (name, host)| {
        it.function(name, move |call| host.call(Some(call), call.args()))
    });
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_limit(builder: Option<&mut Builder>, name: Text, most: u64) {
    Builder::limit(builder, name, most, RulesBuilder::limits);
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_finish(
    builder: Option<Box<Builder>>,
    rules: Out<Box<Rules>>,
) -> Status {
    give(rules, || needed!(builder)?.finish()?.build().map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_free(_: Option<Box<Builder>>) {}
