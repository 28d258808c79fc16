//! Dependencies, saves under changed mods, and reloading.

use ordain::{Error, Mod, Rules, RulesBuilder, World};

use crate::support::*;

fn with(mods: impl IntoIterator<Item = Mod>) -> Result<Rules, Error> {
    let game = Rules::builder().source(
        "game.ord",
        "kind Unit { hp: int }\nrule heal { Unit { hp += 1 } }\nsetup { spawn Unit {} }",
    );
    mods.into_iter().fold(game, RulesBuilder::with_mod).build()
}

#[test]
fn versions_are_checked() {
    let needing =
        |versions| with([Mod::new("b", "1.0.0").depends("a", versions), Mod::new("a", "1.4")]);
    for versions in ["1", "1.2", ">=1.4, <2", "*"] {
        let names: Vec<_> =
            needing(versions).unwrap().packages().map(|(name, _)| name.to_owned()).collect();
        assert_eq!(names[1..], ["a", "b"]);
    }
    fails(
        needing("1.5"),
        "missing-dependency",
        "`b` needs `a` in version 1.5, but it has version 1.4",
    );
    fails(needing("new"), "bad-manifest", "cannot read these versions");
    fails(with([Mod::new("b", "1").depends("a", "1")]), "missing-dependency", "not loaded");
    fails(with([Mod::new("a", "1"), Mod::new("a", "2")]), "duplicate-name", "`a`");
    fails(
        with([Mod::new("a", "1").depends("b", "1"), Mod::new("b", "1").depends("a", "1")]),
        "cycle",
        "`a`, `b`",
    );
}

#[test]
fn a_version_from_the_host_is_read_sensibly_or_refused() {
    let needing = |version| with([Mod::new("a", version), Mod::new("b", "").depends("a", "1.2")]);
    for version in ["1.2", "v1.2", "V1.3.0", "1.02", "1.2+build.7"] {
        needing(version).unwrap();
    }
    for version in ["banana", "1.2.3.4", "1,2", "v"] {
        fails(with([Mod::new("a", version)]), "bad-manifest", "cannot be read");
    }
}

#[test]
fn the_host_tells_private_effects_and_tests_apart_by_their_mods() -> Result<(), Error> {
    let own = |name: &str, gain: u32| {
        let text = format!(
            "extern fn two(): number
             effect boost() {{ Unit {{ hp += {gain} * two() }} }}
             test \"boosts\" with data {{ boost(); expect all(Unit, hp == {gain} * 2) }}"
        );
        Mod::new(name, "1").source(name, text)
    };
    let game = Rules::builder().source("g", "kind Unit { hp: int }\nsetup { spawn Unit {} }");
    let game = game.function("two", |_| Ok(2.into()));
    let rules = game.with_mod(own("a", 1)).with_mod(own("b", 10)).build()?;
    assert_eq!(Vec::from_iter(rules.tests()), ["boosts (a)", "boosts (b)"]);
    for name in rules.tests() {
        assert!(World::builder(&rules).test(name)?.failures.is_empty(), "{name}");
    }
    fails(rules.effect("boost"), "ambiguous-name", "`boost (a)` or `boost (b)`");
    let mut world = World::new(&rules, 0)?;
    world.call(rules.effect("boost (b)")?, &[])?;
    shows(&world, "sum(Unit, hp)", "20");
    Ok(())
}

const MORALE: &str = "extend kind Unit { stat morale: int = 5 }
    modifier brave on Unit { morale += 1 }
    event mutiny on Unit {}";

fn modded(text: &str) -> Rules {
    with([Mod::new("m", "1").source("m.ord", text)]).unwrap()
}

#[test]
fn a_save_loads_with_a_mod_added_changed_or_dropped() -> Result<(), Error> {
    let plain = with([])?;
    let mut world = World::builder(&modded(MORALE)).load(&World::new(&plain, 0)?.save())?;
    apply(&mut world, "Unit { hp = 3; morale += 2; attach brave; fire mutiny after 9 }");
    let save = world.save();

    let renamed = MORALE
        .replace("morale: int = 5", "spirit: int = 5 was morale")
        .replace("morale += 1", "spirit += 10");
    shows(&World::builder(&modded(&renamed)).load(&save)?, "map(Unit, spirit)", "17");

    for lost in ["`Unit.morale`", "brave", "mutiny"] {
        fails(World::builder(&plain).load(&save), "save-mismatch", lost);
    }
    let dropped = World::builder(&plain).drop_unknown().load(&save)?;
    shows(&dropped, "map(Unit, hp)", "3");
    assert!(dropped.warnings()[0].message().contains("`Unit.morale`"));
    Ok(())
}

#[test]
fn a_mod_that_was_never_used_can_go() -> Result<(), Error> {
    let world = World::new(&modded("event mutiny on Unit once {}\nmodifier idle on Unit {}"), 0)?;
    let loaded = World::builder(&with([])?).load(&world.save())?;
    assert_eq!(places(loaded.warnings()), [" missing-mod"]);
    Ok(())
}

#[test]
fn reloading_keeps_the_world_or_changes_nothing() -> Result<(), Error> {
    let mut world = World::new(&modded(MORALE), 0)?;
    advance(&mut world, 2);
    apply(&mut world, "Unit { attach brave for 2; log \"kept\" }");
    let before = world.hash();
    fails(world.reload(&with([])?, false), "save-mismatch", "morale");
    let refusal = world.reload(&with([])?, false).unwrap_err().to_string();
    assert!(refusal.contains("the running world holds") && !refusal.contains("saved"), "{refusal}");
    assert_eq!(world.hash(), before);

    world.reload(
        &modded(&format!("{MORALE}\noverride rule heal {{ Unit {{ hp += morale }} }}")),
        false,
    )?;
    advance(&mut world, 2);
    shows(&world, "map(Unit, hp)", "13");
    assert_eq!((world.ticks(), world.take_messages().len()), (4, 1));
    Ok(())
}

#[test]
fn was_takes_nothing_away() -> Result<(), Error> {
    let (_, world) = start("global x: int = 7");
    let load = |text| World::builder(&Rules::compile(text).unwrap()).load(&world.save());
    shows(
        &load("global x: int\nglobal y: int was x\nglobal z: int was x")?,
        "[x, y, z]",
        "7, 7, 7",
    );
    shows(&load("global x: text = \"new\"\nglobal y: int was x")?, "\"{x} {y}\"", "new 7");
    Ok(())
}

#[cfg(feature = "tables")]
#[test]
fn a_patch_says_whom_it_is_for() -> Result<(), Error> {
    let patch = |csv: &str| {
        let game = Rules::builder()
            .source("g.ord", "kind N { name: key; x: int }")
            .data("N", "name,x\nAvalon,1\nBrythe,2");
        game.with_mod(Mod::new("m", "1").data("N", csv)).build()
    };
    fails(patch("x\n5"), "bad-table", "which `N`");
    fails(patch("name,x\n,5"), "bad-table", "which `N`");
    fails(patch("id,name\n1,Zed"), "bad-table", "another key");
    assert_eq!(patch("name,x\navalon,5")?.warnings()[0].hints(), ["did you mean `Avalon`?"]);
    let rules = patch("id,name,x\n2,,5\n,Cymru,6")?;
    assert_eq!(rules.overrides()[0].to_string(), "`m` patches table `N`: 1 changed, 1 added");
    shows(&World::new(&rules, 0)?, "map(N, \"{name} {x}\")", "Avalon 1, Brythe 5, Cymru 6");
    Ok(())
}

#[cfg(feature = "tables")]
#[test]
fn a_patch_finds_its_key_in_either_unicode_form() -> Result<(), Error> {
    let game = Rules::builder().source("g.ord", "kind N { name: key; x: int }");
    let patch = Mod::new("m", "1").data("N", "name,x\nPeru\u{301},5");
    let rules = game.data("N", "name,x\nPer\u{fa},1").with_mod(patch).build()?;
    shows(&World::new(&rules, 0)?, "map(N, \"{name} {x}\")", "Per\u{fa} 5");
    Ok(())
}

#[cfg(feature = "fs")]
#[test]
fn a_mod_inside_the_games_folder_is_not_the_game() -> Result<(), Error> {
    let files = [
        ("ordain.toml", "name = 'g'\nversion = '1'"),
        ("g.ord", "global x = 1"),
        ("mods/m/ordain.toml", ""),
        ("mods/m/m.ord", "global x = 2"),
    ];
    shows(&World::new(&Rules::builder().files(files).build()?, 0)?, "x", "1");
    Ok(())
}
