//! The LuaJIT contenders, in two styles: a table for each entity, or an FFI array for each field.
//!
//! A workload's script returns a function for each style, which takes the world and runs one tick.

use std::ops::Range;

use anyhow::{Context, Result};
use mlua::{Function, Lua, Table};

use super::{Contender, Entry, Prepared, with_ids};
use crate::columns::Columns;
use crate::realm::{Realm, SCHEMA, SOLDIER};
use crate::workloads::Workload;

pub const TABLES: Entry = Entry {
    name: "lua-tables",
    title: "LuaJIT tables",
    prepare: |workload, realm| prepare("tables", include_str!("tables.lua"), workload, realm),
};

pub const FFI: Entry = Entry {
    name: "lua-ffi",
    title: "LuaJIT FFI",
    prepare: |workload, realm| prepare("ffi", include_str!("ffi.lua"), workload, realm),
};

struct LuaJit {
    /// Keeps the Lua state alive, because the table and functions below are handles into it.
    _lua: Lua,
    columns: Columns,
    world: Table,
    reset: Function,
    read: Function,
    tick: Function,
}

pub fn with_ffi() -> Lua {
    // SAFETY: mlua offers the FFI library in no other way. Only the scripts compiled into this
    // program are run, and they index arrays within the counts and ranges that come with them.
    #[allow(unsafe_code)]
    unsafe {
        Lua::unsafe_new()
    }
}

fn prepare(style: &str, storage: &str, workload: &Workload, realm: &Realm) -> Prepared {
    let Some(script) = workload.script("lua") else {
        return Ok(None);
    };
    let lua = with_ffi();
    let columns = Columns::new(realm);
    let (world, reset, read) = lua.load(storage).set_name(style).call(data(&lua, &columns)?)?;
    let styles: Table = lua.load(script).set_name(workload.name).call(SOLDIER)?;
    let tick = styles.get(style)?;
    lua.gc_collect()?;
    Ok(Some(Box::new(LuaJit { _lua: lua, columns, world, reset, read, tick })))
}

/// Builds the Lua table of initial data. For each kind it has the entity `count`, the `fields` as
/// arrays, and the number of `children` of each entity.
fn data(lua: &Lua, columns: &Columns) -> Result<Table> {
    let (data, schema) = (lua.create_table()?, ordain::Rules::compile(SCHEMA)?);
    let families: [(_, &[Range<u32>]); 3] = [
        ("Nation", &columns.nations.provinces),
        ("Province", &columns.provinces.pops),
        ("Pop", &[]),
    ];
    for (kind, children) in families {
        let fields = schema.field_names(kind);
        let fields = fields.filter_map(|field| Some((field, columns.numbers(kind, field)?)));
        let entry = lua.create_table()?;
        entry.set("count", columns.ids(kind).map(<[u32]>::len))?;
        entry.set("fields", lua.create_table_from(fields)?)?;
        entry.set("children", lua.create_sequence_from(children.iter().map(Range::len))?)?;
        data.set(kind, entry)?;
    }
    Ok(data)
}

impl Contender for LuaJit {
    fn reset(&mut self) -> Result<()> {
        Ok(self.reset.call(())?)
    }

    fn tick(&mut self) -> Result<()> {
        Ok(self.tick.call(&self.world)?)
    }

    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>> {
        let ids = self.columns.ids(kind).context("there is no such kind")?;
        Ok(with_ids(ids, self.read.call((kind, field))?))
    }
}
