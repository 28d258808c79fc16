//! `ordain repl`.

mod commands;
mod editor;
mod prompt;
mod words;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ordain::{Error, Random};

use self::editor::{Editor, is_typed};
use self::prompt::Prompt;
use self::words::Words;
use crate::calculator::{self, Calculator};
use crate::console::Console;
use crate::game::{Game, Start};
use crate::layout::title;
use crate::permissions::Permissions;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds ordain.toml. Without it there are only formulas
    #[arg(conflicts_with = "dialect")]
    game: Option<PathBuf>,
    /// Add the mod in this folder
    #[arg(long = "mod", value_name = "DIR", requires = "game")]
    mods: Vec<PathBuf>,
    #[command(flatten)]
    permissions: Permissions,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    calculator: calculator::Args,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let game = args.game.clone().map(|game| Game {
        game,
        mods: args.mods.clone(),
        permissions: args.permissions.clone(),
    });
    let rules = game.as_ref().map(Game::load).transpose()?;
    rules.iter().for_each(|rules| console.report_all(rules.warnings()));
    let world = rules.as_ref().map(|rules| args.start.world(rules, console)).transpose()?;
    let (dialect, variables) = (args.calculator.dialect(), args.calculator.variables()?);
    let calculator =
        Calculator::new(dialect, &variables, Random::new(args.start.settings.seed.unwrap_or(0)));
    let mut prompt = Prompt {
        dialect,
        variables,
        calculator,
        world,
        game,
        start: &args.start,
        interrupted: Arc::default(),
    };
    let mut editor = Editor::new()?;
    if is_typed() {
        let what = rules.map_or("a formula".into(), |rules| {
            format!("a formula or statements for {}", title(&rules))
        });
        console.note(format_args!("Type {what}. Tab completes, and :help lists the commands."));
        // Ignore a failure: the REPL still works, though Ctrl-C cannot cancel just the current
        // command.
        let _ =
            signal_hook::flag::register(signal_hook::consts::SIGINT, prompt.interrupted.clone());
    }
    loop {
        prompt.relay(console);
        console.flush();
        let Some(entry) = editor.read(|| Words::of(&prompt))?.filter(|_| !console.is_closed())
        else {
            break;
        };
        match entry.trim() {
            ":quit" | ":q" => break,
            entry => {
                prompt.interrupted.store(false, Ordering::Relaxed);
                let outcome = prompt.obey(entry, console);
                console.accept(outcome);
            }
        }
    }
    // An interactive user has already seen each error, so errors set the exit status only when the
    // input is piped.
    if is_typed() {
        console.forgive();
    }
    Ok(())
}
