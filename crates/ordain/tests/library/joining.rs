//! Loading a save with mods and kinds that are new to it, or without mods that it had.

use ordain::{Error, Limits, Mod, Rules, RulesBuilder, World};

use crate::support::*;

const GAME: &str = "global gold: int
    kind Good { name: key; price: number; rival: Good }
    kind Mine { good: parent Good; depth: int }
    kind Rate { from: Good; to: Good; rate: number; key(from, to) }";

fn game() -> RulesBuilder {
    Rules::builder()
        .source("g.ord", GAME)
        .data("Good", "name,price\ngrain,2\nwool,3\nsalt,4")
        .data("Mine", "good,depth\nsalt,1\nwool,2")
        .data("Rate", "from,to,rate\ngrain,wool,1\nwool,salt,2")
}

fn with(mods: impl IntoIterator<Item = Mod>) -> Rules {
    mods.into_iter().fold(game(), RulesBuilder::with_mod).build().unwrap()
}

fn played(rules: &Rules, script: &str) -> World {
    let mut world = World::new(rules, 0).unwrap();
    apply(&mut world, script);
    world
}

fn under(rules: &Rules, world: &World) -> World {
    World::builder(rules).drop_unknown().load(&world.save()).unwrap()
}

fn codes(world: &World) -> Vec<&'static str> {
    world.warnings().iter().map(|found| found.code()).collect()
}

fn rail() -> Mod {
    let text = "global laid: int
        extend kind Good { weight: int = 1 }
        kind Line { carries: Good; next: Line }
        setup { laid += count(Line); gold += 100 }";
    Mod::new("rail", "1.0.0")
        .source("rail.ord", text)
        .data("Good", "name,price,weight,rival\nsteel,9,7,grain\nwool,,5,steel")
        .data("Mine", "id,good,depth\n2,,20\n,steel,30")
        .data("Rate", "from,to,rate\nwool,salt,5\nsteel,grain,6")
        .data("Line", "id,carries,next\n7,steel,3\n3,salt,7")
}

#[test]
fn joining_an_unplayed_save_gives_the_world_of_a_new_game() {
    let rules = with([rail()]);
    let joined = under(&rules, &World::new(&with([]), 0).unwrap());
    let new = World::new(&rules, 0).unwrap();
    assert_eq!((contents(&joined), joined.save()), (contents(&new), new.save()));
    assert!(joined.warnings().is_empty());
}

/// Each mod adds and patches goods and rates at random, so later ones often overrule earlier ones.
#[test]
fn the_order_in_which_mods_join_does_not_change_which_one_wins() {
    const NAMES: [&str; 6] = ["grain", "wool", "salt", "a", "b", "c"];
    let tables = |seed: u64| {
        let mut dice = Dice::new(seed);
        let names: Vec<_> = NAMES.into_iter().filter(|_| dice.below(2) == 0).collect();
        let (mut goods, mut rates) = ("name,price,rival\n".to_owned(), "from,to,rate\n".to_owned());
        for name in &names {
            let price = if dice.below(3) == 0 { String::new() } else { dice.below(99).to_string() };
            let rival = if dice.below(2) == 0 { "" } else { dice.pick(&names).unwrap() };
            goods += &format!("{name},{price},{rival}\n");
            rates += &format!("{name},{},{}\n", dice.pick(&names).unwrap(), dice.below(99));
        }
        Mod::new(format!("m{seed}"), "1").data("Good", goods).data("Rate", rates)
    };
    let rows = |world: &World| {
        let all = [r#"map(Good, "{name} {price} {rival}")"#, r#"map(Rate, "{from} {to} {rate}")"#];
        all.map(|formula| {
            let text = eval(world, &format!("\"{{{formula}}}\""));
            let mut rows: Vec<_> = text.as_text().unwrap().split(", ").map(String::from).collect();
            rows.sort();
            rows
        })
    };
    for case in 0..100 {
        let (mut dice, mut loaded) = (Dice::new(case), [false; 3]);
        let mut world = World::new(&with([]), 0).unwrap();
        while loaded.contains(&false) {
            loaded[dice.below(3)] = true;
            let rules =
                with((0..3).filter(|&at| loaded[at as usize]).map(|at| tables(case * 3 + at)));
            world = under(&rules, &world);
            assert_eq!(rows(&world), rows(&World::new(&rules, 0).unwrap()), "case {case}");
            assert!(world.warnings().is_empty(), "case {case}");
        }
    }
}

#[test]
fn a_mod_changes_only_the_cells_that_it_fills_and_only_once() {
    let old = played(
        &with([]),
        "Good { price *= 10 }; spawn Good { name = \"tea\" }; Good[\"salt\"] { spawn Mine {} }",
    );
    let rules = with([rail()]);
    let mut world = under(&rules, &old);
    let goods = "map(Good, \"{id} {name} {price} {weight}\")";
    shows(&world, goods, "1 grain 20 1, 2 wool 30 5, 3 salt 40 1, 4 tea 0 1, 5 steel 9 7");
    shows(
        &world,
        "map(Mine, \"{id} {good} {depth}\")",
        "2 wool 20, 1 salt 1, 3 salt 0, 4 steel 30",
    );
    shows(&world, "map(Line, \"{id} {carries} {next}\")", "3 salt 7, 7 steel 3");
    shows(&world, "[laid, gold]", "2, 100");

    apply(&mut world, "Good[\"steel\"] { destroy }; Good { weight = 0 }; Line { destroy }");
    assert_eq!(under(&rules, &world).save(), world.save());
}

#[test]
fn what_the_game_has_destroyed_stays_gone_and_a_warning_names_it() {
    let old = played(&with([]), "Good where name in [\"wool\", \"grain\"] { destroy }");
    let world = under(&with([rail()]), &old);
    shows(&world, "map(Good, \"{name} {rival}\")", "salt none, steel none");
    shows(&world, "map(Rate where rate == 6, rate)", "");
    let files = ["Good.csv not-applied", "Mine.csv not-applied", "Rate.csv not-applied"];
    assert_eq!(places(world.warnings()), files);
    assert!(world.warnings()[0].message().ends_with(r#"Good "grain", Good "wool""#));
}

#[test]
fn a_row_with_no_key_is_not_taken_for_the_entity_that_has_its_id() {
    let more = || Mod::new("more", "1").data("Mine", "good,depth\ngrain,30");
    let deeper = Mod::new("deeper", "1").depends("more", "1").data("Mine", "id,depth\n3,99");
    let old = played(&with([]), "Good[\"salt\"] { spawn Mine {} }");
    let world = under(&with([more(), deeper]), &under(&with([more()]), &old));
    shows(&world, "find(Mine, id == 3).depth", "0");
    assert_eq!(codes(&world), ["not-applied"]);
}

#[test]
fn a_kind_that_the_save_lacks_gets_its_table_and_no_other_does() -> Result<(), Error> {
    let old = played(&with([]), "Mine { destroy }");
    let rules = game()
        .source(
            "more.ord",
            "kind Zone { above: parent Zone?; name: text; sells: Good; key(above, name) }",
        )
        .data("Zone", "id,above,name,sells\n5,9,low,salt\n9,,top,\n2,5,lowest,")
        .build()?;
    let world = under(&rules, &old);
    shows(
        &world,
        "map(Zone order by id, \"{id} {above} {sells}\")",
        "2 5 none, 5 9 salt, 9 none none",
    );
    shows(&world, "count(Mine)", "0");
    Ok(())
}

#[test]
fn a_mod_that_leaves_is_named_once_and_is_not_applied_again_on_its_return() {
    let gift = || {
        let gift = Mod::new("gift", "1.2.0").source("gift.ord", "setup { gold += 100 }");
        with([gift.data("Mine", "good\ngrain")])
    };
    let left = under(&with([]), &World::new(&gift(), 0).unwrap());
    assert!(left.warnings()[0].message().ends_with("not loaded: `gift` 1.2.0"));
    let later = under(&with([]), &left);
    assert!(later.warnings().is_empty());
    let back = under(&gift(), &later);
    shows(&back, "[gold, count(Mine)]", "100, 3");
    assert_eq!(codes(&back), ["not-applied"]);
}

#[test]
fn a_mod_whose_values_were_dropped_gets_them_anew_on_its_return() {
    let rules = with([rail()]);
    let left = under(&with([]), &played(&rules, "Good { price = 1 }"));
    assert_eq!(codes(&left), ["save-mismatch", "missing-mod"]);
    let back = under(&rules, &left);
    shows(&back, "[laid, count(Line), count(Mine), count(Good)]", "2, 2, 3, 4");
    shows(&back, "map(Good, \"{price} {weight}\")", "1 1, 1 5, 1 1, 1 7");
    assert_eq!(codes(&back), ["save-changed"]);
}

#[test]
fn format_1_takes_a_mod_for_new_only_if_it_lacks_all_that_the_mod_stores() -> Result<(), Error> {
    const FIXTURE: &str = include_str!("fixtures/format-1.ord");
    let load = |game: &str, text: &str| {
        let added = Mod::new("m", "1").source("m.ord", text);
        let rules = Rules::builder().source("g.ord", game).with_mod(added).build().unwrap();
        let world = World::builder(&rules).load(include_bytes!("fixtures/format-1.save")).unwrap();
        assert_eq!(under(&rules, &world).hash(), world.hash());
        (eval(&world, "year"), codes(&world))
    };
    let setup = "\nsetup { year += 100 }";
    for stored in ["global more: int", "kind More {}", "extend kind Pop { more: int }"] {
        assert_eq!(load(FIXTURE, &format!("{stored}{setup}")), (1938.into(), vec![]));
    }
    let smaller = FIXTURE.replace("global capital: Nation", "").replace("capital = japan", "");
    let had = format!("global capital: Nation\nglobal more: int{setup}");
    assert_eq!(load(&smaller, &had), (1838.into(), vec![]));
    assert_eq!(load(FIXTURE, setup), (1838.into(), vec!["not-applied"]));
    assert_eq!(load(FIXTURE, "rule more { year += 1 }"), (1838.into(), vec![]));
    Ok(())
}

#[test]
fn rows_that_join_must_fit_the_memory_limit() -> Result<(), Error> {
    let rules = |mods: Option<Mod>| {
        let game = Rules::builder()
            .source("g", "kind A { n: int }")
            .limits(Limits::defaults().memory(4000));
        mods.into_iter().fold(game, RulesBuilder::with_mod).build()
    };
    let old = played(&rules(None)?, "repeat 60 { spawn A {} }");
    let many = Mod::new("many", "1").data("A", format!("n\n{}", "1\n".repeat(60)));
    fails(World::builder(&rules(Some(many))?).load(&old.save()), "limit", "memory");
    Ok(())
}
