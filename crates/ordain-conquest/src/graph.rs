//! Walks over directed graphs. None recurses, as a map may be one long chain.

/// For each node, the nodes that it leads to.
pub type Graph = Vec<Vec<usize>>;

pub fn reversed(graph: &Graph) -> Graph {
    let mut back = vec![Vec::new(); graph.len()];
    for (from, targets) in graph.iter().enumerate() {
        targets.iter().for_each(|&to| back[to].push(from));
    }
    back
}

/// The fewest steps from `start` to each node.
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

/// The sets of nodes that all lead to each other, by Kosaraju's method. Each is sorted, and comes
/// after every set that it leads to.
pub fn strong_components(graph: &Graph) -> Vec<Vec<usize>> {
    let back = reversed(graph);
    let (mut seen, mut finished) = (vec![false; graph.len()], Vec::new());
    let mut first_sight = |node: usize| !std::mem::replace(&mut seen[node], true);
    for root in 0..graph.len() {
        let mut path = Vec::from_iter(first_sight(root).then(|| (root, back[root].iter())));
        while let Some((node, rest)) = path.last_mut() {
            if let Some(&next) = rest.find(|&&next| first_sight(next)) {
                path.push((next, back[next].iter()));
            } else {
                finished.push(*node);
                path.pop();
            }
        }
    }
    let mut unplaced = vec![true; graph.len()];
    let mut place = |node: &usize| std::mem::take(&mut unplaced[*node]);
    let mut components = Vec::new();
    for root in finished.into_iter().rev() {
        if place(&root) {
            let (mut members, mut done) = (vec![root], 0);
            while let Some(&node) = members.get(done) {
                members.extend(graph[node].iter().copied().filter(&mut place));
                done += 1;
            }
            members.sort_unstable();
            components.push(members);
        }
    }
    components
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
