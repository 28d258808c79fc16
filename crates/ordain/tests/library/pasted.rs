//! Text as it comes from word processors, web pages and other systems.

use ordain::{Mod, Rules, RulesBuilder};

use crate::support::*;

fn towns(key: &str) -> RulesBuilder {
    Rules::builder()
        .source("a.ord", "kind Town { name: key }\nkind Road { to: Town }")
        .data("Town", format!("name\n{key}"))
}

#[test]
fn a_key_that_only_looks_right_names_the_difference() {
    for (known, written, words) in [
        ("New York", "New\u{a0}York", "this one has a non-breaking space (U+00A0)"),
        ("O’Hara", "O'Hara", "that one has a curly quote (U+2019)"),
        ("Lisbon", "Lis\u{ad}bon", "this one has an invisible character (U+00AD)"),
    ] {
        fails(towns(known).data("Road", format!("to\n{written}")).build(), "unknown-key", words);
    }
}

#[test]
fn a_patch_warns_of_a_key_that_only_looks_right() {
    for (known, written) in [("New York", "New\u{a0}York"), ("O'Hara", "O’Hara")] {
        let patch = Mod::new("m", "1").data("Town", format!("name\n{written}"));
        let rules = towns(known).with_mod(patch).build().unwrap();
        assert_eq!(places(rules.warnings()), ["Town.csv:2:1 unknown-key"]);
        assert!(rules.warnings()[0].hints()[1].starts_with("this one has"));
    }
}

#[test]
fn a_markdown_fence_is_named() {
    fails(Rules::compile("```\nglobal x = 0\n```"), "syntax", "Markdown fence");
    let manifest = [("ordain.toml", "```toml\nname = 'g'\n```")];
    fails(Rules::builder().files(manifest).build(), "bad-manifest", "Markdown fence");
}

#[cfg(feature = "fluent")]
#[test]
fn a_fluent_file_reads_the_same_or_names_the_cause() {
    let build = |text: &str| Rules::builder().locale("en", text).build();
    for text in [
        "# note\na = Été\nb = x\n  y\n",
        "# note\r\na = Été\r\nb = x\r\n  y\r\n",
        "# note\ra = Été\rb = x\r  y\r",
        "\u{feff}a = Été\n\u{feff}b = x\n  y",
    ] {
        let world = ordain::World::new(&build(text).unwrap(), 0).unwrap();
        assert_eq!(["a", "b"].map(|name| world.translate(name).unwrap()), ["Été", "x\ny"]);
    }
    fails(build("a = b\n\t.c = d"), "bad-locale", "no tabs");
    fails(build("a\u{a0}= b"), "bad-locale", "plain spaces");
    fails(build("a = { “b” }"), "bad-locale", "straight quotes");
    let error = build("\u{feff}a = b\rc = { $ }").unwrap_err();
    assert_eq!(places(error.diagnostics()), ["en.ftl:2:8 bad-locale"]);
}

#[test]
fn curly_quotes_around_a_cell_are_named() {
    fails(towns("“Paris, Texas”").build(), "bad-table", "straight quotes");
    let error = towns("O’Hara, Texas").build().unwrap_err();
    assert!(!error.to_string().contains("straight quotes"), "{error}");
}

#[test]
fn a_manifest_with_lone_carriage_returns_is_one_mistake() {
    let manifest = [("ordain.toml", "name = 'g'\rversion = '1'\rticks = 3\r")];
    let error = Rules::builder().files(manifest).build().unwrap_err();
    assert_eq!(places(error.diagnostics()), ["ordain.toml:1:11 bad-manifest"]);
    assert!(error.to_string().contains("lone CR"), "{error}");
}
