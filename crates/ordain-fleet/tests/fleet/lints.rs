//! Tests the warnings about abilities that never act or never end.

use crate::support::{assert_starts, findings, ships, table, try_fight};

/// Asserts that `row` gets one `never-acts` warning that contains `reason`, and no warning once the
/// row `cure` is added to the catalogue.
#[track_caller]
fn never_acts(row: &str, reason: &str, cure: Option<&str>) {
    let found = findings(&table(&[row]));
    assert_starts(&found, &["never-acts"]);
    assert!(found[0].contains(reason), "{found:?}");
    if let Some(cure) = cure {
        assert_starts(&findings(&table(&[row, cure])), &[]);
    }
}

#[test]
fn an_action_that_can_match_nothing() {
    never_acts(
        "x,1,1,1,1: f|kill,enemy,0,1,all",
        "<kill,enemy,0,1,all> this ability of `x` can never act: its count is 0",
        None,
    );
    never_acts("x,1,1,1,1: create,self,0,1,x", "its count is 0", None);
    never_acts("x,1,1,1,1: kill,enemy,1,1,itself", "never in the enemy fleet", None);
    never_acts("x,1,1,1,1: reconst,self,1,1,all,0", "at least 1 LP", None);
    never_acts("x,1,1,1,1: jam,self,1,1,itself", "is acting", None);
    never_acts("x,1,1,1,1: evolve,hulk,1,1,1|evolve,x,1,1,2", "<evolve,x,1,1,2>", None);
    never_acts("x,1,1,1,1: disable,enemy,1,1,fighter", "no ability to lose", None);
    never_acts("x,1,1,1,1: blast,enemy,1,1,fighter", "has 1 LP", None);
    never_acts("x,1,1,1,1: jam,enemy,1,1,hulk,stuck", "nothing to do", None);
}

#[test]
fn what_another_type_could_make_possible() {
    let class = "it looks in class 2, but `hulk` is in class 1";
    never_acts("x,2,1,1,1: kill,self,1,this,hulk", class, Some("y,1,1,1,1: create,self,1,2,hulk"));
    never_acts(
        "x,2,1,1,1: kill,self,1,3,itself",
        "`x` is in class 2",
        Some("y,1,1,1,1: create,self,1,this,x"),
    );
    never_acts("x,1,0,1,1: f", "0 AP", Some("y,1,1,1,1: mod,self,1,1,all,+,1,0"));
    never_acts("x,1,1,1,1: f|trigger_jam@f", "no `jam`", Some("y,1,1,1,1: jam,enemy,1,this"));
    never_acts("x,1,1,1,1: trigger_rec@f", "no `reconst`", Some("y,1,1,1,1: reconst,self,1,1,x,1"));
    never_acts("x,1,1,1,1: trigger_multiply@sd|mod,self,1,2,all,*,1,1", "no `mod` with `*`", None);
}

#[test]
fn what_comes_too_late_for_a_wreck() {
    let medic = Some("y,1,1,1,1: trigger_plus@reconst,self,1,1,all,1|mod,self,1,1,all,+,0,0");
    never_acts("x,1,1,1,1: sd|clone", "a wreck by then", medic);
    never_acts("x,1,1,1,1: trigger_destruction@mod,self,1,1,itself,+,0,5", "a wreck by then", None);
    assert_starts(&findings(&table(&["x,1,1,1,1: sd|f|reconst,self,1,1,itself,2000|clone"])), &[]);
}

#[test]
fn an_error_elsewhere_hides_only_what_the_broken_action_might_cure() {
    let rows = [
        "x,1,1,1,1: f|trigger_jam@f|kill,self,0,1,all|create,self,1,1,x",
        "y,1,?,1,1: f|jma,enemy,1,1",
    ];
    let expected = ["never-acts <kill", "endless <create", "bad-cell <?>", "unknown-action <jma>"];
    assert_starts(&findings(&table(&rows)), &expected);
}

#[test]
fn a_cycle_of_creation_is_endless() {
    let found = findings(&table(&["x,1,1,1,1: f|create,self,1,1,x"]));
    assert_starts(&found, &["endless <create,self,1,1,x> `x` can create itself without end"]);
    let rows = [
        "x,1,1,1,1: create,self,1,1,y",
        "y,1,1,1,1: create,enemy,1,1,x",
        "z,1,1,1,1: create,self,1,1,x",
    ];
    assert_starts(
        &findings(&table(&rows)),
        &["endless <create,self,1,1,y>", "endless <create,enemy,1,1,x>"],
    );
}

#[test]
fn the_trigger_loops_that_are_warned_of_do_not_end() {
    for abilities in [
        "mod,self,1,1,itself,+,0,0|trigger_plus@mod,self,1,this,itself,+,1,0",
        "mod,enemy,1,1,all,*,1,1|trigger_multiply@mod,enemy,1,this,all,*,2,1",
        "f|trigger_hit@repair|trigger_hit@f",
        "sd|trigger_destruction@reconst,self,1,1,itself,1101|trigger_rec@sd",
    ] {
        let row = format!("x,1,1,5,1: {abilities}");
        assert_starts(&findings(&table(&[&row])), &["endless"]);
        assert_eq!(try_fight(&ships(&[&row]), "x", "x").unwrap_err().code(), "limit");
    }
}

#[test]
fn a_cycle_that_runs_out_is_not_warned_of() {
    for abilities in [
        "f|trigger_hit@f|trigger_destruction@destroy,enemy,1,this,all",
        "mod,self,1,1,itself,+,0,0|trigger_plus@mod,self,1,this,itself,+,0,-1",
        "mod,self,1,1,itself,+,0,0|trigger_plus@mod,self,all,2,all,+,1,0",
        "sd|trigger_destruction@reconst,self,1,1,itself,1|trigger_rec@sd",
        "jam,enemy,1,1|trigger_jam@jam,enemy,1,1",
        "trigger_destruction@create,self,1,1,x",
        "create,self,1,1,x|retreat",
    ] {
        let row = format!("x,1,1,5,1: {abilities}");
        assert_starts(&findings(&table(&[&row])), &[]);
        try_fight(&ships(&[&row]), "3 x, 9 fighter", "3 x, 9 fighter").unwrap();
    }
}
