//! Tests the odds of a battle, and balance tournaments.

use ordain_fleet::{Battle, Odds, Side, Tournament};

use crate::support::{game, ships};

#[test]
fn a_duel_that_the_first_shot_decides_is_even() {
    let fighter = game().fleet("fighter").unwrap();
    let battle = Battle::new(&fighter, &fighter);
    let odds = battle.odds(4000).unwrap();
    let (wins, (low, high)) = (odds.wins(Side::Attacker), odds.wins(Side::Attacker).interval());
    assert!(low < 0.5 && 0.5 < high && high - low < 0.032, "{odds:?}");
    assert_eq!(odds.draws().count(), 0);
    assert_eq!(Vec::from_iter(odds.mean_losses(Side::Defender)), [("fighter", wins.rate())]);
    assert_eq!(battle.first(Side::Defender).odds(9).unwrap().mean_score(Side::Defender), 1.0);
    assert_eq!(battle.odds(0).unwrap_err().code(), "limit");
}

#[test]
fn odds_depend_on_the_seed_and_not_on_threads() {
    let ships = game();
    let fleet =
        ships.fleet("9 fighter, 4 mosquito, 2 nano bomber, 2 combat reconstructor").unwrap();
    let figures = |odds: Odds| {
        format!("{odds:?} {:?}", Side::BOTH.map(|side| Vec::from_iter(odds.mean_losses(side))))
    };
    let run = |seed, threads| {
        figures(Battle::new(&fleet, &fleet).seed(seed).threads(threads).odds(500).unwrap())
    };
    assert!([0, 2, 5].into_iter().all(|threads| run(1, threads) == run(1, 1)));
    assert_ne!(run(1, 1), run(2, 1));
}

#[test]
fn a_balance_names_the_dominant_and_the_useless() {
    let ships = ships(&["titan,1,50,500,2: f|f|f|f", "giant,1,1,1,101: f", "free,1,1,1,0: f"]);
    let balance = Tournament::new(&ships).manpower(100).run().unwrap();
    let verdicts =
        balance.standings().into_iter().map(|it| (it.name, it.dominates(), it.is_useless()));
    assert_eq!(
        Vec::from_iter(verdicts),
        [("titan", true, false), ("fighter", false, false), ("hulk", false, true)]
    );
    assert_eq!(Vec::from_iter(balance.warnings().iter().map(|it| it.code())), ["left-out"; 2]);

    // 100 shots sink 10 hulks of 10 LP.
    let duel = balance.duel(0, 1).unwrap();
    assert_eq!((duel.ships, duel.enemy_ships, duel.wins, duel.margin), (100, 100, 2, 0.1));
    assert_eq!(balance.duel(1, 0).unwrap().margin, -0.1);
    assert_eq!([balance.duel(1, 1), balance.duel(0, 3), balance.duel(3, 0)], [None; 3]);
}

#[test]
fn beating_a_type_that_destroys_itself_is_no_use() {
    let ships = ships(&["dud,1,0,1,1: sd"]);
    let balance = Tournament::new(&ships).run().unwrap();
    let hulk = balance.standings().into_iter().find(|it| it.name == "hulk").unwrap();
    assert_eq!((hulk.beats, hulk.is_harmless, hulk.is_useless()), (1, true, true));
}

#[test]
fn both_fleets_of_a_duel_cost_the_same_where_they_can() {
    let ships = ships(&["a,1,1,1,6: f", "b,1,1,1,10: f", "c,1,1,1,47: f"]);
    let balance = Tournament::new(&ships).manpower(100).run().unwrap();
    let sizes = |own, enemy| balance.duel(own, enemy).map(|it| (it.ships, it.enemy_ships));
    assert_eq!(
        [sizes(2, 3), sizes(0, 4), sizes(3, 4)],
        [Some((15, 9)), Some((94, 2)), Some((9, 2))]
    );
    assert_eq!(Tournament::new(&ships).manpower(0).run().unwrap_err().code(), "limit");
    assert_eq!(Tournament::new(&ships).manpower(u64::MAX).run().unwrap_err().code(), "limit");
}

#[test]
fn the_page_is_the_same_on_any_threads_and_shows_names_as_text() {
    let ships =
        ships(&["<script>x,1,1,1,1: shuffle,both,all|f", "y,1,1,3,2: create,self,1,1,hulk|f"]);
    let page =
        |threads| Tournament::new(&ships).manpower(40).threads(threads).run().unwrap().page("t");
    assert_eq!(page(1), page(3));
    assert!(page(1).contains("&lt;script&gt;x") && !page(1).contains("<script>x"));
}
