//! A graph with registers: what the machine runs.

use std::collections::BTreeSet;

use ordain_builtins::lanes::Kernel;
use ordain_check::FieldId;

use super::BATCH;
use super::arithmetic;
use super::fuse::fuse;
use super::graph::{Class, Graph, Level, Node, Op, Pure, Val, Write};
use crate::frame::Frame;

/// A batch's values should stay near the first-level cache together, so with more than this it is halved.
const FEW_OPERANDS: usize = 3;

#[derive(Default)]
pub struct Program {
    /// The uniform instructions, which run once.
    pub(super) setup: Vec<Instruction>,
    pub(super) body: Vec<Instruction>,
    pub(super) outputs: Vec<Operand>,
    /// The fields of the subject that it reads or stores.
    pub(super) columns: Vec<ColumnUse>,
    /// By class.
    pub(super) registers: [usize; 2],
    pub(super) masks: usize,
    pub(super) sites: usize,
    pub(super) uses_groups: bool,
    pub(super) uses_parent: bool,
    pub(super) uses_outers: bool,
    pub(super) steps_per_row: u64,
    /// The rows of a batch whose columns are in the caches.
    pub(super) batch_rows: usize,
    /// The first so many columns of numbers are fetched by kernels, as they work on the batch before.
    pub(super) carried_columns: usize,
    /// The others are fetched between instructions, in so many parts.
    pub(super) parts_fetched: usize,
}

pub(super) struct Instruction {
    pub op: Op,
    /// Set if it is arithmetic, which then needs no further look at the operation.
    pub kernel: Option<Kernel>,
    /// The column of numbers whose next batch its kernel fetches.
    pub fetches: Option<usize>,
    pub args: Vec<Operand>,
    /// For a store, the column that it writes.
    pub out: Operand,
    pub level: Level,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Operand {
    pub class: Class,
    pub place: Place,
    /// Its register. A column is copied there when its rows are not side by side.
    pub register: usize,
    /// Whether the machine has the total of each of its groups.
    pub is_totalled: bool,
    /// False if it is poison in no row.
    pub may_fault: bool,
}

impl Operand {
    const UNSET: Self = Self {
        class: Class::Word,
        place: Place::Uniform,
        register: 0,
        is_totalled: false,
        may_fault: false,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Register,
    Uniform,
    /// With its place among the columns of its class.
    Column(usize),
}

pub(super) struct ColumnUse {
    pub field: FieldId,
    pub operand: Operand,
    pub is_written: bool,
}

impl Program {
    pub(super) fn new(graph: Graph, outputs: &[Val], steps_per_row: u64) -> Self {
        let mut nodes = graph.nodes;
        let mut readers = fuse(&mut nodes, outputs);
        let mut program = Self { masks: 1, steps_per_row, ..Self::default() };
        let mut operands = vec![Operand::UNSET; nodes.len()];
        let (mut free, mut entered): ([Vec<usize>; 2], Vec<usize>) = Default::default();
        let live: Vec<_> = readers.iter().map(|&readers| readers > 0).collect();
        for (at, node) in nodes.into_iter().enumerate().filter(|(at, _)| live[*at]) {
            let may_fault = node.may_fault();
            let Node { op, args, class, level, .. } = node;
            // A result is written to a spare register first, so it may take that of an argument.
            for arg in &args {
                readers[arg.0] -= 1;
                let operand = operands[arg.0];
                free[operand.class as usize].extend(
                    (readers[arg.0] == 0 && operand.place == Place::Register)
                        .then_some(operand.register),
                );
            }
            operands[at] = match &op {
                Op::Pure(Pure::Column(field, _)) => program.column(*field, class, false),
                Op::Write(Write::Store { field, .. }) => {
                    program.column(*field, operands[args[0].0].class, true)
                }
                Op::Write(_) => Operand::UNSET,
                _ if level == Level::Uniform => Operand {
                    class,
                    register: program.new_register(class),
                    may_fault,
                    ..Operand::UNSET
                },
                _ => Operand {
                    class,
                    place: Place::Register,
                    register: free[class as usize]
                        .pop()
                        .unwrap_or_else(|| program.new_register(class)),
                    is_totalled: matches!(op, Op::Pure(Pure::Totalled(_))),
                    may_fault,
                },
            };
            let args = args.iter().map(|arg| operands[arg.0]).collect();
            let kernel = if let Op::Pure(op) = &op { arithmetic::kernel(op) } else { None };
            program.append(
                Instruction { op, kernel, fetches: None, args, out: operands[at], level },
                &mut entered,
            );
        }
        program.batch_rows = if program.row_operands() <= FEW_OPERANDS { BATCH } else { BATCH / 2 };
        program.share_out_fetching();
        program.outputs = outputs.iter().map(|output| operands[output.0]).collect();
        program
    }

    /// Gives each column of numbers to a kernel to fetch, as far as the kernels go.
    fn share_out_fetching(&mut self) {
        let columns =
            self.columns.iter().filter(|used| used.operand.class == Class::Number).count();
        let mut for_rows: Vec<_> =
            self.body.iter_mut().filter(|it| it.level == Level::Row).collect();
        self.parts_fetched = for_rows.len().max(1);
        for_rows.retain(|it| {
            it.kernel.is_some() && !matches!(it.op, Op::Pure(Pure::Math(_) | Pure::Guarded(_)))
        });
        for (column, instruction) in (0..columns).zip(for_rows) {
            (instruction.fetches, self.carried_columns) = (Some(column), column + 1);
        }
    }

    /// How many columns and registers hold a value for each row.
    fn row_operands(&self) -> usize {
        let made =
            self.body.iter().filter(|it| it.level == Level::Row && it.out.place == Place::Register);
        let registers: BTreeSet<_> =
            made.map(|it| (it.out.class as usize, it.out.register)).collect();
        self.columns.len() + registers.len()
    }

    fn new_register(&mut self, class: Class) -> usize {
        self.registers[class as usize] += 1;
        self.registers[class as usize] - 1
    }

    fn column(&mut self, field: FieldId, class: Class, is_written: bool) -> Operand {
        if let Some(known) = self.columns.iter_mut().find(|known| known.field == field) {
            known.is_written |= is_written;
            return known.operand;
        }
        let place =
            Place::Column(self.columns.iter().filter(|known| known.operand.class == class).count());
        let operand =
            Operand { class, place, register: self.new_register(class), ..Operand::UNSET };
        self.columns.push(ColumnUse { field, operand, is_written });
        operand
    }

    /// `entered` holds the places of the branches that are open.
    fn append(&mut self, instruction: Instruction, entered: &mut Vec<usize>) {
        self.uses_groups |= instruction.level == Level::Group;
        match instruction.op {
            Op::Pure(Pure::Column(..)) => return,
            Op::Pure(Pure::Parent) => self.uses_parent = true,
            Op::Pure(Pure::Outer(_)) => self.uses_outers = true,
            Op::Write(Write::Enter { .. }) => entered.push(self.body.len()),
            Op::Write(Write::Leave) => {
                let end = self.body.len();
                if let Some(Op::Write(Write::Enter { leave, .. })) =
                    entered.pop().map(|at| &mut self.body[at].op)
                {
                    *leave = end;
                }
                return;
            }
            Op::Write(Write::Fork { into, .. }) => self.masks = into + 1,
            Op::Write(Write::Branch { site, into, .. }) => {
                (self.sites, self.masks) = (site + 1, into + 2)
            }
            Op::Write(
                Write::Store { site, .. } | Write::Share { site, .. } | Write::Check { site, .. },
            ) => self.sites = site + 1,
            _ => {}
        }
        if instruction.level == Level::Uniform {
            self.setup.push(instruction)
        } else {
            self.body.push(instruction)
        }
    }

    /// Whether threads may share the rows. They could not share what is remembered, and each
    /// computing it again would make the work depend on their number.
    pub(super) fn may_share(&self, frame: &Frame) -> bool {
        self.body.iter().all(|instruction| match &instruction.op {
            Op::Fallback(fallback) => {
                !fallback.holds_remembered
                    && (!fallback.is_remembered || fallback.fresh_fold(frame.distinct).is_some())
            }
            _ => true,
        })
    }
}
