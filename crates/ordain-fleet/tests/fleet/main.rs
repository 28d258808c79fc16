//! Tests through the public API.

mod agree;
mod catalogue;
mod course;
mod describe;
mod float_modes;
mod formulas;
mod limits;
mod lints;
mod naive;
mod odds;
mod report;
mod support;
mod syntax;
