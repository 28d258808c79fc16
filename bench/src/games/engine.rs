//! Implements `Player` for an Ordain world.

use anyhow::Result;
use ordain::World;

use super::{GLOBAL, Player};
use crate::contenders::engine;

/// Drains the world's messages after each tick, as a real host would.
impl Player for World {
    fn tick(&mut self) -> Result<()> {
        World::tick(self)?;
        self.take_messages();
        Ok(())
    }

    fn tick_by_phases(&mut self, after: &mut dyn FnMut(&str)) -> Result<()> {
        World::tick_by_phases(self, |phase, _| after(phase.title))?;
        self.take_messages();
        Ok(())
    }

    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>> {
        if kind == GLOBAL {
            return Ok(vec![(0, self.global(self.rules().global::<f64>(field)?)?)]);
        }
        engine::read(self, kind, field)
    }
}
