use serde_json::json;

use crate::sandbox::{Sandbox, json_lines};

const RULES: &str = r#"enum Job { farmer, clerk }
global motto: text = "hi"
global total: number
kind 民 { job: Job; size: number; tiny: number = 0.0000123456; free: bool }
kind Ruin { age: int }
setup { spawn 民 { size = 1234567.8 } }
rule grow { spawn 民 { job = "clerk"; size = -1 / 8 }; total -= 0.5 }
rule bad { total = 1 / count(Ruin) }"#;

#[test]
fn text_is_aligned_and_rounded() {
    let wanted = r#"g 1.0.0: 2 ticks, seed 0

Globals
  total = -1
  unchanged: motto = "hi"

民: 3 (+2)   mean was      mean      min     max
  size          1.23M   411,523   -0.125   1.23M
  job        clerk 2, farmer 1

Other kinds
  Ruin: 0

Faults in 1 statement
  bad: division by zero, 2 times
"#;
    Sandbox::game(RULES).run("run g --ticks 2").exits(0).prints(wanted).notes("2 ticks in ");
}

#[test]
fn json_is_one_exact_object() {
    let lines = json_lines(&Sandbox::game(RULES).out("run g --ticks 2 --seed 4 --json"));
    let [summary] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!((&summary["ticks"], &summary["seed"]), (&json!(2), &json!(4)));
    assert_eq!(summary["globals"], json!({"motto": "hi", "total": -1}));
    let kind = &summary["kinds"]["民"];
    assert_eq!((&kind["change"], &kind["fields"]["size"]["max"]), (&json!(2), &json!(1234567.8)));
    assert_eq!(kind["fields"]["job"], json!({"counts": {"clerk": 2, "farmer": 1}}));
    assert_eq!(summary["faults"][0]["count"], 2);
}

#[test]
fn a_large_game_fits_a_screen_and_shows_what_changed() {
    let fields: String = (0..9).map(|n| format!("f{n}: number; ")).collect();
    for kinds in [6, 60] {
        let kind = |n| {
            format!(
                "kind K{n} {{ {fields}busy: int }}\nglobal g{n}: int
                setup {{ spawn K{n} {{}} }}\nrule r{n} {{ K{n} {{ busy += 1 }} }}\n"
            )
        };
        let out = Sandbox::game(&(0..kinds).map(kind).collect::<String>()).out("run g");
        assert!(out.lines().count() <= 44 && out.lines().all(|line| line.len() <= 80), "{out}");
        assert_eq!(out.matches("busy").count(), kinds.min(8), "{out}");
    }
}

#[test]
fn an_enum_keeps_its_row_among_many_changing_numbers() {
    let each = |text: &str| (0..40).map(|n| text.replace('@', &n.to_string())).collect::<String>();
    let (fields, steps) = (each("f@: int; "), each("f@ += 1; "));
    let game = Sandbox::game(&format!(
        "enum Job {{ farmer, clerk }}\nkind Pop {{ {fields}job: Job }}\nrule r {{ Pop {{ {steps}job = if(id == 1, \"farmer\", job) }} }}"
    ));
    let out = game.with("g/data/Pop.csv", "job\nclerk\nfarmer\nclerk\n").out("run g");
    assert!(out.ends_with("farmer 2, clerk 1\n  also f34, f35, f36, f37, f38, f39\n"), "{out}");
}

#[test]
fn only_what_changed_has_a_row_unless_nothing_did() {
    let game = Sandbox::game(
        "global year = 5\nkind Town { name: key; latitude: number; gold: int; age: int }
        kind Hill { height: int }\nkind War { months: int = 1 }\nsetup { spawn Hill {} }
        rule r { Town { gold *= 2; age += 1 }; spawn War {}; year += 1 }",
    );
    let game = game.with("g/data/Town.csv", "name,latitude,gold\nAsh,50,1\nElm,40,3");
    let wanted = "g 1.0.0: 1 tick, seed 0

Globals
  year = 6 (+1)

Town: 2      mean was   mean   min   max   highest
  gold              2      4     2     6   Elm
  age               0      1     1     1

War: 1 new              mean   min   max
  months                   1     1     1

Other kinds
  Hill: 1
";
    game.run("run g").exits(0).prints(wanted);
    let still = game.out("run g --ticks 0");
    assert!(still.contains("latitude") && still.contains("height") && !still.contains("was"));
}

#[test]
fn collections_are_summarised_traced_and_charted() {
    let sandbox = Sandbox::game(
        r#"enum Good { grain, iron }
global price: int by Good
kind Town { name: key; queue: [int]; stock: int by Good }
setup { spawn Town { name = "St. Ives" } }
rule r { Town { queue += 5; stock["iron"] += 2 }; price["iron"] += 1 }"#,
    );
    let summary = json_lines(&sandbox.out("run g --ticks 2 --json")).remove(0);
    assert_eq!(summary["kinds"]["Town"]["fields"]["count(queue)"]["max"], json!(2));
    for field in ["stock", "stock.iron"] {
        let line = format!("run g --trace 'Town:St. Ives.{field}' --trace price.iron");
        sandbox.run(&line).exits(0).notes("stock.iron 0 → 2").notes("price.iron 0 → 1");
    }
    sandbox.out("run g --report r.html");
    assert!(sandbox.read("r.html").contains("price[&quot;iron&quot;]"));
}
