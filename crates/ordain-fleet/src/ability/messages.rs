//! Reads the messages and flags that may end an action.

use ordain::Diagnostic;
use ordain_report::quoted;

use super::fields::Field;
use super::parse::{FORMS, Parser};
use super::{Factor, Messages};

const NUMBER_HINT: &str =
    "there may be a field too many; numbers hold no comma, as in 0.5 and 1100";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Flag {
    uncounted: bool,
    has_second: bool,
}

pub fn flag(field: Field) -> Option<Flag> {
    let both = field.is("np") || field.is("pn");
    let flag = Flag { uncounted: both || field.is("n"), has_second: both || field.is("p") };
    (flag != Flag::default()).then_some(flag)
}

fn text(field: Option<Field>) -> Option<String> {
    let field = field.filter(|field| !field.text.is_empty())?;
    Some(field.text.replace("\r\n", "\n").replace('\r', "\n"))
}

impl<'a> Parser<'a, '_> {
    pub fn messages(&mut self) -> Option<Messages> {
        let first = self.next_if(|field| flag(field).is_none());
        let chosen = self.next_if(|field| flag(field).is_some()).and_then(flag);
        let Flag { uncounted, has_second } = chosen.unwrap_or_default();
        let second = self.next_if(|field| has_second && flag(field) != chosen);
        self.next_if(|field| chosen.is_some() && flag(field) == chosen);
        while self.next_if(|field| field.text.is_empty()).is_some() {}

        if let Some(extra) = self.fields.next() {
            let error = self.surplus(extra, first, chosen);
            self.report(extra.span(), error);
            return None;
        }
        if let Some(first) = first.filter(|_| chosen.is_none())
            && let Some(warning) = self.doubt(first)
        {
            self.report(first.span(), warning);
        }
        Some(Messages { on_effect: text(first), uncounted, always: text(second) })
    }

    fn next_if(&mut self, wanted: impl Fn(Field) -> bool) -> Option<Field<'a>> {
        let mut after = self.fields;
        let field = after.next().filter(|&field| wanted(field))?;
        self.fields = after;
        Some(field)
    }

    fn surplus(&mut self, extra: Field, first: Option<Field>, flag: Option<Flag>) -> Diagnostic {
        let (action, found) = (self.form.name, quoted(extra.text));
        let message = match flag {
            None => format!("expected a flag after the message of `{action}`, but found {found}"),
            Some(_) => format!("expected the end of `{action}`, but found {found}"),
        };
        let mut error = Diagnostic::error("bad-ability", message);
        if let Some(next) = first.into_iter().chain([extra]).find(|&f| self.is_other_action(f)) {
            return error.with_hint(bar_hint(next));
        }
        if let Some(first) = first.filter(|_| flag.is_none()) {
            if self.may_mean_type {
                error = self.suggest_type(error, first);
            }
            error = error.with_hint(format!("{} is read as the message", quoted(first.text)));
            if Factor::parse(first.text).is_some() {
                return error.with_hint(NUMBER_HINT).with_hint(self.form.usage());
            }
        }
        error
            .with_hint("a message holds no comma; the flags are `n`, `p`, `np` and `pn`")
            .with_hint("only a flag with `p` is followed by a second message")
            .with_hint(self.form.usage())
    }

    /// Returns a warning if a message was probably meant as an action, a number or a ship type.
    fn doubt(&self, message: Field) -> Option<Diagnostic> {
        let read_as = |meant: &str| {
            let text = format!("{} is read as a message, not as {meant}", quoted(message.text));
            Diagnostic::warning("doubtful-message", text)
        };
        if self.is_other_action(message) {
            return Some(read_as("an action").with_hint(bar_hint(message)));
        }
        if Factor::parse(message.text).is_some() {
            return Some(read_as("a number").with_hint(NUMBER_HINT).with_hint(self.form.usage()));
        }
        let named = self.names.find(message.text).filter(|_| self.may_mean_type)?;
        (Some(named) != self.names.find(self.owner))
            .then(|| read_as("a type").with_hint("to take only that type, add a message after it"))
    }

    fn is_other_action(&self, field: Field) -> bool {
        let name = field.split('@').map_or(field, |(_, name)| name);
        FORMS.iter().any(|form| name.is(form.name)) && !field.is(self.form.name)
    }
}

fn bar_hint(action: Field) -> String {
    format!("if {} starts another action, put `|` before it", quoted(action.text))
}
