//! Diffs, hashes by column and by rule, traces, and tests written in rules.

use ordain::{Diff, Error, Rules, World};

use crate::support::*;

#[test]
fn a_diff_names_entities_and_fields() -> Result<(), Error> {
    let (_, mut world) = start(CHURN);
    let earlier = world.save();
    assert!(Diff::of_saves(&earlier, &earlier)?.changes().is_empty());
    apply(
        &mut world,
        "Nation[\"Peru\"] { money = 2.5; rival = Nation[\"Spain\"] }; Pop where id == 3 { destroy }; motto = \"war\"",
    );
    let expected = [
        "the host's calls 0 → 1 (+1)",
        "motto \"peace\" → \"war\"",
        "Nation \"Peru\": money 0 → 2.5 (+2.5)",
        "Nation \"Peru\": rival \"Peru\" → \"Spain\"",
        "Office 2: staff [1, 3, 2] → [1, 2]",
        "Pop 3 is gone",
    ];
    assert_eq!(Diff::of_saves(&earlier, &world.save())?.to_string(), expected.join("\n"));
    fails(Diff::of_saves(&earlier, &earlier[..40]), "bad-save", "cut short");
    Ok(())
}

#[test]
fn saves_with_other_hashes_have_a_diff() -> Result<(), Error> {
    let rules = format!(
        "{CHURN}\nmodifier m(n: int) on Pop stacks 2 {{}}\nevent e(n: int) on Town once per entity {{}}"
    );
    let scripts = [
        "Pop { attach m(1) for 2 }",
        "Pop { attach m(2) for 2 }",
        "Pop { attach m(1) for 3 }",
        "Town { fire e(1) }",
        "Town { fire e(2) }",
        "Town { fire e(1) after 2 }",
        "spawn Office as o {}; o { destroy }",
        "births = 0",
    ];
    let saves = scripts.map(|script| {
        let (_, mut world) = start(&rules);
        apply(&mut world, script);
        world.save()
    });
    for (a, earlier) in saves.iter().enumerate() {
        for (b, later) in saves.iter().enumerate() {
            assert_eq!(
                Diff::of_saves(earlier, later)?.changes().is_empty(),
                a == b,
                "{} / {}",
                scripts[a],
                scripts[b]
            );
        }
    }
    Ok(())
}

#[test]
fn peers_find_the_rule_and_the_column_at_which_they_parted() -> Result<(), Error> {
    let play = |text: &str| {
        let ((_, mut world), mut hashes) = (start(text), Vec::new());
        let mut plain = world.clone();
        world
            .tick_by_phases(|phase, world| hashes.push((phase.title.to_owned(), world.hash())))
            .unwrap();
        plain.tick().unwrap();
        assert_eq!(world.hash(), plain.hash());
        (hashes, world.column_hashes())
    };
    let (ours, theirs) = (play(CHURN), play(&CHURN.replace("random(0, 9)", "random(0, 8)")));
    let parted = |a: &[(String, _)], b: &[(String, _)]| -> Vec<String> {
        a.iter().zip(b).filter(|(a, b)| a != b).map(|(a, _)| a.0.clone()).collect()
    };
    assert_eq!(parted(&ours.0, &theirs.0), ["rule `work`"]);
    assert_eq!(parted(&ours.1, &theirs.1), ["Town.unrest"]);
    Ok(())
}

#[test]
fn a_trace_names_each_writer_and_changes_no_result() -> Result<(), Error> {
    let (rules, mut world) = start(
        "kind Unit { hp: int; stat attack: number }
         modifier angry on Unit { attack += 1 }
         effect heal(u: Unit) { u.hp += 5 }
         setup { repeat 500 { spawn Unit {} } }
         rule a { Unit { hp += 1; hp *= 1; hp *= 2 } }
         rule b { Unit { heal(it) } }
         on Unit.hp changed where hp == 7 { attach angry for 1 }",
    );
    let (unit, mut plain) = (world.entity(rules.kind("Unit")?, 300).unwrap(), world.clone());
    for field in ["hp", "attack"] {
        world.trace(unit, rules.field::<f64>("Unit", field)?)?;
    }
    advance(&mut world, 2);
    advance(&mut plain, 2);
    let writes = world.take_writes();
    let told: Vec<_> = writes
        .iter()
        .take(5)
        .map(|it| (it.after.as_number().unwrap(), it.place.as_ref().map(|place| place.1)))
        .collect();
    assert_eq!(told, [(1.0, Some(5)), (2.0, Some(5)), (7.0, Some(3)), (1.0, Some(7)), (0.0, None)]);
    assert!(writes[2].by.contains("rule `b`") && writes[2].by.contains("`heal`"), "{}", writes[2]);
    assert_eq!(world.hash(), plain.hash());
    Ok(())
}

#[test]
fn a_test_has_a_world_of_its_own() -> Result<(), Error> {
    let rules = Rules::compile(
        r#"kind Fort { level: int }
           setup { spawn Fort {} }
           rule build { Fort where level < 2 { level += 1 } }
           test "empty" { expect count(Fort) == 0 }
           test "data" with data { advance 3; expect all(Fort, level == 2) and tick == 3 and count(Fort) == 1 }
           test "wrong" { repeat 3 { spawn Fort {} }; advance 1; Fort { expect level == id }; expect false }
           test "endless" { advance 1e15 }"#,
    )?;
    let failures = |name| World::builder(&rules).test(name).unwrap().failures;
    assert!(failures("empty").is_empty() && failures("data").is_empty());
    let wrong = failures("wrong");
    assert!(
        wrong.len() == 2 && wrong[0].diagnostic.message().contains("for Fort 2 and 1 more"),
        "{wrong:?}"
    );
    assert!(wrong[0].explanation.as_ref().unwrap().to_string().contains("level → 1"));
    assert_eq!(failures("endless")[0].diagnostic.code(), "limit");
    Ok(())
}
