//! Sets, lists, keyed fields and formula bounds through the host's calls, in diffs and in saves.

use ordain::{Diff, Entity, Error, Limits, Rules, Value, World};

use crate::support::*;

const GAME: &str = r#"enum Good { grain, "iron ore" }
    kind Town { name: key; foes: mutual set Town; goods: set Good; rates: [int] in 0..9; stock: int by Good }
    setup { every ["a", "b", "c"] as n { spawn Town { name = n } } }"#;

#[test]
fn sets_and_lists_are_vectors() -> Result<(), Error> {
    let (rules, mut world) = start(GAME);
    let towns: Vec<_> = world.entities(rules.kind("Town")?).collect();
    let foes = rules.field::<Vec<Entity>>("Town", "foes")?;
    world.set(towns[0], foes, [towns[2], towns[1], towns[2]])?;
    assert_eq!(world.get(towns[0], foes)?, towns[1..]);
    let new = world.spawn(rules.kind("Town")?).set(foes, [towns[1]]).finish()?;
    assert_eq!(world.get(towns[1], foes)?, [towns[0], new]);
    world.retain(rules.kind("Town")?, &[false, true, true, true])?;
    assert_eq!(world.get(towns[1], foes)?, [new]);
    fails(world.set(new, foes, [towns[0]]), "type-mismatch", "does not exist");

    let goods = rules.field::<Vec<u32>>("Town", "goods")?;
    world.set(new, goods, [1, 0])?;
    assert_eq!(
        world.get(new, rules.field::<Vec<String>>("Town", "goods")?)?,
        ["grain", "iron ore"]
    );
    fails(world.set(new, goods, [2]), "type-mismatch", "no member number 2");
    world.fill(rules.field("Town", "rates")?, &[vec![1.2, 50.0], vec![], vec![3.0]])?;
    shows(&world, "flatten(map(Town, rates))", "1, 9, 3");
    fails(rules.field::<Vec<bool>>("Town", "rates"), "type-mismatch", "`Vec<bool>`");
    Ok(())
}

#[test]
fn each_key_of_a_keyed_field_is_a_field() -> Result<(), Error> {
    let (rules, mut world) = start(GAME);
    assert!(rules.field_names("Town").skip(4).eq(["stock.grain", "stock.iron ore"]));
    let ore = rules.field::<f64>("Town", "stock.iron ore")?;
    world.fill(ore, &[1.0, 2.0, 3.0])?;
    apply(&mut world, r#"Town { stock["iron ore"] *= 2 }"#);
    assert_eq!(*world.column(ore)?, [2.0, 4.0, 6.0]);
    fails(rules.field::<Value>("Town", "stock"), "unknown-field", "`stock.grain`");
    Ok(())
}

#[test]
fn every_change_by_the_host_keeps_formula_bounds() -> Result<(), Error> {
    let (rules, mut world) = start("kind Unit { rank: int = 9 in 0..count(every Unit) }");
    let (unit, rank) = (rules.kind("Unit")?, rules.field::<f64>("Unit", "rank")?);
    world.spawn_many(unit, 3)?;
    assert_eq!(*world.column(rank)?, [3.0; 3]);
    world.retain(unit, &[true, false, true])?;
    assert_eq!(*world.column(rank)?, [2.0; 2]);
    world.fill(rank, &[1.0, 8.0])?;
    assert_eq!(*world.column(rank)?, [1.0, 2.0]);
    Ok(())
}

#[test]
fn a_change_whose_bounds_reach_a_limit_is_undone() -> Result<(), Error> {
    let text = "kind Unit { n: int = 1; hp: int in 0..sum(1..n, it % 7) }\nsetup { spawn Unit {} }";
    let limits = Limits::defaults().work(100_000);
    let rules = Rules::builder().source("g.ord", text).limits(limits).build()?;
    let (mut world, unit) = (World::new(&rules, 0)?, rules.kind("Unit")?);
    let (n, first) = (rules.field::<f64>("Unit", "n")?, world.entity(unit, 1).unwrap());
    let before = world.hash();
    fails(world.set(first, n, 500_000), "limit", "");
    fails(world.fill(n, &[500_000.0]), "limit", "");
    fails(world.spawn(unit).set(n, 500_000).finish(), "limit", "");
    assert_eq!(world.hash(), before);
    Ok(())
}

#[test]
fn a_diff_and_a_trace_show_a_long_list_by_what_differs() -> Result<(), Error> {
    let (rules, mut world) =
        start("global xs: [int]\nglobal ys: [text]\nsetup { xs = map(1..40, it) }");
    let before = world.save();
    world.trace_global(rules.global::<Value>("xs")?)?;
    apply(&mut world, "xs -= 7; xs += [3, 99]; ys += \"a\"");
    let diff = Diff::of_saves(&before, &world.save())?.to_string();
    assert!(
        diff.ends_with("xs gains 3, 99; loses 7 (40 → 41 elements)\nys [] → [\"a\"]"),
        "{diff}"
    );
    assert!(world.take_writes()[0].to_string().contains("xs loses 7 (40 → 39 elements)"));
    Ok(())
}

#[test]
fn a_save_follows_changes_to_its_collections() -> Result<(), Error> {
    let rules = |members: &str, field: &str| {
        Rules::compile(format!("enum E {{ {members} }}\nkind K {{ {field} }}"))
    };
    for (old, value, members, new, expected) in [
        ("f: E", r#"f = "b""#, "a, b", "f: [E]", "b/b"),
        ("f: K", "f = find(every K, id == 3)", "a", "f: set K", "/"),
        ("f: [E]", r#"f = ["b", "a", "b"]"#, "a, b", "f: set E", "a, b/a, b"),
        ("f: set E", r#"f = ["a", "b"]"#, "z was b, a", "f: set E", "z, a/z, a"),
        ("f: set E", r#"f = ["a", "b"]"#, "c was a was b", "f: set E", "c/c"),
        ("f: [int]", "f = [1, 50]", "a", "f: [int] in 0..9", "1, 9/1, 9"),
        ("f: set K", "f = every K where id == 1", "a", "f: mutual set K", "1, 2/1"),
        ("g: int by E", r#"g["b"] = id"#, "n, z was b, a", "f: int by E was g", "0, 1, 0/0, 2, 0"),
    ] {
        let mut world = World::new(&rules("a, b", old)?, 0)?;
        apply(&mut world, &format!("repeat 2 {{ spawn K {{}} }}; K {{ {value} }}"));
        assert_eq!(World::builder(world.rules()).load(&world.save())?.hash(), world.hash());
        let loaded = World::builder(&rules(members, new)?).load(&world.save())?;
        let expected = Vec::from_iter(expected.split('/')).into();
        assert_eq!(eval(&loaded, r#"map(K, "{f}")"#), expected, "{old} to {new}");
    }

    let mut world = World::new(&rules("a, b", "f: [E]; g: int by E")?, 0)?;
    apply(&mut world, r#"spawn K { f = ["a", "b", "a"] }"#);
    let (save, without_a) = (world.save(), rules("b", "f: [E]; g: int by E")?);
    fails(World::builder(&without_a).load(&save), "save-mismatch", "`K.g.a`");
    let loaded = World::builder(&without_a).drop_unknown().load(&save)?;
    shows(&loaded, "map(K, f)", "b");
    assert!(loaded.warnings()[0].message().contains("2 elements are gone"));
    fails(
        World::builder(&rules("a, b", "f: E; g: int by E")?).load(&save),
        "save-mismatch",
        "`K.f`",
    );
    Ok(())
}
