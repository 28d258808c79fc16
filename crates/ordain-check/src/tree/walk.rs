//! Walks over the typed tree.

use std::collections::{BTreeMap, BTreeSet};

use ordain_builtins::Fold;
use ordain_syntax::with_stack;

use crate::tree::{
    Aggregate, Command, Draw, Expr, ExprKind, Local, Selection, Source, Stmt, StmtKind,
};
use crate::{Schema, Type};

pub type Variables = BTreeMap<Local, Type>;

impl ExprKind {
    /// Visits a node's direct children, but not the bodies of the functions that it calls.
    pub fn each_child<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        use ExprKind::*;
        match self {
            Literal(_) | Local(_) | Tick | Seed => {}
            Field(inner, _) | Member(inner, _) | Id(inner) | Not(inner) | Reason(inner, _) => {
                visit(inner)
            }
            Arith(_, pair)
            | Compare(_, pair)
            | And(pair)
            | Or(pair)
            | HeldLines(_, pair)
            | Lottery(_, pair) => pair.iter().for_each(visit),
            If(parts) => parts.iter().for_each(visit),
            Let(bindings, body) => {
                bindings.iter().map(|(_, value)| value).chain([&**body]).for_each(visit)
            }
            Lookup { key: args, .. }
            | Builtin(_, args)
            | Call(_, args)
            | Extern(_, args)
            | Access(_, _, args)
            | Template(args) => {
                args.iter().for_each(visit);
            }
            Switch(switch) => std::iter::once(&switch.subject).chain(&switch.arms).for_each(visit),
            List(items) => items.exprs.iter().for_each(visit),
            Aggregate(aggregate) => aggregate.parts().for_each(visit),
        }
    }
}

impl Aggregate {
    pub fn new(fold: Fold, selection: Selection, terms: Vec<Expr>, default: Option<Expr>) -> Self {
        let aggregate = Self {
            fold,
            selection,
            terms,
            default,
            draw: None,
            free: Variables::new(),
            inputs: None,
            shared_text: None,
            counted_link: None,
            unrolled: None,
            kept: None,
        };
        let mut free = Variables::new();
        aggregate.parts().for_each(|part| part.add_free(&mut free));
        free.retain(|&local, _| !aggregate.selection.binds(local));
        Self { free, ..aggregate }
    }

    /// Turns this aggregate into a [`Fold::Draw`], which picks one of its elements at random.
    pub(crate) fn drawn(mut self, draw: Draw) -> Self {
        (self.fold, self.draw) = (Fold::Draw, Some(draw));
        let mut free = std::mem::take(&mut self.free);
        self.draw_parts().for_each(|part| part.add_free(&mut free));
        Self { free, ..self }
    }

    /// Returns the draw's random key and then its excluded entity, if the aggregate has them.
    pub fn draw_parts(&self) -> impl Iterator<Item = &Expr> {
        self.draw.iter().flat_map(|draw| std::iter::once(&draw.key).chain(&draw.except))
    }

    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        self.selection
            .source
            .exprs()
            .into_iter()
            .chain(self.per_element())
            .chain(&self.default)
            .chain(self.draw_parts())
    }

    pub fn reads_index(&self) -> bool {
        self.per_element().any(|part| part.free().contains_key(&self.selection.index))
    }

    /// Returns the expressions that are computed for each element: the filter, then the terms.
    pub fn per_element(&self) -> impl Iterator<Item = &Expr> {
        self.selection.filter.iter().chain(&self.terms)
    }
}

impl Source {
    /// Returns the source's expressions, which are computed once for each enclosing row.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Entities(entities) => entities
                .among
                .anchor()
                .into_iter()
                .chain(entities.probe.iter().flat_map(|probe| probe.values()))
                .collect(),
            Self::Link(value) | Self::List(value) => vec![value],
            Self::Ensure(spawn) => spawn.fields.iter().map(|(_, value)| value).collect(),
        }
    }
}

impl Selection {
    pub fn binds(&self, local: Local) -> bool {
        local == self.element || local == self.index
    }
}

impl Expr {
    /// Visits this node and every one below it.
    pub fn walk<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        visit(self);
        with_stack(|| self.kind.each_child(&mut |child| child.walk(visit)));
    }

    /// Returns the free variables: those that the expression reads but does not bind.
    pub fn free(&self) -> Variables {
        let mut free = Variables::new();
        self.add_free(&mut free);
        free
    }

    /// Adds the expression's free variables to `free`. Each local is bound only once, so removing a
    /// bound local from the shared set cannot drop a free use of it.
    pub fn add_free(&self, free: &mut Variables) {
        match &self.kind {
            ExprKind::Local(local) => drop(free.entry(*local).or_insert_with(|| self.ty.clone())),
            ExprKind::Aggregate(aggregate) => free.extend(aggregate.free.clone()),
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
            | ExprKind::Let(..)
            | ExprKind::Builtin(..)
            | ExprKind::Call(..)
            | ExprKind::Extern(..)
            | ExprKind::List(_)
            | ExprKind::Template(_)
            | ExprKind::HeldLines(..)
            | ExprKind::Lottery(..)
            | ExprKind::Access(..)
            | ExprKind::Reason(..)
            | ExprKind::Switch(_) => {
                with_stack(|| self.kind.each_child(&mut |child| child.add_free(free)))
            }
        }
        if let ExprKind::Let(bindings, _) = &self.kind {
            bindings.iter().for_each(|(local, _)| drop(free.remove(local)));
        }
    }

    /// Adds the locals that this node and those below it bind.
    pub(crate) fn add_bound(&self, bound: &mut BTreeSet<Local>) {
        self.walk(&mut |expr| match &expr.kind {
            ExprKind::Let(bindings, _) => bound.extend(bindings.iter().map(|(local, _)| local)),
            ExprKind::Aggregate(aggregate) => {
                bound.extend([aggregate.selection.element, aggregate.selection.index])
            }
            ExprKind::Literal(_)
            | ExprKind::Local(_)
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
        });
    }

    /// Returns one more than the highest local that the expression reads or binds.
    pub fn locals(&self) -> u32 {
        let mut locals: BTreeSet<_> = self.free().into_keys().collect();
        self.add_bound(&mut locals);
        locals.last().map_or(0, |local| local.0 + 1)
    }

    /// Whether `self` and `other` are the same variable or literal, followed by the same field
    /// reads.
    pub fn is_same_path(&self, other: &Expr) -> bool {
        match (&self.kind, &other.kind) {
            (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
            (ExprKind::Literal(a), ExprKind::Literal(b)) => self.ty == other.ty && a == b,
            (ExprKind::Field(a, field), ExprKind::Field(b, same)) => {
                field == same && a.is_same_path(b)
            }
            _ => false,
        }
    }
}

impl Stmt {
    /// Returns the statement's own expressions, without those in its nested blocks.
    pub fn exprs(&self) -> Vec<&Expr> {
        match &self.kind {
            StmtKind::Assign(assign) => {
                [&assign.entity, &assign.value].into_iter().chain(&assign.key).collect()
            }
            StmtKind::Let(_, value) | StmtKind::Destroy(value) | StmtKind::Log(value) => {
                vec![value]
            }
            StmtKind::Repeat { count, .. } => vec![count],
            StmtKind::If { arms, .. } => arms.iter().map(|(condition, _)| condition).collect(),
            StmtKind::Scope(scope) => {
                let clauses = [&scope.selection.filter, &scope.order, &scope.limit];
                scope
                    .selection
                    .source
                    .exprs()
                    .into_iter()
                    .chain(clauses.into_iter().flatten())
                    .collect()
            }
            StmtKind::Call(_, args)
            | StmtKind::Emit(_, args)
            | StmtKind::Command(_, args)
            | StmtKind::Dispatch(_, args) => args.iter().collect(),
            StmtKind::Spawn(spawn, _) => spawn.fields.iter().map(|(_, value)| value).collect(),
        }
    }

    pub fn blocks(&self) -> Vec<&[Stmt]> {
        match &self.kind {
            StmtKind::If { arms, otherwise } => {
                arms.iter().map(|(_, block)| &block[..]).chain([&otherwise[..]]).collect()
            }
            StmtKind::Repeat { body, .. } => vec![body],
            StmtKind::Scope(scope) => vec![&scope.body],
            StmtKind::Assign(_)
            | StmtKind::Let(..)
            | StmtKind::Call(..)
            | StmtKind::Spawn(..)
            | StmtKind::Destroy(_)
            | StmtKind::Log(_)
            | StmtKind::Emit(..)
            | StmtKind::Dispatch(..)
            | StmtKind::Command(..) => Vec::new(),
        }
    }

    /// Visits this statement and every one in its blocks.
    pub fn walk<'s>(&'s self, visit: &mut dyn FnMut(&'s Stmt)) {
        visit(self);
        with_stack(|| self.blocks().into_iter().flatten().for_each(|inner| inner.walk(visit)));
    }

    /// Visits every statement of a block and of the blocks in it, in the order of the text.
    pub(crate) fn walk_mut(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Stmt)) {
        for stmt in block {
            visit(stmt);
            with_stack(|| match &mut stmt.kind {
                StmtKind::If { arms, otherwise } => {
                    let blocks = arms.iter_mut().map(|(_, block)| block).chain([otherwise]);
                    blocks.for_each(|block| Self::walk_mut(block, visit));
                }
                StmtKind::Repeat { body, .. } => Self::walk_mut(body, visit),
                StmtKind::Scope(scope) => Self::walk_mut(&mut scope.body, visit),
                StmtKind::Assign(_)
                | StmtKind::Let(..)
                | StmtKind::Call(..)
                | StmtKind::Spawn(..)
                | StmtKind::Destroy(_)
                | StmtKind::Log(_)
                | StmtKind::Emit(..)
                | StmtKind::Dispatch(..)
                | StmtKind::Command(..) => {}
            });
        }
    }

    /// Whether running this statement may trigger a reaction.
    pub fn may_cause_reactions(&self, schema: &Schema) -> bool {
        let mut may = false;
        self.walk(&mut |stmt| {
            may |= match &stmt.kind {
                StmtKind::Assign(assign) => schema[assign.field].is_watched,
                StmtKind::Scope(scope) => matches!(scope.selection.source, Source::Ensure(_)),
                StmtKind::Spawn(..) | StmtKind::Call(..) | StmtKind::Dispatch(..) => true,
                // A modifier may change a bound, which clamps a field that a reaction may watch.
                StmtKind::Command(
                    Command::Attach { modifier, .. } | Command::Detach(modifier),
                    _,
                ) => schema[schema.modifiers[*modifier].flag].is_watched,
                StmtKind::Command(command, _) => {
                    command.fields().iter().any(|&field| schema[field].is_watched)
                }
                StmtKind::Let(..)
                | StmtKind::If { .. }
                | StmtKind::Repeat { .. }
                | StmtKind::Destroy(_)
                | StmtKind::Log(_)
                | StmtKind::Emit(..) => false,
            }
        });
        may
    }

    /// Whether running this statement may destroy an entity, not counting what reactions do.
    pub fn destroys(&self) -> bool {
        let mut destroys = false;
        self.walk(&mut |stmt| match &stmt.kind {
            StmtKind::Destroy(_) => destroys = true,
            StmtKind::Command(command, _) => destroys |= *command == Command::Advance,
            StmtKind::Call(effect, _) => destroys |= effect.destroys,
            StmtKind::Dispatch(dispatch, _) => {
                destroys |= dispatch.effects().any(|effect| effect.destroys)
            }
            StmtKind::Assign(_)
            | StmtKind::Let(..)
            | StmtKind::If { .. }
            | StmtKind::Repeat { .. }
            | StmtKind::Scope(_)
            | StmtKind::Spawn(..)
            | StmtKind::Log(_)
            | StmtKind::Emit(..) => {}
        });
        destroys
    }
}
