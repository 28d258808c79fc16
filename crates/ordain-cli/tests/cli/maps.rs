//! Tests of the maps of `run --report`. What they show is tested in browsers, in `ordain-report`.

use serde_json::Value;

use crate::sandbox::Sandbox;

const PLAIN: &str = "
    enum Soil { sand, clay }
    kind Folk { name: key }
    kind Camp { folk: parent Folk; plot: Plot }
    kind Plot { col: int; row: int; key(col, row); crop: number; soil: Soil; camp: Camp; near: set Plot }
    kind Wolf { x: int; y: int; hunger: int }
    setup { every 0..3 as i { every 0..1 as j { spawn Plot { col = i; row = j } } }; spawn Wolf {} }
    rule grow { Plot { crop += col } }";

/// Runs a game with a report, and returns the data of each of its maps.
fn maps(game: &Sandbox, options: &str) -> Vec<Value> {
    game.out(&format!("run g --report r.html {options}"));
    let page = game.read("r.html");
    let scripts = page.split(r#"<script type="application/json">"#).skip(1);
    scripts
        .map(|rest| serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap())
        .collect()
}

fn layers(map: &Value) -> String {
    let names = map["layers"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
    names.collect::<Vec<_>>().join(", ")
}

fn times(map: &Value) -> Vec<u64> {
    map["frames"].as_array().unwrap().iter().map(|it| it["time"].as_u64().unwrap()).collect()
}

#[test]
fn a_grid_gets_a_map_of_its_fields_and_of_what_stands_on_it() {
    let game = Sandbox::game(PLAIN);
    let found = maps(&game, "--ticks 3 --colour-by 'crop * 2'");
    assert_eq!(found.len(), 1);
    assert_eq!(layers(&found[0]), "crop * 2, soil, crop, camp, camp.folk, Camp, Wolf");
    assert_eq!(times(&found[0]), [0, 1, 2, 3]);
    assert_eq!(found[0]["layers"][0]["spread"]["high"], 18.0);
    assert_eq!(
        game.out("run g --hash --report r.html --colour-by 'random(0, 1)'"),
        game.out("run g --hash")
    );
}

#[test]
fn a_kind_that_moves_has_its_own_map_only_if_a_formula_is_for_it() {
    let found = maps(&Sandbox::game(PLAIN), "--colour-by 'hunger + 1'");
    assert_eq!((found.len(), layers(&found[1]).as_str()), (2, "hunger + 1, hunger"));
}

#[test]
fn tiles_are_hexes_if_the_rules_use_them_or_the_user_says_so() {
    let shape = |more: &str, options| {
        let size = &maps(&Sandbox::game(&format!("{PLAIN}\n{more}")), options)[0]["size"];
        format!("{:.2}", size[0].as_f64().unwrap() / size[1].as_f64().unwrap())
    };
    let far = "fn far(p: Plot) = distance(loc(0, 0), loc(p.col, p.row))";
    assert_eq!([shape("", ""), shape(far, "--tiles square")], ["2.00", "2.00"]);
    assert_eq!([shape(far, ""), shape("", "--tiles hex")], ["1.50", "1.50"]);
    assert_eq!(shape("", "--tiles hex-rows"), "2.23");
}

#[test]
fn a_long_run_keeps_even_frames_and_its_last() {
    let found = maps(&Sandbox::game(PLAIN), "--ticks 1203");
    assert_eq!(times(&found[0]), Vec::from_iter((0..1203).step_by(4).chain([1203])));
}

#[test]
fn values_that_fault_are_left_out_with_one_warning_and_no_frame_is_lost() {
    let (game, options) = (Sandbox::game(PLAIN), "--ticks 2 --colour-by '1 / crop'");
    assert_eq!(times(&maps(&game, options)[0]), [0, 1, 2]);
    let warning = "in a map's formula: 12 values left out, first in tick 0";
    game.run(&format!("run g --report r.html {options} --strict")).exits(1).notes(warning);
    assert!(game.read("r.html").contains(warning));
}

#[test]
fn a_formula_that_colours_nothing_is_an_error_before_any_tick() {
    for (rules, formula, message) in [
        (PLAIN, "corp", "did you mean `crop`?"),
        (PLAIN, "near", "cannot colour a map by a list"),
        ("kind N { x: int }", "x", "no kind has places on a grid"),
    ] {
        let game = Sandbox::game(rules);
        game.run(&format!("run g --report r.html --colour-by {formula}")).exits(1).notes(message);
        assert!(!game.path("r.html").exists());
    }
    Sandbox::game(PLAIN).run("run g --colour-by crop").exits(2).notes("not provided:\n  --report");
}

#[test]
fn a_map_that_is_too_wide_to_draw_says_so() {
    let game = Sandbox::game(
        "kind Star { x: int; y: int }\nsetup { spawn Star {}; spawn Star { x = 1e15 } }",
    );
    assert!(maps(&game, "--strict").is_empty());
    assert!(game.read("r.html").contains("the map of `Star` is left out"));
    game.run("run g --report r.html --colour-by x").exits(0).notes("warning[limit]");
}
