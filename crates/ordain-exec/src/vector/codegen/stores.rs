//! Emits the instructions of an assignment to a numeric field.

use ordain_builtins::decimal::scale_of;
use ordain_builtins::{Arith, Cleanup, NumericConstraint};

use super::emit::Emitter;
use super::numbers::{Linear, as_linear};
use crate::vector::ir::bounds;
use crate::vector::ir::graph::Val;
use crate::vector::vm::{Instr, Opcode, Operand, Place};

impl Emitter<'_> {
    pub fn store(
        &mut self,
        column: Operand,
        op: Option<Arith>,
        value: Val,
        constraint: NumericConstraint,
        is_whole: bool,
        mask: usize,
    ) {
        // No column may hold -0. Adding 0 turns -0 into 0, and a sum with a column's value is never
        // -0.
        let range = Some([constraint.low + 0.0, constraint.high + 0.0])
            .filter(|&range| range != [NumericConstraint::ANY.low, NumericConstraint::ANY.high]);
        let (instr, other) = match constraint.scale() {
            None => {
                let is_sound = bounds::of_store(op, self.node(value).bound).is_finite();
                let (instr, other) = self.unrounded_store(column, op, value);
                (Instr { range, is_sound, ..instr }, other)
            }
            Some(_) if is_whole => {
                self.change(column, op, value);
                let [low, high] = range.unwrap_or([f64::MIN, f64::MAX]);
                self.push(Instr::new(Opcode::ClampWhole).with(low, high));
                (Instr::new(Opcode::Store).with(1.0, 0.0), column)
            }
            Some(scale) => {
                self.change(column, op, value);
                if let Some([low, high]) = range {
                    self.push(Instr::new(Opcode::Clamp).with(low, high));
                }
                match constraint.cleanup {
                    Cleanup::None => {}
                    Cleanup::Relative(share) => {
                        self.push(Instr::new(Opcode::Away).with(share, Cleanup::MOST_UNITS / scale))
                    }
                    Cleanup::ToPlaces(places) => {
                        self.push(Instr::new(Opcode::Exact).with(scale_of(places), scale))
                    }
                }
                let rounding = if scale == 1.0 { Opcode::Whole } else { Opcode::Decimal };
                self.push(Instr::new(rounding).with(scale, 0.0));
                (Instr::new(Opcode::Store).with(1.0, 0.0), column)
            }
        };
        let [scale, shift] = instr.constants;
        // Go backwards if the source is a register: a kernel has just filled it, so its end is the
        // part most likely to be in L1 cache.
        let instr = Instr { is_backward: other.place == Place::Register, ..instr };
        self.push_on(instr.with(scale, shift + 0.0).masks([mask]), [column, other]);
        self.accumulator = None;
    }

    /// Picks the store instruction that fuses the most arithmetic, and emits whatever must precede
    /// it. Returns the store and its operand `b`.
    fn unrounded_store(
        &mut self,
        column: Operand,
        op: Option<Arith>,
        value: Val,
    ) -> (Instr, Operand) {
        let by_constant = op.zip(self.constant(value)).and_then(|(op, by)| as_linear(op, by));
        let sign = match (op, by_constant) {
            (_, Some((scale, shift))) => {
                return (Instr::new(Opcode::StoreLinear).with(scale, shift), column);
            }
            (None | Some(Arith::Add), _) => 1.0,
            (Some(Arith::Sub), _) => -1.0,
            _ => {
                self.change(column, op, value);
                return (Instr::new(Opcode::Store).with(1.0, 0.0), column);
            }
        };
        let Linear { inner, scale, shift } = (self.linear(value))
            .filter(|it| self.is_left_to_reader(value) && (op.is_none() || it.shift == 0.0))
            .unwrap_or(Linear { inner: value, scale: 1.0, shift: 0.0 });
        let (code, other) = match (self.is_best_read_in_place(inner), op) {
            (true, None) => (Opcode::StoreLinear, self.allocator.read(inner)),
            (true, _) => (Opcode::StoreAddScaled, self.allocator.read(inner)),
            (false, _) => {
                self.take(inner);
                (if op.is_none() { Opcode::Store } else { Opcode::StoreAdd }, column)
            }
        };
        (Instr::new(code).with(sign * scale, shift), other)
    }

    /// Computes `column op value` into the accumulator, or just `value` if there is no `op`.
    fn change(&mut self, column: Operand, op: Option<Arith>, value: Val) {
        let Some(op) = op else { return self.take(value) };
        if let Some((scale, shift)) = self.constant(value).and_then(|by| as_linear(op, by)) {
            return self.push_on(Instr::new(Opcode::LoadLinear).with(scale, shift), [column]);
        }
        self.take(value);
        if op == Arith::Div && self.node(value).may_fault() {
            self.push(Instr::new(Opcode::PoisonToNan));
        }
        self.apply(op, column, true);
    }
}
