//! Finds the runs of statements that can be one pass over the rows.
//!
//! A pass takes each batch through all of its statements before it starts the next. That is the
//! same as running them one after another if no row can see what another writes: a field stored by
//! the subject is read of no other entity, and a field that rows add to together is not read later.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use ordain_builtins::Arith;
use ordain_check::FieldId;
use ordain_check::tree::{Expr, Local};
use ordain_syntax::{Span, with_stack};

use super::Program;
use super::graph::{Level, Pure, Val, Write};
use super::lower::Lower;
use super::pass::{Pass, Statement, Work};
use super::peel::peel;
use crate::plan::{Action, Assign, Block, Eval, Scope, Step};
use crate::{Engine, Map, Routine};

/// A longer run is cut, so that trying runs takes time in step with the block.
const LONGEST_PASS: usize = 64;

/// Some statements of a block, and their pass if they can be one.
pub struct Stage {
    pub steps: Range<usize>,
    pub pass: Option<Pass>,
}

pub fn stages(engine: &Engine, block: &Block) -> Vec<Stage> {
    let mut last_use: Map<Local, usize> = Map::default();
    for (at, step) in block.steps.iter().enumerate() {
        last_use.extend(step.uses.keys().map(|&local| (local, at)));
    }
    let (mut stages, mut start) = (Vec::new(), 0);
    while start < block.steps.len() {
        let mut trial = Builder::new(engine, block);
        let mut end = start
            + block.steps[start..]
                .iter()
                .take(LONGEST_PASS)
                .take_while(|step| trial.add(step, 0))
                .count();
        // A `let` in a pass lives in a register, so the pass must hold all its uses.
        for at in (start..end).rev() {
            if matches!(&block.steps[at].action, Action::Let(local, _) if last_use.get(local).is_some_and(|&last| last >= end))
            {
                end = at;
            }
        }
        let pass =
            (end > start).then(|| Builder::new(engine, block).finish(&block.steps[start..end]));
        stages.push(Stage { steps: start..end.max(start + 1), pass });
        start = end.max(start + 1);
    }
    stages
}

/// A scope's `where` and its body as one pass over its candidates, in which the `where` is the first site.
pub fn masked(engine: &Engine, scope: &Scope, span: Span) -> Option<Pass> {
    let mut builder = Builder::new(engine, &scope.body);
    let mask = builder.condition(scope.filter.as_ref()?, span, 0)?;
    builder.steps = 0;
    (scope.body.steps.len() <= LONGEST_PASS).then_some(())?;
    builder.body(&scope.body, mask)?;
    Some(builder.finish(&[])).filter(Pass::is_orderless)
}

struct Builder<'a> {
    engine: &'a Engine,
    lower: Lower<'a>,
    statements: Vec<Statement>,
    masks: usize,
    /// The effect whose statements are being added, unless they are the block's own.
    callee: Option<Arc<Routine>>,
    /// The values of the `let`s in scope, which are poison in no row that is still running.
    checked: Vec<Val>,
    steps: u64,
    /// The fields that are stored by the subject, added to together, and read of other entities.
    stored: BTreeSet<FieldId>,
    shared: BTreeSet<FieldId>,
    read_of_others: BTreeSet<FieldId>,
}

impl<'a> Builder<'a> {
    fn new(engine: &'a Engine, block: &Block) -> Self {
        let (statements, stored, shared, read_of_others) = Default::default();
        Self {
            engine,
            lower: Lower::new(engine, block.layout, block.owner.locals),
            statements,
            masks: 1,
            callee: None,
            checked: Vec::new(),
            steps: 0,
            stored,
            shared,
            read_of_others,
        }
    }

    fn finish(mut self, steps: &[Step]) -> Pass {
        let added = steps.iter().all(|step| self.add(step, 0));
        debug_assert!(added, "the start of a pass is a pass");
        Pass {
            program: Program::new(self.lower.graph, &[], self.steps),
            statements: self.statements,
        }
    }

    /// Adds a statement for the rows of a mask. After false the builder is of no more use.
    fn add(&mut self, step: &Step, mask: usize) -> bool {
        let added = match &step.action {
            Action::Assign(assign) => self.assign(assign, step.span, mask),
            Action::Let(local, eval) => self.bind(*local, eval, step.span, mask),
            Action::If { arms, otherwise } => with_stack(|| self.branch(arms, otherwise, mask)),
            Action::Call(routine, args) if routine.is_inlined() => {
                with_stack(|| self.call(routine, args, step.span, mask))
            }
            _ => None,
        };
        added.is_some()
            && self.stored.is_disjoint(&self.read_of_others)
            && self.stored.is_disjoint(&self.shared)
    }

    fn value(&mut self, expr: &Expr) -> Option<Val> {
        let value = expr.cost.is_plain.then(|| self.lower.value(expr))?;
        let (own, others) = (
            std::mem::take(&mut self.lower.own_reads),
            std::mem::take(&mut self.lower.other_reads),
        );
        let is_current = own.is_disjoint(&self.shared) && others.is_disjoint(&self.shared);
        self.read_of_others.extend(others);
        self.steps += u64::from(expr.cost.steps) + 1;
        is_current.then_some(value)
    }

    /// Adds the instruction of a statement that has read `evals`. `write` is given its site.
    fn emit(
        &mut self,
        work: Work,
        span: Span,
        evals: &[&Eval],
        mut args: Vec<Val>,
        write: impl FnOnce(usize) -> Write,
    ) {
        let witness = self.callee.as_ref().and_then(|callee| callee.body.witness);
        let free = evals
            .iter()
            .flat_map(|eval| eval.free.iter().copied())
            .chain(witness.map(|(local, _)| local));
        let bound = free.filter_map(|local| Some((local, *self.lower.bound.get(&local)?)));
        let (subjects, others): (Vec<_>, Vec<_>) =
            bound.partition(|&(_, value)| self.lower.is_subject(value));
        args.extend(others.iter().map(|&(_, value)| self.lower.graph.spread(value)));
        self.lower.graph.write(write(self.statements.len()), args);
        let [subjects, lets] =
            [subjects, others].map(|all| all.into_iter().map(|(local, _)| local).collect());
        self.statements.push(Statement { work, span, callee: self.callee.clone(), subjects, lets });
    }

    /// A value that stays as it is when the column that it is read from is stored into.
    fn detached(&mut self, value: Val) -> Val {
        let graph = &mut self.lower.graph;
        if let Some(Pure::Column(..)) = graph.pure_op(value) {
            graph.pure(Pure::Copy, &[value], graph.class(value), Level::Row)
        } else {
            value
        }
    }

    fn assign(&mut self, assign: &Arc<Assign>, span: Span, mask: usize) -> Option<()> {
        let Assign { entity, field, op, value, .. } = &**assign;
        let (field, op, evals) = (*field, *op, [entity, value]);
        let schema = &self.engine.program.schema;
        (schema.is_plain(field) && !schema[field].is_watched).then_some(())?;
        let target = self.value(&entity.expr)?;
        if self.lower.is_subject(target) {
            let (op, value, fit) = peel(assign);
            let mut value = self.value(value)?;
            if matches!(self.lower.graph.pure_op(value), Some(Pure::Column(read, _)) if *read == field)
            {
                value = self.detached(value);
            }
            let value = self.lower.graph.spread(value);
            self.emit(Work::Store(assign.clone()), span, &evals, vec![value], |site| {
                Write::Store { field, op, fit, mask, site }
            });
            self.stored.insert(field);
            *self.lower.stores.entry(field).or_default() += 1;
        } else {
            let op = op.filter(|op| matches!(op, Arith::Add | Arith::Sub))?;
            // A total that is too large is blamed on a row whose variables are gone by then.
            let witness = self.callee.as_ref().and_then(|callee| callee.body.witness);
            witness
                .is_none_or(|(local, _)| self.lower.is_subject(self.lower.bound[&local]))
                .then_some(())?;
            let value = self.value(&value.expr)?;
            let may_fault = self.lower.graph.may_fault(value) && !self.checked.contains(&value);
            let present = self.lower.is_present(target);
            let (by_group, terms) =
                (self.lower.graph.level(target) == Level::Group, self.lower.graph.in_rows(value));
            self.emit(Work::Share(assign.clone(), op), span, &evals, vec![target, terms], |site| {
                Write::Share { mask, site, by_group, present, may_fault }
            });
            self.shared.insert(field);
        }
        Some(())
    }

    fn bind(&mut self, local: Local, eval: &Arc<Eval>, span: Span, mask: usize) -> Option<()> {
        let value = self.value(&eval.expr)?;
        let value = self.detached(value);
        let in_rows = self.lower.graph.spread(value);
        self.emit(Work::Compute(eval.clone()), span, &[eval], vec![in_rows], |site| Write::Check {
            mask,
            site,
        });
        self.lower.bound.insert(local, value);
        self.checked.push(value);
        Some(())
    }

    /// The statements of a small effect stand in for its call.
    fn call(
        &mut self,
        routine: &Arc<Routine>,
        args: &Arc<[Eval]>,
        span: Span,
        mask: usize,
    ) -> Option<()> {
        let (into, checked) = (self.masks, self.checked.len());
        self.masks += 1;
        self.lower.graph.write(Write::Fork { mask, into }, Vec::new());
        let values = args.iter().map(|arg| self.value(&arg.expr).map(|value| self.detached(value)));
        let values = values.collect::<Option<Vec<_>>>()?;
        let doubtful: Vec<_> =
            values.iter().copied().filter(|&value| self.lower.graph.may_fault(value)).collect();
        if let [first, others @ ..] = &doubtful[..] {
            let all = self.lower.tainted(*first, others);
            let (all, evals) = (self.lower.graph.spread(all), Vec::from_iter(args.iter()));
            self.emit(Work::Arguments(args.clone()), span, &evals, vec![all], |site| {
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

    /// Every row is given to its branch before any branch runs.
    fn branch(
        &mut self,
        arms: &[(Arc<Eval>, Block)],
        otherwise: &Block,
        mut mask: usize,
    ) -> Option<()> {
        let mut bodies = Vec::new();
        for (condition, body) in arms {
            let holds = self.condition(condition, condition.expr.span, mask)?;
            bodies.push((body, holds));
            mask = holds + 1;
        }
        bodies
            .into_iter()
            .chain([(otherwise, mask)])
            .try_for_each(|(body, mask)| self.body(body, mask))
    }

    /// Gives the mask of the rows in which it holds. The next has those in which it fails.
    fn condition(&mut self, condition: &Arc<Eval>, span: Span, mask: usize) -> Option<usize> {
        let (holds, into) = (self.value(&condition.expr)?, self.masks);
        let holds = self.lower.graph.spread(holds);
        self.emit(Work::Compute(condition.clone()), span, &[condition], vec![holds], |site| {
            Write::Branch { mask, site, into }
        });
        self.masks += 2;
        Some(into)
    }

    /// A block that is skipped in a batch where its mask is empty.
    fn body(&mut self, body: &Block, mask: usize) -> Option<()> {
        if body.steps.is_empty() {
            return Some(());
        }
        let (known, checked) = (self.lower.graph.mark(), self.checked.len());
        self.lower.graph.write(Write::Enter { mask, leave: 0 }, Vec::new());
        body.steps.iter().all(|step| self.add(step, mask)).then_some(())?;
        self.lower.graph.write(Write::Leave, Vec::new());
        self.lower.graph.forget_since(known);
        self.checked.truncate(checked);
        Some(())
    }
}
