//! Tests the diagnostics for invalid models.

use ordain::{Diagnostic, Random};
use ordain_globe::Globe;

use crate::{example, parse};

const MAP: &str = "map = { grid = 'flat', rows = ['.##'] }\n";
const POPS: &str = "pop = [{ name = 'size' }, { name = 'dominance' }]\n";
const START: &str = "start = [{ x = 1, y = 0 }]\n";

fn found(text: &str) -> Vec<Diagnostic> {
    parse(text).map_or_else(|error| error.diagnostics().to_vec(), |model| model.warnings().to_vec())
}

/// Asserts that the model has exactly one diagnostic, which starts at the `‸` marker and has
/// `words` in its message or hints.
#[track_caller]
fn check(marked: &str, words: &str) {
    let (before, after) = marked.split_once('‸').unwrap();
    let found = found(&[before, after].concat());
    let shown: Vec<_> = found.iter().map(ToString::to_string).collect();
    let [only] = &found[..] else { panic!("{}", shown.join("\n")) };
    assert_eq!(only.range().map(|range| range.start), Some(before.len()), "{only}");
    assert!([only.message(), &only.hints().join("\n")].concat().contains(words), "{only}");
}

/// Appends `line` to a valid model, and runs `check` on the result.
#[track_caller]
fn with(line: &str, words: &str) {
    check(&[MAP, POPS, START, line].concat(), words);
}

#[test]
fn a_mistake_in_a_formula_is_placed_however_the_string_is_written() {
    let formulas = [
        r#""1 + ‸sise""#,
        "'1 + ‸sise'",
        "\"\"\"\n  1 + # – é\n  ‸sise\"\"\"",
        "'''\r\n1 +\r\n‸sise'''",
        "\"\"\"1 \\\n\n    + ‸sise\"\"\"",
        r#""\u0031\t–\n\U00000031 + ‸sise""#,
    ];
    for formula in formulas {
        with(&format!("[rules]\nsplit = {formula}"), "did you mean `size`?");
    }
    with("rules.split = 'size +‸'", "expected");
}

#[test]
fn an_object_outside_its_kind_says_where_it_is_available() {
    with("rules.split = '‸otherpop.size'", "available in `merge` and `join`");
    with("rules.split = '‸OtherHex.terrain'", "`migrate_potential` and `migrate_percentage`");
    with("rules.split = '‸special.isoverseas'", "`migrate_potential` and `migrate_percentage`");
    with("rules.join = '‸hextotal.size'", "available in a pop's `update`, `split`, `merge`,");
    with("rules.migrate_potential = '‸otherpop.size'", "available in `merge` and `join`");
    with("hex = [{ name = 'a', update = '‸pop.size' }]", "`pop` is available in");
}

#[test]
fn a_name_of_the_wrong_owner_gets_advice() {
    with("rules.split = '‸terrain'", "`hex.terrain`");
    with("rules.split = '‸capdistance'", "`[[pop]]`, then `name = \"capdistance\"`");
    with("hex = [{ name = 'a', update = '‸shore' }]", "`[[hex]]`, then `name = \"shore\"`");
    with("hex = [{ name = 'a', update = '‸size' }]", "belongs to pops");
}

#[test]
fn maps_and_starts_say_what_to_do() {
    let map = |map: &str, words| check(&format!("map = {map}\n{POPS}{START}"), words);
    map("{ grid = 'flat', rows = [‸'##', '###', '###'] }", "row 0 has 2 hexes, but others have 3");
    map("{ grid = 'flat', rows = ['#‸x#'] }", "`#` for land");
    map("{ grid = 'flat', rows = ‸[] }", "at least one hex");
    map("{ grid = ‸'cube' }", "there is no grid `cube`");
    let globe = |settings: &str, start: &str, words| {
        check(&format!("map = {{ grid = 'globe', {settings} }}\n{POPS}start = [{start}]"), words);
    };
    let (earth, africa) = ("terrain = 'earth_720x360.png'", "{ lat = 9, lon = 22 }");
    globe("resolution = 1, terrain = ‸'no.png'", africa, "put the image there");
    globe("resolution = 1, terrain = ‸'earth.toml'", africa, "save it again as PNG");
    globe(&format!("resolution = ‸9, {earth}"), africa, "from 0 to 5");
    globe(&format!("resolution = 1, {earth}"), "{ lat = ‸0, lon = -140 }", "move it onto land");
    globe(&format!("resolution = 1, {earth}"), "{ lat = ‸91, lon = 0 }", "from -90 to 90");
    let start = |start: &str, words| check(&format!("{MAP}{POPS}start = [{start}]"), words);
    start("{ x = ‸0, y = 0 }", "the nearest is hex 1 (x 1, y 0)");
    start("{ x = ‸3, y = 0 }", "from 0 to 2");
    start("{ x = ‸1.5, y = 0 }", "a whole number");
    start("‸{ x = 1 }", "`y` is missing");
    start("{ x = 1, y = 0, ‸sise = 2 }", "did you mean `size`?");
    start("{ x = 1, y = 0, size = ‸nan }", "must be a number");
}

#[test]
fn properties_and_settings_say_what_to_do() {
    let pops = |pops: &str, words| check(&format!("{MAP}{START}pop = [{pops}]"), words);
    pops("‸{ name = 'dominance', update = 'size' }", "`name = \"size\"`");
    pops("‸{ name = 'size' }", "`name = \"dominance\"`");
    let both = "{ name = 'size' }, { name = 'dominance' }";
    pops(&format!("{both}, {{ name = ‸'SIZE' }}"), "declared twice");
    pops(&format!("{both}, {{ name = ‸'a b' }}"), "cannot be a name");
    pops(&format!("{both}, {{ name = 'capdistance', update = ‸'1' }}"), "ignored");
    for name in ["turn", "hex", "and", "identity", "x"] {
        pops(&format!("{both}, {{ name = ‸'{name}' }}"), "already has a meaning");
    }
    with("hex = [{ name = 'a', ‸intial = '1' }]", "did you mean `initial`?");
    with("hex = [{ name = 'a', update = '1', every = ‸0 }]", "a whole number from 1");
    with("‸[hex]\nname = 'a'", "two brackets");
    with("rules.join = ‸[1]", "must be a formula");
}

#[test]
fn words_that_mean_something_elsewhere_are_good_names() {
    for name in ["range", "min", "count", "kind", "rule", "it", "in", "e", "d6", "höhe", "_a"] {
        let pops = POPS.replace(']', &format!(", {{ name = '{name}', update = '{name} + 1' }}]"));
        assert_eq!(crate::pops(&crate::run(&[MAP, &pops, START].concat(), 2), name), [2.0]);
    }
}

#[test]
fn one_run_finds_every_mistake_in_the_order_of_the_file() {
    let text = "map = { grid = 'flat', rows = ['##', '#', '##'] }
        pop = [{ name = 'size', update = 'sise + otherpop.size' }]
        hex = [{ name = 'a', image = 'no.png', initial = '(1' }]
        rules = { jion = '1', split = 'root(1)' }
        start = [{ x = 0, y = 0, luck = 1 }]";
    let lines: Vec<_> = found(text).iter().map(|found| found.line().unwrap()).collect();
    assert_eq!(lines, [1, 2, 2, 2, 3, 3, 4, 4, 5]);
}

#[test]
fn any_slip_gives_a_placed_error_or_a_model_that_runs() {
    let original: Vec<_> = example("islands").chars().collect();
    let slips: Vec<_> = "\"'[]{}=.,#\\\n(-0e9é ".chars().collect();
    let (mut random, mut refused) = (Random::new(0), 0);
    for _ in 0..400 {
        let mut text = original.clone();
        let at = random.below(text.len() - 3);
        text.splice(at..at + random.below(3), [slips[random.below(slips.len())]]);
        let text: String = text.into_iter().collect();
        match parse(&text) {
            Ok(model) => Globe::new(&model, 0).unwrap().step().unwrap(),
            Err(error) => {
                assert!(error.diagnostics().iter().all(|it| it.line().is_some()), "{error}");
                refused += 1;
            }
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_slip_of_syntax_is_one_error_and_hides_no_other() {
    let lines = |slips: &[(&str, &str)]| {
        let clean = example("islands").replace("\r\n", "\n");
        let text = slips.iter().fold(clean, |text, (right, slip)| text.replacen(right, slip, 1));
        let line = |it: &Diagnostic| text.lines().nth(it.line().unwrap() - 1).unwrap().to_owned();
        found(&text).iter().map(line).collect::<Vec<_>>()
    };
    let unclosed = ("\",\n]", "\",");
    assert_eq!(lines(&[unclosed]), ["  \"..............\","]);
    assert_eq!(lines(&[("[[pop]]", "[[pop]"), ("[rules]", "[rules")]), ["[[pop]", "[rules"]);
    assert_eq!(lines(&[unclosed, ("\"25\"", "“25”")])[1..], ["migrate_percentage = “25”"]);
    assert_eq!(lines(&[("y = 2", "x = 3")]), ["x = 3"]);
}

#[test]
fn each_limit_of_a_model_holds_just_within_and_is_an_error_just_beyond() {
    let named =
        |count: usize| (0..count).map(|at| format!("{{ name = 'a{at}' }}, ")).collect::<String>();
    let hexes =
        |count| format!("{MAP}{POPS}{START}hex = [{}{{ name = 'terrain' }}]", named(count - 1));
    let pops =
        |count| format!("{MAP}{START}{}", POPS.replace(']', &format!(", {}]", named(count - 2))));
    let rows = |count| MAP.replace(".##", &"#".repeat(count)) + POPS + START;
    let values = |count| hexes(count).replace(".##", &"#".repeat(2_000_000));
    let limits: [(&dyn Fn(usize) -> String, _); 4] =
        [(&hexes, 250), (&pops, 250), (&rows, 2_000_000), (&values, 50)];
    for (text, most) in limits {
        assert!(found(&text(most)).is_empty());
        let beyond = found(&text(most + 1));
        assert!(beyond.iter().map(|it| (it.code(), it.line().is_some())).eq([("limit", true)]));
    }
    assert!(found(&format!("{MAP}{POPS}{START}limits.pops = 100_000_000")).is_empty());
    with("limits.pops = ‸100_000_001", "from 1 to 100000000");
}

#[test]
fn what_an_editor_did_to_a_model_is_named() {
    let clean = [MAP, POPS, START].concat();
    for (text, words) in [
        (clean.replace('\n', "\r"), "lone CR"),
        (format!("```toml\n{clean}```"), "Markdown fence"),
        (clean.replace("pop = ", "pop\u{a0}= "), "word processor"),
    ] {
        assert!(found(&text)[0].hints()[0].contains(words), "{:?}", found(&text));
    }
}
