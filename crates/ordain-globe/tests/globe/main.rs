//! Tests the globe kit through its public API.

mod cases;
mod earth;
mod explain;
mod float_modes;
mod maps;
mod mistakes;
mod plain;
mod saves;
mod turns;

use ordain::{Error, Source};
use ordain_globe::{Globe, Model, Sheet};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/globe");

/// Reads a model from text, looking for its images in the examples folder.
fn parse(text: &str) -> Result<Model, Error> {
    Model::read(&Source::new("m.toml", text), EXAMPLES)
}

#[track_caller]
fn model(text: &str) -> Model {
    parse(text).unwrap_or_else(|error| panic!("{error}"))
}

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{EXAMPLES}/{name}.toml")).unwrap()
}

#[track_caller]
fn advanced(mut globe: Globe, turns: u64) -> Globe {
    (0..turns).for_each(|_| globe.step().unwrap());
    globe
}

#[track_caller]
fn run(text: &str, turns: u64) -> Globe {
    advanced(Globe::new(&model(text), 0).unwrap(), turns)
}

fn pops(globe: &Globe, name: &str) -> Vec<f64> {
    globe.pop_column(name).unwrap().into_owned()
}

fn table(globe: &Globe, sheet: Sheet) -> String {
    let mut bytes = Vec::new();
    globe.write_table(sheet, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap().replace('\r', "")
}
