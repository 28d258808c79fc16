//! Searches for owners and armies under which a transform would run.

use std::collections::BTreeMap;

use super::Attainable;
use crate::model::{Condition, Logic, Operator, Transform, Whose};

/// The budget of search steps for one transform. A search that exhausts its budget proves nothing.
const STEPS_EACH: usize = 200_000;
/// The budget of search steps for all the transforms of a map.
const STEPS_IN_ALL: usize = 20_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Neutral,
    Current,
    Rival,
}

fn admits(whose: Whose, owner: Owner) -> bool {
    match whose {
        Whose::Anyone => true,
        Whose::Own => owner == Owner::Current,
        Whose::Neutral => owner == Owner::Neutral,
        Whose::Players => owner != Owner::Neutral,
        Whose::OtherPlayers => owner == Owner::Rival,
        Whose::Others => owner != Owner::Current,
    }
}

/// Returns the fewest and the most armies that satisfy `condition`.
fn bounds(condition: &Condition) -> (f64, f64) {
    let least = condition.least.map_or(1.0, |least| least.ceil().max(1.0));
    (least, condition.most.map_or(f64::MAX, f64::floor))
}

pub fn can_hold(condition: &Condition, attainable: &Attainable) -> Result<(), &'static str> {
    let (least, most) = bounds(condition);
    if most < 1.0 {
        Err("a territory always has at least 1 army")
    } else if least > most {
        Err("no count of armies is both at least `<minvalue>` and at most `<maxvalue>`")
    } else if !admits(condition.whose, Owner::Neutral)
        && !attainable.territories[condition.territory]
    {
        Err("no player can hold its territory")
    } else {
        Ok(())
    }
}

pub struct Search<'a> {
    pub attainable: &'a Attainable,
    steps_left: usize,
}

/// A variable of the search: a territory, the conditions that read it, and enough pairs of owner
/// and armies to produce every outcome of those conditions.
struct Unknown {
    conditions: Vec<usize>,
    states: Vec<(Owner, f64)>,
}

impl<'a> Search<'a> {
    pub fn new(attainable: &'a Attainable) -> Self {
        Self { attainable, steps_left: STEPS_IN_ALL }
    }

    /// Returns true if a search proves that the transform never runs. `on` is the territory that
    /// the transform belongs to, or `None` for a transform of the whole map.
    pub fn rules_out(&mut self, transform: &Transform, on: Option<usize>) -> bool {
        let unknowns = self.unknowns(transform, on);
        let mut truths = vec![None; transform.conditions.len()];
        let mut steps = self.steps_left.min(STEPS_EACH);
        self.steps_left -= steps;
        // The backtracking stack: for each unknown so far, how many of its states have been tried.
        let mut tried = vec![0];
        let is_ruled_out = loop {
            let Some(level) = tried.len().checked_sub(1) else { break true };
            let Some(unknown) = unknowns.get(level) else { break false };
            let state = unknown.states.get(tried[level]);
            for &number in &unknown.conditions {
                let condition = &transform.conditions[number];
                let (least, most) = bounds(condition);
                truths[number] = state.map(|&(owner, armies)| {
                    admits(condition.whose, owner) && (least..=most).contains(&armies)
                });
            }
            tried[level] += 1;
            steps = steps.saturating_sub(unknown.conditions.len());
            if state.is_none() {
                tried.pop();
            } else if value(&transform.formula, &truths, &mut steps) != Some(false) {
                tried.push(0);
            }
            if steps == 0 {
                break false;
            }
        };
        self.steps_left += steps;
        is_ruled_out
    }

    fn unknowns(&self, transform: &Transform, on: Option<usize>) -> Vec<Unknown> {
        let mut read = BTreeMap::from_iter(on.map(|own| (own, Vec::new())));
        for (number, condition) in transform.conditions.iter().enumerate() {
            read.entry(condition.territory).or_default().push(number);
        }
        let unknown = |(territory, conditions): (usize, Vec<usize>)| {
            let edges = conditions.iter().map(|&number| bounds(&transform.conditions[number]));
            let mut counts: Vec<_> = edges.flat_map(|(least, most)| [least, most + 1.0]).collect();
            counts.push(1.0);
            counts.sort_by(f64::total_cmp);
            counts.dedup();
            counts.retain(|count| (1.0..f64::MAX).contains(count));
            let owners =
                [Owner::Neutral, Owner::Current, Owner::Rival].into_iter().filter(|&owner| {
                    (owner == Owner::Neutral || self.attainable.territories[territory])
                        && (on != Some(territory) || admits(transform.applies_to, owner))
                });
            let states = owners.flat_map(|owner| counts.iter().map(move |&count| (owner, count)));
            Unknown { states: states.collect(), conditions }
        };
        read.into_iter().map(unknown).collect()
    }
}

/// Evaluates a formula, or returns `None` if the result depends on a condition that is still
/// undecided. Each visited node uses up one of `steps`.
fn value(logic: &Logic, truths: &[Option<bool>], steps: &mut usize) -> Option<bool> {
    *steps = steps.saturating_sub(1);
    match logic {
        Logic::Condition(number) => truths[*number],
        Logic::Not(inner) => value(inner, truths, steps).map(|truth| !truth),
        Logic::Chain(operator, operands) => {
            let mut values = operands.iter().map(|operand| value(operand, truths, steps));
            let decisive = match operator {
                Operator::Xor => return values.try_fold(false, |odd, truth| Some(odd ^ truth?)),
                Operator::And => false,
                Operator::Or => true,
            };
            let mut is_known = true;
            let is_decided = values.any(|truth| {
                is_known &= truth.is_some();
                truth == Some(decisive)
            });
            if is_decided { Some(decisive) } else { is_known.then_some(!decisive) }
        }
    }
}
