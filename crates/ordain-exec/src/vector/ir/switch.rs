//! Turns a `match`, or a chain of `if`s that test one enum for its members, into one look-up.

use ordain_builtins::{Compare, NONE};
use ordain_check::Type;
use ordain_check::tree::{Expr, ExprKind, Switch};

use super::graph::{Class, Level, Pure, Val};
use super::lower::Lower;

/// The fewest `if`s worth turning into a look-up. Fewer run just as quickly as plain selects.
const FEWEST_CASES: usize = 3;

/// One `if` of an `else if` chain, with the enum members that its condition accepts.
struct Case<'e> {
    condition: &'e Expr,
    members: Vec<u32>,
    arm: &'e Expr,
}

/// If `condition` has the form `x == A or x == B …` for an enum `x`, appends the members to
/// `members` and returns `x`.
fn tested<'e>(condition: &'e Expr, members: &mut Vec<u32>) -> Option<&'e Expr> {
    match &condition.kind {
        ExprKind::Compare(Compare::Eq, pair) if matches!(pair[0].ty, Type::Enum(_)) => {
            members.push(pair[1].literal()?.word());
            Some(&pair[0])
        }
        ExprKind::Or(pair) => {
            let [a, b] =
                pair.each_ref().map(|part| ordain_syntax::with_stack(|| tested(part, members)));
            a.filter(|a| b.is_some_and(|b| a.is_same_path(b)))
        }
        _ => None,
    }
}

impl Lower<'_> {
    /// Lowers `expr` if it starts a chain of `if`s that all test the same enum value. Returns
    /// `None` if the caller should lower it as an ordinary `if`.
    pub fn switch(&mut self, expr: &Expr) -> Option<Val> {
        let (mut cases, mut subject, mut otherwise) = (Vec::new(), None::<&Expr>, expr);
        while let ExprKind::If(parts) = &otherwise.kind {
            let mut members = Vec::new();
            match tested(&parts[0], &mut members) {
                Some(own) if subject.get_or_insert(own).is_same_path(own) => {}
                _ => break,
            }
            cases.push(Case { condition: &parts[0], members, arm: &parts[1] });
            otherwise = &parts[2];
        }
        let (subject, class) = (subject?, Class::of(&expr.ty));
        let Type::Enum(id) = subject.ty else { return None };
        if cases.len() < FEWEST_CASES || !expr.cost.is_plain || expr.ty == Type::Bool {
            return None;
        }

        let member = self.value(subject);
        let arms = cases.iter().map(|case| case.arm).chain([otherwise]);
        let arms: Vec<_> = arms.map(|arm| self.value(arm)).collect();
        let mut arm_of = vec![cases.len() as u32; self.library.program.schema[id].members.len()];
        for (at, case) in cases.iter().enumerate().rev() {
            case.members.iter().for_each(|&member| arm_of[member as usize] = at as u32);
        }

        if let Some(value) = self.look_up(member, &arm_of, &arms, class) {
            return Some(value);
        }
        Some(cases.iter().zip(&arms).rfold(arms[cases.len()], |rest, (case, &arm)| {
            let condition = self.value(case.condition);
            self.op(Pure::Select, &[condition, arm, rest], class)
        }))
    }

    /// Selects each row's arm with one instruction. Returns `None` unless the arms are all
    /// constants, or all numbers that do not vary by row.
    fn look_up(&mut self, member: Val, arm_of: &[u32], arms: &[Val], class: Class) -> Option<Val> {
        let constant = |&arm: &u32| match self.graph.pure_op(arms[arm as usize]) {
            Some(&Pure::Constant(bits)) if !self.graph.may_fault(arms[arm as usize]) => Some(bits),
            _ => None,
        };
        if let Some(table) = arm_of.iter().map(constant).collect() {
            return Some(self.op(Pure::Table(table), &[member], class));
        }
        let level = |value| self.graph.level(value);
        let is_by_group = class == Class::Number
            && level(member) == Level::Row
            && arms.iter().all(|&arm| level(arm) < Level::Row);
        let args: Vec<_> = [member].iter().chain(arms).copied().collect();
        is_by_group.then(|| self.op(Pure::Switch(arm_of.into()), &args, class))
    }

    /// Returns whether sorting the rows by arm is quicker than computing every arm for all of them.
    pub fn prefers_arms_apart(&self, switch: &Switch) -> bool {
        /// Sorting a row costs about as much as this many nodes.
        const SORTING: u32 = 150;
        let sizes =
            switch.arms.iter().map(|arm| arm.cost.size * u32::from(arm.literal().is_none()));
        let wasted = sizes.clone().sum::<u32>() - sizes.max().unwrap_or(0);
        !self.is_pass && wasted > SORTING && switch.reads_only_scalars()
    }

    /// Returns the only arm that runs, if the subject is a variable that holds a constant.
    pub fn known_arm<'s>(&self, switch: &'s Switch) -> Option<&'s Expr> {
        let member = self.graph.nodes[self.bound.get(&switch.subject.local()?)?.0].word()?;
        let arm = switch.arm_of.get(member as usize).copied().or(switch.arm_of_none)?;
        Some(&switch.arms[arm as usize])
    }

    pub fn select_arm(&mut self, switch: &Switch, ty: &Type) -> Val {
        let (member, class) = (self.value(&switch.subject), Class::of(ty));
        if let Some(&arm) =
            self.graph.nodes[member.0].word().and_then(|member| switch.arm_of.get(member as usize))
        {
            return self.value(&switch.arms[arm as usize]);
        }
        let index = self.index_of_arm(switch, member);
        let is_arm = |lower: &mut Self, arm: usize| {
            let arm = lower.graph.word(arm as u32);
            lower.op(Pure::Compare(Compare::Eq), &[index, arm], Class::Word)
        };
        let arms = switch.arms.iter().enumerate().map(|(at, arm)| {
            if arm.cost.is_plain {
                return self.value(arm);
            }
            let condition = is_arm(self, at);
            self.guarded(condition, true, arm)
        });
        let arms: Vec<_> = arms.collect();
        let in_order: Vec<_> = (0..arms.len() as u32).collect();
        let (key, arm_of) = if switch.subject.ty.kind().is_some() {
            (index, &in_order)
        } else {
            (member, &switch.arm_of)
        };
        let are_plain = switch.arms.iter().all(|arm| arm.cost.is_plain);
        if are_plain && let Some(value) = self.look_up(key, arm_of, &arms, class) {
            return value;
        }
        let select = if *ty == Type::Bool { Pure::Logic } else { Pure::Select };
        // The last arm is tested too, so that a poisoned member poisons the result even if there is
        // only one arm.
        arms.iter().enumerate().rfold(arms[arms.len() - 1], |rest, (at, &arm)| {
            let condition = is_arm(self, at);
            self.op(select.clone(), &[condition, arm, rest], class)
        })
    }

    /// Returns the index of the arm that each row's member selects. The index is poison for an
    /// empty link that no arm matches.
    fn index_of_arm(&mut self, switch: &Switch, member: Val) -> Val {
        let table = Pure::Table(switch.arm_of.iter().map(|&arm| arm.into()).collect());
        let index = self.op(table, &[member], Class::Word);
        let Some(kind) = switch.subject.ty.kind() else { return index };
        let Some(arm) = switch.arm_of_none else {
            let id = self.op(Pure::Id(kind), &[member], Class::Number);
            return self.tainted(index, &[id]);
        };
        let [none, arm] = [NONE, arm].map(|word| self.graph.word(word));
        let is_none = self.op(Pure::Compare(Compare::Eq), &[member, none], Class::Word);
        self.op(Pure::Select, &[is_none, arm, index], Class::Word)
    }
}
