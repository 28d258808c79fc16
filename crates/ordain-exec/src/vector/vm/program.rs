//! A graph with registers: what the machine runs.

use ordain_builtins::{Compare, Datum};
use ordain_check::FieldId;
use ordain_simd::strip::WIDEST;

use super::Chain;
use crate::interp::AggregateCode;
use crate::vector::ir::graph::{Class, Level, Op};
use crate::vector::ir::{Bulk, Fallback};

#[derive(Default)]
pub struct Program {
    /// The uniform instructions, which run once.
    pub setup: Vec<Instruction>,
    pub body: Vec<Instruction>,
    pub outputs: Vec<Operand>,
    /// The fields of the subject that it reads or stores.
    pub columns: Vec<ColumnUse>,
    /// What each register is for, by class.
    pub registers: [Vec<Place>; 2],
    /// First come those of the statements, then one of no rows and one of all, and then those of conditions.
    pub masks: usize,
    pub statement_masks: usize,
    pub sites: usize,

    pub uses_parent: bool,
    pub uses_outers: bool,
    pub steps_per_row: u64,
    /// The most rows in a batch.
    pub batch_rows: usize,
    /// Set if all that it does is compare its one column with a value that is the same for all rows.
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
    /// For a store, `out` is the column that it writes.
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
    /// Its register. A column is copied there when its rows are not side by side.
    pub register: usize,
    /// Set if it is a bool that a chain has made.
    pub condition: Option<Condition>,
    /// Whether the machine has the total of each of its groups.
    pub is_totalled: bool,
    /// False if it is poison in no row.
    pub may_fault: bool,
}

impl Operand {
    pub const UNSET: Self = Self {
        class: Class::Word,
        place: Place::Nowhere,
        register: 0,
        condition: None,
        is_totalled: false,
        may_fault: false,
    };
}

/// The masks of a bool. In a row that faults, `holds` means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub holds: usize,
    pub faults: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register,
    /// Its register is one strip, which holds the same in every lane.
    Uniform,
    /// Its register is one strip, which holds the rows that its chain is at.
    Strip,
    /// With its place among the columns of its class.
    Column(usize),
    /// It has only masks.
    Nowhere,
}

impl Place {
    /// How many lanes it needs, where a batch needs so many.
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

    /// The aggregates that it computes for all lanes together.
    pub fn aggregates(&self, distinct: bool) -> impl Iterator<Item = &AggregateCode> {
        self.fallbacks().filter_map(move |fallback| match fallback.bulk(distinct)? {
            Bulk::Aggregate { code, .. } => Some(&**code),
            Bulk::HeldLines(_) => None,
        })
    }

    /// Whether threads may share the rows. They could not share what is remembered, and each
    /// computing it again would make the work depend on their number.
    pub fn may_share(&self, distinct: bool) -> bool {
        self.fallbacks().all(|fallback| {
            !fallback.holds_remembered
                && (!fallback.is_remembered || fallback.bulk(distinct).is_some())
        })
    }

    /// Its instructions in the order in which they run for each batch, as a plan shows them.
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
