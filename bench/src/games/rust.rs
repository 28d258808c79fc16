//! Runs a game's Rust twin: a port of its rules to plain Rust.

use anyhow::{Context, Result};

use super::Player;

/// Ordain's title for a rule or an event, its period in ticks, and the twin's code for it.
pub type Phase<T> = (&'static str, u32, fn(&mut T));

pub trait Twin: Sized + 'static {
    const PHASES: &[Phase<Self>];

    /// Advances the tick counter, and returns the new tick's number.
    fn start_tick(&mut self) -> u32;

    /// Reads a field as [`Player::read`] does. Returns `None` if there is no such column.
    fn read(&self, kind: &str, field: &str) -> Option<Vec<(u32, f64)>>;
}

pub struct Rust<T>(pub T);

impl<T: Twin> Player for Rust<T> {
    fn tick(&mut self) -> Result<()> {
        self.tick_by_phases(&mut |_| {})
    }

    fn tick_by_phases(&mut self, after: &mut dyn FnMut(&str)) -> Result<()> {
        let tick = self.0.start_tick();
        for &(title, period, run) in T::PHASES {
            if tick.is_multiple_of(period) {
                run(&mut self.0);
                after(title);
            }
        }
        Ok(())
    }

    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>> {
        self.0.read(kind, field).context("there is no such column")
    }
}
