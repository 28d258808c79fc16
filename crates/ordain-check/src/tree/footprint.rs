//! What some code may read and write when it runs for one entity.
//!
//! That entity and its descendants are the code's *own* entities. Two entities of one kind own
//! nothing in common, so code that touches only own fields may run for many entities in any order.

use std::collections::{BTreeMap, BTreeSet};

use ordain_builtins::Arith;
use ordain_syntax::with_stack;

use crate::tree::{
    Among, Assign, Command, Entities, Event, Expr, ExprKind, Function, Hop, LineIndex, Local,
    Route, Scope, Selection, Source, Stmt, StmtKind,
};
use crate::{Collection, FieldId, KindId, Schema, Type};

/// Ownership is tracked for only this many leading arguments of a call. A body is analysed once for
/// each combination of own arguments, so this limit bounds the work.
const MOST_OWN_ARGUMENTS: usize = 3;

/// The most hops of a route that leaves the own entities.
const MOST_HOPS: usize = 6;
/// The most routes to one field, and the most ways in which one body is analysed for its routes.
const MOST_ROUTES: usize = 8;

/// The route to the entity in each variable, where it is known.
type Own = BTreeMap<Local, Route>;

#[derive(Debug, Default)]
pub struct Footprint {
    pub own_reads: BTreeSet<FieldId>,
    pub other_reads: BTreeSet<FieldId>,
    /// The kinds that the code iterates over or looks up, so that spawns and destructions affect
    /// it.
    pub kinds_read: BTreeSet<KindId>,
    /// Whether the code calls the host, which may read anything.
    pub calls_host: bool,
    /// Whether the code reads the tick or the random key.
    pub reads_clock: bool,
    /// For each field that is read, the routes to the entities that it is read of, or `None` if it
    /// may be of any. Only [`Self::of_functions`] follows routes beyond the own entities.
    pub routes: BTreeMap<FieldId, Option<BTreeSet<Route>>>,
    follows_routes: bool,
    own_writes: BTreeSet<FieldId>,
    /// The fields that the code changes with `+=` or `-=` in entities that it does not own.
    other_sums: BTreeSet<FieldId>,
    /// Whether the code has any other effect whose order is observable, such as spawning or
    /// triggering a reaction.
    is_ordered: bool,
    has_transfers: bool,
    /// Whether a scope in the code, if run for many entities at once, could have far more rows than the
    /// world has entities.
    has_wide_scope: bool,
    /// Whether the code has a `log` or an `emit`.
    has_messages: bool,
    visited_functions: BTreeSet<(usize, Own)>,
    visited_effects: BTreeSet<(usize, Own)>,
}

impl Footprint {
    /// Returns the footprint of a function that runs for the entity in its first parameter.
    pub fn of_function(schema: &Schema, function: &Function) -> Self {
        let mut footprint = Self::default();
        footprint.expr(schema, &function.body, &mut first_parameter());
        footprint
    }

    /// Returns the combined footprint of functions that each run for the entity in their first
    /// parameter.
    pub fn of_functions<'f>(
        schema: &Schema,
        functions: impl IntoIterator<Item = &'f Function>,
    ) -> Self {
        let mut footprint = Self { follows_routes: true, ..Self::default() };
        for function in functions {
            footprint.expr(schema, &function.body, &mut first_parameter());
        }
        footprint
    }

    /// Whether the code reads `field`, in any entity.
    pub fn reads(&self, field: FieldId) -> bool {
        self.own_reads.contains(&field) || self.other_reads.contains(&field)
    }

    /// Returns the footprint of an expression that runs for no entity, so that no read counts as
    /// own.
    pub fn of_expr(schema: &Schema, expr: &Expr) -> Self {
        let mut footprint = Self::default();
        footprint.expr(schema, expr, &mut Own::new());
        footprint
    }

    /// Returns the footprint of an event happening to one entity: its condition, title, body and
    /// options.
    pub fn of_event(schema: &Schema, event: &Event) -> Self {
        let mut footprint = Self::of_function(schema, &event.is_eligible);
        let of_options =
            event.options.iter().flat_map(|option| [&option.condition, &option.weight]);
        for function in of_options.chain([&event.title]).flatten() {
            footprint.expr(schema, &function.body, &mut first_parameter());
        }
        for effect in event.options.iter().map(|option| &option.body).chain([&event.body]) {
            // The pending event, in which `let`s are kept, is the entity's own too.
            let is_pending = |ty: &Type| ty.kind().is_some_and(|kind| schema[kind].is_hidden);
            let params = (0..).map(Local).zip(&effect.header.params);
            let mut own = params
                .filter(|(local, (_, ty))| local.0 == 0 || is_pending(ty))
                .map(|(local, _)| (local, Route::new()))
                .collect();
            footprint.block(schema, &effect.body, &mut own);
        }
        footprint
    }

    /// Returns the footprint of a scope's body, as code that runs for the entity in `owner`.
    pub(super) fn of_body(schema: &Schema, scope: &Scope, owner: Local) -> Self {
        let (mut footprint, mut own) = (Self::default(), Own::from([(owner, Route::new())]));
        footprint.open(schema, &scope.selection, &mut own);
        // What links to an entity is its own too, unless it could also be owned by way of parents.
        if let Source::Entities(Entities { kind, among: Among::Linked(anchor, _), .. }) =
            &scope.selection.source
            && let Some(target) = anchor.ty.kind().filter(|_| anchor.local() == Some(owner))
            && target != *kind
            && schema.descent(target, *kind).or(schema.descent(*kind, target)).is_none()
        {
            own.insert(scope.selection.element, Route::new());
        }
        footprint.block(schema, &scope.body, &mut own);
        footprint
    }

    /// Whether distinct entities can run the code at once with no difference at all, as each changes only
    /// its own entities, and no other reads that.
    pub(super) fn is_isolated(&self) -> bool {
        !(self.is_ordered || self.has_messages || self.calls_host || self.has_wide_scope)
            && self.other_sums.is_empty()
            && self.own_writes.is_disjoint(&self.other_reads)
    }

    /// Whether the code can run for distinct entities at once, as no run can see what another
    /// writes.
    pub fn is_independent(&self) -> bool {
        let writes = !(self.own_writes.is_empty() && self.other_sums.is_empty());
        let seen = [&self.own_reads, &self.other_reads, &self.own_writes];
        // Messages force entities to run one at a time, to keep their order. Code that adds to
        // shared totals is exempt, as running it that way would round each addition separately.
        let keeps_order = self.is_ordered || self.has_messages && self.other_sums.is_empty();
        !(keeps_order || self.has_transfers || self.calls_host && writes)
            && self.own_writes.is_disjoint(&self.other_reads)
            && seen.iter().all(|fields| fields.is_disjoint(&self.other_sums))
    }

    fn block(&mut self, schema: &Schema, block: &[Stmt], own: &mut Own) {
        for stmt in block {
            if let StmtKind::Scope(scope) = &stmt.kind {
                self.open(schema, &scope.selection, own);
                self.has_wide_scope |= is_wide(schema, &scope.selection, own);
            }
            stmt.exprs().into_iter().for_each(|expr| self.expr(schema, expr, own));
            with_stack(|| {
                self.statement(schema, stmt, own);
                stmt.blocks().into_iter().for_each(|inner| self.block(schema, inner, own));
            });
        }
    }

    fn statement(&mut self, schema: &Schema, stmt: &Stmt, own: &mut Own) {
        match &stmt.kind {
            StmtKind::Assign(assign) => self.assignment(schema, assign, own),
            StmtKind::Let(local, value) => {
                own.extend(self.route(value, own).map(|route| (*local, route)))
            }
            StmtKind::Call(effect, args) => {
                let mut params = self.params(args, own);
                if self.visited_effects.insert((effect.index, params.clone())) {
                    self.block(schema, &effect.body, &mut params);
                }
            }
            StmtKind::Command(
                Command::Attach { modifier, .. } | Command::Detach(modifier),
                args,
            ) => self.store(schema, schema.modifiers[*modifier].flag, &args[0], false, own),
            StmtKind::Command(Command::Fire(_) | Command::Roll(_), args) => {
                self.is_ordered |= !is_own(&args[0], own)
            }
            StmtKind::Command(Command::Insert(field) | Command::Remove(field), args) => {
                self.store(schema, *field, &args[0], false, own)
            }
            StmtKind::Command(Command::Transfer([from, to]), args) => {
                self.has_transfers = true;
                for (&field, entity) in [(from, &args[1]), (to, &args[5])] {
                    for column in schema.columns_of(field) {
                        self.store(schema, column, entity, false, own);
                    }
                }
            }
            StmtKind::Command(Command::Advance | Command::Expect, _)
            | StmtKind::Spawn(..)
            | StmtKind::Destroy(_) => self.is_ordered = true,
            StmtKind::Dispatch(..) => self.is_ordered = true,
            StmtKind::Log(_) | StmtKind::Emit(..) => self.has_messages = true,
            StmtKind::If { .. } | StmtKind::Repeat { .. } | StmtKind::Scope(_) => {}
        }
    }

    fn assignment(&mut self, schema: &Schema, assign: &Assign, own: &Own) {
        let is_sum = matches!(assign.op, Some(Arith::Add | Arith::Sub));
        let columns = schema
            .columns_of(assign.field)
            .filter(|&column| assign.key.is_some() || column == assign.field);
        columns.for_each(|column| self.store(schema, column, &assign.entity, is_sum, own));
    }

    fn store(&mut self, schema: &Schema, field: FieldId, entity: &Expr, is_sum: bool, own: &Own) {
        let changes_others = schema[field].collection == Some(Collection::MutualSet);
        self.is_ordered |= changes_others
            || schema[field].is_watched
            || schema.is_parent_link(field)
            || schema.is_in_key(field);
        if is_own(entity, own) {
            self.own_writes.insert(field);
        } else if is_sum {
            self.other_sums.insert(field);
        } else {
            self.is_ordered = true;
        }
    }

    fn expr(&mut self, schema: &Schema, expr: &Expr, own: &mut Own) {
        match &expr.kind {
            ExprKind::Field(entity, field) => {
                self.read([*field], self.route(entity, own));
                // A stored total of constant modifier lines changes whenever one of the modifiers'
                // flags does, so add what those lines read.
                if let Some(ExprKind::HeldLines(index, pair)) =
                    expr.origin.as_ref().map(|origin| &origin.kind)
                {
                    self.lines(schema, index, &pair[1], own);
                }
            }
            ExprKind::HeldLines(index, pair) => self.lines(schema, index, &pair[1], own),
            ExprKind::Access(_, field, args) => {
                self.read(schema.columns_of(*field), self.route(&args[0], own))
            }
            ExprKind::Lottery(kind, _) => {
                self.kinds_read.insert(*kind);
            }
            ExprKind::Lookup { kind, .. } => {
                self.kinds_read.insert(*kind);
                self.read(schema[*kind].key.iter().copied(), None);
            }
            ExprKind::Let(bindings, _) => {
                for (local, value) in bindings {
                    own.extend(self.route(value, own).map(|route| (*local, route)));
                }
            }
            ExprKind::Aggregate(aggregate) => self.open(schema, &aggregate.selection, own),
            ExprKind::Call(function, args) => self.call(schema, function, args, own),
            // Text shows an entity by its key.
            ExprKind::Template(parts) => {
                let kinds = parts.iter().filter_map(|part| part.ty.held_kind());
                self.read(kinds.filter_map(|kind| schema.label(kind)), None);
            }
            ExprKind::Extern(..) => self.calls_host = true,
            ExprKind::Tick | ExprKind::Seed => self.reads_clock = true,
            ExprKind::Literal(_)
            | ExprKind::Local(_)
            | ExprKind::Id(_)
            | ExprKind::Member(..)
            | ExprKind::Arith(..)
            | ExprKind::Compare(..)
            | ExprKind::Not(_)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::If(_)
            | ExprKind::Builtin(..)
            | ExprKind::List(_)
            | ExprKind::Reason(..)
            | ExprKind::Switch(_) => {}
        }
        with_stack(|| expr.kind.each_child(&mut |child| self.expr(schema, child, own)));
    }

    fn call(&mut self, schema: &Schema, function: &Function, args: &[Expr], own: &Own) {
        let mut params = self.params(args, own);
        let visits = self.visited_functions.range((function.index, Own::new())..);
        let visits = visits.take_while(|(index, _)| *index == function.index);
        if self.follows_routes
            && visits.take(MOST_ROUTES).count() == MOST_ROUTES
            && !self.visited_functions.contains(&(function.index, params.clone()))
        {
            params.clear();
        }
        if self.visited_functions.insert((function.index, params.clone())) {
            with_stack(|| self.expr(schema, &function.body, &mut params));
        }
    }

    fn lines(&mut self, schema: &Schema, index: &LineIndex, entity: &Expr, own: &Own) {
        for line in &index.lines {
            self.call(schema, line, std::slice::from_ref(entity), own);
        }
    }

    /// Records what a selection reads to find its elements, and the route to them.
    fn open(&mut self, schema: &Schema, selection: &Selection, own: &mut Own) {
        let route = match &selection.source {
            Source::Entities(entities) => self.open_entities(schema, entities, own),
            Source::Link(entity) => self.route(entity, own),
            Source::List(_) => None,
            Source::Ensure(_) => {
                self.is_ordered = true;
                None
            }
        };
        own.extend(route.map(|route| (selection.element, route)));
    }

    fn open_entities(&mut self, schema: &Schema, entities: &Entities, own: &Own) -> Option<Route> {
        let (to, anchor) = (entities.kind, entities.among.anchor());
        let start = anchor.and_then(|anchor| self.route(anchor, own));
        let from = anchor.and_then(|anchor| anchor.ty.kind()).unwrap_or(to);
        let hop = match entities.among {
            // A set's elements change only with the set field, so only that field counts as read.
            Among::Members(_, set) => {
                self.read([set], start);
                return None;
            }
            // A spawn gives no entity a new ancestor, so the kind does not count as read.
            Among::Ancestors(_) => {
                for (kind, link) in parent_links(schema, from) {
                    self.other_reads.insert(link);
                    if kind == from {
                        self.read([link], start.clone());
                    }
                    if kind != from || schema.is_tree(kind) {
                        self.read([link], self.then(start.clone(), Hop::Up { from, to: kind }));
                    }
                }
                return self.then(start, Hop::Up { from, to });
            }
            Among::Descendants(..) => (!schema.is_tree(from)).then_some(Hop::Down { from, to }),
            Among::Linked(_, link) => {
                self.read([link], None);
                Some(Hop::Against(link))
            }
            Among::All => None,
        };
        // The parent links decide which descendants an entity has, and in what order.
        self.read(parent_links(schema, to).map(|(_, link)| link), None);
        self.kinds_read.insert(to);
        self.then(start, hop?)
    }

    /// Records reads of the entities at the end of `route`, or for `None` of any.
    fn read(&mut self, fields: impl IntoIterator<Item = FieldId>, route: Option<Route>) {
        let is_own = route.as_deref().is_some_and(stays_own);
        for field in fields {
            if is_own { &mut self.own_reads } else { &mut self.other_reads }.insert(field);
            if self.follows_routes {
                match (self.routes.entry(field).or_insert(Some(BTreeSet::new())), &route) {
                    (Some(known), Some(route))
                        if known.len() < MOST_ROUTES || known.contains(route) =>
                    {
                        known.insert(route.clone());
                    }
                    (known, _) => *known = None,
                }
            }
        }
    }

    /// Returns the route to the entity that `expr` gives, if it is known.
    fn route(&self, expr: &Expr, own: &Own) -> Option<Route> {
        match &expr.kind {
            ExprKind::Local(local) => own.get(local).cloned(),
            ExprKind::Field(owner, link) if self.follows_routes && expr.ty.kind().is_some() => {
                self.then(with_stack(|| self.route(owner, own)), Hop::Along(*link))
            }
            _ => None,
        }
    }

    fn then(&self, route: Option<Route>, hop: Hop) -> Option<Route> {
        let route = [route?, vec![hop]].concat();
        let is_followed = self.follows_routes && route.len() <= MOST_HOPS;
        (is_followed || stays_own(&route)).then_some(route)
    }

    /// Returns the routes to the parameters of a call.
    fn params(&self, args: &[Expr], own: &Own) -> Own {
        let params = (0..).map(Local).zip(args).take(MOST_OWN_ARGUMENTS);
        let routes = params.filter_map(|(param, arg)| Some((param, self.route(arg, own)?)));
        // Without routes, all own entities are alike, and a body is analysed once for them.
        routes
            .map(|(param, route)| (param, if self.follows_routes { route } else { Route::new() }))
            .collect()
    }
}

fn first_parameter() -> Own {
    [(Local(0), Route::new())].into()
}

fn stays_own(route: &[Hop]) -> bool {
    route.iter().all(|hop| matches!(hop, Hop::Down { .. }))
}

fn is_own(entity: &Expr, own: &Own) -> bool {
    entity.local().and_then(|local| own.get(&local)).is_some_and(|route| stays_own(route))
}

/// Whether a selection may have many elements that do not start from an own entity.
fn is_wide(schema: &Schema, selection: &Selection, own: &Own) -> bool {
    const FEW: usize = 64;
    let known = match &selection.source {
        Source::Link(_) | Source::Ensure(_) => return false,
        Source::Entities(entities) => match entities.among.anchor() {
            Some(anchor) => return !is_own(anchor, own),
            None => schema.all_members(&selection.ty),
        },
        Source::List(list) => list.constant(),
    };
    known.is_none_or(|list| list.list().len() > FEW)
}

/// Returns the parent link of `kind` and of each kind above it, with the kind that has it.
fn parent_links(schema: &Schema, kind: KindId) -> impl Iterator<Item = (KindId, FieldId)> {
    let above = |&kind: &KindId| schema.parent_kind(kind).filter(|&parent| parent != kind);
    std::iter::successors(Some(kind), above).filter_map(|kind| Some((kind, schema[kind].parent?)))
}
