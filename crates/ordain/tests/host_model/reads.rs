//! The calls that leave a world's state unchanged, so that one peer may make them alone.

use ordain::{Entity, Value, World};

use super::model::WORKS;
use super::{Game, RULES, field, kind};

impl Game {
    pub fn read(&mut self) {
        match (self.dice.below(13), self.any_town(), self.any_unit()) {
            (0..3, Some(town), _) => self.read_town(town),
            (3..6, _, Some(unit)) => self.read_unit(unit),
            (6, _, Some(unit)) => self.trace_unit(unit),
            (7 | 8, ..) => self.read_columns(),
            (9, ..) => self.write_out(),
            (12, Some(town), _) => self.read_offers(town),
            (10, ..) => self.rearrange(),
            _ => self.read_settings(),
        }
    }

    fn read_town(&mut self, town: Entity) {
        let (world, name) = (&self.world, Value::from(self.model.towns[&town].name.as_str()));
        assert_eq!(
            world.get(town, field::<f64>("Town", "strength")).unwrap(),
            self.model.strength(town)
        );
        assert_eq!(world.key(town), Some(name.clone()));
        assert_eq!(world.find(kind("Town"), &[name]), Some(town));
        let waiting = world.choices().into_iter().filter(|choice| choice.entity == Some(town));
        assert_eq!(waiting.count(), self.model.towns[&town].waiting);
    }

    fn read_offers(&mut self, town: Entity) {
        let (world, model, work) =
            (&self.world, &self.model.towns[&town], WORKS[self.dice.below(3)]);
        let (offers, args) = (world.offers(town).unwrap(), [work.0.into()]);
        assert_eq!(offers.len(), WORKS.len() - model.works.len());
        let (listed, faults) = world.offers_with_faults(town).unwrap();
        assert!(listed == offers && faults.is_empty(), "{faults:?}");
        let offer = world.offer(town, "build", &args).unwrap();
        assert!(offer.iter().all(|offer| offers.contains(offer)));
        let is_open = (!model.works.contains(work.0)).then_some(model.wealth >= work.1);
        assert_eq!(offer.map(|offer| offer.is_open), is_open);
        assert_eq!(world.can(town, "build", &args).unwrap(), is_open == Some(true));
        let (taken, preview) = world.preview_action(town, "build", &args).unwrap();
        assert!(format!("{taken:?}").starts_with(model.outcome(work)));
        assert_eq!(preview.diff.changes().is_empty(), model.outcome(work) != "Done");
        let fame = RULES.query_on(kind("Town"), "fame").unwrap();
        let lines = world.tooltip(&fame, &[town.into()]).unwrap().lines;
        assert_eq!(lines.iter().map(|line| line.change).sum::<f64>(), model.fame());
    }

    fn read_unit(&mut self, unit: Entity) {
        let (world, model) = (&self.world, &self.model);
        assert!(world.contains(unit) && !model.gone.iter().any(|&gone| world.contains(gone)));
        assert_eq!(world.entity(kind("Unit"), unit.id()), Some(unit));
        let query = RULES.query_on(kind("Unit"), "power + count(Unit by foe)").unwrap();
        let haters = model.units.values().filter(|other| other.foe == Some(unit)).count();
        let wanted = Value::from(model.power(unit) + haters as f64);
        assert_eq!(world.eval(&query, &[unit.into()]).unwrap(), wanted);
        assert_eq!(world.explain(&query, &[unit.into()]).unwrap().value(), Some(&wanted));
        let hit =
            |world: &mut World| world.call(RULES.effect("hit").unwrap(), &[unit.into(), 1.into()]);
        let preview = world.preview(hit).unwrap();
        assert_eq!(
            Vec::from_iter(preview.diff.changes().iter().map(|change| change.id)),
            [unit.id()]
        );
    }

    fn trace_unit(&mut self, unit: Entity) {
        let is_of_ruin = |write: &ordain::Write| write.by.contains("ruin");
        assert!(!self.world.take_writes().iter().any(is_of_ruin));
        self.world.stop_tracing();
        if self.dice.below(2) == 0 {
            self.world.trace(unit, field::<f64>("Unit", "hp")).unwrap();
            self.world.trace_global(RULES.global::<f64>("gold").unwrap()).unwrap();
        }
    }

    fn read_columns(&mut self) {
        let (world, model, units) = (&self.world, &self.model, self.model.ordered_units());
        assert_eq!(world.count(kind("Unit")), units.len());
        assert!(world.entities(kind("Unit")).eq(units.iter().copied()));
        assert!(
            world
                .ids(kind("Unit"))
                .unwrap()
                .iter()
                .map(|&id| u64::from(id))
                .eq(units.iter().map(|unit| unit.id()))
        );
        let foes = units.iter().map(|unit| model.units[unit].foe.map_or(0, |foe| foe.id() as u32));
        assert_eq!(world.link_ids(field("Unit", "foe")).unwrap(), Vec::from_iter(foes));
        let powers: Vec<_> = units.iter().map(|&unit| model.power(unit)).collect();
        assert_eq!(world.column(field::<f64>("Unit", "power")).unwrap(), powers);
        assert_eq!(world.next_id(kind("Mote")).unwrap(), u64::from(model.motes_spawned) + 1);
        assert_eq!(world.column_hashes(), self.twin.clone().column_hashes());
        assert_eq!(world.hash(), self.twin.clone().hash());
    }

    fn write_out(&mut self) {
        let (world, mut table) = (&self.world, Vec::new());
        world.write_table(kind("Unit"), &mut table).unwrap();
        assert_eq!(String::from_utf8(table).unwrap().lines().count(), 1 + self.model.units.len());
        assert_eq!(world.try_save().ok(), (!self.model.is_interrupted).then(|| world.save()));
        // Flushing files to disk is slow, so they are written only occasionally.
        if self.dice.below(40) == 0 {
            let folder = tempfile::tempdir().unwrap();
            assert_eq!(
                world.save_file(folder.path().join("save")).is_err(),
                self.model.is_interrupted
            );
            assert_eq!(
                world.export(folder.path().join("data")).is_err(),
                self.model.is_interrupted
            );
        }
    }

    /// Compacts or reloads the world. These calls take `&mut self`, but change nothing observable.
    fn rearrange(&mut self) {
        match self.dice.below(3) {
            0 => self.world.compact(),
            1 => {
                self.world.reload(&RULES, false).unwrap();
                self.trials.iter_mut().for_each(|trial| trial.is_stale = true);
            }
            _ => self.replace_world(
                World::builder(self.world.rules()).load(&self.world.save()).unwrap(),
            ),
        }
    }

    fn read_settings(&mut self) {
        let (world, model) = (&mut self.world, &self.model);
        assert_eq!((world.ticks(), world.seed()), (model.tick, model.seed));
        assert_eq!(world.is_interrupted(), model.is_interrupted);
        assert_eq!(world.global(RULES.global::<bool>("doom").unwrap()).unwrap(), model.is_doomed);
        // The only call that faults or logs is rolled back, so no faults or messages may remain.
        assert!(world.warnings().is_empty() && world.faults().is_empty());
        assert!(world.take_faults().is_empty() && world.take_messages().is_empty());
        // Only rules that take actions have costs, and these leave that to the host.
        assert!(world.take_action_costs().is_empty());
        world.set_language("fr").unwrap();
        assert_eq!(world.translate("greeting").as_deref(), Some("Bonjour"));
    }
}
