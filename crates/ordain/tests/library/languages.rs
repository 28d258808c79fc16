//! Fluent messages. The expected plural forms and numbers are those of the Unicode CLDR.

use ordain::{Error, Message, Rules, World};

use crate::support::*;

fn build(files: &[(&str, &str)]) -> Result<Rules, Error> {
    let game = Rules::builder().source("game.ord", "event e(n: number) { title \"rules\" }");
    files.iter().fold(game, |game, (language, text)| game.locale(*language, *text)).build()
}

fn reading(language: &str, files: &[(&str, &str)]) -> World {
    let mut world = World::new(&build(files).unwrap(), 0).unwrap();
    world.set_language(language).unwrap();
    world
}

/// Fires the event `e` with a number, and returns its translated title.
fn title(world: &mut World, number: &str) -> String {
    apply(world, &format!("fire e({number})"));
    advance(world, 1);
    let Message::Event { title, .. } = world.take_messages().remove(0) else { panic!() };
    title
}

fn shown(language: &str, pattern: &str, number: &str) -> String {
    title(&mut reading(language, &[(language, &format!("e = {pattern}"))]), number)
}

fn category(language: &str, selector: &str, number: &str) -> String {
    let variants = ["zero", "one", "two", "few", "many"].map(|name| format!("[{name}] {name}\n "));
    shown(language, &format!("{{ {selector} ->\n {}*[other] other\n}}", variants.concat()), number)
}

#[test]
fn plural_forms_follow_the_language() {
    for (language, number, expected) in [
        ("ar", "103", "few"),
        ("ar", "111", "many"),
        ("ar", "0", "zero"),
        ("lt", "22", "few"),
        ("ro", "102", "few"),
        ("lv", "111", "zero"),
        ("ru", "21", "one"),
        ("ru", "1.5", "other"),
        ("fr", "1.5", "one"),
        ("fr", "2000000", "many"),
        ("fr", "1e-300", "one"),
        ("en", "-1", "one"),
        ("en", "1e300", "other"),
        ("ja", "1", "other"),
        ("pt", "0", "one"),
        ("pt-PT", "0", "other"),
        ("sr-Latn", "22", "few"),
        ("sr-ME", "22", "few"),
        ("tlh", "1", "one"),
        ("nb", "1", "one"),
    ] {
        assert_eq!(category(language, "$n", number), expected, "{language} {number}");
    }
}

#[test]
fn options_decide_the_plural_form() {
    for (number, expected) in [("1", "one"), ("22", "two"), ("103", "few"), ("111", "other")] {
        assert_eq!(category("en", "NUMBER($n, type: \"ordinal\")", number), expected);
    }
    assert_eq!(category("en", "NUMBER($n, minimumFractionDigits: 1)", "1"), "other");
    assert_eq!(category("en", "NUMBER($n, maximumFractionDigits: 0)", "1.2"), "one");
}

#[test]
fn a_number_key_matches_the_value_whatever_the_options() {
    for selector in ["$n", "NUMBER($n)", "NUMBER($n, minimumFractionDigits: 2, type: \"ordinal\")"]
    {
        let pattern =
            format!("{{ {selector} ->\n [1] a\n [2.50] b\n [-0] c\n [10] d\n *[other] e\n}}");
        let chosen = ["1", "2.5", "0", "10", "-1"].map(|number| shown("en", &pattern, number));
        assert_eq!(chosen, ["a", "b", "c", "d", "e"], "{selector}");
    }
}

#[test]
fn numbers_have_the_digits_and_separators_of_the_language() {
    for (language, expected) in [
        ("en", "1,234,567.5"),
        ("de", "1.234.567,5"),
        ("fr", "1\u{202f}234\u{202f}567,5"),
        ("hi", "12,34,567.5"),
        ("ar-EG", "١٬٢٣٤٬٥٦٧٫٥"),
        ("fa", "۱٬۲۳۴٬۵۶۷٫۵"),
    ] {
        assert_eq!(shown(language, "{ $n }", "1234567.5"), expected);
    }
    assert_eq!(shown("de", "{ 1234.50 }", "0"), "1.234,50");
    let files =
        [("en", "e = { $n }"), ("es", "e = { $n }"), ("de", "other = x"), ("fa", "e = { $n }")];
    for (reader, expected) in
        [("es-MX", "0.5"), ("es", "0,5"), ("de", "0.5"), ("fa-u-nu-latn", "0.5")]
    {
        assert_eq!(title(&mut reading(reader, &files), "0.5"), expected, "{reader}");
    }
}

#[test]
fn a_number_has_the_digits_that_the_rules_show() {
    let mut world = reading("en", &[("en", "e = { NUMBER($n, useGrouping: \"false\") }")]);
    for number in ["2 / 3", "0.1 + 0.2", "0.00004", "9007199254740991", "-1200"] {
        shows(&world.clone(), number, &title(&mut world, number));
    }
}

#[test]
fn each_option_of_number_works() {
    for (options, number, expected) in [
        ("minimumFractionDigits: 0", "5", "5"),
        ("minimumFractionDigits: 2", "5.5", "5.50"),
        ("maximumFractionDigits: 2", "1.005", "1.01"),
        ("maximumFractionDigits: 2", "1.999", "2"),
        ("maximumFractionDigits: 0", "-2.5", "-3"),
        ("maximumFractionDigits: 1", "-0.04", "0"),
        ("maximumFractionDigits: 12", "1 / 3", "0.333333333333"),
        ("minimumFractionDigits: 1, maximumFractionDigits: 2", "3", "3.0"),
        ("minimumIntegerDigits: 3", "7.5", "007.5"),
        ("maximumSignificantDigits: 2", "12345", "12,000"),
        ("maximumSignificantDigits: 2, maximumFractionDigits: 0", "0.01250", "0.013"),
        ("minimumSignificantDigits: 3, maximumSignificantDigits: 3", "9.999", "10.0"),
        ("minimumSignificantDigits: 3", "0", "0.00"),
        ("useGrouping: \"false\"", "1836", "1836"),
        ("useGrouping: \"min2\"", "1836", "1836"),
        ("useGrouping: \"min2\"", "18360", "18,360"),
    ] {
        assert_eq!(
            shown("en", &format!("{{ NUMBER($n, {options}) }}"), number),
            expected,
            "{options}"
        );
    }
}

#[test]
fn a_message_comes_from_the_nearest_language_that_has_it() {
    for (reader, available, expected) in [
        ("zh-Hant-TW", "en zh zh-Hant", "zh-Hant"),
        ("zh-TW", "en zh zh-Hant", "zh-Hant"),
        ("zh-HK", "en zh zh-TW", "zh-TW"),
        ("zh-Hans-CN", "zh-Hant zh-CN", "zh-CN"),
        ("zh-CN", "zh-Hant zh-Hans", "zh-Hans"),
        ("zh-TW", "en zh", "zh"),
        ("es-MX", "es es-419 es-ES", "es-419"),
        ("pt_br", "pt pt-BR", "pt-BR"),
        ("pt", "pt pt_BR", "pt"),
        ("pt", "pt-PT pt-BR", "pt-BR"),
        ("de-AT", "de-CH en", "de-CH"),
        ("en", "en-GB en-US", "en-US"),
        ("fr", "en-US", "en-US"),
        ("fr", "en-GB de", "en-GB"),
        ("fr", "fr-CA en", "en"),
        ("fr", "de", "rules"),
    ] {
        let texts: Vec<_> = available.split(' ').map(|tag| (tag, format!("e = {tag}"))).collect();
        let mut files: Vec<_> = texts.iter().map(|(tag, text)| (*tag, text.as_str())).collect();
        files.push(("fr", "other = x"));
        assert_eq!(title(&mut reading(reader, &files), "1"), expected, "{reader} of {available}");
    }
    let mut world =
        World::new(&build(&[("en-US", "e = US"), ("zh-Hans", "")]).unwrap(), 0).unwrap();
    assert_eq!(title(&mut world, "1"), "US");
    for language in ["zh-Hant", "", "no language"] {
        fails(world.set_language(language), "bad-locale", "Fluent files");
    }
}

#[test]
fn terms_have_their_own_names_and_variables() {
    let german = "
-ship = { $case ->
    [genitive] { -brand }-Schiffes { $case }
   *[other] Schiff { $n }
  }
    .gender = neuter
ship = Boot
    .short = B
e = { -ship(case: \"genitive\") }, { -ship }, { ship }, { ship.short }, { $n }, { -ship.gender ->
    [neuter] es
   *[other] er
  }, { -brand.gender ->
    [neuter] es
   *[other] er
  }{ \"\\u0021\" }";
    let mut world = reading("de", &[("de", german), ("en", "-brand = Ordain")]);
    assert_eq!(
        title(&mut world, "2"),
        "Ordain-Schiffes genitive, Schiff {$n}, Boot, B, 2, es, er!"
    );
    assert_eq!(world.translate("-ship"), None);
}

#[test]
fn what_a_message_uses_must_exist() {
    for (text, column, words) in [
        ("a = { NUMBR($n) }", 7, "no function `NUMBR`"),
        ("a = { DATETIME($n) }", 7, "no function `DATETIME`"),
        ("a = { NUMBER() }", 7, "takes one number"),
        ("a = { -brnad }\n-brand = x", 7, "did you mean `-brand`"),
        ("a = { -brand.gender ->\n *[other] x\n }", 7, "no term `-brand`"),
        ("-a = { NUMBER(b) }", 15, "no message `b`"),
        ("a = { b.titel }\nb = x\n .title = y", 7, "did you mean `title`"),
        ("a = { b }\nb =\n .title = y", 7, "only attributes"),
        ("a = { a }", 7, "leads back"),
        ("a = { -b }\n-b = { a }", 7, "leads back"),
    ] {
        let error = build(&[("fr", text), ("de", "b = x")]).unwrap_err();
        assert!(
            places(error.diagnostics()).contains(&format!("fr.ftl:1:{column} bad-locale")),
            "{error}"
        );
        assert!(error.to_string().contains(words), "{error}");
    }
    build(&[("fr", "a = { -later } { a.b }\n .b = x"), ("fr", "-later = x")]).unwrap();
}

#[test]
fn an_option_that_has_no_effect_gets_a_warning() {
    for (option, words) in [
        ("maximumFractionDigit: 2", "did you mean `maximumFractionDigits`"),
        ("maximumFractionDigits: \"two\"", "from 0 to 100"),
        ("type: \"ordnal\"", "\"cardinal\" or \"ordinal\""),
    ] {
        let rules = build(&[("en", &format!("e = {{ NUMBER($n, {option}) }}"))]).unwrap();
        let warning = &rules.warnings()[0];
        assert!(format!("{} {:?}", warning.message(), warning.hints()).contains(words), "{option}");
    }
}

#[test]
fn messages_that_multiply_each_other_are_cut_short() {
    let levels = (0..2000).map(|level| format!("m{level} = x{{ m{0} }}{{ m{0} }}\n", level + 1));
    let world = reading("en", &[("en", &(levels.collect::<String>() + "m2000 = x"))]);
    assert_eq!(world.translate("m0").unwrap(), "x".repeat(1001));
}
