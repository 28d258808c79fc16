//! The calls that change a world's state, which every peer must make.

use ordain::{Entity, Error, Source, Value, World};

use super::model::{Town, Unit, WORKS};
use super::{Game, RULES, field, kind};

/// Replaces an error with its code, so that two results can be compared.
fn code<T>(result: Result<T, Error>) -> Result<T, String> {
    result.map_err(|error| error.code().into())
}

impl Game {
    pub fn change(&mut self) {
        match (self.dice.below(31), self.any_town(), self.any_unit()) {
            (0, ..) | (_, None, _) => self.found_town(),
            (1..5, Some(town), foe) | (_, Some(town), foe @ None) => self.enlist(town, foe),
            (5..11, Some(town), Some(unit)) => self.call_effect(town, unit),
            (11..15, Some(town), Some(unit)) => self.store(town, unit),
            (15..18, Some(town), Some(unit)) => {
                let victim = if self.dice.below(6) == 0 { town } else { unit };
                assert!(self.both(|world| world.destroy(victim)));
                self.model.destroy(victim);
            }
            (18..20, ..) => self.change_columns(),
            (20, Some(town), _) => self.answer(town),
            (21, ..) => self.change_settings(),
            (29.., Some(town), _) => self.build(town),
            (24.., Some(town), Some(unit)) => self.change_collections(town, unit),
            _ => self.run_tick(),
        }
        self.model.enforce_bounds();
    }

    fn found_town(&mut self) {
        let name = format!("t{}", self.dice.below(12));
        let key = field::<String>("Town", "name");
        let spawned = self.both(|world| world.spawn(kind("Town")).set(key, &*name).finish().ok());
        assert_eq!(spawned.is_none(), self.model.towns.values().any(|town| town.name == name));
        self.model.towns.extend(spawned.map(|town| (town, Town { name, ..Town::default() })));
    }

    fn enlist(&mut self, town: Entity, foe: Option<Entity>) {
        let [home, target] = ["town", "foe"].map(|name| field::<Option<Entity>>("Unit", name));
        for _ in 0..=self.dice.below(4) {
            let unit = self.both(|world| {
                world.spawn(kind("Unit")).set(home, town).set(target, foe).finish().unwrap()
            });
            self.model.units.insert(unit, Unit::new(town, foe));
        }
    }

    fn call(&mut self, effect: &str, args: &[Value]) -> Result<(), String> {
        self.both(|world| code(world.call(RULES.effect(effect).unwrap(), args)))
    }

    fn call_effect(&mut self, town: Entity, unit: Entity) {
        let (amount, other) = (self.dice.number(), self.any_unit().unwrap());
        match self.dice.below(9) {
            0 | 1 => {
                self.call("hit", &[unit.into(), amount.into()]).unwrap();
                self.model.unit(unit).hp -= amount;
            }
            2 if other != unit => {
                self.call("slay", &[unit.into(), other.into()]).unwrap();
                self.model.destroy(other);
                self.model.unit(unit).hp += 1.0;
            }
            3 => {
                let id = self.twin.clone().next_id(kind("Unit")).unwrap();
                self.call("recruit", &[town.into(), unit.into()]).unwrap();
                let new = self.twin.clone().entity(kind("Unit"), id).unwrap();
                self.model.units.insert(new, Unit::new(town, Some(unit)));
            }
            4 => {
                self.call("bless", &[unit.into()]).unwrap();
                self.model.unit(unit).blessed_until = self.model.tick + 2;
            }
            5 => {
                self.call("demand", &[town.into()]).unwrap();
                self.model.town(town).due += 1;
            }
            6 => self.overreach(town, unit),
            7 if let Some(gone) = self.dice.pick(self.model.gone.iter().copied()) => {
                assert_eq!(self.call("bless", &[gone.into()]).unwrap_err(), "type-mismatch");
            }
            _ => {
                let inputs = [("mover", &unit.into()), ("goal", &town.into())];
                let script = RULES
                    .script_with(&Source::new("script", "mover.town = goal"), &inputs)
                    .unwrap();
                self.both(|world| world.apply_with(&script, &[unit.into(), town.into()]).unwrap());
                self.model.unit(unit).town = town;
            }
        }
    }

    /// Checks that a call which exceeds a limit changes nothing. With many rounds, the call's undo
    /// log grows large enough to be replaced by a snapshot.
    fn overreach(&mut self, town: Entity, unit: Entity) {
        let (before, rounds) = (self.world.clone().hash(), [0, 3, 3, 3000][self.dice.below(4)]);
        if self.dice.below(3) == 0 {
            // A script with no entity argument may compact tables, so test undoing that.
            let text =
                "Unit where id % 2 == 0 { destroy }; Unit { hp += 1 }; repeat 1e15 { gold += 1 }";
            let script = RULES.script(&Source::new("script", text)).unwrap();
            assert_eq!(self.both(|world| code(world.apply(&script))).unwrap_err(), "limit");
        } else {
            let args = [unit.into(), town.into(), rounds.into()];
            assert_eq!(self.call("ruin", &args).unwrap_err(), "limit");
        }
        assert_eq!(self.world.clone().hash(), before);
    }

    fn store(&mut self, town: Entity, unit: Entity) {
        let (amount, other) = (self.dice.number(), self.any_unit());
        let row = self.model.unit(unit);
        let (name, value): (_, Value) = match self.dice.below(4) {
            0 => {
                row.hp = amount;
                ("hp", amount.into())
            }
            1 => {
                row.town = town;
                ("town", town.into())
            }
            2 => {
                row.foe = other;
                ("foe", other.into())
            }
            _ => {
                row.tag = format!("tag {amount}");
                ("tag", row.tag.as_str().into())
            }
        };
        self.both(|world| world.set(unit, field::<Value>("Unit", name), value.clone()).unwrap());
    }

    fn change_collections(&mut self, town: Entity, unit: Entity) {
        match self.dice.below(4) {
            0 => {
                let allies =
                    Vec::from_iter((0..self.dice.below(4)).filter_map(|_| self.any_town()));
                let set = field::<Vec<Entity>>("Town", "allies");
                self.both(|world| world.set(town, set, allies.clone()).unwrap());
                self.model.set_allies(town, &allies);
            }
            1 => {
                self.call("muster", &[town.into(), unit.into()]).unwrap();
                self.model.town(town).queue.push(unit);
                self.model.town(town).iron += 1.0;
            }
            2 => {
                let towns = self.model.towns.values_mut();
                let queues = Vec::from_iter(towns.map(|town| {
                    town.queue.insert(0, unit);
                    town.queue.clone()
                }));
                self.both(|world| world.fill(field("Town", "queue"), &queues).unwrap());
            }
            _ => {
                let (guards, bounded) = (self.dice.number(), field::<f64>("Town", "guards"));
                self.both(|world| world.set(town, bounded, guards).unwrap());
                self.model.town(town).guards = guards;
            }
        }
    }

    fn build(&mut self, town: Entity) {
        let (name, cost) = WORKS[self.dice.below(3)];
        let item = self.world.find(kind("Work"), &[name.into()]).unwrap();
        assert_eq!(self.both(|world| code(world.try_destroy(item))).unwrap_err(), "not-assignable");
        let wealth = self.dice.number();
        self.both(|world| world.set(town, field::<f64>("Town", "wealth"), wealth).unwrap());
        let taken =
            self.both(|world| format!("{:?}", world.take(town, "build", &[item.into()]).unwrap()));
        let town = self.model.town(town);
        town.wealth = wealth;
        assert!(taken.starts_with(town.outcome((name, cost))), "{taken}");
        if taken == "Done" {
            town.wealth -= cost;
            town.works.insert(name);
        }
    }

    fn change_columns(&mut self) {
        let units = self.model.ordered_units();
        match self.dice.below(4) {
            0 => {
                let (count, first) = (self.dice.below(30) as u32, self.model.motes_spawned + 1);
                self.both(|world| world.spawn_many(kind("Mote"), count as usize).unwrap());
                self.model.motes.extend((first..first + count).map(|id| (id, 0.0)));
                self.model.motes_spawned += count;
            }
            1 => {
                let xs: Vec<_> = self.model.motes.iter().map(|_| self.dice.number()).collect();
                self.both(|world| world.fill(field("Mote", "x"), &xs).unwrap());
                self.model.motes.iter_mut().zip(xs).for_each(|(mote, x)| mote.1 = x);
            }
            2 => {
                let foes: Vec<_> = units.iter().map(|_| self.any_unit()).collect();
                self.both(|world| world.fill(field("Unit", "foe"), &foes).unwrap());
                units.into_iter().zip(foes).for_each(|(unit, foe)| self.model.unit(unit).foe = foe);
            }
            _ => {
                let keep: Vec<_> = units.iter().map(|_| self.dice.below(5) > 0).collect();
                self.both(|world| world.retain(kind("Unit"), &keep).unwrap());
                let victims = units.into_iter().zip(keep).filter(|(_, keep)| !keep);
                victims.for_each(|(unit, _)| self.model.destroy(unit));
            }
        }
    }

    fn answer(&mut self, town: Entity) {
        let Some(choice) = self.dice.pick(self.twin.clone().choices().into_iter()) else {
            let is_claimed = self.dice.below(4) > 0;
            self.both(|world| world.claim(town, is_claimed).unwrap());
            self.model.town(town).is_claimed = is_claimed;
            return;
        };
        self.both(|world| world.choose(&choice.event, choice.id, "take").unwrap());
        let town = self.model.town(choice.entity.unwrap());
        town.waiting -= 1;
        town.wealth += 7.0;
    }

    fn change_settings(&mut self) {
        match self.dice.below(5) {
            0 => {
                let seed = self.dice.below(100) as u64;
                self.both(|world| world.set_seed(seed));
                self.model.seed = seed;
            }
            1 => {
                let query = RULES.query("1d1000").unwrap();
                self.both(|world| world.roll(&query, &[]).unwrap());
            }
            2 => {
                self.both(|world| {
                    world.set_global(RULES.global::<bool>("doom").unwrap(), true).unwrap()
                });
                self.model.is_doomed = true;
            }
            _ => {
                self.both(|world| world.accept_interrupted_tick());
                self.model.is_interrupted = false;
            }
        }
    }

    fn run_tick(&mut self) {
        let wanted = self.model.tick().map_err(String::from);
        assert_eq!(code(self.twin.tick()), wanted);
        let read = |_: ordain::Phase, world: &World| assert_eq!(world.hash(), world.clone().hash());
        let found = match self.dice.below(3) {
            0 => self.world.tick(),
            1 => self.world.tick_by_phases(read),
            _ => self.tick_in_steps(),
        };
        assert_eq!(code(found), wanted);
    }
}
