//! The library as a game uses it, through its public items alone.

mod actions;
mod calls;
mod choices;
mod collections;
mod columns;
mod constants;
mod content;
mod damage;
mod data;
mod entities;
mod export;
mod fibres;
mod fixed_limits;
mod float_modes;
mod folders;
mod functions;
mod held_modifiers;
mod hints;
mod hostile;
mod inspection;
mod joining;
#[cfg(feature = "fluent")]
mod languages;
mod limits;
mod list_cells;
mod migrations;
mod model;
mod mods;
mod paper;
mod pasted;
mod saves;
mod support;
mod table_formats;
mod tooltips;
mod worlds;
