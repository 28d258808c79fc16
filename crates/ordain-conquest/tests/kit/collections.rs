//! Blockers, multipliers and `<component>`.

use ordain_conquest::{Bot, Game, Map};

use crate::maps::{diagnostics, group, land, map, parse, position, ring};

/// Returns a group's XML. Each of the `parts` is a name and then any attributes.
fn collection(tag: &str, name: &str, parts: &[&str], more: &str) -> String {
    let part = |part: &&str| {
        let (name, attributes) = part.split_once(' ').unwrap_or((part, ""));
        format!("<component {attributes}>{name}</component>")
    };
    let parts: String = parts.iter().map(part).collect();
    format!("<{tag}><name>{name}</name><components>{parts}</components>{more}</{tag}>")
}

fn continent(name: &str, bonus: i32, parts: &[&str]) -> String {
    collection("continent", name, parts, &format!("<bonus>{bonus}</bonus>"))
}

fn on_ring(groups: &str) -> Map {
    let map = map(&(ring(6, |_| String::new()) + groups));
    assert!(map.warnings().is_empty(), "{:#?}", map.warnings());
    map
}

fn start(map: &Map, red: &str) -> Game {
    let red: String = red.split(' ').map(|name| format!("{name} red 1, ")).collect();
    Game::builder(map).start_from(&position(map, &(red + "T5 blue 1"))).unwrap()
}

fn bonus(map: &Map, red: &str) -> u32 {
    start(map, red).reserve() - 3
}

#[test]
fn a_blocker_cancels_the_bonus_and_is_not_required() {
    let sizes = "<smallwidth>600</smallwidth><smallheight>400</smallheight>\
                 <largewidth>800</largewidth><largeheight>600</largeheight>";
    let map = on_ring(&(continent("c", 5, &["T0", "T1", "T2 type='blocker'"]) + sizes));
    assert_eq!(["T0 T1", "T0 T1 T2", "T0 T2"].map(|red| bonus(&map, red)), [5, 0, 0]);
}

#[test]
fn a_blocked_continent_blocks_nothing_and_opens_no_border() {
    let inner = continent("inner", 1, &["T1", "T2 type='blocker'"]);
    let outer = continent("outer", 10, &["T0", "inner type='blocker'"]);
    let map =
        map(&(ring(6, |_| String::new()) + &inner + &outer + &land("Gate", "T0 T4?outer", "")));
    for (red, wanted, borders) in [("T0", 10, 2), ("T0 T1", 1, 1), ("T0 T1 T2", 10, 2)] {
        let game = start(&map, &format!("{red} Gate"));
        assert_eq!((game.reserve() - 3, game.open_borders(6).len()), (wanted, borders), "{red}");
    }
    let cycle = continent("c", 1, &["T0", "c type='blocker'"]);
    assert_eq!(parse(&(ring(3, |_| String::new()) + &cycle)).unwrap_err().code(), "cycle");
}

#[test]
fn multipliers_that_are_held_multiply_the_bonus() {
    let parts = ["T0", "T1 type='multiplier' factor='2'", "T2 type='multiplier' factor='0.29'"];
    let map = on_ring(&continent("c", 100, &parts));
    let found = ["T0", "T0 T1", "T0 T2", "T0 T1 T2", "T1 T2"].map(|red| bonus(&map, red));
    assert_eq!(found, [100, 200, 29, 58, 0]);
    assert_eq!(bonus(&on_ring(&continent("c", 5, &parts)), "T0 T2"), 1);
}

#[test]
fn what_cannot_work_is_reported() {
    for (part, wanted) in [
        ("T1 type='multiplier'", "ignored"),
        ("T1 factor='2'", "ignored"),
        ("T1 type='multiplier' factor='twice'", "bad-number"),
        ("T0 type='blocker'", "redundant"),
        ("T9 type='blocker'", "unknown-name"),
    ] {
        let found =
            diagnostics(parse(&(ring(3, |_| String::new()) + &continent("c", 1, &["T0", part]))));
        assert_eq!(found.iter().map(|it| it.code()).collect::<Vec<_>>(), [wanted], "{part}");
    }
}

#[test]
fn the_bot_guards_a_requirement_through_a_continent() {
    let garrison = |groups: &str| {
        let map = on_ring(groups);
        let start =
            position(&map, "T0 red 1, T3 red 5, T2 blue 1, T4 blue 1, T1 blue 50, T5 blue 50");
        let mut game = Game::builder(&map).start_from(&start).unwrap();
        Bot::competent(0).play_turn(&mut game).unwrap();
        game.armies()[0]
    };
    let homes = group("continent", "a", "T0", "") + &group("continent", "b", "T5", "");
    assert_eq!(garrison(&(homes.clone() + &group("requirement", "r", "a b", ""))), 3);
    assert_eq!(garrison(&group("requirement", "r", "T0 T5", "")), 3);
    assert_eq!(garrison(&homes), 1);
}

#[test]
fn the_bot_takes_no_blocker_of_its_requirement() {
    let map = on_ring(&collection("requirement", "r", &["T0", "T3", "T1 type='blocker'"], ""));
    let mut game =
        Game::builder(&map).start_from(&position(&map, "T0 red 30, T3 blue 90")).unwrap();
    Bot::competent(0).play_turn(&mut game).unwrap();
    assert_eq!([1, 5].map(|it| game.owner(it)), [None, Some(0)]);
}
