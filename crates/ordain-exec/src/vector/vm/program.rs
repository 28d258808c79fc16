//! The compiled program that the machine runs: instructions whose operands have registers.

use ordain_builtins::{Compare, Datum};
use ordain_check::FieldId;
use ordain_simd::strip::WIDEST;

use super::{BatchSize, Chain};
use crate::frame::Frame;
use crate::interp::AggregateCode;
use crate::vector::ir::graph::{Class, Level, Op};
use crate::vector::ir::{Bulk, Fallback};

#[derive(Default)]
pub struct Program {
    /// The uniform instructions, which run once.
    pub setup: Vec<Instruction>,
    pub body: Vec<Instruction>,
    pub outputs: Vec<Operand>,
    /// The fields of the subject that the program reads or stores.
    pub columns: Vec<ColumnUse>,
    /// How each register is used, indexed by class and then by register.
    pub registers: [Vec<Place>; 2],
    /// The number of masks. The statements' masks come first, then an empty mask and a full mask,
    /// and then the conditions' masks.
    pub masks: usize,
    pub statement_masks: usize,
    pub sites: usize,

    pub uses_parent: bool,
    pub uses_outers: bool,
    pub steps_per_row: u64,
    pub batch_size: BatchSize,
    /// Set if the program only compares its one column with a value that is the same for all rows.
    pub test: Option<(Compare, Comparand)>,
}

pub enum Comparand {
    Constant(Datum),
    Uniform(Operand),
}

pub struct Instruction {
    pub work: Work,
    pub level: Level,
}

pub enum Work {
    Chain(Chain),
    /// An operation that runs as its own loop. For a store, `out` is the column that it writes.
    Kernel {
        op: Op,
        args: Vec<Operand>,
        out: Operand,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub class: Class,
    pub place: Place,
    /// The index of the operand's register. A column is copied there when the batch's slots are not
    /// contiguous.
    pub register: usize,
    /// The masks that hold the operand, if it is a bool that a chain has computed.
    pub condition: Option<Condition>,
    /// Whether the machine's `totals` holds the operand's sum for each group.
    pub is_totalled: bool,
    /// Whether the operand has a lane for each group of the batch, and not for each row.
    pub is_by_group: bool,
    /// Whether the operand can be poison in any row.
    pub may_fault: bool,
}

impl Operand {
    pub const UNSET: Self = Self {
        class: Class::Word,
        place: Place::Nowhere,
        register: 0,
        condition: None,
        is_totalled: false,
        is_by_group: false,
        may_fault: false,
    };
}

/// The two masks that represent a bool: the rows where it is true, and those where it faults.
/// `holds` is meaningless in a row that faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub holds: usize,
    pub faults: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register,
    /// The register is one strip long, with the same value in every lane.
    Uniform,
    /// The register is one strip long, and holds only the rows that its chain is currently working
    /// on.
    Strip,
    /// A column, with its index among the program's columns of the same class.
    Column(usize),
    /// The operand has no register, because it is a bool that is held only as masks.
    Nowhere,
}

impl Place {
    /// Returns how many lanes a register with this place needs, if a whole batch needs `of_batch`.
    #[inline(always)]
    pub fn lanes(self, of_batch: usize) -> usize {
        if matches!(self, Self::Uniform | Self::Strip) { WIDEST } else { of_batch }
    }
}

pub struct ColumnUse {
    pub field: FieldId,
    pub operand: Operand,
    pub is_written: bool,
}

impl Program {
    pub fn never(&self) -> usize {
        self.statement_masks
    }

    pub fn always(&self) -> usize {
        self.statement_masks + 1
    }

    pub fn new_register(&mut self, class: Class, place: Place) -> usize {
        self.registers[class as usize].push(place);
        self.registers[class as usize].len() - 1
    }

    pub fn fallbacks(&self) -> impl Iterator<Item = &Fallback> {
        self.body.iter().filter_map(|instruction| match &instruction.work {
            Work::Kernel { op: Op::Fallback(fallback), .. } => Some(&**fallback),
            Work::Kernel { .. } | Work::Chain(_) => None,
        })
    }

    /// Returns the aggregates that the program computes with a bulk operator, for all lanes at
    /// once.
    pub fn aggregates(&self, distinct: bool) -> impl Iterator<Item = &AggregateCode> {
        self.fallbacks().filter_map(move |fallback| match fallback.bulk(distinct)? {
            Bulk::Aggregate { code, .. } => Some(&**code),
            Bulk::HeldLines(_) | Bulk::Call(_) | Bulk::Arms(_) => None,
        })
    }

    /// Returns whether the rows may be split among threads. Threads cannot share memoised
    /// aggregates, and recomputing those in each thread would make the charged work depend on the
    /// thread count.
    pub fn may_share(&self, frame: &Frame) -> bool {
        self.fallbacks().all(|fallback| !fallback.holds_remembered && fallback.skips_memo_in(frame))
    }

    /// Returns whether the program may call the host other than in an aggregate.
    pub fn may_call_host(&self) -> bool {
        self.fallbacks()
            .any(|it| !matches!(it.bulk(true), Some(Bulk::Aggregate { .. } | Bulk::HeldLines(_))))
    }

    /// Returns whether an operator is given a value for each row, and so gains from long batches.
    pub fn has_bulk_of_rows(&self) -> bool {
        self.body.iter().any(|Instruction { work, level }| {
            let Work::Kernel { op: Op::Fallback(fallback), .. } = work else { return false };
            *level == Level::Row
                && fallback.bulk(true).is_some_and(|it| !matches!(it, Bulk::HeldLines(_)))
        })
    }

    /// Returns the names of the per-batch instructions in execution order, as a plan displays them.
    pub fn outline(&self) -> Vec<String> {
        let outline = self.body.iter().filter_map(|Instruction { work, level }| {
            let name = match work {
                Work::Chain(chain) => format!("chain of {}", chain.len()),
                Work::Kernel { op, .. } => op.name()?.into(),
            };
            Some(if *level == Level::Group { format!("{name} by group") } else { name })
        });
        outline.collect()
    }
}
