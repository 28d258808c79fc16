//! The order of rules: as written, except where `after` and `before` say otherwise.

use std::collections::BTreeSet;

use ordain_syntax::ast;

use super::Checker;
use crate::Map;
use crate::homes::RULES;
use crate::index::Space;
use crate::program::Thing;

impl Checker<'_> {
    /// The rules' indexes in running order. Only a rule that says `after` or `before` leaves its place.
    pub(super) fn rule_order(&mut self, rules: &[&ast::Rule]) -> Vec<usize> {
        let by_name: Map<_, _> = rules
            .iter()
            .enumerate()
            .map(|(index, rule)| (self.key(RULES, &rule.name), index))
            .collect();
        let mut later = vec![Vec::new(); rules.len()];
        let mut earlier = vec![Vec::new(); rules.len()];
        let mut pushes_back = vec![Vec::new(); rules.len()];
        for (index, rule) in rules.iter().enumerate() {
            for (other, is_after) in rule
                .after
                .iter()
                .map(|name| (name, true))
                .chain(rule.before.iter().map(|name| (name, false)))
            {
                self.note_name(Space::Rules, &other.text, other.span);
                self.enter_package(other.span);
                if self.is_claimed_twice(RULES, &other.text, other.span) {
                    continue;
                }
                if let Some(&other) = by_name.get(&self.key(RULES, other)) {
                    let (first, second) = if is_after { (other, index) } else { (index, other) };
                    later[first].push(second);
                    earlier[second].push(first);
                    pushes_back[second].extend((!is_after).then_some(first));
                } else if !matches!(self.names.things.get(&other.text), Some(Thing::Broken)) {
                    self.error(
                        other.span,
                        "unknown-rule",
                        format!("unknown rule `{}`", other.text),
                    )
                    .nearest(&other.text, rules.iter().map(|rule| rule.name.text.as_str()));
                }
            }
        }
        // A rule that runs `before` another takes that one's place in the queue, if it is earlier.
        let mut place = vec![usize::MAX; rules.len()];
        for start in 0..rules.len() {
            let mut pending = vec![start];
            while let Some(rule) = pending.pop() {
                if place[rule] == usize::MAX {
                    place[rule] = start;
                    pending.extend(&pushes_back[rule]);
                }
            }
        }
        let mut waits: Vec<_> = earlier.iter().map(Vec::len).collect();
        let mut ready: BTreeSet<_> = (0..rules.len())
            .filter(|&rule| waits[rule] == 0)
            .map(|rule| (place[rule], rule))
            .collect();
        let mut order = Vec::new();
        while let Some((_, rule)) = ready.pop_first() {
            order.push(rule);
            for &next in &later[rule] {
                waits[next] -= 1;
                ready.extend((waits[next] == 0).then_some((place[next], next)));
            }
        }
        let waiting_for =
            |&rule: &usize| earlier[rule].iter().copied().find(|&other| waits[other] > 0);
        // Going back far enough from any rule that still waits ends on a cycle.
        let stuck = (0..rules.len()).find(|&rule| waits[rule] > 0);
        if let Some(first) = std::iter::successors(stuck, waiting_for).nth(rules.len()) {
            let rest = std::iter::successors(waiting_for(&first), waiting_for)
                .take_while(|&rule| rule != first);
            let names: Vec<_> = [first]
                .into_iter()
                .chain(rest)
                .chain([first])
                .map(|rule| rules[rule].name.text.as_str())
                .collect();
            self.error(
                rules[first].name.span,
                "cycle",
                format!(
                    "these rules cannot be ordered, as they form a cycle: {}",
                    names.join(" after ")
                ),
            )
            .hint("remove one `after` or `before`");
        }
        order
    }
}
