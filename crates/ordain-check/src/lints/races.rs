//! Rows that get in each other's way, because a statement runs for all of them at once.
//!
//! *Check then act*: all rows test a shared value before any of them changes it. *Conflicting
//! writes*: several rows store into one field with `=`, and all but the last are lost.

use std::collections::BTreeSet;

use ordain_builtins::Arith;
use ordain_syntax::{Report, Span, with_stack};

use super::sharing::{Scopes, Sharing};
use super::{CHECK_THEN_ACT, CONFLICTING_WRITES, Context, Trees, rounding};
use crate::tree::{Assign, Effect, Expr, ExprKind, Function, Local, Stmt, StmtKind};
use crate::{FieldId, Map};

/// Effects are read again for each way of calling them, up to this many nodes in all.
const BUDGET: u64 = 3_000_000;

/// Stands for the scopes of the caller, inside an effect.
const CALLER: Local = Local(u32::MAX);

pub fn check(context: &mut Context, Trees { roots, called, crowded, .. }: Trees) {
    let mut races = Races {
        context,
        budget: BUDGET,
        conditions: Vec::new(),
        own_effects: called.iter().map(|effect| effect.index).collect(),
        call: None,
        route: Route::default(),
    };
    // The first of two like warnings is kept, and an effect that races by itself has no call to blame.
    for effect in called.iter().chain(roots) {
        races.block(&mut Body::default(), &effect.body);
    }
    for effect in crowded {
        let mut body = Body::default();
        body.sharing.spread.insert(CALLER);
        body.sharing.bind(Local(0), [CALLER].into());
        races.block(&mut body, &effect.body);
    }
}

struct Races<'a, 'b> {
    context: &'a mut Context<'b>,
    budget: u64,
    /// The shared fields that the conditions around this statement read.
    conditions: Vec<(FieldId, Span)>,
    /// The effects whose text is being checked; a warning about another goes to the call of it.
    own_effects: BTreeSet<usize>,
    call: Option<Span>,
    route: Route,
}

/// How several rows come to run a statement.
#[derive(Clone, Copy, Default)]
struct Route {
    /// The innermost scope that makes one row into several.
    scope: Option<Span>,
    /// The outermost call of an effect that they make.
    call: Option<Span>,
}

impl Route {
    /// Inside an effect, neither is in sight of the warning at `warned`.
    fn show(self, report: &mut Report, warned: Span) {
        let Some(call) = self.call else { return };
        if call != warned {
            report.related(call, "called here for all of them at once");
        }
        if let Some(scope) = self.scope {
            report.related(scope, "in this scope");
        }
    }
}

/// What is known inside one rule or one call.
#[derive(Default)]
struct Body {
    sharing: Sharing,
    /// For a `let` or a parameter: the shared fields that went into it.
    reads: Map<Local, Vec<FieldId>>,
    /// For a `let` or a parameter: the scopes whose row its value may depend on.
    varies: Map<Local, Scopes>,
}

impl Races<'_, '_> {
    fn afford(&mut self, nodes: u32) -> bool {
        self.budget = self.budget.saturating_sub(u64::from(nodes) + 1);
        self.budget > 0
    }

    fn block(&mut self, body: &mut Body, block: &[Stmt]) {
        for stmt in block {
            let (conditions, spread) = (self.conditions.len(), body.sharing.spread.clone());
            let route = self.route;
            if self.afford(spread.len() as u32) {
                with_stack(|| self.statement(body, stmt));
            }
            self.conditions.truncate(conditions);
            body.sharing.spread = spread;
            self.route = route;
        }
    }

    fn statement(&mut self, body: &mut Body, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Assign(assign) => {
                self.assignment(body, assign, self.call.unwrap_or(stmt.span))
            }
            StmtKind::Let(local, value) => {
                let reads = self.shared_reads(body, value);
                body.reads.insert(*local, reads);
                body.varies.insert(*local, body.varies_with(value));
                body.sharing.bind(*local, body.sharing.pinned_by(value));
            }
            StmtKind::Spawn(_, Some(local)) => {
                body.sharing.bind(*local, body.sharing.spread.clone())
            }
            StmtKind::If { arms, otherwise } => {
                for (condition, block) in arms {
                    self.condition(body, condition);
                    self.block(body, block);
                }
                self.block(body, otherwise);
            }
            StmtKind::Repeat { body: block, counter, .. } => {
                body.varies.insert(*counter, Scopes::new());
                self.block(body, block);
            }
            StmtKind::Scope(scope) => {
                let (selection, outer) = (&scope.selection, body.sharing.spread.clone());
                body.sharing.open(scope, self.context.schema);
                let own = body.sharing.spread.difference(&outer).copied();
                let varies = selection
                    .source
                    .exprs()
                    .into_iter()
                    .flat_map(|expr| body.varies_with(expr))
                    .chain(own)
                    .collect();
                body.varies.insert(selection.element, varies);
                if let Some(filter) = selection.filter.as_ref().filter(|_| scope.one_by_one) {
                    self.entry_test(body, filter, &scope.body);
                }
                body.sharing.enter_body(scope);
                if self.call.is_none() && body.sharing.spread.contains(&selection.element) {
                    self.route.scope = Some(stmt.span);
                }
                if let Some(filter) = selection.filter.as_ref().filter(|_| !scope.one_by_one) {
                    self.condition(body, filter);
                }
                self.block(body, &scope.body);
            }
            StmtKind::Call(effect, args) if !body.sharing.spread.is_empty() => {
                self.effect_call(body, effect, args, stmt.span)
            }
            _ => {}
        }
    }

    /// Rows that are taken one by one are still all chosen first, so they must test again.
    fn entry_test(&mut self, body: &Body, filter: &Expr, block: &[Stmt]) {
        let reads = self.shared_reads(body, filter);
        if self.call.is_some() || reads.is_empty() || !self.afford(block.len() as u32) {
            return;
        }
        let untested = block.iter().take_while(|stmt| !matches!(stmt.kind, StmtKind::Let(..)));
        for stmt in untested {
            if let StmtKind::Assign(assign) = &stmt.kind
                && reads.binary_search(&assign.field).is_ok()
                && body.sharing.is_shared(&assign.entity)
                && !self.context.allowed.covers(CHECK_THEN_ACT, stmt.span)
            {
                let name = self.context.schema.full_name(assign.field);
                let message = format!(
                    "even with `one by one`, `where` tests the shared `{name}` before any entity changes it"
                );
                self.context.warn(filter.span, CHECK_THEN_ACT, message, |report| {
                    report.related(stmt.span, "changed here");
                    report.hint("move the test into an `if` inside the block");
                });
            }
        }
    }

    fn effect_call(&mut self, caller: &Body, effect: &Effect, args: &[Expr], span: Span) {
        let mut callee = Body::default();
        callee.sharing.spread.insert(CALLER);
        for (param, arg) in (0..).map(Local).zip(args) {
            let across_caller = |is_so: bool| is_so.then_some(CALLER).into_iter().collect();
            callee.sharing.bind(param, across_caller(!caller.sharing.is_shared(arg)));
            callee.varies.insert(
                param,
                across_caller(!caller.varies_with(arg).is_disjoint(&caller.sharing.spread)),
            );
            callee.reads.insert(param, self.shared_reads(caller, arg));
        }
        self.route.call.get_or_insert(span);
        let outer_call = self.call;
        self.call = outer_call.or((!self.own_effects.contains(&effect.index)).then_some(span));
        self.block(&mut callee, &effect.body);
        self.call = outer_call;
    }

    fn condition(&mut self, body: &Body, condition: &Expr) {
        let span = self.call.unwrap_or(condition.span);
        let reads = self.shared_reads(body, condition);
        self.conditions.extend(reads.into_iter().map(|field| (field, span)));
    }

    /// The fields that `expr` reads of entities which several rows may share.
    fn shared_reads(&mut self, body: &Body, expr: &Expr) -> Vec<FieldId> {
        let mut fields = BTreeSet::new();
        if !body.sharing.spread.is_empty() && self.afford(expr.cost.size) {
            expr.walk(&mut |part| match &part.kind {
                ExprKind::Field(entity, field) if body.sharing.is_shared(entity) => {
                    fields.extend([*field])
                }
                ExprKind::Local(local) => {
                    fields.extend(body.reads.get(local).into_iter().flatten())
                }
                ExprKind::Call(function, args)
                    if args
                        .iter()
                        .all(|arg| arg.ty.kind().is_none() || body.sharing.is_shared(arg)) =>
                {
                    add_reads(function, &mut fields);
                }
                _ => {}
            });
        }
        fields.into_iter().collect()
    }

    fn assignment(&mut self, body: &Body, assign: &Assign, span: Span) {
        if !body.sharing.is_shared(&assign.entity) {
            return rounding::check_step(self.context, assign, span);
        }
        let (name, route) = (self.context.schema.full_name(assign.field), self.route);
        self.afford(self.conditions.len() as u32);
        if let Some(&(_, condition)) =
            self.conditions.iter().rev().find(|(field, _)| *field == assign.field)
            && !self.context.allowed.covers(CHECK_THEN_ACT, span)
        {
            let message =
                format!("every entity tests the shared `{name}` before any of them changes it");
            self.context.warn(condition, CHECK_THEN_ACT, message, |report| {
                report.related(span, "changed here");
                route.show(report, span);
                report.hint("add `one by one` to the scope and test with `if` inside it, so that each sees what the earlier ones did");
            });
        }
        if assign.op.is_some() {
            return;
        }
        let unpinned = &body.sharing.spread - &body.sharing.pinned_by(&assign.entity);
        let mut differs = false;
        each_outside(&assign.value, &assign.entity, &mut |local| {
            differs |= !body.varies_of(local).is_disjoint(&unpinned)
        });
        if differs {
            let message = format!(
                "several entities may store different values in one `{name}`, and only the last is kept"
            );
            self.context.warn(span, CONFLICTING_WRITES, message, |report| {
                route.show(report, span);
                report.hint("combine them with `+=` or an aggregate such as `max`, or add `one by one` to the scope");
            });
        } else if accumulates(assign, &assign.value) {
            let message = format!(
                "several entities change one `{name}` from the same old value, so only one change is kept"
            );
            self.context.warn(span, CONFLICTING_WRITES, message, |report| {
                route.show(report, span);
                report.hint("write `+=`, `-=`, `*=` or `/=`, with which all of them apply");
            });
        }
    }
}

impl Body {
    fn varies_of(&self, local: Local) -> Scopes {
        self.varies.get(&local).unwrap_or(&self.sharing.spread).clone()
    }

    fn varies_with(&self, expr: &Expr) -> Scopes {
        expr.free().into_keys().flat_map(|local| self.varies_of(local)).collect()
    }
}

/// Whether `value` is arithmetic on the field that it is stored in, as in `total = total + 1`.
fn accumulates(assign: &Assign, value: &Expr) -> bool {
    let ExprKind::Arith(Arith::Add | Arith::Sub | Arith::Mul | Arith::Div, pair) = &value.kind
    else {
        return false;
    };
    pair.iter().any(|part| match &part.kind {
        ExprKind::Field(entity, field) => {
            *field == assign.field && entity.is_same_path(&assign.entity)
        }
        _ => with_stack(|| accumulates(assign, part)),
    })
}

/// Visits the variables that `expr` reads other than through `target`, on which all its writers agree.
fn each_outside(expr: &Expr, target: &Expr, visit: &mut dyn FnMut(Local)) {
    match &expr.kind {
        _ if expr.is_same_path(target) => {}
        ExprKind::Local(_) | ExprKind::Let(..) | ExprKind::Aggregate(_) => {
            expr.free().into_keys().for_each(visit)
        }
        kind => with_stack(|| kind.each_child(&mut |child| each_outside(child, target, visit))),
    }
}

/// Adds the fields that a small function reads.
fn add_reads(function: &Function, fields: &mut BTreeSet<FieldId>) {
    if function.is_inlined() {
        function.body.walk(&mut |part| match &part.kind {
            ExprKind::Field(_, field) => fields.extend([*field]),
            ExprKind::Call(inner, _) => add_reads(inner, fields),
            _ => {}
        });
    }
}
