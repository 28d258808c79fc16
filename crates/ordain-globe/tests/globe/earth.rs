//! Tests that the Earth example behaves as its README says.

use std::collections::BTreeMap;

use ordain_globe::Globe;

use crate::{example, model, pops};

/// Places that a run must settle, with latitude and longitude. They are far apart, many overseas.
const PLACES: [(&str, f64, f64); 12] = [
    ("the Cape", -32.0, 26.0),
    ("Madagascar", -19.0, 47.0),
    ("England", 52.5, -1.5),
    ("India", 22.0, 79.0),
    ("China", 32.0, 114.0),
    ("Japan", 36.0, 138.5),
    ("Borneo", 0.0, 114.0),
    ("New Guinea", -5.0, 141.0),
    ("Australia", -33.0, 148.0),
    ("the Mississippi", 38.0, -90.0),
    ("Cuba", 22.0, -79.5),
    ("the Pampas", -35.0, -61.0),
];

fn history(seed: u64) {
    let model = model(&example("earth"));
    assert!(model.warnings().is_empty() && model.hexes() == 41_162);
    let mut globe = Globe::new(&model, seed).unwrap();
    assert_eq!(globe.census().pops, 1);
    let mut peaks = BTreeMap::new();
    while globe.turn() < 1000 {
        (0..10).for_each(|_| globe.step().unwrap());
        for realm in globe.realms().unwrap().iter().filter(|realm| realm.parent.is_some()) {
            let peak = peaks.entry(realm.id).or_insert(0);
            *peak = realm.pops.max(*peak);
        }
    }
    let census = globe.census();
    assert!(census.faults == 0 && (200..1000).contains(&census.identities), "{census:?}");

    let [north, east] = ["latitude", "longitude"].map(|name| globe.hex_column(name).unwrap());
    let settled = pops(&globe, "hex");
    for (place, lat, lon) in PLACES {
        let is_near = |hex: usize| (north[hex] - lat).abs() < 1.0 && (east[hex] - lon).abs() < 1.0;
        assert!(
            settled.iter().any(|&hex| is_near(hex as usize)),
            "seed {seed} leaves {place} empty"
        );
    }

    let now: BTreeMap<_, _> = globe.realms().unwrap().iter().map(|it| (it.id, it.pops)).collect();
    let has_fallen = |id, peak| now.get(id).is_none_or(|&pops| pops < peak / 4);
    let fallen = peaks.iter().filter(|&(id, &peak)| peak >= 200 && has_fallen(id, peak)).count();
    assert!(fallen >= 10, "seed {seed} has only {fallen} empires that rose and fell");
    assert!(now.values().any(|&pops| pops >= 200), "seed {seed} ends with no empire");
}

#[test]
fn people_fill_the_continents_and_empires_rise_and_fall() {
    history(0);
}

#[test]
#[ignore = "slow; run it in release after changing the example"]
fn so_they_do_under_other_seeds() {
    (1..=8).for_each(history);
}
