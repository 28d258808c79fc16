//! The register allocator. It assigns each value a register or masks as the instructions are
//! emitted in execution order, and frees them after the value's last reader.

use ordain_check::FieldId;

use crate::vector::ir::graph::{Class, Level, Node, Op, Pure, Val};
use crate::vector::vm::{ColumnUse, Condition, Instruction, Operand, Place, Program, Work};

pub struct Allocator {
    pub nodes: Vec<Node>,
    pub program: Program,
    /// For each value, the number of its readers that have not been emitted yet.
    readers: Vec<u32>,
    operands: Vec<Option<Operand>>,
    /// The operands whose last reader is the current instruction. `free_ended` frees them once that
    /// instruction no longer needs them.
    ended: Vec<Operand>,
    /// The free full-length registers, indexed by class.
    free_registers: [Vec<usize>; 2],
    /// The free strip registers. They have their own list because they are only one strip long.
    free_strips: Vec<usize>,
    free_masks: Vec<usize>,
}

impl Allocator {
    pub fn new(nodes: Vec<Node>, readers: Vec<u32>, program: Program) -> Self {
        let (operands, (ended, free_registers, free_strips, free_masks)) =
            (vec![None; nodes.len()], Default::default());
        Self { nodes, program, readers, operands, ended, free_registers, free_strips, free_masks }
    }

    /// Returns a value's operand without counting a read. A constant or a column is allocated on
    /// first use.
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

    /// Counts one read of `value` without fetching its operand, as when it is already in the
    /// accumulator.
    pub fn pass_over(&mut self, value: Val) {
        self.readers[value.0] -= 1;
        if self.readers[value.0] == 0 {
            self.ended.extend(self.operands[value.0]);
        }
    }

    /// Frees the registers and masks of the values that have had their last read.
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

    /// Allocates a register that holds `value` for the whole batch.
    pub fn define(&mut self, value: Val) -> Operand {
        let Node { class, level, .. } = self.nodes[value.0];
        if level == Level::Uniform {
            return self.put(value, Place::Uniform, None);
        }
        let free = self.free_registers[class as usize].pop();
        self.put(value, Place::Register, free)
    }

    /// Allocates a one-strip register for a number that is read only within its own chain.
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
            is_by_group: node.level == Level::Group,
            may_fault: node.may_fault(),
        };
        *self.operands[value.0].insert(operand)
    }

    /// Allocates the masks for a condition, without attaching them to a value.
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

    /// Records that `condition`'s masks hold `value`. Any register that the value has is kept too.
    pub fn attach(&mut self, value: Val, condition: Condition) {
        let node = &self.nodes[value.0];
        let (may_fault, is_by_group) = (node.may_fault(), node.level == Level::Group);
        let operand = self.operands[value.0].get_or_insert(Operand {
            may_fault,
            is_by_group,
            ..Operand::UNSET
        });
        operand.condition = Some(condition);
    }

    /// Frees `condition`'s masks after the current instruction.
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
