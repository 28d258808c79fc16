//! Aggregates for one row: finds the elements, and chooses the evaluator for them.

mod caching;
mod elements;

use std::sync::{Arc, OnceLock};

use ordain_builtins::{Cause, Datum, Fold, Limit, NONE, Reducer, random, table};
use ordain_check::Type;
use ordain_check::tree::{Aggregate, Expr, ExprKind, Source};
use ordain_syntax::with_stack;
use ordain_world::Runs;
use smallvec::SmallVec;

use self::elements::{ElementCode, weighed};
use super::compile::Compiler;
use super::dependencies::Dependencies;
use super::memo::AggregateId;
use super::operand::{AnyOperand, bare};
use super::search::SearchCode;
use super::{Code, Cx, Failed, draw_place};
use crate::frame::Vector;
use crate::logical::{Candidates, Probed};
use crate::settings::{FEW_ROWS, Options};

/// Computes an aggregate over entities in batches, with the same result bits and the same charged
/// work as the row evaluator.
pub trait AggregateOperator: Send + Sync {
    /// Returns the aggregate's value for each enclosing row, with poison where it faults.
    fn for_rows(&self, cx: &mut Cx, code: &AggregateCode, rows: Enclosing)
    -> Result<Vector, Limit>;

    /// Reduces the candidates of the current row.
    fn for_candidates(&self, cx: &mut Cx, candidates: &Runs) -> Result<Reduced, Limit>;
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
    id: AggregateId,
    is_in_lanes: bool,
    /// Whether all its parts are plain.
    is_innermost: bool,
    /// From how many elements of one row a batch is quicker, if the batch evaluator can compute them.
    fewest_batched: Option<usize>,

    /// The entities to aggregate over, or `None` if the aggregate ranges over a list.
    pub candidates: Option<Candidates>,
    /// The list to range over, or for entities, the value to look up in an index.
    source: Option<AnyOperand>,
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
        let (candidates, source) = match &tree.selection.source {
            Source::Entities(entities) => (
                Some(Candidates::new(entities)),
                entities.probe.as_ref().map(|probe| AnyOperand::new(plain, &probe.value)),
            ),
            other @ (Source::Link(_) | Source::List(_) | Source::Ensure(_)) => {
                (None, other.exprs().first().map(|list| AnyOperand::new(with, list)))
            }
        };
        let is_innermost = tree.parts().all(|part| part.cost.is_plain);
        Self {
            steps: tree.element_steps(),
            // A search that is only counted has another result than its copies.
            id: (tree.shared_text.filter(|_| ty != Type::Number))
                .map_or(AggregateId::Address(Arc::as_ptr(&tree).addr()), AggregateId::Text),
            is_in_lanes: tree.runs_in_lanes(),
            is_innermost,
            fewest_batched: (with.traced.is_none() && may_batch(&tree))
                .then(|| fewest_batched(&tree)),
            candidates,
            source,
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
        let (Some(key), Some(candidates)) = (self.draw.first(), &self.candidates) else {
            return self.remembered(cx);
        };
        self.drawn(cx, key, candidates)
    }

    #[inline(never)]
    fn drawn(&self, cx: &mut Cx, key: &Code, candidates: &Candidates) -> Result<Datum, Failed> {
        let key = key.number(cx)?;
        let except = self.draw.get(1).map_or(Ok(NONE), |except| except.word(cx))?;
        let weighed = self.remembered(cx)?;
        let [entities, totals] = [0, 1].map(|part| weighed.list()[part].list());
        let place = match self.tree.terms[..] {
            [] => draw_place(cx.state, candidates.kind, key, entities, Datum::word, except),
            _ => random::weighted(key, totals, Datum::number),
        };
        Ok(place.map_or(Datum::Word(NONE), |place| entities[place].clone()))
    }

    /// Returns whether the candidates are looked up in an index.
    pub fn probes(&self) -> bool {
        self.source.is_some()
    }

    /// Evaluates, for the current row, the value to look up in an index.
    #[inline]
    pub fn probed(&self, cx: &mut Cx) -> Result<Probed, Limit> {
        Ok(match self.source.as_ref().map(|value| value.datum(cx)) {
            Some(value) => cx.survive(value)?.map_or(Probed::Faulted, Probed::Value),
            None => Probed::Nothing,
        })
    }

    fn compute(&self, cx: &mut Cx) -> Result<Datum, Failed> {
        let Some(candidates) = &self.candidates else { return self.of_list(cx) };
        let anchor = candidates.anchor.map_or(NONE, |anchor| cx.scratch.local(anchor).word());
        let probed = self.probed(cx);
        let probed = cx.check(probed)?;
        if let Some(slots) = candidates.listed(cx.state, anchor, &probed)
            && !self.is_batched(cx, slots.len())
        {
            let charged = Candidates::charge_listed(&mut cx.scratch.meter, slots, self.steps);
            cx.check(charged)?;
            if self.elements.only_counts {
                return Ok(Datum::Number(slots.len() as f64));
            }
            return self.over(cx, slots);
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
        let found =
            candidates.find(cx.state, anchor, probed, &mut runs, &mut cx.scratch.meter, self.steps);
        cx.check(found)?;
        if has_faulted && self.elements.trusts_probe && !runs.is_empty() {
            // The condition that has been left out would fault for the first candidate.
            self.source.as_ref().map(|value| value.datum(cx)).transpose()?;
            return Err(cx.fail(Cause::ReadThroughNone));
        }
        if self.elements.only_counts {
            Ok(Datum::Number(runs.len() as f64))
        } else if self.is_batched(cx, runs.len()) {
            self.in_batches(cx, &runs, |cx| self.over_runs(cx, &runs))
        } else {
            self.over_runs(cx, &runs)
        }
    }

    #[inline(never)]
    fn of_list(&self, cx: &mut Cx) -> Result<Datum, Failed> {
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
        let slots = list.list().iter().map(Datum::word);
        if self.is_batched(cx, slots.len()) && slots.clone().all(|slot| slot != NONE) {
            let mut runs = Runs::default();
            runs.extend(slots);
            return self.in_batches(cx, &runs, |cx| self.over(cx, list.list()));
        }
        self.over(cx, list.list())
    }

    fn over_runs(&self, cx: &mut Cx, runs: &Runs) -> Result<Datum, Failed> {
        let mut slots = SmallVec::<[u32; 64]>::new();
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

    /// `by_rows` computes the same in the row evaluator.
    #[inline(never)]
    fn in_batches(
        &self,
        cx: &mut Cx,
        runs: &Runs,
        by_rows: impl FnOnce(&mut Cx) -> Result<Datum, Failed>,
    ) -> Result<Datum, Failed> {
        let reduced = with_stack(|| self.operator(cx).for_candidates(cx, runs));
        match cx.check(reduced)? {
            Reduced::Value(value) => return Ok(value),
            Reduced::Empty => return self.finish(cx, &Reducer::new(self.tree.fold), None),
            Reduced::Weighed(entities, weights) => return cx.check(weighed(entities, weights)),
            Reduced::Faulted => {}
        }
        // The batch run faulted, so rerun the elements, without charge, to find the cause. The
        // rerun is row by row, or each nested aggregate would also run twice.
        let meter = std::mem::replace(&mut cx.scratch.meter, cx.library.meter());
        let options = &Options { batch: false, ..Options::default() };
        let result = by_rows(&mut Cx { options, scratch: cx.scratch, ..*cx });
        cx.scratch.meter = meter;
        result
    }
}

/// Returns whether the batch evaluator can reduce the elements of one row. It takes a list of
/// entities if each costs the same, as the list's work is then charged before they run.
fn may_batch(tree: &Aggregate) -> bool {
    let selection = &tree.selection;
    let is_plain = |part: &Expr| part.cost.is_plain && !part.free().contains_key(&selection.index);
    let is_list_of_entities = matches!(selection.source, Source::List(_))
        && selection.ty.kind().is_some()
        && tree.fold.is_reduction()
        && tree.per_element().next().is_some()
        && tree.per_element().all(is_plain);
    tree.runs_in_lanes() || is_list_of_entities
}

/// Estimates from how many elements one row's aggregate is quicker in batches. The prices are in
/// the time that the row evaluator takes for a node.
fn fewest_batched(tree: &Aggregate) -> usize {
    const START: usize = 400;
    /// A batch pays this for each node, however few its rows are.
    const NODE: usize = 6;
    /// A batch computes the terms of all elements. About one in this many passes a filter.
    const PASSING: usize = 8;
    let size = |part: &Expr| part.cost.size as usize;
    let filter = tree.selection.filter.as_ref().map_or(0, size);
    let tested =
        tree.selection.untested_by_probe().map_or(filter, |it| it.into_iter().map(size).sum());
    let terms: usize = tree.terms.iter().map(size).sum();
    let by_rows = 2 + tested + if tested > 0 { terms / PASSING } else { terms };
    // In a batch, each further element costs about an eighth as much for each node.
    (START + NODE * (filter + terms)) / by_rows.saturating_sub((filter + terms) / 8).max(1)
}
