//! Turns a graph into a program: `schedule` joins its operations into chains, `emit` makes their
//! instructions, and `allocator` gives the values their registers.

mod allocator;
mod conditions;
mod emit;
mod numbers;
mod schedule;
mod stores;
mod uses;

use ordain_builtins::{Compare, Datum};

use self::allocator::Allocator;
use self::emit::emit;
use self::schedule::{Task, schedule};
use self::uses::Uses;
use super::ir::graph::{Graph, Level, Node, Op, Pure, Val, Write};
use super::ir::rewrites::{readers, skip_marks, total_while_combining};
use super::vm::{BatchSize, Comparand, Instruction, Operand, Place, Program, Work};

pub fn compile(graph: Graph, outputs: &[Val], steps_per_row: u64) -> Program {
    let mut nodes = graph.nodes;
    skip_marks(&mut nodes);
    total_while_combining(&mut nodes);
    let readers = readers(&nodes, outputs);
    let live: Vec<_> = (0..nodes.len()).filter(|&at| readers[at] > 0).map(Val).collect();
    let mut program = Program { statement_masks: 1, steps_per_row, ..Program::default() };
    live.iter().for_each(|value| program.take_note(&nodes[value.0]));
    program.masks = program.always() + 1;

    let (tasks, test) = (schedule(&nodes, &live), plain_test(&nodes, outputs));
    let uses = Uses::new(&nodes, &tasks, outputs);
    let (mut allocator, mut entered) = (Allocator::new(nodes, readers, program), Vec::new());
    for task in tasks {
        let (work, level) = match task {
            Task::Chain(members) => {
                let level = allocator.nodes[members[0].0].level;
                (Work::Chain(emit(&mut allocator, &uses, &members)), level)
            }
            Task::Kernel(value) => {
                (kernel(&mut allocator, &uses, value), allocator.nodes[value.0].level)
            }
        };
        allocator.program.append(Instruction { work, level }, &mut entered);
    }
    allocator.program.test = test.map(|(op, value)| (op, Comparand::of(value, &mut allocator)));
    allocator.program.outputs = outputs.iter().map(|&output| allocator.peek(output)).collect();
    allocator.program.batch_size = batch_size(&allocator.program);
    allocator.program
}

fn batch_size(program: &Program) -> BatchSize {
    let registers =
        program.registers.iter().flatten().filter(|&&place| place == Place::Register).count();
    if program.has_bulk_of_rows() {
        BatchSize::for_operators(registers)
    } else {
        BatchSize::for_registers(registers)
    }
}

impl Program {
    /// Records what `node` needs from the machine: parents, enclosing rows, masks or fault sites.
    fn take_note(&mut self, node: &Node) {
        match node.op {
            Op::Pure(Pure::Parent) => self.uses_parent = true,
            Op::Pure(Pure::Outer(_)) => self.uses_outers = true,
            Op::Write(Write::Fork { into, .. }) => self.statement_masks = into + 1,
            Op::Write(Write::Branch { site, into, .. }) => {
                (self.sites, self.statement_masks) = (site + 1, into + 2)
            }
            Op::Write(
                Write::Store { site, .. }
                | Write::ScatterAdd { site, .. }
                | Write::Defer { site, .. }
                | Write::Check { site, .. },
            ) => self.sites = site + 1,
            _ => {}
        }
    }

    /// Appends an instruction to the setup or the body. `entered` is the stack of the indices of
    /// open `Enter`s; a `Leave` pops one and sets its jump target.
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
}

fn kernel(allocator: &mut Allocator, uses: &Uses, value: Val) -> Work {
    let args = allocator.nodes[value.0].args.clone();
    let args: Vec<_> = args.into_iter().map(|arg| allocator.read(arg)).collect();
    // A kernel writes to a spare register first, so its result may reuse an argument's register.
    allocator.free_ended();
    let out = match allocator.nodes[value.0].op {
        Op::Write(Write::Store { field, .. }) => allocator.column(field, args[0].class, true),
        Op::Write(_) => Operand::UNSET,
        Op::Pure(Pure::SubjectHas(_)) => {
            if uses.of(value).as_words {
                allocator.define(value);
            }
            let condition = allocator.new_condition(false);
            allocator.attach(value, condition);
            allocator.peek(value)
        }
        _ => allocator.define(value),
    };
    let op = std::mem::replace(&mut allocator.nodes[value.0].op, Op::Write(Write::Leave));
    Work::Kernel { op, args, out }
}

/// Returns the operator and the uniform value if the only output is `column op uniform value`.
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
    fn of(value: Val, allocator: &mut Allocator) -> Self {
        let node = &allocator.nodes[value.0];
        let constant = node.number().map(Datum::Number).or(node.word().map(Datum::Word));
        constant.map_or_else(|| Self::Uniform(allocator.peek(value)), Self::Constant)
    }
}
