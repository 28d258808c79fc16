//! The subcommands, one to a file.

mod actions;
mod check;
mod completions;
mod conquest;
mod diff;
mod eval;
mod explain;
mod fleet;
mod fmt;
mod globe;
mod lsp;
mod new;
mod plan;
mod preview;
mod repl;
mod run;
mod schema;
mod test;

use ordain::Error;

use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a small game to build on
    New(new::Args),
    /// Find every mistake in a game without running it
    Check(check::Args),
    /// Run a game, then print, save or chart its state
    Run(run::Args),
    /// Run a game, then show why a stat, a condition or a formula has its value
    Explain(explain::Args),
    /// Run a game, then show what statements or an option would change
    Preview(preview::Args),
    /// Run a game, then list the actions that an entity or the world is offered
    Actions(actions::Args),
    /// Show the operators that a game's rules are run with
    Plan(plan::Args),
    /// Describe what a game declares, as JSON
    Schema(schema::Args),
    /// Name the entities and fields in which two saves differ
    Diff(diff::Args),
    /// Run the tests that a game and its mods declare
    Test(test::Args),
    /// Evaluate formulas that need no game
    Eval(eval::Args),
    /// Try formulas and statements at a prompt, with or without a game
    Repl(repl::Args),
    /// Lay out rules files in the standard style
    Fmt(fmt::Args),
    /// Serve an editor over standard input and output
    Lsp(lsp::Args),
    /// Write the script that lets a shell complete these commands
    Completions(completions::Args),
    /// Check, draw and play-test conquest maps
    #[command(subcommand)]
    Conquest(conquest::Command),
    /// Run peoples that spread, split and conquer on a hex map
    #[command(subcommand)]
    Globe(globe::Command),
    /// Check ship abilities, and fight fleet battles
    #[command(subcommand)]
    Fleet(fleet::Command),
}

impl Command {
    /// Runs the command. It can fail either by returning an error or by reporting one to `console`.
    pub fn execute(&self, console: &mut Console) -> Result<(), Error> {
        match self {
            Self::New(args) => new::execute(args, console),
            Self::Check(args) => check::execute(args, console),
            Self::Run(args) => run::execute(args, None, console),
            Self::Explain(args) => run::execute(&args.run, Some(args), console),
            Self::Preview(args) => run::execute(&args.run, Some(args), console),
            Self::Actions(args) => run::execute(&args.run, Some(args), console),
            Self::Plan(args) => plan::execute(args, console),
            Self::Schema(args) => schema::execute(args, console),
            Self::Diff(args) => diff::execute(args, console),
            Self::Test(args) => test::execute(args, console),
            Self::Eval(args) => eval::execute(args, console),
            Self::Repl(args) => repl::execute(args, console),
            Self::Fmt(args) => fmt::execute(args, console),
            Self::Lsp(_) => lsp::execute(),
            Self::Completions(args) => completions::execute(args, console),
            Self::Conquest(command) => conquest::execute(command, console),
            Self::Globe(command) => globe::execute(command, console),
            Self::Fleet(command) => fleet::execute(command, console),
        }
    }
}

/// Parses an expression argument, rejecting text that looks like `--option`. Expressions may start
/// with `-`, so a misspelt option would otherwise be taken for an expression.
fn expression(text: &str) -> Result<String, &'static str> {
    let option = text.strip_prefix("--").and_then(|rest| rest.split('=').next());
    let is_word = |name: &&str| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    match option.filter(|name| name.len() > 1).filter(is_word) {
        Some(_) => Err("expected an expression, but this looks like an option"),
        None => Ok(text.into()),
    }
}
