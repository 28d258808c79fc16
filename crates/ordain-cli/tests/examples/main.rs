//! Tests that the example games behave as their READMEs say.

mod frontier;
mod realm;

use std::path::{Path, PathBuf};

use ordain::{Mod, Rules, RulesBuilder, Value, World};

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Loads a game of `examples` with some of `examples/mods`, and checks that nothing warns.
fn game(name: &str, mods: &[&str]) -> Rules {
    let mods = mods.iter().map(|name| Mod::folder(project("examples/mods").join(name)));
    let game = Rules::builder().folder(project("examples").join(name));
    let rules = mods.fold(game, RulesBuilder::with_mod).build().unwrap();
    assert!(rules.warnings().is_empty(), "{:?}", rules.warnings());
    rules
}

fn advance(world: &mut World, ticks: u64) {
    (0..ticks).for_each(|_| world.tick().unwrap());
    assert!(world.faults().is_empty(), "{:?}", world.faults());
}

fn eval(world: &World, formula: &str) -> Value {
    world.eval(&world.rules().query(formula).unwrap(), &[]).unwrap()
}

fn number(world: &World, formula: &str) -> f64 {
    match eval(world, formula) {
        Value::Number(number) => number,
        other => panic!("{formula} gave {other:?}"),
    }
}

fn check_holds(world: &World, conditions: &[&str]) {
    for condition in conditions {
        let (seed, tick) = (world.seed(), world.ticks());
        assert_eq!(
            eval(world, condition),
            Value::Bool(true),
            "{condition}: seed {seed}, tick {tick}"
        );
    }
}
