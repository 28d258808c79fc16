//! The graph searches `reach`, `walk` and `path`. Each visits an entity at most once, and spends no
//! time on entities that it does not reach.

mod graph;
mod queue;

use ordain_builtins::{Cause, Datum, Fold, NONE};
use ordain_check::KindId;
use ordain_check::tree::{Aggregate, Expr, Local};
use ordain_world::Column;

use self::graph::{Graph, Stored, Successors, Test};
use self::queue::Queue;
use super::compile::Compiler;
use super::operand::Operand;
use super::{Cx, Failed, Scalar};
use crate::logical::work;

pub struct SearchCode {
    fold: Fold,
    kind: KindId,
    /// The variable for the entity that has been reached.
    element: Local,
    next: Successors,
    /// The formula for the cost of entering an entity, and the steps of work charged for it.
    cost: Option<(Operand<f64>, u64)>,
    /// Whether the result is the number of entities, in place of their list.
    only_counts: bool,
}

/// The working memory of a search. Later searches reuse it without having to clear `marks`.
#[derive(Default)]
pub struct Buffers {
    /// For each slot, the number of the last search that reached it.
    marks: Vec<u32>,
    search: u32,
    /// The slots of the entities reached, in the order of reaching them.
    reached: Vec<u32>,
    /// For each entry of `reached`, the index of its predecessor, or `NONE` for a start. Only `path` needs it.
    from: Vec<u32>,
    queue: Queue,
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
    fn reach(&mut self, slot: u32) {
        self.marks[slot as usize] = self.search;
        self.reached.push(slot);
    }

    #[inline(always)]
    fn reach_from(&mut self, slot: u32, from: u32) {
        self.reach(slot);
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

/// Returns the steps charged for a formula in a search. They are a third of the usual price,
/// because the search's loop is tighter than a statement's.
fn steps_of(formula: &Expr) -> u64 {
    formula.row_steps() / 3
}

impl SearchCode {
    /// Compiles a search, or returns `None` for any other aggregate. Its parts are never traced,
    /// because an explanation could not show thousands of steps.
    pub fn new(with: Compiler, tree: &Aggregate, only_counts: bool) -> Option<Self> {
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
            only_counts,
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
        let found = self.with_graph(cx, &mut buffers, starts, outer);
        let list = found.and_then(|way| {
            let entities = way.as_ref().unwrap_or(&buffers.reached);
            if self.only_counts {
                return Ok(Datum::Number(entities.len() as f64));
            }
            let admitted = cx.scratch.meter.admit_words(entities);
            cx.check(admitted)
        });
        cx.scratch.searches.push(buffers);
        list
    }

    /// Calls [`Self::search`] with the quickest way to find the successors.
    fn with_graph(
        &self,
        cx: &mut Cx,
        buffers: &mut Buffers,
        starts: &[Datum],
        outer: Option<Datum>,
    ) -> Result<Option<Vec<u32>>, Failed> {
        let (lists, test) = match &self.next {
            Successors::Computed(graph) => return self.search(cx, buffers, graph, starts, outer),
            Successors::Field(field, test) => (cx.state.column(*field).word_lists(), test),
        };
        let Some(Test { element, condition, steps }) = test else {
            let admits = |_: &mut Cx, _, _| Ok(true);
            return self.search(
                cx,
                buffers,
                &Stored { lists, admits, steps_per_test: 0 },
                starts,
                outer,
            );
        };
        if let Some(flag) = condition.field_of(*element)
            && let Column::Bool(flags) = cx.state.column(flag)
        {
            let flags = &flags[..];
            let admits = move |_: &mut Cx, _, successor| Ok(flags[successor as usize]);
            return self.search(
                cx,
                buffers,
                &Stored { lists, admits, steps_per_test: *steps },
                starts,
                outer,
            );
        }
        let admits = |cx: &mut Cx, slot, successor| {
            cx.scratch.set_scalar(self.element, Scalar::Word(slot));
            cx.scratch.set_scalar(*element, Scalar::Word(successor));
            Ok(condition.get(cx)? == 1)
        };
        self.search(cx, buffers, &Stored { lists, admits, steps_per_test: *steps }, starts, outer)
    }

    /// For `path`, returns the path, which is empty if there is none. Other searches return `None`,
    /// and leave their result in `buffers.reached`.
    fn search(
        &self,
        cx: &mut Cx,
        buffers: &mut Buffers,
        graph: &impl Graph,
        starts: &[Datum],
        outer: Option<Datum>,
    ) -> Result<Option<Vec<u32>>, Failed> {
        let charged = cx.scratch.meter.charge_each(starts.len(), work::VISIT);
        cx.check(charged)?;
        if self.fold == Fold::Walk {
            buffers.stack.extend(starts.iter().rev().map(Datum::word));
            return depth_first(cx, buffers, graph).map(|()| None);
        }
        let end = outer.as_ref().filter(|_| self.fold == Fold::Path).map(Datum::word);
        if end.is_some_and(|end| !buffers.is_new(end)) {
            return Ok(Some(Vec::new()));
        }
        for start in starts.iter().map(Datum::word) {
            if Some(start) == end {
                return Ok(Some(vec![start]));
            } else if buffers.is_new(start) {
                buffers.reach_from(start, NONE);
            }
        }
        let is_found = match (end, &self.cost) {
            (Some(end), Some((cost, steps)))
                if let Some(field) = cost.field_of(self.element)
                    && let Column::Number(prices) = cx.state.column(field) =>
            {
                let prices = &prices[..];
                cheapest_first(
                    cx,
                    buffers,
                    graph,
                    end,
                    (move |_: &mut Cx, slot| Ok(prices[slot as usize]), *steps),
                )?
            }
            (Some(end), Some((cost, steps))) => {
                let price = |cx: &mut Cx, slot| {
                    cx.scratch.set_scalar(self.element, Scalar::Word(slot));
                    cost.get(cx)
                };
                cheapest_first(cx, buffers, graph, end, (price, *steps))?
            }
            (Some(end), None) => breadth_first(cx, buffers, graph, end, f64::INFINITY)?,
            (None, _) => {
                let most = outer.map_or(f64::INFINITY, |steps| steps.number());
                return breadth_first(cx, buffers, graph, NONE, most).map(|_| None);
            }
        };
        Ok(Some(if is_found { buffers.way_to_last() } else { Vec::new() }))
    }
}

/// Searches breadth first for at most `most_steps` hops. Stops and returns true on reaching `end`.
#[inline(never)]
fn breadth_first(
    cx: &mut Cx,
    buffers: &mut Buffers,
    graph: &impl Graph,
    end: u32,
    most_steps: f64,
) -> Result<bool, Failed> {
    let (mut done, mut steps) = (0, 1.0);
    while done < buffers.reached.len() && steps <= most_steps {
        for at in std::mem::replace(&mut done, buffers.reached.len())..done {
            let reach = |_: &mut Cx, buffers: &mut Buffers, successor| {
                if end == NONE {
                    buffers.reach(successor)
                } else {
                    buffers.reach_from(successor, at as u32)
                }
                Ok(successor == end)
            };
            if graph.expand(cx, buffers, buffers.reached[at], reach)? {
                return Ok(true);
            }
        }
        steps += 1.0;
    }
    Ok(false)
}

fn depth_first(cx: &mut Cx, buffers: &mut Buffers, graph: &impl Graph) -> Result<(), Failed> {
    while let Some(slot) = buffers.stack.pop() {
        if buffers.is_new(slot) {
            buffers.reach(slot);
            let waiting = buffers.stack.len();
            graph.expand(cx, buffers, slot, |_, buffers, successor| {
                buffers.stack.push(successor);
                Ok(false)
            })?;
            buffers.stack[waiting..].reverse();
        }
    }
    Ok(())
}

/// Dijkstra's algorithm. Entering an entity has the same `price` from every neighbour, so the first
/// path found to it is the cheapest, and it is queued only once. Returns whether `end` was reached.
#[inline(never)]
fn cheapest_first(
    cx: &mut Cx,
    buffers: &mut Buffers,
    graph: &impl Graph,
    end: u32,
    (price, steps): (impl Fn(&mut Cx, u32) -> Result<f64, Failed>, u64),
) -> Result<bool, Failed> {
    (0..buffers.reached.len() as u32).for_each(|start| buffers.queue.push(0.0, 0.0, start));
    while let Some((so_far, at)) = buffers.queue.pop() {
        let enter = |cx: &mut Cx, buffers: &mut Buffers, successor| {
            let charged = cx.scratch.meter.charge(steps);
            cx.check(charged)?;
            let price = price(cx, successor)?;
            if price < 0.0 {
                return Err(cx.fail(Cause::NegativeCost));
            }
            buffers.queue.push(so_far, price, buffers.reached.len() as u32);
            buffers.reach_from(successor, at);
            Ok(successor == end)
        };
        if graph.expand(cx, buffers, buffers.reached[at as usize], enter)? {
            return Ok(true);
        }
    }
    Ok(false)
}
