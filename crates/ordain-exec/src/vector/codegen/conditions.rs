//! Emits the instructions that compute a bool as masks.

use ordain_builtins::Compare;
use ordain_builtins::lanes::POISON;

use super::emit::Emitter;
use crate::vector::ir::graph::{Class, Level, Op, Pure, Val};
use crate::vector::vm::{Condition, Instr, Opcode, Operand};

/// Returns whether `op` is emitted as the negation of `==`, `>` or `<`. Negating is safe because
/// only faulted rows hold NaN.
fn is_negated(op: Compare) -> bool {
    matches!(op, Compare::Ne | Compare::Le | Compare::Ge)
}

impl Emitter<'_> {
    pub fn make_condition(&mut self, value: Val) {
        let made = self.allocator.new_condition(self.node(value).may_fault());
        let node = self.node(value);
        match (&node.op, &node.args[..]) {
            (&Op::Pure(Pure::Compare(op)), &[a, b]) => match self.node(a).class {
                Class::Number => self.compare_numbers(op, a, b, Some(made.holds), made.faults),
                Class::Word => self.compare_words(op, a, b, made),
            },
            (Op::Pure(Pure::Logic), &[condition, a, b]) => self.decide([condition, a, b], made),
            _ => unreachable!("no other bool is part of a chain"),
        }
        if self.uses.of(value).as_words {
            let words = self.allocator.define(value);
            self.push_on(
                Instr::new(Opcode::SaveCondition).masks([made.holds, made.faults]),
                [words],
            );
        }
        // A uniform bool's masks are valid only in the first strip, so readers use its words
        // instead.
        match self.node(value).level {
            Level::Uniform => self.allocator.discard(made),
            _ => self.allocator.attach(value, made),
        }
        if self.uses.of(value).leaves_chain {
            self.export(made.holds);
            self.export(made.faults);
        }
    }

    /// Returns whether `value` can be fused into a `Pick`: it compares numbers, cannot fault, and
    /// is read by a select whose two arms are already computed.
    pub fn is_for_pick(&self, value: Val) -> bool {
        let (node, reader) = (self.node(value), self.uses.of(value).last_reader);
        matches!(node.op, Op::Pure(Pure::Compare(_)))
            && self.node(node.args[0]).class == Class::Number
            && !node.may_fault()
            && reader.map(|reader| self.node(reader)).is_some_and(|reader| {
                matches!(reader.op, Op::Pure(Pure::Select))
                    && !reader.args[1..].iter().any(|&arm| self.is_left_to_reader(arm))
            })
    }

    /// Emits a comparison that leaves its result in the accumulator, for a `Pick`. Returns true if
    /// that result is the negation of `value`.
    pub fn compare_to_accumulator(&mut self, value: Val) -> bool {
        let (node, never) = (self.node(value), self.allocator.program.never());
        let (&Op::Pure(Pure::Compare(op)), &[a, b]) = (&node.op, &node.args[..]) else {
            unreachable!("no other bool is left to its reader")
        };
        self.compare_numbers(op, a, b, None, never);
        self.accumulator = None;
        is_negated(op)
    }

    /// Reads `value`, and imports its masks into the chain if an earlier chain computed them.
    pub fn read_with_masks(&mut self, value: Val) -> Operand {
        let operand = self.allocator.read(value);
        if let Some(condition) = operand.condition
            && self.members.binary_search(&value).is_err()
            && operand.is_by_group == (self.node(self.members[0]).level == Level::Group)
        {
            self.import(condition.holds);
            self.import(condition.faults);
        }
        operand
    }

    /// Reads a bool as masks, emitting a conversion if it is held as words.
    pub fn condition(&mut self, value: Val) -> Condition {
        let (never, always) = (self.allocator.program.never(), self.allocator.program.always());
        if let Some(word) = self.node(value).word() {
            return Condition { holds: if word == 1 { always } else { never }, faults: never };
        }
        let words = self.read_with_masks(value);
        words.condition.unwrap_or_else(|| {
            let made = self.allocator.new_condition(words.may_fault);
            self.find_word(1, words, made.holds, false);
            if words.may_fault {
                self.find_word(POISON, words, made.faults, false);
            }
            self.allocator.discard(made);
            made
        })
    }

    /// Reads a number or a word, and returns the mask of the rows in which it faults.
    pub fn faults(&mut self, value: Val) -> usize {
        let (node, never) = (self.node(value), self.allocator.program.never());
        match (node.class, node.may_fault()) {
            (Class::Word, true) => self.condition(value).faults,
            (Class::Number, true) => {
                let made = self.allocator.new_condition(false);
                self.take(value);
                self.push(Instr::new(Opcode::PoisonMask).masks([made.holds, never]));
                self.allocator.discard(made);
                made.holds
            }
            (_, false) => {
                self.pass_over(value);
                never
            }
        }
    }

    /// Counts a read of `value` without computing it, and likewise for the arguments of a value
    /// that was deferred to this reader.
    fn pass_over(&mut self, value: Val) {
        if self.is_left_to_reader(value) {
            self.node(value).args.clone().into_iter().for_each(|arg| self.pass_over(arg));
        }
        self.allocator.pass_over(value);
    }

    fn find_word(&mut self, word: u32, words: Operand, into: usize, is_negated: bool) {
        let instr = Instr { whole: word, ..Instr::new(Opcode::FindWord) };
        self.push_on(instr.masks([into]).flagged(is_negated), [words]);
    }

    /// Emits `a op b`. The result goes to the mask `into`, or stays in the accumulator if `into` is
    /// `None`. Rows in which an operand faults go to the mask `poisoned`.
    fn compare_numbers(
        &mut self,
        op: Compare,
        a: Val,
        b: Val,
        into: Option<usize>,
        poisoned: usize,
    ) {
        let instr = |[less, greater, equal]: [Opcode; 3], is_swapped| {
            let code = match op {
                Compare::Eq | Compare::Ne => equal,
                _ if matches!(op, Compare::Lt | Compare::Ge) != is_swapped => less,
                _ => greater,
            };
            let instr = Instr { to_accumulator: into.is_none(), ..Instr::new(code) };
            instr.masks([into.unwrap_or(0)]).flagged(is_negated(op))
        };
        if let Some(constant) = self.constant(b)
            && !(self.is_left_to_reader(a) || self.node(a).may_fault())
        {
            let instr = instr([Opcode::FindLess, Opcode::FindGreater, Opcode::FindEqual], false);
            return self.push_reading(instr.with(constant, 0.0), a);
        }
        let (first, second, is_swapped) = self.take_either(a, b);
        let mut faults = self.allocator.program.never();
        if self.node(first).may_fault() {
            self.push(Instr::new(Opcode::PoisonMask).masks([poisoned, faults]));
            faults = poisoned;
        }
        if let Some(constant) = self.constant(second) {
            let codes = [Opcode::LessConstant, Opcode::GreaterConstant, Opcode::EqualConstant];
            return self.push(instr(codes, is_swapped).with(constant, 0.0));
        }
        let other = self.allocator.read(second);
        self.push_on(instr([Opcode::Less, Opcode::Greater, Opcode::Equal], is_swapped), [other]);
        if other.may_fault {
            self.push_on(Instr::new(Opcode::Load), [other]);
            self.push(Instr::new(Opcode::PoisonMask).masks([poisoned, faults]));
            self.accumulator = Some(second);
        }
    }

    fn compare_words(&mut self, op: Compare, a: Val, b: Val, made: Condition) {
        let (a, b) = if self.node(a).word().is_some() { (b, a) } else { (a, b) };
        let (first, is_negated) = (self.allocator.read(a), op == Compare::Ne);
        let second = match self.node(b).word() {
            Some(word) => {
                self.find_word(word, first, made.holds, is_negated);
                Operand::UNSET
            }
            None => {
                let (second, instr) = (self.allocator.read(b), Instr::new(Opcode::WordsEqual));
                self.push_on(instr.masks([made.holds]).flagged(is_negated), [first, second]);
                second
            }
        };
        let mut fallible = [first, second].into_iter().filter(|words| words.may_fault);
        if let Some(words) = fallible.next() {
            self.find_word(POISON, words, made.faults, false);
        }
        if let Some(words) = fallible.next() {
            let more = self.allocator.new_condition(false);
            self.find_word(POISON, words, more.holds, false);
            self.unite(made.faults, more.holds);
            self.allocator.discard(more);
        }
    }

    /// Emits `if condition then a else b` for three bools, into the masks `made`.
    fn decide(&mut self, parts: [Val; 3], made: Condition) {
        let [condition, a, b] = parts.map(|part| self.condition(part));
        self.push(Instr::new(Opcode::Logic).masks([made.holds, condition.holds, a.holds, b.holds]));
        let never = self.allocator.program.never();
        if made.faults != never {
            let masks = [made.faults, condition.holds, a.faults, b.faults];
            self.push(Instr::new(Opcode::Logic).masks(masks));
        }
        if condition.faults != never {
            self.unite(made.faults, condition.faults);
        }
    }

    fn unite(&mut self, mask: usize, more: usize) {
        self.push(Instr::new(Opcode::Logic).masks([mask, more, more, mask]));
    }
}
