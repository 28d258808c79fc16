//! A snapshot of an Ordain world after `setup`, as plain rows from which the twins build their
//! initial state.

use std::collections::HashMap;

use anyhow::Result;
use ordain::{Value, World};

use super::engine;

pub struct Start {
    pub seed: u64,
    /// The entities of each kind, sorted by parent id and then by id.
    pub kinds: HashMap<&'static str, Vec<Row>>,
    /// The highest id that each kind has given out, perhaps to an entity that is gone.
    pub last_ids: HashMap<&'static str, u64>,
}

pub struct Row {
    pub id: u32,
    /// The entity's key, or empty if its kind has no text key.
    pub name: String,
    /// Field names and values. A link is its target's id, or 0 for none, and an enum member is its
    /// index. A set is a list.
    pub fields: Vec<(&'static str, Value)>,
}

impl Start {
    pub fn read(world: &World, inputs: &[(&'static str, &[&'static str])]) -> Result<Self> {
        let (mut kinds, mut last_ids) = (HashMap::new(), HashMap::new());
        for &(kind, fields) in inputs {
            let rows = world.entities(world.rules().kind(kind)?).map(|entity| {
                let key = world.key(entity);
                let name = key.as_ref().and_then(|key| key.as_text()).unwrap_or_default();
                Row { id: entity.id() as u32, name: name.to_owned(), fields: Vec::new() }
            });
            let mut rows: Vec<_> = rows.collect();
            for &field in fields {
                for (row, (_, value)) in rows.iter_mut().zip(engine::values(world, kind, field)?) {
                    row.fields.push((field, value));
                }
            }
            kinds.insert(kind, rows);
            last_ids.insert(kind, world.next_id(world.rules().kind(kind)?)? - 1);
        }
        Ok(Self { seed: world.seed(), kinds, last_ids })
    }

    pub fn by_id(&self, kind: &str) -> Vec<&Row> {
        let mut rows: Vec<_> = self.kinds[kind].iter().collect();
        rows.sort_unstable_by_key(|row| row.id);
        rows
    }
}

impl Row {
    fn value(&self, field: &str) -> &Value {
        let found = self.fields.iter().find(|(name, _)| *name == field);
        &found.unwrap_or_else(|| panic!("`{field}` is not among the game's inputs")).1
    }

    /// Returns the elements of a list. Any other value is a list of one.
    fn elements(&self, field: &str) -> &[Value] {
        match self.value(field) {
            Value::List(elements) => elements,
            single => std::slice::from_ref(single),
        }
    }

    pub fn get(&self, field: &str) -> f64 {
        self.value(field).as_number().unwrap_or_else(|| panic!("`{field}` is not a number"))
    }

    pub fn int(&self, field: &str) -> i32 {
        self.get(field) as i32
    }

    pub fn is(&self, field: &str) -> bool {
        self.get(field) != 0.0
    }

    pub fn texts(&self, field: &str) -> impl DoubleEndedIterator<Item = &str> {
        self.elements(field).iter().filter_map(Value::as_text)
    }

    /// Returns the zero-based indexes of the targets of a link, a set or a list.
    pub fn indexes(&self, field: &str) -> impl Iterator<Item = usize> {
        let ids = self.elements(field).iter().filter_map(Value::as_number);
        ids.filter_map(|id| (id as usize).checked_sub(1))
    }

    /// Returns the zero-based index of a link's target, if it has one.
    pub fn link(&self, field: &str) -> Option<usize> {
        self.indexes(field).next()
    }

    /// Returns the zero-based index of a link's target, which is its id minus one.
    pub fn index(&self, link: &str) -> usize {
        self.get(link) as usize - 1
    }
}
