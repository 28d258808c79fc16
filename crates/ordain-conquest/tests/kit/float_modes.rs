//! The host's floating-point mode changes no result.

use ordain_conquest::{Bot, Game, Map, Odds, Simulation};
use ordain_simd::FloatMode;

#[test]
fn results_are_the_same_in_every_mode() {
    let play = || {
        let map = Map::load("../../examples/conquest/isles.xml").unwrap();
        let (mut game, mut bot) =
            (Game::builder(&map).deal(["a", "b"]).unwrap(), Bot::competent(1));
        (0..4).for_each(|_| bot.play_turn(&mut game).unwrap());
        let report = Simulation::new(&map).players(2).games(8).threads(2).run().unwrap();
        let figures = serde_json::to_string(&(&report, Odds::of(30, 20).unwrap())).unwrap();
        (game.save(), game.state().draw(), map.draw(), report.page(), figures)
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
