//! Tests that the limits stop endless and quadratic battles, but not large battles of linear cost.

use ordain::Source;
use ordain_fleet::{Battle, Catalogue, Side, Tournament};

use crate::support::{HEADER, fight, findings, game, listed, ships, try_fight};

#[track_caller]
fn stops(ships: &Catalogue, attacker: &str, defender: &str, message: &str) {
    let error = try_fight(ships, attacker, defender).unwrap_err();
    assert_eq!((error.code(), error.diagnostics()[0].message()), ("limit", message));
}

#[test]
fn endless_creation_names_its_type() {
    let ships = ships(&["breeder,1,0,1,1: create,self,5000,1,breeder"]);
    stops(
        &ships,
        "breeder",
        "hulk",
        "`breeder` creates ships past the limit of 20,000,000 in one battle",
    );
    stops(
        &ships,
        "20000000 hulk",
        "hulk",
        "a battle holds at most 20,000,000 ships, but these fleets have 20,000,001",
    );
}

#[test]
fn a_trigger_loop_names_the_type_that_starts_it_and_the_one_in_it() {
    let ships = ships(&[
        "loop,1,0,1,1: trigger_plus@mod,self,1,1,itself,+,0,0",
        "spark,1,0,1,1: mod,enemy,1,1,all,+,0,0",
    ]);
    let message =
        "one action of `spark` sets off more than 10,000,000 triggered actions, the last by `loop`";
    stops(&ships, "spark", "loop", message);
}

#[test]
fn quadratic_work_names_its_type() {
    let message =
        "`commando-fighter` takes this battle past its limit of 106,000,000 steps of work";
    stops(&game(), "20000 commando-fighter, 20000 fighter", "20000 fighter", message);
}

#[test]
fn a_long_chain_of_triggers_is_no_loop() {
    let ships = ships(&["duellist,1,1,50000,1: f|trigger_hit@f"]);
    assert_eq!(listed(fight(&ships, "duellist", "duellist").survivors(Side::Attacker)), "");
}

/// At this size, a linear scan for each search would exceed the work limit a hundred times over.
#[test]
fn searches_that_find_little_stay_within_the_limit() {
    let ships = game();
    let types =
        ["cruiser", "bounty hunter", "combat reconstructor", "emp-fighter", "shield generator"];
    for name in types.into_iter().chain(["pirate-ship", "decoy layer", "scrambler"]) {
        let outcome = fight(&ships, &format!("100000 fighter, 100000 {name}"), "200000 destroyer");
        assert!(
            outcome
                .survivors(Side::Attacker)
                .chain(outcome.lost(Side::Attacker))
                .any(|it| it.0 == name)
        );
    }
}

#[test]
fn every_ship_may_shuffle() {
    let ships = ships(&["dealer,1,1,2,1: shuffle,both,all|f|reconst,self,1,1,all,1"]);
    let fleet = ships.fleet("20000 dealer, 20000 hulk").unwrap();
    let outcome = Battle::new(&fleet, &fleet).fight().unwrap();
    assert!(outcome.report().to_string().contains("dealer fires"), "{outcome:?}");
}

#[test]
fn figures_runs_and_rivals_are_limited() {
    let row = |ap: u32| findings(&format!("{HEADER}x,4,{ap},1000000000,1000000000,f"));
    assert_eq!((row(1_000_000_000).len(), row(1_000_000_001).len()), (0, 1));
    let balance = |types: usize| {
        let rows: String = (0..types).map(|at| format!("t{at},1,0,1,1,\n")).collect();
        let ships = Catalogue::read(&Source::new("ships.csv", format!("{HEADER}{rows}")))?;
        Tournament::new(&ships).manpower(1).run().map(|balance| balance.types().count())
    };
    assert_eq!((balance(500).unwrap(), balance(501).unwrap_err().code()), (500, "limit"));
    let fleet = game().fleet("fighter").unwrap();
    assert_eq!(Battle::new(&fleet, &fleet).odds(1_000_000_001).unwrap_err().code(), "limit");
}

#[test]
fn a_flood_of_mistakes_is_counted_and_not_shown() {
    let found = findings(&format!("{HEADER}x,1,1,1,1,{}f", "x|".repeat(2000)));
    assert_eq!((found.len(), found[1000].as_str()), (1001, "limit <> 1000 more errors not shown"));
}

#[test]
fn the_largest_catalogue_loads_and_fights() {
    let table = |types: usize| {
        let row = |at| format!("t{at},1,1,1,1,\"disable,both,1,1,all|f\"\n");
        Source::new("ships.csv", HEADER.to_owned() + &(0..types).map(row).collect::<String>())
    };
    let ships = Catalogue::read(&table(30_000)).unwrap();
    assert_eq!(listed(fight(&ships, "t0", "2 t29999").survivors(Side::Defender)), "1 t29999");
    assert_eq!(Catalogue::read(&table(30_001)).unwrap_err().code(), "limit");
}
