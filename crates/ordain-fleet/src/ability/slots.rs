//! Parses each kind of field of an action, and explains in errors which values the field accepts.

use ordain::Diagnostic;
use ordain_report::{grouped, quoted};

use super::fields::Field;
use super::parse::{Form, Parser};
use super::{ALL, Amount, Classes, Computed, Factor, Kind, Sides, Types};
use crate::limits::MOST_POINTS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Side,
    Count,
    Class,
    Type,
    Sign,
    Ap,
    Lp,
}

impl Slot {
    pub fn name(self) -> &'static str {
        match self {
            Self::Side => "side",
            Self::Count => "count",
            Self::Class => "class",
            Self::Type => "type",
            Self::Sign => "+ or *",
            Self::Ap => "ap",
            Self::Lp => "lp",
        }
    }

    fn noun(self) -> &'static str {
        if self == Self::Sign { "operator" } else { self.name() }
    }

    fn keywords(self) -> &'static [&'static str] {
        match self {
            Self::Side => &["self", "enemy", "both"],
            Self::Count => &["all"],
            Self::Class => &["1", "2", "3", "4", "all", "this"],
            Self::Type => &["all", "itself"],
            Self::Sign => &["+", "*"],
            Self::Ap | Self::Lp => &[],
        }
    }

    fn takes_numbers(self) -> bool {
        matches!(self, Self::Count | Self::Ap | Self::Lp)
    }

    /// Describes the values that this slot accepts in the action `form`, for an error's hint.
    fn values(self, form: &Form) -> &'static str {
        match (self, form.makes_ships()) {
            (Self::Side, _) => "`self`, `enemy` or `both`",
            (Self::Count, false) => "a whole number from 0, `all` or a `{formula}`",
            (Self::Count, true) => "a whole number from 0 or a `{formula}`",
            (Self::Class, false) => "1 to 4, `all` or `this`",
            (Self::Class, true) => "1 to 4 or `this`",
            (Self::Type, false) => "a ship's name, `all` or `itself`",
            (Self::Type, true) => "a ship's name",
            (Self::Sign, _) => "`+` to add or `*` to multiply",
            (Self::Ap | Self::Lp, _) if form.name == "mod" => {
                "a whole number, after `*` also a decimal such as 0.5, or a `{formula}`"
            }
            (Self::Ap | Self::Lp, _) => "a whole number or a `{formula}`",
        }
    }
}

impl<'a> Parser<'a, '_> {
    pub fn sides(&mut self) -> Option<Sides> {
        self.keyword(Slot::Side).map(|at| [Sides::Own, Sides::Enemy, Sides::Both][at])
    }

    pub fn multiplies(&mut self) -> Option<bool> {
        self.keyword(Slot::Sign).map(|at| at == 1)
    }

    pub fn classes(&mut self) -> Option<Classes> {
        let field = self.field(Slot::Class)?;
        match Slot::Class.keywords().iter().position(|word| field.is(word)) {
            Some(class @ ..4) => Some(Classes::One(class)),
            Some(4) if !self.form.makes_ships() => Some(Classes::All),
            Some(5) => Some(Classes::This),
            _ => self.reject(Slot::Class, field),
        }
    }

    pub fn count(&mut self) -> Option<Amount<i64>> {
        let field = self.field(Slot::Count)?;
        if field.is("all") && !self.form.makes_ships() {
            return Some(Amount::Fixed(ALL));
        }
        let count = self.amount(Slot::Count, field, |number| number.whole().filter(|&n| n >= 0))?;
        if self.form.name == "evolve" && count.fixed().is_some_and(|n| n > MOST_POINTS.into()) {
            let message = format!("a ship evolves into at most {}", grouped(MOST_POINTS));
            self.report(field.span(), Diagnostic::error("limit", message + " ships"));
            return None;
        }
        Some(count)
    }

    pub fn whole(&mut self, slot: Slot) -> Option<Amount<i64>> {
        let field = self.field(slot)?;
        self.amount(slot, field, Factor::whole)
    }

    pub fn factor(&mut self, slot: Slot) -> Option<Amount<Factor>> {
        let field = self.field(slot)?;
        self.amount(slot, field, Some)
    }

    pub fn types(&mut self) -> Option<Types> {
        let field = self.field(Slot::Type)?;
        if let Some(types) = self.as_types(field) {
            return Some(types);
        }
        if field.text.is_empty() || self.fits_next(Slot::Type, field) {
            return self.reject(Slot::Type, field);
        }
        let message = format!("there is no ship {}, so this matches nothing", quoted(field.text));
        let warning = self.suggest_type(Diagnostic::warning("unknown-ship", message), field);
        self.report(field.span(), warning);
        Some(Types::Unknown(field.text.into()))
    }

    /// Parses the type of the ships that `create` or `evolve` makes, which must be a known name.
    pub fn kind(&mut self) -> Option<Kind> {
        let field = self.field(Slot::Type)?;
        match self.as_types(field) {
            Some(Types::Named(kind)) => Some(kind),
            None if !field.text.is_empty() && !self.fits_next(Slot::Type, field) => {
                let error = self.names.unknown(field.text, self.findings);
                self.report(field.span(), error);
                None
            }
            _ => self.reject(Slot::Type, field),
        }
    }

    pub fn as_types(&self, field: Field) -> Option<Types> {
        if field.is("all") {
            Some(Types::All)
        } else if field.is("itself") {
            Some(Types::Itself)
        } else {
            self.names.find(field.text).map(Types::Named)
        }
    }

    pub fn suggest_type(&mut self, diagnostic: Diagnostic, field: Field) -> Diagnostic {
        self.findings.suggest(diagnostic, field.text, self.names.all().chain(["all", "itself"]))
    }

    fn keyword(&mut self, slot: Slot) -> Option<usize> {
        let field = self.field(slot)?;
        slot.keywords().iter().position(|word| field.is(word)).or_else(|| self.reject(slot, field))
    }

    fn amount<T>(
        &mut self,
        slot: Slot,
        field: Field,
        convert: impl Fn(Factor) -> Option<T>,
    ) -> Option<Amount<T>> {
        if field.text.starts_with('{') {
            let (formula, notes) = Computed::compile(field);
            notes.into_iter().for_each(|(span, note)| self.report(span, note));
            self.is_lost |= !field.text.contains('}');
            return formula.map(|formula| Amount::Computed(Box::new(formula)));
        }
        let number = Factor::parse(field.text).and_then(convert);
        number.map(Amount::Fixed).or_else(|| self.reject(slot, field))
    }

    fn field(&mut self, slot: Slot) -> Option<Field<'a>> {
        if self.is_lost {
            return None;
        }
        let field =
            if slot.takes_numbers() { self.fields.next_number() } else { self.fields.next() };
        if field.is_none() {
            let message = format!("`{}` ends before its {}", self.form.name, slot.noun());
            self.is_lost = true;
            let end = self.fields.end;
            self.explain(slot, end..end, Diagnostic::error("bad-ability", message));
        }
        field
    }

    /// Whether `field` would suit the slot after `slot`, which suggests that a field was left out.
    fn fits_next(&self, slot: Slot, field: Field) -> bool {
        let next = self.form.slots.iter().skip_while(|&&other| other != slot).nth(1);
        let is_number = field.text.starts_with('{') || Factor::parse(field.text).is_some();
        let is_keyword = |slot: Slot| slot.keywords().iter().any(|word| field.is(word));
        !is_keyword(slot)
            && next.is_some_and(|&next| {
                is_keyword(next)
                    || (next.takes_numbers() && !slot.takes_numbers() && is_number)
                    || (next == Slot::Type && self.names.find(field.text).is_some())
            })
    }

    fn reject<T>(&mut self, slot: Slot, field: Field) -> Option<T> {
        let (action, noun) = (self.form.name, slot.noun());
        let found =
            if field.text.is_empty() { "an empty field".into() } else { quoted(field.text) };
        // If a field was left out, all later fields are shifted and would only cause follow-on
        // errors.
        self.is_lost = self.fits_next(slot, field);
        let message = if self.is_lost {
            format!("`{action}` lacks its {noun} before {found}")
        } else {
            format!("expected the {noun} of `{action}`, but found {found}")
        };
        let mut error = Diagnostic::error("bad-ability", message);
        if !slot.keywords().iter().any(|word| field.is(word)) {
            error = error.with_nearest(field.text, slot.keywords().iter().copied());
        }
        self.explain(slot, field.span(), error);
        None
    }

    fn explain(&mut self, slot: Slot, span: std::ops::Range<usize>, error: Diagnostic) {
        let values = format!("the {} is {}", slot.noun(), slot.values(self.form));
        self.report(span, error.with_hint(values).with_hint(self.form.usage()));
    }
}
