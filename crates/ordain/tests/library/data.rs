//! Loading the initial entities from CSV tables.

use ordain::{Error, Limits, Rules, Source, World, table};

use crate::support::*;

const GAME: &str = r#"
    enum Good { grain, iron }
    kind Nation { name: key; literacy: decimal(1) = 50 in 0..100; motto: text = "peace"; ally: Nation }
    kind Town { nation: parent Nation; port: bool = true; twin: Town }
    kind Stock { nation: Nation; good: Good; key(nation, good) }
    kind Office { above: parent Office? }
"#;

const NATIONS: (&str, &str) = ("Nation", "name\nPeru\nChile");

fn build(tables: &[(&str, &str)]) -> Result<Rules, Error> {
    let builder = Rules::builder().source("a.ord", GAME);
    tables.iter().fold(builder, |builder, &(kind, csv)| builder.data(kind, csv)).build()
}

#[track_caller]
fn loads(tables: &[(&str, &str)], formula: &str, expected: &str) {
    shows(&World::new(&build(tables).unwrap(), 0).unwrap(), formula, expected);
}

#[track_caller]
fn refused(tables: &[(&str, &str)], expected: &[&str], words: &str) {
    let error = build(tables).unwrap_err();
    let mut found = places(error.diagnostics());
    found.retain(|place| !place.starts_with("a.ord"));
    assert!(found == expected && error.to_string().contains(words), "{found:?}\n{error}");
}

#[test]
fn missing_columns_and_empty_cells_take_defaults() {
    let nations = [("Nation", "name,literacy,motto,ally\nNA,,,None\nNone,12.25,',")];
    loads(&nations, "map(Nation, \"{literacy}/{motto}/{ally}\")", "50/peace/None, 12.3//none");
    loads(
        &[NATIONS, ("Town", "nation\nChile\nPeru")],
        "map(Town, \"{id} {port}\")",
        "2 true, 1 true",
    );
}

#[test]
fn a_spreadsheet_reads_like_a_clean_table() {
    let nations = "\u{feff}Nations of 1836;\r\n\r\n Name ;LITERACY\r\nPeru; 12,5\r\n;\r\n";
    let (towns, stocks) = ("nation\tport\nPeru\tFAUX", "Nation|Good\nPeru|IRON");
    let tables = [("Nation", nations), ("Town", towns), ("Stock", stocks)];
    loads(&tables, "map(Nation, literacy)", "12.5");
    loads(&tables, "map(Town, port)", "false");
    loads(&tables, "map(Stock, good)", "iron");
}

#[test]
fn rows_without_an_id_follow_the_highest() {
    let towns = ("Town", "id,nation,twin\n,Peru,9\n9,Peru,4\n4,Peru,10");
    loads(&[NATIONS, towns], "map(Town, \"{id}>{twin}\")", "4>10, 9>4, 10>9");
}

#[test]
fn mistakes_are_located() {
    refused(&[("Natoin", "name\nPeru")], &["Natoin.csv unknown-kind"], "did you mean `Nation`?");
    refused(&[NATIONS, NATIONS], &["Nation.csv bad-table"], "already has a table");
    refused(
        &[("Nation", "name,litracy\nPeru,1")],
        &["Nation.csv:1:6 unknown-column"],
        "`literacy`",
    );
    refused(
        &[("Nation", "name\nPeru\nChile\nPeru")],
        &["Nation.csv:4:1 duplicate-key"],
        "on line 2",
    );
    refused(&[NATIONS, ("Town", "nation\nChili")], &["Town.csv:2:1 unknown-key"], "`Chile`?");
    refused(&[NATIONS, ("Town", "nation,twin\nPeru,2")], &["Town.csv:2:6 unknown-key"], "id `2`");
    refused(&[("Town", "port\nno")], &["Town.csv:2:1 missing-parent"], "`nation`");
    refused(&[("Office", "id,above\n1,2\n2,1")], &["Office.csv:2:3 cycle"], "`above`");
    refused(&[("Office", "id\n1\n1")], &["Office.csv:3:1 duplicate-key"], "the id 1");
    refused(
        &[("Office", "id\n0\n2.5")],
        &["Office.csv:2:1 bad-cell", "Office.csv:3:1 bad-cell"],
        "",
    );
    refused(&[("Office", "id,above\n4000000000,\n,1")], &["Office.csv limit"], "ids");
}

#[test]
fn one_mistake_neither_hides_nor_invents_another() {
    let towns = ("Town", "nation,port\nChili,no\n,no\nPeru,maybe");
    let expected =
        ["Town.csv:2:1 unknown-key", "Town.csv:3:1 missing-parent", "Town.csv:4:6 bad-cell"];
    refused(&[NATIONS, towns], &expected, "");
    let stocks = ("Stock", "nation,good\nPeru,grain\nPeru,irn");
    refused(&[NATIONS, stocks], &["Stock.csv:3:6 bad-cell"], "did you mean `iron`?");
}

#[test]
fn a_mistake_in_every_row_is_shown_twenty_times() {
    let error =
        build(&[NATIONS, ("Town", &format!("nation\n{}", "Mars\n".repeat(500)))]).unwrap_err();
    assert_eq!(error.diagnostics().iter().filter(|found| found.is_error()).count(), 20);
    assert!(error.to_string().contains("480 more"), "{error}");
}

#[test]
fn clamped_cells_and_unknown_keys_in_rules_are_warnings() -> Result<(), Error> {
    let rules = Rules::builder()
        .source("a.ord", "kind A { name: key; n: int in 0..9 }\nrule r { A[\"Pero\"].n += 1 }")
        .data("A", "name,n\nPeru,12")
        .build()?;
    assert_eq!(places(rules.warnings()), ["A.csv:2:6 out-of-range", "a.ord:2:12 unknown-key"]);
    assert_eq!(rules.warnings()[1].hints()[0], "did you mean `Peru`?");
    shows(&World::new(&rules, 0)?, "map(A, n)", "9");
    Ok(())
}

#[test]
fn rows_and_their_texts_count_toward_the_memory_limit() {
    let build = |default: usize, rows: usize| {
        let text = format!("kind A {{ n: int; t: text = \"{}\" }}", "x".repeat(default));
        let builder =
            Rules::builder().source("a.ord", text).limits(Limits::defaults().memory(10_000));
        builder.data("A", format!("n,t\n{}", "1,\n".repeat(rows))).build()
    };
    build(10, 100).unwrap();
    fails(build(10, 1000), "limit", "memory");
    fails(build(1000, 100), "limit", "memory");
}

#[test]
fn a_host_can_keep_tables_of_its_own() -> std::io::Result<()> {
    let mut writer = table::Writer::new(Vec::new(), &["hero", "level"])?;
    writer.text("=Roland")?;
    writer.number(1.5)?;
    let source = Source::decode("heroes.csv", &writer.finish()?).unwrap();
    assert_eq!(source.text(), "hero,level\n'=Roland,1.5\n");
    let heroes = table::Table::read(&source, &["hero", "level"]).unwrap();
    assert_eq!(heroes.column("hero").unwrap().text(0), Some("=Roland"));
    assert_eq!(heroes.column("level").unwrap().numbers(&mut Vec::new()), [Some(1.5)]);
    Ok(())
}

#[test]
fn every_cell_that_rounding_changes_gets_a_warning() -> Result<(), Error> {
    let game = || Rules::builder().source("a.ord", "kind A { n: int; d: decimal(1); x: number }");
    let rules = game().data("A", "n,d,x\n2.5,0.25,0.125\n3.0,0.50,\n,,1").build()?;
    assert_eq!(places(rules.warnings()), ["A.csv:2:1 rounded-cell", "A.csv:2:5 rounded-cell"]);
    fails(game().data("A", "n\n1.500").build(), "ambiguous-number", "write `1500` or `2`");
    fails(game().data("A", "id\n1.000").build(), "ambiguous-number", "write `1000` or `1`");
    Ok(())
}

#[test]
fn a_column_of_text_called_id_fills_the_key() {
    let nations = ("Nation", "ID,ally\nPeru,1821\n1821,Peru");
    loads(&[nations], "map(Nation, \"{id} {name} {ally}\")", "1 Peru 1821, 2 1821 Peru");
    loads(&[("Nation", "id,name\n7,Peru")], "Nation[\"Peru\"].id", "7");
    refused(&[("Nation", "id,name\npe,Peru")], &["Nation.csv:2:1 bad-cell"], "a number");
    refused(&[("Nation", "id\nPeru\nPeru")], &["Nation.csv:3:1 duplicate-key"], "`Peru`");
}

#[test]
fn comments_are_left_out_and_a_doubtful_one_gets_a_warning() {
    let nations = [("Nation", "name,_source\n# Andes,\nPeru,atlas\n#Chile,")];
    loads(&nations, "map(Nation, name)", "Peru, #Chile");
    assert!(
        places(build(&nations).unwrap().warnings())
            .contains(&"Nation.csv:4:1 doubtful-comment".into())
    );
}

#[test]
fn a_link_finds_its_key_in_either_form_of_an_accent() {
    let tables = [("Nation", "name\nPerú"), ("Town", "nation\nPeru\u{301}")];
    loads(&tables, "map(Town, nation.name)", "Perú");
}
