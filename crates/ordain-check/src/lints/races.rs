//! Finds races between rows, which arise because a statement runs for all its rows at once.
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

/// The most steps that the whole analysis may take. It needs a cap because an effect is analysed
/// again at every call.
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
    // Analyse effects before their callers. Only the first of two identical warnings is kept, and a
    // race inside an effect should not be blamed on a call.
    for effect in called.iter().chain(roots) {
        races.block(&mut Body::default(), &effect.body);
    }
    for effect in crowded {
        let mut body = Body::default();
        let row = races.sharing.open_row();
        let other = races.sharing.function(vec![row]);
        // Local 0 is the entity. The other parameters and the random key follow, and vary with it.
        let others = (1..=effect.header.params.len() as u32).map(|param| (Local(param), other));
        body.bindings.extend(others.chain([(Local(0), row)]));
        races.block(&mut body, &effect.body);
        races.sharing.spread.clear();
    }
}

struct Races<'a, 'b> {
    context: &'a mut Context<'b>,
    sharing: Sharing<'b>,
    /// The shared fields that the enclosing conditions read, outermost first.
    tests: Vec<Test>,
    /// The number of statements so far whose result depends on how many rows run them.
    actions: usize,
    /// The indexes of the effects in the text being checked. A warning inside any other effect is
    /// reported at the call instead.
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

/// The scope and the call through which several rows reach a statement, for a warning's notes.
#[derive(Clone, Copy, Default)]
struct Route {
    /// The innermost scope that makes one row into several.
    scope: Option<Span>,
    /// Whether a `one by one` encloses the statement.
    has_turns: bool,
    /// The outermost effect call that those rows make.
    call: Option<Span>,
}

impl Route {
    /// Adds notes that point to the call and the scope, where the span `warned` does not make them plain:
    /// inside an effect, or where another scope has a `one by one` already.
    fn show(self, report: &mut Report, warned: Span) {
        if let Some(call) = self.call.filter(|&call| call != warned) {
            report.related(call, "called here for all of them at once");
        }
        if let Some(scope) = self.scope.filter(|_| self.call.is_some() || self.has_turns) {
            report.related(scope, "in this scope");
        }
    }
}

/// The analysis state for the variables of one rule or one effect call.
#[derive(Default)]
struct Body {
    bindings: Bindings,
    /// For each `let` or parameter, the shared fields that its value was computed from.
    reads: Map<Local, BTreeSet<FieldId>>,
}

/// How the rows of an assignment interact when they store to its target.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Store {
    /// Each row has a target of its own.
    Exclusive,
    /// The rows store the same value, which does not depend on the old one, so one row would have
    /// the same effect.
    Idempotent,
    /// The rows update the old value, either with an operator such as `+=` or all to the same
    /// result.
    Update,
    /// The rows store the same result of arithmetic on the old value, as in `total = total + 1`, so
    /// all updates but one are lost.
    LostUpdate,
    /// The rows may store different values, of which only the last is kept.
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
                // If a test guards only idempotent stores, the number of rows that pass it does not
                // matter.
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
            // Rows that share an entity may still write different keys, so report no race.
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
            | StmtKind::Dispatch(..)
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
        self.route.has_turns |= scope.one_by_one;
        if self.call.is_none() && self.sharing.spread.len() > outer {
            self.route.scope = Some(span);
        }
        if let Some(filter) = filter.filter(|_| !scope.one_by_one) {
            self.condition(body, filter);
        }
        self.block(body, &scope.body);
    }

    /// Warns if the `where` of a `one by one` scope tests a shared field that its body changes. The
    /// `where` runs for all rows before any body does, so the test belongs in the body.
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

    /// Returns the fields that `expr` reads from entities which several rows may share.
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
            // `it != best` compares identities, so it does not test the fields that `best` was
            // chosen by. A comparison with `none` does test them, as it asks whether any entity
            // qualified.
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
            | ExprKind::Reason(..)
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

/// Adds the fields that `function` reads to `fields`, if it is small enough to be inlined.
fn add_reads(function: &Function, fields: &mut BTreeSet<FieldId>) {
    if function.is_inlined() {
        function.body.walk(&mut |part| match &part.kind {
            ExprKind::Field(_, field) => fields.extend([*field]),
            ExprKind::Call(inner, _) => add_reads(inner, fields),
            _ => {}
        });
    }
}
