//! The command reads workbooks.

use crate::sandbox::{Sandbox, json_lines};

pub fn book(name: &str) -> Vec<u8> {
    std::fs::read(format!("../ordain/tests/fixtures/workbooks/{name}")).unwrap()
}

/// Returns a game whose `Good.xlsx` is the given fixture.
pub fn goods(fixture: &str) -> Sandbox {
    let rules =
        "kind Good { name: key; basePrice: number; rare: bool; sizes: [number]; motto: text }";
    Sandbox::game(rules).with("g/data/Good.xlsx", book(fixture))
}

#[test]
fn an_error_names_its_cell_in_text_and_in_json() {
    let game = goods("holes.xlsx");
    game.run("check g").exits(1).notes("Good.xlsx:Good!B2").notes("the error `#DIV/0!`");
    let output = game.command("check g --json").output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    let lines = json_lines(str::from_utf8(&printed).unwrap());
    assert!(lines.iter().any(|line| line.to_string().contains(r#""cell":"Good!B2""#)), "{lines:?}");
}

#[test]
fn a_catalogue_is_the_sheet_of_ships_or_a_list_of_objects() {
    let json =
        r#"[{"name": "sloop", "class": 1, "ap": 2, "lp": 3, "manpower": 4, "abilities": "f"}]"#;
    let files = Sandbox::empty()
        .with("a.csv", "name,class,ap,lp,manpower,abilities\nsloop,1,2,3,4,f")
        .with("a.json", json)
        .with("a.xlsx", book("fleet.xlsx"))
        .with("b.ods", book("world.ods"));
    for file in ["a.json", "a.xlsx"] {
        assert_eq!(files.out(&format!("fleet describe {file}")), files.out("fleet describe a.csv"));
    }
    files.run("fleet check a.xlsx").exits(0).notes("sheet `Costs` is not read");
    files.run("fleet check b.ods").exits(1).notes("name that sheet `ships`");
}
