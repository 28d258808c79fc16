//! Moves: what they do, and why they are refused.

use ordain::Random;
use ordain_conquest::{Event, Game, Map, Move, Phase, Rolls};

use crate::maps::{example, group, land, map, position, ready};

const A: usize = 0;
const KEY: usize = 1;
const GATE: usize = 2;
const FAR: usize = 3;
const END: usize = 4;

fn gated(more: &str) -> Map {
    let a =
        land("A", "Key Gate?Key", "<bombardments><bombardment>Far</bombardment></bombardments>");
    let others = [("Key", "A"), ("Gate", "A Far"), ("Far", "Gate End"), ("End", "Far")];
    map(&(a + &others.map(|(name, borders)| land(name, borders, "")).concat() + more))
}

fn attack(from: usize, to: usize) -> Move {
    Move::Attack { from, to, rolls: Rolls::DownTo(1) }
}

#[track_caller]
fn refused(game: &mut Game, seat: usize, step: Move, expected: &str) {
    let before = (game.save(), game.log().len());
    let error = game.apply(seat, step).unwrap_err();
    assert_eq!(format!("{}: {}", error.code(), error.diagnostics()[0].message()), expected);
    assert_eq!((game.save(), game.log().len()), before);
}

fn story(game: &mut Game) -> Vec<String> {
    game.take_log().iter().map(|event| game.describe(event)).collect()
}

#[test]
fn an_illegal_move_gives_its_reason_and_changes_nothing() {
    let map = gated("");
    let start = position(&map, "A red 1, End red 1, Key blue 1, Gate blue 1");
    let game = &mut Game::builder(&map).start_from(&start).unwrap();
    let deploy = |territory, armies| Move::Deploy { territory, armies };
    refused(game, 1, deploy(KEY, 1), "not-your-turn: it is the turn of `red`");
    refused(game, 0, attack(A, KEY), "wrong-phase: first deploy the reserve of 3");
    refused(game, 0, deploy(KEY, 1), "wrong-owner: `Key` is not yours");
    refused(game, 0, deploy(9, 1), "unknown-territory: the map has no territory number 9");
    refused(game, 0, deploy(A, 4), "bad-armies: from 1 to 3 armies can be deployed, not 4");
    game.apply(0, deploy(A, 3)).unwrap();
    refused(game, 0, deploy(A, 1), "wrong-phase: there are no armies to deploy");
    refused(game, 0, attack(A, FAR), "no-border: `A` has no border to `Far`");
    refused(game, 0, attack(A, END), "wrong-owner: `End` is yours already");
    refused(game, 0, attack(END, FAR), "bad-armies: this takes more armies than the 1 on `End`");
    refused(
        game,
        0,
        attack(A, GATE),
        "closed-border: the border from `A` to `Gate` is open only while you hold `Key`",
    );
    refused(
        game,
        0,
        Move::Bombard { from: A, to: KEY, rolls: Rolls::Once },
        "no-border: `A` cannot bombard `Key`",
    );
    refused(
        game,
        0,
        Move::Advance { armies: 1 },
        "wrong-phase: armies advance only just after a conquest",
    );
    refused(
        game,
        0,
        Move::Fortify { from: A, to: END, armies: 1 },
        "no-border: no chain of open borders through your territories leads from `A` to `End`",
    );
}

#[test]
fn taking_a_key_opens_its_border_at_once() {
    let mut game = ready(&gated(""), "A red 900, Key blue 1, Gate blue 1, End blue 1");
    assert_eq!(game.open_borders(A), [KEY]);
    game.apply(0, attack(A, KEY)).unwrap();
    assert_eq!((game.phase(), game.conquest()), (Phase::Advance, Some((A, KEY))));
    game.apply(0, Move::Advance { armies: 4 }).unwrap();
    assert_eq!((game.owner(KEY), game.armies()[KEY]), (Some(0), 5));
    assert_eq!(game.open_borders(A), [KEY, GATE]);
    game.apply(0, attack(A, GATE)).unwrap();
}

#[test]
fn fortifying_needs_open_borders_and_ends_the_turn() {
    let fortify = Move::Fortify { from: A, to: FAR, armies: 3 };
    let mut closed = ready(&gated(""), "A red 1, Gate red 1, Far red 1, Key blue 1");
    assert_eq!(closed.apply(0, fortify).unwrap_err().code(), "no-border");
    let mut open = ready(&gated(""), "A red 1, Gate red 1, Far red 1, Key red 1, End blue 1");
    refused(
        &mut open,
        0,
        Move::Fortify { from: A, to: FAR, armies: 4 },
        "bad-armies: at most 3 can move from `A`, not 4",
    );
    open.apply(0, fortify).unwrap();
    assert_eq!((open.armies(), open.current(), open.round()), (&[1, 1, 1, 4, 1][..], 1, 1));
}

#[test]
fn a_bombardment_leaves_one_neutral_army_and_earns_no_card() {
    let mut game = ready(&gated(""), "A red 900, Far blue 5, End blue 1");
    game.apply(0, Move::Bombard { from: A, to: FAR, rolls: Rolls::DownTo(1) }).unwrap();
    assert_eq!((game.owner(FAR), game.armies()[FAR], game.phase()), (None, 1, Phase::Attack));
    game.apply(0, Move::EndTurn).unwrap();
    assert!(game.hand(0).is_empty());
}

#[test]
fn losing_a_requirement_puts_a_player_out_in_the_middle_of_a_turn() {
    let map = gated(&group("requirement", "Home", "A Far", ""));
    let mut game = ready(&map, "A red 900, Far blue 1, End blue 7");
    game.apply(0, Move::Bombard { from: A, to: FAR, rolls: Rolls::DownTo(1) }).unwrap();
    assert_eq!((game.winner(), game.owner(END), game.armies()[END]), (Some(0), None, 7));
    assert!(story(&mut game).ends_with(&[
        "blue is out, failing the requirement Home".into(),
        "red wins as the sole survivor".into()
    ]));
    assert_eq!(game.legal_moves(), []);
    refused(&mut game, 0, Move::EndTurn, "game-over: the game is over");
}

#[test]
fn an_objective_wins_only_when_its_holder_begins_a_turn() {
    let mut game = ready(&gated(&group("objective", "Keys", "A Key", "")), "A red 900, End blue 1");
    for step in [attack(A, KEY), Move::Advance { armies: 0 }, Move::EndTurn] {
        game.apply(0, step).unwrap();
    }
    game.apply(1, Move::Deploy { territory: END, armies: 3 }).unwrap();
    assert_eq!(game.winner(), None);
    game.take_log();
    game.apply(1, Move::EndTurn).unwrap();
    assert_eq!(story(&mut game), ["red begins a turn in round 2", "red wins by holding Keys"]);
}

#[test]
fn a_throw_has_the_most_dice_and_ties_go_to_the_defender() {
    let (mut game, mut ties) = (ready(&gated(""), "A red 60, Key blue 90"), 0);
    while game.armies()[A] > 1 {
        let (attackers, defenders) = (game.armies()[A], game.armies()[KEY]);
        game.take_log();
        game.apply(0, Move::Attack { from: A, to: KEY, rolls: Rolls::Once }).unwrap();
        let Event::Threw { attack, defence, .. } = &game.log()[0] else { panic!() };
        assert_eq!((attack.len() as u32, defence.len()), (3.min(attackers - 1), 2));
        assert!(attack.iter().rev().is_sorted() && defence.iter().rev().is_sorted());
        let count = |test: fn(&u8, &u8) -> bool| {
            attack.iter().zip(defence).filter(|(a, d)| test(a, d)).count() as u32
        };
        assert_eq!(game.armies()[..2], [attackers - count(u8::le), defenders - count(u8::gt)]);
        ties += count(u8::eq);
    }
    assert!(ties > 0);
}

#[test]
fn resigning_passes_the_turn_and_leaves_neutral_armies() {
    let mut game = ready(&gated(""), "A red 1, Key blue 1, End green 1");
    game.resign(0).unwrap();
    assert_eq!((game.current(), game.owner(A), game.armies()[A]), (1, None, 4));
    assert_eq!(game.state().players(), ["blue", "green"]);
    assert_eq!(game.resign(0).unwrap_err().code(), "game-over");
    game.resign(2).unwrap();
    assert_eq!(game.winner(), Some(1));
}

#[test]
fn a_move_is_accepted_exactly_when_it_is_listed() {
    let (map, mut random) = (example("isles"), Random::new(0));
    let pairs = (0..18 * 18).map(|pair| (pair / 18, pair % 18));
    let between = pairs.flat_map(|(from, to)| {
        let rolls = Rolls::Once;
        [
            Move::Attack { from, to, rolls },
            Move::Bombard { from, to, rolls },
            Move::Fortify { from, to, armies: 1 },
        ]
    });
    let deploys = (0..18).map(|territory| Move::Deploy { territory, armies: 1 });
    let trades = (0..216).map(|it| [it / 36, it / 6 % 6, it % 6]).filter(|it| it.is_sorted());
    let others = trades
        .map(|cards| Move::Trade { cards })
        .chain([Move::Advance { armies: 1 }, Move::EndTurn]);
    let all: Vec<_> = between.chain(deploys).chain(others).collect();
    let mut game = Game::builder(&map).without_log().deal(["a", "b", "c"]).unwrap();
    for _ in 0..400 {
        let legal = game.legal_moves();
        let mut smallest = legal.clone();
        for step in &mut smallest {
            game.clone().apply(game.current(), *step).unwrap();
            if let Move::Deploy { armies, .. }
            | Move::Advance { armies }
            | Move::Fortify { armies, .. } = step
            {
                *armies = 1;
            }
        }
        for step in all.iter().filter(|step| !smallest.contains(step)) {
            assert!(game.apply(game.current(), *step).is_err(), "{step:?}");
        }
        if !legal.is_empty() {
            game.apply(game.current(), legal[random.below(legal.len())]).unwrap();
        }
    }
}

#[test]
fn moves_have_a_json_form() {
    let read = |text| serde_json::from_str::<Move>(text).unwrap();
    assert_eq!(
        read(r#"{"move": "attack", "from": 0, "to": 1, "rolls": {"down-to": 1}}"#),
        attack(0, 1)
    );
    assert_eq!(read(r#"{"move": "end-turn"}"#), Move::EndTurn);
}
