//! Runs a game's Lua twin: a port of its rules to Lua.
//!
//! The twin's script takes the rows of each kind, the seed, the module `draws.lua` and the last id of
//! each kind. It returns:
//!
//! 1. a function that starts a tick, given its number;
//! 2. the phases, each a list of Ordain's title, the period in ticks and a function;
//! 3. a function from a kind and a field to a table of the values by id, each a number or a list;
//! 4. for a game that drifts, a function that puts the world back as it was before the first tick.

use std::collections::HashMap;

use anyhow::{Context, Result};
use mlua::{Either, Function, IntoLua, Lua, Table};
use ordain::Value;

use super::draws::Site;
use super::start::Start;
use super::{Game, Player, Port, digest};
use crate::contenders::luajit::with_ffi;

/// Raises LuaJIT's limits on compiled code, as real games do. The defaults suit a script with one
/// loop, and exceeding them makes LuaJIT flush all its traces and compile them again.
const JIT_LIMITS: &str = "jit.opt.start('maxtrace=8000', 'maxrecord=16000', 'maxmcode=40960')";

struct LuaJit {
    lua: Lua,
    ticks: u32,
    start_tick: Function,
    phases: Vec<(String, u32, Function)>,
    read: Function,
    restart: Option<Function>,
}

pub fn twin(game: &Game, start: &Start) -> Result<Box<dyn Port>> {
    let lua = with_ffi();
    lua.load(JIT_LIMITS).exec()?;
    let site_halves = lua.create_function(|_, (declaration, ordinal): (String, u32)| {
        let Site(bits) = Site::new(&declaration, ordinal);
        Ok(((bits >> 32) as u32, bits as u32))
    })?;
    let draws: Table = lua.load(include_str!("draws.lua")).set_name("draws").call(site_halves)?;
    let script = lua.load(game.lua).set_name(game.name);
    let (start_tick, phases, read, restart): (_, Vec<Table>, _, _) =
        script.call((rows(&lua, start)?, start.seed, draws, start.last_ids.clone()))?;
    let phases = phases.iter().map(|phase| Ok((phase.get(1)?, phase.get(2)?, phase.get(3)?)));
    let phases = phases.collect::<Result<_>>()?;
    lua.gc_collect()?;
    Ok(Box::new(LuaJit { lua, ticks: 0, start_tick, phases, read, restart }))
}

fn rows(lua: &Lua, start: &Start) -> Result<Table> {
    let kinds = lua.create_table()?;
    for (&kind, rows) in &start.kinds {
        let list = lua.create_table()?;
        for row in rows {
            let fields = lua.create_table()?;
            for (name, value) in &row.fields {
                fields.set(*name, to_lua(lua, value)?)?;
            }
            fields.set("id", row.id)?;
            fields.set("name", row.name.as_str())?;
            list.push(fields)?;
        }
        kinds.set(kind, list)?;
    }
    Ok(kinds)
}

fn to_lua(lua: &Lua, value: &Value) -> mlua::Result<mlua::Value> {
    match value {
        Value::List(elements) => {
            let elements = elements.iter().map(|element| to_lua(lua, element));
            elements.collect::<mlua::Result<Vec<_>>>()?.into_lua(lua)
        }
        Value::Text(text) => text.as_str().into_lua(lua),
        other => other.as_number().into_lua(lua),
    }
}

/// The script makes its world anew, rather than being loaded again, so that its traces are kept.
impl Port for LuaJit {
    fn restart(&mut self, _: &Start) -> Result<()> {
        self.restart.as_ref().context("the script cannot restart")?.call::<()>(())?;
        self.ticks = 0;
        Ok(self.lua.gc_collect()?)
    }
}

impl Player for LuaJit {
    fn tick(&mut self) -> Result<()> {
        self.tick_by_phases(&mut |_| {})
    }

    fn tick_by_phases(&mut self, after: &mut dyn FnMut(&str)) -> Result<()> {
        self.ticks += 1;
        self.start_tick.call::<()>(self.ticks)?;
        for (title, period, run) in &self.phases {
            if self.ticks.is_multiple_of(*period) {
                run.call::<()>(())?;
                after(title);
            }
        }
        Ok(())
    }

    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>> {
        let values: HashMap<u32, Either<f64, Vec<f64>>> = self.read.call((kind, field))?;
        Ok(values.into_iter().map(|(id, value)| (id, value.left_or_else(digest))).collect())
    }
}
