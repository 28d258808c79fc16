//! The memory that a world takes. It is measured in a new process, because the allocator of this
//! one keeps what earlier games have freed.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use ordain::Rules;

use super::{ALL, Game, Measure, Scale};

pub fn resident() -> Result<usize> {
    Ok(memory_stats::memory_stats()
        .context("this system does not tell its use of memory")?
        .physical_mem)
}

/// The resident bytes of the game's world, after one tick.
pub fn weigh(game: &Game) -> Result<usize> {
    let mut command = Command::new(std::env::current_exe()?);
    let output = command.args(["--weigh", &game.title]).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "weighing the world ended with {}", output.status);
    Ok(str::from_utf8(&output.stdout)?.trim().parse()?)
}

/// What the process that [`weigh`] starts does.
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
