//! Rows that get in each other's way, because a statement runs for all of them at once.
//!
//! *Check then act*: all rows test a shared value before any of them changes it. *Conflicting
//! writes*: several rows store into one field with `=`, and all but the last are lost.

use std::collections::BTreeSet;

use ordain_builtins::Arith;
use ordain_syntax::{Report, Span, with_stack};

use super::sharing::{Bindings, Sharing};
use super::{CHECK_THEN_ACT, CONFLICTING_WRITES, Context, Trees, rounding};
use crate::tree::{Assign, Effect, Expr, ExprKind, Function, Local, Scope, Stmt, StmtKind};
use crate::{FieldId, Map};

/// Effects are read again for each way of calling them, so the whole analysis stops after this
/// many steps.
const BUDGET: usize = 12_000_000;

pub fn check(context: &mut Context, Trees { roots, called, crowded, .. }: Trees) {
    let mut races = Races {
        sharing: Sharing::new(context.schema, BUDGET),
        context,
        tests: Vec::new(),
        actions: 0,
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
        let row = races.sharing.open_row();
        let other = races.sharing.function(vec![row]);
        // The entity comes first, then the other parameters, then the random key.
        let others = (1..=effect.header.params.len() as u32).map(|param| (Local(param), other));
        body.bindings.extend(others.chain([(Local(0), row)]));
        races.block(&mut body, &effect.body);
        races.sharing.spread.clear();
    }
}

struct Races<'a, 'b> {
    context: &'a mut Context<'b>,
    sharing: Sharing<'b>,
    /// The tests of shared fields around this statement, outermost first.
    tests: Vec<Test>,
    /// Counts the statements so far whose result depends on how many rows run them.
    actions: usize,
    /// The effects whose text is being checked; a warning about another goes to the call of it.
    own_effects: BTreeSet<usize>,
    call: Option<Span>,
    route: Route,
}

/// A condition's read of a shared field.
struct Test {
    field: FieldId,
    span: Span,
    /// The first statement under the condition that changes the field.
    change: Option<(Span, Route)>,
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
    bindings: Bindings,
    /// For a `let` or a parameter: the shared fields that went into it.
    reads: Map<Local, BTreeSet<FieldId>>,
}

/// How the rows of an assignment meet in its target.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Store {
    /// Each row has a target of its own.
    Exclusive,
    /// They store one value that does not depend on the old one, so a single row would do the same.
    Idempotent,
    /// They change the old value, with an operator such as `+=` or all in the same way.
    Update,
    /// They store one sum or product of the old value, where each was meant to count.
    LostUpdate,
    /// They may store different values.
    Conflict,
}

impl Races<'_, '_> {
    fn block(&mut self, body: &mut Body, block: &[Stmt]) {
        for stmt in block {
            let (tests, actions, route) = (self.tests.len(), self.actions, self.route);
            let spread = self.sharing.spread.clone();
            if self.sharing.afford(spread.len()) {
                with_stack(|| self.statement(body, stmt));
            }
            for test in self.tests.split_off(tests) {
                // If only idempotent stores depend on a test, it is no matter how many rows pass it.
                if self.actions > actions {
                    self.warn_of_test(test);
                }
            }
            self.sharing.spread = spread;
            self.route = route;
        }
    }

    fn statement(&mut self, body: &mut Body, stmt: &Stmt) {
        match &stmt.kind {
            // Rows that share an entity may each have a key of their own.
            StmtKind::Assign(assign) if assign.key.is_some() => self.actions += 1,
            StmtKind::Assign(assign) => {
                self.assignment(body, assign, self.call.unwrap_or(stmt.span))
            }
            StmtKind::Let(local, value) => {
                let reads = self.shared_reads(body, value);
                body.reads.insert(*local, reads);
                let value = self.sharing.value(&mut body.bindings, value);
                body.bindings.insert(*local, value);
            }
            StmtKind::Spawn(_, local) => {
                self.actions += 1;
                let spawned = self.sharing.injection(self.sharing.spread.clone());
                body.bindings.extend(local.map(|local| (local, spawned)));
            }
            StmtKind::If { arms, otherwise } => {
                for (condition, block) in arms {
                    self.condition(body, condition);
                    self.block(body, block);
                }
                self.block(body, otherwise);
            }
            StmtKind::Repeat { body: block, .. } => self.block(body, block),
            StmtKind::Scope(scope) => self.scope(body, scope, stmt.span),
            StmtKind::Call(effect, args) if !self.sharing.spread.is_empty() => {
                self.effect_call(body, effect, args, stmt.span)
            }
            StmtKind::Call(..)
            | StmtKind::Destroy(_)
            | StmtKind::Log(_)
            | StmtKind::Emit(..)
            | StmtKind::Command(..) => self.actions += 1,
        }
    }

    fn scope(&mut self, body: &mut Body, scope: &Scope, span: Span) {
        let outer = self.sharing.spread.len();
        let spreads = self.sharing.open(&mut body.bindings, scope);
        let filter = scope.selection.filter.as_ref();
        if let Some(filter) = filter.filter(|_| scope.one_by_one) {
            self.entry_test(body, filter, &scope.body);
        }
        self.sharing.enter_body(scope, spreads);
        if self.call.is_none() && self.sharing.spread.len() > outer {
            self.route.scope = Some(span);
        }
        if let Some(filter) = filter.filter(|_| !scope.one_by_one) {
            self.condition(body, filter);
        }
        self.block(body, &scope.body);
    }

    /// Rows that are taken one by one are still all chosen first, so they must test again.
    fn entry_test(&mut self, body: &mut Body, filter: &Expr, block: &[Stmt]) {
        let reads = self.shared_reads(body, filter);
        if self.call.is_some() || reads.is_empty() {
            return;
        }
        let mut stores = Vec::new();
        for stmt in block.iter().take_while(|stmt| !matches!(stmt.kind, StmtKind::Let(..))) {
            if let StmtKind::Assign(assign) = &stmt.kind
                && assign.key.is_none()
            {
                stores.push((self.classify(body, assign), assign.field, stmt.span));
            }
        }
        let idempotent = stores.iter().filter(|(store, ..)| *store == Store::Idempotent);
        if idempotent.count() == block.len() || !self.sharing.afford(block.len()) {
            return;
        }
        for (store, field, span) in stores {
            if store != Store::Exclusive
                && reads.contains(&field)
                && !self.context.allowed.covers(CHECK_THEN_ACT, span)
            {
                let name = self.context.schema.full_name(field);
                let message = format!(
                    "even with `one by one`, `where` tests the shared `{name}` before any entity changes it"
                );
                self.context.warn(filter.span, CHECK_THEN_ACT, message, |report| {
                    report.related(span, "changed here");
                    report.hint("move the test into an `if` inside the block");
                });
            }
        }
    }

    fn effect_call(&mut self, caller: &mut Body, effect: &Effect, args: &[Expr], span: Span) {
        let mut callee = Body::default();
        for (param, arg) in (0..).map(Local).zip(args) {
            callee.reads.insert(param, self.shared_reads(caller, arg));
            callee.bindings.insert(param, self.sharing.value(&mut caller.bindings, arg));
        }
        self.route.call.get_or_insert(span);
        let outer_call = self.call;
        self.call = outer_call.or((!self.own_effects.contains(&effect.index)).then_some(span));
        self.block(&mut callee, &effect.body);
        self.call = outer_call;
    }

    fn condition(&mut self, body: &mut Body, condition: &Expr) {
        let span = self.call.unwrap_or(condition.span);
        let reads = self.shared_reads(body, condition);
        self.tests.extend(reads.into_iter().map(|field| Test { field, span, change: None }));
    }

    fn is_shared(&mut self, body: &mut Body, entity: &Expr) -> bool {
        let entity = self.sharing.value(&mut body.bindings, entity);
        self.sharing.shared(entity).is_some()
    }

    /// The fields that `expr` reads of entities which several rows may share.
    fn shared_reads(&mut self, body: &mut Body, expr: &Expr) -> BTreeSet<FieldId> {
        let mut fields = BTreeSet::new();
        if !self.sharing.spread.is_empty() {
            self.add_shared_reads(body, expr, &mut fields);
        }
        fields
    }

    fn add_shared_reads(&mut self, body: &mut Body, expr: &Expr, fields: &mut BTreeSet<FieldId>) {
        if !self.sharing.afford(0) {
            return;
        }
        match &expr.kind {
            ExprKind::Field(entity, field) if self.is_shared(body, entity) => {
                fields.insert(*field);
            }
            ExprKind::Local(local) => fields.extend(body.reads.get(local).into_iter().flatten()),
            // `it != best` asks which entity a variable holds, and tests none of the fields by which
            // that was chosen. Against none it does test them: it asks whether any was fit.
            ExprKind::Compare(_, pair)
                if pair.iter().all(|side| side.ty.kind().is_some() && side.literal().is_none()) =>
            {
                for side in pair.iter().filter(|side| side.local().is_none()) {
                    with_stack(|| self.add_shared_reads(body, side, fields));
                }
                return;
            }
            ExprKind::Call(function, args)
                if args.iter().all(|arg| arg.ty.kind().is_none() || self.is_shared(body, arg)) =>
            {
                add_reads(function, fields);
            }
            ExprKind::Aggregate(aggregate) => {
                self.sharing.open_aggregate(&mut body.bindings, aggregate);
            }
            ExprKind::Let(..) => {
                self.sharing.value(&mut body.bindings, expr);
            }
            ExprKind::Literal(_)
            | ExprKind::Tick
            | ExprKind::Seed
            | ExprKind::Field(..)
            | ExprKind::Id(_)
            | ExprKind::Member(..)
            | ExprKind::Lookup { .. }
            | ExprKind::Arith(..)
            | ExprKind::Compare(..)
            | ExprKind::Not(_)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::If(_)
            | ExprKind::Builtin(..)
            | ExprKind::Call(..)
            | ExprKind::Extern(..)
            | ExprKind::List(_)
            | ExprKind::Template(_)
            | ExprKind::HeldLines(..)
            | ExprKind::Lottery(..)
            | ExprKind::Access(..)
            | ExprKind::Switch(_) => {}
        }
        with_stack(|| expr.kind.each_child(&mut |part| self.add_shared_reads(body, part, fields)));
    }

    fn classify(&mut self, body: &mut Body, assign: &Assign) -> Store {
        let target = self.sharing.value(&mut body.bindings, &assign.entity);
        let Some(known) = self.sharing.shared(target) else { return Store::Exclusive };
        if assign.op.is_some() {
            return Store::Update;
        }
        let value = self.sharing.value(&mut body.bindings, &assign.value);
        if !self.sharing.is_determined(value, &known) {
            Store::Conflict
        } else if accumulates(assign, &assign.value) {
            Store::LostUpdate
        } else if self.shared_reads(body, &assign.value).contains(&assign.field) {
            Store::Update
        } else {
            Store::Idempotent
        }
    }

    fn assignment(&mut self, body: &mut Body, assign: &Assign, span: Span) {
        let store = self.classify(body, assign);
        if !self.sharing.afford(self.tests.len()) {
            return;
        }
        self.actions += usize::from(store != Store::Idempotent);
        if store == Store::Exclusive {
            return rounding::check_step(self.context, assign, span);
        }
        let route = self.route;
        if let Some(test) = self.tests.iter_mut().rfind(|test| test.field == assign.field)
            && !self.context.allowed.covers(CHECK_THEN_ACT, span)
        {
            test.change.get_or_insert((span, route));
        }
        let name = self.context.schema.full_name(assign.field);
        let (message, hint) = match store {
            Store::Conflict => (
                format!(
                    "several entities may store different values in one `{name}`, and only the last is kept"
                ),
                "combine them with `+=` or an aggregate such as `max`, or add `one by one` to the scope",
            ),
            Store::LostUpdate => (
                format!(
                    "several entities change one `{name}` from the same old value, so only one change is kept"
                ),
                "write `+=`, `-=`, `*=` or `/=`, with which all of them apply",
            ),
            Store::Exclusive | Store::Idempotent | Store::Update => return,
        };
        self.context.warn(span, CONFLICTING_WRITES, message, |report| {
            route.show(report, span);
            report.hint(hint);
        });
    }

    fn warn_of_test(&mut self, test: Test) {
        let Some((change, route)) = test.change else { return };
        let name = self.context.schema.full_name(test.field);
        let message =
            format!("every entity tests the shared `{name}` before any of them changes it");
        self.context.warn(test.span, CHECK_THEN_ACT, message, |report| {
            report.related(change, "changed here");
            route.show(report, change);
            report.hint("add `one by one` to the scope and test with `if` inside it, so that each sees what the earlier ones did");
        });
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
