//! Emits the instructions that compute a number into the accumulator. A number with a single reader
//! is computed as part of that reader, and so never leaves the processor's registers.

use ordain_builtins::Arith;

use super::emit::Emitter;
use crate::vector::ir::graph::{Class, Op, Pure, Val};
use crate::vector::vm::{Instr, Opcode, Operand};

/// `inner * scale + shift`, rounded after both the multiplication and the addition (not fused).
#[derive(Clone, Copy)]
pub struct Linear {
    pub inner: Val,
    pub scale: f64,
    pub shift: f64,
}

/// Returns `(scale, shift)` such that `x * scale + shift` equals `x op constant` exactly, if any.
pub fn as_linear(op: Arith, constant: f64) -> Option<(f64, f64)> {
    let is_power_of_two = |number: f64| number.is_normal() && number.to_bits() << 12 == 0;
    match op {
        Arith::Add => Some((1.0, constant)),
        Arith::Sub => Some((1.0, -constant)),
        Arith::Mul => Some((constant, 0.0)),
        Arith::Div if is_power_of_two(constant) && is_power_of_two(1.0 / constant) => {
            Some((1.0 / constant, 0.0))
        }
        _ => None,
    }
}

impl Emitter<'_> {
    /// Returns whether an instruction should read `value` from its register or column, because it
    /// is not deferred to its reader, in the accumulator, or a constant.
    pub fn is_best_read_in_place(&self, value: Val) -> bool {
        !self.is_left_to_reader(value)
            && self.accumulator != Some(value)
            && self.constant(value).is_none()
    }

    /// Reads a number into the accumulator.
    pub fn take(&mut self, value: Val) {
        if self.is_left_to_reader(value) {
            return ordain_syntax::with_stack(|| self.make_number(value));
        }
        if self.accumulator == Some(value) {
            return self.allocator.pass_over(value);
        }
        match self.constant(value) {
            Some(number) => self.push(Instr::new(Opcode::Constant).with(number, 0.0)),
            None => self.push_reading(Instr::new(Opcode::Load), value),
        }
        self.accumulator = Some(value);
    }

    pub fn constant(&self, value: Val) -> Option<f64> {
        self.node(value).number()
    }

    pub fn push_reading(&mut self, instr: Instr, value: Val) {
        let operand = self.allocator.read(value);
        self.push_on(instr, [operand]);
    }

    /// Loads one of two numbers into the accumulator, and makes the other readable as an operand.
    /// Returns the loaded value, the other value, and whether the loaded one is `b`.
    pub fn take_either(&mut self, a: Val, b: Val) -> (Val, Val, bool) {
        if self.is_left_to_reader(a) && self.is_left_to_reader(b) {
            ordain_syntax::with_stack(|| self.make_number(b));
            self.save(b);
            self.set_aside.push(b);
        }
        let is_swapped = !self.is_left_to_reader(a)
            && (self.is_left_to_reader(b)
                || self.accumulator == Some(b)
                || self.constant(a).is_some());
        let (first, second) = if is_swapped { (b, a) } else { (a, b) };
        self.take(first);
        (first, second, is_swapped)
    }

    pub fn make_number(&mut self, value: Val) {
        let (node, linear) = (self.node(value), self.linear(value));
        match (&node.op, &node.args[..]) {
            _ if let Some(linear) = linear => self.take_linear(linear),
            (&Op::Pure(Pure::Arith(op) | Pure::Guarded(op)), &[a, b]) => self.combine(op, a, b),
            (Op::Pure(Pure::Select), &[condition, a, b]) => self.choose(condition, a, b),
            (Op::Pure(Pure::Taint), &[a, b]) => self.taint(a, b),
            (Op::Pure(Pure::Math(math)), args)
                if let Some((instr, values)) =
                    Instr::of_function(math.0, args, &self.allocator.nodes) =>
            {
                self.call(instr, args[0], args[1..values].first().copied())
            }
            (Op::Pure(Pure::Copy), &[a]) => self.take(a),
            _ => unreachable!("no other number is part of a chain"),
        }
        self.accumulator = Some(value);
    }

    /// Emits `instr` for a function of `a`, or of `a` and `b`.
    fn call(&mut self, instr: Instr, a: Val, b: Option<Val>) {
        let Some(b) = b else {
            self.take(a);
            return self.push(instr);
        };
        let (_, second, is_swapped) = self.take_either(a, b);
        self.push_reading(instr.flagged(is_swapped), second);
    }

    /// Matches `value` as `inner * scale + shift` if it is arithmetic with a constant. An inner
    /// multiplication by another constant is folded in where that is exact.
    pub fn linear(&self, value: Val) -> Option<Linear> {
        let outer = self.with_constant(value)?;
        let inner = self.with_constant(outer.inner).filter(|inner| {
            inner.shift == 0.0 && outer.scale.abs() == 1.0 && self.is_left_to_reader(outer.inner)
        });
        Some(inner.map_or(outer, |inner| Linear {
            scale: inner.scale * outer.scale,
            shift: outer.shift,
            ..inner
        }))
    }

    fn with_constant(&self, value: Val) -> Option<Linear> {
        let node = self.node(value);
        let (&Op::Pure(Pure::Arith(op)), &[a, b]) = (&node.op, &node.args[..]) else { return None };
        let (inner, (scale, shift)) = match (self.constant(a), op, self.constant(b)) {
            (_, _, Some(constant)) => (a, as_linear(op, constant)?),
            (Some(constant), Arith::Sub, _) => (b, (-1.0, constant)),
            (Some(constant), Arith::Add | Arith::Mul, _) => (b, as_linear(op, constant)?),
            _ => return None,
        };
        Some(Linear { inner, scale, shift })
    }

    fn take_linear(&mut self, Linear { inner, scale, shift }: Linear) {
        if self.is_best_read_in_place(inner) {
            self.push_reading(Instr::new(Opcode::LoadLinear).with(scale, shift), inner);
        } else {
            self.take(inner);
            self.push(Instr::new(Opcode::Linear).with(scale, shift));
        }
    }

    /// Returns a fused instruction for `accumulator op value` if `value` is a deferred linear form,
    /// together with the operand that the instruction reads.
    fn in_one_step(&self, op: Arith, value: Val) -> Option<(Instr, Val)> {
        let Linear { inner, scale, shift } = self
            .linear(value)
            .filter(|it| self.is_left_to_reader(value) && !self.is_left_to_reader(it.inner))?;
        let instr = match op {
            Arith::Mul => Instr::new(Opcode::MulLinear).with(scale, shift),
            Arith::Add if shift == 0.0 => Instr::new(Opcode::AddScaled).with(scale, 0.0),
            Arith::Sub if shift == 0.0 => Instr::new(Opcode::AddScaled).with(-scale, 0.0),
            _ => return None,
        };
        Some((instr, inner))
    }

    fn combine(&mut self, op: Arith, a: Val, b: Val) {
        let orders = [(a, b), (b, a)].into_iter().take(if op == Arith::Sub { 1 } else { 2 });
        let short = { orders }.find_map(|(a, b)| Some((a, self.in_one_step(op, b)?)));
        if let Some((first, (instr, inner))) = short {
            self.take(first);
            return self.push_reading(instr, inner);
        }
        let (first, second, is_swapped) = self.take_either(a, b);
        let (loses_first, loses_second) = match op {
            Arith::Div => (is_swapped, !is_swapped),
            Arith::Min | Arith::Max => (true, true),
            _ => (false, false),
        };
        if loses_first && self.node(first).may_fault() {
            self.push(Instr::new(Opcode::PoisonToNan));
        }
        let with_constant = match op {
            Arith::Div if is_swapped => Some(Opcode::DivIntoConstant),
            Arith::Div => Some(Opcode::DivByConstant),
            Arith::Min => Some(Opcode::MinConstant),
            Arith::Max => Some(Opcode::MaxConstant),
            _ => None,
        };
        if let Some((code, constant)) = with_constant.zip(self.constant(second)) {
            return self.push(Instr::new(code).with(constant, 0.0));
        }
        let other = self.allocator.read(second);
        self.apply(op, other, is_swapped);
        if loses_second && other.may_fault {
            self.push_on(Instr::new(Opcode::Taint), [other]);
        }
    }

    pub fn apply(&mut self, op: Arith, other: Operand, is_other_first: bool) {
        let code = match op {
            Arith::Sub if is_other_first => Opcode::SubFrom,
            Arith::Div if is_other_first => Opcode::DivInto,
            Arith::Add => Opcode::Add,
            Arith::Sub => Opcode::Sub,
            Arith::Mul => Opcode::Mul,
            Arith::Div => Opcode::Div,
            Arith::Min => Opcode::Min,
            Arith::Max => Opcode::Max,
            Arith::Rem | Arith::Pow => {
                unreachable!("they are no part of a chain, and no store has them")
            }
        };
        self.push_on(Instr::new(code), [other]);
    }

    /// Emits `if comparison then a else b`, keeping the comparison in the accumulator instead of a
    /// mask.
    fn pick(&mut self, comparison: Val, a: Val, b: Val) {
        let (a, b) = if self.compare_to_accumulator(comparison) { (b, a) } else { (a, b) };
        match (self.constant(a), self.constant(b)) {
            (Some(a), Some(b)) => self.push(Instr::new(Opcode::PickConstants).with(a, b)),
            (Some(a), None) => {
                self.push_reading(Instr::new(Opcode::PickConstantOr).with(a, 0.0), b)
            }
            (None, Some(b)) => {
                self.push_reading(Instr::new(Opcode::PickOrConstant).with(b, 0.0), a)
            }
            (None, None) => {
                let operands = [a, b].map(|value| self.allocator.read(value));
                self.push_on(Instr::new(Opcode::Pick), operands);
            }
        }
    }

    fn choose(&mut self, condition: Val, a: Val, b: Val) {
        if self.is_left_to_reader(condition) {
            return self.pick(condition, a, b);
        }
        let (_, other, is_swapped) = self.take_either(a, b);
        let condition = self.condition(condition);
        let instr = |code| Instr::new(code).masks([condition.holds]).flagged(is_swapped);
        match self.constant(other) {
            Some(other) => self.push(instr(Opcode::ChooseConstant).with(other, 0.0)),
            None => self.push_reading(instr(Opcode::Choose), other),
        }
        self.taint_rows(condition.faults);
    }

    fn taint(&mut self, value: Val, other: Val) {
        if self.is_left_to_reader(other) || self.node(other).class == Class::Word {
            let faults = self.faults(other);
            self.take(value);
            self.taint_rows(faults);
        } else {
            self.take(value);
            self.push_reading(Instr::new(Opcode::Taint), other);
        }
    }

    fn taint_rows(&mut self, faults: usize) {
        if faults != self.allocator.program.never() {
            self.push(Instr::new(Opcode::TaintRows).masks([faults]));
        }
    }
}
