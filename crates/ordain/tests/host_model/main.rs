//! Runs random sequences of every public method of `World`. The world is compared with a plain
//! model of its entities, and with a twin world that skips the reads.
//!
//! The fuzz target `host` uses this module's public items.

mod changes;
mod dice;
mod model;
mod reads;
mod trials;

use std::sync::LazyLock;

use ordain::{Entity, Evaluator, Field, FieldType, Kind, Rules, World};

pub use self::dice::Dice;
use self::model::Model;
use self::trials::{Trial, View};

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let rules = Rules::builder().source("game.ord", include_str!("game.ord"));
    rules.locale("fr", "greeting = Bonjour").build().unwrap()
});

fn kind(name: &str) -> Kind {
    RULES.kind(name).unwrap()
}

fn field<T: FieldType>(kind: &str, name: &str) -> Field<T> {
    RULES.field(kind, name).unwrap()
}

struct Game {
    world: World,
    /// A world that gets the same changes as `world`, but is only ever read through clones.
    twin: World,
    model: Model,
    dice: Dice,
    trials: Vec<Trial>,
    /// One is read often, and the other seldom.
    views: [View; 2],
}

impl Game {
    /// Applies a change to both worlds, and asserts that they return the same result.
    fn both<T: PartialEq + std::fmt::Debug>(&mut self, change: impl Fn(&mut World) -> T) -> T {
        let answer = change(&mut self.world);
        assert_eq!(change(&mut self.twin), answer);
        answer
    }

    fn any_town(&mut self) -> Option<Entity> {
        self.dice.pick(self.model.towns.keys().copied())
    }

    fn any_unit(&mut self) -> Option<Entity> {
        self.dice.pick(self.model.units.keys().copied())
    }
}

/// Makes `calls` random calls, and panics if the world differs from the model or from its twin.
pub fn play(dice: Dice, calls: usize) {
    let world = World::new(&RULES, 0).unwrap();
    let twin = World::builder(&RULES).evaluator(Evaluator::Row).threads(1).start().unwrap();
    let mut game = Game {
        world,
        twin,
        model: Model::default(),
        dice,
        trials: Vec::new(),
        views: [View::new(), View::new()],
    };
    for _ in 0..calls {
        match game.dice.below(40) {
            0..10 => game.read(),
            10..13 => game.use_checkpoints(),
            13..18 => game.views[0].update(&mut game.world),
            18 => game.views[1].update(&mut game.world),
            _ => game.change(),
        }
        game.model.assert_same(&game.world.clone());
        assert_eq!(game.world.clone().hash(), game.twin.clone().hash());
    }
}

#[test]
fn a_world_agrees_with_its_model_and_with_a_twin_that_is_never_read() {
    for seed in 0..100 {
        play(Dice::new(seed, &[]), 250);
    }
}

#[test]
fn the_model_makes_every_public_call() {
    let played = [
        include_str!("main.rs"),
        include_str!("changes.rs"),
        include_str!("reads.rs"),
        include_str!("trials.rs"),
    ]
    .concat();
    let sources = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    let mut calls = 0;
    for file in sources.into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let text = std::fs::read_to_string(file.path()).unwrap();
        for block in text.split("\nimpl World {").skip(1) {
            for rest in block.split("\n}").next().unwrap().split("pub fn ").skip(1) {
                let name = rest.split(['(', '<']).next().unwrap();
                let is_made = [".", "World::"]
                    .iter()
                    .any(|before| played.contains(&format!("{before}{name}(")));
                assert!(is_made, "the model never calls `World::{name}`");
                calls += 1;
            }
        }
    }
    assert!(calls > 50, "only {calls} calls were found");
}
