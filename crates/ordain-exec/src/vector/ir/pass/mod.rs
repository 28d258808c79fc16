//! Lowers a run of statements to one pass over the rows.
//!
//! A pass takes each batch through all of its statements before it starts the next batch. That
//! equals running the statements one after another if no row can see what another row writes. So a
//! field that is stored on the subject must not be read from any other entity. The target field of
//! a scatter-add is only updated when the pass ends, so no later statement may read or store it.

mod members;

use std::collections::BTreeSet;
use std::sync::Arc;

use ordain_builtins::Arith;
use ordain_check::tree::{Expr, Local};
use ordain_check::{FieldId, Type};
use ordain_syntax::{Span, with_stack};

use super::fold_into_store::{fold_into_store, is_whole};
use super::graph::{Graph, Level, Pure, Val, Write};
use super::lower::Lower;
use crate::interp::Library;
use crate::logical::{Action, Assign, Block, Operand, Routine, Stmt};
use crate::vector::Place;

/// Describes one statement of a pass, for storing its scatter-add totals and diagnosing its faults.
pub struct PassStmt {
    pub work: PassWork,
    pub span: Span,
    /// The inlined effect that contains the statement, or `None` if it is in the block's own
    /// declaration.
    pub callee: Option<Arc<Routine>>,
    /// The pass's variables that the statement reads: `subjects` hold the subject entity, and
    /// `lets` hold any other value.
    pub subjects: Vec<Local>,
    pub lets: Vec<Local>,
}

pub enum PassWork {
    Store(Arc<Assign>),
    ScatterAdd(Arc<Assign>, Arith),
    /// One member's copy of a scatter-add whose target all members of an unrolled scope share.
    Total(Arc<Assign>, Arith),
    /// Computes values and stores nothing: the value of a `let`, a condition, or a call's
    /// arguments.
    Compute(Vec<Operand>),
}

pub struct Lowered {
    pub graph: Graph,
    pub stmts: Vec<PassStmt>,
    pub exports: Vec<(Local, Type)>,
    pub outputs: Vec<Val>,
    pub steps: u64,
}

pub struct PassBuilder<'a> {
    lower: Lower<'a>,
    distinct: bool,
    stmts: Vec<PassStmt>,
    masks: usize,
    /// The effect that is being inlined, or `None` while the block's own statements are added.
    callee: Option<Arc<Routine>>,
    /// The values of the `let`s in scope. They are already checked, so no running row has poison in
    /// them.
    checked: Vec<Val>,
    steps: u64,
    /// `stored` holds the fields stored on the subject, `scattered` the targets of scatter-adds,
    /// and `read_of_others` the fields read from other entities.
    stored: BTreeSet<FieldId>,
    scattered: BTreeSet<FieldId>,
    read_of_others: BTreeSet<FieldId>,
    /// All fields that are read, from the subject or from any other entity.
    read: BTreeSet<FieldId>,
    /// The totals that the members share, while a scope is unrolled.
    shared: Option<members::Totals>,
}

impl<'a> PassBuilder<'a> {
    pub fn new(library: &'a Library, place: Place) -> Self {
        Self {
            lower: Lower { is_pass: true, ..Lower::new(library, place.layout, place.owner.locals) },
            distinct: place.distinct,
            stmts: Vec::new(),
            masks: 1,
            callee: None,
            checked: Vec::new(),
            steps: 0,
            stored: BTreeSet::new(),
            scattered: BTreeSet::new(),
            read_of_others: BTreeSet::new(),
            read: BTreeSet::new(),
            shared: None,
        }
    }

    /// Finishes the pass. The `let`s in `stmts` that later statements read become its outputs.
    pub fn finish(mut self, stmts: &[Arc<Stmt>], is_read_later: impl Fn(Local) -> bool) -> Lowered {
        let (mut exports, mut outputs) = (Vec::new(), Vec::new());
        for stmt in stmts {
            if let Action::Let(local, value) = &stmt.action
                && is_read_later(*local)
            {
                exports.push((*local, value.ty.clone()));
                outputs.push(self.lower.graph.in_rows(self.lower.bound[local]));
            }
        }
        Lowered { graph: self.lower.graph, stmts: self.stmts, exports, outputs, steps: self.steps }
    }

    /// Lowers a scope's `where` and its body to one pass, whose only output is the condition.
    pub fn filtered(mut self, condition: &Operand, span: Span, body: &Block) -> Option<Lowered> {
        let holds = self.body_where(condition, span, body)?;
        Some(Lowered { outputs: vec![holds], ..self.finish(&[], |_| false) })
    }

    /// Adds a scope's `where` and its body, and returns the condition.
    fn body_where(&mut self, condition: &Operand, span: Span, body: &Block) -> Option<Val> {
        let holds = self.value(condition).map(|holds| self.detached(holds))?;
        let holds = self.lower.graph.in_rows(holds);
        let mask = self.split(condition, holds, span, 0);
        self.guarded_body(holds, body, mask).map(|()| holds)
    }

    /// Adds a statement that runs for the rows of `mask`. Returns false if it cannot join the pass,
    /// after which the builder must be discarded.
    pub fn add(&mut self, stmt: &Stmt, mask: usize) -> bool {
        let added = match &stmt.action {
            Action::Assign(assign) => self.assign(assign, stmt.span, mask),
            Action::Let(local, value) => self.bind(*local, value, stmt.span, mask),
            Action::If { arms, otherwise } => with_stack(|| self.branch(arms, otherwise, mask)),
            Action::Call(_, routine, args) if routine.is_inlined() => {
                with_stack(|| self.call(routine, args, stmt.span, mask))
            }
            Action::Call(..)
            | Action::Repeat { .. }
            | Action::Scope(_)
            | Action::Spawn(..)
            | Action::Destroy(..)
            | Action::Message(..)
            | Action::Dispatch(..)
            | Action::Command(..) => None,
        };
        added.is_some() && self.stored.is_disjoint(&self.read_of_others)
    }

    fn value(&mut self, expr: &Expr) -> Option<Val> {
        let member = self.shared.as_ref().filter(|_| self.callee.is_none()).map(|it| it.element);
        let value = expr.is_plain_given(member).then(|| self.lower.value(expr))?;
        let (own, others) = (
            std::mem::take(&mut self.lower.own_reads),
            std::mem::take(&mut self.lower.other_reads),
        );
        let is_current = own.is_disjoint(&self.scattered) && others.is_disjoint(&self.scattered);
        self.read.extend(own.iter().chain(&others));
        self.read_of_others.extend(others);
        self.steps += u64::from(expr.cost.steps) + 1;
        is_current.then_some(value)
    }

    /// Adds the node of a statement that reads `operands`. `write` builds the node's operation from
    /// the statement's site index.
    fn emit(
        &mut self,
        work: PassWork,
        span: Span,
        operands: &[&Operand],
        mut args: Vec<Val>,
        write: impl FnOnce(usize) -> Write,
    ) {
        let witness = self.callee.as_ref().and_then(|callee| callee.body.witness);
        let free = operands
            .iter()
            .flat_map(|operand| operand.free().into_keys())
            .chain(witness.map(|(local, _)| local));
        let bound = free.filter_map(|local| Some((local, *self.lower.bound.get(&local)?)));
        let (subjects, others): (Vec<_>, Vec<_>) =
            bound.partition(|&(_, value)| self.lower.is_subject(value));
        args.extend(others.iter().map(|&(_, value)| value));
        self.lower.graph.write(write(self.stmts.len()), args);
        let [subjects, lets] =
            [subjects, others].map(|all| all.into_iter().map(|(local, _)| local).collect());
        self.stmts.push(PassStmt { work, span, callee: self.callee.clone(), subjects, lets });
    }

    /// Copies `value` if it is a direct read of a column, so that a later store cannot change it.
    fn detached(&mut self, value: Val) -> Val {
        let graph = &mut self.lower.graph;
        if let Some(Pure::Column(..)) = graph.pure_op(value) {
            graph.pure(Pure::Copy, &[value], graph.class(value), Level::Row)
        } else {
            value
        }
    }

    /// Rewrites an assignment to a keyed field as an assignment to that key's column. Returns
    /// `None` if the key is not constant. Other assignments are returned unchanged.
    fn resolved(&mut self, assign: &Arc<Assign>) -> Option<Arc<Assign>> {
        let Some(key) = &assign.key else { return Some(assign.clone()) };
        let key = self.value(key)?;
        let field = self.lower.column_at(assign.field, key)?;
        Some(Arc::new(Assign { field, key: None, ..Assign::clone(assign) }))
    }

    fn assign(&mut self, assign: &Arc<Assign>, span: Span, mask: usize) -> Option<()> {
        let (is_keyed, assign) = (assign.key.is_some(), &self.resolved(assign)?);
        let Assign { entity, field, op, value, .. } = &**assign;
        let (field, op, operands) = (*field, *op, [entity, value]);
        let schema = &self.lower.library.program.schema;
        if !schema.is_plain(field) || schema[field].is_watched {
            return None;
        }
        let target = self.value(entity)?;
        if !is_keyed && self.is_shared_total(assign) {
            self.defer(assign, target, span, mask)?;
        } else if self.lower.is_subject(target) && self.distinct {
            if self.scattered.contains(&field) {
                return None;
            }
            let (op, value, constraint) = fold_into_store(assign);
            let is_whole = is_whole(op, value, constraint);
            let mut value = self.value(value)?;
            if matches!(self.lower.graph.pure_op(value), Some(Pure::Column(read, _)) if *read == field)
            {
                value = self.detached(value);
            }
            let value = self.lower.graph.spread(value);
            self.emit(PassWork::Store(assign.clone()), span, &operands, vec![value], |site| {
                Write::Store { field, op, constraint, mask, is_whole, site }
            });
            self.stored.insert(field);
            *self.lower.stores.entry(field).or_default() += 1;
        } else {
            let op = op.filter(|op| matches!(op, Arith::Add | Arith::Sub))?;
            // An overflowing total is reported after the pass, when the row's `let`s are gone. So
            // the entity that an effect's fault is reported for must be the subject.
            let witness = self.callee.as_ref().and_then(|callee| callee.body.witness);
            if witness.is_some_and(|(local, _)| !self.lower.is_subject(self.lower.bound[&local])) {
                return None;
            }
            let value = self.value(value)?;
            let may_fault = self.lower.graph.may_fault(value) && !self.checked.contains(&value);
            let tested = self.lower.tested(target);
            let present = self.lower.is_present(tested);
            let (by_group, terms) =
                (self.lower.graph.level(target) == Level::Group, self.lower.graph.in_rows(value));
            self.emit(
                PassWork::ScatterAdd(assign.clone(), op),
                span,
                &operands,
                vec![target, terms],
                |site| Write::ScatterAdd { mask, site, by_group, present, may_fault },
            );
            self.scattered.insert(field);
        }
        Some(())
    }

    fn bind(&mut self, local: Local, operand: &Operand, span: Span, mask: usize) -> Option<()> {
        let value = self.value(operand)?;
        let value = self.detached(value);
        if self.lower.graph.may_fault(value) {
            let (work, in_rows) =
                (PassWork::Compute(vec![operand.clone()]), self.lower.graph.spread(value));
            self.emit(work, span, &[operand], vec![in_rows], |site| Write::Check { mask, site });
        }
        self.lower.bound.insert(local, value);
        self.checked.push(value);
        Some(())
    }

    /// Inlines the body of a small effect in place of its call.
    fn call(
        &mut self,
        routine: &Arc<Routine>,
        args: &[Operand],
        span: Span,
        mask: usize,
    ) -> Option<()> {
        let (into, checked) = (self.masks, self.checked.len());
        self.masks += 1;
        self.lower.graph.write(Write::Fork { mask, into }, Vec::new());
        let values = args.iter().map(|arg| self.value(arg).map(|value| self.detached(value)));
        let values = values.collect::<Option<Vec<_>>>()?;
        let fallible: Vec<_> =
            values.iter().copied().filter(|&value| self.lower.graph.may_fault(value)).collect();
        if let [first, others @ ..] = &fallible[..] {
            let all = self.lower.tainted(*first, others);
            let (all, operands) = (self.lower.graph.spread(all), Vec::from_iter(args.iter()));
            self.emit(PassWork::Compute(args.to_vec()), span, &operands, vec![all], |site| {
                Write::Check { mask: into, site }
            });
        }
        self.checked.extend(&values);
        let bound =
            std::mem::replace(&mut self.lower.bound, (0..).map(Local).zip(values).collect());
        let caller = self.callee.replace(routine.clone());
        self.body(&routine.body, into)?;
        (self.lower.bound, self.callee) = (bound, caller);
        self.checked.truncate(checked);
        Some(())
    }

    /// Lowers an `if`. All conditions are evaluated before any branch runs, so that a branch's
    /// stores cannot affect a later condition.
    fn branch(
        &mut self,
        arms: &[(Operand, Arc<Block>)],
        otherwise: &Arc<Block>,
        mut mask: usize,
    ) -> Option<()> {
        let mut bodies = Vec::new();
        for (condition, body) in arms {
            let holds = self.value(condition)?;
            let passed = self.split(condition, holds, condition.span, mask);
            bodies.push((holds, body, passed));
            mask = passed + 1;
        }
        bodies
            .into_iter()
            .try_for_each(|(holds, body, mask)| self.guarded_body(holds, body, mask))?;
        self.body(otherwise, mask)
    }

    /// Lowers a nested block for the rows of `mask`, in all of which the condition `holds` is true.
    fn guarded_body(&mut self, holds: Val, body: &Block, mask: usize) -> Option<()> {
        self.lower.guards.push((holds, true));
        let added = self.body(body, mask);
        self.lower.guards.pop();
        added
    }

    /// Splits `mask` by a condition. Returns the index of the mask of rows where it holds; the next
    /// index is the mask of rows where it fails.
    fn split(&mut self, condition: &Operand, holds: Val, span: Span, mask: usize) -> usize {
        let (holds, into) = (self.lower.graph.spread(holds), self.masks);
        self.emit(
            PassWork::Compute(vec![condition.clone()]),
            span,
            &[condition],
            vec![holds],
            |site| Write::Branch { mask, site, into },
        );
        self.masks += 2;
        into
    }

    /// Lowers a nested block, which is skipped in any batch where `mask` is empty.
    fn body(&mut self, body: &Block, mask: usize) -> Option<()> {
        if body.stmts.is_empty() {
            return Some(());
        }
        let (known, checked) = (self.lower.graph.mark(), self.checked.len());
        self.lower.graph.write(Write::Enter { mask, leave: 0 }, Vec::new());
        if !body.stmts.iter().all(|stmt| self.add(stmt, mask)) {
            return None;
        }
        self.lower.graph.write(Write::Leave, Vec::new());
        self.lower.graph.forget_since(known);
        self.checked.truncate(checked);
        Some(())
    }
}
