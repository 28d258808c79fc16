//! Warns of borders that never open, transforms that never run and groups that are never held.

use ordain::Diagnostic;
use ordain_report::quoted;

use super::Attainable;
use super::satisfy::{Search, can_hold};
use crate::findings::Findings;
use crate::model::{Model, Part, Role, Transform, When};

pub fn borders(model: &Model, attainable: &Attainable, findings: &mut Findings) {
    for (from, territory) in model.territories.iter().enumerate() {
        for border in &territory.borders {
            let Some(condition) = border.condition else { continue };
            let key = quoted(model.name_of(condition));
            let warning = if condition == Part::Territory(from) {
                let message =
                    format!("this border is always open, as its condition is {key} itself");
                Diagnostic::warning("redundant", message)
            } else if condition == Part::Territory(border.to) {
                let message =
                    format!("this border can never serve an attack: it needs {key} itself");
                Diagnostic::warning("never-holds", message)
            } else if !attainable.has(condition) {
                let message = format!("this border can never open, as no player can hold {key}");
                Diagnostic::warning("never-holds", message)
                    .with_hint(why_not(model, attainable, condition))
            } else {
                continue;
            };
            findings.add(&border.place, warning);
        }
    }
}

fn why_not(model: &Model, attainable: &Attainable, part: Part) -> String {
    let group = match part {
        Part::Territory(_) => {
            return "it starts neutral, and no border that can open leads to it".into();
        }
        Part::Continent(group) => &model.groups[group],
    };
    match group.components.iter().find(|component| !attainable.has(component.part)) {
        Some(lacking) if group.required as usize <= group.components.len() => {
            format!("its component {} cannot be held", quoted(model.name_of(lacking.part)))
        }
        _ => {
            format!("it requires {} components, but has {}", group.required, group.components.len())
        }
    }
}

pub fn groups(model: &Model, attainable: &Attainable, findings: &mut Findings) {
    let lasting = attainable.after_killers(model);
    for (number, group) in model.groups.iter().enumerate() {
        let name = format!("the {} {}", group.role.tag(), quoted(&group.name));
        let warning = if !attainable.groups[number] {
            Diagnostic::warning("never-holds", format!("{name} can never be held"))
                .with_hint(why_not(model, attainable, Part::Continent(number)))
        } else if !lasting.groups[number]
            && (group.role != Role::Continent || group.full_bonus() != 0)
        {
            Diagnostic::warning("never-holds", format!("{name} is never held when a turn begins"))
                .with_hint("it needs a killer neutral, which resets before anything is counted")
        } else {
            continue;
        };
        findings.add(&group.place, warning);
    }
}

pub fn transforms(model: &Model, attainable: &Attainable, findings: &mut Findings) {
    let mut search = Search::new(attainable);
    for transform in &model.transforms {
        check(transform, None, &mut search, findings);
    }
    for (number, territory) in model.territories.iter().enumerate() {
        for transform in &territory.transforms {
            check(transform, Some(number), &mut search, findings);
        }
    }
}

fn check(transform: &Transform, on: Option<usize>, search: &mut Search, findings: &mut Findings) {
    if let When::BeforeRound(..=1) | When::InRound(0) = transform.when {
        let message = "this transform can never run, as the first round is 1";
        findings.warning(&transform.place, "never-holds", message);
    }
    let mut is_explained = false;
    for condition in &transform.conditions {
        if let Err(why) = can_hold(condition, search.attainable) {
            let message = format!("this condition can never hold: {why}");
            findings.warning(&condition.place, "never-holds", message);
            is_explained = true;
        }
    }
    if !is_explained && search.rules_out(transform, on) {
        let message = match transform.conditions.len() {
            0 => "this transform can never run, as no player can hold its territory",
            _ => "this transform can never run, as its conditions can never hold together",
        };
        findings.warning(&transform.place, "never-holds", message);
    }
}
