//! The parts of an expression that have no kernel. Each is one instruction, which calls an operator
//! for all the lanes that reach it, or else the row evaluator for each.

use ordain_check::tree::{Expr, ExprKind, Local};

use super::graph::{Class, Level, Op, Pure, Val};
use super::lower::Lower;
use crate::interp::{AggregateCode, Code, Compiler, HeldLinesCode, NodeId};

/// Its arguments are a guard, the values of its scalar variables, and any that its operator takes.
pub struct Fallback {
    pub code: Code,
    /// First the scalars, and then the lists and texts, which are variables of the frame itself.
    pub variables: Vec<Local>,
    pub scalars: usize,
    pub locals: u32,
    /// The inlined calls that lead to it, and the node itself.
    pub calls: Vec<NodeId>,
    pub node: NodeId,
    /// Whether a row may take the result of the row before, if it has the same variables.
    pub may_repeat: bool,
    /// Whether it is an aggregate whose results are remembered, and whether it has one inside.
    pub is_remembered: bool,
    pub holds_remembered: bool,
    bulk: Option<Bulk>,
}

/// What an operator computes for all lanes together.
pub enum Bulk {
    /// One that depends on the subject or that draws, so that no two rows need share its result.
    Aggregate {
        code: Box<AggregateCode>,
        is_anchored_on_subject: bool,
    },
    HeldLines(HeldLinesCode),
}

impl Fallback {
    /// `distinct` says that no entity is the subject of two rows.
    pub fn bulk(&self, distinct: bool) -> Option<&Bulk> {
        self.bulk.as_ref().filter(|_| distinct || !self.is_remembered)
    }
}

impl Lower<'_> {
    /// 1 in the lanes that reach this point.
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
        // Looking up a text is charged by its length, so it cannot be left out for any row.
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
        // What is charged each time that it runs must run for each row, or the charge would depend
        // on how rows fall into batches.
        let level = if may_repeat { Level::Uniform } else { Level::Row };
        self.graph.add(Op::Fallback(Box::new(fallback)), &args, Class::of(&expr.ty), level)
    }

    /// Adds the arguments that the operator takes, if there is one.
    fn bulk(&mut self, expr: &Expr, args: &mut Vec<Val>) -> Option<Bulk> {
        let is_subject = |local| {
            self.bound
                .get(&local)
                .map_or(self.layout.is_subject(local), |&value| self.is_subject(value))
        };
        match &expr.kind {
            ExprKind::Aggregate(tree) if expr.cost.in_lanes => {
                // With the subject among its inputs, no two rows of a distinct frame could share a result.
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
