//! Explanations of stats and conditions, and previews of changes.

use ordain::{Action, Error, Explanation, Term, World};

use crate::support::*;

fn explain(world: &World, formula: &str) -> Explanation {
    let (rules, unit) = (world.rules(), world.rules().kind("Unit").unwrap());
    let first = world.entities(unit).next().unwrap();
    world.explain(&rules.query_on(unit, formula).unwrap(), &[first.into()]).unwrap()
}

fn lines(world: &World, stat: &str) -> Vec<String> {
    explain(world, stat).lines().iter().map(ToString::to_string).collect()
}

const ARMY: &str = r#"
    kind Nation { name: key; money: int }
    kind Unit { nation: parent Nation; isTired: bool; isHurt: bool; stat attack: number = 10 in 0..30 }
    modifier drilled on Unit { attack += 2; attack += 25%; if isTired { attack -= 1 } }
    modifier fever on Nation { Unit { attack *= 1.5 } }
    modifier blessed(gift: number) on Unit stacks 3 { attack += gift }
    event parade on Nation { title "Parade" }
    setup { spawn Nation as n { name = "Peru" }; n { spawn Unit {} } }
    rule drill { if tick == 1 { Unit { attach drilled for 3 }; Nation { attach fever } } }
    rule bless { Unit { attach blessed(tick) for 9 } }"#;

#[test]
fn each_line_has_its_source_and_its_time_left() {
    let (_, mut world) = start(ARMY);
    assert_eq!(lines(&world, "attack"), ["10 base"]);
    advance(&mut world, 2);
    let expected = [
        "10 base",
        "+2 drilled, from rule `drill`, 2 ticks left",
        "+1 blessed, from rule `bless`, 8 ticks left",
        "+2 blessed, from rule `bless`, 9 ticks left",
        "+3.75 drilled (+25%), from rule `drill`, 2 ticks left",
        "+9.375 fever (×1.5) of Nation \"Peru\", from rule `drill`",
    ];
    assert_eq!(lines(&world, "attack"), expected);
    advance(&mut world, 1);
    assert_eq!(lines(&world, "attack").last().unwrap(), "-3.75 range and rounding");
}

#[test]
fn lines_add_up_to_exactly_the_stat() {
    let mut dice = Dice::new(1);
    for _ in 0..300 {
        let mut number =
            || dice.pick(&["0.1", "-3", "7.3", "1e9", "0.333", "-100", "1e-7", "0"]).unwrap();
        let amounts: Vec<_> = ["+= @", "-= @", "+= @%", "+= @%", "*= @", "*= @"]
            .iter()
            .map(|op| format!("attack {}", op.replace('@', number())))
            .collect();
        let ty = dice.pick(&["number = 1.1", "int = 7", "decimal(2) = 3 in -50..50"]).unwrap();
        let chosen: Vec<_> = amounts.into_iter().filter(|_| dice.below(4) > 0).collect();
        let text = format!(
            "kind Unit {{ stat attack: {ty} }}\nmodifier m on Unit while true {{ {} }}\nsetup {{ spawn Unit {{}} }}",
            chosen.join("; ")
        );
        let (_, world) = start(&text);
        let explained = explain(&world, "attack");
        if explained.fault().is_none() {
            let total = explained.lines().iter().fold(0.0, |total, line| total + line.change);
            assert_eq!(eval(&world, "max(Unit, attack)"), total.into(), "{text}");
            assert_eq!(explained.lines()[0].term, Term::Base);
        }
    }
}

#[test]
fn both_negations_are_explained() {
    let (_, mut world) = start(ARMY);
    apply(&mut world, "Unit { isHurt = true }");
    let explained = explain(&world, "not isTired and not isHurt");
    let parts: Vec<_> = explained.parts().iter().map(|part| (part.text(), part.holds())).collect();
    assert_eq!(parts, [("not isTired", Some(true)), ("not isHurt", Some(false))]);
    assert_eq!(explained.holds(), Some(false));
}

#[test]
fn a_preview_changes_nothing_and_comes_true() -> Result<(), Error> {
    let (rules, mut world) = start(ARMY);
    let script = "Nation { money += 1d1000; attach fever for 2; fire parade after 3; spawn Unit {}; log name }";
    let (script, before) = (rules.script(&ordain::Source::new("script", script))?, world.hash());
    let preview = world.preview(|world| world.apply(&script))?;
    assert_eq!((world.hash(), world.take_messages().len(), preview.messages.len()), (before, 0, 1));

    world.apply(&script)?;
    let changes = preview.diff.changes();
    let told: Vec<_> = changes.iter().map(|change| (change.action, change.name.as_str())).collect();
    let expected = [
        (Action::Set, "money"),
        (Action::Attach, "fever"),
        (Action::Fire, "parade"),
        (Action::Set, "attack"),
        (Action::Spawn, ""),
    ];
    assert!(
        told.len() == expected.len() && expected.iter().all(|one| told.contains(one)),
        "{told:?}"
    );
    assert_eq!(changes[0].after, eval(&world, "sum(Nation, money)"));
    assert!(preview.diff.to_string().contains("Unit 1: attack 10 → 15 (+5)"), "{}", preview.diff);
    Ok(())
}

#[test]
fn advancing_a_clone_leaves_the_timers_alone() {
    let (_, mut world) = start(ARMY);
    advance(&mut world, 1);
    apply(&mut world, "Nation { fire parade after 2 }");
    let (before, hash, mut clone) = (lines(&world, "attack"), world.hash(), world.clone());
    advance(&mut clone, 5);
    assert_eq!((lines(&world, "attack"), world.hash()), (before, hash));
    advance(&mut world, 5);
    assert_eq!((world.hash(), world.take_messages().len()), (clone.hash(), 1));
}

#[test]
fn a_handle_reads_the_stat_and_stores_its_base() -> Result<(), Error> {
    let (rules, mut world) = start(ARMY);
    let attack = rules.field::<f64>("Unit", "attack")?;
    apply(&mut world, "Nation { attach fever }");
    let unit = world.entities(rules.kind("Unit")?).next().unwrap();
    world.set(unit, attack, 4)?;
    assert_eq!((world.column(attack)?[0], world.column(attack.base())?[0]), (6.0, 4.0));
    Ok(())
}
