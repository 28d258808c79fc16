//! Searches of the graph whose edges are link and set fields.

use super::Shape::{Item, Items, Number};
use super::folds::fold;
use super::{Builtin, Fold, Shape};

/// The world that the manual's examples run in: five towns in a row, each with its neighbours in
/// `near`.
pub const EXAMPLE_WORLD: &str = "\
kind Town { n: int; key(n); near: set Town }
setup {
  every 1..5 as i { spawn Town { n = i } }
  Town { near = [Town[n - 1], Town[n + 1]] }
}";

const START: (&str, Shape) = ("start", Item);
const NEXT: (&str, Shape) = ("next", Items);

pub static ALL: [Builtin; 5] = [
    fold("reach", &[START, NEXT], Items, Fold::Reach).doc(
        "The starts and all that can be reached from them: nearest first, and otherwise in the order found.",
        "map(reach(Town[3], near), n)",
        "[3,2,4,1,5]",
    ),
    fold("reach", &[START, NEXT, ("steps", Number)], Items, Fold::Reach).doc(
        "The same, within so many steps.",
        "map(reach([Town[1], Town[5]], near, 1), n)",
        "[1,5,2,4]",
    ),
    fold("walk", &[START, NEXT], Items, Fold::Walk).doc(
        "The same entities depth first, each before those that it leads to.",
        "map(walk(Town[3], near), n)",
        "[3,2,1,4,5]",
    ),
    fold("path", &[("from", Item), ("to", Item), NEXT], Items, Fold::Path).doc(
        "The shortest way, with both ends; empty if there is none.",
        "map(path(Town[4], Town[2], near), n)",
        "[4,3,2]",
    ),
    fold("path", &[("from", Item), ("to", Item), NEXT, ("cost", Number)], Items, Fold::Path).doc(
        "The cheapest way, where `cost` is that of entering `it`. A cost below 0 is a fault.",
        "map(path(Town[1], Town[3], near, n), n)",
        "[1,2,3]",
    ),
];
