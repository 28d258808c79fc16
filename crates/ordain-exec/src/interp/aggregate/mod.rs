//! Aggregates, one element at a time.

use std::sync::{Arc, OnceLock};

use ordain_builtins::{Cause, Datum, Fold, Limit, Meter, NONE, Reducer, random, table};
use ordain_check::tree::{Aggregate, Expr, ExprKind, Source};
use ordain_check::{FieldId, Footprint, Type};
use ordain_syntax::with_stack;
use ordain_world::Runs;

use super::compile::Compiler;
use super::memo::{Input, Inputs, Retention};
use super::operand::bare;
use super::search::SearchCode;
use super::trace::Site;
use super::{Code, Cx, Failed, draw_place};
use crate::frame::Vector;
use crate::logical::{Candidates, Probed};
use crate::settings::Options;

/// Inside `one by one`, a result that took fewer steps than this is quicker to compute again than to cache.
const WORTH_KEEPING: u64 = 400;

/// Computes an aggregate over entities in batches, with the same result bits and the same charged
/// work as the row evaluator.
pub trait AggregateOperator: Send + Sync {
    /// Returns the aggregate's value for each enclosing row, with poison where it faults.
    fn for_rows(&self, cx: &mut Cx, code: &AggregateCode, rows: Enclosing)
    -> Result<Vector, Limit>;

    /// Reduces the candidates of the current row. Returns `None` if they are too few to be worth
    /// batching.
    fn for_candidates(&self, cx: &mut Cx, candidates: &Runs) -> Result<Option<Reduced>, Limit>;
}

/// The rows for which an aggregate is wanted.
pub struct Enclosing {
    pub len: usize,
    /// The values of the aggregate's free variables, in order.
    pub variables: Vec<Vector>,
    /// For a `pick`: each row's random key, and then the entity to exclude, if there is one.
    pub draw: Vec<Vector>,
    /// Whether no two rows have a candidate in common.
    pub are_disjoint: bool,
}

pub enum Reduced {
    Value(Datum),
    /// No element passed the `where`, so the default applies.
    Empty,
    Faulted,
    /// For a `pick`: the entities that passed the `where`, and their weights if they have any.
    Weighed(Vec<u32>, Vec<f64>),
}

pub struct AggregateCode {
    pub tree: Arc<Aggregate>,
    pub ty: Type,
    /// The steps of work that are charged for each candidate.
    pub steps: u64,
    /// Whether every element is computed even after a fault or an early answer. This is needed
    /// where elements vary in cost, to charge the same work as the batch evaluator.
    runs_all: bool,
    /// Whether the batch evaluator can compute the aggregate.
    may_batch: bool,

    /// The entities to aggregate over, or `None` if the aggregate ranges over a list.
    pub candidates: Option<Candidates>,
    /// The list to range over, or for entities, the value to look up in an index.
    pub source: Option<Code>,
    filter: Option<Code>,
    terms: Vec<Code>,
    /// Set for `reach`, `walk` and `path`, which compile their own terms.
    search: Option<SearchCode>,
    pub default: Option<Code>,
    inputs: Option<Vec<Code>>,
    /// For a `pick`: the random key, and then the entity to exclude, if there is one.
    draw: Vec<Code>,
    /// The fields that the aggregate reads. `None` if it calls the host, which may read anything.
    reads: OnceLock<Option<Vec<FieldId>>>,
    operator: OnceLock<Box<dyn AggregateOperator>>,
    /// Where elements are recorded for an explanation. `None` unless the code is traced.
    element_site: Option<Arc<Site>>,
}

impl AggregateCode {
    pub fn new(with: Compiler, tree: Arc<Aggregate>, ty: Type) -> Self {
        let code = |expr: &Expr| with.code(expr);
        // Index probes, memo keys and random keys are not traced, so explanations omit them.
        let unseen = |expr: &Expr| Code::new(with.library, expr);
        let (candidates, source) = match &tree.selection.source {
            Source::Entities(entities) => (
                Some(Candidates::new(entities)),
                entities.probe.as_ref().map(|probe| unseen(&probe.value)),
            ),
            other @ (Source::Link(_) | Source::List(_) | Source::Ensure(_)) => {
                (None, other.exprs().into_iter().next().map(code))
            }
        };
        Self {
            steps: tree.element_steps(),
            runs_all: with.traced.is_none()
                && tree.runs_in_lanes()
                && tree.per_element().any(|part| !part.cost.is_plain),
            may_batch: with.traced.is_none() && tree.runs_in_lanes(),
            candidates,
            source,
            filter: tree.selection.filter.as_ref().map(code),
            terms: tree.terms.iter().filter(|_| !tree.fold.is_search()).map(code).collect(),
            search: SearchCode::new(with, &tree, ty == Type::Number),
            default: tree.default.as_ref().map(code),
            inputs: tree
                .inputs
                .as_ref()
                .filter(|_| with.may_remember(&tree))
                .map(|inputs| inputs.iter().map(unseen).collect()),
            draw: tree.draw_parts().map(unseen).collect(),
            reads: OnceLock::new(),
            operator: OnceLock::new(),
            element_site: with.element_site(&tree),
            tree,
            ty,
        }
    }

    /// Returns the search that `tree` only counts. With the type of the count, it builds no list.
    pub fn counted_search(tree: &Aggregate) -> Option<&Arc<Aggregate>> {
        let Source::List(list) = &tree.selection.source else { return None };
        let ExprKind::Aggregate(search) = &bare(list).kind else { return None };
        let counts_all = tree.fold == Fold::Count && tree.per_element().next().is_none();
        (counts_all && search.fold.is_search()).then_some(search)
    }

    pub fn operator(&self, cx: &Cx) -> &dyn AggregateOperator {
        &**self.operator.get_or_init(|| cx.services.aggregate_operator(&self.tree))
    }

    pub fn run(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        let (Some(key), Some(candidates)) = (self.draw.first(), &self.candidates) else {
            return self.remembered(cx);
        };
        let key = key.number(cx)?;
        let except = self.draw.get(1).map_or(Ok(NONE), |except| except.word(cx))?;
        let weighed = self.remembered(cx)?;
        let [entities, totals] = [0, 1].map(|part| weighed.list()[part].list());
        let place = match self.terms[..] {
            [] => draw_place(cx.state, candidates.kind, key, entities, Datum::word, except),
            _ => random::weighted(key, totals, Datum::number),
        };
        Ok(place.map_or(Datum::Word(NONE), |place| entities[place].clone()))
    }

    /// Returns the result of [`Self::compute`], from the memo if possible.
    fn remembered(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        let retention = cx.scratch.memo.retention;
        let compute = |cx: &mut Cx| {
            // Nested aggregates run once for each element, so they are always worth caching.
            cx.scratch.memo.retention = Retention::Statement;
            let result = with_stack(|| self.compute(cx)).map_err(|failed| cx.cause(failed));
            cx.scratch.memo.retention = retention;
            // In batches, an aggregate with no free variables caches none of its nested ones. It
            // may now be computed again, and must then cost the same here.
            if retention != Retention::Statement && self.tree.free.is_empty() {
                cx.scratch.memo.clear();
            }
            result
        };
        let result = match (retention, self.memo_key(cx)?) {
            (Retention::Statement, Some(key)) => {
                cx.scratch.memo.get(&key).cloned().unwrap_or_else(|| {
                    let result = compute(cx);
                    cx.scratch.memo.insert(key, result.clone());
                    result
                })
            }
            (Retention::UntilWritten, Some(key)) if let Some(reads) = self.reads(cx) => {
                let address = Arc::as_ptr(&self.tree).addr();
                cx.scratch.memo.get_kept(address, reads, &key).unwrap_or_else(|| {
                    let before = cx.scratch.meter.left();
                    let result = compute(cx);
                    if before - cx.scratch.meter.left() >= WORTH_KEEPING {
                        cx.scratch.memo.keep(address, key, result.clone());
                    }

                    result
                })
            }
            _ => compute(cx),
        };
        cx.check(result)
    }

    fn reads(&self, cx: &Cx) -> Option<&[FieldId]> {
        let reads = self.reads.get_or_init(|| {
            let expr = Expr::new(
                ExprKind::Aggregate(self.tree.clone()),
                self.ty.clone(),
                Default::default(),
            );
            let footprint = Footprint::of_expr(cx.state.schema(), &expr);
            (!footprint.calls_host).then(|| footprint.other_reads.into_iter().collect())
        });
        reads.as_deref()
    }

    /// Evaluates the inputs that form the memo key, or returns `None` if nothing is to be cached.
    /// An input that faults is keyed by its cause, because the aggregate may never read it.
    fn memo_key(&self, cx: &mut Cx) -> Result<Option<Inputs>, Failed> {
        let Some(inputs) =
            self.inputs.as_ref().filter(|_| cx.scratch.memo.retention != Retention::Nothing)
        else {
            return Ok(None);
        };
        let mut values = Inputs::new();
        for input in inputs {
            let value = input.datum(cx).map_err(|failed| cx.cause(failed));
            let hashed = match &value {
                Err(Cause::Limit(limit)) => Err(*limit),
                Err(_) => Ok(()),
                Ok(value) => cx.scratch.meter.charge(value.text().len() as u64),
            };
            cx.check(hashed)?;
            values.push(Input(value));
        }
        Ok(Some(values))
    }

    /// Evaluates, for the current row, the value to look up in an index.
    pub fn probed(&self, cx: &mut Cx) -> Result<Probed, Limit> {
        Ok(match self.source.as_ref().map(|value| value.datum(cx)) {
            Some(value) => cx.survive(value)?.map_or(Probed::Faulted, Probed::Value),
            None => Probed::Nothing,
        })
    }

    /// Puts the candidates of the current row into `runs`, and charges for them.
    fn find(&self, cx: &mut Cx, candidates: &Candidates, runs: &mut Runs) -> Result<(), Limit> {
        let anchor = candidates.anchor.map_or(NONE, |anchor| cx.scratch.local(anchor).word());
        let probed = self.probed(cx)?;
        candidates.find(cx.state, anchor, probed, runs, &mut cx.scratch.meter, self.steps)
    }

    fn compute(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        let Some(candidates) = &self.candidates else {
            let list = self.source.as_ref().map_or(Ok(Datum::default()), |list| list.datum(cx))?;
            if let Some(search) = &self.search {
                let outer = self.default.as_ref().map(|outer| outer.datum(cx)).transpose()?;
                return search.run(cx, list.list(), outer);
            }
            let charged = cx.scratch.meter.charge_each(list.list().len(), self.steps);
            cx.check(charged)?;
            if self.tree.fold == Fold::HashTable {
                return Ok(table::hash_table(list.list()));
            }
            return self.over(cx, list.list().iter().cloned());
        };
        let mut runs = Runs::default();
        let found = self.find(cx, candidates, &mut runs);
        cx.check(found)?;
        let elements = runs.slots().map(Datum::Word);
        let may_batch = self.may_batch && cx.options.batch;

        let reduced =
            if may_batch { self.operator(cx).for_candidates(cx, &runs) } else { Ok(None) };
        match cx.check(reduced)? {
            None => return self.over(cx, elements),
            Some(Reduced::Value(value)) => return Ok(value),
            Some(Reduced::Empty) => {
                return self.finish(cx, &Reducer::new(self.tree.fold), Datum::default);
            }
            Some(Reduced::Weighed(entities, weights)) => {
                return cx.check(weighed(entities, weights));
            }
            Some(Reduced::Faulted) => {}
        }
        // The batch run faulted, so rerun the elements, without charge, to find the cause. The
        // rerun is row by row, or each nested aggregate would also run twice.
        let meter = std::mem::replace(&mut cx.scratch.meter, cx.library.meter());
        let options = &Options { batch: false, ..Options::default() };
        let result = self.over(&mut Cx { options, scratch: cx.scratch, ..*cx }, elements);
        cx.scratch.meter = meter;
        result
    }

    /// Binds the element and its index, and returns whether the element passes the `where`.
    #[inline]
    fn admits(&self, cx: &mut Cx, index: usize, element: &Datum) -> Result<bool, Failed> {
        if let Some(site) = &self.element_site {
            cx.scratch.trace.next_element(site, element);
        }
        cx.set(self.tree.selection.element, element.clone());
        cx.set(self.tree.selection.index, Datum::Number(index as f64));
        self.filter.as_ref().map_or(Ok(true), |filter| Ok(filter.word(cx)? == 1))
    }

    fn over(&self, cx: &mut Cx, elements: impl Iterator<Item = Datum>) -> Result<Datum, Failed> {
        let result = if self.tree.fold == Fold::SortWith {
            self.sorted(cx, elements.collect())
        } else if self.tree.fold == Fold::Draw {
            self.weigh(cx, elements)
        } else if let Type::List(_) = self.ty {
            self.list(cx, elements)
        } else {
            self.reduce(cx, elements)
        };
        if let Some(site) = &self.element_site {
            let is_search = matches!(self.tree.fold, Fold::Any | Fold::All | Fold::Find);
            cx.scratch.trace.end_element(site, is_search || result.is_err());
        }
        result
    }

    /// Sorts by the formula's comparison. A merge sort is stable, and terminates even if the
    /// comparison is inconsistent.
    fn sorted(&self, cx: &mut Cx, mut items: Vec<Datum>) -> Result<Datum, Failed> {
        let mut compared = 0;
        let mut goes_before = |a: &Datum, b: &Datum| {
            let charged = cx.scratch.meter.charge(self.steps + 2 * Meter::ELEMENT);
            cx.check(charged)?;
            compared += 1;
            self.admits(cx, compared, &[a.clone(), b.clone()].into_iter().collect())?;
            Ok(self.terms[0].word(cx)? == 1)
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

    /// Returns an element's term and optional weight, or `None` if the element fails the `where`.
    #[inline]
    fn term(
        &self,
        cx: &mut Cx,
        index: usize,
        element: &Datum,
    ) -> Result<Option<(f64, Option<f64>)>, Failed> {
        if !self.admits(cx, index, element)? {
            return Ok(None);
        }
        let term = match self.terms.first() {
            Some(term) if matches!(self.tree.terms[0].ty, Type::Bool) => {
                term.word(cx).map(f64::from)
            }
            Some(term) => term.number(cx),
            None => Ok(0.0),
        };
        let weight = |cx: &mut Cx| self.terms.get(1).map(|weight| weight.number(cx)).transpose();
        match term {
            Ok(term) => Ok(Some((term, weight(cx)?))),
            Err(failed) if self.runs_all => Err(cx.despite(failed, weight)),
            Err(failed) => Err(failed),
        }
    }

    /// If `runs_all` is set, computes the remaining elements just to charge their work. Faults are
    /// ignored, and only a limit is an error.
    fn run_rest(
        &self,
        cx: &mut Cx,
        elements: impl Iterator<Item = (usize, Datum)>,
    ) -> Result<(), Failed> {
        for (index, element) in elements.take_while(|_| self.runs_all) {
            let term = self.term(cx, index, &element);
            cx.check(cx.survive(term))?;
        }
        Ok(())
    }

    fn reduce(&self, cx: &mut Cx, elements: impl Iterator<Item = Datum>) -> Result<Datum, Failed> {
        let (mut reducer, mut chosen) = (Reducer::new(self.tree.fold), None);
        let mut elements = elements.enumerate();
        while let Some((index, element)) = elements.next() {
            let (term, weight) = match self.term(cx, index, &element) {
                Ok(Some(term)) => term,
                Ok(None) => continue,
                Err(failed) => return Err(cx.despite(failed, |cx| self.run_rest(cx, elements))),
            };
            let before = (!reducer.is_empty()).then(|| reducer.best());
            reducer.push(index as u32, term, weight);
            if reducer.word() == index as u32 {
                chosen = Some(element);
            }
            if let Some(site) = &self.element_site
                && matches!(self.tree.fold, Fold::Choose | Fold::Min | Fold::Max)
                && before != Some(reducer.best())
            {
                cx.scratch.trace.end_best(site);
            }
            if reducer.is_decided() {
                self.run_rest(cx, elements)?;
                break;
            }
        }
        if let Some(site) = self.element_site.as_ref().filter(|_| !reducer.is_decided()) {
            cx.scratch.trace.end_element(site, false);
        }
        self.finish(cx, &reducer, || {
            if let Type::Maybe(_) = self.ty {
                chosen.into_iter().collect()
            } else {
                chosen.unwrap_or(Datum::Word(NONE))
            }
        })
    }

    /// Returns the elements that a `pick` can draw, and the running totals of their weights.
    fn weigh(&self, cx: &mut Cx, elements: impl Iterator<Item = Datum>) -> Result<Datum, Failed> {
        let (mut entities, mut weights, mut elements) =
            (Vec::new(), Vec::new(), elements.enumerate());
        while let Some((index, element)) = elements.next() {
            match self.term(cx, index, &element) {
                Ok(Some((weight, _))) => {
                    entities.push(element.word());
                    weights.extend(self.terms.first().map(|_| weight));
                }
                Ok(None) => {}
                Err(failed) => return Err(cx.despite(failed, |cx| self.run_rest(cx, elements))),
            }
        }
        cx.check(weighed(entities, weights))
    }

    fn finish(
        &self,
        cx: &mut Cx,
        reducer: &Reducer,
        chosen: impl FnOnce() -> Datum,
    ) -> Result<Datum, Failed> {
        match (self.tree.fold, &self.default) {
            (_, Some(default)) if reducer.is_empty() => default.datum(cx),
            (Fold::Find | Fold::Choose, _) => Ok(chosen()),
            (Fold::Any | Fold::All, _) => Ok(Datum::Word(reducer.word())),
            _ => cx.check(reducer.number()).map(Datum::Number),
        }
    }

    /// Computes an aggregate whose result is a list, such as a map, a filter or a sort.
    fn list(&self, cx: &mut Cx, elements: impl Iterator<Item = Datum>) -> Result<Datum, Failed> {
        let (mut kept, mut terms, mut size) = (Vec::new(), Vec::new(), 0);
        for (index, element) in elements.enumerate() {
            if !self.admits(cx, index, &element)? {
                continue;
            }
            let term = self.terms.first().map_or(Ok(true.into()), |term| term.datum(cx))?;
            let scanned = cx.scratch.meter.scan(&term).and_then(|more| {
                size += more;
                cx.scratch.meter.allow(size + kept.len() as u64)
            });
            cx.check(scanned)?;
            match self.tree.fold {
                Fold::Map => kept.push(term),
                Fold::Filter => kept.extend((term.word() == 1).then_some(element)),
                Fold::Pick if term.number() <= 0.0 => {}
                _ => {
                    kept.push(element);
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
        match self.tree.fold {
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
}

/// Drops the entities whose weight is not positive, and calls [`with_running_totals`]. `weights` is
/// empty for an unweighted draw.
fn weighed(mut entities: Vec<u32>, mut weights: Vec<f64>) -> Result<Datum, Cause> {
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
