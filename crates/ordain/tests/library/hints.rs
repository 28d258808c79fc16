//! The code that a hint suggests must compile when it replaces the mistake.

use ordain::{Diagnostic, Mod, Rules};

const KINDS: &str = "
    kind Country { name: key; tax: number; isFree: bool; stat might: number; twice = tax * 2 }
    kind Province { country: parent Country; fort: int }
    kind Pop { province: parent Province; due: number }
    kind Ship { port: Province; province: text; crew: int }
    kind Good { price: number; label: text }";

fn compile(rules: &str) -> Result<Rules, ordain::Error> {
    Rules::compile(format!("{KINDS}\n{rules}"))
}

/// Returns the code that a diagnostic's hints suggest after "write" and "as in", except for
/// templates with placeholders.
fn suggestions(error: &Diagnostic) -> Vec<String> {
    let hints = error.hints().iter();
    let rests =
        hints.flat_map(|hint| hint.split("write `").skip(1).chain(hint.split("as in `").skip(1)));
    let code = rests.map(|rest| rest.split('`').next().unwrap());
    code.filter(|code| !code.contains('…') && !code.ends_with(" by link"))
        .map(String::from)
        .collect()
}

/// In each case, `<…>` marks the mistake.
#[test]
fn every_suggestion_compiles() {
    for (marked, expected) in [
        ("rule r { Pop { due = <tax> } }", &["province.country.tax"][..]),
        ("rule r { Pop { <tax> += 1 } }", &["province.country.tax"]),
        ("rule r { Pop { due = <twice> } }", &["province.country.twice"]),
        ("rule r { Pop { due = province.<tax> } }", &["country.tax"]),
        ("rule r { Pop { due = it.<tax> } }", &["province.country.tax"]),
        ("rule r { Ship { crew = <tax> } }", &["port.country.tax"]),
        ("rule r { Pop { every Good { price = <tax> } } }", &["province.country.tax"]),
        (
            "rule r { Pop { let province = 1; due = province + <tax> } }",
            &["it.province.country.tax"],
        ),
        (
            "rule r { Province as p { let country = 1; every Good { price = <tax> } } }",
            &["p.country.tax"],
        ),
        ("fn f(p: Pop) = <due>", &["p.due"]),
        ("fn f(p: Pop) = <tax>", &["p.province.country.tax"]),
        ("rule r { log <due> }", &["sum(Pop, due)"]),
        ("rule r { Country { tax = <due> } }", &["sum(Pop, due)"]),
        ("rule r { Pop { due = <price> } }", &["sum(every Good, price)"]),
        ("rule r { Good { log <isFree> } }", &["any(every Country, isFree)"]),
        ("rule r { Good { log <twice> } }", &["map(every Country, twice)"]),
        ("rule r { log <label> }", &["map(Good, label)"]),
        ("rule r { Pop { due = <Good.price> } }", &["sum(every Good, price)"]),
        ("rule r { log <Good.tax> }", &[]),
        ("rule r { Country { log it.<due> } }", &[]),
        ("rule r { Pop { <Country> { tax = 1 } } }", &["every Country", "province.country"]),
        ("rule r { Pop { due = sum(<Province>, fort) } }", &["every Province"]),
        ("rule r { Province { <Ship> { crew = 1 } } }", &["every Ship", "Ship by port"]),
        ("rule r { let due = 1; Pop { log <due> } }", &["it.due"]),
        ("rule r { let due = 1; Pop as p { every Good { log <due> } } }", &["p.due"]),
        ("rule r { let due = 1; Pop { every Good { log <due> } } }", &[]),
        ("modifier m on Pop { <might> += 1 }", &["province.country.might"]),
        ("modifier m on Pop { <Country> { might += 1 } }", &["every Country", "province.country"]),
        ("rule r { Province { spawn Pop { <tax> = 1 } } }", &[]),
        ("rule r { Country { Pop by <country> {} } }", &[]),
        ("on Pop.<fort> changed {}", &[]),
        ("kind K { p: Pop; key(p, <due>) }", &[]),
    ] {
        let (before, rest) = marked.split_once('<').unwrap();
        let (mistake, after) = rest.split_once('>').unwrap();
        let error = compile(&format!("{before}{mistake}{after}")).unwrap_err();
        let found = suggestions(error.diagnostics().iter().find(|it| it.is_error()).unwrap());
        assert_eq!(found, expected, "{marked}: {error}");
        for code in found {
            if let Err(error) = compile(&format!("{before}{code}{after}")) {
                panic!("{marked}: {error}");
            }
        }
    }
}

#[test]
fn no_path_leads_through_a_mod_that_is_no_dependency() {
    let links = Mod::new("links", "1").source("a.ord", "extend kind Good { maker: Country }");
    let other = Mod::new("other", "1").source("b.ord", "rule r { Good { price = tax } }");
    let game = Rules::builder().source("game.ord", KINDS);
    let error = game.with_mod(links).with_mod(other).build().unwrap_err();
    assert_eq!(suggestions(&error.diagnostics()[0]), ["sum(every Country, tax)"]);
}
