//! Lowers the parts of an expression that have no kernel. Each part becomes one instruction, which
//! calls a bulk operator for all the lanes that reach it, or else the row evaluator for each lane.

use ordain_check::tree::{Expr, ExprKind, Local};

use super::graph::{Class, Level, Op, Pure, Val};
use super::lower::Lower;
use crate::interp::{AggregateCode, Code, Compiler, HeldLinesCode, NodeId};

/// An instruction for a subexpression that has no kernel. Its arguments are a guard, the values of
/// its scalar variables, and then any arguments of its bulk operator.
pub struct Fallback {
    pub code: Code,
    /// The free variables: first the scalars, then the lists and texts, which are read from the
    /// frame.
    pub variables: Vec<Local>,
    pub scalars: usize,
    pub locals: u32,
    /// The inlined calls that lead to `node`, outermost first.
    pub calls: Vec<NodeId>,
    pub node: NodeId,
    /// Whether a row may reuse the previous row's result when their variables are equal.
    pub may_repeat: bool,
    /// `is_remembered` says that the expression is a memoised aggregate, and `holds_remembered`
    /// that it contains one.
    pub is_remembered: bool,
    pub holds_remembered: bool,
    bulk: Option<Bulk>,
}

/// An operator that computes a fallback's result for all lanes in one call.
pub enum Bulk {
    /// An aggregate that depends on the subject or makes a random draw, so rows need not share a
    /// memoised result.
    Aggregate {
        code: Box<AggregateCode>,
        is_anchored_on_subject: bool,
    },
    HeldLines(HeldLinesCode),
}

impl Fallback {
    /// Returns the bulk operator, or `None` if the row evaluator must run. A memoised aggregate
    /// runs in bulk only if `distinct`, which says that every row has a different subject.
    pub fn bulk(&self, distinct: bool) -> Option<&Bulk> {
        self.bulk.as_ref().filter(|_| distinct || !self.is_remembered)
    }
}

impl Lower<'_> {
    /// Returns a value that is 1 in the lanes where all the enclosing conditions lead to this
    /// point.
    fn guard(&mut self) -> Val {
        let (no, yes) = (self.graph.word(0), self.graph.word(1));
        self.guards.clone().into_iter().fold(yes, |so_far, (condition, wanted)| {
            self.op(
                Pure::Logic,
                &if wanted { [condition, so_far, no] } else { [condition, no, so_far] },
                Class::Word,
            )
        })
    }

    pub fn fallback(&mut self, expr: &Expr) -> Val {
        let free = expr.free();
        let mut args = vec![self.guard()];
        let (scalars, others): (Vec<_>, Vec<_>) = free.iter().partition(|(_, ty)| ty.is_scalar());
        args.extend(scalars.iter().map(|(local, ty)| self.variable(**local, Class::of(ty))));
        let aggregate =
            if let ExprKind::Aggregate(aggregate) = &expr.kind { Some(aggregate) } else { None };
        let inputs = aggregate.and_then(|aggregate| aggregate.inputs.as_ref());
        let is_remembered = inputs.is_some();
        // A memo look-up by a text is charged by the text's length, so no row may skip that
        // look-up.
        let may_repeat = others.is_empty()
            && inputs.is_some_and(|inputs| inputs.iter().all(|input| input.ty.is_scalar()))
            && aggregate.is_some_and(|aggregate| aggregate.draw.is_none());
        let fallback = Fallback {
            code: Code::new(self.library, expr),
            variables: scalars.iter().chain(&others).map(|(local, _)| **local).collect(),
            scalars: scalars.len(),
            locals: self.locals,
            calls: self.calls.clone(),
            node: NodeId::of(expr),
            may_repeat,
            is_remembered,
            holds_remembered: expr.cost.remembered > u32::from(is_remembered),
            bulk: self.bulk(expr, &mut args),
        };
        // A fallback that is charged on every run must run for each row. Otherwise the charge would
        // depend on how the rows are split into batches.
        let level = if may_repeat { Level::Uniform } else { Level::Row };
        self.graph.add(Op::Fallback(Box::new(fallback)), &args, Class::of(&expr.ty), level)
    }

    /// Returns the bulk operator for `expr`, if it has one, and appends its arguments to `args`.
    fn bulk(&mut self, expr: &Expr, args: &mut Vec<Val>) -> Option<Bulk> {
        let is_subject = |local| {
            self.bound
                .get(&local)
                .map_or(self.layout.is_subject(local), |&value| self.is_subject(value))
        };
        match &expr.kind {
            ExprKind::Aggregate(tree) if expr.cost.in_lanes => {
                // A memoised aggregate runs in bulk only if the subject is among its inputs,
                // because then no two rows of a distinct frame could share a result.
                let inputs = tree.inputs.as_ref();
                if inputs
                    .is_some_and(|inputs| !inputs.iter().filter_map(Expr::local).any(is_subject))
                {
                    return None;
                }
                let code = AggregateCode::new(
                    Compiler::plain(self.library),
                    tree.clone(),
                    expr.ty.clone(),
                );
                let is_anchored_on_subject =
                    code.candidates.as_ref()?.anchor.is_some_and(is_subject);
                args.extend(tree.draw_parts().map(|part| self.value(part)));
                Some(Bulk::Aggregate { code: Box::new(code), is_anchored_on_subject })
            }
            ExprKind::HeldLines(index, pair) => {
                args.extend(pair.iter().map(|part| self.value(part)));
                Some(Bulk::HeldLines(HeldLinesCode::new(index)))
            }
            _ => None,
        }
    }
}
