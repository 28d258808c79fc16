//! Enumerates the offers of an action: each combination of its parameters' values that passes some
//! tests.
//!
//! The parameters are nested loops. Each test runs in the outermost loop that has all that it reads,
//! but never before an earlier test, which may guard it.

mod batched;
mod repeats;
mod word_range;

use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Limit, NONE};
use ordain_check::tree::{Action, ActionPart, Local};
use ordain_syntax::with_stack;
use ordain_world::SlotList;
use smallvec::SmallVec;

use self::repeats::{Repeat, Repeats};
use self::word_range::WordRange;
use super::aggregate::Element;
use super::code::Form;
use super::compile::Compiler;
use super::{Code, Cx, Failed, Library, Scalar};
use crate::frame::Vector;
use crate::logical::work;

/// The entity, and then a value for each parameter of an action.
pub type Arguments = SmallVec<[Datum; 4]>;

/// Which offers an enumeration visits.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// Those that pass the `where`.
    Offered,
    /// Those that meet the requirements too.
    Open,
}

/// The loops of an action, with their tests.
pub struct ActionCode {
    /// For each parameter, whether only a caller can give its value. What reads it is not computed.
    pub is_unknown: Vec<bool>,
    /// The most variables that a part of the action has. All parts share one region of the stack,
    /// so that each argument is set only once.
    locals: u32,
    word_ranges: Vec<Option<WordRange>>,
    /// For each [`Wanted`], the tests that run outside all loops, and then those of each loop.
    tests: [Vec<Vec<Test>>; 2],
    weight_repeat: Option<Repeat>,
}

struct Test {
    code: Arc<Code>,
    steps: u64,
    /// The number of cached aggregates in the test.
    remembered: usize,
    /// The index of the test among the action's parts for one [`Wanted`].
    part: usize,
    is_plain: bool,
    repeat: Option<Repeat>,
}

/// The offers of one action. The arguments of the current offer are the first variables on the stack.
pub struct Enumeration<'a> {
    pub action: &'a Action,
    pub code: &'a ActionCode,
    /// The first fault of each function that has faulted, and how often it has.
    pub faults: Vec<(&'a ActionPart, Cause, u64)>,
    /// The weight of the current offer, if a batch has computed it.
    known_weight: Option<f64>,
    repeats: Repeats,
}

/// Is given each offer that passes.
pub type Visitor<'v, 'a> = dyn FnMut(&mut Cx, &mut Enumeration<'a>) -> Result<(), Limit> + 'v;

impl Wanted {
    fn tests(self, action: &Action) -> &[ActionPart] {
        match self {
            Self::Offered => &action.conditions,
            Self::Open => &action.open_if,
        }
    }
}

impl ActionCode {
    pub(super) fn new(library: &Library, action: &Action) -> Self {
        let mut is_unknown = Vec::<bool>::new();
        let is_known = |part: &ActionPart, is_unknown: &[bool]| {
            part.reads.iter().all(|&param| !is_unknown[param])
        };
        for param in &action.params {
            is_unknown.push(!param.range.as_ref().is_some_and(|it| is_known(it, &is_unknown)));
        }
        let tests = [Wanted::Offered, Wanted::Open].map(|wanted| {
            let mut loops: Vec<_> = (0..=action.params.len()).map(|_| Vec::new()).collect();
            let mut depth = 0;
            for (part, test) in wanted.tests(action).iter().enumerate() {
                depth = test.reads.last().map_or(depth, |last| depth.max(last + 1));
                if is_known(test, &is_unknown) {
                    let code = library.function(&test.function).clone();
                    let (steps, cost) = (work::of_line(&test.function), test.function.body.cost);
                    loops[depth].push(Test {
                        code,
                        steps,
                        remembered: cost.remembered as usize,
                        is_plain: cost.is_plain,
                        part,
                        repeat: Repeat::of(library, action, test, depth),
                    });
                }
            }
            loops
        });
        let locals = action.parts().map(|part| part.function.header.locals);
        let locals = locals.fold(action.params.len() as u32 + 2, u32::max);
        let word_ranges = action.params.iter().map(|param| {
            WordRange::of(Compiler::plain(library), &param.range.as_ref()?.function.body)
        });
        let weight_repeat = action
            .weight
            .as_ref()
            .and_then(|it| Repeat::of(library, action, it, action.params.len()));
        Self { is_unknown, locals, word_ranges: word_ranges.collect(), tests, weight_repeat }
    }

    /// Returns the tests of an open offer that run once this many parameters have their values.
    pub fn tests<'a>(
        &self,
        action: &'a Action,
        bound: usize,
    ) -> impl Iterator<Item = &'a ActionPart> {
        self.tests[Wanted::Open as usize][bound].iter().map(|test| &action.open_if[test.part])
    }
}

impl<'a> Enumeration<'a> {
    #[inline]
    pub fn new(library: &'a Library, action: &'a Action) -> Self {
        Self {
            action,
            code: library.action(action),
            faults: Vec::new(),
            known_weight: None,
            repeats: Repeats::default(),
        }
    }

    /// Returns the entity and the arguments of the current offer.
    pub fn args<'c>(&self, cx: &'c Cx) -> &'c [Datum] {
        &cx.scratch.stack[cx.scratch.region.base()..][..=self.action.params.len()]
    }

    /// Makes the offer with these arguments the current one while `body` runs.
    #[inline]
    pub fn with_arguments<T>(
        &mut self,
        cx: &mut Cx,
        args: &[Datum],
        body: impl FnOnce(&mut Cx, &mut Self) -> T,
    ) -> T {
        let before = cx.enter(self.code.locals);
        (0..).map(Local).zip(args).for_each(|(local, arg)| cx.scratch.set_copy(local, arg));
        let outcome = body(cx, self);
        cx.scratch.leave(before);
        outcome
    }

    /// Visits the offers of the entity in `slot`.
    #[inline]
    pub fn run(
        &mut self,
        cx: &mut Cx,
        slot: u32,
        wanted: Wanted,
        visit: &mut Visitor<'_, 'a>,
    ) -> Result<(), Limit> {
        let before = cx.enter(self.code.locals);
        cx.scratch.set_scalar(Local(0), Scalar::Word(slot));
        self.repeats.clear();
        let outcome = self.go_on(cx, (0, 0), wanted, visit);
        cx.scratch.leave(before);
        outcome
    }

    /// Runs the tests that read the first `bound` parameters, but for the first `passed` of them, and then
    /// the inner loops if all hold.
    #[inline(always)]
    fn go_on(
        &mut self,
        cx: &mut Cx,
        (bound, passed): (usize, usize),
        wanted: Wanted,
        visit: &mut Visitor<'_, 'a>,
    ) -> Result<(), Limit> {
        for test in &self.code.tests[wanted as usize][bound][passed..] {
            cx.scratch.meter.charge(test.steps)?;
            cx.scratch.memo.uses = test.remembered;
            let holds = match test.repeat {
                None => test.code.word(cx),
                Some(repeat) => {
                    let compute = |cx: &mut Cx| test.code.word(cx).map(f64::from);
                    self.repeats.get(cx, repeat, compute).map(|holds| holds as u32)
                }
            };
            match holds {
                Ok(1) => {}
                Ok(_) => return Ok(()),
                Err(failed) => {
                    return self.note_fault(cx, &wanted.tests(self.action)[test.part], failed);
                }
            }
        }
        if bound == self.action.params.len() {
            return visit(cx, self);
        }
        with_stack(|| self.loop_over(cx, bound, wanted, visit))
    }

    /// The parameters before the index `param` have their values, and have passed their tests.
    #[inline(never)]
    fn loop_over(
        &mut self,
        cx: &mut Cx,
        param: usize,
        wanted: Wanted,
        visit: &mut Visitor<'_, 'a>,
    ) -> Result<(), Limit> {
        let (local, range) = (Local(param as u32 + 1), self.action.params[param].range.as_ref());
        let Some(range) = range.filter(|_| !self.code.is_unknown[param]) else {
            cx.set(local, Datum::Word(NONE));
            return self.go_on(cx, (param + 1, 0), wanted, visit);
        };
        let mut words = SlotList::new();
        match self.code.word_ranges[param].as_ref().map(|range| range.fill(cx, &mut words)) {
            Some(Ok(true)) => {
                cx.scratch.meter.charge(work::of_line(&range.function))?;
                self.loop_through(cx, param, &words, wanted, visit)
            }
            Some(Err(failed)) => self.note_fault(cx, range, failed),
            Some(Ok(false)) | None => {
                let values = self.compute::<Datum>(cx, range, 0.0)?.unwrap_or_default();
                self.loop_through(cx, param, values.list(), wanted, visit)
            }
        }
    }

    #[inline(always)]
    fn loop_through(
        &mut self,
        cx: &mut Cx,
        param: usize,
        values: &[impl Element],
        wanted: Wanted,
        visit: &mut Visitor<'_, 'a>,
    ) -> Result<(), Limit> {
        cx.scratch.meter.charge_each(values.len(), work::OFFER)?;
        let mut present = values.iter().filter(|value| !value.is_none());
        if cx.options.batches(values.len())
            && self.gains_from_batches(cx, param, wanted, values.len())
        {
            let mut all = Vector::new(&self.action.params[param].ty, values.len());
            present.for_each(|value| all.push(value.datum()));
            return self.loop_in_batches(cx, all, wanted, visit);
        }
        present.try_for_each(|value| {
            value.bind(cx, Local(param as u32 + 1));
            self.go_on(cx, (param + 1, 0), wanted, visit)
        })
    }

    /// Returns the weight of the current offer, or `None` after a fault, which is noted.
    #[inline]
    pub fn weight(&mut self, cx: &mut Cx, key: impl FnOnce() -> f64) -> Result<Option<f64>, Limit> {
        match (&self.action.weight, self.known_weight) {
            (None, _) => Ok(Some(1.0)),
            (Some(part), None) if let Some(repeat) = self.code.weight_repeat => {
                cx.scratch.meter.charge(work::of_line(&part.function))?;
                cx.scratch.memo.start(&part.function.body);
                let compute = |cx: &mut Cx| cx.library.function(&part.function).number(cx);
                let weight = self.repeats.get(cx, repeat, compute);
                weight.map(Some).or_else(|failed| self.note_fault(cx, part, failed).map(|()| None))
            }
            (Some(part), None) => self.compute(cx, part, key()),
            (Some(part), known) => {
                cx.scratch.meter.charge(work::of_line(&part.function)).map(|()| known)
            }
        }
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
        if header.draws {
            cx.set(Local(header.params.len() as u32), Datum::Number(key));
        }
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
