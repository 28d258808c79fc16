//! Checkpoints, ticks by phases, and views that are kept up to date from change feeds.

use std::collections::BTreeMap;

use ordain::{ChangeFeed, Checkpoint, Entity, Value, World};

use super::model::Model;
use super::{Game, RULES, field, kind};

/// A checkpoint, with copies of what the game was then.
pub struct Trial {
    checkpoint: Checkpoint,
    twin: World,
    model: Model,
    pub is_stale: bool,
}

/// What a host knows of the world from a feed alone.
pub struct View {
    feed: ChangeFeed,
    entities: BTreeMap<Entity, BTreeMap<String, Value>>,
    globals: BTreeMap<String, Value>,
}

const FOLLOWED: [&str; 11] = [
    "Town",
    "Town.strength",
    "Town.fame",
    "Town.age",
    "Unit",
    "Unit.power",
    "Unit.threat",
    "Unit.rivals",
    "Mote",
    "gold",
    "doom",
];

impl View {
    pub fn new() -> Self {
        let feed = ChangeFeed::of(&RULES, FOLLOWED).unwrap();
        Self { feed, entities: BTreeMap::new(), globals: BTreeMap::new() }
    }

    /// Applies the changes, each of which must be news, and then compares the view with the world.
    pub fn update(&mut self, world: &mut World) {
        let changes = world.changes(&mut self.feed).unwrap();
        for global in changes.globals {
            assert_ne!(self.globals.insert(global.name, global.value.clone()), Some(global.value));
        }
        for changed in changes.kinds {
            assert!(changed.spawned.is_sorted() && changed.destroyed.is_sorted());
            assert!(changed.destroyed.iter().all(|gone| self.entities.remove(gone).is_some()));
            for new in changed.spawned {
                assert!(self.entities.insert(new, BTreeMap::new()).is_none());
            }
            for column in changed.fields {
                assert!(column.entities.is_sorted());
                for (entity, value) in column.entities.iter().zip(column.values) {
                    let fields = self.entities.get_mut(entity).unwrap();
                    assert_ne!(fields.insert(column.field.clone(), value.clone()), Some(value));
                }
            }
        }
        assert!(world.changes(&mut self.feed).unwrap().is_empty());
        self.assert_same(&world.clone());
    }

    fn assert_same(&self, world: &World) {
        let mut count = 0;
        for (name, fields) in [("Town", 11), ("Unit", 7), ("Mote", 1)] {
            for entity in world.entities(kind(name)) {
                assert_eq!(self.entities[&entity].len(), fields);
                for (column, seen) in &self.entities[&entity] {
                    let value = world.get(entity, field(name, column)).unwrap_or(Value::None);
                    assert_eq!(*seen, value, "{name} {}: {column}", entity.id());
                }
                count += 1;
            }
        }
        assert_eq!(self.entities.len(), count);
        for name in ["gold", "doom"] {
            assert_eq!(self.globals[name], world.global(RULES.global(name).unwrap()).unwrap());
        }
    }
}

impl Game {
    /// The twin never records: it goes back by becoming its earlier clone.
    pub fn use_checkpoints(&mut self) {
        let at = self.dice.below(self.trials.len().max(1));
        match self.dice.below(6) {
            _ if self.trials.is_empty() => self.begin_trial(),
            0 | 1 => self.begin_trial(),
            2 => drop(self.trials.remove(at)),
            _ if self.trials[at].is_stale => {
                let refused = self.world.roll_back(&self.trials.remove(at).checkpoint);
                assert_eq!(refused.unwrap_err().code(), "stale-checkpoint");
            }
            _ => {
                let Trial { checkpoint, twin, model, .. } = &self.trials[at];
                assert!(self.world.clone().roll_back(checkpoint).is_err());
                self.world.roll_back(checkpoint).unwrap();
                (self.twin, self.model) = (twin.clone(), model.clone());
                self.trials[at + 1..].iter_mut().for_each(|later| later.is_stale = true);
            }
        }
    }

    fn begin_trial(&mut self) {
        let (twin, model) = (self.twin.clone(), self.model.clone());
        let checkpoint = self.world.checkpoint().unwrap();
        self.trials.push(Trial { checkpoint, twin, model, is_stale: false });
    }

    /// Runs a tick from the host's loop, and tries between its phases what must be refused there.
    pub fn tick_in_steps(&mut self) -> Result<(), ordain::Error> {
        while !self.world.tick_phase()?.is_last {
            let (world, gold) = (&mut self.world, RULES.global::<f64>("gold").unwrap());
            assert!(world.is_mid_tick() && !world.is_interrupted());
            let script = RULES.script(&"gold += 1".into()).unwrap();
            let refusals = [
                world.set_global(gold, 5.0).err(),
                world.apply(&script).err(),
                world.spawn_many(kind("Mote"), 1).err(),
                world.claim(None, true).err(),
                world.roll(&RULES.query("1d6").unwrap(), &[]).err(),
                world.checkpoint().err(),
                world.try_save().err(),
                world.reload(&RULES, false).err(),
            ];
            assert!(refusals.into_iter().all(|error| error.unwrap().code() == "mid-tick"));
            assert_eq!(
                world.preview(|world| world.apply(&script)).unwrap().diff.changes().len(),
                1
            );
            match self.dice.below(8) {
                0 => return world.tick(),
                1 => self.views[0].update(world),
                2 => self.replace_world(self.world.clone()),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn replace_world(&mut self, world: World) {
        self.world = world;
        self.trials.iter_mut().for_each(|trial| trial.is_stale = true);
    }
}
