//! Tests that the example game `frontier` behaves as its README says.

use std::collections::BTreeSet;
use std::process::Command;

use ordain::{Evaluator, Mod, Rules, Source, Taken, Value, World};

use crate::{advance, check_holds, eval, game, number, project};

/// Starts a game, and plays until every civilisation has founded its first city.
fn opening(rules: &Rules) -> World {
    let mut world = World::new(rules, 0).unwrap();
    advance(&mut world, 2);
    world
}

fn apply(world: &mut World, script: &str) {
    let script = world.rules().script(&Source::new("script", script)).unwrap();
    world.apply(&script).unwrap();
}

#[test]
fn it_passes_the_strict_commands() {
    let mods = "--mod examples/mods/ports --mod examples/mods/guilds";
    for line in [
        "run examples/frontier --strict --ticks 5".to_owned(),
        format!("run examples/frontier --strict --ticks 5 {mods}"),
        "test examples/frontier --strict".to_owned(),
        "fmt --check examples/frontier examples/mods".to_owned(),
        "actions examples/frontier --ticks 2 --on City:Karsum".to_owned(),
        "explain examples/frontier food --ticks 2 --on City:Karsum --brief".to_owned(),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ordain"));
        let output = command.args(line.split(' ')).current_dir(project("")).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn it_has_the_content_of_a_whole_game() {
    check_holds(
        &World::new(&game("frontier", &[]), 0).unwrap(),
        &[
            "count(Civ) == 6",
            "count(Tech) >= 40",
            "count(Building) >= 30",
            "count(UnitType) >= 12",
            "count(Policy) >= 10",
        ],
    );
}

#[test]
fn every_civilisation_gets_going_on_every_evaluator() {
    let rules = game("frontier", &[]);
    for seed in [1, 2] {
        let hashes = [Evaluator::Batch, Evaluator::Row].map(|evaluator| {
            let mut world = World::builder(&rules).seed(seed).evaluator(evaluator).start().unwrap();
            advance(&mut world, 15);
            check_holds(&world, &["count(Civ) == 6", "all(Civ, cities > 0 and count(known) > 0)"]);
            world.hash()
        });
        assert_eq!(hashes[0], hashes[1], "seed {seed}");
    }
}

#[test]
#[ignore = "plays 20 whole games"]
fn games_end_with_different_winners_and_both_victories() {
    let rules = game("frontier", &[]);
    let (mut winners, mut victories) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..20 {
        let mut world = World::new(&rules, seed).unwrap();
        while eval(&world, "winner == none") == Value::Bool(true) {
            assert!(world.ticks() < 400, "seed {seed} has no winner");
            advance(&mut world, 1);
        }
        let text = |formula| eval(&world, formula).as_text().unwrap().to_owned();
        winners.insert(text("winner.name"));
        victories.insert(text(r#""{victory}""#));
    }
    assert!(winners.len() > 1, "{winners:?}");
    assert_eq!(Vec::from_iter(victories), ["conquest", "science"]);
}

#[test]
fn each_mod_adds_a_building_and_a_condition_to_the_market() {
    let (road, citizens) = ("Needs a road to the capital", "Needs three citizens");
    for mods in [["ports", "guilds"], ["guilds", "ports"]] {
        let mut world = opening(&game("frontier", &mods));
        let city = world.find(world.rules().kind("City").unwrap(), &["Karsum".into()]).unwrap();
        for added in ["Lighthouse", "Weavers' Hall"] {
            assert!(world.offer(city, "build", &[added.into()]).unwrap().is_some(), "{added}");
        }
        for (change, expected) in [
            ("connected = false; size = 2", &[road, citizens][..]),
            ("connected = false; size = 3", &[road]),
            ("connected = true; size = 2", &[citizens]),
            ("connected = true; size = 3", &[]),
        ] {
            apply(&mut world, &format!(r#"City["Karsum"] {{ civ.known += "Coinage"; {change} }}"#));
            let mut offer = world.offer(city, "build", &["Market".into()]).unwrap().unwrap();
            offer.reasons.sort();
            assert_eq!(offer.reasons, expected, "{mods:?}: {change}");
            let taken = world.take(city, "build", &["Market".into()]).unwrap();
            assert_eq!(matches!(taken, Taken::Done), expected.is_empty(), "{mods:?}: {change}");
        }
        advance(&mut world, 3);
    }
}

#[test]
fn a_balance_patch_reaches_an_old_save() {
    let mut old = opening(&game("frontier", &[]));
    apply(&mut old, r#"City["Karsum"].buildings += "Granary""#);
    let patch = Mod::new("patch", "1.0.0").depends("frontier", "1").source(
        "patch.ord",
        r#"extend Building "Granary" { food = 5; cost = 90 }
           Building "Cistern" { food = 1 }"#,
    );
    let rules = Rules::builder().folder(project("examples/frontier")).with_mod(patch);
    let mut new = World::builder(&rules.build().unwrap()).load(&old.save()).unwrap();

    let gain = |formula| number(&new, formula) - number(&old, formula);
    assert_eq!(gain(r#"City["Karsum"].food"#), 3.0);
    assert_eq!(gain(r#"sum(City where name != "Karsum", food)"#), 0.0);
    check_holds(
        &new,
        &[r#"Building["Granary"].cost == 90"#, r#"all(City, can(build("Cistern")))"#],
    );
    advance(&mut new, 3);
}
