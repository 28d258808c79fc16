//! Aggregates: functions over a list or a set of entities, with a formula for each element.

use super::Shape::{Bool, Item, Items, Number, Set};
use super::{Body, Builtin, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Count,
    Sum,

    Product,
    Avg,
    Min,
    Max,
    Any,
    All,
    Find,
    Choose,
    /// Prepares a weighted `pick`. The result is two lists: the elements whose weight is above 0,
    /// and the running totals of their weights.
    Pick,
    /// `pick` from a set of entities. The term, if there is one, is each entity's weight.
    Draw,
    Map,
    Filter,
    Sort,
    SortDescending,
    /// Sorts with a comparator. The element variable holds the pair being compared, and the term is
    /// true if the first of the pair goes first.
    SortWith,
    /// Builds a hash set of the elements, which must be `Datum::Word`s, for constant-time
    /// membership tests.
    HashTable,
    /// A breadth-first graph search. Here and in `Walk` and `Path`, the list holds the start nodes,
    /// and the first term computes a node's successors.
    Reach,
    Walk,
    Path,
}

impl Fold {
    pub fn is_search(self) -> bool {
        matches!(self, Self::Reach | Self::Walk | Self::Path)
    }

    /// Whether the result is one number, bool or element, which no random draw chooses.
    pub fn is_reduction(self) -> bool {
        use Fold::*;
        matches!(self, Count | Sum | Product | Avg | Min | Max | Any | All | Find | Choose)
    }

    /// Whether the result is a list with an entry for each element that passes a `where`.
    pub fn lists(self) -> bool {
        matches!(self, Self::Filter | Self::Map | Self::Sort | Self::SortDescending)
    }
}

pub(super) const fn fold(
    name: &'static str,
    params: &'static [(&'static str, Shape)],
    result: Shape,
    fold: Fold,
) -> Builtin {
    Builtin::new(name, params, result, Body::Fold(fold))
}

const S: (&str, Shape) = ("s", Set);
const E: (&str, Shape) = ("e", Number);
const CONDITION: (&str, Shape) = ("condition", Bool);

pub static ALL: [Builtin; 16] = [
    fold("count", &[S], Number, Fold::Count).doc(
        "How many elements there are.",
        "count([4, 5, 6] where it > 4)",
        "2",
    ),
    fold("sum", &[S, E], Number, Fold::Sum).doc(
        "The total; 0 over nothing.",
        "sum(1..3, it * it)",
        "14",
    ),
    fold("product", &[S, E], Number, Fold::Product).doc(
        "The product; 1 over nothing.",
        "product(1..4, it)",
        "24",
    ),
    fold("avg", &[S, E], Number, Fold::Avg).doc(
        "The average; 0 over nothing.",
        "avg([1, 2, 6])",
        "3",
    ),
    fold("avg", &[S, E, ("weight", Number)], Number, Fold::Avg).doc(
        "The weighted average; 0 over no weight.",
        "avg([1, 3], it, it)",
        "2.5",
    ),
    fold("min", &[S, E], Number, Fold::Min).doc(
        "The least value; 0 over nothing.",
        "min([3, 1, 2])",
        "1",
    ),
    fold("min", &[S, E, ("default", Number)], Number, Fold::Min).doc(
        "The least value; `default` over nothing.",
        "min([1] where it > 1, it, 9)",
        "9",
    ),
    fold("max", &[S, E], Number, Fold::Max).doc(
        "The greatest value; 0 over nothing.",
        "max([3, 1, 2], -it)",
        "-1",
    ),
    fold("max", &[S, E, ("default", Number)], Number, Fold::Max).doc(
        "The greatest value; `default` over nothing.",
        "max([], it, -1)",
        "-1",
    ),
    fold("any", &[S, CONDITION], Bool, Fold::Any).doc(
        "Whether it holds for some element. It stops at the first.",
        "any([1, 0], 1 / it == 1)",
        "true",
    ),
    fold("all", &[S, CONDITION], Bool, Fold::All).doc(
        "Whether it holds for every element; true over nothing.",
        "all([2, 3], it % 2 == 0)",
        "false",
    ),
    fold("find", &[S, CONDITION], Item, Fold::Find).doc(
        "The first element for which it holds, or none.",
        "find([1, 5, 9], it > 2)",
        "5",
    ),
    fold("choose", &[S, E], Item, Fold::Choose).doc(
        "The element with the greatest `e`, the first on a tie, or none.",
        "choose([1, -3, 3], abs(it))",
        "-3",
    ),
    fold("map", &[S, ("e", Item)], Items, Fold::Map).doc(
        "The list of `e` for each element.",
        "map(1..3, it * 2)",
        "[2,4,6]",
    ),
    fold("filter", &[S, CONDITION], Items, Fold::Filter).doc(
        "The list of the elements for which it holds.",
        "filter(1..5, it % 2 == 1)",
        "[1,3,5]",
    ),
    fold("sort", &[S, ("key", Item)], Items, Fold::Sort).doc(
        "The elements by rising key. Ties keep their order.",
        "sort([2, -3, 1], abs(it))",
        "[1,2,-3]",
    ),
];
