//! Tests `actions`, `explain --brief`, and what the other commands make of content.

use crate::sandbox::{Sandbox, json_lines};

const GAME: &str = r#"content Building { cost: int = 60; modifier on City { food += 2 } }
kind City { name: key; gold: int = 100; held buildings: set Building; stat food: number = 1 }
Building "Granary" {}
Building "Mint" { cost = 120 }
action build(b: Building) on City where b not in buildings {
  title "Build {b}"
  require gold >= b.cost else "Costs {b.cost} gold"
  gold -= b.cost
  buildings += b
}
action grant(amount: number) { weight 2; City { gold += amount } }
setup { spawn City { name = "Rome" } }"#;

#[test]
fn actions_lists_the_offers_of_an_entity_or_of_the_world() {
    let game = Sandbox::game(GAME);
    let text = "✓ Build Granary   build(\"Granary\")\n✗ Build Mint      build(\"Mint\")\n    Costs 120 gold\n";
    game.run("actions g --on City:Rome").exits(0).prints(text);
    let mint = r#"{"action":"build","args":["Mint"],"title":"Build Mint","open":false,"reasons":["Costs 120 gold"],"weight":1}"#;
    assert_eq!(game.out("actions g --on City:Rome --json").lines().nth(1), Some(mint));
    game.run("actions g").exits(0).prints("✓ grant   grant(…), weight 2\n");
    game.run("actions g --on Building:Mint").exits(0).prints("Nothing is offered.\n");
    game.run("actions g --on City:Roma").exits(1).notes("did you mean `Rome`?");
}

#[test]
fn a_brief_explanation_is_for_players() {
    let game = Sandbox::game(GAME).with("build", r#"City { take build("Granary") }"#);
    game.run(r#"explain g 'can(build("Mint"))' --on City:Rome --brief"#).prints("Costs 120 gold\n");
    let food = "explain g food --on City:Rome --brief --apply build";
    game.run(food).prints("3\n  +1 base\n  +2 Granary\n");
    let json = r#"{"value":3,"reasons":[],"lines":[{"title":"base","change":1},{"title":"Granary","change":2}]}"#;
    assert_eq!(game.out(&format!("{food} --json")).trim_end(), json);
    assert!(game.out("preview g build").contains("food 1 → 3 (+2)"));
}

#[test]
fn a_summary_leaves_out_content() {
    let game = Sandbox::game(GAME);
    let summary = &json_lines(&game.out("run g --json"))[0];
    assert!(summary["kinds"].as_object().unwrap().keys().eq(["City"]));
    assert!(!game.out("run g --report r.html").contains("Building"));
    assert!(!game.read("r.html").contains("count(Building)"));
}

#[test]
fn a_sheet_of_items_is_exported_as_csv_with_the_same_values() {
    let rules = "content Good { basePrice: number; rare: bool; sizes: [number]; motto: text }";
    let print = r#"run g --print 'map(Good, "{name}|{basePrice}|{rare}|{sizes}|{motto}")'"#;
    let game = Sandbox::game(rules).with("g/data/Good.xlsx", crate::workbooks::book("world.xlsx"));
    let values = game.out(&format!("{print} --export out"));
    assert!(values.contains('|'), "{values}");
    let again = Sandbox::game(rules).with("g/data/Good.csv", game.read("out/Good.csv"));
    assert_eq!(again.out(print), values);
}

#[test]
fn actions_warns_of_each_part_that_faults_unless_a_requirement_guards_it() {
    let game = Sandbox::game(
        "global n = 0
         action hidden where 1 / n > 0 {}
         action closed { require 2 / n > 0 }
         action guarded { require n > 0; require 3 / n > 0; weight 4 / n }",
    );
    let run = game.run("actions g --strict").exits(1);
    run.notes("division by zero in action `hidden`").notes("division by zero in action `closed`");
    game.run("actions g").exits(0).omits("in action `guarded`");
}
