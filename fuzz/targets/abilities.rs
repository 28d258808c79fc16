//! Fuzzes the fleet kit. An input that starts with `name` is a CSV catalogue of ships, and any
//! other is an ability string. A fleet may follow after a form feed.

#![no_main]

use std::sync::LazyLock;

use ordain::Source;
use ordain_fleet::{Battle, Catalogue, Fleet, Outcome, Side};
use ordain_fuzz::{accepted, check_diagnostics, parts, source};

const SHIPS: &str = "name,class,ap,lp,manpower,abilities
fighter,1,1,1,1,f
emp-fighter,1,0,1,2,\"jam,enemy,1,this\"
destroyer,2,5,5,4,f
cruiser,3,20,30,20,f
";

static YARD: LazyLock<Catalogue> = LazyLock::new(|| Catalogue::read(&SHIPS.into()).unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut texts = parts(input).filter_map(|bytes| source("ships.csv", bytes));
    let Some(table) = texts.next().and_then(table) else { return };
    let Some(catalogue) = accepted(Catalogue::read(&table)) else { return };
    check_diagnostics(catalogue.warnings());
    for ship in catalogue.ships() {
        assert!(catalogue.describe(ship.name()).unwrap().iter().all(|words| !words.is_empty()));
    }
    if let Some(fleet) = texts.next().and_then(|text| accepted(Fleet::read(&catalogue, &text))) {
        assert!(catalogue.fleet(&fleet.to_string()).unwrap().ships().eq(fleet.ships()));
    }
    if is_brief(&catalogue) {
        fight(&catalogue);
    }
});

/// Returns the input as a catalogue. An ability string becomes one more row after a few plain
/// ships, or `None` if it is invalid.
fn table(text: Source) -> Option<Source> {
    if text.text().starts_with("name") {
        return Some(text);
    }
    check_diagnostics(&accepted(YARD.describe_abilities(&text))?.warnings);
    let cell = text.text().replace('"', "\"\"");
    Some(Source::new("ships.csv", format!("{SHIPS}subject,1,2,3,4,\"{cell}\"")))
}

/// Returns whether a battle of these ships is likely to end quickly. A battle's limits cannot be
/// lowered, and reaching one takes many seconds.
fn is_brief(catalogue: &Catalogue) -> bool {
    let may_create_many = |abilities: &str| {
        let has_hundreds = abilities.split(|c: char| !c.is_ascii_digit()).any(|run| run.len() > 2);
        abilities.to_lowercase().contains("create") && (has_hundreds || abilities.contains('{'))
    };
    catalogue.warnings().iter().all(|warning| warning.code() != "endless")
        && !catalogue.ships().iter().any(|ship| may_create_many(ship.abilities()))
}

fn fight(catalogue: &Catalogue) {
    let fleet = |each| Fleet::new(catalogue, catalogue.ships().iter().map(|it| (it.name(), each)));
    let Some((attacker, defender)) = accepted(fleet(3)).zip(accepted(fleet(2))) else { return };
    let battle = Battle::new(&attacker, &defender);
    let Some(outcome) = accepted(battle.fight()) else { return };
    check_diagnostics(&outcome.warnings());
    assert_eq!(outcome.score(Side::Attacker), -outcome.score(Side::Defender));
    assert!(outcome.lost(Side::Attacker).all(|(_, count)| count <= 3), "more lost than brought");
    let report = |outcome: Outcome| outcome.report().to_string();
    assert_eq!(report(battle.trace(true).fight().unwrap()), report(outcome), "tracing changes it");
}
