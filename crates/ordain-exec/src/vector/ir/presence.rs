//! Knows which values are entities, and never none. A read of such an entity's field cannot fault, so
//! it and all that is computed from it need no test for poison.

use ordain_builtins::lanes::POISON;
use ordain_builtins::{Compare, NONE};

use super::graph::{Class, Pure, Val};
use super::lower::Lower;

/// Only this many of the innermost guards, and this many levels of `and` and `or` in each, are searched.
const MOST_SEARCHED: usize = 6;

impl Lower<'_> {
    /// Returns whether `value` is an entity in every row that uses it: the subject, an item, a link
    /// that has been tested, or one reached from those through required links.
    pub fn is_present(&self, value: Val) -> bool {
        let schema = &self.library.program.schema;
        match self.graph.pure_op(value) {
            Some(Pure::Subject | Pure::Tested) => true,
            Some(&Pure::Constant(item)) => item < POISON.into(),
            Some(Pure::Parent) => (self.layout.subject)
                .and_then(|(_, kind)| schema[kind].parent)
                .is_some_and(|link| schema[link].required),
            Some(&Pure::Gather(link)) => schema[link].required && !self.graph.may_fault(value),
            _ => false,
        }
    }

    /// Returns `entity`, marked as present if the enclosing conditions have compared it with none. The
    /// mark keeps what is read from it apart from the same reads elsewhere, which may fault.
    pub fn tested(&mut self, entity: Val) -> Val {
        let mut guards = self.guards.iter().rev().take(MOST_SEARCHED);
        let is_tested = !self.is_present(entity)
            && guards.any(|&(test, holds)| self.rules_out_none(test, holds, entity, MOST_SEARCHED));
        if is_tested { self.op(Pure::Tested, &[entity], Class::Word) } else { entity }
    }

    /// Returns whether `entity` cannot be none where `test` has the value `holds`.
    fn rules_out_none(&self, test: Val, holds: bool, entity: Val, depth: usize) -> bool {
        let word = |value: Val| self.graph.nodes[value.0].word();
        let within = |part, holds| depth > 0 && self.rules_out_none(part, holds, entity, depth - 1);
        match (self.graph.pure_op(test), &self.graph.nodes[test.0].args[..]) {
            (Some(&Pure::Compare(op)), &[own, other]) => {
                let differs = if holds { Compare::Ne } else { Compare::Eq };
                op == differs && own == entity && word(other) == Some(NONE)
            }
            (Some(Pure::Spread), &[inner]) => within(inner, holds),
            // If one arm is a constant that gives the other result, the row has taken the other arm.
            (Some(Pure::Logic), &[first, yes, no]) => match Some(u32::from(!holds)) {
                other if word(no) == other => within(first, true) || within(yes, holds),
                other if word(yes) == other => within(first, false) || within(no, holds),
                _ => false,
            },
            _ => false,
        }
    }
}
