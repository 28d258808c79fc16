//! Saving, and loading under the same rules or under changed ones.

use ordain::{Error, Evaluator, Limits, Rules, World};

use crate::support::*;

#[test]
fn two_ticks_and_four_after_a_load_are_six() -> Result<(), Error> {
    let (rules, again) = (Rules::compile(CHURN)?, Rules::compile(CHURN)?);
    for seed in 0..20 {
        let mut world = World::new(&rules, seed)?;
        advance(&mut world, 2);
        apply(&mut world, "Town where random() < 0.3 { nation = none }");
        let save = world.save();
        let evaluator = [Evaluator::Batch, Evaluator::Row][seed as usize % 2];
        let mut loaded = World::builder(&again).evaluator(evaluator).load(&save)?;
        assert_eq!((loaded.seed(), loaded.ticks(), loaded.save()), (seed, 2, save));
        for world in [&mut world, &mut loaded] {
            apply(world, "Pop { size += dice(1, 6) }");
            advance(world, 4);
            assert!(world.faults().is_empty(), "{:?}", world.faults());
        }
        assert_eq!((contents(&loaded), loaded.hash()), (contents(&world), world.hash()));
    }
    Ok(())
}

#[test]
fn ids_are_never_used_again_after_a_load() -> Result<(), Error> {
    let (rules, mut world) = start("kind A {}\nsetup { repeat 3 { spawn A {} } }");
    let (kind, gone) = (rules.kind("A")?, contents(&world)[2].0);
    apply(&mut world, "A { destroy }");
    let mut loaded = World::builder(&rules).seed(99).load(&world.save())?;
    assert_eq!((loaded.spawn(kind).finish()?.id(), loaded.count(kind)), (4, 1));
    assert_eq!((loaded.contains(gone), loaded.seed()), (false, 99));
    Ok(())
}

const OLD: &str = "enum Job { farmer, clerk, king }
    global year: int
    kind Nation { name: key; money: number }
    kind Pop { nation: Nation; job: Job; size: int }
    kind Ship { guns: int }";

/// A save of [`OLD`], loaded after these replacements in its rules.
fn load_after(edits: &[(&str, &str)]) -> Result<World, Error> {
    let (_, mut world) = start(OLD);
    apply(
        &mut world,
        "year = 1836; spawn Nation as n { name = \"Peru\"; money = 12.75 }
        spawn Pop { job = \"clerk\"; size = 5; nation = n }; spawn Pop { size = 5 }",
    );
    let text = edits.iter().fold(OLD.to_owned(), |text, (old, new)| text.replace(old, new));
    World::builder(&Rules::compile(text).unwrap()).load(&world.save())
}

#[test]
fn a_save_loads_by_name() -> Result<(), Error> {
    let check = |edits: &[(&str, &str)], formula, expected| {
        shows(&load_after(edits).unwrap(), formula, expected);
    };
    check(&[("farmer, clerk", "miner, clerk, farmer")], "map(Pop, job)", "clerk, farmer");
    check(&[(", king", ""), ("kind Ship { guns: int }", "")], "count(Pop)", "2");
    check(&[("guns: int", "guns: text")], "count(Ship)", "0");
    check(&[("size: int", "age: int = 30; size: int")], "map(Pop, age + size)", "35, 35");
    check(
        &[("global", "global luck = 2\nkind Army {}\nglobal")],
        "[luck, year, count(Army)]",
        "2, 1836, 0",
    );
    check(&[("money: number", "money: int in 0..100")], "map(Nation, money)", "13");
    check(&[("money: number", "money: number in 0..10")], "map(Nation, money)", "10");
    check(&[("nation: Nation", "nation: parent Nation?")], "map(Pop, id)", "2, 1");

    let shuffled = load_after(&[
        ("kind Ship { guns: int }", ""),
        ("global", "kind Ship { guns: int }\nglobal"),
        ("job: Job; size: int", "size: int; job: Job"),
    ])?;
    let unchanged = load_after(&[])?;
    assert_eq!(shuffled.hash(), unchanged.hash());
    assert_eq!(shuffled.key(contents(&unchanged)[0].0), Some("Peru".into()));
    Ok(())
}

#[test]
fn a_save_that_would_lose_values_is_refused() {
    let check = |edits: &[(&str, &str)], words| fails(load_after(edits), "save-mismatch", words);
    let gone = [("global year: int", ""), ("; money: number", ""), (" clerk,", "")];
    check(&gone, "the global `year`, the field `Nation.money`, the member `clerk` in `Pop.job`");
    check(&[("kind Pop", "kind People")], "the kind `Pop`");
    check(&[("size: int", "size: text")], "`Pop.size` with another type");
    check(&[("nation: Nation", "nation: Ship")], "`Pop.nation` with another type");
    check(&[("size: int", "size = 5")], "the field `Pop.size`");
    check(&[("size: int", "size: int; key(size)")], "duplicate key");
    check(&[("nation: Nation", "nation: parent Nation")], "lacks the parent");
}

#[test]
fn a_save_must_fit_the_memory_limit() {
    let check = |script: &str, fields: &str| {
        let (_, mut world) = start("kind A { t: text }");
        apply(&mut world, script);
        let rules = Rules::builder().source("a.ord", format!("kind A {{ t: text; {fields} }}"));
        let rules = rules.limits(Limits::defaults().memory(2000)).build().unwrap();
        fails(World::builder(&rules).load(&world.save()), "limit", "memory");
    };
    let long = "x".repeat(2000);
    check("repeat 100 { spawn A {} }", "");
    check(&format!("spawn A {{ t = \"{long}\" }}"), "");
    check("spawn A {}", &format!("added: text = \"{long}\""));
}

#[test]
fn saves_are_files_too() -> Result<(), Error> {
    let ((rules, mut world), folder) = (start(CHURN), tempfile::tempdir().unwrap());
    let path = folder.path().join("auto.save");
    for _ in 0..2 {
        world.tick()?;
        world.save_file(&path)?;
        assert_eq!(World::builder(&rules).load_file(&path)?.hash(), world.hash());
    }
    fails(world.save_file(folder.path()), "io", "cannot write");
    fails(world.save_file(folder.path().join("absent/a.save")), "io", "a.save");
    fails(world.save_file(path.join("a.save")), "io", "a.save");
    assert_eq!(file_names(folder.path()), ["auto.save"]);
    fails(World::builder(&rules).load_file(folder.path().join("b.save")), "io", "b.save");
    ordain::write_file(&path, b"name,money\n")?;
    fails(World::builder(&rules).load_file(&path), "bad-save", "auto.save");
    Ok(())
}

#[cfg(unix)]
#[test]
fn saving_keeps_a_link_and_the_permissions() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let ((_, world), folder) = (start(CHURN), tempfile::tempdir().unwrap());
    let (file, link) = (folder.path().join("a.save"), folder.path().join("latest.save"));
    fs::write(&file, "earlier").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    world.save_file(&link).unwrap();
    assert!(link.is_symlink() && fs::read(&file).unwrap() == world.save());
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn format_1_opens_for_good() -> Result<(), Error> {
    let rules = Rules::compile(include_str!("fixtures/format-1.ord"))?;
    let save = include_bytes!("fixtures/format-1.save");
    let mut world = World::builder(&rules).load(save)?;
    assert!(world.save() == save, "all that the file holds is in the world");
    assert_eq!((world.seed(), world.ticks()), (42, 2));
    assert_eq!(world.hash().to_string(), "fa87ba77511c198928b0861028c312aa");
    shows(&world, "\"{year} {capital}\"", "1838 日本");
    let nations = "map(Nation, \"{name} {money} {atWar} {rival}\")";
    shows(&world, nations, "Perú -12.34 true none, 日本 0 false Perú");
    let pops = "map(Pop, \"{id} {nation} {job} {share}\")";
    shows(&world, pops, "3 Perú farmer 0.5, 1 日本 machine worker 0.3333333333333333");
    shows(&world, "map(Pop, zeal)", "113, 11");
    advance(&mut world, 2);
    let waiting = &world.choices()[0];
    world.choose("sermon", waiting.id, "listen")?;
    shows(&world, "[map(Pop, zeal), map(Nation, money)]", "110, 10, -11.34, 1");
    apply(&mut world, "spawn Pop { nation = capital }");
    shows(&world, "max(Pop, id)", "5");
    Ok(())
}
