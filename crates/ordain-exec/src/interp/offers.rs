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
        self.loop_over(cx, 0, tests, visit)
    }

    /// The parameters before the index `param` have their values.
    fn loop_over(
        &mut self,
        cx: &mut Cx,
        param: usize,
        mut tests: &'a [ActionPart],
        visit: &mut Visitor<'_, 'a>,
    ) -> Result<(), Limit> {
        while let [test, later @ ..] = tests
            && test.reads.last().is_none_or(|&last| last < param)
        {
            if self.can_compute(test) && self.compute::<u32>(cx, test, 0.0)? != Some(1) {
                return Ok(());
            }
            tests = later;
        }
        let Some(declared) = self.action.params.get(param) else { return visit(cx, self) };
        let Some(range) = declared.range.as_ref().filter(|_| !self.is_unknown[param]) else {
            return with_stack(|| self.loop_over(cx, param + 1, tests, visit));
        };
        let values = self.compute::<Datum>(cx, range, 0.0)?.unwrap_or_default();
        cx.scratch.meter.charge_each(values.list().len(), work::OFFER)?;
        with_stack(|| {
            values.list().iter().filter(|value| !matches!(value, Datum::Word(NONE))).try_for_each(
                |value| {
                    overwrite(&mut self.args[param + 1], value.clone());
                    self.loop_over(cx, param + 1, tests, visit)
                },
            )
        })
    }

    /// Computes a part of the action for the current offer. Returns `None` after a fault, which is noted.
    #[inline]
    pub fn compute<T: Form>(
        &mut self,
        cx: &mut Cx,
        part: &'a ActionPart,
        key: f64,
    ) -> Result<Option<T>, Limit> {
        let (header, body) = (&part.function.header, &part.function.body);
        cx.scratch.meter.charge(work::of_line(&part.function))?;
        cx.scratch.memo.start(body);
        let before = cx.enter(header.locals);
        cx.scratch.set_copy(Local(0), &self.args[0]);
        for &param in &part.reads {
            cx.scratch.set_copy(Local(param as u32 + 1), &self.args[param + 1]);
        }
        if header.draws {
            cx.set(Local(header.params.len() as u32), Datum::Number(key));
        }
        let result = T::run(cx.library.function(&part.function), cx);
        cx.scratch.leave(before);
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
