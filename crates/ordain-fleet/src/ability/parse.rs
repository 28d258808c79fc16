//! Parses an ability string. The parser continues after an error, so one run reports all errors.

use std::ops::Range;

use ordain::Diagnostic;
use ordain_kit::Findings;

use super::fields::{Field, Fields};
use super::slots::Slot::{self, Ap, Class, Count, Lp, Side, Sign, Type};
use super::spelling::{no_action, no_trigger};
use super::{Action, Deed, Effect, OBLITERATED, Pick, Trigger, Types};
use crate::catalogue::Names;

/// The syntax of an action: its name, the fields that follow the name, and how to parse them.
pub struct Form {
    pub name: &'static str,
    pub slots: &'static [Slot],
    read: fn(&mut Parser) -> Option<Effect>,
}

const PICK: &[Slot] = &[Side, Count, Class, Type];

const fn form(
    name: &'static str,
    slots: &'static [Slot],
    read: fn(&mut Parser) -> Option<Effect>,
) -> Form {
    Form { name, slots, read }
}

pub static FORMS: [Form; 19] = [
    form("f", &[], |_| Some(Effect::Fire)),
    form("create", PICK, |parser| parser.create()),
    form("mod", &[Side, Count, Class, Type, Sign, Ap, Lp], |parser| parser.modify()),
    form("reconst", &[Side, Count, Class, Type, Lp], |parser| parser.reconstruct()),
    form("blast", PICK, |parser| parser.counted(Deed::Blast)),
    form("disable", PICK, |parser| parser.counted(Deed::Disable)),
    form("destroy", PICK, |parser| parser.counted(Deed::Destroy { lp: 0 })),
    form("kill", PICK, |parser| parser.counted(Deed::Destroy { lp: OBLITERATED })),
    form("obliterate", PICK, |parser| parser.counted(Deed::Destroy { lp: OBLITERATED })),
    form("jam", &[Side, Count, Class], |parser| parser.counted(Deed::Jam)),
    form("shield", &[Side, Count, Class], |parser| parser.counted(Deed::Shield)),
    form("shuffle", &[Side, Class], |parser| parser.shuffle()),
    form("evolve", &[Type, Ap, Lp, Count], |parser| parser.evolve()),
    form("clone", &[], |_| Some(Effect::Clone)),
    form("steal", &[], |_| Some(Effect::Steal)),
    form("sd", &[], |_| Some(Effect::SelfDestruct)),
    form("retreat", &[], |_| Some(Effect::Retreat)),
    form("repair", &[], |_| Some(Effect::Repair)),
    form("recycle", &[], |_| Some(Effect::Recycle)),
];

impl Form {
    pub fn makes_ships(&self) -> bool {
        matches!(self.name, "create" | "evolve")
    }

    pub fn has_optional_type(&self) -> bool {
        self.slots.contains(&Count) && !self.slots.contains(&Type)
    }

    pub fn usage(&self) -> String {
        let slots: String = self.slots.iter().map(|slot| format!(",{}", slot.name())).collect();
        let optional = if self.has_optional_type() { "a type, " } else { "" };
        format!("write `{}{slots}`, then if you like {optional}a message and a flag", self.name)
    }
}

/// A callback that points a diagnostic at a byte range of the ability string.
pub type Locate<'a> = &'a dyn Fn(Range<usize>, Diagnostic) -> Diagnostic;

pub struct Parser<'a, 'n> {
    pub fields: Fields<'a>,
    pub names: &'a Names,
    pub findings: &'n mut Findings,
    /// The name of the ship type whose abilities are being parsed.
    pub owner: &'a str,
    pub form: &'static Form,
    /// Set after an error that leaves the fields out of step, such as a missing field. The rest of
    /// the action is then skipped.
    pub is_lost: bool,
    /// Whether the action takes an optional ship type and has none. The field that is read as its
    /// first message may then have been meant as that type, and diagnostics say so.
    pub may_mean_type: bool,
    locate: Locate<'a>,
}

/// Parses an ability string and returns its valid actions. Diagnostics are added to `findings`.
pub fn parse(
    text: &str,
    owner: &str,
    names: &Names,
    locate: Locate,
    findings: &mut Findings,
) -> Vec<Action> {
    let mut actions = Vec::new();
    if text.trim().is_empty() {
        return actions;
    }
    let (fields, form) = (Fields::new(text), &FORMS[0]);
    let mut parser = Parser {
        fields,
        names,
        findings,
        owner,
        form,
        is_lost: false,
        may_mean_type: false,
        locate,
    };
    loop {
        actions.extend(parser.action());
        if !parser.fields.next_action() {
            return actions;
        }
    }
}

impl Parser<'_, '_> {
    pub fn report(&mut self, span: Range<usize>, diagnostic: Diagnostic) {
        self.findings.add_with(diagnostic, |diagnostic| (self.locate)(span, diagnostic));
    }

    fn action(&mut self) -> Option<Action> {
        let head = self.fields.next()?;
        let (trigger, name) = match head.split('@') {
            Some((trigger, name)) => (self.trigger(trigger).map(Some), name),
            None => (Some(None), head),
        };
        self.form = self.form_named(name)?;
        (self.is_lost, self.may_mean_type) = (false, self.form.has_optional_type());
        let effect = (self.form.read)(self);
        let messages = if self.is_lost { None } else { self.messages() };
        if self.form.name == "evolve" && trigger != Some(None) {
            let error = Diagnostic::error("bad-ability", "`evolve` cannot be triggered")
                .with_hint("it happens after the battle, to a ship that survives");
            self.report(head.span(), error);
            return None;
        }
        let span = head.start..self.fields.end;
        Some(Action { trigger: trigger?, effect: effect?, messages: messages?, span })
    }

    fn trigger(&mut self, field: Field) -> Option<Trigger> {
        let found = Trigger::ALL.into_iter().find(|trigger| field.is(trigger.name()));
        if found.is_none() {
            self.report(field.span(), no_trigger(field));
        }
        found
    }

    fn form_named(&mut self, name: Field) -> Option<&'static Form> {
        let found = FORMS.iter().find(|form| name.is(form.name));
        if found.is_none() {
            self.report(name.span(), no_action(name));
        }
        found
    }

    fn pick(&mut self) -> Option<Pick> {
        let (sides, count, classes) = (self.sides(), self.count(), self.classes());
        let types =
            if self.form.has_optional_type() { Some(self.optional_type()) } else { self.types() };
        Some(Pick { sides: sides?, count: count?, classes: classes?, types: types? })
    }

    /// Parses the optional ship type of `jam` or `shield`. A ship's name with no message after it
    /// is itself the message, as in SpaceTrace's `jam,enemy,1,this,EMP-fighter`.
    fn optional_type(&mut self) -> Types {
        let mut after = self.fields;
        let types = after.next().and_then(|field| self.as_types(field));
        let is_followed =
            { after }.next().is_some_and(|field| super::messages::flag(field).is_none());
        match types {
            Some(Types::Named(_)) if !is_followed => Types::All,
            Some(types) => {
                (self.fields, self.may_mean_type) = (after, false);
                types
            }
            None => Types::All,
        }
    }

    fn counted(&mut self, deed: Deed) -> Option<Effect> {
        Some(Effect::Counted(self.pick()?, deed))
    }

    fn modify(&mut self) -> Option<Effect> {
        let (pick, multiplies) = (self.pick(), self.multiplies());
        let deed = if multiplies == Some(false) {
            let (ap, lp) = (self.whole(Ap), self.whole(Lp));
            Deed::Add { ap: ap?, lp: lp? }
        } else {
            let (ap, lp) = (self.factor(Ap), self.factor(Lp));
            multiplies.and(ap).zip(lp).map(|(ap, lp)| Deed::Multiply { ap, lp })?
        };
        Some(Effect::Counted(pick?, deed))
    }

    fn reconstruct(&mut self) -> Option<Effect> {
        let (pick, lp) = (self.pick(), self.whole(Lp));
        Some(Effect::Counted(pick?, Deed::Reconstruct { lp: lp? }))
    }

    fn create(&mut self) -> Option<Effect> {
        let (sides, count, classes, kind) =
            (self.sides(), self.count(), self.classes(), self.kind());
        Some(Effect::Create { sides: sides?, count: count?, classes: classes?, kind: kind? })
    }

    fn shuffle(&mut self) -> Option<Effect> {
        let (sides, classes) = (self.sides(), self.classes());
        Some(Effect::Shuffle { sides: sides?, classes: classes? })
    }

    fn evolve(&mut self) -> Option<Effect> {
        let (kind, ap, lp, count) = (self.kind(), self.whole(Ap), self.whole(Lp), self.count());
        Some(Effect::Evolve { kind: kind?, ap: ap?, lp: lp?, count: count? })
    }
}
