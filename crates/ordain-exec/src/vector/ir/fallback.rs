//! Lowers the parts of an expression that have no kernel. Each part becomes one instruction, which
//! calls a bulk operator for all the lanes that reach it, or else the row evaluator for each lane.

use std::sync::Arc;

use ordain_check::tree::{Expr, ExprKind, Function, Local};

use super::graph::{Class, Level, Op, Pure, Val};
use super::lower::Lower;
use crate::frame::Frame;
use crate::interp::{AggregateCode, Code, Compiler, HeldLinesCode, NodeId};
use crate::vector::subprogram::Arms;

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
    Aggregate {
        code: Box<AggregateCode>,
        is_anchored_on_subject: bool,
        /// Whether the subject is among the inputs that its results are remembered by.
        is_keyed_by_subject: bool,
        /// The variables of the frame that are among those inputs.
        keyed_by: Vec<Local>,
    },
    HeldLines(HeldLinesCode),
    Call(Arc<Function>),
    Arms(Arms),
}

impl Fallback {
    /// Returns the bulk operator, or `None` if the row evaluator must run. `distinct` says that every
    /// row has a different subject.
    pub fn bulk(&self, distinct: bool) -> Option<&Bulk> {
        // What the memo holds for a `pick` is a list, from which each row draws.
        let is_draw =
            matches!(&self.bulk, Some(Bulk::Aggregate { code, .. }) if code.tree.draw.is_some());
        self.bulk.as_ref().filter(|_| !is_draw || self.skips_memo(distinct))
    }

    /// Returns whether no two rows can share a result of the expression as a whole.
    pub fn skips_memo(&self, distinct: bool) -> bool {
        !self.is_remembered
            || distinct
                && matches!(self.bulk, Some(Bulk::Aggregate { is_keyed_by_subject: true, .. }))
    }

    /// Like [`Self::skips_memo`], with all that is known of the rows of `frame`.
    pub fn skips_memo_in(&self, frame: &Frame) -> bool {
        self.skips_memo(frame.distinct)
            || matches!((&self.bulk, frame.unique_pair), (Some(Bulk::Aggregate { code, keyed_by, .. }), Some(pair))
                if code.tree.draw.is_none() && pair.iter().all(|local| keyed_by.contains(local)))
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
        let level = if may_repeat || expr.cost.is_plain { Level::Uniform } else { Level::Row };
        self.graph.add(Op::Fallback(Box::new(fallback)), &args, Class::of(&expr.ty), level)
    }

    /// Returns the variable of the frame that `local` is, or is a copy of.
    fn in_frame(&self, local: Local) -> Option<Local> {
        let Some(&value) = self.bound.get(&local) else { return Some(local) };
        match *self.graph.pure_op(value)? {
            Pure::Subject => self.layout.subject.map(|(subject, _)| subject),
            Pure::Own(local) | Pure::Outer(local) => Some(local),
            _ => None,
        }
    }

    /// Returns the bulk operator for `expr`, if it has one, and appends its arguments to `args`.
    fn bulk(&mut self, expr: &Expr, args: &mut Vec<Val>) -> Option<Bulk> {
        let is_subject = |local| self.in_frame(local).is_some_and(|it| self.layout.is_subject(it));
        match &expr.kind {
            // The row evaluator counts what a search reaches without making a list of it.
            ExprKind::Aggregate(tree) if AggregateCode::counted_search(tree).is_some() => None,
            ExprKind::Aggregate(tree) if expr.cost.in_lanes => {
                let inputs = tree.inputs.iter().flatten().filter_map(Expr::local);
                let keyed_by = Vec::from_iter(inputs.filter_map(|local| self.in_frame(local)));
                let is_keyed_by_subject = keyed_by.iter().any(|&it| self.layout.is_subject(it));
                if tree.draw.is_some() && tree.inputs.is_some() && !is_keyed_by_subject {
                    return None;
                }
                let code = AggregateCode::new(
                    Compiler::plain(self.library),
                    tree.clone(),
                    expr.ty.clone(),
                );
                let anchor = code.candidates.as_ref().and_then(|candidates| candidates.anchor);
                let is_anchored_on_subject = anchor.is_some_and(is_subject);
                args.extend(tree.draw_parts().map(|part| self.value(part)));
                Some(Bulk::Aggregate {
                    code: Box::new(code),
                    is_anchored_on_subject,
                    is_keyed_by_subject,
                    keyed_by,
                })
            }
            ExprKind::Call(function, own) if expr.cost.in_lanes => {
                args.extend(own.iter().map(|arg| self.value(arg)));
                Some(Bulk::Call(function.clone()))
            }
            ExprKind::Switch(switch) if expr.cost.in_lanes => {
                args.push(self.value(&switch.subject));
                Some(Bulk::Arms(Arms::new(switch)))
            }
            ExprKind::HeldLines(index, pair) => {
                args.extend(pair.iter().map(|part| self.value(part)));
                Some(Bulk::HeldLines(HeldLinesCode::new(index)))
            }
            _ => None,
        }
    }
}
