//! Counts the faults (results that are not finite) of each formula, and reports them as warnings.

use ordain::Diagnostic;
use ordain_report::grouped;

use crate::rule::Rule;

/// The formulas that have faulted, with one entry each, ordered by when they first faulted.
#[derive(Clone, Default)]
pub(crate) struct Faults(Vec<Fault>);

#[derive(Clone)]
struct Fault {
    rule: String,
    count: u64,
    first: Diagnostic,
}

impl Faults {
    pub fn add(
        &mut self,
        rule: &Rule,
        cause: &Diagnostic,
        count: usize,
        turn: u64,
        subject: impl FnOnce() -> String,
    ) {
        self.count(&rule.name, count as u64, || {
            let warning = match cause.code() {
                // A formula rejects a non-finite input, which must be a total or an average.
                "type-mismatch" => Diagnostic::warning(
                    "fault",
                    "a total or an average that this reads is too large a number",
                ),
                _ => cause.clone().with_severity(ordain::Severity::Warning),
            };
            let first = format!("first in turn {turn}, for {}; {}", subject(), rule.fallback);
            rule.text.locate(&warning).with_hint(first)
        });
    }

    pub fn append(&mut self, later: Self) {
        for fault in later.0 {
            self.count(&fault.rule, fault.count, || fault.first);
        }
    }

    fn count(&mut self, rule: &str, count: u64, first: impl FnOnce() -> Diagnostic) {
        match self.0.iter_mut().find(|fault| fault.rule == rule) {
            Some(fault) => fault.count += count,
            None => self.0.push(Fault { rule: rule.into(), count, first: first() }),
        }
    }

    pub fn total(&self) -> u64 {
        self.0.iter().map(|fault| fault.count).sum()
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let diagnostic = |Fault { rule, count, first }: &Fault| {
            let times = match count {
                1 => "once".into(),
                _ => format!("{} times", grouped(*count)),
            };
            first.clone().with_hint(format!("{rule} faulted {times}"))
        };
        self.0.iter().map(diagnostic).collect()
    }
}
