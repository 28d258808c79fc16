//! The steps that make the masks of a bool.

use ordain_builtins::Compare;
use ordain_builtins::lanes::POISON;

use super::emit::Emitter;
use super::{Code, Step};
use crate::batch::graph::{Class, Level, Op, Pure, Val};
use crate::batch::program::{Condition, Operand};

/// Only rows that fault have no order, so each comparison is one of three, or its opposite.
fn is_negated(op: Compare) -> bool {
    matches!(op, Compare::Ne | Compare::Le | Compare::Ge)
}

impl Emitter<'_> {
    pub fn make_condition(&mut self, value: Val) {
        let made = self.places.new_condition(self.node(value).may_fault());
        let node = self.node(value);
        match (&node.op, &node.args[..]) {
            (&Op::Pure(Pure::Compare(op)), &[a, b]) => match self.node(a).class {
                Class::Number => self.compare_numbers(op, a, b, Some(made.holds), made.faults),
                Class::Word => self.compare_words(op, a, b, made),
            },
            (Op::Pure(Pure::Logic), &[condition, a, b]) => self.decide([condition, a, b], made),
            _ => unreachable!("no other bool is a link"),
        }
        if self.uses.of(value).as_words {
            let words = self.places.define(value);
            self.push_on(Step::new(Code::SaveCondition).masks([made.holds, made.faults]), [words]);
        }
        // The masks of a uniform bool have only their first strip.
        match self.node(value).level {
            Level::Uniform => self.places.discard(made),
            _ => self.places.attach(value, made),
        }
        if self.uses.of(value).leaves_chain {
            self.export(made.holds);
            self.export(made.faults);
        }
    }

    /// Whether it compares numbers that cannot fault, for a choice between two that are at hand.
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

    /// Takes the lanes of such a comparison in hand, and gives whether they are those of its opposite.
    pub fn compare_in_hand(&mut self, value: Val) -> bool {
        let (node, never) = (self.node(value), self.places.program.never());
        let (&Op::Pure(Pure::Compare(op)), &[a, b]) = (&node.op, &node.args[..]) else {
            unreachable!("no other bool is left to its reader")
        };
        self.compare_numbers(op, a, b, None, never);
        self.in_hand = None;
        is_negated(op)
    }

    /// Reads a value whose masks, if it has any, are needed too.
    pub fn read_with_masks(&mut self, value: Val) -> Operand {
        let operand = self.places.read(value);
        if let Some(condition) = operand.condition
            && self.links.binary_search(&value).is_err()
        {
            self.import(condition.holds);
            self.import(condition.faults);
        }
        operand
    }

    /// Reads a bool.
    pub fn condition(&mut self, value: Val) -> Condition {
        let (never, always) = (self.places.program.never(), self.places.program.always());
        if let Some(word) = self.node(value).word() {
            return Condition { holds: if word == 1 { always } else { never }, faults: never };
        }
        let words = self.read_with_masks(value);
        words.condition.unwrap_or_else(|| {
            let made = self.places.new_condition(words.may_fault);
            self.find_word(1, words, made.holds, false);
            if words.may_fault {
                self.find_word(POISON, words, made.faults, false);
            }
            self.places.discard(made);
            made
        })
    }

    /// Reads a value of any class, and gives the mask of the rows in which it faults.
    pub fn faults(&mut self, value: Val) -> usize {
        let (node, never) = (self.node(value), self.places.program.never());
        match (node.class, node.may_fault()) {
            (Class::Word, true) => self.condition(value).faults,
            (Class::Number, true) => {
                let made = self.places.new_condition(false);
                self.take(value);
                self.push(Step::new(Code::Doubt).masks([made.holds, never]));
                self.places.discard(made);
                made.holds
            }
            (_, false) => {
                self.pass_over(value);
                never
            }
        }
    }

    /// Reads nothing of a value, nor of the numbers that were left to it.
    fn pass_over(&mut self, value: Val) {
        if self.is_left_to_reader(value) {
            self.node(value).args.clone().into_iter().for_each(|arg| self.pass_over(arg));
        }
        self.places.pass_over(value);
    }

    fn find_word(&mut self, word: u32, words: Operand, into: usize, is_negated: bool) {
        let step = Step { whole: word, ..Step::new(Code::FindWord) };
        self.push_on(step.masks([into]).flagged(is_negated), [words]);
    }

    /// With no mask for it, the result stays in hand.
    fn compare_numbers(&mut self, op: Compare, a: Val, b: Val, into: Option<usize>, doubts: usize) {
        let step = |[less, greater, equal]: [Code; 3], is_swapped| {
            let code = match op {
                Compare::Eq | Compare::Ne => equal,
                _ if matches!(op, Compare::Lt | Compare::Ge) != is_swapped => less,
                _ => greater,
            };
            let step = Step { stays_in_hand: into.is_none(), ..Step::new(code) };
            step.masks([into.unwrap_or(0)]).flagged(is_negated(op))
        };
        if let Some(constant) = self.constant(b)
            && !(self.is_left_to_reader(a) || self.node(a).may_fault())
        {
            let step = step([Code::FindLess, Code::FindGreater, Code::FindEqual], false);
            return self.push_reading(step.with(constant, 0.0), a);
        }
        let (first, second, is_swapped) = self.take_either(a, b);
        let mut faults = self.places.program.never();
        if self.node(first).may_fault() {
            self.push(Step::new(Code::Doubt).masks([doubts, faults]));
            faults = doubts;
        }
        if let Some(constant) = self.constant(second) {
            let codes = [Code::LessConstant, Code::GreaterConstant, Code::EqualConstant];
            return self.push(step(codes, is_swapped).with(constant, 0.0));
        }
        let other = self.places.read(second);
        self.push_on(step([Code::Less, Code::Greater, Code::Equal], is_swapped), [other]);
        if other.may_fault {
            self.push_on(Step::new(Code::Load), [other]);
            self.push(Step::new(Code::Doubt).masks([doubts, faults]));
            self.in_hand = Some(second);
        }
    }

    fn compare_words(&mut self, op: Compare, a: Val, b: Val, made: Condition) {
        let (a, b) = if self.node(a).word().is_some() { (b, a) } else { (a, b) };
        let (first, is_negated) = (self.places.read(a), op == Compare::Ne);
        let second = match self.node(b).word() {
            Some(word) => {
                self.find_word(word, first, made.holds, is_negated);
                Operand::UNSET
            }
            None => {
                let (second, step) = (self.places.read(b), Step::new(Code::WordsEqual));
                self.push_on(step.masks([made.holds]).flagged(is_negated), [first, second]);
                second
            }
        };
        let mut doubtful = [first, second].into_iter().filter(|words| words.may_fault);
        if let Some(words) = doubtful.next() {
            self.find_word(POISON, words, made.faults, false);
        }
        if let Some(words) = doubtful.next() {
            let more = self.places.new_condition(false);
            self.find_word(POISON, words, more.holds, false);
            self.unite(made.faults, more.holds);
            self.places.discard(more);
        }
    }

    /// `if condition then a else b`, of bools.
    fn decide(&mut self, parts: [Val; 3], made: Condition) {
        let [condition, a, b] = parts.map(|part| self.condition(part));
        self.push(Step::new(Code::Logic).masks([made.holds, condition.holds, a.holds, b.holds]));
        let never = self.places.program.never();
        if made.faults != never {
            let masks = [made.faults, condition.holds, a.faults, b.faults];
            self.push(Step::new(Code::Logic).masks(masks));
        }
        if condition.faults != never {
            self.unite(made.faults, condition.faults);
        }
    }

    fn unite(&mut self, mask: usize, more: usize) {
        self.push(Step::new(Code::Logic).masks([mask, more, more, mask]));
    }
}
