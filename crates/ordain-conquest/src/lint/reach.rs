//! Warns of territories that cannot be reached from the main part of the map, or cannot reach it.

use ordain::Diagnostic;
use ordain_report::listed;

use super::Attainable;
use crate::findings::Findings;
use crate::graph::{Graph, reversed, steps_from, strong_components};
use crate::model::{Border, Model, Part};

pub fn check(model: &Model, attainable: &Attainable, findings: &mut Findings) {
    // A border whose condition is its own target can never be used to conquer that target.
    let can_open = |border: &&Border| {
        let target = Part::Territory(border.to);
        border.condition.is_none_or(|key| key != target && attainable.has(key))
    };
    let exits = |borders: &[Border]| borders.iter().filter(can_open).map(|it| it.to).collect();
    let graph: Graph = model.territories.iter().map(|it| exits(&it.borders)).collect();
    let sets = strong_components(&graph);
    let Some(main) = sets.iter().max_by_key(|set| (set.len(), std::cmp::Reverse(set[0]))) else {
        return;
    };
    let back = reversed(&graph);
    let (onward, homeward) = (steps_from(&graph, main[0]), steps_from(&back, main[0]));
    let is_named = |set: &&Vec<usize>| set.iter().all(|&it| !model.territories[it].is_misnamed);
    for set in sets.iter().filter(|_| graph.len() > 1).filter(is_named) {
        let names = listed(set.iter().map(|&it| model.territories[it].name.as_str()));
        let them = if set.len() == 1 { "it" } else { "them" };
        let is_closed = |graph: &Graph| {
            set.iter().flat_map(|&it| &graph[it]).all(|other| set.binary_search(other).is_ok())
        };
        // If every strongly connected component is a single territory, the map has no main part.
        // Then a territory is cut off only if it has no border in the given direction.
        let is_cut = |steps: &[Option<u32>], graph: &Graph| match main.len() {
            1 => is_closed(graph),
            _ => steps[set[0]].is_none(),
        };
        let place = &model.territories[set[0]].place;
        if is_cut(&onward, &back) {
            let hint = match is_closed(&back) {
                true => format!("no border that can open leads to {them}"),
                false => format!("the borders to {them} start in places that are cut off too"),
            };
            let message = format!("{names} cannot be reached from the rest of the map");
            findings.add(place, Diagnostic::warning("unreachable", message).with_hint(hint));
        }
        if is_cut(&homeward, &graph) {
            let hint = match is_closed(&graph) {
                true => format!("no border that can open leads out of {them}"),
                false => format!("the borders from {them} lead only to dead ends"),
            };
            let message = format!("{names} cannot be left for the rest of the map");
            findings.add(place, Diagnostic::warning("dead-end", message).with_hint(hint));
        }
    }
}
