//! Runs the tests of the example game `realm`, and scripts such as a designer would write for it.

use crate::sandbox::{Sandbox, example};

#[test]
fn the_realm_and_its_mods_pass_their_own_tests() {
    let mods = format!("--mod {} --mod {}", example("mods/railways"), example("mods/long-peace"));
    for mods in ["", &mods] {
        let out = Sandbox::empty().out(&format!("test {} --strict {mods}", example("realm")));
        assert!(out.ends_with("\n3 passed, 0 failed\n"), "{out}");
    }
}

/// Applies `script` to the realm, after letting France occupy one foreign province. For each
/// `(formula, change)`, checks that the formula's value changes, and becomes `change(old value)`.
fn check_script(script: &str, changes: &[(&str, Change)]) {
    let occupy =
        r#"Province where owningNation != "France" limit 1 { controllingNation = "France" }"#;
    let folder = Sandbox::empty().with("occupy", occupy).with("script", script);
    let prints: Vec<_> =
        changes.iter().map(|(formula, _)| format!("--print '{formula}'")).collect();
    let numbers = |applied: &str| -> Vec<f64> {
        let output = folder.out(&format!(
            "run {} --strict {applied} {}",
            example("realm"),
            prints.join(" ")
        ));
        output.lines().map(|line| line.parse().expect(&output)).collect()
    };
    let (before, after) = (numbers("--apply occupy"), numbers("--apply occupy --apply script"));
    for (at, (formula, change)) in changes.iter().enumerate() {
        assert_ne!(after[at], before[at], "{formula}");
        assert!((after[at] - change(before[at])).abs() < 1e-6, "{formula}: {before:?}, {after:?}");
    }
}

type Change = fn(f64) -> f64;

#[test]
fn a_script_rewards_literate_nations() {
    check_script(
        "Nation where (literacy > 70) {
	prestige += 5
	money += 1000
}",
        &[
            ("avg(Nation where literacy > 70, prestige)", |was| was + 5.0),
            ("avg(Nation where literacy > 70, money)", |was| was + 1000.0),
        ],
    );
}

#[test]
fn a_script_turns_fisheries_into_mines() {
    check_script(
        r#"Nation where (nationId == "Ireland") {
	Province where (tradeGood == "fish") {
		tradeGood = "precious_metal"
	}
}"#,
        &[(r#"count(Province where owningNation == "Ireland" and tradeGood == "fish")"#, |_| 0.0)],
    );
}

#[test]
fn a_script_builds_forts() {
    check_script(
        r#"Province where fortLevel < 2 {
	fortLevel += 1
	Pop where (popType == "soldier") {
		conciousness -= 1
	}
}"#,
        &[
            ("min(Province, fortLevel)", |was| was + 1.0),
            (r#"floor(min(Pop where popType == "soldier", conciousness))"#, |was| was - 1.0),
        ],
    );
}

#[test]
fn a_script_raises_a_base_price() {
    check_script(
        r#"Good where (goodId == "machine_parts") {
	basePrice += 1.5
}"#,
        &[("sum(Good, basePrice)", |was| was + 1.5)],
    );
}

#[test]
fn a_script_turns_irregulars_into_guards() {
    check_script(
        r#"Nation where (nationId == "Russia" or nationId == "Poland") {
	Unit where (unitType == "Irregular") {
		unitType = "Guard"
	}
}"#,
        &[
            (r#"count(Unit where nation == "Russia" and unitType == "Guard")"#, |was| was * 2.0),
            (r#"count(Unit where nation == "Poland" and unitType == "Irregular")"#, |_| 0.0),
        ],
    );
}

#[test]
fn a_script_favours_france() {
    check_script(
        r#"Nation where nationId == "France" {
	money += 250
	Unit where unitType == "Cavalry" or unitType == "Dragoons" {
		speed *= 3
	}
	Province where controllingNation == "France" and owningNation != "France" {
		Pop where popType == "Clerk" {
			size += 10
		}
	}

}"#,
        &[
            (r#"Nation["France"].money"#, |was| was + 250.0),
            ("max(Unit, speed)", |was| was * 3.0),
            ("sum(Pop, size)", |was| was + 10.0),
        ],
    );
}
