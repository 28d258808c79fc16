//! A snapshot of an Ordain world after `setup`, as plain rows from which the twins build their
//! initial state.

use std::collections::HashMap;

use anyhow::Result;
use ordain::World;

use crate::contenders::engine;

pub struct Start {
    pub seed: u64,
    /// The entities of each kind, sorted by parent id and then by id.
    pub kinds: HashMap<&'static str, Vec<Row>>,
}

pub struct Row {
    pub id: u32,
    /// The entity's key, or empty if its kind has no text key.
    pub name: String,
    /// Field names and values. A link is its target's id, or 0 for none, and an enum member is its
    /// index.
    pub fields: Vec<(&'static str, f64)>,
}

impl Start {
    pub fn read(world: &World, inputs: &[(&'static str, &[&'static str])]) -> Result<Self> {
        let mut kinds = HashMap::new();
        for &(kind, fields) in inputs {
            let rows = world.entities(world.rules().kind(kind)?).map(|entity| {
                let key = world.key(entity);
                let name = key.as_ref().and_then(|key| key.as_text()).unwrap_or_default();
                Row { id: entity.id() as u32, name: name.to_owned(), fields: Vec::new() }
            });
            let mut rows: Vec<_> = rows.collect();
            for &field in fields {
                for (row, (_, value)) in rows.iter_mut().zip(engine::read(world, kind, field)?) {
                    row.fields.push((field, value));
                }
            }
            kinds.insert(kind, rows);
        }
        Ok(Self { seed: world.seed(), kinds })
    }
}

impl Row {
    pub fn get(&self, field: &str) -> f64 {
        let found = self.fields.iter().find(|(name, _)| *name == field);
        found.unwrap_or_else(|| panic!("`{field}` is not among the game's inputs")).1
    }

    /// Returns the zero-based index of a link's target, which is its id minus one.
    pub fn index(&self, link: &str) -> usize {
        self.get(link) as usize - 1
    }
}
