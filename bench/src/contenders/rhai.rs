//! The Rhai contender. Each entity is an object map, nested inside its parent's.
//!
//! A workload's script defines `tick`, which is called as a method on each nation.

use std::ops::Range;

use anyhow::{Context, Result, anyhow};
use rhai::{AST, Array, CallFnOptions, Dynamic, Engine, Map, Scope};

use super::{Contender, Entry, Prepared, with_ids};
use crate::columns::{Columns, rows};
use crate::realm::{Realm, SCHEMA};
use crate::workloads::Workload;

pub const ENTRY: Entry = Entry { name: "rhai", title: "Rhai", prepare };

/// Rhai skips worlds with more pops than this, because one tick would take seconds.
const MOST_POPS: usize = 100_000;

struct Rhai {
    engine: Engine,
    script: AST,
    columns: Columns,
    first: Array,
    nations: Array,
}

fn prepare(workload: &Workload, realm: &Realm) -> Prepared {
    let Some(script) = workload.script("rhai").filter(|_| realm.pops.len() <= MOST_POPS) else {
        return Ok(None);
    };
    let (engine, columns) = (Engine::new(), Columns::new(realm));
    let provinces = adopt(
        objects(&columns, "Province")?,
        "pops",
        objects(&columns, "Pop")?,
        &columns.provinces.pops,
    );
    let nations =
        adopt(objects(&columns, "Nation")?, "provinces", provinces, &columns.nations.provinces);
    let first: Array = nations.into_iter().map(Dynamic::from).collect();
    Ok(Some(Box::new(Rhai {
        script: engine.compile(script)?,
        engine,
        columns,
        nations: first.clone(),
        first,
    })))
}

fn objects(columns: &Columns, kind: &str) -> Result<Vec<Map>> {
    let mut objects = vec![Map::new(); columns.ids(kind).context("there is no such kind")?.len()];
    for field in ordain::Rules::compile(SCHEMA)?.field_names(kind) {
        for (object, value) in
            objects.iter_mut().zip(columns.numbers(kind, field).unwrap_or_default())
        {
            object.insert(field.into(), value.into());
        }
    }
    Ok(objects)
}

fn adopt(mut parents: Vec<Map>, name: &str, children: Vec<Map>, ranges: &[Range<u32>]) -> Vec<Map> {
    for (parent, range) in parents.iter_mut().zip(ranges) {
        parent.insert(name.into(), children[rows(range)].iter().cloned().collect());
    }
    parents
}

impl Contender for Rhai {
    fn reset(&mut self) -> Result<()> {
        self.nations.clone_from(&self.first);
        Ok(())
    }

    fn tick(&mut self) -> Result<()> {
        self.nations.iter_mut().try_for_each(|nation| {
            let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(nation);
            let outcome = self.engine.call_fn_with_options::<Dynamic>(
                options,
                &mut Scope::new(),
                &self.script,
                "tick",
                (),
            );
            outcome.map(drop).map_err(|error| anyhow!("{error}"))
        })
    }

    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>> {
        let part =
            |object: Dynamic, name: &str| object.cast::<Map>().remove(name).unwrap_or_default();
        let depth =
            ["Nation", "Province", "Pop"].iter().position(|known| *known == kind).unwrap_or(0);
        let objects =
            ["provinces", "pops"][..depth].iter().fold(self.nations.clone(), |parents, name| {
                parents.into_iter().flat_map(|parent| part(parent, name).cast::<Array>()).collect()
            });
        let values =
            objects.into_iter().map(|object| part(object, field).as_float().unwrap_or(f64::NAN));
        Ok(with_ids(self.columns.ids(kind).context("there is no such kind")?, values.collect()))
    }
}
