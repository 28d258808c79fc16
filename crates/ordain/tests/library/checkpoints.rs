//! Checkpoints and change feeds on worlds that are large enough for every index and its upkeep.

use ordain::{ChangeFeed, Changes, Limits, Random, Rules, Value, World};

const GAME: &str = r#"
kind Land { name: key; seen: int }
kind Town { land: parent Land; code: int; key(land, code); friends: mutual set Town; notes: [number] }
kind Unit { town: parent Town; side: int; foe: Unit; hp: int = 50; stat power: int = 1 }
modifier blessed on Unit { power += 2 }
global total: number
setup {
  repeat 3 { spawn Land { name = "l{count(Land)}" } }
  Land { repeat 3 { spawn Town { code = count(Town) } } }
  Town { repeat 350 { spawn Unit { side = if(chance(90), 0, 1d9) } } }
  Unit { foe = pick(every Unit) }
}
effect recruit(n: number) { Town where id % 3 == n % 3 { spawn Unit { side = n % 2; foe = pick(every Unit) } } }
effect cull(n: number) { Unit where id % 40 == n % 40 { destroy } }
effect rout(n: number) { Town where id == 1 + n % 9 { Unit where id % 10 != 0 { destroy } } }
effect march(n: number) { Unit where id % 97 == n % 97 { town = pick(every Town) } }
effect turn(n: number) { Unit where id % 61 == n % 61 { side = 1d3 - 1; attach blessed for 2 } }
effect found(n: number) {
  Land where id == 1 + n % 3 {
    spawn Town as new { code = 100 + max(every Town, id); friends = [pick(every Town)]; notes = [n] }
    spawn Unit { town = new }
  }
}
effect raze(n: number) { Town where id % 12 == n % 12 and id > 3 { destroy } }
effect cede(n: number) { Town where id % 7 == n % 7 { land = pick(every Land); code = 1000 + id } }
rule census {
  Land as land { seen = count(Unit) + count(every Unit where side == land.id - 1) }
  Town { notes += sum(Unit, power + count(Unit by foe)) + count(friends) }
  Unit where side == 1 { hp -= 1 }
  total = sum(every Unit, hp * id)
}
"#;

const EFFECTS: [&str; 8] = ["recruit", "cull", "rout", "march", "turn", "found", "raze", "cede"];

fn play(world: &mut World, choice: usize, argument: usize) {
    match EFFECTS.get(choice) {
        Some(name) => {
            let effect = world.rules().effect(name).unwrap();
            world.call(effect, &[(argument as f64).into()]).unwrap();
        }
        None => world.tick().unwrap(),
    }
}

#[test]
fn a_world_that_makes_trials_plays_as_one_that_makes_none() {
    let rules = Rules::compile(GAME).unwrap();
    for seed in 0..4 {
        let mut random = Random::new(seed);
        let mut plain = World::new(&rules, seed).unwrap();
        let (mut tried, mut feed) = (plain.clone(), ChangeFeed::new(&rules));
        for _ in 0..40 {
            tried.changes(&mut feed).unwrap();
            let checkpoint = tried.checkpoint().unwrap();
            for _ in 0..2 {
                tried.set_seed(99);
                (0..=random.below(3))
                    .for_each(|_| play(&mut tried, random.below(9), random.below(99)));
                tried.roll_back(&checkpoint).unwrap();
            }
            assert_eq!(tried.changes(&mut feed).unwrap(), Changes::default());
            drop(checkpoint);
            let (choice, argument) = (random.below(12), random.below(99));
            [&mut plain, &mut tried].into_iter().for_each(|world| play(world, choice, argument));
            assert_eq!(tried.clone().hash(), plain.hash());
        }
    }
}

#[test]
fn a_small_trial_allocates_no_more_in_a_large_world() {
    let bytes = |units: usize| {
        let text = format!(
            "kind Town {{}}; kind Unit {{ town: parent Town; hp: int; road: [Town]; notes: [number] }}
             setup {{ repeat 10 {{ spawn Town {{}} }}; Town {{ repeat {units} / 10 {{ spawn Unit {{}} }} }} }}
             effect try(home: Town, victim: Unit) {{ spawn Unit {{ town = home; road = [home] }}; victim {{ destroy }} }}"
        );
        let rules = Rules::compile(text).unwrap();
        let (mut world, effect) = (World::new(&rules, 0).unwrap(), rules.effect("try").unwrap());
        let args = ["Town", "Unit"].map(|it| world.entity(rules.kind(it).unwrap(), 3).into());
        let mut feed = ChangeFeed::new(&rules);
        let mut trial = || {
            let checkpoint = world.checkpoint().unwrap();
            world.call(effect, &args).unwrap();
            assert_eq!(world.changes(&mut feed).unwrap().kinds.last().unwrap().kind, "Unit");
            world.roll_back(&checkpoint).unwrap();
            assert!(!world.changes(&mut feed).unwrap().is_empty());
        };
        (0..50).for_each(|_| trial());
        allocation_counter::measure(|| (0..20).for_each(|_| trial())).bytes_total
    };
    assert!(bytes(100_000) < 2 * bytes(1000));
}

#[test]
fn a_roll_back_forgets_the_messages_and_faults_of_the_trial_and_repeats_none() {
    let rules = Rules::compile("global n: int\n rule say { log tick; n = 1 / n }").unwrap();
    let mut world = World::new(&rules, 0).unwrap();
    world.tick().unwrap();
    let checkpoint = world.checkpoint().unwrap();
    world.tick().unwrap();
    world.roll_back(&checkpoint).unwrap();
    assert_eq!((world.take_messages().len(), world.take_faults()[0].count()), (1, 1));
    world.tick().unwrap();
    world.roll_back(&checkpoint).unwrap();
    assert!(world.take_messages().is_empty() && world.faults().is_empty());
}

#[test]
fn a_tick_by_phases_has_one_budget_of_work() {
    let rules =
        "global n: int\n rule a { repeat 1000 { n += 1 } }\n rule b { repeat 1000 { n += 1 } }";
    let build = |limits| Rules::builder().source("a.ord", rules).limits(limits).build().unwrap();
    let one = World::new(&build(Limits::default()), 0).unwrap().tick_phase().unwrap().work;
    let mut world = World::new(&build(Limits::default().work(one * 3 / 2)), 0).unwrap();
    world.tick_phase().unwrap();
    for mut world in [world.clone(), world] {
        assert_eq!(world.tick_phase().unwrap_err().code(), "limit");
        assert!(world.is_interrupted() && !world.is_mid_tick());
    }
    let mut idle = World::new(&Rules::compile("").unwrap(), 0).unwrap();
    assert!(idle.tick_phase().unwrap().is_last && idle.ticks() == 1);
}

#[test]
fn a_feed_follows_what_it_names_and_only_in_its_own_rules() {
    let text = "enum Good { grain, iron }\n global Gold = 3
        kind Town { size: int; stock: int by Good; luck = tick * 7 }\n kind Road { size: int }
        setup { spawn Town {}; spawn Road {} }";
    let rules = Rules::compile(text).unwrap();
    let mut world = World::new(&rules, 0).unwrap();
    let mut feed = ChangeFeed::of(&rules, ["Road.id", "Town.stock", "Town.luck", "Gold"]).unwrap();
    let changes = world.changes(&mut feed).unwrap();
    let names = |at: usize| Vec::from_iter(changes.kinds[at].fields.iter().map(|it| &*it.field));
    assert_eq!([names(0), names(1)], [vec!["stock.grain", "stock.iron", "luck"], vec![]]);
    assert_eq!(changes.globals[0].value, 3.into());
    world.tick().unwrap();
    let luck =
        world.get(changes.kinds[0].spawned[0], rules.field::<Value>("Town", "luck").unwrap());
    assert_eq!(world.changes(&mut feed).unwrap().kinds[0].fields[0].values, [luck.unwrap()]);

    let mistake = |name| ChangeFeed::of(&rules, [name]).unwrap_err().to_string();
    assert!(mistake("Twon.size").contains("`Town`") && mistake("Town.sise").contains("`size`"));
    let mut other = World::new(&Rules::compile(text).unwrap(), 0).unwrap();
    assert_eq!(other.changes(&mut feed).unwrap_err().code(), "wrong-rules");
}

#[test]
fn a_feed_follows_a_name_in_a_derived_text() {
    let text = r#"kind Port { name: key }
        kind Ship { port: Port; label = "of {port}" }
        setup { spawn Port as home { name = "Tyre" }; spawn Ship { port = home } }
        rule rename { Port { name = "Sidon" } }"#;
    let rules = Rules::compile(text).unwrap();
    let mut world = World::new(&rules, 0).unwrap();
    let mut feed = ChangeFeed::of(&rules, ["Ship.label"]).unwrap();
    world.changes(&mut feed).unwrap();
    world.tick().unwrap();
    assert_eq!(world.changes(&mut feed).unwrap().kinds[0].fields[0].values, ["of Sidon".into()]);
}
