//! Tests of earning and trading cards.

use ordain_conquest::{Game, Move, Phase, Rolls, Spoils};
use serde_json::{Value, json};

use crate::maps::{edited, map, position, ready, ring};

const TRADE: Move = Move::Trade { cards: [0, 1, 2] };

/// Returns a hand as a save has it: cards of these colours, on consecutive territories from
/// `T{first}`.
fn hand(colours: &str, first: usize) -> Value {
    (first..)
        .zip(colours.split_whitespace())
        .map(|(at, colour)| json!([format!("T{at}"), colour]))
        .collect()
}

fn holding(red: &str, blue: &str) -> Game {
    let game = ready(&map(&ring(12, |_| String::new())), "T0 red 900, T1 blue 1, T6 green 1");
    edited(&game, |save| save["game"]["hands"] = json!([hand(red, 0), hand(blue, 6), []])).unwrap()
}

fn conquer(game: &mut Game, to: usize) {
    game.apply(0, Move::Attack { from: 0, to, rolls: Rolls::DownTo(1) }).unwrap();
    game.apply(0, Move::Advance { armies: 0 }).unwrap();
}

#[test]
fn flat_sets_go_by_colour_and_owned_territories_get_two() {
    for (colours, armies) in [
        ("red red red", 4),
        ("green green green", 6),
        ("blue blue blue", 8),
        ("blue red green", 10),
    ] {
        let mut game = holding(colours, "");
        game.apply(0, TRADE).unwrap();
        assert_eq!(
            (game.reserve(), &game.armies()[..3], game.hand(0).len()),
            (armies, &[905, 1, 3][..], 0)
        );
    }
    let mut game = holding("red red blue", "");
    for cards in [[0, 1, 2], [0, 0, 1], [0, 1, 3]] {
        assert_eq!(game.apply(0, Move::Trade { cards }).unwrap_err().code(), "bad-set");
    }
}

#[test]
fn escalating_sets_go_by_how_many_were_traded() {
    let mut game = edited(&holding(&"red ".repeat(6), ""), |save| {
        save["game"]["spoils"] = json!("escalating");
        save["game"]["trades"] = json!(5);
    })
    .unwrap();
    [TRADE; 2].into_iter().for_each(|trade| game.apply(0, trade).unwrap());
    assert_eq!(game.reserve(), 15 + 20);
}

#[test]
fn a_turn_with_conquests_earns_one_card_unless_there_are_no_spoils() {
    let map = map(&ring(12, |_| String::new()));
    for (spoils, conquests, cards) in
        [(Spoils::Flat, 2, 1), (Spoils::Flat, 0, 0), (Spoils::None, 2, 0)]
    {
        let start = position(&map, "T0 red 900, T6 blue 1");
        let mut game = Game::builder(&map).spoils(spoils).start_from(&start).unwrap();
        game.apply(0, Move::Deploy { territory: 0, armies: 3 }).unwrap();
        [1, 11][..conquests].iter().for_each(|&to| conquer(&mut game, to));
        game.apply(0, Move::EndTurn).unwrap();
        assert_eq!(game.hand(0).len(), cards);
    }
}

#[test]
fn an_eliminator_takes_the_cards_and_must_trade_with_five() {
    let mut game = holding("red red red", "blue");
    conquer(&mut game, 1);
    assert_eq!((game.hand(0).len(), game.hand(1).len()), (4, 0));
    assert_eq!(game.apply(0, TRADE).unwrap_err().code(), "wrong-phase");

    let mut game = holding("red red red", "blue blue");
    conquer(&mut game, 1);
    assert_eq!((game.phase(), game.legal_moves()), (Phase::Trade, vec![TRADE]));
    game.apply(0, TRADE).unwrap();
    assert_eq!((game.phase(), game.reserve()), (Phase::Deploy, 4));
}

#[test]
fn the_cards_of_a_player_who_goes_out_otherwise_leave_the_game() {
    let mut game = holding("", "blue blue");
    game.resign(1).unwrap();
    assert!(game.hand(0).is_empty() && game.hand(1).is_empty());
}
