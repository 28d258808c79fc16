//! Tests of simulations, on maps whose statistics are known in advance.

use ordain_conquest::{Map, Share, Simulation, Spoils};

use crate::maps::{example, group, land, map, ring};

#[test]
fn the_report_depends_on_the_seed_and_not_on_the_threads() {
    for name in ["world", "isles"] {
        let simulation = Simulation::new(&example(name)).games(120);
        let run = |threads, seed| {
            let report = simulation.clone().threads(threads).seed(seed).run().unwrap();
            (serde_json::to_string(&report.territories).unwrap(), report.page())
        };
        let alone = run(1, 0);
        assert!(alone == run(3, 0) && alone == run(0, 0));
        assert!(alone.0 != run(1, 1).0);
    }
}

#[test]
fn games_on_the_world_map_end_under_any_spoils() {
    for spoils in [Spoils::None, Spoils::Flat, Spoils::Escalating] {
        let report = Simulation::new(&example("world")).games(200).spoils(spoils).run().unwrap();
        assert!(report.stalemates.rate() < 0.03, "{spoils}: {}", report.stalemates);
        assert!(report.seats.iter().all(|seat| seat.rate() > 0.1), "{:?}", report.seats);
    }
}

#[test]
fn whoever_is_dealt_a_lone_objective_wins_in_round_one() {
    let groups =
        group("objective", "o", "T0", "") + &group("continent", "c", "T0 T1", "<bonus>1</bonus>");
    let lands = ["T0", "T1", "T2", "T3", "T4", "T5"].map(|name| land(name, "", "")).concat();
    let report = Simulation::new(&map(&(lands + &groups))).players(3).games(3000).run().unwrap();
    let rounds = report.rounds.as_ref().unwrap();
    assert_eq!((rounds.mean, rounds.longest, report.by_objective.count()), (1.0, 1, 3000));
    assert_eq!(report.territories[0].dealt_wins.rate(), 1.0);
    // The winner, who is dealt `T0`, gets one of the other five territories: `T1` in 1 game of 5.
    for share in
        [report.bonus_from_deal, report.continents[0].from_deal, report.territories[1].dealt_wins]
    {
        assert!((share.rate() - 0.2).abs() < 0.025, "{share}");
    }
    assert!(report.seats.iter().all(|seat| (seat.rate() - 1.0 / 3.0).abs() < 0.03));
}

#[test]
fn a_deal_that_breaks_a_requirement_is_reported() {
    let ports = ring(4, |_| String::new()) + &group("requirement", "r", "T0 T1", "");
    let report = Simulation::new(&map(&ports)).players(2).games(3000).run().unwrap();
    // Each player is dealt one of the four territories.
    for (share, expected) in [(report.out_from_deal, 5.0 / 6.0), (report.draws, 1.0 / 6.0)] {
        assert!((share.rate() - expected).abs() < 0.025, "{share}");
    }
}

#[test]
fn players_who_cannot_meet_reach_the_round_limit() {
    let islands = map(&["A", "B", "C"].map(|name| land(name, "", "")).concat());
    let report = Simulation::new(&islands).games(10).round_limit(7).run().unwrap();
    assert_eq!((report.players, report.stalemates.count(), report.draws.count()), (3, 10, 0));
    assert!(report.rounds.is_none() && report.page().contains("Stalemates after 7 rounds"));
}

#[test]
fn a_rich_territory_ranks_first_and_a_lucky_streak_does_not() {
    let bonus = |at| if at == 5 { "<bonus>6</bonus>".into() } else { String::new() };
    let mut report = Simulation::new(&map(&ring(16, bonus))).games(600).run().unwrap();
    report.territories[0].early_holder_wins = Share::new(2, 2);
    assert_eq!(report.ranked_territories()[0].name, "T5");
}

#[test]
fn impossible_settings_are_errors() {
    let simulation = || Simulation::new(&example("isles"));
    assert_eq!(simulation().players(30).run().unwrap_err().code(), "bad-players");
    assert_eq!(simulation().games(0).run().unwrap_err().code(), "bad-number");
    assert_eq!(simulation().round_limit(0).run().unwrap_err().code(), "bad-number");
}

/// Returns a grid of territories, with a continent on each square of 3 by 3.
fn grid(width: usize, height: usize) -> Map {
    let (mut body, mut continents) =
        (String::new(), std::collections::BTreeMap::<_, String>::new());
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let around = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
        let around = around.iter().filter(|&&(x, y)| x < width && y < height);
        let borders: String = around.map(|(x, y)| format!("T{x}_{y} ")).collect();
        body += &land(&format!("T{x}_{y}"), &borders, "");
        *continents.entry(format!("c{}_{}", x / 3, y / 3)).or_default() += &format!("T{x}_{y} ");
    }
    body.extend(
        continents.iter().map(|(name, parts)| group("continent", name, parts, "<bonus>4</bonus>")),
    );
    map(&body)
}

#[test]
fn the_bot_finishes_a_large_map_and_the_limit_follows_its_size() {
    let report = Simulation::new(&grid(19, 17)).games(6).run().unwrap();
    assert_eq!((report.round_limit, report.stalemates.count()), (646, 0));
    assert!(report.rounds.unwrap().longest < 150);
    assert_eq!(Simulation::new(&grid(4, 4)).games(1).run().unwrap().round_limit, 200);
}
