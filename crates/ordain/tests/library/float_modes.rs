//! The host's floating-point mode changes no result, and is left as the host set it.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ordain::{Context, Dialect, Diff, Formula, Random, Rules, Source, Value, World};
use ordain_simd::FloatMode;

const GAME: &str = r#"
    const THIRD = 1 / 3
    global tiny = 1e-310
    kind Unit { hp: number = 0.1; pay: decimal(2); stat attack: number = 0.7; share = hp / 3 }
    modifier drilled on Unit { attack += 10% }
    setup { repeat 3000 { spawn Unit { hp = random() * THIRD } }; Unit { attach drilled } }
    effect grant(sum: number) { Unit { pay += sum / 7; hp /= 3 } }
    rule wear { Unit { hp = hp * 0.3 + random() / 7; pay += hp }; tiny /= 3 }
    rule faults { Unit { hp = 1 / (hp - hp) } }
    event feast mean 1 { title "{tiny / 3}"; option eat { tiny /= 7 } }
    test "thirds" { log "{(tiny + 1) / 3}" }
"#;

/// Asserts that `work` returns the same result in every floating-point mode, and preserves the
/// mode. `work` must do no float arithmetic outside Ordain, but may format numbers.
#[track_caller]
fn is_the_same_in_every_mode<T: Debug>(work: impl Fn() -> T) {
    let expected = format!("{:?}", work());
    for (name, mode) in FloatMode::unusual() {
        let host = mode.set();
        let (found, mode_after) = (work(), FloatMode::current());
        drop(host);
        assert!(format!("{found:?}") == expected, "{name} changes the result");
        assert_eq!(mode_after, mode, "{name}");
    }
}

fn start() -> (Rules, World) {
    let builder = Rules::builder().source("a.ord", GAME).data("Unit", "hp,pay\n0.3,1.005\n1e-315,");
    let rules = builder.build().unwrap();
    let world = World::new(&rules, 7).unwrap();
    (rules, world)
}

#[test]
fn compiling_running_and_loading() {
    is_the_same_in_every_mode(|| {
        let (rules, mut world) = start();
        world.claim(None, true).unwrap();
        world.tick().unwrap();
        world.tick_by_phases(|_, _| ()).unwrap();
        let (earlier, choices) = (world.save(), world.choices());
        world.choose("feast", choices[0].id, "eat").unwrap();
        world.call(rules.effect("grant").unwrap(), &[0.1.into()]).unwrap();
        let script = rules.script(&Source::new("script", "Unit { hp += 0.7 / 9 }")).unwrap();
        let preview = world.preview(|copy| copy.apply(&script)).unwrap().diff.to_string();
        world.reload(&rules, false).unwrap();
        let diff = Diff::of_saves(&earlier, &world.save()).unwrap().to_string();
        let loaded = World::builder(&rules).load(&earlier).unwrap();
        let test = World::builder(&rules).test("thirds").unwrap();
        (world.hash(), loaded.hash(), choices, preview, diff, test)
    });
}

#[test]
fn stores_reads_and_queries() {
    is_the_same_in_every_mode(|| {
        let (rules, mut world) = start();
        let kind = rules.kind("Unit").unwrap();
        let fields = ["hp", "pay", "attack", "share"];
        let fields = fields.map(|name| rules.field::<f64>("Unit", name).unwrap());
        let [hp, pay, attack, _] = fields;
        world.fill(pay, &[0.115; 3002]).unwrap();
        let unit = world.spawn(kind).set(pay, 1.015).set(hp, 1e-320).finish().unwrap();
        let other = world.entity(kind, 1).unwrap();
        world.set(other, pay, 2.675).unwrap();
        world.set_global(rules.global::<f64>("tiny").unwrap(), 3e-310).unwrap();
        let reads = [unit, other].map(|unit| fields.map(|field| world.get(unit, field)));
        let tiny = world.global(rules.global::<Value>("tiny").unwrap());
        let query = rules.query("[avg(Unit, hp) / 0.7, tiny / 3]").unwrap();
        let explanation = world.explain(&query, &[]).unwrap().to_string();
        let mut table = Vec::new();
        world.write_table(kind, &mut table).unwrap();
        let column = world.column(attack).unwrap().into_owned();
        (world.hash(), reads, tiny, world.eval(&query, &[]), explanation, table, column)
    });
}

#[test]
fn formulas() {
    is_the_same_in_every_mode(|| {
        let formula = Formula::compile("x / 3 + 0.1 * sin(1 / x) * x", &["x"]).unwrap();
        let inputs = [0.1, 7.0, 0.0, 1e-308];
        let (mut results, mut draws) = ([0.0; 4], [0.0; 5000]);
        formula.call_each(&[&inputs], &mut results).unwrap();
        let mut random = Random::new(1);
        let dice = Formula::compile("random() / 3", &[]).unwrap();
        dice.sample(&[], &mut random, &mut draws).unwrap();
        (
            (inputs.map(|x| formula.call(&[x])), results, draws, dice.roll(&[], &mut random)),
            formula.eval(&[0.7], &mut random),
            formula.explain(&[0.7], &random).unwrap().to_string(),
            ordain::format_number(1e-320),
        )
    });
}

#[test]
fn host_functions_have_the_callers_mode_on_every_thread() {
    let game = "extern fn note(): number
        kind Ant { x: number }
        setup { repeat 50000 { spawn Ant } }
        rule r { Ant { x = sin(id + random()) / 3 + note() } }";
    let seen = Arc::new(Mutex::new(Vec::new()));
    let noted = seen.clone();
    let note = move || {
        let now = (std::thread::current().id(), FloatMode::current());
        if !noted.lock().unwrap().contains(&now) {
            noted.lock().unwrap().push(now);
            // Wait for the second thread. On a busy machine the caller could otherwise finish all
            // the work before the worker wakes.
            for _ in (0..10_000).take_while(|_| noted.lock().unwrap().len() < 2) {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        Ok(Value::Number(0.0))
    };
    let note_in_rules = note.clone();
    let builder = Rules::builder().source("a.ord", game).function("note", move |_| note_in_rules());
    let world = World::builder(&builder.build().unwrap()).threads(2).start().unwrap();
    let context = Context::new(Dialect::Ordain).function("note(): number", move |_| note());
    is_the_same_in_every_mode(|| {
        let (mut world, mode) = (world.clone(), FloatMode::current());
        world.tick_by_phases(|_, _| assert_eq!(FloatMode::current(), mode)).unwrap();
        context.compile("note()").unwrap().call(&[]).unwrap();
        let modes: Vec<_> = seen.lock().unwrap().drain(..).map(|(_, mode)| mode).collect();
        assert_eq!(modes, [mode; 2]);
        world.hash()
    });
}

#[test]
fn a_pool_that_the_host_has_set_to_another_mode() {
    let game = "kind Ant { x: number }
        setup { repeat 50000 { spawn Ant } }
        rule r { Ant { x = sin(id + random()) / 3 } }";
    let rules = Rules::compile(game).unwrap();
    let play = || {
        let mut world = World::new(&rules, 0).unwrap();
        world.tick().unwrap();
        world.hash()
    };
    for (name, mode) in FloatMode::unusual() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4);
        let pool = pool.start_handler(move |_| std::mem::forget(mode.set())).build().unwrap();
        assert_eq!(pool.install(play), play(), "{name}");
    }
}
