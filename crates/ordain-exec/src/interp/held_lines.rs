//! Totals what modifiers do to a stat, by running only the lines of the modifiers that are held.

use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, Meter};
use ordain_check::tree::{Expr, LineIndex, Local};
use ordain_world::State;

use super::call::blame;
use super::code::code;
use super::compile::Compiler;
use super::operand::Operand;
use super::{Code, Cx, Failed, NodeId};
use crate::logical::work;

pub struct HeldLinesCode {
    pub index: Arc<LineIndex>,
    is_traced: bool,
}

pub fn compile(with: Compiler, node: NodeId, index: &Arc<LineIndex>, pair: &[Expr; 2]) -> Code {
    let lines = HeldLinesCode { is_traced: with.traced.is_some(), ..HeldLinesCode::new(index) };
    let [holder, entity] = pair.each_ref().map(|part| Operand::<u32>::new(with, part));
    code(move |cx| {
        let (holder, entity) = (holder.get(cx)?, entity.get(cx)?);
        cx.inside(&[node], |cx| lines.total(cx, holder, entity))
    })
}

impl HeldLinesCode {
    pub fn new(index: &Arc<LineIndex>) -> Self {
        Self { index: index.clone(), is_traced: false }
    }

    /// Calls `visit` with the index of each line of the modifiers that `holder` has, and charges
    /// for those lines.
    #[inline]
    pub fn find(
        &self,
        state: &State,
        holder: u32,
        meter: &mut Meter,
        mut visit: impl FnMut(usize),
    ) -> Result<(), Limit> {
        let held = state.held_modifiers(state.schema()[self.index.held].kind, holder);
        let mut steps = held.len() as u64 * work::HELD_MODIFIER;
        for line in held.iter().flat_map(|modifier| self.index.lines_of(modifier.word())) {
            steps += work::of_line(&self.index.lines[line]);
            visit(line);
        }
        meter.charge(steps)
    }

    /// Returns the amount that one line of a modifier contributes to the stat of `entity`.
    fn line(&self, cx: &mut Cx, line: usize, entity: u32) -> Result<f64, Failed> {
        let function = &self.index.lines[line];
        let code = if self.is_traced {
            cx.library.traced(function)
        } else {
            cx.library.function(function)
        };
        let before = cx.enter(function.header.locals);
        cx.set(Local(0), Datum::Word(entity));
        let amount = cx.inside(&[NodeId::of(&function.body)], |cx| code.number(cx));
        cx.scratch.leave(before);
        amount.map_err(|failed| blame(cx, failed, Some(function.index as u32)))
    }

    fn total(&self, cx: &mut Cx, holder: u32, entity: u32) -> Result<f64, Failed> {
        if !cx.state.is_alive(cx.state.schema()[self.index.held].kind, holder) {
            return Err(cx.fail(Cause::ReadThroughNone));
        }
        let mut lines = smallvec::SmallVec::<[_; 16]>::new();
        let found = self.find(cx.state, holder, &mut cx.scratch.meter, |line| lines.push(line));
        cx.check(found)?;
        let mut total = Ok(self.index.neutral());
        for line in lines {
            total = match total {
                Ok(total) => {
                    self.line(cx, line, entity).map(|amount| self.index.op.apply(total, amount))
                }
                Err(failed) if self.is_traced => Err(failed),
                Err(failed) => Err(cx.despite(failed, |cx| self.line(cx, line, entity))),
            };
        }
        total.and_then(
            |total| if total.is_finite() { Ok(total) } else { Err(cx.fail(Cause::NotFinite)) },
        )
    }
}
