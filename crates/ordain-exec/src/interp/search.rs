//! The graph searches `reach`, `walk` and `path`. Each visits an entity at most once, and spends no
//! time on entities that it does not reach.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ordain_builtins::{Cause, Datum, Fold, Meter, NONE};
use ordain_check::tree::{Aggregate, Among, Entities, Expr, ExprKind, Local, Source};
use ordain_check::{FieldId, KindId};

use super::compile::Compiler;
use super::operand::{Operand, bare};
use super::{Code, Cx, Failed, Scalar};
use crate::logical::work;

pub struct SearchCode {
    fold: Fold,
    kind: KindId,
    /// The variable for the entity that has been reached.
    element: Local,
    next: Successors,
    /// The formula for the cost of entering an entity, and the steps of work charged for it.
    cost: Option<(Operand<f64>, u64)>,
}

enum Successors {
    /// A set or list field of the current entity, read in place, with an optional filter.
    Field(FieldId, Option<Test>),
    /// A formula that returns an entity or a list of them, and the steps of work charged for it.
    Computed(Code, u64),
}

/// A fixed-cost `where` on successors. It is tested only for entities that are not yet reached.
struct Test {
    element: Local,
    condition: Operand<u32>,
    steps: u64,
}

/// The working memory of a search. Later searches reuse it without having to clear `marks`.
#[derive(Default)]
pub struct Buffers {
    /// For each slot, the number of the last search that reached it.
    marks: Vec<u32>,
    search: u32,
    /// The slots of the entities reached, in the order of reaching them.
    reached: Vec<u32>,
    /// For each entry of `reached`, the index of its predecessor, or `NONE` for a start.
    from: Vec<u32>,
    /// The priority queue. An entry is the bits of an entity's cost so far, followed by its index
    /// in `reached`, which breaks ties.
    queue: BinaryHeap<Reverse<u128>>,
    stack: Vec<u32>,
}

impl Buffers {
    fn start(&mut self, slots: usize) {
        if self.marks.len() < slots || self.search == u32::MAX {
            // Zeroed memory costs nothing until it is touched.
            (self.marks, self.search) = (vec![0; slots + slots / 4], 0);
        }
        self.search += 1;
        self.reached.clear();
        self.from.clear();
        self.queue.clear();
        self.stack.clear();
    }

    /// Returns whether `slot` is valid and has not been reached by the current search.
    #[inline(always)]
    fn is_new(&self, slot: u32) -> bool {
        self.marks.get(slot as usize).is_some_and(|&mark| mark != self.search)
    }

    #[inline(always)]
    fn reach(&mut self, slot: u32, from: u32) {
        self.marks[slot as usize] = self.search;
        self.reached.push(slot);
        self.from.push(from);
    }

    /// Returns the path from a start to the entity that was reached last.
    fn way_to_last(&self) -> Vec<u32> {
        let earlier = |&at: &u32| Some(self.from[at as usize]).filter(|&from| from != NONE);
        let way = std::iter::successors(Some(self.reached.len() as u32 - 1), earlier);
        let mut way: Vec<_> = way.map(|at| self.reached[at as usize]).collect();
        way.reverse();
        way
    }
}

impl Successors {
    fn new(with: Compiler, element: Local, next: &Expr) -> Self {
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
            _ => Self::Computed(with.code(next), next.row_steps()),
        }
    }
}

/// Returns the steps charged for a formula in a search. They are a third of the usual price,
/// because the search's loop is tighter than a statement's.
fn steps_of(formula: &Expr) -> u64 {
    formula.row_steps() / 3
}

impl SearchCode {
    /// Compiles a search, or returns `None` for any other aggregate. Its parts are never traced,
    /// because an explanation could not show thousands of steps.
    pub fn new(with: Compiler, tree: &Aggregate) -> Option<Self> {
        let kind = tree.selection.ty.kind().filter(|_| tree.fold.is_search())?;
        let (with, element) = (Compiler::plain(with.library), tree.selection.element);
        let cost =
            tree.terms.get(1).map(|cost| (Operand::new(with, cost), work::QUEUED + steps_of(cost)));
        Some(Self {
            fold: tree.fold,
            kind,
            element,
            next: Successors::new(with, element, &tree.terms[0]),
            cost,
        })
    }

    /// Runs the search from `starts`, and returns the list of entities. `outer` is the goal of a
    /// `path`, or else the optional limit on the number of hops.
    pub fn run(
        &self,
        cx: &mut Cx,
        starts: &[Datum],
        outer: Option<Datum>,
    ) -> Result<Datum, Failed> {
        let mut buffers = cx.scratch.searches.pop().unwrap_or_default();
        buffers.start(cx.state.ids(self.kind).len());
        let found = self.search(cx, &mut buffers, starts, outer);
        let list = found.and_then(|way| {
            let entities = way.as_ref().unwrap_or(&buffers.reached);
            let meter = &mut cx.scratch.meter;
            let paid = meter
                .allow(entities.len() as u64)
                .and(meter.charge_each(entities.len(), Meter::ELEMENT));
            cx.check(paid).map(|()| entities.iter().copied().map(Datum::Word).collect())
        });
        cx.scratch.searches.push(buffers);
        list
    }

    /// For `path`, returns the path, which is empty if there is none. Other searches return `None`,
    /// and leave their result in `buffers.reached`.
    fn search(
        &self,
        cx: &mut Cx,
        buffers: &mut Buffers,
        starts: &[Datum],
        outer: Option<Datum>,
    ) -> Result<Option<Vec<u32>>, Failed> {
        let charged = cx.scratch.meter.charge_each(starts.len(), work::VISIT);
        cx.check(charged)?;
        if self.fold == Fold::Walk {
            buffers.stack.extend(starts.iter().rev().map(Datum::word));
            return self.depth_first(cx, buffers).map(|()| None);
        }
        let end = outer.as_ref().filter(|_| self.fold == Fold::Path).map(Datum::word);
        if end.is_some_and(|end| !buffers.is_new(end)) {
            return Ok(Some(Vec::new()));
        }
        for start in starts.iter().map(Datum::word) {
            if Some(start) == end {
                return Ok(Some(vec![start]));
            } else if buffers.is_new(start) {
                buffers.reach(start, NONE);
            }
        }
        let is_found = match (end, &self.cost) {
            (Some(end), Some((cost, steps))) => {
                self.cheapest_first(cx, buffers, end, (cost, *steps))?
            }
            (Some(end), None) => self.breadth_first(cx, buffers, end, f64::INFINITY)?,
            (None, _) => {
                let most = outer.map_or(f64::INFINITY, |steps| steps.number());
                return self.breadth_first(cx, buffers, NONE, most).map(|_| None);
            }
        };
        Ok(Some(if is_found { buffers.way_to_last() } else { Vec::new() }))
    }

    /// Calls `visit` for each unreached successor of `slot`. Stops and returns true if `visit`
    /// does.
    #[inline(always)]
    fn expand(
        &self,
        cx: &mut Cx,
        buffers: &mut Buffers,
        slot: u32,
        mut visit: impl FnMut(&mut Cx, &mut Buffers, u32) -> Result<bool, Failed>,
    ) -> Result<bool, Failed> {
        match &self.next {
            Successors::Field(field, test) => {
                let successors = cx.state.column(*field).word_lists().list(slot);
                let mut steps = work::VISIT + work::EDGE * successors.len() as u64;
                let mut is_done = false;
                for &successor in successors {
                    if !buffers.is_new(successor) {
                        continue;
                    }
                    if let Some(test) = test {
                        steps += test.steps;
                        cx.scratch.set_scalar(self.element, Scalar::Word(slot));
                        cx.scratch.set_scalar(test.element, Scalar::Word(successor));
                        if test.condition.get(cx)? == 0 {
                            continue;
                        }
                    }
                    if visit(cx, buffers, successor)? {
                        is_done = true;
                        break;
                    }
                }
                let charged = cx.scratch.meter.charge(steps);
                cx.check(charged).map(|()| is_done)
            }
            Successors::Computed(code, steps) => {
                cx.scratch.set_scalar(self.element, Scalar::Word(slot));
                let next = code.datum(cx)?;
                let successors = next.elements();
                let charged = cx
                    .scratch
                    .meter
                    .charge(work::VISIT + steps + work::EDGE * successors.len() as u64);
                cx.check(charged)?;
                for successor in successors.iter().map(Datum::word) {
                    if buffers.is_new(successor) && visit(cx, buffers, successor)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    /// Searches breadth first for at most `most_steps` hops. Stops and returns true on reaching
    /// `end`.
    fn breadth_first(
        &self,
        cx: &mut Cx,
        buffers: &mut Buffers,
        end: u32,
        most_steps: f64,
    ) -> Result<bool, Failed> {
        let (mut done, mut steps) = (0, 1.0);
        while done < buffers.reached.len() && steps <= most_steps {
            for at in std::mem::replace(&mut done, buffers.reached.len())..done {
                let reach = |_: &mut Cx, buffers: &mut Buffers, successor| {
                    buffers.reach(successor, at as u32);
                    Ok(successor == end)
                };
                if self.expand(cx, buffers, buffers.reached[at], reach)? {
                    return Ok(true);
                }
            }
            steps += 1.0;
        }
        Ok(false)
    }

    fn depth_first(&self, cx: &mut Cx, buffers: &mut Buffers) -> Result<(), Failed> {
        while let Some(slot) = buffers.stack.pop() {
            if buffers.is_new(slot) {
                buffers.reach(slot, NONE);
                let waiting = buffers.stack.len();
                self.expand(cx, buffers, slot, |_, buffers, successor| {
                    buffers.stack.push(successor);
                    Ok(false)
                })?;
                buffers.stack[waiting..].reverse();
            }
        }
        Ok(())
    }

    /// Dijkstra's algorithm. Entering an entity costs the same from every neighbour, so the first
    /// path found to it is the cheapest, and it is queued only once. Returns whether `end` was
    /// reached.
    fn cheapest_first(
        &self,
        cx: &mut Cx,
        buffers: &mut Buffers,
        end: u32,
        (cost, steps): (&Operand<f64>, u64),
    ) -> Result<bool, Failed> {
        buffers.queue.extend((0..buffers.reached.len() as u128).map(Reverse));
        while let Some(Reverse(entry)) = buffers.queue.pop() {
            // The bit patterns of non-negative floats sort in the same order as their values.
            let (so_far, at) = (f64::from_bits((entry >> 32) as u64), entry as u32);
            let enter = |cx: &mut Cx, buffers: &mut Buffers, successor| {
                let charged = cx.scratch.meter.charge(steps);
                cx.check(charged)?;
                cx.scratch.set_scalar(self.element, Scalar::Word(successor));
                let cost = cost.get(cx)?;
                if cost < 0.0 {
                    return Err(cx.fail(Cause::NegativeCost));
                }
                let entry =
                    u128::from((so_far + cost).to_bits()) << 32 | buffers.reached.len() as u128;
                buffers.queue.push(Reverse(entry));
                buffers.reach(successor, at);
                Ok(successor == end)
            };
            if self.expand(cx, buffers, buffers.reached[at as usize], enter)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
