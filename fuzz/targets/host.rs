//! Fuzzes the `World` API through the host model test. Each input byte is one choice of that test:
//! which method to call next, or with which argument.

#![no_main]

#[path = "../../crates/ordain/tests/host_model/main.rs"]
mod host_model;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    host_model::play(host_model::Dice::new(0, input), input.len() / 4);
});
