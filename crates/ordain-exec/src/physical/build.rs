//! Makes the physical plan of a routine from its logical plan.

use std::sync::{Arc, OnceLock};

use ordain_check::Program;
use ordain_syntax::with_stack;

use super::{Block, Eval, Op, Routine, Scope, Source, Spawn, Stmt, Store};
use crate::logical::{self, Action, Operand};

/// Builds physical plans, and caches the plan of each effect so that all its callers share it.
pub struct Planner {
    effects: Vec<OnceLock<Arc<Routine>>>,
}

impl Planner {
    pub fn new(program: &Program) -> Self {
        Self { effects: program.effects.iter().map(|_| OnceLock::new()).collect() }
    }

    /// Returns the plan of the effect at index `place` in the program, building it on first use.
    pub fn effect(
        &self,
        program: &Program,
        place: usize,
        logical: &Arc<logical::Routine>,
    ) -> &Arc<Routine> {
        self.effects[place].get_or_init(|| self.routine(program, logical.clone()).into())
    }

    pub fn routine(&self, program: &Program, logical: Arc<logical::Routine>) -> Routine {
        let builder = Builder { planner: self, program, locals: logical.body.owner.locals };
        Routine { body: builder.block(&logical.body), logical }
    }
}

struct Builder<'a> {
    planner: &'a Planner,
    program: &'a Program,
    locals: u32,
}

impl Builder<'_> {
    fn eval(&self, operand: &Operand) -> Eval {
        Eval::new(operand.clone(), self.locals)
    }

    fn evals(&self, operands: &[Operand]) -> Vec<Eval> {
        operands.iter().map(|operand| self.eval(operand)).collect()
    }

    fn block(&self, block: &Arc<logical::Block>) -> Block {
        let stmt = |stmt: &Arc<logical::Stmt>| Stmt {
            op: with_stack(|| self.op(&stmt.action)),
            logical: stmt.clone(),
        };
        Block {
            logical: block.clone(),
            stmts: block.stmts.iter().map(stmt).collect(),
            stages: Default::default(),
        }
    }

    fn op(&self, action: &Action) -> Op {
        match action {
            Action::Assign(assign) => Op::Store(Box::new(Store {
                logical: assign.clone(),
                entity: self.eval(&assign.entity),
                value: self.eval(&assign.value),
                key: assign.key.as_ref().map(|key| self.eval(key)),
                is_watched: self.program.schema[assign.field].is_watched,
                projected: Default::default(),
            })),
            Action::Let(local, value) => Op::Let(*local, self.eval(value)),
            Action::If { arms, otherwise } => Op::If {
                arms: arms
                    .iter()
                    .map(|(condition, body)| (self.eval(condition), self.block(body)))
                    .collect(),
                otherwise: self.block(otherwise),
            },
            Action::Repeat { count, counter, body } => {
                Op::Repeat { count: self.eval(count), counter: *counter, body: self.block(body) }
            }
            Action::Scope(scope) => Op::Scope(Box::new(self.scope(scope))),
            Action::Call(place, callee, args) => Op::Call(
                self.planner.effect(self.program, *place, callee).clone(),
                self.evals(args),
            ),
            Action::Spawn(spawn, local) => Op::Spawn(self.spawn(spawn), *local),
            Action::Destroy(kind, entity) => Op::Destroy(*kind, self.eval(entity)),
            Action::Message(name, args) => Op::Message(name.clone(), self.evals(args)),
            Action::Dispatch(dispatch, args) => Op::Dispatch(dispatch.clone(), self.evals(args)),
            Action::Command(command, args) => Op::Command(*command, self.evals(args)),
        }
    }

    fn spawn(&self, spawn: &logical::Spawn) -> Spawn {
        Spawn { kind: spawn.kind, fields: spawn.fields.clone(), values: self.evals(&spawn.values) }
    }

    fn scope(&self, scope: &Arc<logical::Scope>) -> Scope {
        let optional =
            |operand: &Option<Operand>| operand.as_ref().map(|operand| self.eval(operand));
        let source = match &scope.source {
            logical::Source::Entities(candidates, probe) => {
                Source::Scan(candidates.clone(), probe.iter().map(|it| self.eval(it)).collect())
            }
            logical::Source::Link(link) => Source::Link(self.eval(link)),
            logical::Source::List(list) => Source::List(self.eval(list)),
            logical::Source::Ensure(spawn) => Source::Ensure(self.spawn(spawn)),
        };
        Scope {
            logical: scope.clone(),
            source,
            filter: optional(&scope.filter),
            order: optional(&scope.order),
            limit: optional(&scope.limit),
            body: self.block(&scope.body),
            fused: OnceLock::new(),
            unrolled: OnceLock::new(),
        }
    }
}
