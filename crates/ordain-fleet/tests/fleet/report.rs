//! Tests the battle report, including the messages of actions and their flags.

use crate::support::{fight, game, ships};

/// Checks the attacker's lines in the report when three ships with `abilities` attack `defender`.
#[track_caller]
fn check(abilities: &str, defender: &str, expected: &[&str]) {
    let report = fight(&ships(&[&format!("x,1,0,9,1: {abilities}")]), "3 x", defender).report();
    let entries = report.lines().skip(1).take_while(|line| !line.starts_with("The defender"));
    assert_eq!(entries.collect::<Vec<_>>(), expected);
}

#[test]
fn the_first_message_needs_an_affected_ship() {
    check("kill,enemy,2,1,all,sinks", "3 hulk", &["sinks 3 ships"]);
    check("kill,enemy,2,2,all,sinks", "3 hulk", &[]);
    check("kill,enemy,2,1,all,sunk,n", "3 hulk", &["sunk (2 times)"]);
    check("mod,enemy,1,1,all,+,0,0,touches", "hulk", &["touches 3 ships"]);
}

#[test]
fn the_second_message_comes_every_time() {
    check("kill,enemy,1,1,all,sinks,p,aims", "2 hulk", &["aims (3 times)", "sinks 2 ships"]);
    check("kill,enemy,1,1,all,sunk,np,aims", "hulk", &["aims (3 times)", "sunk"]);
    check("kill,enemy,1,2,all,sunk,pn,aims", "hulk", &["aims (3 times)"]);
}

#[test]
fn identical_messages_of_different_actions_add_up() {
    check(
        "kill,enemy,1,1,all,gone|repair,mends|recycle,gone",
        "9 hulk",
        &["gone 6 ships", "mends 3 ships"],
    );
}

#[test]
fn the_whole_report() {
    let report = fight(&game(), "carrier, 2 emp-fighter", "3 destroyer").report();
    let expected = "\
The attacker brings 1 carrier, 2 emp-fighter, and begins
  EMP-fighter 2 ships
  carrier fires 1 shot, destroying 1
  1 carrier evolved into 250 nano bomber (1/1)

The defender brings 3 destroyer
  destroyer fires 1 shot, destroying 1

The attacker wins, with a score of 2
  the attacker loses 1 emp-fighter
  the attacker is left with 250 nano bomber, 1 emp-fighter
  the defender loses 1 destroyer
  the defender is left with 2 destroyer";
    assert_eq!(report.to_string(), expected);
}

#[test]
fn a_message_keeps_its_line_breaks_and_loses_its_escapes() {
    let report = fight(&ships(&["x,1,0,1,1: sd,one\r\n\x1b[2Jtwo,n"]), "x", "hulk").report();
    assert_eq!(report.lines().nth(1), Some("one\n\x1b[2Jtwo"));
    assert!(report.to_string().contains("\n  one\n  \\u{1b}[2Jtwo\n"), "{report}");
}
