//! Gives each value a place, as the instructions are made in the order in which they will run, and
//! takes it back after its last reader.

use ordain_check::FieldId;

use crate::vector::ir::graph::{Class, Level, Node, Op, Pure, Val};
use crate::vector::vm::{ColumnUse, Condition, Instruction, Operand, Place, Program, Work};

pub struct Allocator {
    pub nodes: Vec<Node>,
    pub program: Program,
    /// The readers of each value that are still to come.
    readers: Vec<u32>,
    operands: Vec<Option<Operand>>,
    /// What the current instruction has read for the last time, and may still need.
    ended: Vec<Operand>,
    /// By class.
    free_registers: [Vec<usize>; 2],
    /// Kept apart, as one strip of these stands for every other.
    free_strips: Vec<usize>,
    free_masks: Vec<usize>,
}

impl Allocator {
    pub fn new(nodes: Vec<Node>, readers: Vec<u32>, program: Program) -> Self {
        let (operands, (ended, free_registers, free_strips, free_masks)) =
            (vec![None; nodes.len()], Default::default());
        Self { nodes, program, readers, operands, ended, free_registers, free_strips, free_masks }
    }

    /// Where a value is. A constant or a column is given its place when it is first asked for.
    pub fn peek(&mut self, value: Val) -> Operand {
        if let Some(operand) = self.operands[value.0] {
            return operand;
        }
        let Node { op, class, .. } = &self.nodes[value.0];
        match *op {
            Op::Pure(Pure::Column(field, _)) => self.column(field, *class, false),
            Op::Pure(Pure::Constant(bits)) => {
                let (out, op) = (self.define(value), Op::Pure(Pure::Constant(bits)));
                let work = Work::Kernel { op, args: Vec::new(), out };
                self.program.setup.push(Instruction { work, level: Level::Uniform });
                out
            }
            _ => unreachable!("a value is made before it is read"),
        }
    }

    pub fn read(&mut self, value: Val) -> Operand {
        let operand = self.peek(value);
        self.pass_over(value);
        operand
    }

    /// Counts a reader that has had the value from elsewhere.
    pub fn pass_over(&mut self, value: Val) {
        self.readers[value.0] -= 1;
        if self.readers[value.0] == 0 {
            self.ended.extend(self.operands[value.0]);
        }
    }

    /// Frees the places of the values that have ended.
    pub fn free_ended(&mut self) {
        for Operand { class, place, register, condition, .. } in self.ended.drain(..) {
            match place {
                Place::Register => self.free_registers[class as usize].push(register),
                Place::Strip => self.free_strips.push(register),
                _ => {}
            }
            if let Some(Condition { holds, faults }) = condition {
                let never = self.program.never();
                self.free_masks.extend([holds, faults].into_iter().filter(|&mask| mask != never));
            }
        }
    }

    /// A register for all lanes of a value.
    pub fn define(&mut self, value: Val) -> Operand {
        let Node { class, level, .. } = self.nodes[value.0];
        if level == Level::Uniform {
            return self.put(value, Place::Uniform, None);
        }
        let free = self.free_registers[class as usize].pop();
        self.put(value, Place::Register, free)
    }

    /// Room for one strip of a number, which only its own chain reads.
    pub fn define_strip(&mut self, value: Val) -> Operand {
        let free = self.free_strips.pop();
        self.put(value, Place::Strip, free)
    }

    fn put(&mut self, value: Val, place: Place, free: Option<usize>) -> Operand {
        let node = &self.nodes[value.0];
        let operand = Operand {
            class: node.class,
            place,
            register: free.unwrap_or_else(|| self.program.new_register(node.class, place)),
            condition: None,
            is_totalled: matches!(node.op, Op::Pure(Pure::Totalled(_))),
            may_fault: node.may_fault(),
        };
        *self.operands[value.0].insert(operand)
    }

    /// Masks that are no value's yet.
    pub fn new_condition(&mut self, may_fault: bool) -> Condition {
        let holds = self.new_mask();
        Condition { holds, faults: if may_fault { self.new_mask() } else { self.program.never() } }
    }

    fn new_mask(&mut self) -> usize {
        self.free_masks.pop().unwrap_or_else(|| {
            self.program.masks += 1;
            self.program.masks - 1
        })
    }

    /// Makes them a value's, beside its words if it has been given a register.
    pub fn attach(&mut self, value: Val, condition: Condition) {
        let may_fault = self.nodes[value.0].may_fault();
        let operand = self.operands[value.0].get_or_insert(Operand { may_fault, ..Operand::UNSET });
        operand.condition = Some(condition);
    }

    /// Frees them after the current instruction.
    pub fn discard(&mut self, condition: Condition) {
        self.ended.push(Operand { condition: Some(condition), ..Operand::UNSET });
    }

    pub fn column(&mut self, field: FieldId, class: Class, is_written: bool) -> Operand {
        let columns = &mut self.program.columns;
        if let Some(known) = columns.iter_mut().find(|known| known.field == field) {
            known.is_written |= is_written;
            return known.operand;
        }
        let place = Place::Column(columns.iter().filter(|it| it.operand.class == class).count());
        let register = self.program.new_register(class, place);
        let operand = Operand { class, place, register, ..Operand::UNSET };
        self.program.columns.push(ColumnUse { field, operand, is_written });
        operand
    }
}
