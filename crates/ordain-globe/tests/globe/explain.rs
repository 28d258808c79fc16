//! Tests that an explanation matches what the next turn really does.

use ordain_globe::Globe;
use serde_json::{Value, json};

use crate::{advanced, example, pops, run};

fn account(globe: &Globe, pop: u64, question: &str) -> Value {
    let account = globe.explain(pop, &globe.model().question(question).unwrap()).unwrap();
    serde_json::to_value(account).unwrap()
}

#[track_caller]
fn check(globe: &Globe, pop: u64, question: &str, expected: &[&str]) {
    let account = account(globe, pop, question);
    let steps = account["steps"].as_array().unwrap();
    let texts: Vec<_> = steps.iter().map(|step| step["text"].as_str().unwrap()).collect();
    assert_eq!(texts, expected);
}

const RIVALS: &str = "map = { grid = 'flat', rows = ['#.###'] }
    hex = [{ name = 'food', initial = '1' }]
    pop = [{ name = 'size', update = 'size - 2' }, { name = 'dominance', update = '1 / 0' },
           { name = 'seamigrate', default = 2 }]
    start = [{ x = 2, y = 0, size = 10, dominance = 1 }, { x = 2, y = 0, size = 4 }, { x = 4, y = 0 }]
    [rules]
    migrate_potential = 'dominance * (otherhex.food + special.isoverseas)'
    migrate_percentage = '25'
    join = 'size > otherpop.size'
    split = 'size > 1'";

#[test]
fn a_migration_shows_each_candidate() {
    let globe = run(RIVALS, 0);
    let scores = [
        "migrate_potential for hex 3 (x 3, y 0): 1",
        "migrate_potential for hex 0 (x 0, y 0), 2 steps away by sea: 2",
        "migrate_percentage for hex 0 (x 0, y 0), 2 steps away by sea: 25",
        "2 people leave for hex 0 (x 0, y 0), as pop 4",
    ];
    check(&globe, 1, "migrate", &scores);
    let stays = account(&globe, 2, "MIGRATE");
    assert_eq!(stays["steps"][2], json!({ "text": "nobody leaves, as no score is above 0" }));
    check(&globe, 3, "migrate", &["pop 3 dies, as its size falls to -2"]);
}

#[test]
fn properties_joins_and_splits_are_told_in_order() {
    let globe = run(RIVALS, 0);
    let size = [
        "size is 10 before the turn",
        "update: 8",
        "2 people leave for hex 0 (x 0, y 0), as pop 4",
        "merge of pop 1 with pop 2: 8",
        "size is 8 after the turn",
    ];
    check(&globe, 1, "size", &size);
    check(&globe, 2, "join", &["join of pop 1 with pop 2: 1", "pop 1 absorbs pop 2 in a join"]);
    let stays = "pop 1 stays, as every pop of its identity would split and it has the lowest id";
    check(&globe, 1, "split", &["split: 1", stays]);
    let faulted = account(&globe, 1, "pop.dominance").to_string();
    assert!(
        faulted.contains("a fault: ") && faulted.contains("the old value was kept"),
        "{faulted}"
    );
}

#[test]
fn the_working_has_the_draws_of_the_real_turn() {
    let globe = run(&example("islands"), 70);
    let next = advanced(globe.clone(), 1);
    let mut compared = 0;
    for (id, dominance) in pops(&next, "id").into_iter().zip(pops(&next, "dominance")) {
        if pops(&globe, "id").contains(&id) {
            let account = account(&globe, id as u64, "dominance");
            let update = &account["steps"][1];
            let values = [&account["after"], &update["value"], &update["explanation"]["value"]];
            assert_eq!(values.map(Value::as_f64), [Some(dominance); 3], "{account}");
            compared += 1;
        }
    }
    assert!(compared > 10);
}

#[test]
fn a_pop_that_is_not_there_is_an_error() {
    let globe = run(RIVALS, 1);
    let question = globe.model().question("size").unwrap();
    let message =
        |pop| globe.explain(pop, &question).unwrap_err().diagnostics()[0].message().to_owned();
    assert_eq!(message(2), "pop 2 has died or merged by turn 1");
    assert_eq!(message(1 << 32 | 1), "pop 4294967297 does not exist after turn 1");
}
