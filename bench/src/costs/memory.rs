//! The memory that a world takes. It is measured in a new process, because the allocator of this
//! one keeps what earlier games have freed.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use ordain::Rules;

pub fn resident() -> Result<usize> {
    Ok(memory_stats::memory_stats()
        .context("this system does not tell its use of memory")?
        .physical_mem)
}

/// The resident bytes of a world of these rules, after one tick.
pub fn weigh(rules: &str) -> Result<usize> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut child = command.arg("--weigh").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().context("the process has no input")?.write_all(rules.as_bytes())?;
    let output = child.wait_with_output()?;
    ensure!(
        output.status.success(),
        "the process that weighs the world ended with {}",
        output.status
    );
    Ok(str::from_utf8(&output.stdout)?.trim().parse()?)
}

/// What the process that [`weigh`] starts does.
pub fn weigh_standard_input() -> Result<()> {
    let rules = Rules::compile(io::read_to_string(io::stdin())?)?;
    let before = resident()?;
    let mut world = super::start(&rules)?;
    world.tick()?;
    println!("{}", resident()?.saturating_sub(before));
    Ok(())
}
