//! A stat with few modifiers evaluates the lines of all of them. With many, it keeps totals and
//! looks up only the attached modifiers. So these tests check that declaring unused modifiers
//! changes nothing observable.

use ordain::{Evaluator, Rules, Source, World};

use crate::support::*;

const GAME: &str = r#"
    kind Nation { name: key; zeal: int }
    kind Army { nation: parent Nation? }
    kind Unit { army: parent Army; patron: Nation; level: int; stat attack: number = 10; seen: number }
    global changes: int

    modifier drilled on Unit { attack += 2; attack += 50% }
    modifier tired on Unit { attack *= 0.5 }
    modifier veteran on Unit while level >= 3 { attack += 4 }
    modifier skilled on Unit { attack += level }
    modifier gift(size: number) on Unit { attack += size }
    modifier wounded(harm: number) on Unit stacks 2 { attack -= harm }
    modifier fervour on Nation { Unit { attack *= 2 } }
    modifier zealous on Nation while zeal > 0 { Unit { attack += 25 * zeal% } }
    modifier patronage on Nation { Unit by patron { attack += 8 } }

    on Unit.attack changed { changes += 1 }
    rule look { Unit { seen = attack } }
    setup {
      every ["a", "b"] as title { spawn Nation { name = title } }
      Nation { spawn Army {} }
      Army { spawn Unit { level = 1 } }
    }"#;

/// Returns the game alone, and with unused modifiers whose amounts are constants, formulas, or
/// both. The unused ones are declared first, so that `gift` is not among the first few modifiers,
/// which cache their parameters on the holder.
fn variants() -> Vec<Rules> {
    let constant = |at| {
        format!(
            "modifier c{at} on Unit {{ attack += {at}; attack += 1%; attack *= 3 }}
            modifier n{at} on Nation {{ Unit {{ attack *= 5 }}; Unit by patron {{ attack += 7 }} }}\n"
        )
    };
    let formula = |at| format!("modifier f{at}(p: int) on Unit {{ attack += level * p + {at} }}\n");
    let compile = |[constants, formulas]: [u32; 2]| {
        let unused: String =
            (0..constants).map(constant).chain((0..formulas).map(formula)).collect();
        Rules::compile(unused + GAME).unwrap()
    };
    [[0, 0], [10, 0], [0, 100], [10, 100]].map(compile).into()
}

fn reload(world: &World) -> World {
    World::builder(world.rules()).load(&world.save()).unwrap()
}

/// Returns the explanation lines of each unit's `attack`, and asserts that they add up to the stat.
fn explanations(world: &World) -> Vec<Vec<String>> {
    let unit = world.rules().kind("Unit").unwrap();
    let attack = world.rules().query_on(unit, "attack").unwrap();
    let explain = |entity: ordain::Entity| {
        let explained = world.explain(&attack, &[entity.into()]).unwrap();
        let total: f64 = explained.lines().iter().map(|line| line.change).sum();
        assert_eq!(world.eval(&attack, &[entity.into()]).unwrap(), total.into());
        explained.lines().iter().map(ToString::to_string).collect()
    };
    world.entities(unit).map(explain).collect()
}

/// Runs a script, or a tick if the script is empty.
fn step(world: &mut World, script: &str) {
    if script.is_empty() { advance(world, 1) } else { apply(world, script) }
}

/// Previews changes to everything that the stat depends on.
fn preview_upheaval(world: &mut World) {
    let script = "Unit { detach drilled; attach tired; attach gift(64) for 1; level += 3 }
        Nation { attach fervour; detach patronage }
        Army { nation = pick(every Nation); spawn Unit {} }
        Unit where id % 3 == 0 { destroy }";
    let script = world.rules().script(&Source::new("script", script)).unwrap();
    world.preview(|world| world.apply(&script).and_then(|()| world.tick())).unwrap();
}

#[test]
fn the_stat_is_as_on_paper_however_many_modifiers_are_declared() {
    let story = [
        ("Unit where id == 1 { attach drilled for 2 }", "18, 10"), // (10 + 2) × 1.5
        ("Unit { attach tired; attach tired }", "9, 5"),
        (r#"Nation["a"] { attach fervour }"#, "18, 5"),
        ("Unit { level = 3; attach skilled }", "22.5, 6.5"), // `veteran` waits for a tick.
        ("", "28.5, 8.5"),
        ("", "17, 8.5"), // `drilled` has ended.
        ("Unit { attach wounded(1) for 1; attach wounded(2) for 5 }", "14, 7"),
        ("Unit where id == 2 { attach wounded(4) for 2 }", "14, 5.5"), // Harm 4 replaces 1.
        ("Unit { attach gift(1); attach gift(6) }", "20, 8.5"),
        (r#"Nation["b"] { zeal = 2 }"#, "20, 8.5"),
        ("", "21, 12.75"),
        (r#"Army { nation = Nation["b"] }"#, "15.75, 12.75"),
        ("Unit { detach wounded; detach tired; level = 0 }", "30, 30"),
        (r#"Unit where id == 2 { patron = "a" }; Nation { attach patronage }"#, "30, 42"),
        ("", "24, 36"),
        (r#"Nation["a"] { destroy }"#, "24, 24"),
        (r#"Nation["b"] { destroy }"#, "16, 16"),
        ("Unit where id == 1 { destroy }; Army where id == 2 { spawn Unit {} }", "16, 10"),
        ("", "16, 10"),
    ];
    for rules in variants() {
        let mut world = World::new(&rules, 0).unwrap();
        for (script, wanted) in story {
            step(&mut world, script);
            let attacks = |world: &World| eval(world, r#""{map(Unit, attack)}""#);
            assert_eq!(attacks(&world), wanted.into(), "after {script:?}");
            assert_eq!(attacks(&reload(&world)), wanted.into(), "loaded after {script:?}");
            preview_upheaval(&mut world);
            assert_eq!(attacks(&world), wanted.into(), "previewed after {script:?}");
        }
    }
}

#[test]
fn an_explanation_names_each_modifier_that_is_held() {
    for rules in variants() {
        let mut world = World::new(&rules, 0).unwrap();
        apply(&mut world, "Unit { attach tired; attach skilled; attach drilled; attach gift(3) }");
        apply(&mut world, "Nation { attach fervour }");
        let lines = explanations(&world).swap_remove(0);
        let lines: Vec<_> = lines.iter().map(|line| line.split(", from").next().unwrap()).collect();
        let wanted = [
            "10 base",
            "+2 drilled",
            "+1 skilled",
            "+3 gift",
            "+8 drilled (+50%)",
            "-12 tired (×0.5)",
            "+12 fervour (×2) of Nation \"a\"",
        ];
        assert_eq!(lines, wanted);
    }
}

#[test]
fn a_save_opens_under_rules_that_declare_more_modifiers() {
    let variants = variants();
    let mut world = World::new(&variants[0], 0).unwrap();
    apply(&mut world, "Unit { level = 3; attach drilled; attach gift(2) for 2 }");
    apply(&mut world, r#"Nation["a"] { attach fervour }"#);
    advance(&mut world, 1);
    for rules in &variants {
        let mut loaded = World::builder(rules).load(&world.save()).unwrap();
        shows(&loaded, "map(Unit, attack)", "54, 27"); // (10 + 2 + 4 + 2) × 1.5, and twice that
        advance(&mut loaded, 1);
        shows(&loaded, "map(Unit, attack)", "48, 24");
    }
}

/// Enough units are spawned, moved and destroyed for batches and for compaction. All amounts are exact
/// in binary, so the order in which they are added does not matter.
#[test]
fn a_random_history_is_the_same_however_many_modifiers_are_declared() {
    let scripts = [
        "",
        "",
        "",
        "Unit where chance(3) { attach drilled for 1d3; attach skilled }",
        "Unit where chance(3) { attach tired; attach gift(1d6) for 1d4 }",
        "Unit where chance(2) { attach wounded(1d4) for 1d4; level = 1d5 }",
        "Unit where chance(2) { detach tired; detach skilled; detach wounded }",
        "Nation { zeal = 1d3 - 1; if chance(2) { attach fervour for 2 } else { attach patronage } }",
        "Army where chance(3) { nation = pick(every Nation) }",
        "Unit where chance(4) { army = pick(every Army); patron = pick(every Nation) }",
        "Unit where chance(3) { destroy }; Army { repeat 3 { spawn Unit {} } }",
        r#"Nation limit 1 { destroy }; spawn Nation as n { name = "n{max(Nation, id)}" }; n { spawn Army {} }"#,
    ];
    let variants = variants();
    for (seed, evaluator) in [(1, Evaluator::Batch), (2, Evaluator::Row)] {
        let start = |rules| World::builder(rules).seed(seed).evaluator(evaluator).start().unwrap();
        let (mut worlds, mut dice): (Vec<_>, _) =
            (variants.iter().map(start).collect(), Dice::new(seed));
        for world in &mut worlds {
            apply(
                world,
                "Nation { repeat 4 { spawn Army {} } }; Army { repeat 9 { spawn Unit {} } }",
            );
        }
        for turn in 0..80 {
            let (script, detour) = (dice.pick(&scripts).unwrap(), dice.below(8));
            let seen = worlds.iter_mut().map(|world| {
                match detour {
                    0 => *world = reload(world),
                    1 | 2 => preview_upheaval(world),
                    _ => {}
                }
                step(world, script);
                assert!(world.faults().is_empty(), "{:?}", world.faults());
                (eval(world, "[[[changes]], map(Unit, [id, attack, seen])]"), explanations(world))
            });
            let seen: Vec<_> = seen.collect();
            for (variant, found) in seen.iter().enumerate().skip(1) {
                assert_eq!(*found, seen[0], "variant {variant}, turn {turn}: {script:?}");
            }
        }
        shows(&worlds[0], "changes > 500 and count(Unit) > 30", "true");
    }
}
