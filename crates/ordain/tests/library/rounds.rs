//! Turns that run in rounds give what they give one after another. Both evaluators share rounds, so
//! comparing the two cannot test them.

use ordain::World;

use crate::support::*;

const GAME: &str = r#"
    enum Job { farm, mine, mill }
    global hired: int
    kind Town { cash: int = 60; mood: number; staff: int by Job; ally: Town; seen: set Job; last: Pop }
    kind Pop { town: parent Town; boss: Town; job: Job; cost: int; purse: int in 0..40; skill: number }
    kind Cart { home: Town; load: int = 5 }
    effect tax(t: Town, due: number) { t.cash -= due }
    fn payroll(t: Town) = sum(every Pop where town == t, cost)
    setup {
      repeat 150 { spawn Town {} }
      Town as t { ally = pick(every Town); repeat 1d4 { spawn Cart { home = t } } }
      Town as t { repeat 1d7 { spawn Pop { town = t; cost = 1d30; skill = random(); boss = t.ally } } }
    }"#;

/// In each, `t` is the town, and `n` a number that differs between its turns.
const HEADS: [&str; 5] = [
    "Cart as c by home one by one { c.load += t.cash % 7; let n = c.load",
    "Pop as p one by one { let n = p.cost",
    "Pop as p where cost > 4 order by skill desc limit 5 one by one { let n = p.cost",
    "every Job as j one by one { let n = t.staff[j] + 1d9",
    "every [3, 9, 3] as n one by one {",
];

/// Statements that touch only the town and its pops.
const OWN: [&str; 12] = [
    "if cash >= n { cash -= n } else { mood += 1 / 3 }",
    "mood = mood * 0.9 + n / cash",
    "cash += random(0, n)",
    "staff[pick(Job)] += n",
    "if chance(2) { seen += pick(Job) } else { seen -= \"mine\" }",
    "t { Pop where job == \"farm\" order by skill limit 1 { job = \"mine\"; t.last = it } }",
    "t { Pop { t.mood += skill / n; cash -= cost * 0.3 } }",
    "t { Pop { transfer n from t.cash to purse } }",
    "t { Pop one by one { skill += t.mood; t.mood /= 2 } }",
    "repeat n % 3 { cash = cash * 0.9 }",
    "tax(t, n / 7)",
    "if ally.id > 70 { mood += 1 }",
];

/// Statements by which one town may see what another has done, if the body changes `cash`.
const SHARED: [&str; 8] = [
    "mood += ally.cash",
    "ally.cash += n / 3",
    "hired += n / 3",
    "transfer n from cash to ally.cash",
    "mood += max(every Town, cash)",
    "t { Pop by boss { purse = t.cash; cost += 1 } }",
    "cash += payroll(ally); t { Pop { cost += 1 } }",
    "if cash % 2 == 0 { spawn Pop { town = t } }",
];

/// Returns the world after a tick, with the count of its faults, and whether the plan has rounds.
fn play(outer: &str, body: &str) -> (World, u64, bool) {
    let (rules, mut world) = start(&format!("{GAME}\nrule turns {{ {outer} {{ {body} }} }} }}"));
    world.tick().unwrap();
    let faults = world.faults().iter().map(|fault| fault.count()).sum();
    let has_rounds = rules.plans().iter().any(|plan| plan.to_string().contains("in rounds"));
    (world, faults, has_rounds)
}

#[test]
fn rounds_change_no_result() {
    let (mut dice, mut with_rounds) = (Dice::new(3), 0);
    for case in 0..60 {
        let mut body = vec![HEADS[case % HEADS.len()], "cash += 1"];
        body.extend((0..3).filter_map(|_| dice.pick(&OWN)));
        body.extend(SHARED.get(case / 3));
        // Several rows may reach one town through a link.
        let outer = if case % 7 == 6 { "every map(Pop, town) as t" } else { "Town as t" };
        let body = body.join("\n");
        let (world, faults, has_rounds) = play(outer, &body);
        // A message has an order, so this keeps the turns apart.
        let (apart, apart_faults, _) = play(outer, &format!("{body}\nif tick < 0 {{ log 0 }}"));
        assert_eq!((contents(&world), faults), (contents(&apart), apart_faults), "{outer} {body}");
        assert_eq!(has_rounds, case / 3 >= SHARED.len(), "{body}");
        with_rounds += u32::from(has_rounds);
    }
    assert!(with_rounds > 30);
}

#[test]
fn turns_that_share_an_aggregate_keep_it() {
    assert!(!play("Town as t", "Pop one by one { mood += cost / payroll(t)").2);
    assert!(
        !play("Town as t", "every Job as j one by one { cash += count(every Pop where job == j)").2
    );
    assert!(
        !play("Town as t", "every [1, 2, 1] as n one by one { cash += count(Pop where cost > n)").2
    );
    assert!(!play("Town as t", "Pop as p one by one { repeat 9 { cash += count(every Pop where cost > p.cost and it != p) }").2);
    assert!(play("Town as t", "every Job as j one by one { cash += count(Pop where job == j)").2);
}

#[test]
fn turns_that_each_range_over_a_whole_kind_stay_apart() {
    assert!(!play("Town as t", "Pop one by one { every Cart { t.mood += load }").2);
}
