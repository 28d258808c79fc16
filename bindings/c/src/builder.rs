//! The `ordain_builder_*` functions, which assemble rules from folders, files and strings.

use std::ffi::c_void;

use ordain::{Error, Mod, Rules, RulesBuilder};

use crate::error::{Status, give};
use crate::gathering::{Gathering, both};
use crate::host::{Function, Host};
use crate::pointers::{Array, Out, Text, needed};
use crate::value::CValue;

/// The type behind C's `ordain_builder`.
type Builder = Gathering<RulesBuilder>;

/// The layout of C's `ordain_file`.
#[repr(C)]
struct File {
    path: Text,
    data: Array<u8>,
    length: usize,
}

fn read(files: &Array<File>, count: usize) -> Result<Vec<(&str, &[u8])>, Error> {
    files.get(count)?.iter().map(|file| both(file.path.get(), file.data.get(file.length))).collect()
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_new() -> Box<Builder> {
    Builder::new(Rules::builder())
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_folder(builder: Option<&mut Builder>, folder: Text) {
    Builder::add(builder, folder.get(), RulesBuilder::folder);
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_mod(builder: Option<&mut Builder>, folder: Text) {
    Builder::add(builder, folder.get().map(Mod::folder), RulesBuilder::with_mod);
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_allow_links(builder: Option<&mut Builder>) {
    Builder::add(builder, Ok(()), |it, ()| it.allow_links());
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_files(
    builder: Option<&mut Builder>,
    files: Array<File>,
    count: usize,
) {
    Builder::add(builder, read(&files, count), RulesBuilder::files);
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_mod_files(
    builder: Option<&mut Builder>,
    folder: Text,
    files: Array<File>,
    count: usize,
) {
    let args = both(folder.get(), read(&files, count));
    Builder::add(builder, args, |it, (folder, files)| it.with_mod(Mod::files(folder, files)));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_locale(builder: Option<&mut Builder>, language: Text, fluent: Text) {
    let args = both(language.get(), fluent.get());
    Builder::add(builder, args, |it, (language, fluent)| it.locale(language, fluent));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_source(builder: Option<&mut Builder>, name: Text, text: Text) {
    Builder::add(builder, both(name.get(), text.get()), |it, (name, text)| it.source(name, text));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_builder_data(builder: Option<&mut Builder>, kind: Text, csv: Text) {
    Builder::add(builder, both(kind.get(), csv.get()), |it, (kind, csv)| it.data(kind, csv));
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
