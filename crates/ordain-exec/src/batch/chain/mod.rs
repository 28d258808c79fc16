//! A chain: neighbouring operations and statements as the steps of a small machine, which takes one
//! strip of rows through all of them before it starts the next.
//!
//! The value in hand stays in the processor's registers from step to step, and all columns are read
//! side by side, as in a loop written by hand. A condition is a mask.

mod actions;
mod conditions;
mod drive;
mod emit;
mod numbers;
mod run;
mod step;
mod stores;
mod uses;

pub(super) use emit::emit;
pub use uses::Uses;

use ordain_builtins::Builtin;
use ordain_builtins::relay::Leg;

use self::actions::Ready;
use self::step::{Code, Step};
use super::graph::{Node, Val};
use super::program::Operand;

#[derive(Default)]
pub struct Chain {
    steps: Vec<Ready>,
    /// Set if it is one store for all rows, which needs no more than a loop.
    as_loop: Option<Leg<Ready>>,
    /// What the steps read and write, by class, in the order of their registers.
    operands: [Vec<Operand>; 2],
    /// The places of the columns among them.
    columns: [Vec<usize>; 2],
    statements: Vec<Statement>,
    /// The masks that it reads from the machine's before each strip, and those that it puts there after.
    imports: Vec<usize>,
    exports: Vec<usize>,
}

impl Chain {
    /// Whether a call of a built-in function is among the steps.
    pub fn has_function(builtin: &Builtin, args: &[Val], nodes: &[Node]) -> bool {
        Step::of_function(builtin, args, nodes).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.steps[0].step.code == Code::End
    }
}

/// What is needed of a statement when a row faults in it.
struct Statement {
    step: usize,
    site: usize,
    lets: Vec<Operand>,
}
