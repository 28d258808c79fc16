//! The `ordain` command.

mod calculator;
mod commands;
mod console;
mod game;
mod inputs;
mod json;
mod layout;
mod messages;
mod outputs;
mod profile;
mod progress;
mod report;
mod samples;
mod summary;
mod track;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use console::Console;

/// Checks and runs the rules of strategy and simulation games.
#[derive(Parser)]
#[command(name = "ordain", version)]
#[command(after_help = "Exit status: 0 done, 1 an error in the rules, data or run, 2 bad usage.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Write results and diagnostics as JSON, one object a line
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// Make every warning an error, faults included
    #[arg(long, global = true, display_order = 101)]
    strict: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut console = Console::new(cli.json, cli.strict);
    if let Err(error) = cli.command.execute(&mut console) {
        console.report_all(error.diagnostics());
    }
    console.finish()
}
