//! Fuzzes manifests, tables and translations. The input is the files of a game with fixed rules,
//! and those of a mod, whose paths start with `mod/`. Each file has its path on its first line, and
//! ends at a form feed.

#![no_main]

use ordain::{Mod, Rules, RulesBuilder, Source, World};
use ordain_fuzz::{accepted, check_diagnostics, limits, parts};

const REALM: &str = include_str!("../../crates/ordain/tests/language/worlds/realm.txt");

/// The kinds of field and key that the realm lacks, and events to translate.
const MORE: &str = "
    kind Office { above: parent Office?; rank: decimal(1); key(rank); isOpen: bool; seat: Stock }
    event blight on Province mean 1 { option relief {}; option ignore {} }
    event bread_riot(size: int) on Province {}
";

fn game() -> RulesBuilder {
    let (realm, _) = REALM.split_once("@data").unwrap();
    Rules::builder().source("realm.ord", realm).source("more.ord", MORE).limits(limits())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files = parts(input).filter_map(|part| {
        let (path, bytes) = part.split_at(part.iter().position(|&byte| byte == b'\n')?);
        Some((str::from_utf8(path).ok()?, &bytes[1..]))
    });
    let (of_mod, own): (Vec<_>, Vec<_>) = files.partition(|(path, _)| path.starts_with("mod/"));
    let mut builder = game().files(own);
    if !of_mod.is_empty() {
        let inner = of_mod.into_iter().map(|(path, bytes)| (&path["mod/".len()..], bytes));
        builder = builder.with_mod(Mod::files("mod", inner));
    }
    let Some(rules) = accepted(builder.build()) else { return };
    check_diagnostics(rules.warnings());
    let Some(world) = accepted(World::builder(&rules).threads(1).start()) else { return };
    for language in rules.languages() {
        let mut world = world.clone();
        world.set_language(language).unwrap();
        accepted(world.tick());
    }
    // An input with its own rules files may export data that the fixed rules cannot load.
    if !input.windows(4).any(|bytes| bytes.eq_ignore_ascii_case(b".ord")) {
        check_export(&world);
    }
});

fn check_export(world: &World) {
    let (rules, mut builder) = (world.rules(), game());
    for kind in rules.kind_names() {
        let mut bytes = Vec::new();
        let Some(()) = accepted(world.write_table(rules.kind(kind).unwrap(), &mut bytes)) else {
            return;
        };
        builder = builder.data(kind, Source::decode(kind, &bytes).unwrap().text());
    }
    let loaded = World::new(&builder.build().expect("the export does not load"), 0).unwrap();
    assert_eq!(loaded.hash(), world.hash(), "the export loads as another world");
}
