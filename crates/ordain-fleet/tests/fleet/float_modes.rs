//! The host's floating-point mode changes no result.

use ordain_fleet::{Battle, Catalogue, Tournament};
use ordain_simd::FloatMode;

#[test]
fn results_are_the_same_in_every_mode() {
    let play = || {
        let ships = Catalogue::load("../../examples/fleet/ships.csv").unwrap();
        let fleets = ["70 fighter", "9 destroyer"].map(|text| ships.fleet(text).unwrap());
        let battle = Battle::new(&fleets[0], &fleets[1]).threads(2);
        let balance = Tournament::new(&ships).manpower(300).threads(2).run().unwrap();
        let results = (battle.fight().unwrap(), battle.odds(7).unwrap(), &balance);
        (serde_json::to_string(&results).unwrap(), balance.page("Ships"))
    };
    let expected = play();
    for (name, mode) in FloatMode::unusual() {
        let host = mode.set();
        let (found, mode_after) = (play(), FloatMode::current());
        drop(host);
        assert!(found == expected, "{name} changes a result");
        assert_eq!(mode_after, mode, "{name}");
    }
}
