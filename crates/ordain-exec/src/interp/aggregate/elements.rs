//! Runs an aggregate's formulas for one element after another, and folds their values.

use std::sync::Arc;

use ordain_builtins::{Cause, Datum, Fold, Meter, NONE, Reducer};
use ordain_check::tree::{Aggregate, Local};
use ordain_check::{Repr, Type};
use ordain_world::SlotList;
use smallvec::SmallVec;

use super::AggregateCode;
use crate::interp::compile::{Compiler, junction};
use crate::interp::operand::{AnyOperand, Operand, Source};
use crate::interp::trace::Site;
use crate::interp::{Cx, Failed, Form, Scalar};
use crate::logical::TopK;
use crate::logical::work::charge_order;

/// The formulas that an aggregate has for each element.
pub(super) struct ElementCode {
    fold: Fold,
    element: Local,
    /// The variable for the element's index, if a formula reads it.
    index: Option<Local>,
    filter: Option<Operand<u32>>,
    term: Option<AnyOperand>,
    weight: Option<Operand<f64>>,
    /// How many elements a sort by a number keeps.
    kept: usize,
    /// Whether the result is just the number of candidates.
    pub only_counts: bool,
    /// Whether `filter` leaves out the condition that the candidates were looked up by.
    pub trusts_probe: bool,
    /// Whether every element is computed even after a fault or an early answer. This is needed
    /// where elements vary in cost, to charge the same work as the batch evaluator.
    runs_all: bool,
    /// Where elements are recorded for an explanation. `None` unless the code is traced.
    site: Option<Arc<Site>>,
}

/// The slot of an entity, or an element of a list.
pub trait Element: Clone {
    fn is_none(&self) -> bool;
    fn bind(&self, cx: &mut Cx, local: Local);
    fn datum(&self) -> Datum;
}

impl Element for u32 {
    #[inline(always)]
    fn is_none(&self) -> bool {
        *self == NONE
    }

    #[inline(always)]
    fn bind(&self, cx: &mut Cx, local: Local) {
        cx.scratch.set_scalar(local, Scalar::Word(*self));
    }

    #[inline(always)]
    fn datum(&self) -> Datum {
        Datum::Word(*self)
    }
}

impl Element for Datum {
    #[inline(always)]
    fn is_none(&self) -> bool {
        matches!(self, Self::Word(NONE))
    }

    #[inline(always)]
    fn bind(&self, cx: &mut Cx, local: Local) {
        cx.scratch.set_copy(local, self);
    }

    #[inline(always)]
    fn datum(&self) -> Datum {
        self.clone()
    }
}

impl ElementCode {
    pub fn new(with: Compiler, tree: &Aggregate) -> Self {
        let (selection, is_traced) = (&tree.selection, with.traced.is_some());
        // A search compiles its own terms.
        let mut terms = tree.terms.iter().filter(|_| !tree.fold.is_search());
        let untested = selection.untested_by_probe().filter(|_| !is_traced);
        let filter = match untested.as_deref() {
            None => selection.filter.as_ref().map(|filter| Operand::new(with, filter)),
            Some([]) => None,
            Some([only]) => Some(Operand::new(with, only)),
            Some(parts) => {
                Some(Source::Computed(u32::closure(junction(with, parts.into(), 0))).into())
            }
        };
        Self {
            trusts_probe: untested.is_some(),
            only_counts: !is_traced
                && tree.fold == Fold::Count
                && filter.is_none()
                && tree.terms.is_empty(),
            fold: tree.fold,
            kept: tree.kept.filter(|_| !is_traced).unwrap_or(usize::MAX),
            element: selection.element,
            index: (is_traced || tree.reads_index()).then_some(selection.index),
            filter,
            term: terms.next().map(|term| AnyOperand::new(with, term)),
            weight: terms.next().map(|weight| Operand::new(with, weight)),

            runs_all: !is_traced
                && tree.runs_in_lanes()
                && tree.per_element().any(|part| !part.cost.is_plain),
            site: with.element_site(tree),
        }
    }

    /// Binds the element and its index, and returns whether the element passes the `where`.
    #[inline(always)]
    fn admits(&self, cx: &mut Cx, index: usize, element: &impl Element) -> Result<bool, Failed> {
        if let Some(site) = &self.site {
            cx.scratch.trace.next_element(site, &element.datum());
        }
        element.bind(cx, self.element);
        if let Some(local) = self.index {
            cx.scratch.set_scalar(local, Scalar::Number(index as f64));
        }
        match &self.filter {
            Some(filter) => Ok(filter.get(cx)? == 1),
            None => Ok(true),
        }
    }

    /// Returns the term of the element that is bound. A condition gives 1 or 0.
    #[inline(always)]
    fn number(&self, cx: &mut Cx) -> Result<f64, Failed> {
        match &self.term {
            Some(AnyOperand::Number(number)) => number.get(cx),
            Some(AnyOperand::Word(truth)) => truth.get(cx).map(f64::from),
            Some(AnyOperand::Other(code)) => code.number(cx),
            None => Ok(0.0),
        }
    }

    /// Returns an element's term and optional weight, or `None` if the element fails the `where`.
    #[inline(always)]
    fn term(
        &self,
        cx: &mut Cx,
        index: usize,
        element: &impl Element,
    ) -> Result<Option<(f64, Option<f64>)>, Failed> {
        if !self.admits(cx, index, element)? {
            return Ok(None);
        }
        match (self.number(cx), &self.weight) {
            (Ok(term), None) => Ok(Some((term, None))),
            (Ok(term), Some(weight)) => Ok(Some((term, Some(weight.get(cx)?)))),
            (Err(failed), Some(weight)) if self.runs_all => {
                Err(cx.despite(failed, |cx| weight.get(cx)))
            }
            (Err(failed), _) => Err(failed),
        }
    }

    /// If `runs_all` is set, computes the elements after the index `last` just to charge their
    /// work. Faults are ignored, and only a limit is an error.
    #[inline(never)]
    fn run_rest(&self, cx: &mut Cx, elements: &[impl Element], last: usize) -> Result<(), Failed> {
        for (index, element) in
            elements.iter().enumerate().skip(last + 1).take_while(|_| self.runs_all)
        {
            let term = self.term(cx, index, element);
            cx.check(cx.survive(term))?;
        }
        Ok(())
    }

    fn reduce(
        &self,
        cx: &mut Cx,
        elements: &[impl Element],
        reducer: &mut Reducer,
    ) -> Result<(), Failed> {
        for (index, element) in elements.iter().enumerate() {
            let (term, weight) = match self.term(cx, index, element) {
                Ok(Some(term)) => term,
                Ok(None) => continue,
                Err(failed) => {
                    return Err(cx.despite(failed, |cx| self.run_rest(cx, elements, index)));
                }
            };
            let before = (!reducer.is_empty()).then(|| reducer.best());
            reducer.push(index as u32, term, weight);
            if let Some(site) = &self.site
                && matches!(self.fold, Fold::Choose | Fold::Min | Fold::Max)
                && before != Some(reducer.best())
            {
                cx.scratch.trace.end_best(site);
            }
            if reducer.is_decided() {
                return self.run_rest(cx, elements, index);
            }
        }
        if let Some(site) = &self.site {
            cx.scratch.trace.end_element(site, false);
        }
        Ok(())
    }

    /// Gives `keep` each element that passes the `where` of a `pick`, with its weight, or 0 if it has none.
    #[inline(always)]
    pub fn weigh(
        &self,
        cx: &mut Cx,
        elements: &[impl Element],
        mut keep: impl FnMut(u32, f64),
    ) -> Result<(), Failed> {
        for (index, element) in elements.iter().enumerate() {
            match self.term(cx, index, element) {
                Ok(Some((weight, _))) => keep(element.datum().word(), weight),
                Ok(None) => {}
                Err(failed) => {
                    return Err(cx.despite(failed, |cx| self.run_rest(cx, elements, index)));
                }
            }
        }
        Ok(())
    }

    /// Returns the elements that a `pick` can draw, and the running totals of their weights.
    #[inline(never)]
    fn drawable(&self, cx: &mut Cx, elements: &[impl Element]) -> Result<Datum, Failed> {
        let (mut entities, mut weights) = (Vec::new(), Vec::new());
        self.weigh(cx, elements, |entity, weight| {
            entities.push(entity);
            weights.extend(self.term.as_ref().map(|_| weight));
        })?;
        cx.check(weighed(entities, weights))
    }

    /// Computes a filter or a map whose result holds only entities, enum members or bools.
    pub fn words(
        &self,
        cx: &mut Cx,
        elements: &[impl Element],
        words: &mut SlotList,
    ) -> Result<(), Failed> {
        if self.fold == Fold::Filter
            && self.filter.is_none()
            && self.term.is_none()
            && self.site.is_none()
        {
            words.extend(elements.iter().map(|element| element.datum().word()));
            return Ok(());
        }
        for (index, element) in elements.iter().enumerate() {
            if !self.admits(cx, index, element)? {
                continue;
            }
            let term = match &self.term {
                Some(AnyOperand::Word(word)) => word.get(cx)?,
                Some(term) => term.datum(cx)?.word(),
                None => 1,
            };
            if self.fold == Fold::Map {
                words.push(term);
            } else if term == 1 {
                words.push(element.datum().word());
            }
        }
        Ok(())
    }

    /// A fast path of [`Self::list`], for a sort by a number or a map to numbers.
    #[inline(never)]
    fn by_numbers(&self, cx: &mut Cx, elements: &[impl Element]) -> Result<Datum, Failed> {
        let (mut passed, mut terms) = (SmallVec::<[_; 16]>::new(), SmallVec::<[_; 32]>::new());
        terms.reserve(elements.len());
        for (index, element) in elements.iter().enumerate() {
            if let Some((term, _)) = self.term(cx, index, element)? {
                if self.fold != Fold::Map {
                    passed.push(element.clone());
                }
                terms.push(term);
            }
        }
        self.list_of_numbers(cx, &passed, &terms)
    }

    /// Returns the result of a map to `terms`, or of sorting `elements` by them.
    pub(super) fn list_of_numbers(
        &self,
        cx: &mut Cx,
        elements: &[impl Element],
        terms: &[f64],
    ) -> Result<Datum, Failed> {
        let meter = &mut cx.scratch.meter;
        let list = match self.fold {
            Fold::Map => meter.admit(terms.iter().map(|&term| Datum::Number(term)).collect()),
            _ => charge_order(meter, terms.len(), self.kept).and_then(|()| {
                let mut top = TopK::new(self.fold == Fold::SortDescending);
                top.offer(cx.options.isa, 0, terms, self.kept);
                meter.admit(top.drain(self.kept).map(|at| elements[at as usize].datum()).collect())
            }),
        };
        cx.check(list)
    }

    /// Computes any aggregate whose result is a list, such as a map, a filter or a sort.
    #[inline(never)]
    fn list(&self, cx: &mut Cx, elements: &[impl Element]) -> Result<Datum, Failed> {
        let (mut kept, mut terms, mut size) = (Vec::new(), Vec::new(), 0);
        for (index, element) in elements.iter().enumerate() {
            if !self.admits(cx, index, element)? {
                continue;
            }
            let term = self.term.as_ref().map_or(Ok(true.into()), |term| term.datum(cx))?;
            let scanned = cx.scratch.meter.scan(&term).and_then(|more| {
                size += more;
                cx.scratch.meter.allow(size + kept.len() as u64)
            });
            cx.check(scanned)?;
            match self.fold {
                Fold::Map => kept.push(term),
                Fold::Filter => kept.extend((term.word() == 1).then(|| element.datum())),
                Fold::Pick if term.number() <= 0.0 => {}
                _ => {
                    kept.push(element.datum());
                    terms.push(term);
                }
            }
        }
        let list = self
            .arrange(cx, kept, terms, size)
            .and_then(|list| Ok(cx.scratch.meter.admit(list)?));
        cx.check(list)
    }

    fn arrange(
        &self,
        cx: &mut Cx,
        elements: Vec<Datum>,
        terms: Vec<Datum>,
        key_size: u64,
    ) -> Result<Datum, Cause> {
        match self.fold {
            Fold::Pick => {
                with_running_totals(elements.into_iter(), terms.iter().map(Datum::number))
            }
            fold @ (Fold::Sort | Fold::SortDescending) => {
                cx.scratch.meter.charge_sort(terms.len() + key_size as usize / 16)?;
                let mut keyed: Vec<_> = terms.into_iter().zip(elements).collect();
                keyed
                    .sort_by(|(a, _), (b, _)| if fold == Fold::Sort { a.cmp(b) } else { b.cmp(a) });
                Ok(keyed.into_iter().map(|(_, element)| element).collect())
            }
            _ => Ok(elements.into_iter().collect()),
        }
    }

    /// Sorts by the formula's comparison. A merge sort is stable, and terminates even if the
    /// comparison is inconsistent.
    #[inline(never)]
    fn sorted(&self, cx: &mut Cx, mut items: Vec<Datum>, steps: u64) -> Result<Datum, Failed> {
        let mut compared = 0;
        let mut goes_before = |a: &Datum, b: &Datum| {
            let charged = cx.scratch.meter.charge(steps + 2 * Meter::ELEMENT);
            cx.check(charged)?;
            compared += 1;
            self.admits(cx, compared, &[a.clone(), b.clone()].into_iter().collect::<Datum>())?;
            Ok(self.term.as_ref().map_or(Ok(false.into()), |term| term.datum(cx))?.word() == 1)
        };
        let mut width = 1;
        while width < items.len() {
            let mut merged = Vec::with_capacity(items.len());
            for pair in items.chunks(2 * width) {
                let (mut left, mut right) = pair.split_at(width.min(pair.len()));
                while let ([early, ..], [late, ..]) = (left, right) {
                    // Comparing both ways keeps ties in order even if the comparison is `>=`.
                    let overtakes = goes_before(late, early)? && !goes_before(early, late)?;
                    merged.extend(
                        if overtakes { &mut right } else { &mut left }.split_off_first().cloned(),
                    );
                }
                merged.extend(left.iter().chain(right).cloned());
            }
            (items, width) = (merged, 2 * width);
        }
        Ok(items.into_iter().collect())
    }
}

impl AggregateCode {
    /// Whether it is a filter or a map that gives entities, enum members or bools.
    #[inline]
    pub fn lists_words(&self) -> bool {
        matches!(self.elements.fold, Fold::Filter | Fold::Map)
            && self.ty.element().is_some_and(|element| element.repr() == Repr::Word)
    }

    pub(super) fn over(&self, cx: &mut Cx, elements: &[impl Element]) -> Result<Datum, Failed> {
        let code = &self.elements;
        let result = match (code.fold, &self.ty) {
            (Fold::SortWith, _) => {
                code.sorted(cx, elements.iter().map(Element::datum).collect(), self.steps)
            }
            (Fold::Draw, _) => code.drawable(cx, elements),
            _ if self.lists_words() => {
                let mut words = SlotList::new();
                code.words(cx, elements, &mut words).and_then(|()| {
                    let admitted = cx.scratch.meter.admit_words(&words);
                    cx.check(admitted)
                })
            }
            (Fold::Sort | Fold::SortDescending | Fold::Map, _)
                if let Some(AnyOperand::Number(_)) = code.term =>
            {
                code.by_numbers(cx, elements)
            }
            (_, Type::List(_)) => code.list(cx, elements),
            (fold, _) => {
                let mut reducer = Reducer::new(fold);
                code.reduce(cx, elements, &mut reducer).and_then(|()| {
                    self.finish(
                        cx,
                        &reducer,
                        elements.get(reducer.word() as usize).map(Element::datum),
                    )
                })
            }
        };
        if let Some(site) = &code.site {
            let is_search = matches!(code.fold, Fold::Any | Fold::All | Fold::Find);
            cx.scratch.trace.end_element(site, is_search || result.is_err());
        }
        result
    }

    /// `chosen` is the element that `find` or `choose` has selected.
    #[inline(always)]
    pub(super) fn finish(
        &self,
        cx: &mut Cx,
        reducer: &Reducer,
        chosen: Option<Datum>,
    ) -> Result<Datum, Failed> {
        match (self.elements.fold, &self.default) {
            (_, Some(default)) if reducer.is_empty() => default.datum(cx),
            (Fold::Find | Fold::Choose, _) if matches!(self.ty, Type::Maybe(_)) => {
                Ok(chosen.into_iter().collect())
            }
            (Fold::Find | Fold::Choose, _) => Ok(chosen.unwrap_or(Datum::Word(NONE))),
            (Fold::Any | Fold::All, _) => Ok(Datum::Word(reducer.word())),
            _ => cx.check(reducer.number()).map(Datum::Number),
        }
    }
}

/// Drops the entities whose weight is not positive, and calls [`with_running_totals`]. `weights` is
/// empty for an unweighted draw.
pub(super) fn weighed(mut entities: Vec<u32>, mut weights: Vec<f64>) -> Result<Datum, Cause> {
    let mut counts = weights.iter().map(|&weight| weight > 0.0);
    entities.retain(|_| counts.next().unwrap_or(true));
    weights.retain(|&weight| weight > 0.0);
    with_running_totals(entities.into_iter().map(Datum::Word), weights.into_iter())
}

/// Returns a list of two lists: the elements, and the running totals of their weights.
fn with_running_totals(
    elements: impl Iterator<Item = Datum>,
    weights: impl Iterator<Item = f64>,
) -> Result<Datum, Cause> {
    let mut total = 0.0;
    let totals = weights.map(|weight| {
        total += weight;
        Datum::Number(total)
    });
    let lists = [elements.collect(), totals.collect()];
    if total.is_finite() { Ok(lists.into_iter().collect()) } else { Err(Cause::NotFinite) }
}
