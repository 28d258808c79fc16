//! Sets, lists and keyed fields in tables, and in the patches of mods.

use ordain::{Error, Mod, Rules, RulesBuilder, World};

use crate::support::*;

const GAME: &str = r#"enum Good { grain, iron }
    kind Town {
      name: key; foes: mutual set Town; route: [Town]; goods: set Good; tags: [text]
      rates: [number]; sizes: [int] = [7] in 0..500; flags: [bool]; stock: int by Good; area: number
    }"#;

fn game(table: &str) -> RulesBuilder {
    Rules::builder().source("g.ord", GAME).data("Town", table)
}

fn with_cell(field: &str, cell: &str) -> Result<Rules, Error> {
    let cell = cell.replace('"', "\"\"");
    game(&format!("name,{field}\nUr,\"{cell}\"\nRome,\n\"Washington, D.C.\",")).build()
}

/// Asserts the lists that a field has in all towns, with `+` between elements and `/` between towns.
#[track_caller]
fn holds(world: &World, field: &str, expected: &str) {
    let list = |town: usize| {
        let list = eval(world, &format!(r#"map(find(Town, id == {town}).{field}, "{{it}}")"#));
        Vec::from_iter(list.as_list().unwrap().iter().map(|it| it.as_text().unwrap())).join("+")
    };
    let towns = world.count(world.rules().kind("Town").unwrap());
    assert_eq!(Vec::from_iter((1..=towns).map(list)).join("/"), expected, "{field}");
}

#[test]
fn a_list_is_read_as_people_type_it() -> Result<(), Error> {
    for (field, cell, expected) in [
        ("goods", "iron;grain", "grain+iron"),
        ("goods", " Iron | grain | iron |", "grain+iron"),
        ("goods", "[iron, grain,]", "grain+iron"),
        ("goods", "{'iron', “grain”}", "grain+iron"),
        ("goods", "iron,\r\ngrain\niron", "grain+iron"),
        ("goods", "none", ""),
        ("route", "Washington, D.C.; Rome", "Washington, D.C.+Rome"),
        ("route", "Washington, D.C.", "Washington, D.C."),
        ("route", "Rome, \"Washington, D.C.\", none, Rome", "Rome+Washington, D.C.+none+Rome"),
        ("tags", "\"a; \"\"b\"\"\", \"\", ' c '", "a; \"b\"++ c "),
        ("tags", "[a]; [b]", "[a]+[b]"),
        ("tags", "'t Zand; \"Iron\" Duke; 's-Gravenhage", "'t Zand+\"Iron\" Duke+'s-Gravenhage"),
        ("tags", "none", "none"),
        ("rates", "1,5; 2,5", "1.5+2.5"),
        ("rates", "1.5,2.5", "1.5+2.5"),
        ("rates", "1,5", "1+5"),
        ("flags", "yes; FALSCH", "true+false"),
    ] {
        let rules = with_cell(field, cell)?;
        assert!(rules.warnings().is_empty(), "{cell}: {:?}", rules.warnings());
        holds(&World::new(&rules, 0)?, field, &format!("{expected}//"));
    }
    holds(&World::new(&with_cell("sizes", "[]")?, 0)?, "sizes", "/7/7");
    Ok(())
}

#[test]
fn a_mistake_is_located_at_its_element() {
    for (field, cell, expected) in [
        ("goods", "grain; irn", "12 bad-cell"),
        ("goods", "\"grain\"; \"irn\"", "16 bad-cell"),
        ("route", "Rome, Rom", "11 unknown-key"),
        ("tags", "a; \"b; c", "8 bad-cell"),
        ("sizes", "1; 900", "8 out-of-range"),
        ("sizes", "1; 2.5", "8 rounded-cell"),
        ("sizes", "1;;2", "7 bad-cell"),
        ("sizes", "1,000", "5 ambiguous-number"),
        ("sizes", "100,200,300", "5 ambiguous-number"),
    ] {
        let found = match with_cell(field, cell) {
            Ok(rules) => places(rules.warnings()),
            Err(error) => places(error.diagnostics()),
        };
        assert_eq!(found, [format!("Town.csv:2:{expected}")], "{cell}");
    }
}

#[test]
fn commas_in_lists_and_decimal_commas_are_kept_apart() -> Result<(), Error> {
    fails(game("name;rates\nUr;1,5").build(), "ambiguous-number", "`1,5;`");
    fails(game("name\trates\nUr\t1,5\nRome\t2,5|3").build(), "ambiguous-number", "`1; 5`");
    holds(&World::new(&game("name;sizes\nUr;1,5").build()?, 0)?, "sizes", "1+5");
    let rules = game("name,sizes,area\nUr,\"1,5\",1.234").build()?;
    shows(&World::new(&rules, 0)?, "sum(Town, area)", "1.234");
    Ok(())
}

#[test]
fn a_keyed_column_is_named_by_its_field_and_key() -> Result<(), Error> {
    for header in ["stock.iron", "Stock Iron", "stock_iron", "stock[iron]", "Stock (iron)"] {
        holds(&World::new(&game(&format!("name,{header}\nUr,5")).build()?, 0)?, "stock", "0+5");
    }
    fails(game("name,stock\nUr,5").build(), "unknown-column", "`stock.grain`");
    fails(game("name,Iron\nUr,5").build(), "unknown-column", "`stock.iron`");
    Ok(())
}

const TOWNS: &str = "name,foes,tags\nA,B; C,x\nB,,y\nC,D,z\nD,,";

#[test]
fn a_patch_replaces_a_list_in_a_new_game_and_in_a_save() -> Result<(), Error> {
    let save = World::new(&game(TOWNS).build()?, 0)?.save();
    for (patch, foes, tags) in [
        ("B,none,none", "C//A+D/C", "x//z/"),
        ("C,B,p|q", "B/A+C/B/", "x/y/p+q/"),
        ("B,D,\nD,none,", "C/D/A/B", "x/y/z/"),
        ("E,A,e\nC,E,", "B+E/A/E//A+C", "x/y/z//e"),
    ] {
        let patch = Mod::new("m", "1").data("Town", format!("name,foes,tags\n{patch}"));
        let rules = game(TOWNS).with_mod(patch).build()?;
        for world in [World::new(&rules, 0)?, World::builder(&rules).load(&save)?] {
            holds(&world, "foes", foes);
            holds(&world, "tags", tags);
        }
    }
    Ok(())
}

#[test]
fn two_patches_conflict_only_over_different_sets() -> Result<(), Error> {
    let warnings = |second: &str| {
        let patch = |name, foes| Mod::new(name, "1").data("Town", format!("name,foes\nA,{foes}"));
        let rules = game(TOWNS).with_mod(patch("m", "B|D")).with_mod(patch("n", second)).build();
        rules.map(|rules| Vec::from_iter(rules.warnings().iter().map(|found| found.code())))
    };
    assert!(warnings("D|B")?.is_empty());
    assert_eq!(warnings("D")?, ["mod-conflict"]);
    Ok(())
}

#[test]
fn a_table_that_joins_a_save_finds_the_entities_of_its_lists() -> Result<(), Error> {
    let mut world = World::new(&game(TOWNS).build()?, 0)?;
    apply(&mut world, r#"Town["A"] { destroy }"#);
    let patch = Mod::new("m", "1").data("Town", "name,route\nB,D; A; E; D\nE,C");
    let world = World::builder(&game(TOWNS).with_mod(patch).build()?).load(&world.save())?;
    shows(&world, r#"Town["B"].route"#, "D, E, D");
    shows(&world, r#"Town["E"].route"#, "C");
    assert!(world.warnings()[0].message().ends_with(r#"Town "A""#));
    Ok(())
}
