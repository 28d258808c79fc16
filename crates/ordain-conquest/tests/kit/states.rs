//! Tests of reading states and moves from JSON.

use ordain::Source;
use ordain_conquest::{Game, Move, Rolls, State};

use crate::maps::{example, land, map, position, state};

fn errors(text: &str) -> Vec<(&'static str, &str, String)> {
    let state = State::read(&example("world"), &Source::new("s.json", text));
    let error = state.and_then(|state| state.begin_turn(0)).unwrap_err();
    let found = error.diagnostics().iter();
    found.map(|it| (it.code(), &text[it.range().unwrap()], it.hints().concat())).collect()
}

#[test]
fn every_mistake_is_reported_in_one_run() {
    let text = r#"{"round": 0, "players": ["red", "red"], "current": "rde", "territories": {
        "Lina": {"owner": "blue", "armies": 2.5}, "Rome": {"armys": 1}, "Rome": 3, "Kyiv": []}}"#;
    let expected = [
        ("bad-number", "0", ""),
        ("duplicate-name", "\"red\"", ""),
        ("unknown-name", "\"rde\"", "did you mean `red`?"),
        ("unknown-name", "\"Lina\"", "did you mean `Lima`?"),
        ("unknown-name", "\"blue\"", ""),
        ("bad-number", "2.5", ""),
        ("ignored", "\"armys\"", "did you mean `armies`?"),
        ("duplicate-name", "\"Rome\"", ""),
        ("bad-json", "[]", ""),
    ];
    assert_eq!(errors(text), expected.map(|(code, at, hint)| (code, at, hint.to_owned())));
}

#[test]
fn what_is_not_a_state_is_refused() {
    for text in ["", "[1]", "{\"é\": é}", "{\"round\": 1,}", "{}", &"[".repeat(100_000)] {
        assert_eq!(errors(text)[0].0, "bad-json");
    }
    assert_eq!(errors(r#"{"round": 1, "players": [], "current": "red"}"#)[0].0, "unknown-name");
    let comma = ("bad-json", "}", "remove the comma after the last item".to_owned());
    assert_eq!(errors("{\n\"round\": 1,\n}"), [comma]);
}

#[test]
fn what_begin_turn_gives_reads_back_as_a_state() {
    let map = example("isles");
    let start = position(&map, "Northport red 2, Eastport blue 4").begin_turn(0).unwrap();
    let again = state(&map, &serde_json::to_value(&start).unwrap());
    assert_eq!(serde_json::to_value(again).unwrap(), serde_json::to_value(start.state).unwrap());
}

#[test]
fn a_state_belongs_to_its_map() {
    let state = position(&example("isles"), "Northport red 2, Eastport blue 4");
    let error = Game::builder(&example("world")).start_from(&state).unwrap_err();
    assert_eq!(error.code(), "wrong-rules");
}

#[test]
fn format_1_stays_readable_and_a_later_one_is_named() {
    let text = include_str!("../cases/state-1.json").trim_end();
    let map = map(&(land("A", "B", "") + &land("B", "A C", "") + &land("C", "B", "")));
    let state = State::read(&map, &Source::new("s.json", text)).unwrap();
    assert_eq!(serde_json::to_string(&state).unwrap(), text.replace(r#""format":1,"#, ""));
    assert!(state.warnings().is_empty());
    let later = ("bad-json", "2", "load it with a newer Ordain".to_owned());
    assert_eq!(errors(r#"{"format": 2, "rounds": []}"#), [later]);
}

#[test]
fn a_move_is_read_or_its_slip_is_named() {
    let read = |text: &str| Move::read(&Source::new("move", text));
    let attack = r#"{"move": "attack", "from": 1, "to": 2, "rolls": {"down-to": 3}}"#;
    assert_eq!(read(attack).unwrap(), Move::Attack { from: 1, to: 2, rolls: Rolls::DownTo(3) });
    for (right, slip, words) in [
        ("attack", "atack", "unknown variant `atack`"),
        ("\"to\"", "\"armies\": 5, \"to\"", "unknown field `armies`"),
        ("\"from\"", "“from”", "word processor"),
    ] {
        let error = read(&attack.replace(right, slip)).unwrap_err();
        assert!(error.code() == "bad-json" && error.to_string().contains(words), "{error}");
    }
}
