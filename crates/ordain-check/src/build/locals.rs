//! The variables of one declaration.

use crate::Map;
use crate::tree::shape::Shape;
use crate::tree::{Expr, Local};

#[derive(Default)]
pub struct Locals {
    /// The number of variables allocated so far.
    pub count: u32,
    /// Maps each variable that merely copies an earlier one to the first variable with that value.
    aliases: Map<Local, Local>,
}

impl Locals {
    /// Reserves the first `count` variables for parameters.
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

    /// Returns the variable that `local` is an alias of, or `local` itself if it is no alias.
    pub fn original(&self, local: Local) -> Local {
        self.aliases.get(&local).copied().unwrap_or(local)
    }

    /// Returns the structure of `expr` with aliases resolved, so that expressions which differ only
    /// in aliases compare equal.
    pub fn shape_of(&self, expr: &Expr) -> Shape {
        expr.shape_with(|local| self.original(local))
    }
}
