//! Finds ships that can create or trigger themselves without end.
//!
//! The graph has a node for each occasion on which a type acts: its go, and each of its triggers.
//! An action leads to the occasions that it can bring about. A cycle may still end, as shots run
//! out of LP to take. So it counts only if none of its steps uses anything up, or if an action on
//! one of its occasions gives back what they use.

use std::collections::BTreeMap;

use ordain::Diagnostic;
use ordain_kit::Findings;
use ordain_report::quoted;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::survey::{ClassSet, Survey, members};
use crate::ability::{
    Action, CLASSES, Class, Deed, Effect, Kind, SELF_DESTRUCTED, Sides, Trigger, Types,
};
use crate::catalogue::ActionId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    /// A type on an occasion: 0 for its go, and from 1 for the triggers.
    Type(Kind, usize),
    /// Stands between an action on any type and all those types, or the edges would be quadratic.
    Class(Class, usize),
}

fn occasion(trigger: Option<Trigger>) -> usize {
    trigger.map_or(0, |trigger| 1 + trigger as usize)
}

struct Edge {
    from: Node,
    to: Node,
    action: Option<ActionId>,
    /// Whether it uses up LP, living ships or goes.
    consumes: bool,
}

pub fn check(survey: &Survey, findings: &mut Findings) {
    let (yard, edges) = (survey.yard, edges(survey));
    let lasting = Cycles::of(edges.iter().filter(|edge| !edge.consumes));
    let all = Cycles::of(edges.iter());
    let renewed = renewed_cycles(survey, &all, &edges);
    let mut warned = None;
    for edge in &edges {
        let is_endless = (!edge.consumes && lasting.holding(edge).is_some())
            || all.holding(edge).is_some_and(|cycle| renewed[cycle]);
        let (Node::Type(kind, _), Some(id)) = (edge.from, edge.action) else { continue };
        // The edges are in the order of their types, and once is enough for each.
        if !is_endless || warned.replace(kind) == Some(kind) {
            continue;
        }
        let name = quoted(yard.names.of(kind));
        let message = match yard.action(id).effect {
            Effect::Create { kind: made, .. } if made == kind => {
                format!("{name} can create itself without end")
            }
            Effect::Create { kind: made, .. } => {
                format!(
                    "{name} creates {}, which can lead back here without end",
                    quoted(yard.names.of(made))
                )
            }
            _ => format!(
                "this action of {name} can set off triggers that lead back to it without end"
            ),
        };
        let warning = Diagnostic::warning("endless", message)
            .with_hint("a battle in which that happens stops with an error");
        findings.add_with(warning, |warning| yard.locate_action(id, warning));
    }
}

fn edges(survey: &Survey) -> Vec<Edge> {
    let mut edges = Vec::new();
    let retreats = |kind| {
        let mut actions = survey.yard.actions_of(kind).iter();
        actions.any(|it| it.trigger.is_none() && matches!(it.effect, Effect::Retreat))
    };
    let retreats: Vec<_> = survey.yard.kinds().map(retreats).collect();
    for (owner, id, action) in survey.actions() {
        let from = Node::Type(owner, occasion(action.trigger));
        for (to, consumes) in consequences(survey, owner, action) {
            // Nothing takes a go after one that ends the battle.
            let is_last = matches!(to, Node::Type(kind, 0) if retreats[usize::from(kind)]);
            edges.extend((!is_last).then_some(Edge { from, to, action: Some(id), consumes }));
        }
        for class in members(survey.classes(owner)).filter(|_| action.trigger.is_some()) {
            let any = Node::Class(class, occasion(action.trigger));
            edges.push(Edge { from: any, to: from, action: None, consumes: false });
        }
    }
    edges
}

/// The occasions that an action can bring about, and whether it uses anything up on the way.
fn consequences(survey: &Survey, owner: Kind, action: &Action) -> Vec<(Node, bool)> {
    let in_classes = |classes: ClassSet, trigger| {
        members(classes).map(move |class| Node::Class(class, occasion(Some(trigger))))
    };
    let destroyed = Node::Type(owner, occasion(Some(Trigger::Destruction)));
    match &action.effect {
        Effect::Fire if survey.may_have_ap(owner) => {
            let any = |trigger| in_classes((1 << CLASSES) - 1, trigger).map(|node| (node, true));
            any(Trigger::Hit).chain(any(Trigger::Destruction)).collect()
        }
        Effect::SelfDestruct => vec![(destroyed, true)],
        // A formula for a count is the way to make a cycle end.
        Effect::Create { count, kind, .. } if count.fixed().is_some_and(|count| count > 0) => {
            vec![(Node::Type(*kind, 0), false)]
        }
        Effect::Counted(pick, deed) if pick.count.fixed().is_some_and(|count| count > 0) => {
            let (reach, harms) = (survey.reach(owner, pick), wreck_depth(action).is_some());
            let consumes = harms || !deed.is_mod();
            let triggers = deed.trigger().into_iter().chain(harms.then_some(Trigger::Destruction));
            let one = |kind, trigger| {
                let fits = reach & survey.classes(kind) != 0;
                Vec::from_iter(fits.then_some(Node::Type(kind, occasion(Some(trigger)))))
            };
            let nodes = triggers.flat_map(|trigger| match pick.types {
                Types::All => in_classes(reach, trigger).collect(),
                Types::Itself if pick.sides != Sides::Enemy => one(owner, trigger),
                Types::Named(kind) => one(kind, trigger),
                _ => Vec::new(),
            });
            nodes.map(|node| (node, consumes)).collect()
        }
        _ => Vec::new(),
    }
}

/// If an action can destroy, how far below 0 it leaves a wreck at the least.
fn wreck_depth(action: &Action) -> Option<i64> {
    match &action.effect {
        Effect::Fire | Effect::Counted(_, Deed::Blast) => Some(0),
        Effect::SelfDestruct => Some(-i64::from(SELF_DESTRUCTED)),
        Effect::Counted(_, Deed::Destroy { lp }) => Some(-i64::from(*lp)),
        Effect::Counted(_, Deed::Add { lp, .. }) => lp.fixed().is_none_or(|lp| lp < 0).then_some(0),
        Effect::Counted(_, Deed::Multiply { lp, .. }) => {
            lp.fixed().is_none_or(|lp| lp.is_below_one()).then_some(0)
        }
        _ => None,
    }
}

/// For each cycle, whether some action on its occasions gives back what the others use up.
fn renewed_cycles(survey: &Survey, cycles: &Cycles, edges: &[Edge]) -> Vec<bool> {
    let mut depths = vec![i64::MAX; cycles.count];
    for edge in edges {
        let depth = edge.action.and_then(|id| wreck_depth(survey.yard.action(id)));
        if let Some((cycle, depth)) = cycles.holding(edge).zip(depth) {
            depths[cycle] = depths[cycle].min(depth);
        }
    }
    let mut renewed = vec![false; cycles.count];
    for (owner, _, action) in survey.actions() {
        let Some(&cycle) = cycles.of_node.get(&Node::Type(owner, occasion(action.trigger))) else {
            continue;
        };
        // Healing is of no use to a wreck.
        let is_living = !matches!(action.trigger, Some(Trigger::Destruction | Trigger::Blast));
        renewed[cycle] |= match &action.effect {
            Effect::Create { count, .. } => count.fixed().is_some_and(|count| count > 0),
            Effect::Counted(pick, _) if pick.count.fixed().is_none_or(|count| count == 0) => false,
            Effect::Counted(_, Deed::Reconstruct { lp }) => {
                lp.fixed().is_some_and(|lp| lp > depths[cycle])
            }
            Effect::Counted(_, Deed::Add { lp, .. }) => {
                is_living && lp.fixed().is_some_and(|lp| lp > 0)
            }
            Effect::Repair => is_living,
            _ => false,
        };
    }
    renewed
}

/// The strongly connected components of a graph.
struct Cycles {
    of_node: BTreeMap<Node, usize>,
    count: usize,
}

impl Cycles {
    fn of<'a>(edges: impl Iterator<Item = &'a Edge>) -> Self {
        let (mut graph, mut indexes) = (DiGraph::<Node, ()>::new(), BTreeMap::new());
        for edge in edges {
            let [from, to]: [NodeIndex; 2] = [edge.from, edge.to]
                .map(|node| *indexes.entry(node).or_insert_with(|| graph.add_node(node)));
            graph.add_edge(from, to, ());
        }
        // Not Tarjan's, which petgraph writes with recursion.
        let components = kosaraju_scc(&graph);
        let members = components
            .iter()
            .enumerate()
            .flat_map(|(at, nodes)| nodes.iter().map(move |&node| (node, at)));
        Self {
            of_node: members.map(|(node, at)| (graph[node], at)).collect(),
            count: components.len(),
        }
    }

    /// The component that an edge lies within, if it lies on a cycle.
    fn holding(&self, edge: &Edge) -> Option<usize> {
        let component = self.of_node.get(&edge.from)?;
        (Some(component) == self.of_node.get(&edge.to)).then_some(*component)
    }
}
