//! Which `one by one` scopes can run in rounds: the first turn of every enclosing entity at once, then the
//! second, and so on.
//!
//! That gives the same result if no entity's turns can see what another's write. It is no more work unless
//! the turns share the result of an aggregate, which each round would compute again.

use std::collections::BTreeSet;

use ordain_syntax::with_stack;

use crate::Schema;
use crate::tree::{
    Among, Command, Expr, ExprKind, Footprint, Local, Scope, Source, Stmt, StmtKind,
};

/// A body with more nodes than this, once all calls are written out, is not looked into.
const MOST_NODES: u32 = 100_000;

/// Two sets of variables that identify a turn: those that hold its element, and those that hold its owner.
/// An aggregate with an input from each set has different inputs in every turn.
type Varying = [BTreeSet<Local>; 2];

impl Scope {
    /// Whether the turns may run in rounds, provided that no two enclosing rows have the same `owner`.
    pub fn may_run_in_rounds(&self, schema: &Schema, owner: Local) -> bool {
        if !self.one_by_one {
            return false;
        }
        let (element, mut left) = (self.selection.element, MOST_NODES);
        let source = &self.selection.source;
        let has_one_owner = matches!(source, Source::Entities(entities) if match &entities.among {
            Among::Descendants(top, _) => top.ty.kind().is_some_and(|top| !schema.is_tree(top)),
            among => matches!(among, Among::Linked(..)),
        });
        let mut varying = Varying::default();
        if source.has_no_repeats() {
            varying = [[element].into(), [if has_one_owner { element } else { owner }].into()];
        }
        suits_rounds(&self.body, Some(&varying), &mut left)
            && Footprint::of_body(schema, self, owner).is_isolated()
    }
}

impl Source {
    /// Whether no element occurs twice for one enclosing row.
    pub fn has_no_repeats(&self) -> bool {
        let Self::List(list) = self else { return true };
        list.constant().is_some_and(|list| list.list().is_sorted_by(|a, b| a < b))
    }
}

/// Whether a block has at most `left` nodes, makes nothing that has an id or an order, and shares no
/// aggregate between turns. `varying` is `None` in a scope over a set, where none is shared anyway.
fn suits_rounds(block: &[Stmt], varying: Option<&Varying>, left: &mut u32) -> bool {
    block.iter().all(|stmt| {
        let is_over_set = matches!(&stmt.kind, StmtKind::Scope(scope) if !matches!(scope.selection.source, Source::Link(_)));
        let varying = varying.filter(|_| !is_over_set);
        let exprs = stmt.exprs();
        let nodes = exprs.iter().fold(1, |nodes, it| it.cost.unfolded.saturating_add(nodes));
        *left = left.saturating_sub(nodes);
        if *left == 0
            || varying.is_some_and(|it| exprs.iter().any(|expr| is_shared(expr, it, left)))
        {
            return false;
        }
        with_stack(|| match &stmt.kind {
            StmtKind::Call(effect, args) => {
                suits_rounds(&effect.body, varying.map(|it| passed_on(args, it)).as_ref(), left)
            }
            // The iterations of a `repeat` would share any aggregate in it.
            StmtKind::Repeat { body, .. } => {
                suits_rounds(body, varying.and(Some(&Varying::default())), left)
            }
            StmtKind::Assign(_)
            | StmtKind::Let(..)
            | StmtKind::If { .. }
            | StmtKind::Scope(_)
            | StmtKind::Command(
                Command::Insert(_) | Command::Remove(_) | Command::Transfer(_),
                _,
            ) => stmt.blocks().into_iter().all(|inner| suits_rounds(inner, varying, left)),
            StmtKind::Spawn(..)
            | StmtKind::Destroy(_)
            | StmtKind::Log(_)
            | StmtKind::Emit(..)
            | StmtKind::Dispatch(..)
            | StmtKind::Command(..) => false,
        })
    })
}

/// Whether `expr` may have an aggregate whose result several turns share.
fn is_shared(expr: &Expr, varying: &Varying, left: &mut u32) -> bool {
    if expr.cost.remembered == 0 {
        return false;
    }
    *left = left.saturating_sub(1);
    let are_unique =
        |inputs: &[Expr]| varying.iter().all(|set| inputs.iter().any(|it| is_among(it, set)));
    let mut shared = match &expr.kind {
        _ if *left == 0 => true,
        ExprKind::Aggregate(it) => it.inputs.as_ref().is_some_and(|inputs| !are_unique(inputs)),
        ExprKind::Call(function, args) => {
            with_stack(|| is_shared(&function.body, &passed_on(args, varying), left))
        }
        kind => matches!(kind, ExprKind::HeldLines(..)),
    };
    expr.kind
        .each_child(&mut |part| shared = shared || with_stack(|| is_shared(part, varying, left)));
    shared
}

/// Returns the parameters that a call gives one of `varying`.
fn passed_on(args: &[Expr], varying: &Varying) -> Varying {
    varying.each_ref().map(|set| {
        let params = (0..).map(Local).zip(args);
        params.filter(|(_, arg)| is_among(arg, set)).map(|(param, _)| param).collect()
    })
}

fn is_among(expr: &Expr, variables: &BTreeSet<Local>) -> bool {
    expr.local().is_some_and(|local| variables.contains(&local))
}
