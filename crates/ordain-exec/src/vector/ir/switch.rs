//! Turns a chain of `if`s that test one enum for its members into one look-up.

use ordain_builtins::Compare;
use ordain_check::Type;
use ordain_check::tree::{Expr, ExprKind};

use super::graph::{Class, Level, Pure, Val};
use super::lower::Lower;

/// A shorter chain is as quick as it is.
const FEWEST_CASES: usize = 3;

/// One `if` of a chain.
struct Case<'e> {
    condition: &'e Expr,
    members: Vec<u32>,
    arm: &'e Expr,
}

/// Adds the members that a condition accepts, and gives what it tests, if that is all that it does.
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
    /// The value of an `if`, if it starts such a chain.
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

        let constant = |&arm: &u32| match self.graph.pure_op(arms[arm as usize]) {
            Some(&Pure::Constant(bits)) if !self.graph.may_fault(arms[arm as usize]) => Some(bits),
            _ => None,
        };
        if let Some(table) = arm_of.iter().map(constant).collect() {
            return Some(self.op(Pure::Table(table), &[member], class));
        }
        let level = |value| self.graph.level(value);
        if class == Class::Number
            && level(member) == Level::Row
            && arms.iter().all(|&arm| level(arm) < Level::Row)
        {
            let args: Vec<_> = [member].into_iter().chain(arms).collect();
            return Some(self.op(Pure::Switch(arm_of.into()), &args, class));
        }
        Some(cases.iter().zip(&arms).rfold(arms[cases.len()], |rest, (case, &arm)| {
            let condition = self.value(case.condition);
            self.op(Pure::Select, &[condition, arm, rest], class)
        }))
    }
}
