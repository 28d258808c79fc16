//! Small models, each with the `Pop.csv` that it must give. A model's first line says what it shows.

use std::collections::BTreeMap;

use ordain_globe::{Globe, Model, Sheet};

use crate::{advanced, table};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/globe/cases");

type Row = BTreeMap<String, f64>;

#[derive(serde::Deserialize)]
struct Case {
    name: String,
    model: String,
    turns: u64,
    /// The expected rows of `Pop.csv`, sorted by y, x and identity, without `id` and `hex`.
    expect: Vec<Row>,
}

fn rows(globe: &Globe) -> Vec<Row> {
    let text = table(globe, Sheet::Pop).replace('"', "");
    let (header, body) = text.split_once('\n').unwrap();
    let row = |line: &str| -> Row {
        let cells = header.split(',').zip(line.split(','));
        let cells = cells.filter(|(name, _)| !["id", "hex"].contains(name));
        cells.map(|(name, cell)| (name.into(), cell.parse().unwrap())).collect()
    };
    let mut rows: Vec<_> = body.lines().map(row).collect();
    rows.sort_by_key(|row| ["y", "x", "identity"].map(|name| row[name] as u32));
    rows
}

#[test]
fn every_case_holds_under_any_seed() {
    let cases = std::fs::read_to_string(format!("{FOLDER}/cases.jsonl")).unwrap();
    assert!(cases.lines().count() > 20);
    for line in cases.lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let model = Model::load(format!("{FOLDER}/{}", case.model));
        let model = model.unwrap_or_else(|error| panic!("{error}"));
        for seed in [0, 7] {
            let globe = advanced(Globe::new(&model, seed).unwrap(), case.turns);
            assert_eq!(rows(&globe), case.expect, "{}", case.name);
        }
    }
}
