//! Works out what could happen to each ship type in any battle of a catalogue. The analysis is
//! conservative: whatever it cannot rule out counts as possible.

use crate::ability::{
    Action, CLASSES, Class, Classes, Deed, Effect, Kind, Pick, Sides, Trigger, Types,
};
use crate::catalogue::{ActionId, LoadoutId, Shipyard};

/// A set of ship classes, with a bit for each class.
pub type ClassSet = u8;

pub fn members(set: ClassSet) -> impl Iterator<Item = Class> {
    (0..CLASSES).filter(move |class| set >> class & 1 == 1)
}

const ANY_CLASS: ClassSet = (1 << CLASSES) - 1;

pub struct Survey<'a> {
    pub yard: &'a Shipyard,
    /// What is known about each ship type, indexed by `Kind`.
    facts: Vec<Facts>,
    /// For each class, what can happen to its ships through actions that match any type.
    general: [Fate; CLASSES],
    /// Whether some row has an error. An action that could not be read might do anything.
    pub is_partial: bool,
    /// Whether a triggered `reconst` may exist, which could revive a wreck between two of its
    /// actions.
    pub has_triggered_reconst: bool,
}

#[derive(Clone, Copy)]
struct Facts {
    /// The classes that ships of this type can be in: its own, and any that `create` puts it in.
    classes: ClassSet,
    /// Whether the type may have any AP, LP and abilities, because it clones or its row has an
    /// error.
    is_unforeseeable: bool,
    fate: Fate,
}

#[derive(Clone, Copy, Default)]
struct Fate {
    triggers: [bool; Trigger::ALL.len()],
    gains_ap: bool,
}

impl Fate {
    fn add(&mut self, deed: &Deed) {
        if let Some(trigger) = deed.trigger() {
            self.triggers[trigger as usize] = true;
        }
        if let Deed::Add { ap, .. } = deed {
            self.gains_ap |= ap.fixed().is_none_or(|ap| ap > 0);
        }
    }
}

impl<'a> Survey<'a> {
    pub fn of(yard: &'a Shipyard, flawed: &[bool]) -> Self {
        let facts = yard.kinds().zip(flawed).map(|(kind, &is_flawed)| Facts {
            classes: 1 << yard.ship(kind).class,
            is_unforeseeable: is_flawed
                || yard.actions_of(kind).iter().any(|it| matches!(it.effect, Effect::Clone)),
            fate: Fate::default(),
        });
        let (facts, general) = (facts.collect(), Default::default());
        let is_partial = flawed.contains(&true);
        let mut survey =
            Self { yard, facts, general, is_partial, has_triggered_reconst: is_partial };
        for action in &yard.actions {
            if let Effect::Create { classes, kind, .. } = action.effect {
                survey.facts[usize::from(kind)].classes |= match classes {
                    Classes::One(class) => 1 << class,
                    _ => ANY_CLASS,
                };
            }
        }
        for (owner, _, action) in survey.actions() {
            if let Effect::Counted(pick, deed) = &action.effect {
                survey.record(owner, pick, deed);
                survey.has_triggered_reconst |=
                    action.trigger.is_some() && matches!(deed, Deed::Reconstruct { .. });
            }
        }
        survey
    }

    fn record(&mut self, owner: Kind, pick: &Pick, deed: &Deed) {
        match pick.types {
            Types::All => {
                members(self.reach(owner, pick)).for_each(|class| self.general[class].add(deed))
            }
            Types::Itself => self.facts[usize::from(owner)].fate.add(deed),
            Types::Named(kind) => self.facts[usize::from(kind)].fate.add(deed),
            Types::Unknown(_) => {}
        }
    }

    /// Returns every action in the catalogue, with the ship type that owns it and its id.
    pub fn actions(&self) -> impl Iterator<Item = (Kind, ActionId, &'a Action)> + use<'a> {
        let yard = self.yard;
        let of = move |kind| {
            yard.ship(kind).actions.clone().map(move |id| (kind, id as ActionId, &yard.actions[id]))
        };
        yard.kinds().flat_map(of)
    }

    pub fn classes(&self, kind: Kind) -> ClassSet {
        self.facts[usize::from(kind)].classes
    }

    /// Returns the classes in which `pick` can select ships when a ship of type `owner` acts.
    pub fn reach(&self, owner: Kind, pick: &Pick) -> ClassSet {
        match (pick.classes, pick.sides) {
            (Classes::One(class), _) => 1 << class,
            (Classes::This, Sides::Own) => self.classes(owner),
            _ => ANY_CLASS,
        }
    }

    fn may(&self, kind: Kind, befall: impl Fn(&Fate) -> bool) -> bool {
        self.is_partial
            || befall(&self.facts[usize::from(kind)].fate)
            || members(self.classes(kind)).any(|class| befall(&self.general[class]))
    }

    /// Whether `trigger` can ever fire for this type. Hits and destruction always count as
    /// possible.
    pub fn may_meet(&self, kind: Kind, trigger: Trigger) -> bool {
        matches!(trigger, Trigger::Hit | Trigger::Destruction)
            || self.may(kind, |fate| fate.triggers[trigger as usize])
    }

    pub fn may_have_ap(&self, kind: Kind) -> bool {
        self.yard.ship(kind).ap > 0
            || self.is_unforeseeable(kind)
            || self.may(kind, |fate| fate.gains_ap)
    }

    /// Returns the reason why `deed` can never affect a ship of this type, or `None` if it might.
    pub fn immunity(&self, kind: Kind, deed: &Deed) -> Option<&'static str> {
        let loadout = self.yard.loadout(LoadoutId::of(kind));
        match deed {
            _ if self.is_unforeseeable(kind) => None,
            Deed::Jam if loadout.go.is_empty() => {
                Some("has nothing to do, and so cannot be jammed")
            }
            Deed::Blast if loadout.full_lp == 1 => {
                Some("has 1 LP, and so is never damaged yet alive")
            }
            Deed::Disable if !loadout.is_special => Some("has no ability to lose"),
            _ => None,
        }
    }

    fn is_unforeseeable(&self, kind: Kind) -> bool {
        self.facts[usize::from(kind)].is_unforeseeable
    }
}
