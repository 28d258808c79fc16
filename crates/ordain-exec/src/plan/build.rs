//! Builds the plan of a declaration from its typed tree.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use ordain_builtins::Fit;
use ordain_check::tree::{
    self, Effect, Expr, Function, Header, Local, Order, Source, Stmt, StmtKind,
};
use ordain_check::{KindId, Type, Variables};
use ordain_syntax::with_stack;

use super::{Action, Assign, Block, Eval, Held, Origin, Owner, Routine, Scope, Spawn, Step, steps};
use crate::candidates::Candidates;
use crate::frame::Layout;
use crate::run::Change;
use crate::{Engine, Map};

impl Routine {
    /// A function as a block of one `let`, so that it can be computed for a frame and its faults recorded.
    pub(crate) fn of_function(engine: &Engine, Function { header, body, .. }: &Function) -> Self {
        Self::of(
            engine,
            header,
            &[Stmt { kind: StmtKind::Let(Local(header.locals), body.clone()), span: body.span }],
        )
    }

    pub(crate) fn new(engine: &Engine, effect: &Effect) -> Self {
        Self::of(engine, &effect.header, &effect.body)
    }

    fn of(engine: &Engine, header: &Header, body: &[Stmt]) -> Self {
        let owner = Owner {
            name: header.name.clone(),
            title: header.title.clone(),
            file: header.file.clone(),
            span: header.span,
            locals: header.locals,
        };
        let mut planner = Planner {
            engine,
            owner: owner.into(),
            layout: Layout { subject: None, first_own: Local(0) },
            enclosing: Vec::new(),
            stale_stats: BTreeSet::new(),
            first_entity_param: (0..).zip(&header.params).find_map(|(index, (_, ty))| {
                Some((Local(index), ty.kind().filter(|&kind| kind != KindId::GLOBALS)?))
            }),
        };
        let body = planner.block(body, false);
        Self {
            params: header.params.clone(),
            draws: header.draws,
            stale_stats: planner.stale_stats,
            plain_size: body.plain_size(),
            body,
        }
    }
}

struct Planner<'a> {
    engine: &'a Engine,
    owner: Arc<Owner>,
    layout: Layout,
    enclosing: Vec<(Local, KindId)>,
    first_entity_param: Option<(Local, KindId)>,
    stale_stats: BTreeSet<usize>,
}

impl Planner<'_> {
    fn eval(&self, expr: &Expr) -> Eval {
        Eval::new(expr.clone(), self.owner.locals)
    }

    fn evals(&self, exprs: &[Expr]) -> Vec<Eval> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    /// `after_destroy` says that entities may die between the choice of its rows and its start.
    fn block(&mut self, stmts: &[Stmt], after_destroy: bool) -> Block {
        let steps: Vec<_> = stmts.iter().map(|stmt| with_stack(|| self.step(stmt))).collect();
        let destroys = after_destroy || steps.iter().any(|step| step.destroys);
        let enclosing = if destroys { self.enclosing.clone() } else { Vec::new() };
        let witness = self.enclosing.last().copied().or(self.first_entity_param);
        let mut uses: Variables = steps.iter().flat_map(|step| step.uses.clone()).collect();
        uses.extend(
            enclosing.iter().chain(&witness).map(|&(local, kind)| (local, Type::Entity(kind))),
        );
        let held = uses.iter().filter(|(_, ty)| destroys && ty.held_kind().is_some());
        let bound_after: Map<_, _> =
            steps.iter().zip(1..).filter_map(|(step, done)| Some((step.binds()?, done))).collect();
        let held = held.map(|(&local, ty)| Held {
            local,
            ty: ty.clone(),
            bound_after: bound_after.get(&local).copied().unwrap_or(0),
        });
        let keeps_slots = steps.iter().any(|step| match &step.action {
            Action::Let(_, value) => value.expr.ty.held_kind().is_some(),
            action => matches!(action, Action::Spawn(_, Some(_))),
        });
        Block {
            owner: self.owner.clone(),
            layout: self.layout,
            charge: steps::of(&steps, &self.engine.program.schema, self.layout),
            held: held.collect(),
            steps,
            uses,
            enclosing,
            witness,
            keeps_slots,
            stages: OnceLock::new(),
        }
    }

    fn step(&mut self, stmt: &Stmt) -> Step {
        let destroys = stmt.destroys()
            || (self.engine.reactions.destroy
                && stmt.may_cause_reactions(&self.engine.program.schema));
        let action = self.action(stmt, destroys);
        self.note_stale_stats(&action);
        let mut uses = Variables::new();
        stmt.exprs().into_iter().for_each(|expr| expr.add_free(&mut uses));
        match &action {
            Action::If { arms, otherwise } => {
                uses.extend(
                    arms.iter().map(|(_, block)| block).chain([otherwise]).flat_map(Block::free),
                );
            }
            Action::Repeat { body, .. } => uses.extend(body.free()),
            Action::Scope(scope) => {
                uses.retain(|&local, _| local < scope.index);
                uses.extend(scope.captures.clone());
            }
            _ => {}
        }
        Step { action, span: stmt.span, destroys, uses }
    }

    fn note_stale_stats(&mut self, action: &Action) {
        let change = match action {
            Action::Assign(assign) => Change::Field(assign.field),
            Action::Order(Order::Attach { modifier, .. } | Order::Detach(modifier), _) => {
                Change::Attachment(self.engine.program.schema.modifiers[*modifier].flag)
            }
            Action::Spawn(spawn, _) => Change::Spawn(spawn.kind),
            Action::Scope(scope) if let Origin::Ensure(spawn) = &scope.from => {
                Change::Spawn(spawn.kind)
            }
            Action::Destroy(..) => Change::Destruction,
            Action::Call(routine, _) => return self.stale_stats.extend(&routine.stale_stats),
            Action::Let(..)
            | Action::If { .. }
            | Action::Repeat { .. }
            | Action::Scope(_)
            | Action::Tell(..)
            | Action::Order(..) => return,
        };
        self.stale_stats.extend(self.engine.stats_stale_after(change));
    }

    fn action(&mut self, stmt: &Stmt, destroys: bool) -> Action {
        match &stmt.kind {
            StmtKind::Assign(tree::Assign { entity, field, op, value, cleanup }) => {
                Action::Assign(Arc::new(Assign {
                    entity: self.eval(entity),
                    field: *field,
                    op: *op,
                    value: self.eval(value),
                    fit: Fit { cleanup: *cleanup, ..self.engine.program.schema[*field].fit },
                }))
            }
            StmtKind::Let(local, value) => Action::Let(*local, self.eval(value).into()),
            StmtKind::If { arms, otherwise } => Action::If {
                arms: arms
                    .iter()
                    .map(|(condition, block)| {
                        (self.eval(condition).into(), self.block(block, destroys))
                    })
                    .collect(),
                otherwise: self.block(otherwise, destroys),
            },
            StmtKind::Repeat { count, counter, body } => Action::Repeat {
                count: self.eval(count),
                counter: *counter,
                body: self.block(body, false),
            },
            StmtKind::Scope(scope) => Action::Scope(Box::new(self.scope(scope))),
            StmtKind::Call(effect, args) => {
                Action::Call(self.engine.effect(effect).clone(), self.evals(args).into())
            }
            StmtKind::Spawn(spawn, local) => Action::Spawn(self.spawn(spawn), *local),
            StmtKind::Destroy(entity) => {
                Action::Destroy(entity.ty.kind().unwrap_or(KindId::GLOBALS), self.eval(entity))
            }
            StmtKind::Order(order, args) => Action::Order(*order, self.evals(args)),
            StmtKind::Log(text) => Action::Tell(None, vec![self.eval(text)]),
            StmtKind::Emit(name, args) => Action::Tell(Some(name.clone()), self.evals(args)),
        }
    }

    fn spawn(&self, spawn: &tree::Spawn) -> Spawn {
        let (fields, values) =
            spawn.fields.iter().map(|(field, value)| (*field, self.eval(value))).unzip();
        Spawn { kind: spawn.kind, fields, values }
    }

    fn scope(&mut self, scope: &tree::Scope) -> Scope {
        let selection = &scope.selection;
        let subject = selection.ty.kind().map(|kind| (selection.element, kind));
        let outer = (
            std::mem::replace(&mut self.layout, Layout { subject, first_own: selection.index }),
            self.enclosing.len(),
        );
        self.enclosing.extend(subject);
        let may_lose_rows =
            self.engine.reactions.destroy && matches!(selection.source, Source::Ensure(_));
        let body = self.block(&scope.body, may_lose_rows);
        self.layout = outer.0;
        self.enclosing.truncate(outer.1);

        let mut captures = body.uses.clone();
        selection.filter.iter().chain(&scope.order).for_each(|expr| expr.add_free(&mut captures));
        captures.retain(|&local, _| local < selection.index);
        let from = match &selection.source {
            Source::Entities(entities) => Origin::Entities(
                Candidates::new(entities),
                entities.probe.as_ref().map(|probe| self.eval(&probe.value)),
            ),
            Source::Link(entity) => Origin::Link(self.eval(entity)),
            Source::List(list) => Origin::List(self.eval(list)),
            Source::Ensure(spawn) => Origin::Ensure(self.spawn(spawn)),
        };
        let [filter, order, limit] = [&selection.filter, &scope.order, &scope.limit]
            .map(|expr| expr.as_ref().map(|expr| self.eval(expr)));
        let (descending, one_by_one) = (scope.descending, scope.one_by_one);
        Scope {
            element: selection.element,
            ty: selection.ty.clone(),
            index: selection.index,
            from,
            filter: filter.map(Arc::new),
            chosen: Default::default(),
            masked: OnceLock::new(),
            order,
            descending,
            limit,
            one_by_one,
            captures,
            body,
        }
    }
}
