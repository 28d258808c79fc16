//! The `.map` formats of Conquest and Domination.

use ordain::{Error, Random, Source};
use ordain_conquest::{Game, Map, Simulation};

use crate::maps::diagnostics;

const CONQUEST: &str = include_str!("../cases/vale-conquest.map");
const DOMINATION: &str = include_str!("../cases/vale-domination.map");

fn read(text: &str) -> Result<Map, Error> {
    Map::from_bytes("vale.map", text.as_bytes())
}

fn converted(map: &Map) -> Map {
    Map::read(&Source::new("other.xml", map.to_xml())).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn both_formats_give_the_map_that_they_list() {
    for (text, title, space) in [(CONQUEST, "vale", " "), (DOMINATION, "The Vale", "_")] {
        let map = read(text).unwrap();
        assert_eq!((map.title(), map.warnings().len()), (title, 0));
        let names = ["Old Farm", "Town", "Fort", "Côte & Crag"].map(|it| it.replace(' ', space));
        assert!(map.territories().eq(&names));
        let game = Game::builder(&map).deal(["a", "b"]).unwrap();
        let borders = [0, 1, 2, 3].map(|it| game.open_borders(it));
        assert_eq!(borders, [&[1][..], &[0, 2, 3], &[1, 3], &[1, 2]]);
        let xml: String = map.to_xml().split_whitespace().collect();
        for part in [
            "<name>Hills</name><bonus>3</bonus><components><territory>Fort</territory><territory>Côte",
            "<largex>110</largex><largey>20</largey>",
            "A.Mapper-oftheVale-->",
        ] {
            assert!(xml.contains(part), "{part} in {xml}");
        }
    }
}

#[test]
fn a_converted_map_draws_and_plays_the_same() {
    for text in [CONQUEST, DOMINATION] {
        let seen = |map: &Map| {
            let report = Simulation::new(map).players(2).games(20).run().unwrap();
            (map.draw(), report.page(), map.to_xml(), map.warnings().len())
        };
        let map = read(text).unwrap();
        assert_eq!(seen(&converted(&map)), seen(&map));
    }
}

#[test]
fn converted_xml_drops_the_encoding_that_it_no_longer_has() {
    let xml = b"<?xml version='1.0' encoding='ISO-8859-1'?>\n<map><territory><name>\xe9</name></territory></map>";
    let map = Map::from_bytes("m.xml", xml).unwrap();
    assert_eq!(map.to_xml(), "<map><territory><name>é</name></territory></map>");
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    for text in [CONQUEST, DOMINATION].map(|text| text.replace("\r\n", "\n")) {
        let clean = read(&text).unwrap().to_xml();
        for variant in [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \t\n\n  "),
            text.replace('\n', ",,,\n"),
            text.replace(',', " , ").replace("s=", "s = "),
            text.replace("[Territories]", "[ TERRITORIES ]")
                .replace("[borders]", "[Borders] ; all"),
            text.replace("\n3 2 4", "\n3\t2 ; the town\n3  4"),
            format!("\u{feff}{}\u{1a}", text.trim_end()),
        ] {
            let map = read(&variant).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!((map.to_xml(), map.warnings().len()), (clean.clone(), 0), "{variant:?}");
        }
        assert_eq!(Map::read(&Source::new("vale.xml", text)).unwrap().to_xml(), clean);
    }
    let plain =
        read("[continents]\nAll 1\n[countries]\n7 A 1\n3 B 1\n[borders]\n3 7\n7 3").unwrap();
    assert_eq!((plain.territory("B"), plain.warnings().len()), (Some(1), 0));
}

/// Each case replaces some text, and must give one finding, as `line:column severity code`.
#[track_caller]
fn check(text: &str, cases: &[(&str, &str, &str)]) {
    for (old, new, wanted) in cases {
        let found = diagnostics(read(&text.replace("\r\n", "\n").replacen(old, new, 1)));
        let briefs = found.iter().map(|it| {
            format!(
                "{}:{} {} {}",
                it.line().unwrap(),
                it.column().unwrap(),
                it.severity(),
                it.code()
            )
        });
        assert_eq!(briefs.collect::<Vec<_>>(), [*wanted], "{new}: {found:#?}");
    }
}

#[test]
fn mistakes_in_a_conquest_map_are_located() {
    check(
        CONQUEST,
        &[
            ("Lands,Town", "Lands,Twon", "11:26 error unknown-name"),
            ("Lands,Town", "Lands,town", "11:26 warning similar-name"),
            ("Lands,Town", "Lands,Town,Town", "11:31 warning redundant"),
            ("Lands,Town", "Lands,Town,Fort", "11:31 warning one-way"),
            ("80,Low Lands", "80,Low Lnads", "11:16 error unknown-name"),
            ("10,80", "ten,80", "11:10 error bad-number"),
            ("Hills=3", "Hills=3.5", "8:7 error bad-number"),
            ("Hills=3", "Hills", "8:1 error bad-map"),
            ("Hills=3", "Hills=3\nHills=4", "9:1 error duplicate-name"),
            ("Hills=3", "Hills=3\nSea=4", "9:1 error missing-tag"),
            ("[Map]", "[Mpa]", "1:1 warning unknown-tag"),
            ("[Map]", "Vale\n[Map]", "1:1 warning ignored"),
        ],
    );
    assert_eq!(read("").unwrap_err().code(), "bad-map");
    assert_eq!(read("[Map]\n[Continents]\nA=1").unwrap_err().code(), "missing-tag");
}

#[test]
fn mistakes_in_a_domination_map_are_located() {
    check(
        DOMINATION,
        &[
            ("\n1 2\n", "\n1 2 9\n", "22:5 error unknown-name"),
            ("\n1 2\n", "\n1 2 Fort\n", "22:5 error bad-number"),
            ("\n1 2\n", "\n1 2 3\n", "22:5 warning one-way"),
            ("Fort 2", "Fort 3", "18:8 error unknown-name"),
            ("Fort 2", "Fort 0", "18:8 error unknown-name"),
            ("Old_Farm", "Old Farm", "15:1 error bad-map"),
            ("Old_Farm", "Old\u{1}Farm", "15:3 error bad-value"),
            ("Low_Lands", "Low Lands", "11:1 error bad-map"),
        ],
    );
    let twice = diagnostics(read(&DOMINATION.replace("3 Fort", "2 Fort")));
    assert!(twice.iter().any(|it| (it.code(), it.line()) == ("duplicate-name", Some(18))));
}

#[test]
fn a_damaged_file_is_refused_at_a_place_or_converts() {
    let pieces =
        ["", "\n", ",", "=", " ", ";", "[", "]", "0", "-", "é", "<", "\u{1}", "\r", "\u{a0}"];
    let cases = std::env::var("ORDAIN_CASES").map_or(400, |cases| cases.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..cases {
        let mut random = Random::new(seed);
        let mut text = String::from([CONQUEST, DOMINATION][random.below(2)]);
        for _ in 0..=random.below(4) {
            let start = text.floor_char_boundary(random.below(text.len()));
            let end = text.ceil_char_boundary(start + random.below(6));
            text.replace_range(start..end, pieces[random.below(pieces.len())]);
        }
        if let Ok(map) = read(&text) {
            assert!(converted(&map).territories().eq(map.territories()), "{text:?}");
            accepted += 1;
        }
        assert!(diagnostics(read(&text)).iter().all(|it| it.line().is_some()), "{text:?}");
    }
    assert!(accepted > cases / 20, "{accepted}");
}
