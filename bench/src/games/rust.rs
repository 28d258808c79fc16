//! Runs a game's Rust twin: a port of its rules to plain Rust.

use std::fmt::{Arguments, Write};

use anyhow::{Context, Result};

use super::start::Start;
use super::{Player, Port};

/// Ordain's title for a rule or an event, its period in ticks, and the twin's code for it.
pub type Phase<T> = (&'static str, u32, fn(&mut T));

pub trait Twin: Sized + 'static {
    const PHASES: &[Phase<Self>];

    fn start(start: &Start) -> Self;

    /// Advances the tick counter, and returns the new tick's number.
    fn start_tick(&mut self) -> u32;

    /// Reads a field as [`Player::read`] does. Returns `None` if there is no such column.
    fn read(&self, kind: &str, field: &str) -> Option<Vec<(u32, f64)>>;
}

/// Adds a line to the messages for the host.
pub fn tell(messages: &mut String, line: Arguments) {
    writeln!(messages, "{line}").expect("a string takes any text");
}

struct Rust<T>(T);

pub fn twin<T: Twin>(start: &Start) -> Box<dyn Port> {
    Box::new(Rust(T::start(start)))
}

impl<T: Twin> Port for Rust<T> {
    fn restart(&mut self, start: &Start) -> Result<()> {
        self.0 = T::start(start);
        Ok(())
    }
}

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
