//! Algorithms on directed graphs. They avoid recursion, because a map that is one long chain would
//! overflow the stack.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// Adjacency lists: for each node, the nodes that its edges lead to.
pub type Graph = Vec<Vec<usize>>;

pub fn reversed(graph: &Graph) -> Graph {
    let mut back = vec![Vec::new(); graph.len()];
    for (from, targets) in graph.iter().enumerate() {
        targets.iter().for_each(|&to| back[to].push(from));
    }
    back
}

/// Returns the length of the shortest path from `start` to each node, or `None` where there is
/// none.
pub fn steps_from(graph: &Graph, start: usize) -> Vec<Option<u32>> {
    let (mut steps, mut queue) = (vec![None; graph.len()], std::collections::VecDeque::new());
    steps[start] = Some(0);
    queue.push_back((start, 0));
    while let Some((node, so_far)) = queue.pop_front() {
        for &next in &graph[node] {
            if steps[next].is_none() {
                steps[next] = Some(so_far + 1);
                queue.push_back((next, so_far + 1));
            }
        }
    }
    steps
}

/// Returns the strongly connected components. Each is sorted, and comes after every component that
/// it leads to.
pub fn strong_components(graph: &Graph) -> Vec<Vec<usize>> {
    let mut nodes = DiGraph::<(), ()>::new();
    let indexes: Vec<_> = graph.iter().map(|_| nodes.add_node(())).collect();
    for (&from, targets) in indexes.iter().zip(graph) {
        nodes.extend_with_edges(targets.iter().map(|&to| (from, indexes[to])));
    }
    let sorted = |set: Vec<NodeIndex>| {
        let mut members: Vec<_> = set.into_iter().map(NodeIndex::index).collect();
        members.sort_unstable();
        members
    };
    // Kosaraju's algorithm is used because petgraph implements Tarjan's with recursion.
    kosaraju_scc(&nodes).into_iter().map(sorted).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_are_the_nodes_that_reach_each_other_and_follow_their_targets() {
        let mut random = ordain::Random::new(1);
        for _ in 0..200 {
            let targets = |_| (0..random.below(3)).map(|_| random.below(9)).collect();
            let graph: Graph = (0..9).map(targets).collect();
            let components = strong_components(&graph);
            let rank = |node| components.iter().position(|set| set.contains(&node)).unwrap();
            let leads = |from, to: usize| steps_from(&graph, from)[to].is_some();
            for (a, b) in (0..81).map(|pair| (pair / 9, pair % 9)) {
                assert_eq!(rank(a) == rank(b), leads(a, b) && leads(b, a), "{graph:?}");
                assert!(!leads(a, b) || rank(a) >= rank(b), "{graph:?}");
            }
        }
    }
}
