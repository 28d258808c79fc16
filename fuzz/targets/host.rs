//! The choices of the host model test, a byte for each: which call of `World` comes next, and with what.

#![no_main]

#[path = "../../crates/ordain/tests/host_model/main.rs"]
mod host_model;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    host_model::play(host_model::Dice::new(0, input), input.len() / 4);
});
