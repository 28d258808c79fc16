//! Tests the parsing of ship catalogues and of fleets.

use ordain::Source;
use ordain_fleet::Catalogue;

use crate::support::{HEADER, assert_starts, findings, game, listed, shown};

#[test]
fn every_bad_cell_is_reported() {
    let rows = "a,5,-1,0,1.5,f\n,1,x,,1,f\nA,1,1,1,1,fx\n";
    assert_starts(
        &findings(&format!("{HEADER}{rows}")),
        &[
            "bad-cell <5> column `class` expects a whole number from 1 to 4, but found `5`",
            "bad-cell <-1> column `ap` expects a whole number from 0 to 1,000,000,000",
            "bad-cell <0> column `lp` expects a whole number from 1",
            "bad-cell <1.5> column `manpower`",
            "bad-cell <> this ship has no name",
            "bad-cell <x> column `ap`",
            "bad-cell <> column `lp` expects a whole number from 1 to 1,000,000,000, but found an empty cell",
            "duplicate-key <A> two ships are named `A`",
            "unknown-action <fx>",
        ],
    );
}

#[test]
fn the_columns_must_be_there() {
    assert_starts(
        &findings("name,class,ap,lp\n"),
        &["bad-table <> the table has no column `manpower`, `abilities`"],
    );
    assert_starts(&findings(""), &["bad-table <> the table has no column `name`"]);
}

#[test]
fn a_name_that_cannot_be_written_is_a_warning() {
    let found = findings(&format!("{HEADER}\"a,b\",1,1,1,1,f\nAll,1,1,1,1,f\n"));
    assert_starts(&found, &["unusable-name <a,b>", "unusable-name <All>"]);
}

#[test]
fn a_spreadsheets_table_reads_the_same() {
    let text = "Ships\r\nName;Class;AP;LP;Manpower;Abilities\r\n\r\nÜber;2;1;5;3;mod,self,1,2,all,*,0.5,1|f\r\n";
    let ships = Catalogue::read(&Source::new("ships.csv", text)).unwrap();
    let ship = ships.ship("üBER").unwrap();
    assert_eq!((ship.name(), ship.class(), ship.lp(), ship.manpower()), ("Über", 2, 5, 3));
    assert_eq!(ships.describe("über").unwrap().len(), 2);
}

#[test]
fn a_fleet_may_repeat_types_and_leave_out_a_count_of_one() {
    let fleet = game().fleet(" 2 FIGHTER,bounty  hunter , 0 eagle, 3 fighter,").unwrap();
    assert_eq!(fleet.to_string(), "2 fighter, 1 bounty hunter, 0 eagle, 3 fighter");
    assert_eq!(listed(fleet.ships()), "5 fighter, 1 bounty hunter");
}

#[test]
fn every_mistake_in_a_fleet_is_marked() {
    let text = "3 fighters, 1,000 eagle,, -2 eagle, 99999999999999999999 eagle, 2eagle";
    let error = game().fleet(text).unwrap_err();
    assert_starts(
        &Vec::from_iter(error.diagnostics().iter().map(|it| shown(it, text))),
        &[
            "unknown-ship <fighters> there is no ship `fighters`; did you mean `fighter`?",
            "bad-fleet <1> expected a ship's name after `1`",
            "bad-fleet <> expected some ships here",
            "bad-fleet <-2> expected a whole number of ships",
            "limit <99999999999999999999>",
            "unknown-ship <2eagle>",
        ],
    );
    assert_eq!(game().fleet("").unwrap_err().code(), "bad-fleet");
}

#[test]
fn a_fleet_without_its_commas_is_told_so() {
    for text in ["2 fighter\n3 hulk", "2 fighter; hulk"] {
        let error = crate::support::ships(&[]).fleet(text).unwrap_err();
        assert_eq!(error.diagnostics()[0].message(), "expected commas between these ships");
    }
}

#[test]
fn comments_are_left_out_and_thousands_are_not_rounded() {
    let read = |rows: &str| {
        let text = format!("name,class,ap,lp,manpower,abilities,# notes\n# Light\n{rows}");
        ordain_fleet::Catalogue::read(&ordain::Source::new("ships.csv", text))
    };
    let catalogue = read("scout,1,1,1,1,f,too cheap?\n#raider,1,1,1,1,f").unwrap();
    let codes: Vec<_> = catalogue.warnings().iter().map(|warning| warning.code()).collect();
    assert_eq!((catalogue.ships().len(), codes), (2, vec!["doubtful-comment"]));
    assert_eq!(read("titan,1,1,12.000,1,f").unwrap_err().code(), "ambiguous-number");
}
