//! The variables of one declaration.

use crate::Map;
use crate::tree::shape::Shape;
use crate::tree::{Expr, Local};

#[derive(Default)]
pub struct Locals {
    /// How many have been numbered.
    pub count: u32,
    /// For each variable that is only another name for an earlier one, the earliest.
    aliases: Map<Local, Local>,
}

impl Locals {
    /// Sets the first variables aside, for parameters.
    pub fn after(count: u32) -> Self {
        Self { count, aliases: Map::default() }
    }

    pub fn fresh(&mut self) -> Local {
        self.count += 1;
        Local(self.count - 1)
    }

    pub fn note_alias(&mut self, local: Local, value: &Expr) {
        if let Some(earlier) = value.local() {
            self.aliases.insert(local, self.original(earlier));
        }
    }

    /// The earliest variable with the value of this one.
    pub fn original(&self, local: Local) -> Local {
        self.aliases.get(&local).copied().unwrap_or(local)
    }

    /// The shape of an expression, whichever names it uses for its variables.
    pub fn shape_of(&self, expr: &Expr) -> Shape {
        expr.shape_with(|local| self.original(local))
    }
}
