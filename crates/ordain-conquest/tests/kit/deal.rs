//! Tests of how territories are dealt to players.

use ordain_conquest::{Game, Map};

use crate::maps::{example, map, ring};

/// Deals a game. Returns the sorted army counts of the territories of each seat, and then of the
/// neutral ones.
fn shares(map: &Map, seats: usize, seed: u64) -> Vec<Vec<u32>> {
    let game = Game::builder(map).seed(seed).deal((0..seats).map(|it| it.to_string())).unwrap();
    let share = |owner| {
        let owned = (0..).zip(game.armies()).filter(|&(at, _)| game.owner(at) == owner);
        let mut armies: Vec<_> = owned.map(|(_, &armies)| armies).collect();
        armies.sort_unstable();
        armies
    };
    (0..seats).map(Some).chain([None]).map(share).collect()
}

/// Returns a ring of twelve territories. The first five are start positions with 5 armies, and the
/// first six have 9 neutral armies unless dealt. `attribute` goes on `<positions>`.
fn with_positions(attribute: &str) -> Map {
    let position = |at| format!("<position><territory start='5'>T{at}</territory></position>");
    let positions: String = (0..5).map(position).collect();
    let neutral = |at| if at < 6 { "<neutral>9</neutral>".into() } else { String::new() };
    map(&format!("<positions {attribute}>{positions}</positions>{}", ring(12, neutral)))
}

#[test]
fn territories_are_dealt_evenly_with_a_third_share_for_two_players() {
    for (seats, each, neutral) in [(2, 14, 14), (3, 14, 0), (4, 10, 2), (8, 5, 2), (42, 1, 0)] {
        let expected = [vec![vec![3; each]; seats], vec![vec![3; neutral]]].concat();
        assert_eq!(shares(&example("world"), seats, 1), expected);
    }
}

#[test]
fn positions_are_shared_evenly_up_to_their_most() {
    assert_eq!(shares(&with_positions(""), 2, 0), [[3, 3, 5, 5], [3, 3, 5, 5], [3, 3, 9, 9]]);
    assert_eq!(
        shares(&with_positions("max='1'"), 2, 0)[1..],
        [&[3, 3, 5][..], &[3, 3, 9, 9, 9, 9]]
    );
    assert_eq!(shares(&with_positions(""), 6, 0)[5..], [&[3][..], &[9; 6]]);
}

#[test]
fn every_seat_is_as_likely_to_get_a_position_or_a_territory() {
    let (map, mut counts) = (with_positions(""), [[0; 3]; 2]);
    for seed in 0..1500 {
        let game = Game::builder(&map).seed(seed).deal(["a", "b", "c"]).unwrap();
        for (counts, territory) in counts.iter_mut().zip([0, 11]) {
            game.owner(territory).into_iter().for_each(|seat| counts[seat] += 1);
        }
    }
    assert!(counts[0].iter().all(|count| (250..350).contains(count)), "{counts:?}");
    assert!(counts[1].iter().all(|count| (440..560).contains(count)), "{counts:?}");
}

#[test]
fn players_who_cannot_be_seated_are_refused() {
    let code =
        |names: Vec<String>| Game::builder(&example("world")).deal(names).unwrap_err().code();
    for seats in [0, 1, 43, 65] {
        assert_eq!(code((0..seats).map(|it: u32| it.to_string()).collect()), "bad-players");
    }
    assert_eq!(code(vec!["red".into(); 2]), "duplicate-name");
}
