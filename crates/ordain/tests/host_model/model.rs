//! A reference model of the game, as plain maps of entities.

use std::collections::{BTreeMap, BTreeSet};

use ordain::{Entity, Value, World};

use super::{RULES, field, kind};

#[derive(Clone, Debug, Default)]
pub struct Town {
    pub name: String,
    pub wealth: f64,
    pub allies: BTreeSet<Entity>,
    pub queue: Vec<Entity>,
    pub works: BTreeSet<&'static str>,
    pub iron: f64,
    pub guards: f64,
    pub is_claimed: bool,
    /// `due` counts the tribute events that have been fired, and `waiting` those that wait for the
    /// host's choice.
    pub due: usize,
    pub waiting: usize,
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub town: Entity,
    pub hp: f64,
    pub foe: Option<Entity>,
    pub tag: String,
    /// The tick at whose start the unit's blessing expires.
    pub blessed_until: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub towns: BTreeMap<Entity, Town>,
    pub units: BTreeMap<Entity, Unit>,
    /// The id and the field `x` of each `Mote`.
    pub motes: Vec<(u32, f64)>,
    pub motes_spawned: u32,
    pub gold: f64,
    pub is_doomed: bool,
    pub is_interrupted: bool,
    pub tick: u64,
    pub seed: u64,
    pub gone: Vec<Entity>,
}

/// The name and the cost of each item.
pub const WORKS: [(&str, f64); 3] = [("Well", 0.0), ("Wall", 7.0), ("Folly", 1.0)];

impl Town {
    pub fn fame(&self) -> f64 {
        WORKS.iter().filter(|(name, _)| self.works.contains(name)).map(|(_, cost)| cost).sum()
    }

    /// Returns the start of the debug form of what comes of building a work.
    pub fn outcome(&self, (name, cost): (&str, f64)) -> &'static str {
        match name {
            _ if self.works.contains(name) => "NotOffered",
            _ if self.wealth < cost => r#"Closed(["Too poor"])"#,
            "Folly" => "Faulted",
            _ => "Done",
        }
    }
}

impl Unit {
    pub fn new(town: Entity, foe: Option<Entity>) -> Self {
        Self { town, hp: 10.0, foe, tag: String::new(), blessed_until: 0 }
    }
}

impl Model {
    pub fn unit(&mut self, unit: Entity) -> &mut Unit {
        self.units.get_mut(&unit).unwrap()
    }

    pub fn town(&mut self, town: Entity) -> &mut Town {
        self.towns.get_mut(&town).unwrap()
    }

    /// Returns the units in canonical order: by their town's id, then by their own.
    pub fn ordered_units(&self) -> Vec<Entity> {
        let mut units: Vec<_> = self.units.keys().copied().collect();
        units.sort_by_key(|unit| (self.units[unit].town.id(), unit.id()));
        units
    }

    pub fn strength(&self, town: Entity) -> f64 {
        self.units.values().filter(|unit| unit.town == town).map(|unit| unit.hp).sum()
    }

    pub fn power(&self, unit: Entity) -> f64 {
        if self.units[&unit].blessed_until > self.tick { 6.0 } else { 1.0 }
    }

    pub fn set_allies(&mut self, town: Entity, allies: &[Entity]) {
        for (other, Town { allies: own, .. }) in &mut self.towns {
            own.remove(&town);
            own.extend(allies.contains(other).then_some(town));
        }
        self.town(town).allies = allies.iter().copied().collect();
    }

    /// Cuts each town's guards to its number of units.
    pub fn enforce_bounds(&mut self) {
        for (&entity, town) in &mut self.towns {
            let units = self.units.values().filter(|unit| unit.town == entity).count();
            town.guards = town.guards.min(units as f64);
        }
    }

    pub fn destroy(&mut self, entity: Entity) {
        self.gone.push(entity);
        self.towns.remove(&entity);
        self.units.remove(&entity);
        for town in self.towns.values_mut() {
            town.allies.remove(&entity);
            town.queue.retain(|&unit| unit != entity);
        }
        for unit in self.ordered_units() {
            self.unit(unit).foe.take_if(|foe| *foe == entity);
        }
        let orphans =
            self.ordered_units().into_iter().filter(|unit| self.units[unit].town == entity);
        orphans.collect::<Vec<_>>().into_iter().for_each(|unit| self.destroy(unit));
    }

    /// Advances the model by one tick. Returns the error code that the world's tick must fail with,
    /// if any.
    pub fn tick(&mut self) -> Result<(), &'static str> {
        if self.is_interrupted {
            return Err("interrupted");
        }
        self.tick += 1;
        self.units.values_mut().for_each(|unit| unit.hp += 1.0);
        self.motes.retain(|&(_, x)| x <= 5.0);
        if std::mem::take(&mut self.is_doomed) {
            self.is_interrupted = true;
            return Err("limit");
        }
        self.gold += 1.0;
        for town in self.towns.values_mut() {
            town.waiting += std::mem::take(&mut town.due);
            if !town.is_claimed {
                town.wealth += 7.0 * std::mem::take(&mut town.waiting) as f64;
            }
        }
        Ok(())
    }

    pub fn assert_same(&self, world: &World) {
        let read = |entity, kind, names: &[&str]| -> Vec<Value> {
            names.iter().map(|name| world.get(entity, field(kind, name)).unwrap()).collect()
        };
        assert!(world.entities(kind("Town")).eq(self.towns.keys().copied()));
        for (&entity, town) in &self.towns {
            let wanted = [town.name.as_str().into(), town.wealth.into(), town.fame().into()];
            assert_eq!(read(entity, "Town", &["name", "wealth", "fame"]), wanted);
            let allies = Vec::from_iter(town.allies.iter().copied()).into();
            let wanted: [Value; 4] =
                [allies, town.queue.clone().into(), town.iron.into(), town.guards.into()];
            assert_eq!(read(entity, "Town", &["allies", "queue", "stock.iron", "guards"]), wanted);
        }
        assert!(world.entities(kind("Unit")).eq(self.ordered_units()));
        for (&entity, unit) in &self.units {
            let (tag, power) = (unit.tag.as_str().into(), self.power(entity).into());
            let wanted: [Value; 5] =
                [unit.town.into(), unit.hp.into(), unit.foe.into(), tag, power];
            assert_eq!(read(entity, "Unit", &["town", "hp", "foe", "tag", "power"]), wanted);
        }
        let (ids, xs): (Vec<u32>, Vec<f64>) = self.motes.iter().copied().unzip();
        assert_eq!(world.ids(kind("Mote")).unwrap(), ids);
        assert_eq!(world.column(field::<f64>("Mote", "x")).unwrap(), xs);
        assert_eq!(world.global(RULES.global::<f64>("gold").unwrap()).unwrap(), self.gold);
    }
}
