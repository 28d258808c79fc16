//! Finds the bare names in a piece of syntax, for decisions that must precede its checking.

use std::collections::BTreeSet;

use crate::ast::{EventOption, Expr, ExprKind, Set, Stmt, StmtKind};
use crate::with_stack;

/// Stands for a call of `super` among the names. No name is spelled so.
const SUPER_CALL: &str = "super()";

/// The bare names that some formulas and statements use, whatever those resolve to.
#[derive(Default)]
pub struct Mentions<'a>(BTreeSet<&'a str>);

impl<'a> Mentions<'a> {
    pub fn of(exprs: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut mentions = Self::default();
        mentions.exprs(exprs);
        mentions
    }

    /// Forgets a name, and returns whether it was mentioned.
    pub fn remove(&mut self, name: &str) -> bool {
        self.0.remove(name)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    pub fn calls_super(&self) -> bool {
        self.contains(SUPER_CALL)
    }

    pub fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    pub fn expr(&mut self, expr: &'a Expr) {
        with_stack(|| match &expr.kind {
            ExprKind::Name(name) => _ = self.0.insert(name),
            ExprKind::Call(name, args) => {
                self.0.extend((name.text == "super").then_some(SUPER_CALL));
                self.exprs(args);
            }
            ExprKind::Template(parts) | ExprKind::List(parts) => self.exprs(parts),
            ExprKind::Negate(inner) | ExprKind::Not(inner) | ExprKind::Field(inner, _) => {
                self.expr(inner)
            }
            ExprKind::Chain(first, rest) => {
                self.exprs(rest.iter().map(|(_, part)| part).chain([&**first]))
            }
            ExprKind::Index(owner, parts) | ExprKind::Method(owner, _, parts) => {
                self.exprs(parts.iter().chain([&**owner]))
            }
            ExprKind::Reason(pair) => self.exprs(&**pair),
            ExprKind::Set(set) => self.set(set),
            ExprKind::Let(bindings, body) => {
                self.exprs(bindings.iter().map(|(_, value)| value).chain([&**body]))
            }
            ExprKind::Match(cases) => {
                self.exprs([&cases.subject].into_iter().chain(&cases.otherwise));
                self.exprs(
                    cases.arms.iter().flat_map(|arm| arm.patterns.iter().chain([&arm.value])),
                );
            }
            ExprKind::Number(_)
            | ExprKind::Dice { .. }
            | ExprKind::Bool(_)
            | ExprKind::Text(_)
            | ExprKind::None
            | ExprKind::It
            | ExprKind::Error => {}
        })
    }

    fn set(&mut self, set: &'a Set) {
        self.expr(&set.source);
        self.exprs([&set.filter, &set.order, &set.limit].into_iter().flatten());
    }

    pub fn option(&mut self, option: &'a EventOption) {
        self.exprs([&option.text, &option.filter, &option.weight].into_iter().flatten());
        self.block(&option.body);
    }

    fn block(&mut self, block: &'a [Stmt]) {
        block.iter().for_each(|stmt| with_stack(|| self.stmt(stmt)));
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Assign { target, value, .. } => self.exprs([target, value]),
            StmtKind::Let { value, .. } | StmtKind::Log(value) | StmtKind::Expect(value) => {
                self.expr(value)
            }
            StmtKind::If { arms, otherwise } => {
                for (condition, block) in arms {
                    self.expr(condition);
                    self.block(block);
                }
                self.block(otherwise);
            }
            StmtKind::Repeat { count, body } => {
                self.expr(count);
                self.block(body);
            }
            StmtKind::Scope { set, body, .. } => {
                self.set(set);
                self.block(body);
            }
            StmtKind::Emit { args, .. } | StmtKind::Take { args, .. } => self.exprs(args),
            StmtKind::Call { owner: extra, args, .. }
            | StmtKind::Attach { args, ticks: extra, .. }
            | StmtKind::Fire { args, delay: extra, .. } => self.exprs(args.iter().chain(extra)),
            StmtKind::Spawn { fields, .. } => self.exprs(fields.iter().map(|(_, value)| value)),
            StmtKind::Transfer { amount, from, to } => self.exprs([amount, from, to]),
            StmtKind::Advance(ticks) => self.exprs(ticks),
            StmtKind::Destroy | StmtKind::Detach(_) | StmtKind::TakeOne { .. } => {}
        }
    }
}
