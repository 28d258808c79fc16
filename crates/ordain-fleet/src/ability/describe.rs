//! Describes actions in English, working from the same parsed actions that battles run.

use std::fmt::Display;

use ordain_report::{and_list, plural};

use super::{
    ALL, Action, Amount, Classes, Deed, Effect, Factor, Messages, Pick, SELF_DESTRUCTED, Sides,
    Trigger, Types,
};
use crate::catalogue::Names;
use crate::limits::MOST_POINTS;

/// Returns a paragraph of English for each action.
pub fn describe(actions: &[Action], names: &Names) -> Vec<String> {
    let mut has_evolved = false;
    let paragraph = |action: &Action| {
        let effect = effect(action, names);
        let mut text = match action.trigger {
            Some(trigger) => format!("When it {}, it {effect}.", event(trigger)),
            None => format!("{}{}.", effect[..1].to_uppercase(), &effect[1..]),
        };
        if matches!(action.effect, Effect::Evolve { .. })
            && std::mem::replace(&mut has_evolved, true)
        {
            text += " This never happens, as only the first evolution counts.";
        }
        text + &messages(&action.messages)
    };
    actions.iter().map(paragraph).collect()
}

fn event(trigger: Trigger) -> &'static str {
    match trigger {
        Trigger::Jam => "is jammed",
        Trigger::Reconstructed => "is reconstructed",
        Trigger::Plus => "has its AP or LP added to or taken from by an ability",
        Trigger::Multiply => "has its AP or LP multiplied",
        Trigger::Blast => "is blasted",
        Trigger::Hit => "is hit by a shot",
        Trigger::Destruction => "is destroyed",
    }
}

fn effect(action: &Action, names: &Names) -> String {
    let is_triggered = action.trigger.is_some();
    match &action.effect {
        Effect::Fire => "fires at its target, for as much damage as it has AP".into(),
        Effect::Counted(pick, deed) => counted(pick, deed, is_triggered, names),
        Effect::Create { sides, count, classes, kind } => format!(
            "creates {} of type {} {}, for this battle only",
            ships(count),
            names.of(*kind),
            place(*sides, *classes)
        ),
        Effect::Shuffle { sides, classes } => {
            format!("shuffles the living ships that have not acted {}", place(*sides, *classes))
        }
        Effect::Evolve { kind, ap, lp, count } => format!(
            "evolves after the battle into {} of type {} with {} AP and {} LP, \
             if it survives and was never disabled",
            ships(count),
            names.of(*kind),
            clamped(ap, 0),
            clamped(lp, -MOST_POINTS),
        ),
        Effect::Clone => {
            let then =
                if is_triggered { "" } else { ", and uses them once its own actions are done" };
            format!(
                "clones its target, if it is itself alive: it takes that ship's AP, LP and abilities for this battle{then}"
            )
        }
        Effect::Steal => "steals its target, which changes sides for good".into(),
        Effect::SelfDestruct => format!("destroys itself, leaving a wreck at {SELF_DESTRUCTED} LP"),
        Effect::Retreat => "orders a retreat, which ends the battle after the present go".into(),
        Effect::Repair => {
            "repairs the ship that the enemy would fire at next, up to the LP it entered with"
                .into()
        }
        Effect::Recycle => "recycles its target, which leaves no wreck and scores nothing".into(),
    }
}

fn counted(pick: &Pick, deed: &Deed, is_triggered: bool, names: &Names) -> String {
    let (verb, state, fate) = match deed {
        Deed::Add { ap, lp } => {
            ("modifies", "living", joined([addition(ap, "AP"), addition(lp, "LP")]))
        }
        Deed::Multiply { ap, lp } => {
            let is_fatal = lp.fixed().is_some_and(|factor| factor.times(MOST_POINTS) <= 0);
            let end = if is_fatal { ", and so is destroyed" } else { "" };
            ("modifies", "living", joined([product(ap, "AP"), product(lp, "LP")]) + end)
        }
        Deed::Reconstruct { lp } => (
            "reconstructs",
            "wrecked",
            format!("gains {lp} LP. Wrecks that this would not lift above 0 are passed over"),
        ),
        Deed::Blast => ("blasts", "damaged", "is left a wreck at 0 LP".into()),
        Deed::Destroy { lp } => ("destroys", "living", format!("is left a wreck at {lp} LP")),
        Deed::Disable => (
            "disables",
            "living",
            "loses all abilities but plain firing. Ships with no others are passed over".into(),
        ),
        Deed::Jam => {
            let again = if is_triggered { "" } else { ". After a jam, this side goes again" };
            (
                "jams",
                "living",
                format!(
                    "loses its go. Ships that have acted or have nothing to do are passed over{again}"
                ),
            )
        }
        Deed::Shield => ("shields", "unshielded", "is no target for the rest of the battle".into()),
    };
    let (place, count) = (place(pick.sides, pick.classes), pick.count.fixed());
    let (of_type, spared) = match &pick.types {
        _ if count == Some(0) => return format!("{verb} no ship, as its count is 0"),
        Types::Itself if pick.sides == Sides::Enemy => {
            return format!("{verb} no ship, as it looks for itself in the enemy fleet");
        }
        Types::Itself => return format!("{verb} itself, {}: it {fate}", conditions(pick, state)),
        Types::Unknown(name) => return format!("{verb} no ship, as there is no type {name}"),
        Types::All => (String::new(), ""),
        Types::Named(kind) => {
            let spares = deed.is_mod() && pick.sides != Sides::Enemy;
            (
                format!(" of type {}", names.of(*kind)),
                if spares { ", but never itself" } else { "" },
            )
        }
    };
    let ships = match count {
        Some(ALL) => format!("every {state} ship"),
        Some(1) => format!("the first {state} ship"),
        _ => format!("the first {} {state} ships", pick.count),
    };
    let each = if count == Some(1) && pick.sides != Sides::Both { "that ship" } else { "each" };
    format!("{verb} {ships}{of_type} {place}{spared}: {each} {fate}")
}

/// Describes the conditions under which an action on `itself` affects the acting ship.
fn conditions(pick: &Pick, state: &str) -> String {
    let mut text = format!("if it is {state}");
    if let Classes::One(class) = pick.classes {
        text += &format!(" and in class {}", class + 1);
    }
    if pick.count.fixed().is_none() {
        text += &format!(" and {} is at least 1", pick.count);
    }
    text
}

fn ships(count: &Amount<i64>) -> String {
    format!("{count} {}", plural(count.fixed().unwrap_or(0), "ship"))
}

fn place(sides: Sides, classes: Classes) -> String {
    let fleet = match sides {
        Sides::Own => "its own fleet",
        Sides::Enemy => "the enemy fleet",
        Sides::Both => "each fleet",
    };
    match (classes, sides) {
        (Classes::All, _) => format!("in {fleet}"),
        (Classes::One(class), _) => format!("in class {} of {fleet}", class + 1),
        (Classes::This, Sides::Own) => format!("in its class of {fleet}"),
        (Classes::This, Sides::Enemy) => format!("in its target's class of {fleet}"),
        (Classes::This, Sides::Both) => {
            "in its class of its own fleet, and likewise in its target's class of the enemy fleet"
                .into()
        }
    }
}

fn clamped(amount: &Amount<i64>, least: i32) -> String {
    let fixed = amount.fixed().map(|value| value.clamp(least.into(), MOST_POINTS.into()));
    fixed.as_ref().map_or(amount as &dyn Display, |value| value).to_string()
}

fn addition(amount: &Amount<i64>, points: &str) -> Option<String> {
    match amount.fixed() {
        Some(0) => None,
        Some(loss @ ..0) => Some(format!("loses {} {points}", -loss)),
        _ => Some(format!("gains {amount} {points}")),
    }
}

fn product(factor: &Amount<Factor>, points: &str) -> Option<String> {
    let rounding =
        if factor.fixed().and_then(Factor::whole).is_some() { "" } else { " (rounded down)" };
    (factor.fixed() != Some(Factor::ONE))
        .then(|| format!("has its {points} multiplied by {factor}{rounding}"))
}

fn joined(changes: [Option<String>; 2]) -> String {
    match and_list(changes.into_iter().flatten()) {
        none if none.is_empty() => "keeps its AP and LP".into(),
        changes => changes,
    }
}

fn messages(messages: &Messages) -> String {
    let count = if messages.uncounted { "" } else { " N ships" };
    let line = |text: &String| text.lines().map(str::trim).collect::<Vec<_>>().join(" / ");
    let first = messages.on_effect.as_ref().map(line);
    let second = messages.always.as_ref().map(line);
    let first = first.map(|text| format!(" On success it reports \"{text}{count}\"."));
    let second = second.map(|text| format!(" It always reports \"{text}\"."));
    first.into_iter().chain(second).collect()
}
