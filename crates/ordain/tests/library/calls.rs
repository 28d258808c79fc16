//! Effects, scripts, formulas and messages.

use ordain::{Error, Message, Source, Value, World};

use crate::support::*;

const GAME: &str = r#"
    enum Gift { gold, land }
    kind Nation { name: key; money: number }
    setup { spawn Nation { name = "Peru" }; spawn Nation { name = "Chile" } }
    effect grant(to: Nation, gift: Gift, sums: [number]) { to.money += sum(sums); emit got(to, gift) }
    effect gamble() { Nation { money = random() } }
    rule news { Nation { log "{name} has {money}" } }
"#;

#[test]
fn effects_take_arguments_and_messages_come_in_order() -> Result<(), Error> {
    let (rules, mut world) = start(GAME);
    let chile = Value::from(world.entity(rules.kind("Nation")?, 2));
    world.call(rules.effect("grant")?, &[chile.clone(), "land".into(), vec![1, 2].into()])?;
    world.tick()?;
    let heard = world.take_messages().into_iter().map(|message| match message {
        Message::Log { tick, text, .. } => (tick, text, vec![]),
        Message::Emit { tick, name, args, .. } => (tick, name, args),
        other => panic!("{other:?}"),
    });
    let expected = [
        (0, "got".into(), vec![chile, "land".into()]),
        (1, "Peru has 0".into(), vec![]),
        (1, "Chile has 3".into(), vec![]),
    ];
    assert_eq!(heard.collect::<Vec<_>>(), expected);
    assert_eq!(world.take_messages(), []);
    Ok(())
}

#[test]
fn wrong_arguments_change_nothing() -> Result<(), Error> {
    let (rules, mut world) = start(GAME);
    fails(rules.effect("grunt"), "unknown-effect", "did you mean `grant`?");
    let (grant, nation) = (rules.effect("grant")?, rules.kind("Nation")?);
    let [peru, gone] = [1, 2].map(|id| world.entity(nation, id).unwrap());
    world.destroy(gone);
    let before = world.hash();
    fails(world.call(grant, &[peru.into()]), "wrong-arguments", "takes 3 argument(s), not 1");
    let mut check =
        |args: [Value; 3], words| fails(world.call(grant, &args), "type-mismatch", words);
    check([gone.into(), "gold".into(), vec![1].into()], "Nation 2 does not exist");
    check([peru.into(), "salt".into(), vec![1].into()], "no member `salt`");
    check([peru.into(), "gold".into(), 1.into()], "for `sums`");
    check([peru.into(), "gold".into(), vec![f64::NAN].into()], "not finite");
    fails(world.roll(&rules.query("random()")?, &[1.into()]), "wrong-arguments", "");
    assert_eq!(world.hash(), before);

    world.call(grant, &[Value::None, "gold".into(), vec![1].into()])?;
    assert_eq!(world.faults()[0].rule(), "grant");
    Ok(())
}

#[test]
fn calls_and_rolls_draw_afresh_and_evaluations_do_not() -> Result<(), Error> {
    let (rules, mut world) = start(GAME);
    let (gamble, draw) = (rules.effect("gamble")?, rules.query("random()")?);
    let mut results = Vec::new();
    for _ in 0..3 {
        world.call(gamble, &[])?;
        results.push(eval(&world, "Nation[\"Peru\"].money").as_number().unwrap());
        let foreseen = world.eval(&draw, &[])?;
        assert_eq!(world.eval(&draw, &[])?, foreseen);
        assert_eq!(world.roll(&draw, &[])?, foreseen);
        results.push(foreseen.as_number().unwrap());
    }
    results.sort_by(f64::total_cmp);
    results.dedup();
    assert_eq!(results.len(), 6);
    Ok(())
}

#[test]
fn formulas_take_inputs_like_their_examples() -> Result<(), Error> {
    let (rules, world) = start(GAME);
    let [peru, chile] =
        [1, 2].map(|id| Value::from(world.entity(rules.kind("Nation").unwrap(), id)));
    let unit = |hp: Value| Value::Object(vec![("hp".into(), hp)]);
    let source = Source::new("tooltip", "\"{owner.name}: {10 / unit.hp}\"");
    let formula = rules.query_with(&source, &[("owner", &peru), ("unit", &unit(1.into()))])?;
    assert_eq!(world.eval(&formula, &[chile, unit(4.into())])?, "Chile: 2.5".into());
    fails(world.eval(&formula, &[peru.clone(), unit(0.into())]), "fault", "division by zero");
    fails(world.eval(&formula, &[peru.clone(), unit(true.into())]), "type-mismatch", "`unit`");
    fails(world.eval(&formula, &[peru, Value::Object(vec![])]), "type-mismatch", "no field `hp`");
    let deep = (0..1000).fold(Value::from(1), |inner, _| Value::List(vec![inner]));
    fails(rules.query_with(&source, &[("deep", &deep)]), "limit", "`deep`");
    Ok(())
}

#[test]
fn scripts_and_formulas_are_checked_and_warn_of_unknown_keys() -> Result<(), Error> {
    let (rules, mut world) = start(GAME);
    fails(rules.query("sum(Nation, mony)"), "unknown-name", "did you mean `money`?");
    fails(rules.script(&Source::new("cheat", "Nation { mony = 1 }")), "unknown-name", "cheat:1:10");
    let formula = rules.query("Nation[\"Chili\"]")?;
    let script = rules.script(&Source::new("cheat", "Nation[\"Chili\"].money = 1"))?;
    assert_eq!(places(&formula.warnings(&world)), ["formula:1:8 unknown-key"]);
    assert_eq!(places(&script.warnings(&world)), ["cheat:1:8 unknown-key"]);
    apply(&mut world, "spawn Nation { name = \"Chili\" }");
    assert!(formula.warnings(&world).is_empty() && script.warnings(&world).is_empty());
    Ok(())
}

#[test]
fn a_call_reaches_its_entity_after_another_is_destroyed() {
    let (rules, mut world) = start("kind Unit { hp: int = 10 }\neffect hit(u: Unit) { u.hp -= 1 }");
    let (unit, hit) = (rules.kind("Unit").unwrap(), rules.effect("hit").unwrap());
    let units = [(); 3].map(|()| world.spawn(unit).finish().unwrap());
    world.destroy(units[0]);
    world.clone().call(hit, &[units[2].into()]).unwrap();
    world.call(hit, &[units[1].into()]).unwrap();
    shows(&world, "map(Unit, [id, hp])", "2, 9, 3, 10");
}

#[test]
fn a_fault_names_the_modifier_that_has_it() {
    let (rules, mut world) = start(
        "kind City { capital: City; size: int; stat gold: number }
         modifier trade_route on City {
           gold += capital.size
         }
         setup { repeat 20 { spawn City {} }; City { attach trade_route } }
         rule tax { City { size += gold } }",
    );
    world.tick().unwrap();
    let shown = world.faults()[0].to_string();
    assert!(shown.contains("in modifier `trade_route`, read by rule `tax`"), "{shown}");
    assert!(shown.contains("gold += capital.size") && shown.contains("size += gold"), "{shown}");
    let city = world.entity(rules.kind("City").unwrap(), 1).unwrap();
    fails(world.get(city, rules.field::<f64>("City", "gold").unwrap()), "fault", "`trade_route`");
}

#[test]
fn a_reaction_follows_a_stat_that_the_host_has_changed() {
    let (rules, mut world) =
        start("kind U { stat most: int = 9; hp: int = 9 }\non U.most changed { hp = most }");
    let unit = world.spawn(rules.kind("U").unwrap()).finish().unwrap();
    world.tick().unwrap();
    world.set(unit, rules.field::<f64>("U", "most").unwrap(), 4).unwrap();
    let mut loaded = World::builder(&rules).load(&world.save()).unwrap();
    loaded.tick().unwrap();
    shows(&loaded, "map(U, hp)", "4");
}
