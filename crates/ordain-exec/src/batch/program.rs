//! A graph with registers: what the machine runs.

use ordain_builtins::lanes::WIDEST;
use ordain_builtins::{Compare, Datum};
use ordain_check::FieldId;

use super::chain::{self, Chain};
use super::fuse::{readers, total_while_combining};
use super::graph::{Class, Graph, Level, Node, Op, Pure, Val, Write};
use super::places::Places;
use super::schedule::{Task, schedule};
use crate::frame::Frame;

#[derive(Default)]
pub struct Program {
    /// The uniform instructions, which run once.
    pub(super) setup: Vec<Instruction>,
    pub(super) body: Vec<Instruction>,
    pub(super) outputs: Vec<Operand>,
    /// The fields of the subject that it reads or stores.
    pub(super) columns: Vec<ColumnUse>,
    /// What each register is for, by class.
    pub(super) registers: [Vec<Place>; 2],
    /// First come those of the statements, then one of no rows and one of all, and then those of conditions.
    pub(super) masks: usize,
    pub(super) statement_masks: usize,
    pub(super) sites: usize,
    pub(super) uses_groups: bool,
    pub(super) uses_parent: bool,
    pub(super) uses_outers: bool,
    pub(super) steps_per_row: u64,
    /// Set if all that it does is compare its one column with a value that is the same for all rows.
    pub(super) test: Option<(Compare, Comparand)>,
}

pub(super) enum Comparand {
    Constant(Datum),
    Uniform(Operand),
}

pub(super) struct Instruction {
    pub work: Work,
    pub level: Level,
}

pub(super) enum Work {
    Chain(Chain),
    /// For a store, `out` is the column that it writes.
    Kernel {
        op: Op,
        args: Vec<Operand>,
        out: Operand,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Operand {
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
pub(super) struct Condition {
    pub holds: usize,
    pub faults: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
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

pub(super) struct ColumnUse {
    pub field: FieldId,
    pub operand: Operand,
    pub is_written: bool,
}

impl Program {
    pub(super) fn new(graph: Graph, outputs: &[Val], steps_per_row: u64) -> Self {
        let mut nodes = graph.nodes;
        total_while_combining(&mut nodes);
        let readers = readers(&nodes, outputs);
        let live: Vec<_> = (0..nodes.len()).filter(|&at| readers[at] > 0).map(Val).collect();
        let mut program = Self { statement_masks: 1, steps_per_row, ..Self::default() };
        live.iter().for_each(|value| program.take_note(&nodes[value.0]));
        program.masks = program.always() + 1;

        let (tasks, test) = (schedule(&nodes, &live), plain_test(&nodes, outputs));
        let uses = chain::Uses::new(&nodes, &tasks, outputs);
        let (mut places, mut entered) = (Places::new(nodes, readers, program), Vec::new());
        for task in tasks {
            let (work, level) = match task {
                Task::Chain(links) => {
                    let level = places.nodes[links[0].0].level;
                    (Work::Chain(chain::emit(&mut places, &uses, &links)), level)
                }
                Task::Kernel(value) => (kernel(&mut places, value), places.nodes[value.0].level),
            };
            places.program.append(Instruction { work, level }, &mut entered);
        }
        places.program.test = test.map(|(op, value)| (op, Comparand::of(value, &mut places)));
        places.program.outputs = outputs.iter().map(|&output| places.peek(output)).collect();
        places.program
    }

    pub(super) fn never(&self) -> usize {
        self.statement_masks
    }

    pub(super) fn always(&self) -> usize {
        self.statement_masks + 1
    }

    pub(super) fn new_register(&mut self, class: Class, place: Place) -> usize {
        self.registers[class as usize].push(place);
        self.registers[class as usize].len() - 1
    }

    /// Notes what the machine must have ready for a node.
    fn take_note(&mut self, node: &Node) {
        self.uses_groups |= node.level == Level::Group;
        match node.op {
            Op::Pure(Pure::Parent) => self.uses_parent = true,
            Op::Pure(Pure::Outer(_)) => self.uses_outers = true,
            Op::Write(Write::Fork { into, .. }) => self.statement_masks = into + 1,
            Op::Write(Write::Branch { site, into, .. }) => {
                (self.sites, self.statement_masks) = (site + 1, into + 2)
            }
            Op::Write(
                Write::Store { site, .. } | Write::Share { site, .. } | Write::Check { site, .. },
            ) => self.sites = site + 1,
            _ => {}
        }
    }

    /// `entered` holds the places of the branches that are open.
    fn append(&mut self, instruction: Instruction, entered: &mut Vec<usize>) {
        match instruction.work {
            Work::Chain(ref chain) if chain.is_empty() => return,
            Work::Kernel { op: Op::Write(Write::Enter { .. }), .. } => {
                entered.push(self.body.len())
            }
            Work::Kernel { op: Op::Write(Write::Leave), .. } => {
                let end = self.body.len();
                if let Some(Work::Kernel { op: Op::Write(Write::Enter { leave, .. }), .. }) =
                    entered.pop().map(|at| &mut self.body[at].work)
                {
                    *leave = end;
                }
                return;
            }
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
        self.body.iter().all(|instruction| match &instruction.work {
            Work::Kernel { op: Op::Fallback(fallback), .. } => {
                !fallback.holds_remembered
                    && (!fallback.is_remembered || fallback.fresh_fold(frame.distinct).is_some())
            }
            _ => true,
        })
    }
}

fn kernel(places: &mut Places, value: Val) -> Work {
    let args = places.nodes[value.0].args.clone();
    let args: Vec<_> = args.into_iter().map(|arg| places.read(arg)).collect();
    // A result is written to a spare register first, so it may take that of an argument.
    places.settle();
    let out = match places.nodes[value.0].op {
        Op::Write(Write::Store { field, .. }) => places.column(field, args[0].class, true),
        Op::Write(_) => Operand::UNSET,
        _ => places.define(value),
    };
    let op = std::mem::replace(&mut places.nodes[value.0].op, Op::Write(Write::Leave));
    Work::Kernel { op, args, out }
}

/// The comparison of a column with a uniform value that is the only output, and that value.
fn plain_test(nodes: &[Node], outputs: &[Val]) -> Option<(Compare, Val)> {
    let &[output] = outputs else { return None };
    match &nodes[output.0] {
        Node { op: Op::Pure(Pure::Compare(op)), args, .. }
            if matches!(nodes[args[0].0].op, Op::Pure(Pure::Column(..)))
                && nodes[args[1].0].level == Level::Uniform =>
        {
            Some((*op, args[1]))
        }
        _ => None,
    }
}

impl Comparand {
    fn of(value: Val, places: &mut Places) -> Self {
        let node = &places.nodes[value.0];
        let constant = node.number().map(Datum::Number).or(node.word().map(Datum::Word));
        constant.map_or_else(|| Self::Uniform(places.peek(value)), Self::Constant)
    }
}
