//! Runs the real binary.

mod actions;
mod check;
mod conquest;
mod defaults;
mod editing;
mod eval;
mod fleet;
mod globe;
mod guides;
#[cfg(unix)]
mod links;
mod manual;
mod maps;
mod modding;
mod new;
mod outputs;
mod plan;
mod realm;
mod reference;
mod repl;
mod run;
mod sandbox;
mod stored;
mod streams;
mod summary;
mod track;
mod watch;
#[cfg(unix)]
mod workbooks;
mod writes;
