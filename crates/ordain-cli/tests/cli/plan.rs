//! `ordain plan`.

use serde_json::json;

use crate::sandbox::{Sandbox, json_lines};

const RULES: &str = "kind Town { grain: int }
rule harvest { Town { grain += 5 } }
rule ration {
  Town one by one { grain -= 1 }
}
event blight on Town mean 100 { grain = 0; option pray { grain = 1 } }
modifier fed on Town while grain > 0 {}";

fn titles(out: &str) -> Vec<&str> {
    let roots = out.lines().filter(|line| !line.is_empty() && !line.starts_with(' '));
    roots.map(|line| line.split("  (").next().unwrap()).collect()
}

#[test]
fn it_shows_every_plan_in_the_order_of_a_tick() {
    let out = Sandbox::game(RULES).out("plan g");
    let wanted = [
        "modifier `fed`",
        "rule `harvest`",
        "rule `ration`",
        "the mean of event `blight`",
        "event `blight`",
        "option `pray` of event `blight`",
    ];
    assert_eq!(titles(&out), wanted, "{out}");
    assert_eq!(out.split("\n\n").count(), wanted.len(), "{out}");
}

#[test]
fn a_name_keeps_the_plans_of_that_declaration() {
    let game = Sandbox::game(RULES);
    let out = game.out("plan g ration").replace('\\', "/");
    let wanted = "rule `ration`  (g/rules.ord:3)
  scan all Town  (line 4)
    one by one  (line 4)  ! `one by one` runs its body for one row at a time
      store Town.grain  (line 4)
";
    assert_eq!(out, wanted);
    let out = game.out("plan g blight");
    assert_eq!(titles(&out).len(), 3, "{out}");
    assert!(out.contains("\n  lottery among all Town"), "{out}");
    assert_eq!(titles(&game.out("plan g fed")).len(), 1);
}

#[test]
fn json_gives_a_line_for_each_plan() {
    let plans = json_lines(&Sandbox::game(RULES).out("plan g --json"));
    assert_eq!((plans.len(), &plans[2]["plan"]), (6, &json!("rule `ration`")));
    let operators = plans[2]["operators"].as_array().unwrap();
    let column = |key| json!(operators.iter().map(|it| &it[key]).collect::<Vec<_>>());
    assert_eq!(column("depth"), json!([1, 2, 3]));
    assert_eq!(column("operator"), json!(["scan", "one by one", "store"]));
    assert_eq!(column("detail"), json!(["all Town", "", "Town.grain"]));
    assert_eq!(column("line"), json!([4, 4, 4]));
    let why = "`one by one` runs its body for one row at a time";
    assert_eq!(column("by_rows"), json!([null, why, null]));
    assert!(operators[0]["file"].as_str().unwrap().ends_with("rules.ord"));
}

#[test]
fn an_unknown_name_is_an_error_with_the_nearest_one() {
    let outcome = Sandbox::game(RULES).run("plan g harvset").exits(1).prints("");
    outcome.notes("is named `harvset`").notes("`harvest`");
}

#[test]
fn rules_with_an_error_have_no_plan() {
    Sandbox::game("rule r { nobody = 1 }").run("plan g").exits(1).prints("").notes("unknown-name");
}
