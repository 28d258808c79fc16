//! Saving, and loading under the same rules or under changed ones.

use ordain::{Error, Evaluator, Limits, Mod, Rules, World};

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

/// Saves a world of [`OLD`], and loads it under those rules with the text replacements `edits`.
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

fn load_under(text: &str, save: &[u8]) -> Result<World, Error> {
    World::builder(&Rules::compile(text).unwrap()).load(save)
}

#[test]
fn a_renamed_kind_keeps_its_entities_links_modifiers_and_events() -> Result<(), Error> {
    const RULES: &str = "kind Pop { stat zeal: int; idol: Pop }
        kind Hut { owner: parent Pop }
        global chief: Pop
        modifier keen(gain: int) on Pop { zeal += gain }
        event sermon(by: Pop) on Pop once per entity { zeal += by.id }
        setup {
          repeat 3 { spawn Pop {} }
          Pop where id == 1 { destroy }
          chief = find(Pop, id == 3)
          Pop { idol = chief; spawn Hut {}; attach keen(10); fire sermon(chief) after 2 }
        }";
    let renamed = RULES.replace("Pop", "Folk");
    let save = start(RULES).1.save();
    let mut world = load_under(&renamed.replace("kind Folk", "kind Folk was Mob was Pop"), &save)?;
    assert!(world.warnings().is_empty());
    assert_eq!(world.hash(), start(&renamed).1.hash());
    advance(&mut world, 2);
    shows(&world, "map(Folk, zeal)", "13, 13");
    fails(load_under(&renamed, &save), "save-mismatch", "the kind `Pop`");
    Ok(())
}

#[test]
fn a_kind_can_be_split_in_two() -> Result<(), Error> {
    let save =
        start("kind Unit { guns: int; men: int }\nsetup { spawn Unit { guns = 2; men = 3 } }")
            .1
            .save();
    let split = "kind Ship was Unit { guns: int }\nkind Army was Unit { size: int was men }";
    let world = load_under(split, &save)?;
    shows(&world, "[sum(Ship, guns), sum(Army, size)]", "2, 3");
    shows(&load_under(split, &world.save())?, "[count(Ship), count(Army)]", "1, 1");
    Ok(())
}

#[test]
fn renamed_members_keep_their_values() -> Result<(), Error> {
    let jobs = |members: &str| load_after(&[("farmer, clerk, king", members)]).unwrap();
    shows(
        &jobs(r#"scribe was clerk, "farm hand" was "farmer""#),
        "map(Pop, job)",
        "scribe, farm hand",
    );
    shows(&jobs("king, farmer was clerk"), "map(Pop, job)", "farmer, farmer");
    // The old name `clerk` now belongs to a new member, which a later load must not rename.
    let mut world = jobs("farmer, clerk, scribe was clerk");
    apply(&mut world, "spawn Pop { job = \"clerk\" }");
    let again = World::builder(world.rules()).load(&world.save())?;
    shows(&again, "map(Pop, job)", "scribe, farmer, clerk");
    Ok(())
}

#[test]
fn text_becomes_an_enum_by_the_names_of_its_members() -> Result<(), Error> {
    let (_, mut world) = start("kind Pop { job: text }");
    apply(
        &mut world,
        r#"every ["b", "mill hand", "old", "b"] as name { spawn Pop { job = name } }"#,
    );
    let rules = Rules::compile("enum Job { a was old, b, \"mill hand\" }\nkind Pop { job: Job }")?;
    shows(&World::builder(&rules).load(&world.save())?, "map(Pop, job)", "b, mill hand, a, b");

    apply(&mut world, r#"Pop where job == "b" { job = "B" }"#);
    fails(
        World::builder(&rules).load(&world.save()),
        "save-mismatch",
        r#"the text "B" in `Pop.job`"#,
    );
    let dropped = World::builder(&rules).drop_unknown().load(&world.save())?;
    assert!(dropped.warnings()[0].message().ends_with("`Pop.job` (2 values became `a`)"));
    Ok(())
}

#[test]
fn each_value_that_a_load_changes_is_reported() -> Result<(), Error> {
    let said = |edits: &[(&str, &str)]| {
        let world = load_after(edits).unwrap();
        Vec::from_iter(world.warnings().iter().map(|found| found.message().to_owned()))
    };
    assert!(said(&[("money: number", "money: decimal(2) in 0..13")]).is_empty());
    assert_eq!(
        said(&[("year: int", "year: int in ..9"), ("money: number", "money: int")]),
        [
            "1 value of `year` changed to fit its range and precision: 1836 → 9",
            "1 value of `Nation.money` changed to fit its range and precision: 12.75 → 13 in Nation 1"
        ]
    );

    let stacked = "kind U { stat x: int }\nmodifier m on U stacks 3 { x += 1 }
        setup { spawn U {}; U { repeat 3 { attach m } } }";
    let world = load_under(&stacked.replace("stacks 3", "stacks 1"), &start(stacked).1.save())?;
    assert!(world.warnings()[0].message().ends_with("so 2 of the oldest are gone"));
    Ok(())
}

#[test]
fn dropping_says_what_each_lost_value_became() -> Result<(), Error> {
    let (_, world) = start(
        "enum E { a, b }\nglobal g: int\nkind Gone {}\nkind K { e: E; n: int }
         setup { repeat 2 { spawn Gone {}; spawn K { e = \"b\" } } }",
    );
    let rules = Rules::compile("enum E { a, c }\nkind K { e: E = \"c\"; n: text = \"new\" }")?;
    let loaded = World::builder(&rules).drop_unknown().load(&world.save())?;
    assert_eq!(
        loaded.warnings()[0].message(),
        "dropped what the rules no longer declare: the global `g` (1 value is gone), \
         the kind `Gone` (2 entities are gone), the member `b` in `K.e` (2 values became `c`), \
         `K.n` with another type (2 values became \"new\")"
    );
    shows(&loaded, "map(K, \"{e} {n}\")", "c new, c new");
    Ok(())
}

#[test]
fn a_save_that_passes_the_memory_limit_is_refused_before_it_is_copied() {
    let (_, mut world) = start("kind A { n: number; t: text }");
    apply(&mut world, "repeat 100000 { spawn A {} }");
    let save = world.save();
    let peak = |text: &str| {
        let rules = Rules::builder().source("a.ord", text).limits(Limits::defaults().memory(9000));
        let builder = World::builder(&rules.build().unwrap());
        allocation_counter::measure(|| drop(builder.load(&save).unwrap_err())).bytes_max
    };
    assert!(peak("kind A { n: number; t: text }") < 9000);
    assert!(peak("kind B {}") < 9000);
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

#[cfg(windows)]
#[test]
fn saving_waits_for_a_reader_but_not_for_ever() {
    use std::os::windows::fs::OpenOptionsExt;
    use std::{fs, thread, time::Duration};
    const FILE_SHARE_READ: u32 = 1;
    let ((_, world), folder) = (start(CHURN), tempfile::tempdir().unwrap());
    let file = folder.path().join("a.save");
    fs::write(&file, "earlier").unwrap();
    let reader = fs::File::options().read(true).share_mode(FILE_SHARE_READ).open(&file).unwrap();

    fails(world.save_file(&file), "io", "a.save");
    assert_eq!(fs::read(&file).unwrap(), b"earlier");
    assert_eq!(file_names(folder.path()), ["a.save"]);

    thread::spawn(move || {
        thread::sleep(Duration::from_millis(300));
        drop(reader);
    });
    world.save_file(&file).unwrap();
    assert_eq!(fs::read(&file).unwrap(), world.save());
}

#[test]
fn format_1_opens_for_good() -> Result<(), Error> {
    let rules = Rules::compile(include_str!("fixtures/format-1.ord"))?;
    let save = include_bytes!("fixtures/format-1.save");
    let mut world = World::builder(&rules).load(save)?;
    assert!(world.save().ends_with(&save[12..]), "all that the file holds is in the world");
    assert!(world.warnings().is_empty());
    assert_eq!((world.seed(), world.ticks()), (42, 2));
    assert_eq!(world.hash().to_string(), "fa87ba77511c198928b0861028c312aa");
    shows(&world, "\"{year} {capital}\"", "1838 日本");
    let nations = "map(Nation, \"{name} {money} {atWar} {rival}\")";
    shows(&world, nations, "Perú -12.34 true none, 日本 0 false Perú");
    let pops = "map(Pop, \"{id} {nation} {job} {share}\")";
    shows(&world, pops, "3 Perú farmer 0.5, 1 日本 machine worker 0.333333333333333");
    shows(&world, "map(Pop, zeal)", "113, 11");
    advance(&mut world, 2);
    let waiting = &world.choices()[0];
    world.choose("sermon", waiting.id, "listen")?;
    shows(&world, "[map(Pop, zeal), map(Nation, money)]", "110, 10, -11.34, 1");
    apply(&mut world, "spawn Pop { nation = capital }");
    shows(&world, "max(Pop, id)", "5");
    Ok(())
}

/// `format-2.save` has the body of `format-1.save`. Its packages are the game `fixture` 1.0.0, the
/// mod `toll` 1.5.0, which was once migrated to 2.0.0, and the former mod `gone` 1.0.0.
#[test]
fn format_2_opens_for_good() -> Result<(), Error> {
    let rules = |version: &str, more: Option<Mod>| {
        let toll = Mod::new("toll", version).source("toll.ord", "setup { year += 100 }");
        let game = Rules::builder().files([
            ("ordain.toml", "name = 'fixture'\nversion = '1.0.0'"),
            ("rules.ord", include_str!("fixtures/format-1.ord")),
        ]);
        more.into_iter().fold(game.with_mod(toll), |game, more| game.with_mod(more)).build()
    };
    let save = include_bytes!("fixtures/format-2.save");
    let world = World::builder(&rules("1.5.0", None)?).load(save)?;
    assert!(world.save() == save && world.warnings().is_empty());
    assert_eq!(world.hash().to_string(), "fa87ba77511c198928b0861028c312aa");

    let later =
        "setup { year = 0 }\nmigrate \"1.0.0\" { year = 0 }\nmigrate \"1.1.0\" { year += 1 }";
    let back = Mod::new("gone", "1.1.0").source("gone.ord", later);
    shows(&World::builder(&rules("2.0.0", Some(back))?).load(save)?, "year", "1839");
    Ok(())
}
