//! Tests the fields of actions that are written as a `{formula}`.

use ordain_fleet::{Battle, Side};

use crate::support::{assert_starts, fight, findings, listed, ships, shown, table, try_fight};

/// Checks what is `left` of 20 enemy hulks after a ship with `abilities` has acted. That ship has 5
/// AP and 7 LP, and two hulks on its own side.
#[track_caller]
fn check(abilities: &str, left: &str) {
    let outcome = fight(&ships(&[&format!("x,1,5,7,1: {abilities}")]), "x, 2 hulk", "20 hulk");
    assert_eq!(listed(outcome.survivors(Side::Defender)), left);
}

#[test]
fn a_count_reads_the_battle_and_rounds_down() {
    check("kill,enemy,{ap},1,all", "15 hulk");
    check("kill,enemy,{lp / 2},1,all", "17 hulk");
    check("kill,enemy,{ min(own_ships, target.lp) },1,all", "17 hulk");
    check("kill,enemy,1,1,all|kill,enemy,{enemy_ships - 1},1,all", "1 hulk");
    check("kill,enemy,{target.ap - 1},1,all", "20 hulk");
    check("kill,enemy,{1e300},1,all", "");
}

#[test]
fn amounts_are_read_once_as_the_action_starts() {
    check("mod,enemy,3,1,all,+,0,{-target.lp}", "17 hulk");
    check("f|mod,enemy,3,1,all,+,0,{-target.lp}", "19 hulk");
    // 100 LP times 0.29 must be exactly 29, so that the hulk survives a loss of 28.
    check(
        "mod,enemy,1,1,all,*,1,10|mod,enemy,1,1,all,*,1,{0.29}|mod,enemy,1,1,all,+,0,-28",
        "20 hulk",
    );
}

#[test]
fn a_formula_that_reads_the_target_needs_one() {
    check("shield,enemy,all,1|kill,enemy,{1 + target.ap},1,all|kill,enemy,{2},1,all", "18 hulk");
}

#[test]
fn a_formula_can_end_a_cycle_of_creation_and_count_an_evolution() {
    let ships = ships(&[
        "x,1,1,3,1: create,self,{if(own_ships < 4, 1, 0)},1,x|evolve,hulk,{ap},1,{own_ships * lp}",
    ]);
    assert!(ships.warnings().is_empty());
    assert_eq!(listed(fight(&ships, "x", "hulk").survivors(Side::Attacker)), "12 hulk");
}

#[test]
fn dice_follow_the_seed() {
    let ships = ships(&["x,1,0,1,1: kill,enemy,{1d6},1,all"]);
    let [attacker, defender] = ["x", "9 hulk"].map(|text| ships.fleet(text).unwrap());
    let mean = |seed| {
        Battle::new(&attacker, &defender).seed(seed).odds(2000).unwrap().mean_score(Side::Attacker)
    };
    assert!(
        (mean(0) - 3.5).abs() < 0.15 && mean(0) == mean(0) && mean(0) != mean(1),
        "{}",
        mean(0)
    );
}

#[test]
fn a_fault_skips_the_action_and_is_one_warning() {
    let rows = ["x,1,0,1,1: kill,enemy,{1 + 1 / ap},1,all"];
    let outcome = fight(&ships(&rows), "3 x", "hulk");
    assert_eq!(outcome.winner(), None);
    let found: Vec<_> = outcome.warnings().iter().map(|it| shown(it, &table(&rows))).collect();
    assert_eq!(found, ["fault <1 / ap> division by zero, so the action did nothing 3 times"]);
}

#[test]
fn a_costly_formula_counts_toward_the_work_limit() {
    let ships = ships(&["x,1,0,1,1: mod,enemy,1,1,all,+,{sum(map([1, 2], it * ap))},0"]);
    fight(&ships, "1000 x", "hulk");
    assert_eq!(try_fight(&ships, "50000 x", "hulk").unwrap_err().code(), "limit");
}

#[test]
fn a_mistake_is_marked_inside_the_formula() {
    let check = |abilities: &str, expected| {
        assert_starts(&findings(&table(&[&format!("x,1,1,1,1: {abilities}")])), expected);
    };
    check("f|kill,enemy,{max(1, own_shps)},1,all", &["unknown-name <own_shps>"]);
    check("kill,enemy,{ap,1,all|f", &["bad-ability <{ap> a formula must end its field with `}`"]);
    check("kill,enemy,{ap}+1,1,all", &["bad-ability <{ap}+1>"]);
    check("kill,enemy,{\"a,|}}\"},1,all", &["type-mismatch"]);
    check("sd,{not a formula|f,}", &[]);
}
