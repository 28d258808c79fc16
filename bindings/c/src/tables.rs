//! Games in folders and archives, and tables. They go together, as a folder would lose its data
//! without a reader for tables.

use ordain::{Error, Mod, Rules, RulesBuilder, Value, World};

use crate::builder::Builder;
use crate::error::{Status, give};
use crate::gathering::both;
use crate::pointers::{Array, Out, Text, needed};
use crate::value::CValue;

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
extern "C" fn ordain_rules_load(folder: Text, rules: Out<Box<Rules>>) -> Status {
    give(rules, || Rules::load(folder.get()?).map(Box::new))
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
extern "C" fn ordain_builder_data(builder: Option<&mut Builder>, kind: Text, csv: Text) {
    Builder::add(builder, both(kind.get(), csv.get()), |it, (kind, csv)| it.data(kind, csv));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_to_csv(world: Option<&World>, kind: Text, csv: Out<CValue>) -> Status {
    give(csv, || {
        let (world, mut bytes) = (needed!(world)?, Vec::new());
        world.write_table(world.rules().kind(kind.get()?)?, &mut bytes)?;
        Ok(Value::from(&*String::from_utf8_lossy(&bytes)).into())
    })
}
