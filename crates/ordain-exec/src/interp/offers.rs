//! Enumerates the offers of an action: each combination of its parameters' values that passes some
//! tests.
//!
//! The parameters are nested loops. Each test runs in the outermost loop that has all that it reads,
//! but never before an earlier test, which may guard it.

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_check::tree::{Action, ActionPart, Local};
use ordain_syntax::with_stack;
use smallvec::SmallVec;

use super::code::Form;
use super::{Cx, Failed, overwrite};
use crate::logical::work;

/// The entity, and then a value for each parameter of an action.
pub type Arguments = SmallVec<[Datum; 4]>;

pub struct Enumeration<'a> {
    action: &'a Action,
    /// For each parameter, whether only a caller can give its value. What reads it is not computed.
    pub is_unknown: SmallVec<[bool; 8]>,
    args: Arguments,
    /// The first fault of each function that has faulted, and how often it has.
    pub faults: Vec<(&'a ActionPart, Cause, u64)>,
}

/// Is given each offer that passes.
pub type Visitor<'v, 'a> = dyn FnMut(&mut Cx, &mut Enumeration<'a>) -> Result<(), Limit> + 'v;

impl<'a> Enumeration<'a> {
    pub fn new(action: &'a Action, entity: u32) -> Self {
        let mut is_unknown = SmallVec::new();
        for param in &action.params {
            is_unknown.push(
                param
                    .range
                    .as_ref()
                    .is_none_or(|range| range.reads.iter().any(|&read| is_unknown[read])),
            );
        }
        let mut args = Arguments::new();
        args.push(Datum::Word(entity));
        action.params.iter().for_each(|_| args.push(Datum::Word(NONE)));
        Self { action, is_unknown, args, faults: Vec::new() }
    }

    /// Creates the enumeration of one offer, whose arguments are all known.
    pub fn of_arguments(action: &'a Action, args: &[Datum]) -> Self {
        Self {
            action,
            is_unknown: action.params.iter().map(|_| false).collect(),
            args: args.into(),
            faults: Vec::new(),
        }
    }

    pub fn args(&self) -> &Arguments {
        &self.args
    }

    pub fn can_compute(&self, part: &ActionPart) -> bool {
        part.reads.iter().all(|&param| !self.is_unknown[param])
    }

    pub fn run(
        &mut self,
        cx: &mut Cx,
        tests: &'a [ActionPart],
        visit: &mut Visitor<'_, 'a>,
    ) -> Result<(), Limit> {
        // The tests share one region of the stack, so that each argument is set only once.
        let locals = tests.iter().map(|test| test.function.header.locals).max().unwrap_or(0);
        let before = cx.enter(locals.max(self.args.len() as u32));
        cx.scratch.set_copy(Local(0), &self.args[0]);
        let outcome = match self.passes(cx, 0, tests) {
            Ok(Some(later)) => with_stack(|| self.loop_over(cx, 0, later, visit)),
            other => other.map(drop),
        };
        cx.scratch.leave(before);
        outcome
    }

    /// Runs the leading tests that read only the first `bound` parameters. Returns the other tests,
    /// or `None` if one fails.
    #[inline(always)]
    fn passes(
        &mut self,
        cx: &mut Cx,
        bound: usize,
        mut tests: &'a [ActionPart],
    ) -> Result<Option<&'a [ActionPart]>, Limit> {
        while let [test, later @ ..] = tests
            && test.reads.last().is_none_or(|&last| last < bound)
        {
            if self.can_compute(test) && self.run_part::<u32>(cx, test)? != Some(1) {
                return Ok(None);
            }
            tests = later;
        }
        Ok(Some(tests))
    }

    /// The parameters before the index `param` have their values, and have passed their tests.
    fn loop_over(
        &mut self,
        cx: &mut Cx,
        param: usize,
        tests: &'a [ActionPart],
        visit: &mut Visitor<'_, 'a>,
    ) -> Result<(), Limit> {
        let Some(declared) = self.action.params.get(param) else { return visit(cx, self) };
        let mut go_on = |this: &mut Self, cx: &mut Cx| match this.passes(cx, param + 1, tests)? {
            Some(later) => with_stack(|| this.loop_over(cx, param + 1, later, visit)),
            None => Ok(()),
        };
        let Some(range) = declared.range.as_ref().filter(|_| !self.is_unknown[param]) else {
            return go_on(self, cx);
        };
        let values = self.compute::<Datum>(cx, range, 0.0)?.unwrap_or_default();
        cx.scratch.meter.charge_each(values.list().len(), work::OFFER)?;
        for value in values.list().iter().filter(|value| !matches!(value, Datum::Word(NONE))) {
            overwrite(&mut self.args[param + 1], value.clone());
            cx.scratch.set_copy(Local(param as u32 + 1), value);
            go_on(self, cx)?;
        }
        Ok(())
    }

    /// Computes a part of the action for the current offer. Returns `None` after a fault, which is noted.
    #[inline]
    pub fn compute<T: Form>(
        &mut self,
        cx: &mut Cx,
        part: &'a ActionPart,
        key: f64,
    ) -> Result<Option<T>, Limit> {
        let header = &part.function.header;
        let before = cx.enter(header.locals);
        cx.scratch.set_copy(Local(0), &self.args[0]);
        for &param in &part.reads {
            cx.scratch.set_copy(Local(param as u32 + 1), &self.args[param + 1]);
        }
        if header.draws {
            cx.set(Local(header.params.len() as u32), Datum::Number(key));
        }
        let result = self.run_part(cx, part);
        cx.scratch.leave(before);
        result
    }

    /// Computes a part whose arguments are already on the stack.
    #[inline(always)]
    fn run_part<T: Form>(&mut self, cx: &mut Cx, part: &'a ActionPart) -> Result<Option<T>, Limit> {
        cx.scratch.meter.charge(work::of_line(&part.function))?;
        cx.scratch.memo.start(&part.function.body);
        let result = T::run(cx.library.function(&part.function), cx);
        result.map(Some).or_else(|failed| self.note_fault(cx, part, failed).map(|()| None))
    }

    #[cold]
    fn note_fault(&mut self, cx: &Cx, part: &'a ActionPart, failed: Failed) -> Result<(), Limit> {
        match (
            cx.cause(failed),
            self.faults.iter_mut().find(|(known, ..)| std::ptr::eq(*known, part)),
        ) {
            (Cause::Limit(limit), _) => return Err(limit),
            (_, Some((.., count))) => *count += 1,
            (cause, None) => self.faults.push((part, cause, 1)),
        }
        Ok(())
    }
}
