//! The error of a run that has reached a limit, with the chain of rules that led there.

use ecow::EcoString;
use ordain_builtins::Limit;
use ordain_syntax::{Diagnostic, Source, Span};

use super::Engine;
use super::ledger::Spending;

/// The most declarations that an error lists in its call chain. A longer chain loses its middle.
const LONGEST_CHAIN: usize = 8;

pub struct Stop(Box<Trail>);

struct Trail {
    limit: Limit,
    /// The statement that was running in each declaration, innermost first.
    places: Vec<(EcoString, Source, Span)>,
    /// Whether the error has just left a reaction, so that the next entry of `places` is added even
    /// if it is in the same declaration.
    is_leaving: bool,
    heaviest: Option<Spending>,
}

impl From<Limit> for Stop {
    #[cold]
    fn from(limit: Limit) -> Self {
        Self(Box::new(Trail { limit, places: Vec::new(), is_leaving: false, heaviest: None }))
    }
}

impl Stop {
    pub fn limit(&self) -> Limit {
        self.0.limit
    }

    /// Adds the statement that has used the most work.
    pub(super) fn with_heaviest(mut self, heaviest: Option<&Spending>) -> Self {
        self.0.heaviest = heaviest.cloned();
        self
    }

    /// Adds a running statement to the call chain, unless the chain already ends with a statement
    /// nested in the same declaration.
    #[cold]
    pub fn within(mut self, title: &EcoString, file: &Source, span: Span) -> Self {
        if std::mem::take(&mut self.0.is_leaving)
            || self.0.places.last().is_none_or(|(inner, ..)| inner != title)
        {
            self.0.places.push((title.clone(), file.clone(), span));
        }
        self
    }

    /// Notes that the error is leaving a reaction. The caller may be that same reaction, and must
    /// still be listed.
    #[cold]
    pub fn leaving(mut self) -> Self {
        self.0.is_leaving = true;
        self
    }

    pub fn diagnostic(self, engine: &Engine) -> Diagnostic {
        let Trail { limit, places, heaviest, .. } = *self.0;
        let mut chain: Vec<_> = places.iter().rev().map(|(title, ..)| title.as_str()).collect();
        if chain.len() > LONGEST_CHAIN {
            chain.splice(LONGEST_CHAIN / 2..chain.len() - LONGEST_CHAIN / 2, ["…"]);
        }
        let (chain, limits) = (chain.join(" > "), &engine.program.limits);
        let past = |what: String, setting: &str| {
            // A standalone formula has no ordain.toml, so its limits come from the host.
            let place = if engine.program.packages.is_empty() {
                "in the host's `Limits`"
            } else {
                "under [limits] in ordain.toml"
            };
            let error = Diagnostic::error("limit", format!("{chain} passed the {what}"));
            (heaviest.iter().map(|heaviest| heaviest.hint(limits.work)))
                .fold(error, Diagnostic::with_hint)
                .with_hint(format!("if this is meant, raise `{setting}` {place}"))
        };
        let error = match limit {
            Limit::Work => past(format!("work limit of {} steps", limits.work), "work"),
            Limit::Memory => past(format!("memory limit of {} bytes", limits.memory), "memory"),
            Limit::ValueSize => past(
                format!("size limit of {} for one text or list", limits.value_size),
                "value_size",
            ),
            Limit::Reactions => {
                past(format!("limit of {} reactions deep", limits.reactions), "reactions")
                    .with_hint("a reaction that causes itself needs a condition that ends it")
            }
            Limit::ValueDepth => Diagnostic::error(
                "limit",
                format!(
                    "{chain} passed the limit of {} levels of values within values",
                    ordain_builtins::Datum::MOST_DEPTH
                ),
            ),
            Limit::Ids => Diagnostic::error(
                "limit",
                format!("{chain} passed the limit of {} ids for one kind", ordain_world::MOST_IDS),
            ),
            Limit::Unsupplied(index) => {
                let name = &engine.program.externs[index].name;
                Diagnostic::error("missing-extern", format!("{chain} calls `extern fn {name}`, which the host has not supplied"))
                    .with_hint("register it in the game that embeds these rules, or declare it as a plain `fn`")
            }
        };
        match &places[..] {
            [] => error,
            [(_, file, span)] => error.at(file, span.range()),
            [(_, file, span), .., (_, rule_file, call)] => error
                .at(file, span.range())
                .with_related(rule_file, call.range(), "reached from here"),
        }
    }
}
