//! Fuzzes the globe kit. The input is a model. Bytes after a form feed corrupt the model's save:
//! each three are a 16-bit offset and the byte to write there.

#![no_main]

use ordain_fuzz::save::{body, sealed};
use ordain_fuzz::{accepted, check_diagnostics, parts, source};
use ordain_globe::{Globe, Model, Sheet};
use toml::de::{DeTable, DeValue};

const MOST_HEXES: usize = 200;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = parts(input);
    let Some(text) = parts.next().and_then(|bytes| source("model.toml", bytes)) else { return };
    // Skip models with absolute paths, so that no real file is read. Relative image paths resolve
    // inside a folder that does not exist.
    if DeTable::parse(text.text()).is_ok_and(|it| has_full_path(&DeValue::Table(it.into_inner()))) {
        return;
    }
    let Some(model) = accepted(Model::read(&text, "no-such-folder")) else { return };
    check_diagnostics(model.warnings());
    if model.hexes() > MOST_HEXES {
        return;
    }
    let builder = || Globe::builder(&model).threads(1);
    let Some(mut globe) = accepted(builder().start()) else { return };
    accepted(globe.step());

    let save = globe.save();
    let mut twin = builder().load(&save).unwrap();
    assert_eq!(accepted(globe.step()), accepted(twin.step()));
    assert_eq!(globe.hash(), twin.hash(), "a loaded globe goes on differently");
    inspect(&globe);

    let (Some(damage), mut forged) = (parts.next(), body(&save).to_vec()) else { return };
    for &[low, high, value] in damage.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % forged.len();
        forged[at] = value;
    }
    if let Some(mut globe) = accepted(builder().load(&sealed(&forged))) {
        accepted(globe.step());
        inspect(&globe);
        assert_eq!(builder().load(&globe.save()).unwrap().turn(), globe.turn());
    }
});

fn has_full_path(value: &DeValue) -> bool {
    match value {
        DeValue::String(text) => std::path::Path::new(&**text).has_root(),
        DeValue::Array(items) => items.iter().any(|item| has_full_path(item.get_ref())),
        DeValue::Table(table) => table.values().any(|item| has_full_path(item.get_ref())),
        _ => false,
    }
}

fn inspect(globe: &Globe) {
    check_diagnostics(&globe.faults());
    for name in globe.model().pop_properties() {
        assert!(globe.pop_column(name).unwrap().iter().all(|value| value.is_finite()), "{name}");
    }
    for sheet in [Sheet::Pop, Sheet::Identity] {
        accepted(globe.write_table(sheet, std::io::sink()));
    }
    if let Some(&pop) = globe.pop_column("id").unwrap().first() {
        let topic = ["migrate", "join", "split", "size"][globe.hash().to_bytes()[0] as usize % 4];
        let account = accepted(globe.explain(pop as u64, &globe.model().question(topic).unwrap()));
        assert!(account.is_none_or(|account| !account.to_string().is_empty()));
    }
}
