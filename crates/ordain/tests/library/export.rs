//! Exported tables load back to the same values.

use std::fs;

use ordain::{Entity, Error, Mod, Rules, RulesBuilder, Value, World};

use crate::support::*;

const GAME: &str = r#"
    enum Mood { calm, Calm, "=angry", "1,5", " odd ", "none", "[a;" }
    kind Named { name: key; note: text = "none yet"; mood: Mood = "Calm"; friend: Named; flag: bool = true }
    kind Node { above: parent Node?; owner: Named; x: number = 3; year: Year; feeling: Feeling }
    kind Pair { owner: parent Named; node: Node; word: text; key(owner, node, word) }
    kind Year { n: decimal(3) = 1; key(n); pair: Pair }
    kind Feeling { mood: Mood; key(mood) }
    kind Bare {}
    kind Many {
      named: [Named]; friends: set Named; rivals: mutual set Many; years: [Year]; feelings: set Feeling
      moods: set Mood; order: [Mood]; texts: [text] = ["x"]; xs: [number]; flags: [bool]; each: text by Mood
    }
"#;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "é", "国", " ", "\t", "\n", "\r", "\r\n", "\"", "'", ",", ";", "|", "=", "-", "@", "1", "1,5",
    "1.234", "NA", "none", "Total", "id", "name", "true", "sep=", "\u{feff}", "\u{a0}", "\u{1a}", "```",
    "[", "]", "{", "}", "“", "”", "„", "‘", "’",
];

#[rustfmt::skip]
const NUMBERS: &[f64] = &[
    0.0, 1.0, -1.234, 1.234, 123.456, 1234.0, 0.1 + 0.2, 1e21, -1e-7, 5e-324, f64::MAX, 9007199254740991.0,
];

fn random_world(rules: &Rules, dice: &mut Dice) -> World {
    let mut world = World::new(rules, 0).unwrap();
    let (kinds, moods): (Vec<_>, Vec<_>) =
        (rules.kind_names().collect(), rules.members("Mood").unwrap().collect());
    let mut made: Vec<Entity> = Vec::new();
    for _ in 0..dice.below(120) {
        let kind = dice.pick(&kinds).unwrap();
        let owner = world.entities(rules.kind("Named").unwrap()).last();
        let mut spawn = world.spawn(rules.kind(kind).unwrap());
        if kind == "Pair" {
            spawn = spawn.set(rules.field::<Link>(kind, "owner").unwrap(), owner);
        }
        let Ok(entity) = spawn.finish() else { continue };
        made.push(entity);
        for field in rules.field_names(kind).map(|name| rules.field::<Value>(kind, name).unwrap()) {
            // Try values of every type. The field accepts those that fit, and errors are ignored.
            let text: String = (0..dice.below(4)).map(|_| dice.pick(PIECES).unwrap()).collect();
            let mut offers = vec![dice.pick(&moods).into(), text.into(), dice.pick(NUMBERS).into()];
            offers.push((dice.below(2) == 0).into());
            offers.extend((0..4).map(|_| Value::from(dice.pick(&made))));
            for sort in 0..6 {
                let len = dice.below(4);
                let element = |_| match sort {
                    0 => dice.pick(&moods).into(),
                    1 => String::from_iter((0..dice.below(4)).map(|_| dice.pick(PIECES).unwrap()))
                        .into(),
                    2 => dice.pick(NUMBERS).into(),
                    3 => (dice.below(2) == 0).into(),
                    _ => Value::from(dice.pick(&made).filter(|_| dice.below(4) > 0)),
                };
                let list: Vec<Value> = (0..len).map(element).collect();
                offers.extend((len > 0 || dice.below(6) == 0).then(|| list.into()));
            }
            offers.into_iter().for_each(|value| drop(world.set(entity, field, value)));
        }
        if dice.below(6) == 0 {
            world.destroy(dice.pick(&made).unwrap());
        }
    }
    world
}

#[test]
fn random_worlds_load_back_from_their_tables() -> Result<(), Error> {
    let (rules, mut rows) = (Rules::compile(GAME)?, 0);
    for seed in 0..300 {
        let world = random_world(&rules, &mut Dice::new(seed));
        let mut builder = Rules::builder().source("a.ord", GAME);
        for kind in rules.kind_names() {
            let mut bytes = Vec::new();
            world.write_table(rules.kind(kind)?, &mut bytes)?;
            builder = builder.data(kind, ordain::Source::decode(kind, &bytes)?.text());
        }
        let loaded = builder.build().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let loaded = World::new(&loaded, 0)?;
        assert_eq!(contents(&loaded), contents(&world), "seed {seed}");
        // A table does not hold the ids of destroyed entities, which the hash of `id` covers.
        let hashes = |world: &World| {
            Vec::from_iter(
                world.column_hashes().into_iter().filter(|(name, _)| !name.ends_with(".id")),
            )
        };
        assert_eq!(hashes(&loaded), hashes(&world), "seed {seed}");
        rows += contents(&world).len();
    }
    assert!(rows > 5000, "{rows}");
    Ok(())
}

#[test]
fn an_export_is_the_data_folder_of_a_game() -> Result<(), Error> {
    let (rules, folder) = (Rules::compile(GAME)?, tempfile::tempdir().unwrap());
    let world = random_world(&rules, &mut Dice::new(1));
    world.export(folder.path().join("data"))?;
    ordain::write_file(folder.path().join("ordain.toml"), b"name = \"a\"\nversion = \"1\"")?;
    ordain::write_file(folder.path().join("a.ord"), GAME.as_bytes())?;
    assert_eq!(contents(&World::new(&Rules::load(folder.path())?, 0)?), contents(&world));
    Ok(())
}

#[test]
fn rows_are_in_id_order_and_links_are_keys_or_ids() -> Result<(), Error> {
    let (rules, mut world) = start(GAME);
    apply(&mut world, "spawn Named as n { name = \"=x\" }; repeat 3 { spawn Node { owner = n } }");
    apply(&mut world, "Node where id == 1 { above = find(every Node, id == 3) }");
    apply(&mut world, "Node where id == 2 { destroy }");
    let mut bytes = Vec::new();
    world.write_table(rules.kind("Node")?, &mut bytes)?;
    let expected = "id,above,owner,x,year,feeling\n1,3,'=x,3,,\n3,,'=x,3,,\n";
    assert_eq!(String::from_utf8(bytes).unwrap(), expected);
    fails(world.write_table(rules.kind("Node")?, &mut [0; 8][..]), "io", "cannot write");
    Ok(())
}

#[test]
fn a_failed_export_replaces_no_file() -> Result<(), Error> {
    let (rules, mut world) = start("kind A {}\nkind B { t: text }");
    let folder = tempfile::tempdir().unwrap();
    world.export(folder.path())?;
    world.spawn(rules.kind("A")?).finish()?;
    world.spawn(rules.kind("B")?).set(rules.field::<String>("B", "t")?, "a\0b").finish()?;
    fails(world.export(folder.path()), "io", "NUL");
    assert_eq!(file_names(folder.path()), ["A.csv", "B.csv"]);
    assert_eq!(fs::read(folder.path().join("A.csv")).unwrap(), b"id\n");
    Ok(())
}

/// Exports a new world of these rules, and starts a second world from the exported tables. `mods`
/// is called with `false` for the first world and `true` for the second.
fn restarted(text: &str, mods: impl Fn(bool) -> Vec<Mod>) -> Result<World, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("ordain.toml"), "name = 'g'\nversion = '1'").unwrap();
    fs::write(folder.path().join("g.ord"), text).unwrap();
    let world = |is_second| {
        let game = Rules::builder().folder(folder.path());
        World::new(&mods(is_second).into_iter().fold(game, RulesBuilder::with_mod).build()?, 0)
    };
    world(false)?.export(folder.path().join("data"))?;
    world(true)
}

#[test]
fn setup_does_not_change_exported_entities_again() -> Result<(), Error> {
    for (body, changed) in
        [("spawn Pop {}", "`Pop`"), ("if count(Pop) == 0 { spawn Pop {} }", "`Pop.size`")]
    {
        let text = format!(
            "global year: int\nglobal first: Pop\nkind Pop {{ size: int }}
             setup {{ year = 1836; {body}; Pop {{ size += 5 }}; first = find(Pop, id == 1) }}"
        );
        let world = restarted(&text, |_| Vec::new())?;
        shows(&world, "[count(Pop), first.size, year]", "1, 5, 1836");
        assert_eq!(places(world.warnings()), ["setup-done.csv setup-done"]);
        assert!(world.warnings()[0].message().contains(changed));
    }
    Ok(())
}

#[test]
fn a_global_list_holds_no_entity_that_only_the_repeated_setup_made() -> Result<(), Error> {
    let text = "global all: [Pop]\nkind Pop {}\nsetup { spawn Pop {}; all = every Pop }";
    let world = restarted(text, |_| Vec::new())?;
    shows(&world, "count(all)", "1");
    Ok(())
}

#[test]
fn a_guarded_setup_and_that_of_a_new_mod_run_over_an_export() -> Result<(), Error> {
    let text = "kind Pop { stat size: int }\nmodifier big on Pop { size += 100 }
        setup { if count(Pop) == 0 { spawn Pop {} }; Pop { attach big } }";
    let adding = |name, gain| {
        Mod::new(name, "1").source(name, format!("setup {{ Pop {{ size += {gain} }} }}"))
    };
    let world = restarted(text, |is_second| Vec::from_iter(is_second.then(|| adding("new", 1))))?;
    shows(&world, "map(Pop, size)", "101");
    assert!(world.warnings().is_empty());

    let both = |is_second: bool| {
        Vec::from_iter(is_second.then(|| adding("new", 1)).into_iter().chain([adding("old", 10)]))
    };
    shows(&restarted(text, both)?, "map(Pop, size)", "111");
    Ok(())
}

#[test]
fn the_tables_of_a_mod_are_not_laid_over_an_export_again() -> Result<(), Error> {
    let adding = |name, size| Mod::new(name, "1").data("Pop", format!("size\n{size}"));
    let mods = |is_second: bool| {
        Vec::from_iter([adding("old", 1)].into_iter().chain(is_second.then(|| adding("new", 2))))
    };
    let world = restarted("kind Pop { size: int }", mods)?;
    shows(&world, "map(Pop, size)", "1, 2");
    assert_eq!(places(world.rules().warnings()), ["setup-done.csv setup-done"]);
    Ok(())
}
