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
  total = -1 (-1), motto = "hi"

民: 3 (+2)       mean        min         max
  size        411,523     -0.125   1,234,568
  tiny       1.235e-5   1.235e-5    1.235e-5
  job        clerk 2, farmer 1
  free       false 3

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
        "enum Job {{ farmer, clerk }}\nkind Pop {{ {fields}job: Job }}\nrule r {{ Pop {{ {steps}}} }}"
    ));
    let out = game.with("g/data/Pop.csv", "job\nclerk\nfarmer\nclerk\n").out("run g");
    assert!(out.contains("30 of 41 fields") && out.ends_with("clerk 2, farmer 1\n"), "{out}");
}
