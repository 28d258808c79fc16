//! Which `one by one` scopes can run in rounds: the first turn of every enclosing entity at once, then the
//! second, and so on.
//!
//! That gives the same result if no entity's turns can see what another's write. It is no more work unless
//! the turns share the result of an aggregate, which each round would compute again.

use std::collections::BTreeSet;

use ordain_syntax::with_stack;

use crate::Schema;
use crate::tree::{Command, Expr, ExprKind, Footprint, Local, Scope, Source, Stmt, StmtKind};

/// A body with more nodes than this, once all calls are written out, is not looked into.
const MOST_NODES: u32 = 100_000;

/// The variables that have another value in each turn.
type Varying = BTreeSet<Local>;

impl Scope {
    /// Whether the turns may run in rounds, provided that each enclosing row has another entity in `owner`.
    pub fn may_run_in_rounds(&self, schema: &Schema, owner: Local) -> bool {
        let (varying, mut left) = ([self.selection.element].into(), MOST_NODES);
        self.one_by_one
            && suits_rounds(&self.body, Some(&varying), &mut left)
            && Footprint::of_body(schema, self, owner).is_isolated()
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
            StmtKind::Assign(_)
            | StmtKind::Let(..)
            | StmtKind::If { .. }
            | StmtKind::Repeat { .. }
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
    let varies = |input: &Expr| input.local().is_some_and(|local| varying.contains(&local));
    let mut shared = match &expr.kind {
        _ if *left == 0 => true,
        ExprKind::Aggregate(it) => it.inputs.as_ref().is_some_and(|all| !all.iter().any(varies)),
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
    let is_varying = |arg: &Expr| arg.local().is_some_and(|local| varying.contains(&local));
    (0..).map(Local).zip(args).filter(|(_, arg)| is_varying(arg)).map(|(param, _)| param).collect()
}
