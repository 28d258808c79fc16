//! Tests of the conquest kit, through its public API.

mod bots;
mod cases;
mod check;
mod collections;
mod deal;
mod draw;
mod float_modes;
mod hostile;
mod listings;
mod maps;
mod play;
mod process;
mod saves;
mod simulate;
mod spoils;
mod states;
