//! Tests that the example game `realm` behaves as its README says.

use std::fs;

use ordain::{Evaluator, Message, Rules, World};

use crate::{advance, check_holds, game, number, project};

#[test]
fn the_mods_change_the_realm() {
    let rules = game("realm", &["railways", "long-peace"]);
    let mut world = World::new(&rules, 0).unwrap();
    advance(&mut world, 36);
    check_holds(
        &world,
        &[
            "max(Province, railway) == 3",
            "warsFought < 4",
            r#"Good["fish"].volatility == 0.03"#,
            "max(Unit, attack) >= 15",
        ],
    );
}

fn realm() -> Rules {
    game("realm", &[])
}

/// Conditions that hold while the realm is stable: no value has exploded, collapsed or reached the
/// end of its range.
const SOUND: &[&str] = &[
    "all(Good, price / basePrice in 0.33..3 and supply > 0)",
    "all(Nation, literacy in 10..99 and unrest in 0.1..8 and prestige in 1..200)",
    "all(Nation, money / population in 0.01..10 and taxRate in 0.051..0.399)",
    "all(Nation, capital.controllingNation == it)",
    "all(Province, population / census in 0.1..5 and wage in 0.1..10)",
    "all(Province where occupied, owningNation.war != none)",
    "all(Province where occupied, owningNation.war == controllingNation.war)",
    "all(Pop, size > 0 and savings > 0 and conciousness in 0.1..9.9)",
    "all(Unit, strength > 5)",
    "max(Nation, literacy) - min(Nation, literacy) > 5",
];

/// Formulas whose values must change from each year to the next.
const MOVING: &[&str] = &[
    r#"Good["grain"].price"#,
    r#"Good["machine_parts"].price"#,
    "sum(Nation, literacy)",
    "sum(Nation, unrest)",
    "sum(Nation, money)",
    "sum(Nation, prestige)",
    "sum(Unit, strength)",
    "sum(Pop, size * size)",
];

fn check_years(world: &mut World, years: u64) {
    let people = |world: &World| number(world, "sum(Pop, size)");
    let money = |world: &World| number(world, "sum(Nation, money) + sum(Pop, savings)");
    let (first_people, first_money) = (people(world), money(world));
    for _ in 0..years {
        let before: Vec<_> = MOVING.iter().map(|formula| number(world, formula)).collect();
        advance(world, 12);
        check_holds(world, SOUND);
        for (formula, before) in MOVING.iter().zip(before) {
            assert_ne!(number(world, formula), before, "{formula} froze by tick {}", world.ticks());
        }
        assert_eq!(people(world), first_people);
        assert!((money(world) / first_money - 1.0).abs() < 1e-12);
    }
}

#[test]
fn the_realm_lives_through_its_ten_years() {
    let rules = realm();
    assert_eq!((rules.name(), rules.version(), rules.ticks()), ("realm", "1.0.0", Some(120)));
    let mut world = World::new(&rules, 0).unwrap();
    check_holds(&world, &["count(Nation) == 171", "count(Province) == 6204", "count(Pop) > 30000"]);
    check_years(&mut world, 10);
    check_holds(&world, &["migrants > 0", "warsFought > count(War)", "provincesCeded > 0"]);
    let messages = world.take_messages();
    assert_eq!(messages.iter().filter(|it| matches!(it, Message::Log { .. })).count(), 10);
    assert!(
        messages.iter().any(|it| matches!(it, Message::Event { name, .. } if name == "blight"))
    );
    check_holds(&world, &["any(Unit, has(veteran))", "any(Nation, has(literate))"]);
}

#[test]
#[ignore = "takes a minute or two"]
fn the_realm_lives_for_a_century() {
    for seed in 1..=3 {
        check_years(&mut World::new(&realm(), seed).unwrap(), 100);
    }
}

#[test]
fn every_way_of_running_the_realm_gives_one_world() {
    let rules = realm();
    let after = |ticks, evaluator, threads| {
        let builder = World::builder(&rules).seed(5).evaluator(evaluator).threads(threads);
        let mut world = builder.start().unwrap();
        advance(&mut world, ticks);
        world
    };
    let hash = after(6, Evaluator::Batch, 1).hash();
    assert_eq!(after(6, Evaluator::Batch, 3).hash(), hash);
    assert_eq!(after(6, Evaluator::Row, 1).hash(), hash);

    let mut loaded = World::builder(&rules).load(&after(2, Evaluator::Batch, 1).save()).unwrap();
    advance(&mut loaded, 4);
    assert_eq!(loaded.hash(), hash);
}

#[test]
fn an_exported_realm_loads_back() {
    let rules = realm();
    let mut world = World::new(&rules, 0).unwrap();
    advance(&mut world, 9);
    check_holds(&world, &["count(War) > 0", "count(Trade) > 0"]);

    let copy = tempfile::tempdir().unwrap();
    world.export(copy.path().join("data")).unwrap();
    for file in fs::read_dir(project("examples/realm")).unwrap().map(Result::unwrap) {
        if file.path().is_file() {
            fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
        }
    }
    let mut loaded = World::new(&Rules::load(copy.path()).unwrap(), 0).unwrap();
    for kind in rules.kind_names() {
        let table = |world: &World| {
            let mut table = Vec::new();
            world.write_table(world.rules().kind(kind).unwrap(), &mut table).unwrap();
            table
        };
        assert!(table(&loaded) == table(&world), "{kind} differs");
    }
    for total in ["sum(Pop, savings)", "sum(Nation, money * unrest)", "sum(Good, price)"] {
        assert_eq!(number(&loaded, total), number(&world, total), "{total}");
    }
    advance(&mut loaded, 1);
}
