//! Making, cloning, ticking and hashing worlds.

use ordain::*;

use crate::support::*;

#[test]
fn everything_that_a_game_keeps_can_cross_threads() {
    fn check<T: Send + Sync + 'static>() {}
    check::<(Rules, RulesBuilder, World, WorldBuilder, StateHash, Limits, Evaluator)>();
    check::<(Kind, Field<f64>, Global<String>, Effect, Script, Query, Entity)>();
    check::<(Error, Diagnostic, Source, Fault, Message, Value)>();
}

#[test]
fn rules_describe_themselves() {
    let (rules, _) = start(CHURN);
    let list = |names: &mut dyn Iterator<Item = &str>| names.collect::<Vec<_>>().join(" ");
    assert_eq!(list(&mut rules.kind_names()), "Nation Town Pop Stock Office");
    assert_eq!(list(&mut rules.field_names("Nation")), "name money atWar rival");
    assert_eq!(list(&mut rules.field_names("Nobody")), "");
    assert_eq!(list(&mut rules.global_names()), "births motto");
    assert_eq!(list(&mut rules.members("Job").unwrap()), "farmer soldier clerk");
    fails(rules.members("Jobs").map(drop), "unknown-type", "did you mean `Job`?");
    assert_eq!((rules.name(), rules.version(), rules.ticks()), ("", "", None));
}

#[test]
fn mistakes_in_all_sources_come_together() {
    let error = Rules::builder()
        .source("a.ord", "kind Pop { size: int }\nrule a { Pop { sise = 1 } }")
        .source("b.ord", "rule b { Pop { size = true } }")
        .build()
        .unwrap_err();
    let errors = error.diagnostics().iter().filter(|found| found.severity() == Severity::Error);
    let errors: Vec<_> = errors.cloned().collect();
    assert_eq!(places(&errors), ["a.ord:2:16 unknown-name", "b.ord:1:23 type-mismatch"]);
    assert_eq!(error.code(), "unknown-name");
    assert!(error.to_string().contains("did you mean `size`?"), "{error}");
}

#[test]
fn an_empty_world_has_neither_data_nor_setup() {
    let rules = Rules::builder()
        .source("a.ord", "global g = 3\nkind Pop { size: int }\nsetup { spawn Pop {}; g = 4 }")
        .data("Pop", "size\n5")
        .build()
        .unwrap();
    shows(&World::new(&rules, 0).unwrap(), "[count(Pop), g]", "2, 4");
    shows(&World::builder(&rules).empty().unwrap(), "[count(Pop), g]", "0, 3");
}

#[test]
fn nothing_done_to_a_clone_reaches_the_original() {
    let (rules, mut world) = start(CHURN);
    advance(&mut world, 2);
    let (before, saved) = (contents(&world), world.save());
    let mut clone = world.clone();
    advance(&mut clone, 3);
    apply(
        &mut clone,
        "Nation { name = \"New {name}\" }; motto = \"war\"; log \"{1 / (tick - 5)}\"",
    );
    apply(&mut clone, "log \"hello\"");
    clone.fill(rules.field("Town", "unrest").unwrap(), &[1.0; 6]).unwrap();
    assert!(clone.destroy(before[0].0));
    clone.compact();
    assert_eq!((clone.faults().len(), clone.take_messages().len()), (1, 1));
    assert_eq!((world.faults().len(), world.take_messages().len()), (0, 0));
    assert_eq!((contents(&world), world.save()), (before, saved));
    shows(&world, "Nation[\"France\"].id", "1");
}

#[test]
fn clones_tick_alike_on_threads_of_their_own() {
    let (_, mut world) = start(CHURN);
    let hashes = std::thread::scope(|scope| {
        let run = || {
            let mut clone = world.clone();
            advance(&mut clone, 5);
            clone.hash()
        };
        [scope.spawn(run), scope.spawn(run)].map(|thread| thread.join().unwrap())
    });
    advance(&mut world, 5);
    assert_eq!(hashes, [world.hash(); 2]);
}

#[test]
fn only_the_seed_changes_a_game() {
    let rules = Rules::compile(CHURN).unwrap();
    let hash = |builder: WorldBuilder| {
        let mut world = builder.start().unwrap();
        apply(&mut world, "Town { repeat 3000 { spawn Pop {} } }");
        advance(&mut world, 2);
        world.hash()
    };
    let usual = hash(World::builder(&rules));
    for (evaluator, threads) in
        [(Evaluator::Row, 1), (Evaluator::Portable, 2), (Evaluator::Batch, 5)]
    {
        assert_eq!(hash(World::builder(&rules).evaluator(evaluator).threads(threads)), usual);
    }
    assert_ne!(hash(World::builder(&rules).seed(1)), usual);
}

#[test]
fn a_hash_sees_every_change_and_no_reading() {
    let (rules, mut world) = start(CHURN);
    let mut seen = vec![world.hash()];
    let (town, motto) = (rules.kind("Town").unwrap(), rules.global("motto").unwrap());
    let changes: [&dyn Fn(&mut World); 4] = [
        &|world| world.set_global::<String>(motto, "war").unwrap(),
        &|world| apply(world, ""),
        &|world| world.tick().unwrap(),
        &|world| {
            let passing = world.spawn(town).finish().unwrap();
            world.destroy(passing);
        },
    ];
    for change in changes {
        change(&mut world);
        assert!(!seen.contains(&world.hash()));
        seen.push(world.hash());
        eval(&world, "sum(Pop, size * random())");
        world.compact();
        assert_eq!(seen.last(), Some(&world.hash()));
    }
    let digits: String = world.hash().to_bytes().map(|byte| format!("{byte:02x}")).concat();
    assert_eq!(world.hash().to_string(), digits);
    assert_eq!((world.seed(), world.ticks()), (7, 1));
}

#[test]
fn a_fault_is_kept_once_with_its_count() {
    let (_, mut world) = start(
        "kind Nation { name: key; money: number }
         setup { spawn Nation { name = \"Peru\" }; spawn Nation { name = \"Chile\" } }
         rule share { Nation { money = 1 / money } }",
    );
    advance(&mut world, 3);
    let [fault] = world.faults() else { panic!("{:?}", world.faults()) };
    assert_eq!((fault.rule(), fault.entity()), ("share", Some("Nation \"Peru\"")));
    assert_eq!((fault.cause().as_str(), fault.tick(), fault.count()), ("division by zero", 1, 6));
    assert_eq!(fault.diagnostic().line(), Some(3));
    assert_eq!(world.take_faults().len(), 1);
    advance(&mut world, 1);
    assert_eq!((world.faults()[0].tick(), world.faults()[0].count()), (4, 2));
}

#[test]
fn each_limit_stops_rules_and_leaves_a_world_that_saves() {
    let check = |limits: Limits, text: &str| {
        let build = |limits| Rules::builder().source("a.ord", text).limits(limits).build();
        World::new(&build(Limits::default()).unwrap(), 0).unwrap().tick().unwrap();
        let outcome = build(limits).and_then(|rules| {
            let mut world = World::new(&rules, 0).unwrap();
            let outcome = world.tick();
            assert_eq!(World::builder(&rules).load(&world.save()).unwrap().hash(), world.hash());
            outcome
        });
        fails(outcome, "limit", "");
    };
    let limits = Limits::defaults();
    check(limits.nesting(4), "global g = 0\nrule r { g = ((((((1)))))) }");
    check(limits.source(10), "global g = 0\nrule r { g = 1 }");
    check(limits.work(1000), "global g = 0\nrule r { repeat 5000 { g += 1 } }");
    check(limits.memory(10_000), "kind A {}\nrule r { repeat 5000 { spawn A {} } }");
    check(limits.memory(10_000), "rule r { repeat 5000 { log \"hello\" } }");
    check(limits.value_size(100), "global t = \"ab\"\nrule r { repeat 8 { t = \"{t}{t}\" } }");
}

#[test]
fn limits_can_be_zero_or_as_high_as_they_go() {
    let run = |most: u64| {
        let limits = Limits::defaults().nesting(u32::MAX).source(u64::MAX);
        let limits = limits.work(most).memory(most).value_size(most);
        let mut world =
            World::new(&Rules::builder().source("a", CHURN).limits(limits).build()?, 7)?;
        world.tick().map(|()| world.hash())
    };
    let (_, mut world) = start(CHURN);
    advance(&mut world, 1);
    assert_eq!(run(u64::MAX).unwrap(), world.hash());
    fails(run(0), "limit", "");
}

#[test]
fn values_convert_both_ways() {
    let list = Value::from(vec![Some(1.5), None]);
    assert_eq!(list.as_list(), Some(&[Value::Number(1.5), Value::None][..]));
    assert_eq!((Value::from(2).as_number(), Value::from(true).as_bool()), (Some(2.0), Some(true)));
    assert_eq!((Value::from("a").as_text(), list.as_entity()), (Some("a"), None));
    assert_eq!((format_number(3.0), format_number(0.1)), ("3".into(), "0.1".into()));
    assert!(!printable("a\u{1b}[2J").contains('\u{1b}'));
}
