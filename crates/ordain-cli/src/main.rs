//! The `ordain` command.

mod calculator;
mod commands;
mod console;
mod game;
mod inputs;
mod interrupt;
mod json;
mod layout;
mod messages;
mod outputs;
mod permissions;
mod progress;
mod samples;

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
    // Catch SIGXFSZ, so that a write beyond `ulimit -f` fails with an error instead of silently
    // killing the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    let mut console = Console::new(cli.json, cli.strict);
    if let Err(error) = cli.command.execute(&mut console) {
        console.report_all(error.diagnostics());
    }
    console.finish()
}
