//! Builds the logical plan of a declaration from its typed tree.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use ordain_builtins::NumericConstraint;
use ordain_check::tree::{self, Command, Effect, Expr, Function, Header, Local, StmtKind};
use ordain_check::{FieldId, KindId, Program, Type, Variables};
use ordain_syntax::with_stack;

use super::watched::{Change, Staleness};
use super::{
    Action, Assign, Block, Bounds, Candidates, Held, Operand, Owner, Rounds, Routine, Scope,
    Source, Spawn, Stmt, WatchedStat, Writes, work,
};
use crate::Map;
use crate::frame::Layout;

/// The data that all logical plans of one program share.
pub struct Catalog {
    effects: Vec<OnceLock<Arc<Routine>>>,
    pub watched_stats: Vec<WatchedStat>,
    pub bounds: Bounds,
    /// Whether any reaction may destroy an entity.
    reactions_destroy: bool,
}

impl Catalog {
    pub fn new(program: &Program) -> Self {
        Self {
            effects: program.effects.iter().map(|_| OnceLock::new()).collect(),
            watched_stats: WatchedStat::all(program),
            bounds: Bounds::new(program),
            reactions_destroy: program.reactions.iter().any(|reaction| reaction.effect.destroys),
        }
    }

    /// Returns the plan of an `effect`, which is built on first use and then shared.
    pub fn effect(&self, program: &Program, effect: &Effect) -> &Arc<Routine> {
        self.effects[effect.index]
            .get_or_init(|| self.routine(program, &effect.header, &effect.body))
    }

    /// Plans a function as a block of one `let`, so that it can be computed for a frame and its
    /// faults recorded.
    pub fn function(
        &self,
        program: &Program,
        Function { header, body, .. }: &Function,
    ) -> Arc<Routine> {
        let kind = StmtKind::Let(Local(header.locals), body.clone());
        self.routine(program, header, &[tree::Stmt { kind, span: body.span }])
    }

    pub fn routine(&self, program: &Program, header: &Header, body: &[tree::Stmt]) -> Arc<Routine> {
        let owner = Owner {
            name: header.name.clone(),
            title: header.title.clone(),
            file: header.file.clone(),
            span: header.span,
            locals: header.locals,
        };
        let mut builder = Builder {
            catalog: self,
            program,
            owner: owner.into(),
            layout: Layout { subject: None, first_own: Local(0) },
            enclosing: Vec::new(),
            stale_stats: BTreeSet::new(),
            writes: Writes::default(),
            first_entity_param: (0..).zip(&header.params).find_map(|(index, (_, ty))| {
                Some((Local(index), ty.kind().filter(|&kind| kind != KindId::GLOBALS)?))
            }),
        };
        let body = builder.block(body, false);
        Arc::new(Routine {
            params: header.params.clone(),
            draws: header.draws,
            stale_stats: builder.stale_stats,
            writes: builder.writes,
            plain_size: body.plain_size(),
            body,
        })
    }
}

struct Builder<'a> {
    catalog: &'a Catalog,
    program: &'a Program,
    owner: Arc<Owner>,
    layout: Layout,
    enclosing: Vec<(Local, KindId)>,
    first_entity_param: Option<(Local, KindId)>,
    stale_stats: BTreeSet<Staleness>,
    /// What the innermost scope's statements so far may write.
    writes: Writes,
}

fn operand(expr: &Expr) -> Operand {
    Arc::new(expr.clone())
}

fn operands(exprs: &[Expr]) -> Vec<Operand> {
    exprs.iter().map(operand).collect()
}

fn spawn(spawn: &tree::Spawn) -> Spawn {
    let (fields, values) =
        spawn.fields.iter().map(|(field, value)| (*field, operand(value))).unzip();
    Spawn { kind: spawn.kind, fields, values }
}

impl Builder<'_> {
    /// Plans a block. `after_destroy` is true if entities may be destroyed after its rows are
    /// chosen and before it starts.
    fn block(&mut self, stmts: &[tree::Stmt], after_destroy: bool) -> Arc<Block> {
        let stmts: Vec<_> =
            stmts.iter().map(|stmt| with_stack(|| Arc::new(self.stmt(stmt)))).collect();
        let destroys = after_destroy || stmts.iter().any(|stmt| stmt.destroys);
        let enclosing = if destroys { self.enclosing.clone() } else { Vec::new() };
        let witness = self.enclosing.last().copied().or(self.first_entity_param);
        let mut uses: Variables = stmts.iter().flat_map(|stmt| stmt.uses.clone()).collect();
        uses.extend(
            enclosing.iter().chain(&witness).map(|&(local, kind)| (local, Type::Entity(kind))),
        );
        let held = uses.iter().filter(|(_, ty)| destroys && ty.held_kind().is_some());
        let bound_after: Map<_, _> =
            stmts.iter().zip(1..).filter_map(|(stmt, done)| Some((stmt.binds()?, done))).collect();
        let held = held.map(|(&local, ty)| Held {
            local,
            ty: ty.clone(),
            bound_after: bound_after.get(&local).copied().unwrap_or(0),
        });
        let keeps_slots = stmts.iter().any(|stmt| {
            matches!(&stmt.action, Action::Let(_, value) if value.ty.held_kind().is_some())
                || matches!(stmt.action, Action::Spawn(_, Some(_)))
        });
        Arc::new(Block {
            owner: self.owner.clone(),
            layout: self.layout,
            charge: work::of_block(&stmts, &self.program.schema, self.layout),
            held: held.collect(),
            stmts,
            uses,
            enclosing,
            witness,
            keeps_slots,
        })
    }

    fn stmt(&mut self, stmt: &tree::Stmt) -> Stmt {
        let destroys = stmt.destroys()
            || (self.catalog.reactions_destroy && stmt.may_cause_reactions(&self.program.schema));
        let action = self.action(stmt, destroys);
        self.note_changes(&action);
        let mut uses = Variables::new();
        stmt.exprs().into_iter().for_each(|expr| expr.add_free(&mut uses));
        match &action {
            Action::If { arms, otherwise } => {
                let blocks = arms.iter().map(|(_, block)| block).chain([otherwise]);
                uses.extend(blocks.flat_map(|block| block.free()));
            }
            Action::Repeat { counter, body, .. } => {
                uses.extend(body.free().into_iter().filter(|(local, _)| local != counter))
            }
            Action::Scope(scope) => {
                uses.retain(|&local, _| local < scope.index);
                uses.extend(scope.captures.clone());
            }
            Action::Assign(_)
            | Action::Let(..)
            | Action::Call(..)
            | Action::Spawn(..)
            | Action::Destroy(..)
            | Action::Message(..)
            | Action::Dispatch(..)
            | Action::Command(..) => {}
        }
        Stmt { action, span: stmt.span, destroys, uses }
    }

    /// Records what a statement writes, apart from its nested blocks, and which watched stats
    /// become stale.
    fn note_changes(&mut self, action: &Action) {
        let schema = &self.program.schema;
        let change = match action {
            Action::Assign(assign) if assign.key.is_some() => {
                return self.note_columns(assign.field);
            }
            Action::Assign(assign) => Change::Field(assign.field),
            Action::Command(
                command @ (Command::Insert(_) | Command::Remove(_) | Command::Transfer(_)),
                _,
            ) => {
                return command.fields().iter().for_each(|&field| self.note_columns(field));
            }
            Action::Command(Command::Attach { modifier, .. } | Command::Detach(modifier), _) => {
                Change::Attachment(schema.modifiers[*modifier].flag)
            }
            Action::Spawn(spawn, _) => Change::Spawn(spawn.kind),
            Action::Scope(scope) if let Source::Ensure(spawn) = &scope.source => {
                Change::Spawn(spawn.kind)
            }
            &Action::Destroy(kind, _) => Change::Destruction(kind),
            Action::Call(_, routine, _) => {
                self.writes.include(&routine.writes);
                return self.stale_stats.extend(&routine.stale_stats);
            }
            Action::Dispatch(dispatch, _) => {
                for routine in
                    dispatch.effects().map(|effect| self.catalog.effect(self.program, effect))
                {
                    self.writes.include(&routine.writes);
                    self.stale_stats.extend(&routine.stale_stats);
                }
                return;
            }
            Action::Command(Command::Advance, _) => return self.writes.is_unbounded = true,
            Action::Let(..)
            | Action::If { .. }
            | Action::Repeat { .. }
            | Action::Scope(_)
            | Action::Message(..)
            | Action::Command(..) => return,
        };
        self.note_change(change);
    }

    fn note_columns(&mut self, field: FieldId) {
        self.program
            .schema
            .columns_of(field)
            .for_each(|column| self.note_change(Change::Field(column)));
    }

    fn note_change(&mut self, change: Change) {
        let schema = &self.program.schema;
        match change {
            Change::Field(field) if !schema[field].is_watched => {
                self.writes.fields.extend([field]);
            }
            Change::Spawn(_) | Change::Destruction(_) => self.writes.spawns_or_destroys = true,
            Change::Field(_) | Change::Attachment(_) => self.writes.is_unbounded = true,
        }
        let stats = self.catalog.watched_stats.iter();
        self.stale_stats.extend(stats.filter_map(|stat| stat.staleness(schema, change)));
    }

    fn action(&mut self, stmt: &tree::Stmt, destroys: bool) -> Action {
        match &stmt.kind {
            StmtKind::Assign(tree::Assign { entity, field, key, op, value, cleanup, .. }) => {
                Action::Assign(Arc::new(Assign {
                    entity: operand(entity),
                    field: *field,
                    key: key.as_ref().map(operand),
                    op: *op,
                    value: operand(value),
                    constraint: NumericConstraint {
                        cleanup: *cleanup,
                        ..self.program.schema[*field].constraint
                    },
                }))
            }
            StmtKind::Let(local, value) => Action::Let(*local, operand(value)),
            StmtKind::If { arms, otherwise } => Action::If {
                arms: arms
                    .iter()
                    .map(|(condition, block)| (operand(condition), self.block(block, destroys)))
                    .collect(),
                otherwise: self.block(otherwise, destroys),
            },
            StmtKind::Repeat { count, counter, body } => Action::Repeat {
                count: operand(count),
                counter: *counter,
                body: self.block(body, false),
            },
            StmtKind::Scope(scope) => Action::Scope(Arc::new(self.scope(scope))),
            StmtKind::Call(effect, args) => Action::Call(
                effect.index,
                self.catalog.effect(self.program, effect).clone(),
                operands(args),
            ),
            StmtKind::Spawn(fields, local) => Action::Spawn(spawn(fields), *local),
            StmtKind::Destroy(entity) => {
                Action::Destroy(entity.ty.kind().unwrap_or(KindId::GLOBALS), operand(entity))
            }
            StmtKind::Command(command, args) => Action::Command(*command, operands(args)),
            StmtKind::Dispatch(dispatch, args) => {
                Action::Dispatch(dispatch.clone(), operands(args))
            }
            StmtKind::Log(text) => Action::Message(None, vec![operand(text)]),
            StmtKind::Emit(name, args) => Action::Message(Some(name.clone()), operands(args)),
        }
    }

    fn scope(&mut self, scope: &tree::Scope) -> Scope {
        let selection = &scope.selection;
        let subject = selection.ty.kind().map(|kind| (selection.element, kind));
        let is_ensure = matches!(selection.source, tree::Source::Ensure(_));
        let outer_layout =
            std::mem::replace(&mut self.layout, Layout { subject, first_own: selection.index });
        let outer_writes = std::mem::take(&mut self.writes);
        let outer_scopes = self.enclosing.len();
        self.enclosing.extend(subject);
        let body = self.block(&scope.body, self.catalog.reactions_destroy && is_ensure);
        self.layout = outer_layout;
        self.enclosing.truncate(outer_scopes);
        let mut writes = std::mem::replace(&mut self.writes, outer_writes);
        writes.spawns_or_destroys |= is_ensure;
        self.writes.include(&writes);

        let mut captures = body.uses.clone();
        selection.filter.iter().chain(&scope.order).for_each(|expr| expr.add_free(&mut captures));
        captures.retain(|&local, _| local < selection.index);
        let source = match &selection.source {
            tree::Source::Entities(entities) => Source::Entities(
                Candidates::new(entities),
                entities.probe.iter().flat_map(|probe| probe.values()).map(operand).collect(),
            ),
            tree::Source::Link(entity) => Source::Link(operand(entity)),
            tree::Source::List(list) => Source::List(operand(list)),
            tree::Source::Ensure(fields) => Source::Ensure(spawn(fields)),
        };
        Scope {
            element: selection.element,
            ty: selection.ty.clone(),
            index: selection.index,
            source,
            filter: selection.filter.as_ref().map(operand),
            order: scope.order.as_ref().map(operand),
            descending: scope.descending,
            limit: scope.limit.as_ref().map(operand),
            has_no_repeats: selection.source.has_no_repeats(),
            one_by_one: scope.one_by_one,
            rounds: self.rounds(scope, &body),
            captures,
            writes,
            body,
        }
    }

    fn rounds(&self, scope: &tree::Scope, body: &Block) -> Option<Rounds> {
        /// A plain turn is quick, so many must share the time that a frame takes to build.
        const OF_PLAIN: usize = 64;
        const OF_OTHER: usize = 16;
        let anchor = match &scope.selection.source {
            tree::Source::Entities(entities) => entities.among.anchor(),
            tree::Source::Link(_) | tree::Source::List(_) | tree::Source::Ensure(_) => None,
        };
        let owner = anchor.and_then(|it| it.local().zip(it.ty.kind())).or(self.layout.subject)?;
        scope.may_run_in_rounds(&self.program.schema, owner.0).then(|| {
            let fewest_turns = if body.plain_size().is_some() { OF_PLAIN } else { OF_OTHER };
            Rounds { owner, fewest_turns }
        })
    }
}
