//! Maps that are broken, huge or meant to do harm.

use ordain::{Random, Rules, Source};
use ordain_conquest::{Game, Map, Simulation};
use serde_json::json;

use crate::maps::{group, land, map, parse, position, ring, state};

#[track_caller]
fn refused(text: &str, code: &str) {
    let error = Map::read(&Source::new("m.xml", text)).unwrap_err();
    assert_eq!(error.code(), code, "{error}");
    assert!(error.diagnostics()[0].line().is_some(), "{error}");
}

#[test]
fn malformed_xml_is_a_placed_error() {
    for text in [
        "",
        "{}",
        "<map>",
        "<map><a></map>",
        "<map>A & B</map>",
        "<map/><map/>",
        "<svg/>",
        "<map a=1/>",
        "<map>\0</map>",
    ] {
        refused(text, "bad-xml");
    }
    refused("<map/>", "missing-tag");
}

#[test]
fn only_short_plain_entities_are_expanded() {
    let file = |entities: &str, name: &str| {
        format!("<!DOCTYPE map [{entities}]><map>{}</map>", land(name, "", ""))
    };
    refused(&file("<!ENTITY a 'ha'><!ENTITY b '&a;&a;'>", "&b;"), "entity");
    refused(&file("<!ENTITY a SYSTEM 'Cargo.toml'>", "&a;"), "entity");
    refused(
        &file(&format!("<!ENTITY a '{}'>", "x".repeat(50_000)), &"&a;".repeat(50_000)),
        "entity",
    );
    let plain = file("<!ENTITY a 'S&#227;o'>", "&a; Paulo");
    assert_eq!(Map::read(&Source::new("m.xml", plain)).unwrap().name(0), Some("São Paulo"));
}

#[test]
fn attributes_and_namespaces_are_limited() {
    for (name, most) in [("a", 64), ("xmlns:a", 16)] {
        let body = |count| {
            let attributes: String = (0..count).map(|at| format!(" {name}{at}='x'")).collect();
            format!("<title{attributes}/>{}", land("A", "", ""))
        };
        map(&body(most));
        refused(&format!("<map>{}</map>", body(most + 1)), "limit");
    }
}

#[test]
fn names_formulas_entities_and_files_are_limited() {
    let name = |length| format!("<map>{}</map>", land(&"é".repeat(length), "", ""));
    let formula = |bytes: usize| {
        let condition = "<condition><id>A</id><variable>A</variable></condition>";
        let formula = format!("<formula>not{}COND_A</formula>{condition}", " ".repeat(bytes - 9));
        let transform = format!(
            "<transform><type>T</type><amount>1</amount><conditions>{formula}</conditions></transform>"
        );
        format!("<map>{}</map>", land("A", "", &transform))
    };
    let entities = |count| {
        let all: String = (0..count).map(|at| format!("<!ENTITY e{at} 'x'>")).collect();
        format!("<!DOCTYPE map [{all}]>{}", name(1))
    };
    let limits: [(&dyn Fn(usize) -> String, _, _); 3] =
        [(&name, 200, "limit"), (&formula, 20_000, "limit"), (&entities, 64, "entity")];
    for (text, most, code) in limits {
        Map::read(&Source::new("m.xml", text(most))).unwrap();
        refused(&text(most + 1), code);
    }
    let file = |bytes| name(1) + &" ".repeat(bytes - name(1).len());
    Map::from_bytes("m.xml", file(32 << 20).as_bytes()).unwrap();
    assert_eq!(
        Map::from_bytes("m.xml", file((32 << 20) + 1).as_bytes()).unwrap_err().code(),
        "limit"
    );
}

#[test]
fn what_an_editor_did_to_a_map_is_named() {
    let pasted = parse("<positions max=“2”/>").unwrap_err();
    assert!(pasted.to_string().contains("word processor"), "{pasted}");
    let resaved =
        format!("<?xml version='1.0' encoding='ISO-8859-1'?><map>{}</map>", land("São", "", ""));
    let map = Map::from_bytes("m.xml", resaved.as_bytes()).unwrap();
    assert_eq!(map.name(0), Some("São"));
}

#[test]
fn absurd_numbers_are_errors() {
    for number in ["NaN", "inf", "1e999", "-1e30", "99999999999999999999999", "0x10", "1000001"] {
        for tags in [
            "<neutral>#</neutral>",
            "<bonus>#</bonus>",
            "<coordinates><smallx>#</smallx><smally>1</smally></coordinates>",
            "<transform><type>T</type><amount>#</amount></transform>",
        ] {
            refused(
                &format!("<map>{}</map>", land("A", "", &tags.replace('#', number))),
                "bad-number",
            );
        }
    }
    let tier =
        "<reinforcement><lower>1</lower><upper>9</upper><divisor>0</divisor></reinforcement>";
    refused(
        &format!("<map><reinforcements>{tier}</reinforcements>{}</map>", land("A", "", "")),
        "bad-number",
    );
    map(&land("A", "", "<neutral>1000000</neutral><bonus>-1000000</bonus>"));
}

#[test]
fn runaway_growth_stops_at_a_billion_armies_and_games_still_end() {
    let growth = "<transform><type>T</type><amount>1000000</amount><perc>1</perc></transform>";
    let map = map(&(ring(6, |_| String::new()) + &growth.repeat(200)));
    let start = position(&map, "T0 red 1, T1 blue 1").begin_turn(0).unwrap();
    assert_eq!(start.state.armies(), [1_000_000_000; 6]);
    assert_eq!(Simulation::new(&map).games(3).round_limit(20).run().unwrap().games, 3);
}

#[test]
fn nesting_works_up_to_its_limit() {
    let continents = |depth: usize| {
        let level = |at: usize| group("continent", &format!("c{at}"), &format!("c{}", at - 1), "");
        let nested: String = (2..=depth).map(level).collect();
        land("A", &format!("B?c{depth}"), "")
            + &land("B", "A", "")
            + &group("continent", "c1", "A", "")
            + &nested
    };
    let start = position(&map(&continents(32)), "A red 1, B blue 1").begin_turn(0).unwrap();
    assert_eq!(start.attacks[0].1, ["B"]);
    assert_eq!(parse(&continents(33)).unwrap_err().code(), "limit");

    let brackets = |depth: usize| {
        let formula =
            "COND_A or COND_A xor COND_A and (".repeat(depth) + "COND_A" + &")".repeat(depth);
        let condition =
            "<condition><id>A</id><variable>A</variable><ownership>S</ownership></condition>";
        land(
            "A",
            "",
            &format!(
                "<transform><type>T</type><amount>7</amount>\
             <conditions><formula>{formula}</formula>{condition}</conditions></transform>"
            ),
        )
    };
    assert_eq!(position(&map(&brackets(32)), "A red 1").begin_turn(0).unwrap().state.armies(), [7]);
    assert_eq!(parse(&brackets(33)).unwrap_err().code(), "limit");
    map(&(land("A", "", "") + &"<a>".repeat(100_000) + &"</a>".repeat(100_000)));
}

#[test]
fn names_stay_text_in_the_rules_the_picture_and_the_page() {
    let names = [
        "\"} rule x { \\",
        "{armies} {{",
        "</text><script>alert(1)</script>",
        "a\nb\u{202e}\u{9b}",
        "a\\nb\\u{202e}\\u{9b}",
        "# it's ]]> &amp;",
        "none",
        "Москва",
    ];
    let xml = |name: &str| name.chars().map(|c| format!("&#{};", u32::from(c))).collect::<String>();
    let territory = |at: usize| {
        let [name, next, key] = [0, 1, 2].map(|step| xml(names[(at + step) % names.len()]));
        let transform = format!(
            "<transform><type>T</type><amount>{}</amount><conditions><condition><id>{key}</id>\
             <ownership>P</ownership></condition></conditions></transform>",
            10 + at
        );
        land(&name, &format!("{next}?{key}"), &transform)
            + &group("continent", &format!("{name}!"), &name, "<bonus>1</bonus>")
    };
    let map = map(&format!(
        "<title>{}</title>{}",
        xml(&names.concat()),
        (0..8).map(territory).collect::<String>()
    ));
    assert!(Rules::compile(map.rules()).unwrap().warnings().is_empty());

    let all =
        serde_json::Map::from_iter(names.map(|name| (name.into(), json!({"owner": names[2]}))));
    let state = state(
        &map,
        &json!({"round": 1, "players": names, "current": names[2], "territories": all}),
    );
    let start = state.begin_turn(0).unwrap();
    assert_eq!(start.state.armies(), [10, 11, 12, 13, 14, 15, 16, 17]);
    assert_eq!(start.attacks[0], (names[0].into(), vec![names[1].into()]));

    let page = Simulation::new(&map).games(30).round_limit(5).run().unwrap().page();
    for svg in [map.draw(), state.draw()] {
        let document = roxmltree::Document::parse(&svg).unwrap();
        assert!(document.descendants().all(|node| !node.has_tag_name("script")));
        assert!(document.descendants().any(|node| node.text() == Some("{armies} {{")));
    }
    assert!(!page.contains("<script>alert") && page.contains("&lt;script&gt;alert"));
    for text in [map.rules(), &map.draw(), &page] {
        assert!(!text.contains(['\u{202e}', '\u{9b}']));
    }
}

/// Randomly deletes, duplicates or swaps lines and tokens of a map that uses the whole format.
#[test]
fn a_slip_anywhere_gives_placed_errors_or_a_map_that_plays() {
    let text = include_str!("../../../../examples/conquest/isles.xml");
    let (mut random, mut played) = (Random::new(0), 0);
    for case in 0..400 {
        let marks: &[char] = if case % 2 == 0 { &['\n'] } else { &['>', '<'] };
        let mut pieces: Vec<_> = text.split_inclusive(marks).collect();
        let [a, b] = [0; 2].map(|_| random.below(pieces.len()));
        match case % 3 {
            0 => pieces[a] = "",
            1 => pieces.insert(a, pieces[b]),
            _ => pieces.swap(a, b),
        }
        match Map::read(&Source::new("m.xml", pieces.concat())) {
            Err(error) => {
                let is_placed =
                    |it: &ordain::Diagnostic| it.file() == Some("m.xml") && it.line().is_some();
                assert!(error.diagnostics().iter().all(is_placed), "{error}");
            }
            Ok(map) => {
                Game::builder(&map).deal(["a", "b"]).unwrap().state().draw();
                Simulation::new(&map).games(2).threads(1).run().unwrap();
                played += 1;
            }
        }
    }
    assert!(played > 40, "{played}");
}

#[test]
fn a_stray_character_is_shown_whole() {
    let error = Map::read(&Source::new("m.xml", "<map a=“1”/>")).unwrap_err();
    assert!(error.diagnostics()[0].message().ends_with("not '“'"), "{error}");
}
