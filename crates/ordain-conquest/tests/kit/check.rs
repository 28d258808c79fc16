//! What `check` finds, and where it points.

use ordain::Source;
use ordain_conquest::Map;

use crate::maps::{diagnostics, example, group, land, parse, ring};

/// Asserts that a map has exactly the `expected` diagnostics. Each is given as its severity and
/// code, the text that it points at, and a substring of its message or hints.
#[track_caller]
fn check(body: &str, expected: &[(&str, &str, &str)]) {
    let (text, found) = (format!("<map>{body}</map>"), diagnostics(parse(body)));
    let places = found
        .iter()
        .map(|it| (format!("{} {}", it.severity(), it.code()), &text[it.range().unwrap()]));
    let wanted: Vec<_> = expected.iter().map(|&(kind, at, _)| (kind.to_owned(), at)).collect();
    assert_eq!(places.collect::<Vec<_>>(), wanted, "{found:#?}");
    for (found, (_, _, words)) in found.iter().zip(expected) {
        let said = format!("{} {}", found.message(), found.hints().join(" "));
        assert!(said.contains(words), "{words:?} in {said:?}");
    }
}

/// Returns the XML of two territories that border each other, with the XML `more` inside the first.
fn pair(more: &str) -> String {
    land("Lima", "Quito", more) + &land("Quito", "Lima", "")
}

fn with_conditions(conditions: &str) -> String {
    pair(&format!(
        "<transform><type>T</type><amount>1</amount><conditions>{conditions}</conditions></transform>"
    ))
}

fn with_formula(formula: &str) -> String {
    with_conditions(&format!(
        "<formula>{formula}</formula>\
         <condition><id>Quito</id><variable>A</variable><ownership>N</ownership></condition>\
         <condition><id>2</id><variable>B</variable><ownership>P</ownership></condition>"
    ))
}

#[test]
fn the_examples_are_clean() {
    for name in ["world", "isles"] {
        assert!(example(name).warnings().is_empty());
    }
    assert_eq!(example("world").territories().len(), 42);
}

#[test]
fn an_unknown_name_gets_the_nearest_and_leads_to_no_other_finding() {
    let with_border = |to: &str| {
        land("Lima", "", &format!("<borders><border>{to}</border></borders>"))
            + &land("Sao Paulo", "Lima", "")
    };
    for (written, hint) in [
        ("Sao Pualo", "did you mean `Sao Paulo`?"),
        ("sao paulo", "differ only in letter case"),
        ("Sao  Paulo", "differ only in spaces"),
        ("Sao\u{a0}Paulo", "differ only in spaces"),
        ("saopaulo", "letter case and spaces"),
    ] {
        check(&with_border(written), &[("error unknown-name", written, hint)]);
    }
    check(&with_border("\n  Sao Paulo "), &[]);
}

#[test]
fn a_misspelt_condition_does_not_make_its_border_look_one_way() {
    let gate =
        |at| if at == 0 { "<borders><border condition='t1'>T2</border></borders>" } else { "" };
    check(&ring(4, |at| gate(at).into()), &[("error unknown-name", "t1", "`T1`")]);
}

#[test]
fn names_are_checked_wherever_they_stand() {
    let andes = |parts, more| pair("") + &group("continent", "andes", parts, more);
    check(&andes("Lima Qito", ""), &[("error unknown-name", "Qito", "`Quito`")]);
    check(
        &andes("Lima", "<overrides><override>Lima</override></overrides>"),
        &[("error unknown-name", "Lima", "is a territory")],
    );
    check(
        &(andes("Lima", "") + &group("objective", "o", "ands", "")),
        &[("error unknown-name", "ands", "`andes`")],
    );
    check(
        &pair("<bombardments><bombardment>Qito</bombardment></bombardments>"),
        &[("error unknown-name", "Qito", "`Quito`")],
    );
    check(
        &(pair("") + "<positions><position><territory>Lina</territory></position></positions>"),
        &[("error unknown-name", "Lina", "`Lima`")],
    );
    check(
        &(land("Lima", "Quito?Andes", "")
            + &land("Quito", "Lima", "")
            + &group("continent", "andes", "Lima", "")),
        &[("error unknown-name", "Andes", "letter case")],
    );
    check(
        &with_conditions("<condition><id>Qito</id></condition>"),
        &[("error unknown-name", "Qito", "`Quito`")],
    );
    check(
        &with_conditions("<condition><id>3</id></condition>"),
        &[("error unknown-name", "3", "from 1 to 2")],
    );
}

#[test]
fn a_name_stands_once() {
    check(
        &(pair("") + &land("Lima", "Quito", "")),
        &[("error duplicate-name", "Lima", "already a territory")],
    );
    check(
        &(pair("") + &group("continent", "c", "Lima", "").repeat(2)),
        &[("error duplicate-name", "c", "already a continent")],
    );
    check(
        &(land("Lima", "LIMA", "") + &land("LIMA", "Lima", "")),
        &[("warning similar-name", "LIMA", "letter case")],
    );
    check(
        &pair("<borders><border>Quito</border></borders>"),
        &[("warning redundant", "Quito", "already a border")],
    );
    check(
        &pair("<bonus>1</bonus><bonus>2</bonus>"),
        &[("error duplicate-tag", "<bonus>", "only one")],
    );
}

#[test]
fn a_one_way_border_is_reported_unless_it_looks_meant() {
    let with = |links: &str| ring(7, |at| if at == 0 { links.into() } else { String::new() });
    check(
        &with("<borders><border>T2</border></borders>"),
        &[("warning one-way", "T2", "add `<border>T0</border>` to `T2`")],
    );
    check(&with("<borders><border>T2</border> <!-- allow(one-way) --></borders>"), &[]);
    check(
        &with("<!-- allow(oneway) --><borders/>"),
        &[("warning unknown-warning", "<!-- allow(oneway) -->", "`one-way`")],
    );
    check(&with("<borders><border condition='T5'>T2</border></borders>"), &[]);
    check(
        &with("<borders><border>T2</border><border>T3</border><border>T4</border></borders>"),
        &[],
    );
    let track = (0..12).map(|at| land(&format!("T{at}"), &format!("T{}", (at + 1) % 12), ""));
    check(&track.collect::<String>(), &[]);
}

#[test]
fn territories_that_are_cut_off_are_reported() {
    let allowed = |body: String| format!("\n<!-- allow(one-way) -->\n{body}");
    check(
        &(pair("") + &allowed(land("Isle", "Lima", ""))),
        &[("warning unreachable", "Isle", "cannot be reached")],
    );
    check(
        &(allowed(pair("<borders><border>Pit</border></borders>")) + &land("Pit", "", "")),
        &[("warning dead-end", "Pit", "cannot be left")],
    );
    check(
        &(ring(3, |_| String::new()) + &pair("")),
        &[
            ("warning unreachable", "Lima", "`Lima` and `Quito`"),
            ("warning dead-end", "Lima", "`Lima` and `Quito`"),
        ],
    );
}

#[test]
fn a_key_behind_its_own_door_is_reported() {
    let vault = land("Vault", "Lima Key", "<neutral>1</neutral>")
        + &land("Key", "Vault", "<neutral>1</neutral>");
    check(
        &(pair("<borders><border condition='Key'>Vault</border></borders>") + &vault),
        &[
            ("warning never-holds", "Vault", "no player can hold `Key`"),
            ("warning unreachable", "Vault", "`Vault` and `Key`"),
        ],
    );
}

#[test]
fn conditions_that_can_never_hold_are_reported() {
    let never = |words| [("warning never-holds", "<condition>", words)];
    check(
        &with_conditions(
            "<condition><id>1</id><minvalue>5</minvalue><maxvalue>4</maxvalue></condition>",
        ),
        &never("no count"),
    );
    check(
        &with_conditions("<condition><id>1</id><maxvalue>0</maxvalue></condition>"),
        &never("at least 1"),
    );
    check(
        &with_conditions(
            "<condition><id>1</id><minvalue>4</minvalue><maxvalue>4</maxvalue></condition>",
        ),
        &[],
    );
    for formula in ["COND_A and COND_B", "not (COND_A xor COND_B)", "COND_A and !COND_A and COND_B"]
    {
        check(
            &with_formula(formula),
            &[("warning never-holds", "<transform>", "never hold together")],
        );
    }
    check(&with_formula("cond_a AND not cond_b"), &[]);
    check(
        &pair("<transform><type>RL1</type><amount>1</amount></transform>"),
        &[("warning never-holds", "<transform>", "first round is 1")],
    );
    check(
        &(pair("") + &group("continent", "c", "Lima", "<required>2</required>")),
        &[("warning never-holds", "c", "requires 2 components, but has 1")],
    );
    check(
        &(pair("<neutral killer='yes'>1</neutral>") + &group("objective", "o", "Lima", "")),
        &[("warning never-holds", "o", "killer neutral")],
    );
}

#[test]
fn continent_cycles_are_reported() {
    let nested = group("continent", "a", "Lima b", "") + &group("continent", "b", "a", "");
    check(&(pair("") + &nested), &[("error cycle", "b", "`a` and `b` contain each other")]);
    check(
        &(pair("") + &group("continent", "a", "a", "")),
        &[("error cycle", "a", "contains itself")],
    );
    let jealous = group("continent", "a", "Lima", "<overrides><override>a</override></overrides>");
    check(&(pair("") + &jealous), &[("warning cycle", "a", "overrides itself")]);
}

#[test]
fn a_transform_needs_a_type_and_an_amount_or_a_range() {
    let with = |inside: &str| pair(&format!("<transform>{inside}</transform>"));
    check(
        &with("<type>T</type>"),
        &[("error missing-tag", "<transform>", "neither an amount nor a range")],
    );
    check(&with("<amount>1</amount>"), &[("error missing-tag", "<transform>", "`<type>`")]);
    check(&with("<type>T</type><lower>1</lower>"), &[("error missing-tag", "1", "both")]);
    check(
        &with("<type>T</type><lower>2</lower><upper>1</upper>"),
        &[("error bad-range", "2", "above")],
    );
    check(&with("<type>RGx</type><amount>1</amount>"), &[("error bad-value", "RGx", "`RG5`")]);
    check(
        &with("<type>T</type><applyto>X</applyto><inc>*</inc><amount>1,5</amount>"),
        &[
            ("error bad-value", "X", "`OP`"),
            ("error bad-value", "*", "`+`"),
            ("error bad-number", "1,5", "a point"),
        ],
    );
}

#[test]
fn a_formula_is_reported_at_the_word() {
    check(
        &with_formula("COND_A &amp;&amp; COND_C"),
        &[("error unknown-name", "COND_C", "`COND_A` and `COND_B`")],
    );
    check(&with_formula("A or COND_B"), &[("error unknown-name", "A", "did you mean `COND_A`?")]);
    check(&with_formula("COND_A COND_B"), &[("error bad-formula", "COND_B", "expected `and`")]);
    check(&with_formula("(COND_A or or COND_B"), &[("error bad-formula", "or", "a `COND_` name")]);
    check(&with_formula("COND_A"), &[("warning ignored", "B", "does not use")]);
}

#[test]
fn what_has_no_meaning_is_a_warning() {
    check(&pair("<nuetral>1</nuetral>"), &[("warning unknown-tag", "<nuetral>", "`neutral`")]);
    check(
        &pair("<border>Quito</border>"),
        &[("warning unknown-tag", "<border>", "inside `<borders>`")],
    );
    check(
        &pair("<neutral kiler='yes'>1</neutral>"),
        &[("warning unknown-tag", "kiler='yes'", "`killer`")],
    );
}

#[test]
fn one_run_gives_every_finding_at_its_line_and_column() {
    let text = "<map>\r\n<territory><name>Å</name><borders><border>Bee</border></borders></territory>\r\n\
                <territory><name>Be</name><borders><border>Å</border></borders><bonus>x</bonus></territory>\r\n\
                <transform><type>T</type></transform><colour/></map>";
    let found = diagnostics(Map::read(&Source::new("m.xml", text)));
    let places: Vec<_> =
        found.iter().map(|it| (it.code(), it.line().unwrap(), it.column().unwrap())).collect();
    assert_eq!(
        places,
        [
            ("unknown-name", 2, 43),
            ("bad-number", 3, 71),
            ("missing-tag", 4, 1),
            ("unknown-tag", 4, 38)
        ]
    );
}

#[test]
fn the_declared_encoding_is_honoured() {
    let file = |encoding| {
        format!(
            "<?xml version='1.0' encoding='{encoding}'?><map><territory><name>São</name></territory></map>"
        )
    };
    let narrow = |text: String| text.chars().map(|c| c as u8).collect::<Vec<_>>();
    let wide = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", file("UTF-16")).encode_utf16().flat_map(bytes).collect()
    };
    let name = |bytes: Vec<u8>| {
        Map::from_bytes("m.xml", &bytes).map(|map| map.name(0).unwrap().to_owned())
    };
    let marked = format!("\u{feff}{}", file("UTF-8")).into();
    for bytes in [
        file("utf-8").into(),
        file("ISO-8859-1").into(),
        marked,
        narrow(file("ISO-8859-1")),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ] {
        assert_eq!(name(bytes).unwrap(), "São");
    }
    assert_eq!(name(narrow(file("windows-1251"))).unwrap(), "Sгo");
    assert_eq!(name(narrow(file("UTF-8"))).unwrap_err().code(), "encoding");
    let is_guessed = |label| {
        let map = Map::from_bytes("m.xml", &narrow(file(label))).unwrap();
        map.warnings().iter().any(|warning| warning.code() == "encoding")
    };
    assert!(is_guessed("klingon") && !is_guessed("latin1"));
}
