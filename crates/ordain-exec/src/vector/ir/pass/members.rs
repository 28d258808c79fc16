//! Lowers a scope over constant members to one pass over the enclosing rows. The body is added once
//! for each member, so keys become constants and their columns are accessed in place.

use std::collections::BTreeSet;
use std::sync::Arc;

use ordain_builtins::{Arith, Datum};
use ordain_check::Type;
use ordain_check::tree::Local;
use ordain_syntax::Span;

use super::{Lowered, PassBuilder, PassStmt, PassWork};
use crate::logical::{Action, Assign, Scope};
use crate::vector::ir::graph::{Class, Pure, Val, Write};

/// The most nodes of an unrolled scope. Planning is not charged as work, so it must stay short.
const MOST_NODES: usize = 10_000;

/// The statements by which all members add to one field of one entity.
pub(super) struct Totals {
    /// The scope's first variable. An entity that depends on no later one is the same for all members.
    first_own: Local,
    /// The variable that holds the member.
    pub element: Local,
    /// The index of the member that is being added.
    member: u32,
    /// Each statement, with the site of its first copy.
    statements: Vec<(Arc<Assign>, usize)>,
}

impl PassBuilder<'_> {
    /// The outputs are each member's `where`, if the scope has one. Returns `None` if one member touches
    /// a field that another writes, other than by adding to it, as that would change the meaning.
    pub fn unrolled(mut self, scope: &Scope, span: Span, members: &[Datum]) -> Option<Lowered> {
        let first_own = scope.index.min(scope.element);
        self.shared =
            Some(Totals { first_own, element: scope.element, member: 0, statements: Vec::new() });
        let (mut written, mut touched, mut outputs) =
            (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for (index, member) in members.iter().enumerate() {
            let (earlier, number) = (self.stmts.len(), Datum::Number(index as f64));
            for (local, ty, value) in
                [(scope.element, &scope.ty, member), (scope.index, &Type::Number, &number)]
            {
                let constant = self.lower.literal(value, Class::of(ty));
                self.lower.bound.insert(local, constant);
            }
            self.shared.as_mut()?.member = index as u32;
            self.member(scope, span, &mut outputs)?;
            if self.lower.graph.nodes.len() > MOST_NODES {
                return None;
            }
            // Faults are put in the order of the statements, so each member must have the same ones.
            let own = self.stmts[earlier..].iter().map(|stmt| stmt.span);
            if index > 0 && !own.eq(self.stmts[..earlier / index].iter().map(|stmt| stmt.span)) {
                return None;
            }
            let [read, stored, mut scattered] =
                [&mut self.read, &mut self.stored, &mut self.scattered].map(std::mem::take);
            let totals = &self.shared.as_ref()?.statements;
            if totals.iter().any(|(total, _)| stored.contains(&total.field)) {
                return None;
            }
            scattered.retain(|&field| totals.iter().all(|(total, _)| total.field != field));
            let writes = &stored | &scattered;
            if !writes.is_disjoint(&touched) || !read.is_disjoint(&written) {
                return None;
            }
            touched.extend(&read | &writes);
            written.extend(writes);
        }
        let totals = self.shared.take()?.statements;
        // Additions are stored member by member, so a keyed one to a total's field could be stored out of
        // the order of the statements.
        let upsets_order = |stmt: &PassStmt| {
            let PassWork::ScatterAdd(assign, _) = &stmt.work else { return false };
            totals.iter().any(|(total, _)| total.field == assign.field)
        };
        if self.stmts.iter().any(upsets_order) {
            return None;
        }
        for (assign, total) in totals {
            let target = self.value(&assign.entity).map(|it| self.lower.graph.in_rows(it))?;
            // The target is read again here, so it must not have changed.
            if !self.read.is_disjoint(&written) {
                return None;
            }
            self.lower
                .graph
                .write(Write::AddDeferred { total, members: members.len() as u32 }, vec![target]);
        }
        Some(Lowered { outputs, ..self.finish(&[], |_| false) })
    }

    fn member(&mut self, scope: &Scope, span: Span, outputs: &mut Vec<Val>) -> Option<()> {
        if let Some(condition) = &scope.filter {
            outputs.push(self.body_where(condition, span, &scope.body)?);
            return Some(());
        }
        // With a mask of its own, a faulting `let` stops the body for this member only.
        let mut mask = 0;
        if scope.body.stmts.iter().any(|stmt| matches!(stmt.action, Action::Let(..))) {
            (mask, self.masks) = (self.masks, self.masks + 1);
            self.lower.graph.write(Write::Fork { mask: 0, into: mask }, Vec::new());
        }
        let checked = self.checked.len();
        let is_added = scope.body.stmts.iter().all(|stmt| self.add(stmt, mask));
        self.checked.truncate(checked);
        is_added.then_some(())
    }

    /// Whether every member of the scope that is being unrolled adds to the same entity.
    pub(super) fn is_shared_total(&self, assign: &Assign) -> bool {
        let Some(totals) = self.shared.as_ref().filter(|_| self.callee.is_none()) else {
            return false;
        };
        matches!(assign.op, Some(Arith::Add | Arith::Sub))
            && assign.entity.free().keys().all(|&local| local < totals.first_own)
    }

    /// Adds one member's copy of a statement for which [`Self::is_shared_total`] holds.
    pub(super) fn defer(
        &mut self,
        assign: &Arc<Assign>,
        target: Val,
        span: Span,
        mask: usize,
    ) -> Option<()> {
        let mut value = self.value(&assign.value)?;
        let kind = self.lower.library.program.schema[assign.field].kind;
        if !self.lower.is_present(target) {
            // A row whose target is none faults here, and so sets no term aside.
            let id = self.lower.op(Pure::Id(kind), &[target], Class::Number);
            value = self.lower.tainted(value, &[id]);
        }
        let may_fault = self.lower.graph.may_fault(value) && !self.checked.contains(&value);
        let terms = self.lower.graph.in_rows(value);
        let &mut Totals { member, statements: ref mut totals, .. } = self.shared.as_mut()?;
        let known = totals.iter().find(|(total, _)| Arc::ptr_eq(total, assign));
        let total = known.map_or(self.stmts.len(), |&(_, site)| site);
        if known.is_none() {
            totals.push((assign.clone(), total));
        }
        let work = PassWork::Total(assign.clone(), assign.op?);
        self.emit(work, span, &[&assign.entity, &assign.value], vec![terms], |site| Write::Defer {
            mask,
            site,
            total,
            member,
            may_fault,
        });
        self.scattered.insert(assign.field);
        Some(())
    }
}
