//! The machine that runs a program on batches of rows.

mod access;
mod bank;
mod batch;
mod chain;
mod fallback;
mod handlers;
mod instr;
mod kernels;
mod lane;
mod loan;
mod machine;
mod operate;
mod program;
mod registers;
mod run_chain;
mod strips;
mod writes;

pub use batch::BatchSize;
pub use chain::{Chain, ChainStmt};
pub use handlers::loop_of;
pub use instr::{Instr, Opcode};
pub use lane::Lane;
pub use loan::Loan;
pub use machine::{Machine, run_all};
pub use program::{ColumnUse, Comparand, Condition, Instruction, Operand, Place, Program, Work};
pub use registers::{Buffers, room};
pub use writes::{FaultSnapshot, Site};
