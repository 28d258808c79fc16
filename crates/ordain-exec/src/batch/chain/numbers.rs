//! The steps that take a number in hand. One with a single reader is made as part of that reader,
//! and so never leaves the processor's registers.

use ordain_builtins::Arith;

use super::emit::Emitter;
use super::{Code, Step};
use crate::batch::graph::{Class, Op, Pure, Val};
use crate::batch::program::Operand;

/// `inner * scale + shift`, rounded after each.
#[derive(Clone, Copy)]
pub struct Linear {
    pub inner: Val,
    pub scale: f64,
    pub shift: f64,
}

/// The scale and the shift that do the same as an operation with a constant on its right.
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
    /// Whether a step can read it where it is, as it is neither in hand nor still to be made.
    pub fn is_best_read_in_place(&self, value: Val) -> bool {
        !self.is_left_to_reader(value)
            && self.in_hand != Some(value)
            && self.constant(value).is_none()
    }

    /// Reads a number into the hand.
    pub fn take(&mut self, value: Val) {
        if self.is_left_to_reader(value) {
            return ordain_syntax::with_stack(|| self.make_number(value));
        }
        if self.in_hand == Some(value) {
            return self.places.pass_over(value);
        }
        match self.constant(value) {
            Some(number) => self.push(Step::new(Code::Constant).with(number, 0.0)),
            None => self.push_reading(Step::new(Code::Load), value),
        }
        self.in_hand = Some(value);
    }

    pub fn constant(&self, value: Val) -> Option<f64> {
        self.node(value).number()
    }

    pub fn push_reading(&mut self, step: Step, value: Val) {
        let operand = self.places.read(value);
        self.push_on(step, [operand]);
    }

    /// Takes one of two numbers in hand, and leaves the other where a step can read it. It gives
    /// the one in hand, the other, and whether they have changed places.
    pub fn take_either(&mut self, a: Val, b: Val) -> (Val, Val, bool) {
        if self.is_left_to_reader(a) && self.is_left_to_reader(b) {
            ordain_syntax::with_stack(|| self.make_number(b));
            self.save(b);
            self.set_aside.push(b);
        }
        let is_swapped = !self.is_left_to_reader(a)
            && (self.is_left_to_reader(b) || self.in_hand == Some(b) || self.constant(a).is_some());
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
                if let Some((step, values)) =
                    Step::of_function(math.0, args, &self.places.nodes) =>
            {
                self.call(step, args[0], args[1..values].first().copied())
            }
            (Op::Pure(Pure::Copy), &[a]) => self.take(a),
            _ => unreachable!("no other number is a link"),
        }
        self.in_hand = Some(value);
    }

    /// The step of a function of one number or of two.
    fn call(&mut self, step: Step, a: Val, b: Option<Val>) {
        let Some(b) = b else {
            self.take(a);
            return self.push(step);
        };
        let (_, second, is_swapped) = self.take_either(a, b);
        self.push_reading(step.flagged(is_swapped), second);
    }

    /// The node as one step, if it has a constant, together with a product inside it that has another.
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
            self.push_reading(Step::new(Code::LoadLinear).with(scale, shift), inner);
        } else {
            self.take(inner);
            self.push(Step::new(Code::Linear).with(scale, shift));
        }
    }

    /// The step that makes a number and applies it to that in hand, and what that step reads.
    fn in_one_step(&self, op: Arith, value: Val) -> Option<(Step, Val)> {
        let Linear { inner, scale, shift } = self
            .linear(value)
            .filter(|it| self.is_left_to_reader(value) && !self.is_left_to_reader(it.inner))?;
        let step = match op {
            Arith::Mul => Step::new(Code::MulLinear).with(scale, shift),
            Arith::Add if shift == 0.0 => Step::new(Code::AddScaled).with(scale, 0.0),
            Arith::Sub if shift == 0.0 => Step::new(Code::AddScaled).with(-scale, 0.0),
            _ => return None,
        };
        Some((step, inner))
    }

    fn combine(&mut self, op: Arith, a: Val, b: Val) {
        let orders = [(a, b), (b, a)].into_iter().take(if op == Arith::Sub { 1 } else { 2 });
        let short = { orders }.find_map(|(a, b)| Some((a, self.in_one_step(op, b)?)));
        if let Some((first, (step, inner))) = short {
            self.take(first);
            return self.push_reading(step, inner);
        }
        let (first, second, is_swapped) = self.take_either(a, b);
        let (loses_first, loses_second) = match op {
            Arith::Div => (is_swapped, !is_swapped),
            Arith::Min | Arith::Max => (true, true),
            _ => (false, false),
        };
        if loses_first && self.node(first).may_fault() {
            self.push(Step::new(Code::Sharpen));
        }
        let with_constant = match op {
            Arith::Div if is_swapped => Some(Code::DivIntoConstant),
            Arith::Div => Some(Code::DivByConstant),
            Arith::Min => Some(Code::MinConstant),
            Arith::Max => Some(Code::MaxConstant),
            _ => None,
        };
        if let Some((code, constant)) = with_constant.zip(self.constant(second)) {
            return self.push(Step::new(code).with(constant, 0.0));
        }
        let other = self.places.read(second);
        self.apply(op, other, is_swapped);
        if loses_second && other.may_fault {
            self.push_on(Step::new(Code::Taint), [other]);
        }
    }

    pub fn apply(&mut self, op: Arith, other: Operand, is_other_first: bool) {
        let code = match op {
            Arith::Sub if is_other_first => Code::SubFrom,
            Arith::Div if is_other_first => Code::DivInto,
            Arith::Add => Code::Add,
            Arith::Sub => Code::Sub,
            Arith::Mul => Code::Mul,
            Arith::Div => Code::Div,
            Arith::Min => Code::Min,
            Arith::Max => Code::Max,
            Arith::Rem | Arith::Pow => unreachable!("they are no links, and no store has them"),
        };
        self.push_on(Step::new(code), [other]);
    }

    /// Chooses by a comparison that never becomes a mask.
    fn pick(&mut self, comparison: Val, a: Val, b: Val) {
        let (a, b) = if self.compare_in_hand(comparison) { (b, a) } else { (a, b) };
        match (self.constant(a), self.constant(b)) {
            (Some(a), Some(b)) => self.push(Step::new(Code::PickConstants).with(a, b)),
            (Some(a), None) => self.push_reading(Step::new(Code::PickConstantOr).with(a, 0.0), b),
            (None, Some(b)) => self.push_reading(Step::new(Code::PickOrConstant).with(b, 0.0), a),
            (None, None) => {
                let operands = [a, b].map(|value| self.places.read(value));
                self.push_on(Step::new(Code::Pick), operands);
            }
        }
    }

    fn choose(&mut self, condition: Val, a: Val, b: Val) {
        if self.is_left_to_reader(condition) {
            return self.pick(condition, a, b);
        }
        let (_, other, is_swapped) = self.take_either(a, b);
        let condition = self.condition(condition);
        let step = |code| Step::new(code).masks([condition.holds]).flagged(is_swapped);
        match self.constant(other) {
            Some(other) => self.push(step(Code::ChooseConstant).with(other, 0.0)),
            None => self.push_reading(step(Code::Choose), other),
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
            self.push_reading(Step::new(Code::Taint), other);
        }
    }

    fn taint_rows(&mut self, faults: usize) {
        if faults != self.places.program.never() {
            self.push(Step::new(Code::TaintRows).masks([faults]));
        }
    }
}
