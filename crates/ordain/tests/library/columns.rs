//! Reading and writing a field for all entities of a kind at once.

use std::borrow::Cow;

use ordain::{Entity, Error};

use crate::support::*;

#[test]
fn columns_follow_the_entities_through_churn() -> Result<(), Error> {
    let (rules, mut world) = start(CHURN);
    let (pop, town) = (rules.kind("Pop")?, rules.field::<Link>("Pop", "town")?);
    let (size, job) = (rules.field::<f64>("Pop", "size")?, rules.field::<u32>("Pop", "job")?);
    let first_town = world.entity(rules.kind("Town")?, 1);
    for _ in 0..8 {
        world.tick()?;
        world.spawn(pop).set(town, first_town).finish()?;
        let fourth = world.entities(pop).nth(3).unwrap();
        world.destroy(fourth);
        let pops: Vec<Entity> = world.entities(pop).collect();
        let jobs: Vec<_> = pops.iter().map(|&pop| world.get(pop, job).unwrap()).collect();
        assert_eq!(world.column(job)?, jobs);

        let mut compacted = world.clone();
        compacted.compact();
        assert!(matches!(compacted.column(job)?, Cow::Borrowed(column) if column == jobs));

        let ids: Vec<_> = pops.iter().map(|pop| pop.id() as f64).collect();
        world.fill(size, &ids)?;
        assert_eq!(world.column(size)?, ids);
        shows(&world, "all(Pop, size == id)", "true");
    }
    Ok(())
}

#[test]
fn a_fill_stores_as_an_assignment_does() -> Result<(), Error> {
    let (rules, mut world) = start(CHURN);
    let (unrest, money) = (rules.field("Town", "unrest")?, rules.field("Nation", "money")?);
    world.fill(unrest, &[-5.0, -0.0, 0.5, 100.0, 101.0, 1e300])?;
    assert_eq!(format!("{:?}", world.column(unrest)?), "[0.0, 0.0, 0.5, 100.0, 100.0, 100.0]");
    world.fill(money, &[1.005, -1.005, 0.001])?;
    assert_eq!(*world.column(money)?, [1.01, -1.01, 0.0]);
    let at_war = rules.field("Nation", "atWar")?;
    world.fill(at_war, &[true, false, true])?;
    assert_eq!(*world.column(at_war)?, [true, false, true]);
    let amount = rules.field::<f64>("Stock", "amount")?;
    world.fill(amount, &[])?;
    assert!(world.column(amount)?.is_empty());
    Ok(())
}

#[test]
fn filling_keys_and_links_keeps_lookups_true() -> Result<(), Error> {
    let (rules, mut world) = start(CHURN);
    let [france, spain, peru] = [1, 2, 3].map(|id| world.entity(rules.kind("Nation").unwrap(), id));
    shows(&world, "map(Nation, count(Nation by rival))", "0, 0, 3");
    world.fill(rules.field("Nation", "rival")?, &[spain, france, france])?;
    shows(&world, "map(Nation, count(Nation by rival))", "2, 1, 0");
    shows(&world, "map(Town, id)", "1, 4, 2, 5, 3, 6");
    world.fill(rules.field("Town", "nation")?, &[peru, peru, None, france, peru, None])?;
    shows(&world, "map(Town, id)", "2, 6, 5, 1, 3, 4");
    shows(&world, "map(Nation, count(Town))", "1, 0, 3");
    world.fill(rules.field("Nation", "name")?, &["Spain", "Peru", "France"].map(String::from))?;
    shows(&world, "Nation[\"France\"].id", "3");
    Ok(())
}

#[test]
fn one_bad_value_refuses_a_whole_fill() -> Result<(), Error> {
    let (rules, mut world) = start(CHURN);
    let (before, money) = (world.hash(), rules.field("Nation", "money")?);
    fails(world.fill(money, &[1.0; 2]), "wrong-arguments", "3 entities, but 2 values");
    fails(world.fill(money, &[1.0; 4]), "wrong-arguments", "3 entities, but 4 values");
    fails(world.fill(money, &[1.0, 2.0, f64::NAN]), "type-mismatch", "at index 2");
    fails(world.fill(money, &[1.0, 1e300, 3.0]), "fault", "at index 1");
    let unrest = rules.field("Town", "unrest")?;
    for number in [f64::NAN, f64::INFINITY] {
        fails(world.fill(unrest, &[number; 6]), "type-mismatch", "at index 0");
    }
    let names = ["A", "B", "A"].map(String::from);
    fails(world.fill(rules.field("Nation", "name")?, &names), "fault", "at index 2, duplicate key");
    let offices = [2, 1].map(|id| world.entity(rules.kind("Office").unwrap(), id));
    fails(world.fill(rules.field("Office", "above")?, &offices), "fault", "cycle");
    fails(world.fill(rules.field::<Link>("Pop", "town")?, &[None; 24]), "fault", "parent");
    fails(world.fill(rules.field("Pop", "job")?, &[9_u32; 24]), "type-mismatch", "at index 0");
    assert_eq!(world.hash(), before);
    Ok(())
}

#[test]
fn bulk_spawns_and_destructions_give_the_world_that_single_ones_do() {
    let rules = ordain::Rules::compile(
        r#"kind Ant { size = 2; note = "new"; friend: Ant }
           kind Egg { mother: parent Ant }
           kind Nest { name: key }"#,
    )
    .unwrap();
    let [ant, egg, nest] = ["Ant", "Egg", "Nest"].map(|name| rules.kind(name).unwrap());
    let mother = rules.field::<Option<ordain::Entity>>("Egg", "mother").unwrap();
    let sized = rules.query("count(Ant where size == 2)").unwrap();
    let (mut bulk, mut random) = (ordain::World::new(&rules, 0).unwrap(), ordain::Random::new(1));
    let mut single = bulk.clone();
    for _ in 0..30 {
        let (count, first) = (1 + random.below(40), bulk.next_id(ant).unwrap());
        bulk.spawn_many(ant, count).unwrap();
        let ants: Vec<_> = (0..count).map(|_| single.spawn(ant).finish().unwrap()).collect();
        assert_eq!(ants[0].id(), first);
        for world in [&mut bulk, &mut single] {
            world.spawn(egg).set(mother, ants[0]).finish().unwrap();
        }
        let ants: Vec<_> = single.entities(ant).collect();
        let keep: Vec<_> = ants.iter().map(|_| random.below(3) > 0).collect();
        bulk.retain(ant, &keep).unwrap();
        for (&ant, _) in ants.iter().zip(keep).filter(|(_, keep)| !keep) {
            single.destroy(ant);
        }
        assert_eq!(bulk.hash(), single.hash());
        assert_eq!(bulk.eval(&sized, &[]).unwrap(), (single.count(ant) as f64).into());
        let ids: Vec<_> = single.entities(ant).map(|ant| ant.id() as u32).collect();
        assert_eq!(*bulk.ids(ant).unwrap(), ids);
    }
    assert_eq!(bulk.spawn_many(nest, 2).unwrap_err().code(), "wrong-arguments");
    assert_eq!(bulk.spawn_many(ant, usize::MAX).unwrap_err().code(), "limit");
    assert_eq!(bulk.retain(ant, &[]).unwrap_err().code(), "wrong-arguments");
    assert_eq!(bulk.hash(), single.hash());
}

#[test]
fn a_stat_that_is_read_with_modifiers_cannot_be_filled_back() {
    let (rules, mut world) =
        start("kind U { stat hp: int = 10 }\nmodifier m on U { hp += 5 }\nsetup { spawn U {} }");
    let [hp, base] = ["hp", "base(hp)"].map(|name| rules.field::<f64>("U", name).unwrap());
    world.fill(hp, &[20.0]).unwrap();
    apply(&mut world, "U { attach m }");
    let read = world.column(hp).unwrap().to_vec();
    fails(world.fill(hp, &read), "not-assignable", "`base(hp)`");
    let read = world.column(base).unwrap().to_vec();
    world.fill(base, &read).unwrap();
    shows(&world, "map(U, [base(hp), hp])", "20, 25");
}
