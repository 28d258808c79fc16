//! Runs the cases in `tests/cases`. Those named `source_…` are the map format's own examples.

use std::collections::BTreeMap;

use ordain_conquest::{Map, Odds, State};
use serde_json::Value;

use crate::maps::state;

fn cases(file: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("tests/cases/{file}")).unwrap();
    let cases: Vec<_> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty());
    cases
}

fn start(case: &Value) -> (Map, State) {
    let map = Map::load(format!("tests/cases/{}", case["map"].as_str().unwrap())).unwrap();
    let state = state(&map, &case["state"]);
    (map, state)
}

#[test]
fn turns_begin_as_expected_under_any_seed() {
    for case in cases("cases.jsonl") {
        let (_, state) = start(&case);
        for seed in [0, 1, u64::MAX] {
            let mut found = serde_json::to_value(state.begin_turn(seed).unwrap()).unwrap();
            found.as_object_mut().unwrap().remove("log").unwrap();
            assert_eq!(found, case["expect"], "{}", case["name"]);
        }
    }
}

#[test]
fn ranges_give_each_count_as_often_as_they_should() {
    const SEEDS: u32 = 6000;
    for case in cases("ranges.jsonl") {
        let (map, state) = start(&case);
        let territory = map.territory(case["territory"].as_str().unwrap()).unwrap();
        let mut seen = BTreeMap::new();
        for seed in 0..SEEDS {
            let armies = state.begin_turn(seed.into()).unwrap().state.armies()[territory];
            *seen.entry(armies.to_string()).or_insert(0.0) += 1.0 / f64::from(SEEDS);
        }
        let chances = case["chances"].as_object().unwrap();
        assert_eq!(seen.len(), chances.len(), "{seen:?}");
        for (armies, chance) in chances {
            assert!((seen[armies] - chance.as_f64().unwrap()).abs() < 0.025, "{seen:?}");
        }
    }
}

#[test]
fn odds_are_exact() {
    for case in cases("odds.jsonl") {
        let [attackers, defenders] =
            ["attackers", "defenders"].map(|it| case[it].as_u64().unwrap());
        let odds = Odds::of(attackers as u32, defenders as u32).unwrap();
        assert!((odds.win - case["win"].as_f64().unwrap()).abs() < 1e-12, "{case}");
    }
}

#[test]
fn odds_take_from_one_army_to_their_limit() {
    assert_eq!(Odds::of(Odds::MOST_ARMIES, 1).unwrap().win, 1.0);
    for (attackers, defenders) in [(0, 1), (1, 0), (2, Odds::MOST_ARMIES + 1)] {
        assert_eq!(Odds::of(attackers, defenders).unwrap_err().code(), "bad-number");
    }
}
