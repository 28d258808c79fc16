//! A chain: neighbouring operations and statements as threaded code, which takes one strip of rows
//! through all of its instructions before it starts the next.
//!
//! The accumulator stays in the processor's registers from one instruction to the next, and all
//! columns are read side by side, as in a loop written by hand. A condition is a mask.

use ordain_simd::threaded::Handler;

use super::Operand;
use super::handlers::Threaded;

#[derive(Default)]
pub struct Chain {
    pub instrs: Vec<Threaded>,
    /// Set if it is one store for all rows, which needs no more than a loop.
    pub as_loop: Option<Handler<Threaded>>,
    /// What the instructions read and write, by class, in the order of their registers.
    pub operands: [Vec<Operand>; 2],
    /// The places of the columns among them.
    pub columns: [Vec<usize>; 2],
    pub statements: Vec<ChainStmt>,
    /// The masks that it reads from the machine's before each strip, and those that it puts there after.
    pub imports: Vec<usize>,
    pub exports: Vec<usize>,
}

impl Chain {
    /// The number of its instructions, without the one that ends it.
    pub fn len(&self) -> usize {
        self.instrs.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// What is needed of a statement when a row faults in it.
pub struct ChainStmt {
    pub instr: usize,
    pub site: usize,
    pub lets: Vec<Operand>,
}
