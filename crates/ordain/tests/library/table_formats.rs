//! Tables in TSV, JSON and workbooks. `fixtures/workbooks/make.py` lists the cells of the last.

use ordain::{Diagnostic, Error, Rules, RulesBuilder, World};

use crate::support::{fails, shows};

const RULES: &str = "
enum Season { dry, wet }
content Tech { cost: int = 5; needs: set Tech }
kind Good {
  name: key; basePrice: number = 1; rare: bool; sizes: [number]; motto: text
  rivals: [Good]; stock: int by Season
}";

fn game(tables: &[(&str, &[u8])]) -> RulesBuilder {
    let tables = tables.iter().map(|&(name, bytes)| (format!("data/{name}"), bytes));
    Rules::builder().files(tables.chain([("a.ord".into(), RULES.as_bytes())]))
}

/// Writes the paths in a message as this system does.
fn native(message: &str) -> String {
    message.replace('/', std::path::MAIN_SEPARATOR_STR)
}

fn started(game: RulesBuilder) -> World {
    World::new(&game.build().unwrap(), 0).unwrap()
}

/// Returns the place and the code of each error and warning.
fn findings(built: Result<Rules, Error>) -> Vec<String> {
    let describe = |found: &Diagnostic| {
        let place = found.line().zip(found.column()).map(|(line, at)| format!("{line}:{at}"));
        format!("{} {}", found.cell().or(place).unwrap_or_default(), found.code())
    };
    built.as_ref().map_or_else(Error::diagnostics, Rules::warnings).iter().map(describe).collect()
}

#[test]
fn json_and_tsv_give_the_world_that_csv_gives() {
    let csv = "name,basePrice,rare,sizes,motto,rivals,stock.wet\n\
        1066,1.234,yes,1.125; 5,\"é, \"\"a\"\"\",salt; none,3\nsalt,,,,,1066,\n";
    let tsv = "Prices\nName\tBase price\trare\tsizes\tmotto\trivals\tStock (wet)\t# notes\n\
        1066\t1.2340\tyes\t1.125; 5\té, \"a\"\tsalt; none\t3\tcheck\n# Spices\nsalt\t\t\t\t\t1066\n";
    let json = r##"["# Prices",
        {"Name": 1066, "base_price": 1.234, "rare": true, "sizes": [
            1.125,
            5
         ], "motto": "\u00e9, \"a\"", "rivals": ["salt", null], "stock": {"wet": 3},
         "_notes": {"seen": [[1]]}},
        {"Name": "# Spices", "rare": null}, {"Name": null},
        {"rivals": [1066], "name": "salt", "base_price": "", "sizes": [], "stock": null}]"##;
    let wanted = started(game(&[("Good.csv", csv.as_bytes())])).hash();
    for (name, text) in [("good.TSV", tsv), ("Good.json", json)] {
        let world = started(game(&[(name, text.as_bytes())]));
        assert_eq!((world.hash(), world.rules().warnings().len()), (wanted, 0), "{name}");
    }
    let one_column = started(game(&[("Good.tsv", b"name\nsalt, fine")]));
    shows(&one_column, "find(Good).name", "salt, fine");
}

#[test]
fn json_names_items() {
    let json = br#"[{"name": "Fire", "cost": 10}, {"name": "Wheel", "needs": ["Fire"]}]"#;
    shows(&started(game(&[("Tech.json", json)])), r#"sum(Tech["Wheel"].needs, cost)"#, "10");
}

#[test]
fn a_mistake_in_json_is_shown_where_it_is_written() {
    for (json, wanted) in [
        (r#"[{"name": "a"},]"#, "1:16 bad-json"),
        ("// prices\n[]", "1:1 bad-json"),
        (r#"{"Good": []}"#, "1:1 bad-table"),
        (r#"[["a", 1]]"#, "1:2 bad-table"),
        (r#"[{"nmae": "a"}]"#, "1:3 unknown-column"),
        (r#"[{"": "a"}]"#, "1:3 unknown-column"),
        (r#"[{"name": "a", "name": "b"}]"#, "1:16 bad-table"),
        (r#"[{"basePrice": "25%"}]"#, "1:17 bad-cell"),
        (r#"[{"basePrice": "\u00e9"}]"#, "1:16 bad-cell"),
        (r#"[{"basePrice": 1e999}]"#, "1:16 bad-cell"),
        (r#"[{"basePrice": [1]}]"#, "1:16 bad-cell"),
        (r#"[{"sizes": [1, true]}]"#, "1:16 bad-cell"),
        (r#"[{"sizes": [1, [2]]}]"#, "1:16 bad-cell"),
        (r#"[{"stock": {"wet": 1.500}}]"#, "1:20 rounded-cell"),
        (r##"[{"name": "# a", "rare": true}]"##, "1:12 doubtful-comment"),
    ] {
        assert_eq!(findings(game(&[("Good.json", json.as_bytes())]).build()), [wanted], "{json}");
    }
    assert_eq!(findings(game(&[("notes.json", b"{}")]).build()), [" unread-file"]);
}

#[test]
fn two_files_for_one_kind_are_both_named() {
    let built = game(&[("Good.csv", b"name\na"), ("good.json", b"[]")]).build();
    fails(built, "bad-table", &native("`data/Good.csv`, so it cannot have `data/good.json` too"));
}

#[cfg(feature = "workbooks")]
mod workbooks {
    use ordain::{Limits, Mod};

    use super::*;
    use crate::support::{Dice, eval};

    const FORMATS: [&str; 3] = ["xlsx", "xls", "ods"];

    fn book(name: &str) -> Vec<u8> {
        std::fs::read(format!("tests/fixtures/workbooks/{name}")).unwrap()
    }

    /// Returns a game that has a fixture under the name `stem`.
    fn with_book(stem: &str, fixture: &str, format: &str) -> RulesBuilder {
        game(&[(&format!("{stem}.{format}"), &book(&format!("{fixture}.{format}")))])
    }

    #[test]
    fn each_sheet_fills_its_kind_with_stored_numbers_and_shown_text() {
        for format in FORMATS {
            let world = started(with_book("world", "world", format));
            for (formula, wanted) in [
                ("map(Good, name)", r#"["grain", "1066", "007"]"#),
                ("map(Good, basePrice)", "[1.234, 2.468, 1234.5]"),
                ("map(Good, rare)", "[false, true, false]"),
                ("map(Good, sum(sizes))", "[3, 2.125, 0]"),
                ("map(Good, motto)", r#"["Bread, \"and\"\nsalt", "2024-03-01", "25%"]"#),
                (r#"sum(Tech["Wheel"].needs, cost)"#, "10"),
            ] {
                assert_eq!(eval(&world, formula), eval(&world, wanted), "{format}");
            }
            let warnings: Vec<_> = world.rules().warnings().iter().map(|it| it.message()).collect();
            assert_eq!(warnings, ["sheet `Old prices` is not read, as no kind has its name"]);
        }
    }

    #[test]
    fn a_percentage_a_date_or_doubtful_text_is_no_number() {
        for format in FORMATS {
            let built = || with_book("Good", "mistakes", format).build();
            let wanted = ["C2 bad-cell", "C3 bad-cell", "C4 bad-cell", "C6 ambiguous-number"];
            assert_eq!(findings(built()), wanted.map(|it| format!("'Sheet 1'!{it}")), "{format}");
            let shown = built().unwrap_err().to_string();
            assert!(
                shown.contains(&native(&format!("--> data/Good.{format}:'Sheet 1'!C3\n"))),
                "{shown}"
            );
            assert!(shown.contains("write `7.5` if") && shown.contains("`2024-03-01`"), "{shown}");
        }
    }

    #[test]
    fn a_cell_that_only_looks_filled_is_an_error_even_among_texts() {
        for format in FORMATS {
            let wanted = [2, 4, 5, 6, 9].map(|row| format!("Good!B{row} bad-cell"));
            assert_eq!(findings(with_book("any", "holes", format).build()), wanted, "{format}");
        }
    }

    #[test]
    fn a_number_that_is_shown_with_a_comma_is_no_list_of_links() {
        let found = findings(with_book("Good", "grouped", "xlsx").build());
        assert!(found[0].starts_with("Good!B4 "), "{found:?}");
    }

    #[test]
    fn a_mod_patches_with_a_workbook() {
        let manifest = b"name = \"dear\"\nversion = \"1.0.0\"".to_vec();
        let files = [("ordain.toml", manifest), ("data/Good.xlsx", book("patch.xlsx"))];
        let world = started(with_book("world", "world", "ods").with_mod(Mod::files("dear", files)));
        assert_eq!(eval(&world, "map(Good, basePrice)"), eval(&world, "[1.234, 9, 1234.5, 3]"));
    }

    #[test]
    fn a_table_has_one_kind_and_a_kind_one_table() {
        let built = game(&[("Good.csv", b"name\na"), ("world.xls", &book("world.xls"))]).build();
        assert!(built.unwrap_err().to_string().contains(&native(
            "in `data/Good.csv`, so it cannot have sheet `Good` of `data/world.xls` too"
        )));
        fails(with_book("Tech", "holes", "ods").build(), "bad-table", "only sheet for `Good`");
    }

    #[test]
    fn the_content_of_a_workbook_decides_its_format() {
        let world = started(game(&[("Good.xls", &book("patch.xlsx"))]));
        shows(&world, "sum(Good, basePrice)", "12");
        fails(game(&[("Good.xls", b"<html>")]).build(), "bad-table", "name of a workbook");
    }

    #[test]
    fn a_small_workbook_that_unpacks_past_the_memory_limit_is_refused() {
        let strict = with_book("Good", "large", "xlsx").limits(Limits::defaults().memory(1 << 20));
        fails(strict.build(), "limit", "unpacks past the limit of 1048576 bytes");
        fails(with_book("Good", "large", "ods").build(), "limit", "unpacks past");
    }

    #[test]
    fn a_damaged_workbook_loads_or_is_an_error_that_names_it() {
        let mut dice = Dice::new(1);
        for format in FORMATS {
            let (name, whole) = (format!("world.{format}"), book(&format!("world.{format}")));
            for _ in 0..40 {
                let mut bytes = whole.clone();
                bytes[dice.below(whole.len())] = dice.below(256) as u8;
                if let Err(error) = ordain::files::decode_tables(&name, &bytes) {
                    assert_eq!(error.diagnostics()[0].file(), Some(name.as_str()));
                }
            }
        }
    }
}
