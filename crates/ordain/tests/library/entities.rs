//! Resolving handles, and reading and writing one entity at a time.

use ordain::{Limits, Rules, Value, World};

use crate::support::*;

#[test]
fn names_and_types_are_checked_when_resolved() {
    let (rules, _) = start(CHURN);
    fails(rules.kind("Natoin"), "unknown-kind", "did you mean `Nation`?");
    fails(rules.kind(""), "unknown-kind", "");
    fails(rules.field::<f64>("Nation", "mony"), "unknown-field", "did you mean `money`?");
    fails(rules.field::<bool>("Nation", "money"), "type-mismatch", "`bool`");
    fails(rules.field::<u32>("Pop", "size"), "type-mismatch", "`u32`");
    fails(rules.field::<String>("Nation", "people"), "type-mismatch", "`String`");
    fails(rules.global::<f64>("birth"), "unknown-field", "did you mean `births`?");
    fails(rules.global::<Link>("motto"), "type-mismatch", "");
}

#[test]
fn every_type_is_written_and_read() -> Result<(), ordain::Error> {
    let (rules, mut world) = start(CHURN);
    let (job, job_name) = (rules.field::<u32>("Pop", "job")?, rules.field::<String>("Pop", "job")?);
    let (money, rival) =
        (rules.field::<f64>("Nation", "money")?, rules.field::<Link>("Nation", "rival")?);
    let (at_war, motto) =
        (rules.field::<bool>("Nation", "atWar")?, rules.global::<String>("motto")?);
    let spain = world.find(rules.kind("Nation")?, &["Spain".into()]).unwrap();
    let pop = world.entity(rules.kind("Pop")?, 3).unwrap();
    world.set(pop, job, 2_u32)?;
    assert_eq!(world.get(pop, job_name)?, "clerk");
    world.set(pop, job_name, "soldier")?;
    assert_eq!(world.get(pop, job)?, 1);
    world.set(spain, money, 1.005)?;
    world.set(spain, at_war, true)?;
    assert_eq!((world.get(spain, money)?, world.get(spain, at_war)?), (1.01, true));
    world.set(spain, rival, spain)?;
    assert_eq!(world.get(spain, rules.field::<Value>("Nation", "rival")?)?, spain.into());
    world.set(spain, rival, None)?;
    assert_eq!(world.get(spain, rival)?, None);
    world.set_global(motto, "war")?;
    assert_eq!(world.global(motto)?, "war");
    assert_eq!((world.key(spain), world.key(pop)), (Some("Spain".into()), None));
    Ok(())
}

#[test]
fn a_derived_field_is_current_and_cannot_be_stored() -> Result<(), ordain::Error> {
    let (rules, mut world) = start("kind Pop { size: int = 4; share = 1 / size }");
    let (size, share) = (rules.field::<f64>("Pop", "size")?, rules.field::<f64>("Pop", "share")?);
    let pop = world.spawn(rules.kind("Pop")?).finish()?;
    assert_eq!(world.get(pop, share)?, 0.25);
    world.set(pop, size, 0)?;
    fails(world.get(pop, share), "fault", "division by zero");
    fails(world.set(pop, share, 1), "not-assignable", "`share`");
    fails(world.fill(share, &[1.0]), "not-assignable", "`share`");
    fails(world.column(share), "not-assignable", "`share`");
    Ok(())
}

#[test]
fn a_refused_store_or_spawn_changes_nothing() -> Result<(), ordain::Error> {
    let (rules, mut world) = start(CHURN);
    let before = world.hash();
    let mut check = |kind, field, value: Value, code, words| {
        let (kind, field) = (rules.kind(kind).unwrap(), rules.field::<Value>(kind, field).unwrap());
        let first = world.entity(kind, 1).unwrap();
        fails(world.set(first, field, value.clone()), code, words);
        fails(world.spawn(kind).set(field, value).finish(), code, words);
    };
    check("Nation", "money", f64::NAN.into(), "type-mismatch", "not finite");
    check("Town", "unrest", f64::INFINITY.into(), "type-mismatch", "not finite");
    check("Nation", "money", 1e300.into(), "fault", "too large");
    check("Nation", "money", "12".into(), "type-mismatch", "found text");
    check("Nation", "atWar", 1.into(), "type-mismatch", "found a number");
    check("Nation", "name", vec![1].into(), "type-mismatch", "found a list");
    check("Nation", "name", "Peru".into(), "fault", "duplicate key");
    check("Pop", "job", "king".into(), "type-mismatch", "no member `king`");
    check("Pop", "town", Value::None, "fault", "parent");
    let first = |kind, id| world.entity(rules.kind(kind).unwrap(), id).unwrap();
    let (pop, top, under) = (first("Pop", 1), first("Office", 1), first("Office", 2));
    fails(world.set(pop, rules.field::<u32>("Pop", "job")?, 3_u32), "type-mismatch", "number 3");
    fails(world.set(top, rules.field::<Link>("Office", "above")?, under), "fault", "cycle");
    fails(world.set_global(rules.global::<f64>("births")?, f64::NAN), "type-mismatch", "`births`");
    assert_eq!(world.hash(), before);
    Ok(())
}

#[test]
fn stale_and_misplaced_entities_are_errors() -> Result<(), ordain::Error> {
    let (rules, mut world) = start(CHURN);
    let (nation, town) = (rules.kind("Nation")?, rules.kind("Town")?);
    let (money, rival) =
        (rules.field::<f64>("Nation", "money")?, rules.field::<Link>("Nation", "rival")?);
    let [france, spain] = [1, 2].map(|id| world.entity(nation, id).unwrap());
    let paris = world.entity(town, 1).unwrap();
    assert!(world.destroy(spain));
    for _ in 0..2 {
        assert!(!world.contains(spain) && !world.destroy(spain) && world.key(spain).is_none());
        fails(world.get(spain, money), "no-entity", "Nation 2 does not exist");
        fails(world.set(spain, money, 1), "no-entity", "Nation 2 does not exist");
        fails(world.set(france, rival, spain), "type-mismatch", "Nation 2 does not exist");
        world.compact();
    }
    assert_eq!(world.spawn(nation).finish()?.id(), 4);
    fails(world.get(paris, money), "type-mismatch", "no `Nation`");
    fails(world.set(france, rival, paris), "type-mismatch", "another kind");
    fails(world.spawn(town).set(money, 1).finish(), "type-mismatch", "another kind");
    for id in [0, 2, 5, u32::MAX.into(), (1 << 32) + 1, u64::MAX] {
        assert_eq!(world.entity(nation, id), None);
    }
    Ok(())
}

#[test]
fn handles_of_other_rules_are_refused() -> Result<(), ordain::Error> {
    let (rules, mut world) = start("kind Nation { name: key }\nsetup { spawn Nation {} }");
    let (other, other_world) = start(&format!("{CHURN}\neffect cheer() {{ births += 1 }}"));
    let (own, before) = (world.entity(rules.kind("Nation")?, 1).unwrap(), world.hash());
    let (kind, size) = (other.kind("Pop")?, other.field::<f64>("Pop", "size")?);
    let (births, formula) = (other.global::<f64>("births")?, other.query("births")?);
    let outcomes = [
        world.get(own, size).map(drop),
        world.set(own, size, 1),
        world.global(births).map(drop),
        world.set_global(births, 1),
        world.column(size).map(drop),
        world.fill(size, &[]),
        world.spawn(kind).set(size, 1).finish().map(drop),
        world.spawn(rules.kind("Nation")?).set(size, 1).finish().map(drop),
        world.call(other.effect("cheer")?, &[]),
        world.apply(&other.script(&ordain::Source::new("script", "births = 1"))?),
        world.eval(&formula, &[]).map(drop),
        world.roll(&formula, &[]).map(drop),
        world.write_table(kind, Vec::new()),
    ];
    outcomes.into_iter().for_each(|outcome| fails(outcome, "wrong-rules", ""));
    assert_eq!((world.count(kind), world.entities(kind).count()), (0, 0));
    assert_eq!((world.entity(kind, 1), world.find(kind, &[])), (None, None));
    let stranger = other_world.entity(kind, 1).unwrap();
    assert!(!world.contains(stranger) && !world.destroy(stranger));
    assert_eq!(world.hash(), before);
    Ok(())
}

#[test]
fn keys_find_entities() -> Result<(), ordain::Error> {
    let (rules, mut world) = start(CHURN);
    apply(&mut world, "Nation { spawn Stock { job = \"clerk\" } }");
    let (nation, stock) = (rules.kind("Nation")?, rules.kind("Stock")?);
    let peru = Value::from(world.find(nation, &["Peru".into()]));
    assert_eq!(world.find(stock, &[peru.clone(), "clerk".into()]), world.entity(stock, 3));
    let absent: [&[Value]; 5] = [
        &[peru.clone(), "farmer".into()],
        &[peru.clone(), "king".into()],
        &["clerk".into(), peru],
        &[Value::None, "clerk".into()],
        &[],
    ];
    assert_eq!(absent.map(|key| world.find(stock, key)), [None; 5]);
    assert_eq!(world.find(rules.kind("Town")?, &[]), None);
    Ok(())
}

#[test]
fn the_memory_limit_holds_for_the_host_too() -> Result<(), ordain::Error> {
    let limits = Limits::defaults().memory(1000);
    let rules = Rules::builder().source("a", "kind A { t: text }").limits(limits).build()?;
    let (kind, text) = (rules.kind("A")?, rules.field::<String>("A", "t")?);
    let mut world = World::new(&rules, 0)?;
    let first = world.spawn(kind).finish()?;
    fails(world.set(first, text, "x".repeat(1000)), "limit", "memory");
    fails(world.fill(text, &["x".repeat(1000)]), "limit", "memory");
    fails((0..100).try_for_each(|_| world.spawn(kind).finish().map(drop)), "limit", "memory");
    world.destroy(first);
    world.spawn(kind).finish().map(drop)
}

#[test]
fn an_entity_passes_through_a_number_and_knows_its_kind() {
    let (rules, mut world) = start(CHURN);
    let spain = world.find(rules.kind("Nation").unwrap(), &["Spain".into()]).unwrap();
    assert_eq!(ordain::Entity::from_bits(spain.to_bits()), spain);
    assert_eq!(spain.to_bits() as u32, 2);
    world.destroy(spain);
    assert_eq!(rules.kind_name(spain), Some("Nation"));
    for bits in [0, 2, u64::MAX] {
        let nobody = ordain::Entity::from_bits(bits);
        assert_eq!((rules.kind_name(nobody), world.destroy(nobody)), (None, false));
    }
}
