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
    /// A handler that loops over the strips itself. It is set if the chain is a single store to all
    /// rows, which then needs no dispatch per strip.
    pub as_loop: Option<Handler<Threaded>>,
    /// The operands that the instructions read and write, indexed by class and sorted by register.
    pub operands: [Vec<Operand>; 2],
    /// For each class, the indices into `operands` of the operands that are columns.
    pub columns: [Vec<usize>; 2],
    pub statements: Vec<ChainStmt>,
    /// `imports` are the masks loaded from the machine before each strip, and `exports` those
    /// written back to the machine after it.
    pub imports: Vec<usize>,
    pub exports: Vec<usize>,
}

impl Chain {
    /// Returns the number of instructions, not counting the final `End`.
    pub fn len(&self) -> usize {
        self.instrs.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Describes a statement in a chain, so that a fault at instruction `instr` can be recorded.
pub struct ChainStmt {
    pub instr: usize,
    pub site: usize,
    pub lets: Vec<Operand>,
}
