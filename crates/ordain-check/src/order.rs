//! The order of rules: as written, except where `after` and `before` say otherwise.

use std::collections::BTreeSet;

use ordain_syntax::ast::{self, Name};

use crate::Map;
use crate::index::Space;
use crate::names::homes::RULES;
use crate::names::{Symbols, Thing};
use crate::session::Session;
use crate::tree::Rule;

/// Which rules must run before which. A rule is identified by its index in source order.
struct Constraints {
    /// For each rule, the rules that must run after it.
    later: Vec<Vec<usize>>,
    /// For each rule, the rules that must run before it.
    earlier: Vec<Vec<usize>>,
    /// For each rule, the rules that name it in their `before` clause.
    jump_ahead: Vec<Vec<usize>>,
}

/// Sorts `rules` into the order in which they run. `written` holds their syntax trees, at the same
/// indexes.
pub fn sort(
    session: &mut Session,
    symbols: &mut Symbols,
    written: &[&ast::Rule],
    rules: Vec<Rule>,
) -> Vec<Rule> {
    let constraints = Constraints::of(session, symbols, written);
    let order = constraints.topological_order();
    if order.len() < written.len() {
        constraints.report_cycle(session, written, &order);
    }
    let mut rules: Vec<_> = rules.into_iter().map(Some).collect();
    order.into_iter().filter_map(|place| rules[place].take()).collect()
}

impl Constraints {
    fn of(session: &mut Session, symbols: &mut Symbols, rules: &[&ast::Rule]) -> Self {
        let keys = rules.iter().map(|rule| symbols.key(RULES, &rule.name));
        let by_key: Map<_, _> = keys.zip(0..).collect();
        let mut resolve = |other: &Name| {
            session.index.note_name(Space::Rules, &other.text, other.span);
            symbols.enter_package(other.span);
            if symbols.is_claimed_twice(session, RULES, &other.text, other.span) {
                return None;
            }
            let found = by_key.get(&symbols.key(RULES, other)).copied();
            let is_broken = matches!(symbols.names.things.get(&other.text), Some(Thing::Broken));
            if found.is_none() && !is_broken {
                session
                    .error(other.span, "unknown-rule", format!("unknown rule `{}`", other.text))
                    .nearest(&other.text, rules.iter().map(|rule| rule.name.text.as_str()));
            }
            found
        };
        let empty = vec![Vec::new(); rules.len()];
        let mut constraints =
            Self { later: empty.clone(), earlier: empty.clone(), jump_ahead: empty };
        for (place, rule) in rules.iter().enumerate() {
            for other in rule.after.iter().filter_map(&mut resolve) {
                constraints.add(other, place);
            }
            for other in rule.before.iter().filter_map(&mut resolve) {
                constraints.add(place, other);
                constraints.jump_ahead[other].push(place);
            }
        }
        constraints
    }

    fn add(&mut self, first: usize, second: usize) {
        self.later[first].push(second);
        self.earlier[second].push(first);
    }

    /// Returns each rule's priority; of the rules that are ready, the lowest runs first. The
    /// priority is the rule's own index, or the index of the earliest rule that it must run
    /// `before`, if lower.
    fn priorities(&self) -> Vec<usize> {
        let mut priorities = vec![usize::MAX; self.later.len()];
        for start in 0..priorities.len() {
            let mut pending = vec![start];
            while let Some(rule) = pending.pop() {
                if priorities[rule] == usize::MAX {
                    priorities[rule] = start;
                    pending.extend(&self.jump_ahead[rule]);
                }
            }
        }
        priorities
    }

    /// Returns the rules' indexes in running order, without the rules that are on a cycle or depend
    /// on one.
    fn topological_order(&self) -> Vec<usize> {
        let priorities = self.priorities();
        let mut waits: Vec<_> = self.earlier.iter().map(Vec::len).collect();
        let unconstrained = (0..waits.len()).filter(|&rule| waits[rule] == 0);
        let mut ready: BTreeSet<_> = unconstrained.map(|rule| (priorities[rule], rule)).collect();
        let mut order = Vec::new();
        while let Some((_, rule)) = ready.pop_first() {
            order.push(rule);
            for &next in &self.later[rule] {
                waits[next] -= 1;
                if waits[next] == 0 {
                    ready.insert((priorities[next], next));
                }
            }
        }
        order
    }

    fn report_cycle(&self, session: &mut Session, rules: &[&ast::Rule], ordered: &[usize]) {
        let mut is_stuck = vec![true; rules.len()];
        ordered.iter().for_each(|&rule| is_stuck[rule] = false);
        let waiting_for =
            |&rule: &usize| self.earlier[rule].iter().copied().find(|&other| is_stuck[other]);
        // Every stuck rule waits for another, so following `rules.len()` such edges ends on a
        // cycle.
        let stuck = (0..rules.len()).find(|&rule| is_stuck[rule]);
        if let Some(first) = std::iter::successors(stuck, waiting_for).nth(rules.len()) {
            let rest = std::iter::successors(waiting_for(&first), waiting_for)
                .take_while(|&rule| rule != first);
            let names: Vec<_> = [first]
                .into_iter()
                .chain(rest)
                .chain([first])
                .map(|rule| rules[rule].name.text.as_str())
                .collect();
            session
                .error(
                    rules[first].name.span,
                    "cycle",
                    format!(
                        "these rules cannot be ordered, as they form a cycle: {}",
                        names.join(" after ")
                    ),
                )
                .hint("remove one `after` or `before`");
        }
    }
}
