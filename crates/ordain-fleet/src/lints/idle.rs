//! Finds abilities that can never act.

use ordain::Diagnostic;
use ordain_kit::Findings;
use ordain_report::quoted;

use super::survey::{Survey, members};
use crate::ability::{Action, Deed, Effect, Kind, Pick, Sides, Trigger, Types};
use crate::catalogue::ActionId;

pub fn check(survey: &Survey, findings: &mut Findings) {
    let yard = survey.yard;
    for owner in yard.kinds() {
        // Whether the actor is certainly a wreck at this point in its actions. Index 0 is for its
        // turn, and the others are for each trigger.
        let mut is_wreck = [false; 1 + Trigger::ALL.len()];
        is_wreck[1 + Trigger::Blast as usize] = true;
        is_wreck[1 + Trigger::Destruction as usize] = true;
        for id in yard.ship(owner).actions.clone().map(|id| id as ActionId) {
            let action = yard.action(id);
            let is_wreck = &mut is_wreck[action.trigger.map_or(0, |trigger| 1 + trigger as usize)];
            let too_late = *is_wreck && !survey.has_triggered_reconst && needs_life(action);
            let reason = never_triggered(survey, owner, action)
                .or_else(|| never_matches(survey, owner, id))
                .or_else(|| too_late.then(|| "the ship is a wreck by then".into()));
            if let Some(reason) = reason {
                let name = quoted(yard.names.of(owner));
                let message = format!("this ability of {name} can never act: {reason}");
                findings.add_with(Diagnostic::warning("never-acts", message), |it| {
                    yard.locate_action(id, it)
                });
            }
            match action.effect {
                Effect::SelfDestruct => *is_wreck = true,
                Effect::Counted(_, Deed::Reconstruct { .. }) => *is_wreck = false,
                _ => {}
            }
        }
    }
}

fn needs_life(action: &Action) -> bool {
    match &action.effect {
        Effect::Counted(_, Deed::Reconstruct { .. }) => false,
        Effect::Counted(pick, _) => pick.types == Types::Itself,
        effect => matches!(effect, Effect::Clone | Effect::SelfDestruct),
    }
}

fn never_triggered(survey: &Survey, owner: Kind, action: &Action) -> Option<String> {
    let trigger = action.trigger?;
    let (cause, deed) = match trigger {
        Trigger::Jam => ("`jam`", Some(Deed::Jam)),
        Trigger::Blast => ("`blast`", Some(Deed::Blast)),
        Trigger::Reconstructed => ("`reconst`", None),
        Trigger::Plus => ("`mod` with `+`", None),
        Trigger::Multiply => ("`mod` with `*`", None),
        Trigger::Hit | Trigger::Destruction => return None,
    };
    match deed.and_then(|deed| survey.immunity(owner, &deed)) {
        Some(immunity) => Some(format!("the ship {immunity}")),
        None => (!survey.may_meet(owner, trigger))
            .then(|| format!("no {cause} in the catalogue reaches the ship")),
    }
}

fn never_matches(survey: &Survey, owner: Kind, id: ActionId) -> Option<String> {
    let action = survey.yard.action(id);
    let reason = match &action.effect {
        Effect::Fire if !survey.may_have_ap(owner) => "the ship has 0 AP, and nothing gives it any",
        Effect::Evolve { .. } if survey.yard.ship(owner).evolution != Some(id) => {
            "only a type's first `evolve` counts"
        }
        Effect::Create { count, .. } | Effect::Counted(Pick { count, .. }, _)
            if count.fixed() == Some(0) =>
        {
            "its count is 0"
        }
        Effect::Counted(_, Deed::Reconstruct { lp }) if lp.fixed().is_some_and(|lp| lp < 1) => {
            "it takes at least 1 LP to bring back a wreck"
        }
        Effect::Counted(pick, deed) => match pick.types {
            Types::All | Types::Unknown(_) => return None,
            Types::Itself if pick.sides == Sides::Enemy => "`itself` is never in the enemy fleet",
            Types::Itself if matches!(deed, Deed::Jam) && action.trigger.is_none() => {
                "a ship that is acting cannot be jammed"
            }
            Types::Itself => return out_of_reach(survey, owner, pick, deed, owner),
            Types::Named(kind) => return out_of_reach(survey, owner, pick, deed, kind),
        },
        _ => return None,
    };
    Some(reason.into())
}

fn out_of_reach(
    survey: &Survey,
    owner: Kind,
    pick: &Pick,
    deed: &Deed,
    sought: Kind,
) -> Option<String> {
    let name = quoted(survey.yard.names.of(sought));
    let (reached, held) = (survey.reach(owner, pick), survey.classes(sought));
    if reached & held == 0 && !survey.is_partial {
        let list = |set| {
            members(set).map(|class| (class + 1).to_string()).collect::<Vec<_>>().join(" or ")
        };
        return Some(format!(
            "it looks in class {}, but {name} is in class {}",
            list(reached),
            list(held)
        ));
    }
    survey.immunity(sought, deed).map(|immunity| format!("{name} {immunity}"))
}
