//! Saved games.

use ordain::Random;
use ordain_conquest::{Bot, Game, Move, Phase};
use serde_json::json;

use crate::maps::{edited, example, land, load, map};

#[test]
fn a_game_loaded_before_every_move_goes_on_as_one_that_never_was() {
    let (map, mut random) = (example("isles"), Random::new(0));
    for seed in 0..8 {
        let mut game = Game::builder(&map).seed(seed).deal(["a", "b", "c", "d"]).unwrap();
        for _ in 0..1500 {
            let (mut loaded, mut moves) = (load(&map, game.save()).unwrap(), game.legal_moves());
            assert_eq!((loaded.legal_moves(), loaded.winner()), (moves.clone(), game.winner()));
            if moves.iter().any(|step| matches!(step, Move::Attack { .. })) && random.below(8) > 0 {
                moves.retain(|step| matches!(step, Move::Attack { .. }));
            }
            let Some(&step) = moves.get(random.below(moves.len())) else { break };
            game.take_log();
            for game in [&mut game, &mut loaded] {
                game.apply(game.current(), step).unwrap();
            }
            assert_eq!((loaded.log(), loaded.save()), (game.log(), game.save()));
        }
    }
}

#[test]
fn finished_games_load_with_their_winner() {
    let map = example("isles");
    for seed in 0..100 {
        let (mut game, mut bot) =
            (Game::builder(&map).seed(seed).deal(["a", "b", "c"]).unwrap(), Bot::competent(seed));
        while game.phase() != Phase::Over {
            bot.play_turn(&mut game).unwrap();
        }
        let loaded = load(&map, game.save()).unwrap();
        assert_eq!((loaded.phase(), loaded.winner()), (Phase::Over, game.winner()));
    }
}

#[test]
fn format_1_stays_readable() {
    let save = include_str!("../cases/save-1.json").trim_end();
    let map = map(&(land("A", "B", "") + &land("B", "A C", "") + &land("C", "B", "")));
    let game = load(&map, save).unwrap();
    assert_eq!((game.round(), game.current(), game.conquest()), (7, 2, Some((0, 1))));
    assert_eq!((game.is_playing(1), game.hand(2)[0].territory), (false, 2));
    assert_eq!(game.save(), save);
}

#[test]
fn a_damaged_save_is_refused() {
    let game = Game::builder(&example("world")).deal(["a", "b"]).unwrap();
    for (field, value) in [
        ("format", json!(2)),
        ("random", json!("dice")),
        ("reserve", json!(u32::MAX)),
        ("trades", json!(-1)),
        ("hands", json!([[]])),
        ("hands", json!([null, []])),
        ("hands", json!([[["Atlantis", "red"]], []])),
        ("hands", json!([vec![["Lima", "red"]; 99], []])),
        ("advance", json!(["Lima", "Lima"])),
        ("cheat", json!(true)),
    ] {
        let error = edited(&game, |save| save["game"][field] = value).unwrap_err();
        assert_eq!(error.code(), "bad-save", "{field}");
    }
    let state = serde_json::to_string(&game.state()).unwrap();
    assert_eq!(load(game.map(), state).unwrap_err().code(), "bad-save");
}
