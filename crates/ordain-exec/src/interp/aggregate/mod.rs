//! Aggregates for one row: finds the elements, and chooses the evaluator for them.

mod caching;
mod draw;
mod elements;
mod list;
mod short;

pub use elements::Element;

use std::sync::{Arc, OnceLock};

use ordain_builtins::{Cause, Datum, Fold, Limit, NONE, Reducer, table};
use ordain_check::Type;
use ordain_check::tree::{Aggregate, Expr, ExprKind, Local, Source};
use ordain_syntax::with_stack;
use ordain_world::{Runs, SlotList};
use smallvec::smallvec;

use self::elements::{ElementCode, weighed};
use self::list::{Elements, ListCode};
use self::short::Short;
use super::compile::Compiler;
use super::dependencies::Dependencies;
use super::memo::AggregateId;
use super::operand::{AnyOperand, Operand, bare};
use super::search::SearchCode;
use super::{Code, Cx, Failed};
use crate::frame::{Slots, SpanBuilder, Vector};
use crate::logical::{Candidates, Listed, Price, Probed};
use crate::settings::FEW_ROWS;

/// Computes an aggregate in batches, with the same result bits and the same charged
/// work as the row evaluator.
pub trait AggregateOperator: Send + Sync {
    /// Returns the aggregate's value for each enclosing row, with poison where it faults.
    fn for_rows(&self, cx: &mut Cx, code: &AggregateCode, rows: Enclosing)
    -> Result<Vector, Limit>;

    /// Reduces the `len` candidates of the current row.
    fn for_candidates(&self, cx: &mut Cx, slots: Slots, len: usize) -> Result<Reduced, Limit>;

    /// Reduces the elements of the current row's list.
    fn for_elements(&self, cx: &mut Cx, elements: Vector) -> Result<Reduced, Limit>;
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
    /// For a `pick` or a list: the entities that passed the `where`, and their terms if they have any.
    Weighed(Vec<u32>, Vec<f64>),
}

pub struct AggregateCode {
    pub tree: Arc<Aggregate>,
    pub ty: Type,
    /// The steps of work that are charged for each candidate.
    pub steps: u64,
    id: AggregateId,
    is_in_lanes: bool,
    /// Whether all its parts are plain.
    is_innermost: bool,
    are_elements_plain: bool,
    /// From how many elements of one row a batch is quicker, if the batch evaluator can compute them.
    fewest_batched: Option<usize>,

    /// Set if the aggregate is not cached while it has few elements.
    pub short: Option<Short>,

    /// The entities to aggregate over, or `None` if the aggregate ranges over a list.
    pub candidates: Option<Candidates>,
    /// The value to look up in an index, if the candidates are.
    probe: Option<AnyOperand>,
    /// The values that further [`Candidates::equal_fields`] must have.
    also_equal: Vec<Operand<u32>>,
    pub list: Option<ListCode>,
    /// The free variables, in order.
    free: Vec<Local>,
    elements: ElementCode,
    /// Set for `reach`, `walk` and `path`, which compile their own terms.
    search: Option<SearchCode>,
    pub default: Option<Code>,
    inputs: Option<Vec<AnyOperand>>,
    /// For a `pick`: the random key, and then the entity to exclude, if there is one.
    draw: Vec<Code>,
    dependencies: OnceLock<Option<Dependencies>>,
    operator: OnceLock<Box<dyn AggregateOperator>>,
}

impl AggregateCode {
    pub fn new(with: Compiler, tree: Arc<Aggregate>, ty: Type) -> Self {
        let code = |expr: &Expr| with.code(expr);
        // Index probes, memo keys and random keys are not traced, so explanations omit them.
        let plain = Compiler::plain(with.library);
        let unseen = |expr: &Expr| plain.code(expr);
        let (candidates, probe, list) = match &tree.selection.source {
            Source::Entities(entities) => (
                Some(Candidates::new(entities)),
                entities.probe.as_ref().map(|probe| AnyOperand::new(plain, &probe.value)),
                None,
            ),
            other @ (Source::Link(_) | Source::List(_) | Source::Ensure(_)) => {
                (None, None, other.exprs().first().map(|list| ListCode::new(with, list, &tree)))
            }
        };
        let also_equal = tree.selection.probe().map_or(&[][..], |probe| &probe.also_equal);
        let also_equal = also_equal.iter().map(|(_, value)| Operand::new(plain, value)).collect();
        let are_elements_plain = tree.per_element().all(|part| part.cost.is_plain);
        let is_innermost = tree.parts().all(|part| part.cost.is_plain);
        Self {
            steps: tree.element_steps(),
            // A search that is only counted has another result than its copies.
            id: (tree.shared_text.filter(|_| !tree.fold.is_search() || ty != Type::Number))
                .map_or(AggregateId::Address(Arc::as_ptr(&tree).addr()), AggregateId::Text),
            is_in_lanes: tree.runs_in_lanes(),
            is_innermost,
            are_elements_plain,
            fewest_batched: (with.traced.is_none() && may_batch(&tree))
                .then(|| fewest_batched(&tree)),
            short: Short::of(&with.library.program.schema, &tree),
            candidates,
            probe,
            also_equal,
            list,
            free: tree.free.keys().copied().collect(),
            elements: ElementCode::new(with, &tree),
            search: SearchCode::new(with, &tree, ty == Type::Number),
            default: tree.default.as_ref().map(code),
            inputs: tree
                .inputs
                .as_ref()
                .filter(|_| with.may_remember(&tree))
                .map(|inputs| inputs.iter().map(|input| AnyOperand::new(plain, input)).collect()),
            draw: tree.draw_parts().map(unseen).collect(),
            dependencies: OnceLock::new(),
            operator: OnceLock::new(),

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

    #[inline]
    pub fn run(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        match self.draw.first() {
            Some(key) => self.drawn(cx, key),
            None => self.remembered(cx),
        }
    }

    /// Sets the free variables to their values in one enclosing row.
    #[inline(always)]
    pub fn load(&self, cx: &mut Cx, variables: &[Vector], row: usize) {
        for (&local, values) in self.free.iter().zip(variables) {
            cx.scratch.set_from(local, values, row);
        }
    }

    #[inline]
    pub fn price(&self) -> Price {
        Price { steps: self.steps, most_free: self.short.as_ref().map_or(0, |short| short.most) }
    }

    /// Returns whether the candidates are looked up in an index.
    pub fn probes(&self) -> bool {
        self.probe.is_some()
    }

    /// Evaluates, for the current row, the value to look up in an index.
    #[inline]
    pub fn probed(&self, cx: &mut Cx) -> Result<Probed, Limit> {
        let Some(value) = self.probe.as_ref().map(|value| value.datum(cx)) else {
            return Ok(Probed::Nothing);
        };
        let Some(value) = cx.survive(value)? else { return Ok(Probed::Faulted) };
        if self.also_equal.is_empty() {
            return Ok(Probed::Value(value));
        }
        let mut words = smallvec![value.word()];
        for other in &self.also_equal {
            let Ok(word) = other.get(cx) else { return Ok(Probed::Value(value)) };
            words.push(word);
        }
        Ok(Probed::Words(words))
    }

    /// Puts the result into `words` without making or caching a list, if it [is words](Self::lists_words)
    /// and a field or an index lists only a few elements. Otherwise does nothing, and returns false.
    #[inline]
    pub fn few_words(&self, cx: &mut Cx, words: &mut SlotList) -> Result<bool, Failed> {
        let (mut buffer, most) = (SlotList::new(), words.inline_size());
        let listed = match (&self.candidates, &self.list) {
            (Some(candidates), _) if self.is_innermost => {
                let anchor = candidates.anchor.map_or(NONE, |it| cx.scratch.local(it).word());
                let probed = self.probed(cx);
                candidates.listed(cx.state, (anchor, &cx.check(probed)?), most, &mut buffer)
            }
            (_, Some(ListCode::Words(owner, field))) if self.are_elements_plain => {
                cx.state.column(*field).word_lists().get(owner.get(cx)?).map(Listed::of_list)
            }
            _ => None,
        };
        let Some(listed) = listed.filter(|it| it.slots.len() <= most) else {
            return Ok(false);
        };
        let charged = listed.charge(&mut cx.scratch.meter, self.price());
        cx.check(charged)?;
        self.elements.words(cx, listed.slots, words).map(|()| true)
    }

    fn compute(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        let Some(candidates) = &self.candidates else { return self.of_list(cx) };
        let anchor = candidates.anchor.map_or(NONE, |anchor| cx.scratch.local(anchor).word());
        let probed = self.probed(cx);
        let probed = cx.check(probed)?;
        let mut buffer = SlotList::new();
        if let Some(listed) =
            candidates.listed(cx.state, (anchor, &probed), usize::MAX, &mut buffer)
        {
            let (slots, charged) =
                (listed.slots, listed.charge(&mut cx.scratch.meter, self.price()));
            cx.check(charged)?;
            if self.elements.only_counts {
                return Ok(Datum::Number(slots.len() as f64));
            }
            if !self.is_batched(cx, slots.len()) {
                return self.over(cx, slots);
            }
            let reduced = with_stack(|| {
                self.operator(cx).for_candidates(cx, Slots::List(slots.to_vec()), slots.len())
            });
            return self.result_of(cx, reduced, |cx| self.over(cx, slots));
        }
        self.of_runs(cx, candidates, anchor, probed)
    }

    #[inline(never)]
    fn of_runs(
        &self,
        cx: &mut Cx,
        candidates: &Candidates,
        anchor: u32,
        probed: Probed,
    ) -> Result<Datum, Failed> {
        let mut runs = Runs::default();
        let has_faulted = candidates.is_fault(&probed);
        let found = candidates.find(
            cx.state,
            anchor,
            probed,
            &mut runs,
            &mut cx.scratch.meter,
            self.price(),
        );
        cx.check(found)?;
        if has_faulted && self.elements.trusts_probe && !runs.is_empty() {
            // The condition that has been left out would fault for the first candidate.
            self.probe.as_ref().map(|value| value.datum(cx)).transpose()?;
            return Err(cx.fail(Cause::ReadThroughNone));
        }
        if self.elements.only_counts {
            Ok(Datum::Number(runs.len() as f64))
        } else if self.is_batched(cx, runs.len()) {
            let mut spans = SpanBuilder::default();
            runs.ranges().iter().for_each(|slots| spans.push(slots.clone()));
            let reduced =
                with_stack(|| self.operator(cx).for_candidates(cx, spans.finish(), runs.len()));
            self.result_of(cx, reduced, |cx| self.over_runs(cx, &runs))
        } else {
            self.over_runs(cx, &runs)
        }
    }

    #[inline(never)]
    fn of_list(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        let elements = match (&self.list, &self.search) {
            (Some(ListCode::Computed(starts)), Some(search)) => {
                let starts = starts.datum(cx)?;
                let outer = self.default.as_ref().map(|outer| outer.datum(cx)).transpose()?;
                return search.run(cx, starts.list(), outer);
            }
            (Some(list), _) => list.elements(cx, self)?,
            (None, _) => Elements::Words(&[]),
        };
        if !self.is_batched(cx, elements.len()) {
            return self.over_elements(cx, &elements);
        }
        let mut values = Vector::new(&self.tree.selection.ty, elements.len());
        elements.append_to(&mut values);
        let reduced = with_stack(|| self.operator(cx).for_elements(cx, values));
        self.result_of(cx, reduced, |cx| self.over_elements(cx, &elements))
    }

    #[inline]
    fn over_elements(&self, cx: &mut Cx, elements: &Elements) -> Result<Datum, Failed> {
        match elements {
            Elements::Words(words) => self.over(cx, words),
            _ if self.tree.fold == Fold::HashTable => Ok(table::hash_table(elements.values())),
            _ => self.over(cx, elements.values()),
        }
    }

    fn over_runs(&self, cx: &mut Cx, runs: &Runs) -> Result<Datum, Failed> {
        let mut slots = SlotList::new();
        slots.reserve(runs.len());
        runs.ranges().iter().cloned().flatten().for_each(|slot| slots.push(slot));
        self.over(cx, &slots)
    }

    #[inline]
    fn is_batched(&self, cx: &Cx, candidates: usize) -> bool {
        // Tests lower `fewest_batch_rows`, and this threshold falls with it.
        let is_enough =
            |fewest: usize| candidates * FEW_ROWS >= fewest * cx.options.fewest_batch_rows;
        cx.options.batch && candidates > 0 && self.fewest_batched.is_some_and(is_enough)
    }

    /// Returns what a batch has computed. `by_rows` computes the same in the row evaluator.
    #[inline(never)]
    fn result_of(
        &self,
        cx: &mut Cx,
        reduced: Result<Reduced, Limit>,
        by_rows: impl FnOnce(&mut Cx) -> Result<Datum, Failed>,
    ) -> Result<Datum, Failed> {
        match cx.check(reduced)? {
            Reduced::Value(value) => Ok(value),
            Reduced::Empty => self.finish(cx, &Reducer::new(self.tree.fold), None),
            Reduced::Weighed(entities, _) if self.tree.fold == Fold::Filter => {
                let admitted = cx.scratch.meter.admit_words(&entities);
                cx.check(admitted)
            }
            Reduced::Weighed(entities, keys) if self.tree.fold.lists() => {
                self.elements.list_of_numbers(cx, &entities, &keys)
            }
            Reduced::Weighed(entities, weights) => cx.check(weighed(entities, weights)),
            Reduced::Faulted => cx.uncharged(by_rows),
        }
    }
}

/// Returns whether the batch evaluator can reduce the elements of one row. It can even for a list in
/// a variable if each element costs the same, as the list's work is then charged before they run.
fn may_batch(tree: &Aggregate) -> bool {
    let are_plain = || tree.per_element().all(|part| part.cost.is_plain);
    let reduces = tree.runs_in_lanes() || tree.reduces_list_in_lanes() && are_plain();
    tree.unrolled.is_none() && reduces || tree.lists_in_lanes()
}

/// Estimates from how many elements one row's aggregate is quicker in batches. The prices are in
/// the time that the row evaluator takes for a node.
fn fewest_batched(tree: &Aggregate) -> usize {
    const START: usize = 700;
    /// A batch pays this for each node, however few its rows are.
    const NODE: usize = 10;
    /// A batch computes the terms of all elements. About one in this many passes a filter.
    const PASSING: usize = 8;
    let size = |part: &Expr| part.cost.size as usize;
    let filter = tree.selection.filter.as_ref().map_or(0, size);
    let parts = tree.selection.untested_by_probe();
    let parts =
        parts.unwrap_or_else(|| tree.selection.filter.iter().flat_map(Expr::conjuncts).collect());
    // Each part of a filter is tested for about half the elements that the one before it is.
    let tested = parts.into_iter().rfold(0, |later, part| size(part) + later / 2);
    let terms: usize = tree.terms.iter().map(size).sum();
    let by_rows = 2 + tested + if tested > 0 { terms / PASSING } else { terms };
    // In a batch, each further element costs about an eighth as much for each node.
    (START + NODE * (filter + terms)) / by_rows.saturating_sub((filter + terms) / 8).max(1)
}
