//! Fuzzes the conquest kit. The input is a map in any format. If it starts with `{`, it is instead a state
//! or a saved game on the map `isles`, with a move after each form feed.

#![no_main]

use std::sync::LazyLock;

use ordain::Source;
use ordain_conquest::{Bot, Game, Map, Phase, State};
use ordain_fuzz::{accepted, check_diagnostics, parts, source};

static ISLES: LazyLock<Map> = LazyLock::new(|| {
    Map::from_bytes("isles.xml", include_bytes!("../../examples/conquest/isles.xml")).unwrap()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let game = if input.starts_with(b"{") { from_json(input) } else { from_map(input) };
    let Some(mut game) = game else { return };
    let mut twin = Game::load(game.map(), &Source::new("save", game.save())).unwrap();
    for game in [&mut game, &mut twin] {
        for mut bot in [Bot::competent(0), Bot::random(0), Bot::competent(1)] {
            if game.phase() != Phase::Over {
                bot.play_turn(game).unwrap();
            }
        }
    }
    assert_eq!(game.save(), twin.save(), "a loaded game goes on differently");
    assert!(game.log().iter().all(|event| !game.describe(event).is_empty()));
});

fn from_map(input: &[u8]) -> Option<Game> {
    let map = accepted(Map::from_bytes("map.xml", input))?;
    check_diagnostics(map.warnings());
    check_picture(&map.draw());
    let converted = Map::read(&Source::new("map.xml", map.to_xml())).expect("its XML is refused");
    assert!(converted.territories().eq(map.territories()), "its XML has other territories");
    accepted(Game::builder(&map).deal(["red", "blue"]))
}

fn from_json(input: &[u8]) -> Option<Game> {
    let mut texts = parts(input);
    let text = source("state.json", texts.next()?)?;
    let state = accepted(State::read(&ISLES, &text))?;
    check_diagnostics(state.warnings());
    accepted(state.begin_turn(0));
    let mut game = accepted(Game::load(&ISLES, &text))
        .or_else(|| accepted(Game::builder(&ISLES).start_from(&state)))?;
    for step in texts.filter_map(|json| serde_json::from_slice(json).ok()) {
        let before = game.save();
        if accepted(game.apply(game.current(), step)).is_none() {
            assert_eq!(game.save(), before, "a refused move changes the game");
        }
    }
    check_picture(&state.draw());
    Some(game)
}

fn check_picture(svg: &str) {
    let picture = roxmltree::Document::parse(svg).expect("the picture is not well-formed");
    for attribute in picture.descendants().flat_map(|node| node.attributes()) {
        assert!(!["NaN", "inf", "-inf"].contains(&attribute.value()), "{attribute:?}");
    }
}
