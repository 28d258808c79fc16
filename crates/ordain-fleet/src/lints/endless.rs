//! Finds ships that can create or trigger themselves without end.
//!
//! The graph has a node for each *occasion* on which a ship type acts: its turn, and each of its
//! triggers. An action has an edge to each occasion that it can cause. A cycle may still end, for
//! example when shots have no LP left to take. So a cycle is reported only if none of its edges
//! consumes anything, or if an action on one of its occasions restores what is consumed.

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
    /// A ship type and an occasion on which it acts: 0 is its turn, and 1 onwards are the triggers.
    Type(Kind, usize),
    /// An occasion for all the types in a class. Actions that match any type go through this node,
    /// which avoids a quadratic number of edges.
    Class(Class, usize),
}

fn occasion(trigger: Option<Trigger>) -> usize {
    trigger.map_or(0, |trigger| 1 + trigger as usize)
}

struct Edge {
    from: Node,
    to: Node,
    action: Option<ActionId>,
    /// Whether the action uses up something finite: LP, living ships or turns.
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
        // Warn only once for each type. The edges are sorted by type, so the last warning is enough
        // to check.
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
            // A ship that retreats on its turn ends the battle, so no cycle continues through that
            // turn.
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

/// Returns the nodes that an action can lead to, each with whether the action uses up something
/// finite on the way.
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
        // Only fixed counts make an edge, because a formula is how authors make a cycle end.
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

/// Returns the least distance below 0 LP at which an action leaves a wreck, or `None` if the action
/// cannot destroy a ship.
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

/// Returns, for each cycle, whether an action at one of its nodes restores the LP or ships that the
/// cycle uses up.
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
        // Under these two triggers the ship is already a wreck, so healing cannot keep it going.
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
        // Kosaraju's algorithm is used because petgraph's Tarjan is recursive and could overflow
        // the stack.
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

    /// Returns the component that contains both ends of `edge`, or `None` if the edge is on no
    /// cycle.
    fn holding(&self, edge: &Edge) -> Option<usize> {
        let component = self.of_node.get(&edge.from)?;
        (Some(component) == self.of_node.get(&edge.to)).then_some(*component)
    }
}
