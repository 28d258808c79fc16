//! Short ways to write maps and states.

use ordain::{Diagnostic, Error, Source};
use ordain_conquest::{Game, Map, Move, Phase, Spoils, State};
use serde_json::{Value, json};

pub fn example(name: &str) -> Map {
    Map::load(format!("../../examples/conquest/{name}.xml")).unwrap()
}

pub fn parse(body: &str) -> Result<Map, Error> {
    Map::read(&Source::new("m.xml", format!("<map>{body}</map>")))
}

#[track_caller]
pub fn map(body: &str) -> Map {
    parse(body).unwrap_or_else(|error| panic!("{error}"))
}

pub fn diagnostics(result: Result<Map, Error>) -> Vec<Diagnostic> {
    result.as_ref().map_or_else(Error::diagnostics, Map::warnings).to_vec()
}

/// Returns a territory's XML. `borders` is a space-separated list of names, in which `B?K` is a
/// border to B that is open while K is held.
pub fn land(name: &str, borders: &str, more: &str) -> String {
    let border = |word: &str| match word.split_once('?') {
        Some((to, key)) => format!("<border condition='{key}'>{to}</border>"),
        None => format!("<border>{word}</border>"),
    };
    let borders: String = borders.split_whitespace().map(border).collect();
    format!("<territory><name>{name}</name><borders>{borders}</borders>{more}</territory>")
}

/// Returns a group's XML. In the space-separated `parts`, a lower-case name is a continent and any
/// other is a territory.
pub fn group(tag: &str, name: &str, parts: &str, more: &str) -> String {
    let part = |name: &str| match name.starts_with(char::is_lowercase) {
        true => format!("<continent>{name}</continent>"),
        false => format!("<territory>{name}</territory>"),
    };
    let parts: String = parts.split_whitespace().map(part).collect();
    format!("<{tag}><name>{name}</name><components>{parts}</components>{more}</{tag}>")
}

/// Returns the XML of territories `T0`, `T1` and so on, joined in a circle.
pub fn ring(count: usize, more: impl Fn(usize) -> String) -> String {
    let borders = |at| format!("T{} T{}", (at + 1) % count, (at + count - 1) % count);
    (0..count).map(|at| land(&format!("T{at}"), &borders(at), &more(at))).collect()
}

pub fn state(map: &Map, json: &Value) -> State {
    State::read(map, &Source::new("s.json", json.to_string())).unwrap()
}

/// Returns a state on red's turn in round 1. `holdings` lists territories with their owners and
/// armies, as in "A red 3, B blue 1". Players are seated in order of first mention.
pub fn position(map: &Map, holdings: &str) -> State {
    let (mut players, mut territories) = (Vec::new(), serde_json::Map::new());
    for holding in holdings.split(", ") {
        let [name, owner, armies] = holding.split(' ').collect::<Vec<_>>()[..] else { panic!() };
        if !players.contains(&owner) {
            players.push(owner);
        }
        let armies: u32 = armies.parse().unwrap();
        territories.insert(name.into(), json!({"owner": owner, "armies": armies}));
    }
    state(
        map,
        &json!({"round": 1, "players": players, "current": "red", "territories": territories}),
    )
}

/// Starts a game from `position(map, holdings)`, and deploys red's income on the first territory so
/// that red can attack.
pub fn ready(map: &Map, holdings: &str) -> Game {
    let builder = Game::builder(map).spoils(Spoils::Flat);
    let mut game = builder.start_from(&position(map, holdings)).unwrap();
    game.apply(0, Move::Deploy { territory: 0, armies: game.reserve() }).unwrap();
    assert_eq!(game.phase(), Phase::Attack);
    game
}

pub fn load(map: &Map, save: impl ToString) -> Result<Game, Error> {
    Game::load(map, &Source::new("save.json", save.to_string()))
}

/// Saves `game`, applies `edit` to the JSON, and loads the result.
pub fn edited(game: &Game, edit: impl FnOnce(&mut Value)) -> Result<Game, Error> {
    let mut save: Value = serde_json::from_str(&game.save()).unwrap();
    edit(&mut save);
    load(game.map(), save)
}
