//! The ways in which a search finds the successors of an entity.

use ordain_builtins::Datum;
use ordain_builtins::Fold;
use ordain_check::FieldId;
use ordain_check::tree::{Among, Entities, Expr, ExprKind, Local, Source};
use ordain_world::WordLists;

use super::{Buffers, steps_of};
use crate::interp::compile::Compiler;
use crate::interp::operand::{Operand, bare};
use crate::interp::{Code, Cx, Failed, Scalar};
use crate::logical::{bits, work};

pub enum Successors {
    /// A set or list field of the current entity, read in place, with an optional filter.
    Field(FieldId, Option<Test>),
    Computed(Computed),
}

/// A fixed-cost `where` on successors. It is tested only for entities that are not yet reached.
pub struct Test {
    pub element: Local,
    pub condition: Operand<u32>,
    pub steps: u64,
}

/// A formula that returns an entity or a list of them.
pub struct Computed {
    element: Local,
    code: Code,
    steps: u64,
}

/// Successors that are stored in a field. The searches are compiled for each type of `admits`, so
/// that the commonest tests are inlined.
pub struct Stored<'a, F> {
    pub lists: &'a WordLists,
    /// Is given an entity and a successor of it.
    pub admits: F,
    pub steps_per_test: u64,
}

pub trait Graph {
    /// Calls `visit` for each unreached successor of `slot`. Stops and returns true if `visit` does.
    fn expand(
        &self,
        cx: &mut Cx,
        buffers: &mut Buffers,
        slot: u32,
        visit: impl FnMut(&mut Cx, &mut Buffers, u32) -> Result<bool, Failed>,
    ) -> Result<bool, Failed>;
}

impl Successors {
    /// `element` is the variable for the entity that has been reached.
    pub fn new(with: Compiler, element: Local, next: &Expr) -> Self {
        let is_element = |entity: &Expr| entity.local() == Some(element);
        match &bare(next).kind {
            ExprKind::Field(entity, field) if is_element(entity) && next.ty.element().is_some() => {
                Self::Field(*field, None)
            }
            ExprKind::Aggregate(set)
                if let Source::Entities(Entities {
                    among: Among::Members(entity, field), ..
                }) = &set.selection.source
                    && let (Fold::Filter, Some(filter), []) =
                        (set.fold, &set.selection.filter, &set.terms[..])
                    && is_element(entity)
                    && filter.cost.is_plain =>
            {
                let test = Test {
                    element: set.selection.element,
                    condition: Operand::new(with, filter),
                    steps: steps_of(filter),
                };
                Self::Field(*field, Some(test))
            }
            _ => {
                Self::Computed(Computed { element, code: with.code(next), steps: next.row_steps() })
            }
        }
    }
}

impl<F: Fn(&mut Cx, u32, u32) -> Result<bool, Failed>> Graph for Stored<'_, F> {
    #[inline(always)]
    fn expand(
        &self,
        cx: &mut Cx,
        buffers: &mut Buffers,
        slot: u32,
        mut visit: impl FnMut(&mut Cx, &mut Buffers, u32) -> Result<bool, Failed>,
    ) -> Result<bool, Failed> {
        let successors = self.lists.list(slot);
        let (mut steps, mut is_done) = (work::VISIT + work::EDGE * successors.len() as u64, false);
        'all: for successors in successors.chunks(u32::BITS as usize) {
            // Which successors are new is hard to predict, so they are found without branches.
            let mut new = bits(successors, |successor| buffers.is_new(successor));
            while new != 0 {
                let successor = successors[new.trailing_zeros() as usize];
                new &= new - 1;
                // A list may have an entity twice.
                if buffers.is_new(successor) {
                    steps += self.steps_per_test;
                    if (self.admits)(cx, slot, successor)? && visit(cx, buffers, successor)? {
                        is_done = true;
                        break 'all;
                    }
                }
            }
        }
        let charged = cx.scratch.meter.charge(steps);
        cx.check(charged).map(|()| is_done)
    }
}

impl Graph for Computed {
    fn expand(
        &self,
        cx: &mut Cx,
        buffers: &mut Buffers,
        slot: u32,
        mut visit: impl FnMut(&mut Cx, &mut Buffers, u32) -> Result<bool, Failed>,
    ) -> Result<bool, Failed> {
        cx.scratch.set_scalar(self.element, Scalar::Word(slot));
        let next = self.code.datum(cx)?;
        let successors = next.elements();
        let charged = cx
            .scratch
            .meter
            .charge(work::VISIT + self.steps + work::EDGE * successors.len() as u64);
        cx.check(charged)?;
        for successor in successors.iter().map(Datum::word) {
            if buffers.is_new(successor) && visit(cx, buffers, successor)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
