//! Checks that every evaluator and binding reaches the same state hash. `.ci/run` builds the
//! programs that these tests run.

use std::path::Path;
use std::process::Command;

use ordain::{Evaluator, Rules, World};
use ordain_builtins::table;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const BUILTINS: &str = "bindings/exact/builtins";

const PYTHON: &str = "import sys, ordain
world = ordain.World(ordain.Rules.load(sys.argv[1]))
world.tick(int(sys.argv[2]))
print(world.hash())";

fn load(game: &str) -> Rules {
    Rules::load(Path::new(ROOT).join(game)).unwrap()
}

fn play(rules: &Rules, evaluator: Evaluator) -> World {
    let mut world = World::builder(rules).evaluator(evaluator).start().unwrap();
    (0..rules.ticks().unwrap()).for_each(|_| world.tick().unwrap());
    world
}

/// Runs `program` with a game's path and a tick count as its last arguments, and returns its
/// output.
fn ask(program: &str, args: &[&str], game: &str, ticks: u64) -> String {
    let mut command = Command::new(program);
    command.args(args).args([game, &ticks.to_string()]).current_dir(ROOT);
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
}

#[test]
fn avx2_portable_c_python_and_webassembly_give_one_hash() {
    #[cfg(target_arch = "x86_64")]
    assert!(is_x86_feature_detected!("avx2"), "this processor cannot run the AVX2 path");
    let built = |path| format!("{ROOT}/bindings/target/{path}");
    for game in [BUILTINS, "examples/realm"] {
        let rules = load(game);
        let ticks = rules.ticks().unwrap();
        let hashes = [
            ("the widest vectors", play(&rules, Evaluator::Batch).hash().to_string()),
            ("AVX2", play(&rules, Evaluator::Avx2).hash().to_string()),
            ("portable", play(&rules, Evaluator::Portable).hash().to_string()),
            ("C", ask(&built("c/hash"), &[], game, ticks)),
            ("Python", ask(&built("venv/bin/python"), &["-c", PYTHON], game, ticks)),
            ("WebAssembly", ask("node", &["bindings/wasm/hash.mjs"], game, ticks)),
        ];
        println!("{game}: {hashes:?}");
        assert!(hashes.iter().all(|(_, hash)| *hash == hashes[0].1), "{game}: {hashes:#?}");
    }
}

#[test]
fn the_game_of_builtins_lacks_none() {
    let game = include_str!("../builtins/rules.ord");
    let is_used = |builtin: &ordain_builtins::Builtin| {
        game.lines().filter_map(|line| line.split_once(" # ")).any(|(code, comment)| {
            comment == builtin.signature() && code.contains(&format!("{}(", builtin.name))
        })
    };
    let missing: Vec<_> = table::all().filter(|it| !is_used(it)).map(|it| it.signature()).collect();
    assert!(missing.is_empty(), "add these to {BUILTINS}/rules.ord: {missing:?}");
}

/// Checks that each built-in's result varies between `Probe` entities and that nothing faults,
/// since equal hashes would otherwise prove little.
#[test]
fn every_result_of_the_builtins_varies_and_is_the_row_evaluators() {
    let rules = load(BUILTINS);
    let world = play(&rules, Evaluator::Row);
    assert!(world.faults().is_empty(), "{}", world.faults()[0]);
    assert_eq!(world.hash(), play(&rules, Evaluator::Batch).hash());
    for field in rules.field_names("Probe") {
        let varies = format!("any(Probe, {field} != head(every Probe).{field})");
        assert_eq!(
            world.eval(&rules.query(&varies).unwrap(), &[]).unwrap(),
            true.into(),
            "{field}"
        );
    }
}
