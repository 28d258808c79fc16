//! Tests the course of whole battles, down to the order of their shots.

use std::collections::BTreeSet;

use ordain_fleet::{Battle, Side};
use serde_json::{Value, json};

use crate::support::{fight, game, listed, ships};

#[test]
fn every_recorded_battle_ends_as_recorded() {
    let ships = game();
    let cases = include_str!("cases/battles.jsonl").lines();
    assert!(cases.clone().count() > 50);
    for case in cases.map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let [attacker, defender] =
            ["attacker", "defender"].map(|side| ships.fleet(case[side].as_str().unwrap()).unwrap());
        let first = Side::BOTH.into_iter().find(|side| case["first"] == side.to_string());
        let battle = Battle::new(&attacker, &defender).first(first).shuffle(false).trace(true);
        let mut found = json!(battle.fight().unwrap());
        found.as_object_mut().unwrap().remove("report");
        assert_eq!(found, case["expect"], "{}", case["name"]);
    }
}

#[test]
fn the_seed_decides_the_order_and_who_begins() {
    let ships = game();
    let fleet = ships.fleet("5 fighter, 5 mosquito").unwrap();
    let run = |battle: Battle| {
        let outcome = battle.trace(true).fight().unwrap();
        (outcome.first(), outcome.shots().map(|shot| shot.to_string()).collect::<String>())
    };
    let battle = |seed| Battle::new(&fleet, &fleet).seed(seed);
    let runs: Vec<_> = (0..40).map(|seed| run(battle(seed))).collect();
    assert!((10..=30).contains(&runs.iter().filter(|run| run.0 == Side::Attacker).count()));
    assert!(runs.iter().map(|run| &run.1).collect::<BTreeSet<_>>().len() > 30);
    assert_eq!(run(battle(7).first(runs[7].0)), runs[7]);
}

#[test]
fn a_ship_that_cloned_still_evolves_as_its_own_type() {
    let ships = ships(&["larva,1,0,1,1: clone|evolve,hulk,0,1,3"]);
    assert_eq!(listed(fight(&ships, "larva", "hulk").survivors(Side::Attacker)), "3 hulk");
}

#[test]
fn a_search_that_found_nothing_sees_what_a_run_of_shots_did_later() {
    let ships = ships(&[
        "chaff,1,0,1,1: ",
        "hunter,1,0,1,1: blast,enemy,1,1,all",
        "medic,1,0,1,1: reconst,enemy,1,1,all,1",
    ]);
    let lost = |attacker, defender| listed(fight(&ships, attacker, defender).lost(Side::Defender));
    assert_eq!(lost("hunter, 10 fighter, hunter", "6 chaff, hulk"), "1 hulk, 6 chaff");
    assert_eq!(lost("medic, 10 fighter, medic", "hulk"), "");
}

#[test]
fn fleets_of_two_catalogues_do_not_meet() {
    let [one, other] = [game(), game()].map(|ships| ships.fleet("fighter").unwrap());
    assert_eq!(Battle::new(&one, &other).fight().unwrap_err().code(), "wrong-rules");
}
