//! `migrate`, and the versions that saves record.

use ordain::{Error, Limits, Mod, Rules, RulesBuilder, World};

use crate::support::*;

fn game(version: &str, text: &str) -> RulesBuilder {
    let manifest = format!("name = 'g'\nversion = '{version}'");
    let text = format!("global trail: text\n{text}");
    Rules::builder().files([("ordain.toml", manifest), ("g.ord", text)])
}

fn first(rules: RulesBuilder) -> World {
    World::new(&rules.build().unwrap(), 0).unwrap()
}

fn under(rules: RulesBuilder, world: &World) -> Result<World, Error> {
    World::builder(&rules.build()?).load(&world.save())
}

/// Returns the source of migrations that each append their version to the global `trail`.
fn marking(versions: &[&str]) -> String {
    let each = |version| format!("migrate \"{version}\" {{ trail = trail + \"{version};\" }}\n");
    versions.iter().map(each).collect()
}

#[test]
fn those_later_than_the_save_run_once_by_rising_version() -> Result<(), Error> {
    let text = marking(&["1.10.0", "1.2", "v1.9.0", "1.1.0", "1.9.0-rc.1", "1.0.0"]);
    let world = under(game("1.10.0", &text), &first(game("1.1.0", "")))?;
    shows(&world, "trail", "1.2;1.9.0-rc.1;v1.9.0;1.10.0;");
    assert!(world.warnings().is_empty());
    assert_eq!(under(game("1.11.0", &text), &world)?.hash(), world.hash());
    shows(&under(game("2.0.0", &text), &first(game("1.10.0", &text)))?, "trail", "");
    Ok(())
}

#[test]
fn going_back_a_version_and_forward_again_runs_none_twice() -> Result<(), Error> {
    let new = || game("2.0.0", &marking(&["2.0.0"]));
    let back = under(game("1.0.0", ""), &under(new(), &first(game("1.0.0", "")))?)?;
    assert_eq!(places(back.warnings()), [" newer-save"]);
    shows(&under(new(), &back)?, "trail", "2.0.0;");
    Ok(())
}

#[test]
fn each_package_goes_by_its_own_version() -> Result<(), Error> {
    let added = |name, version, text: &str| Mod::new(name, version).source(name, text);
    let old = first(game("3.0.0", "").with_mod(added("m", "1.0.0", "")));
    let new = game("4.0.0", &marking(&["2.0.0", "4.0.0"]))
        .with_mod(added("new", "9.0.0", &marking(&["9.0.0"])))
        .with_mod(added("m", "2.0.0", &marking(&["1.5.0"])));
    shows(&under(new, &old)?, "trail", "4.0.0;1.5.0;");
    Ok(())
}

#[test]
fn rules_with_no_manifest_are_at_their_last_migration() -> Result<(), Error> {
    let plain = |versions| {
        Rules::builder().source("g", format!("global trail: text\n{}", marking(versions)))
    };
    let world = under(plain(&["1", "2"]), &first(plain(&["1"])))?;
    shows(&under(plain(&["1", "2"]), &world)?, "trail", "2;");
    Ok(())
}

#[test]
fn format_1_is_older_than_any() -> Result<(), Error> {
    let rules = Rules::builder().source("a", include_str!("fixtures/format-1.ord"));
    let rules = rules.source("b", "migrate \"0.0.0\" { year += 100 }").build()?;
    let world = World::builder(&rules).load(include_bytes!("fixtures/format-1.save"))?;
    shows(&World::builder(&rules).load(&world.save())?, "year", "1938");
    Ok(())
}

#[test]
fn a_migration_cannot_be_later_than_its_package() {
    fails(game("1.0.0", &marking(&["1.1.0"])).build(), "bad-declaration", "only at 1.0.0");
}

#[test]
fn a_migration_has_new_kinds_and_leaves_what_a_new_mod_brings_alone() -> Result<(), Error> {
    const GOOD: &str = "kind Good { name: key; price: number }";
    let old = first(game("1.0.0", GOOD).data("Good", "name,price\ngrain,2\nwool,3"));
    let text = format!(
        "{GOOD}\nkind Coin {{ name: key; cents: int }}
         migrate \"2.0.0\" {{ Good {{ price *= Coin[\"mark\"].cents }} }}"
    );
    let rail = Mod::new("rail", "1").data("Good", "name,price\nwool,350\nsteel,900");
    let new = game("2.0.0", &text)
        .data("Good", "name,price\ngrain,200\nwool,300")
        .data("Coin", "name,cents\nmark,100")
        .with_mod(rail.source("r", "setup { Good { price += 1 } }"));
    shows(&under(new, &old)?, "map(Good, price)", "201, 351, 901");
    Ok(())
}

#[test]
fn a_limit_fails_the_load_and_leaves_a_running_world_as_it_was() -> Result<(), Error> {
    const ENDLESS: &str = "{ trail = \"half\"; repeat 1000000 { trail = \"x\" } }";
    let mut world = first(game("1.0.0", "setup { log \"kept\" }"));
    let before = world.save();
    for rules in [
        game("2.0.0", &format!("migrate \"2.0.0\" {ENDLESS}")),
        game("1.0.0", "").with_mod(Mod::new("m", "1").source("m", format!("setup {ENDLESS}"))),
    ] {
        let rules = rules.limits(Limits::defaults().work(10_000)).build()?;
        fails(World::builder(&rules).load(&before), "limit", "work");
        fails(world.reload(&rules, false), "limit", "work");
    }
    assert_eq!((world.save(), world.take_messages().len()), (before, 1));
    Ok(())
}

#[test]
fn a_reload_migrates_once_and_keeps_messages_in_order() -> Result<(), Error> {
    let mut world = first(game("1.0.0", "setup { log \"first\" }"));
    let rules =
        game("1.1.0", "migrate \"1.1.0\" { log \"second\"; trail = \"{1 / tick}\" }").build()?;
    world.reload(&rules, false)?;
    assert_eq!(world.faults().len(), 1);
    world.reload(&rules, false)?;
    let said = format!("{:?}", world.take_messages());
    assert!(
        said.matches("second").count() == 1 && said.find("first") < said.find("second"),
        "{said}"
    );
    Ok(())
}
