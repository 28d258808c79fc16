//! Runs the real binary.

mod check;
mod conquest;
mod editing;
mod eval;
mod fleet;
mod globe;
mod manual;
mod modding;
mod new;
mod repl;
mod run;
mod sandbox;
mod streams;
mod summary;
mod track;
