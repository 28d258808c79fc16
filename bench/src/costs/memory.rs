//! Measures the memory that a world takes. This needs a child process, because the benchmark's own
//! allocator keeps the memory that earlier games have freed.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use ordain::Rules;

use super::{ALL, Game, Measure, Scale};

pub fn resident() -> Result<usize> {
    Ok(memory_stats::memory_stats()
        .context("this system does not tell its use of memory")?
        .physical_mem)
}

/// Returns the resident bytes of the game's world after one tick, measured in a child process.
pub fn weigh(game: &Game) -> Result<usize> {
    let mut command = Command::new(std::env::current_exe()?);
    let output = command.args(["--weigh", &game.title]).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "weighing the world ended with {}", output.status);
    Ok(str::from_utf8(&output.stdout)?.trim().parse()?)
}

/// Runs in the child process that [`weigh`] starts, and prints the resident bytes of the world of
/// the game named `title`.
pub fn print_weight(title: &str) -> Result<()> {
    let cases = ALL.iter().filter(|case| matches!(case.measure, Measure::Memory));
    let game = cases.flat_map(|case| (case.games)(Scale::FULL)).find(|game| game.title == title);
    let game = game.with_context(|| format!("there is no game `{title}` to weigh"))?;
    let rules = Rules::compile(&game.rules)?;
    let before = resident()?;
    let mut world = game.start(&rules)?;
    world.tick()?;
    println!("{}", resident()?.saturating_sub(before));
    Ok(())
}
