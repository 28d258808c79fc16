//! What the competent bot can do.

use ordain_conquest::{Bot, Event, Game, Map, Phase, Spoils};

use crate::maps::{example, group, land, map, position};

/// Returns how many of 100 games the competent bot wins against random bots, taking each seat in
/// turn.
fn wins(map: &Map, seats: usize, spoils: Spoils) -> usize {
    let has_won = |&seed: &u64| {
        let builder = Game::builder(map).seed(seed).spoils(spoils).without_log();
        let mut game = builder.deal((0..seats).map(|seat| seat.to_string())).unwrap();
        let (seat, mut competent, mut random) =
            (seed as usize % seats, Bot::competent(seed), Bot::random(seed));
        while game.phase() != Phase::Over && game.round() <= 100 {
            let bot = if game.current() == seat { &mut competent } else { &mut random };
            bot.play_turn(&mut game).unwrap();
        }
        game.winner() == Some(seat)
    };
    (0..100).filter(has_won).count()
}

#[test]
fn it_clearly_beats_random_players() {
    let (world, isles) = (example("world"), example("isles"));
    let found = [
        wins(&world, 2, Spoils::Flat),
        wins(&world, 4, Spoils::Escalating),
        wins(&world, 4, Spoils::None),
        wins(&isles, 4, Spoils::Escalating),
    ];
    assert!(found.iter().all(|&wins| wins >= 90), "{found:?}");
}

/// Returns in how many of 50 trials the bot attacks `Prize` first. `Plain` is an equal target,
/// except for the extra XML in `more` and for `Home`'s borders, which are `home`.
fn goes_for_the_prize(more: &str, home: &str) -> usize {
    let lands = [("Home", home), ("Plain", "Home"), ("Prize", "Home"), ("Far", "Home")];
    let map = map(&(lands.map(|(name, borders)| land(name, borders, "")).concat() + more));
    let start = position(&map, "Home red 6, Plain blue 4, Prize blue 4, Far blue 50");
    let takes_it = |&seed: &u64| {
        let mut game = Game::builder(&map).seed(seed).start_from(&start).unwrap();
        Bot::competent(seed).play_turn(&mut game).unwrap();
        let first = game.log().iter().find(|event| matches!(event, Event::Fought { .. }));
        matches!(first, Some(Event::Fought { to: 2, .. }))
    };
    (0..50).filter(takes_it).count()
}

#[test]
fn it_goes_for_continents_objectives_and_keys() {
    assert!((15..=35).contains(&goes_for_the_prize("", "Plain Prize")));
    let continent = |parts| group("continent", "c", parts, "<bonus>2</bonus>");
    assert_eq!(goes_for_the_prize(&continent("Home Prize"), "Plain Prize"), 50);
    assert_eq!(goes_for_the_prize(&continent("Far Prize"), "Plain Prize"), 50);
    assert_eq!(goes_for_the_prize(&group("objective", "o", "Home Prize", ""), "Plain Prize"), 50);
    assert_eq!(goes_for_the_prize("", "Plain Prize Far?Prize"), 50);
}

#[test]
fn it_trades_cards_and_attacks_across_conditional_borders() {
    let map = example("world");
    let [from, to] = ["Sao Paulo", "Buenos Aires"].map(|name| map.territory(name).unwrap());
    let (mut trades, mut crossings) = (0, 0);
    for seed in 0..20 {
        let (mut game, mut bot) =
            (Game::builder(&map).seed(seed).deal(["a", "b", "c"]).unwrap(), Bot::competent(seed));
        while game.phase() != Phase::Over {
            bot.play_turn(&mut game).unwrap();
        }
        for event in game.log() {
            trades += usize::from(matches!(event, Event::Traded { .. }));
            crossings += usize::from(
                matches!(*event, Event::Fought { from: a, to: b, .. } if (a, b) == (from, to)),
            );
        }
    }
    assert!(trades > 60 && crossings > 3, "{trades} {crossings}");
}
