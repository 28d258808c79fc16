//! The record of faults: one entry for each statement, however many rows and ticks it faults in.

use std::fmt;

use ecow::EcoString;
use ordain_builtins::Cause;
use ordain_check::tree::Header;
use ordain_syntax::{Diagnostic, Source, Span};

use super::Engine;
use crate::Map;

/// A statement that did nothing for some entities, because of a division by zero or the like.
#[derive(Clone, Debug)]
pub struct Fault {
    pub(crate) rule: EcoString,
    pub(crate) rule_title: EcoString,
    pub(crate) file: Source,
    pub(crate) span: Span,
    pub(crate) cause: Cause,
    pub(crate) modifier: Option<ModifierLine>,
    pub(crate) entity: Option<String>,
    pub(crate) tick: u64,
    pub(crate) count: u64,
}

/// The line of a modifier in which a fault has arisen.
#[derive(Clone, Debug)]
pub(crate) struct ModifierLine {
    /// Such as "modifier `drilled`".
    pub title: EcoString,
    file: Source,
    span: Span,
}

impl Engine {
    /// Splits a cause into the underlying cause and the modifier's line that it arose in, if any.
    pub(crate) fn split_cause(&self, cause: Cause) -> (Cause, Option<ModifierLine>) {
        let Cause::InModifier(function, inner) = cause else { return (cause, None) };
        let Header { title, file, line, .. } = &self.program.functions[function as usize].header;
        let line = line.map(|span| ModifierLine {
            title: title.clone(),
            file: self.file_of(file, span).clone(),
            span,
        });
        (Cause::clone(&inner), line)
    }
}

impl Fault {
    /// Returns the name of the rule that was running at the first fault. Outside a rule, it is
    /// `setup`, `script`, or the effect that the host called.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// What went wrong the first time, such as "division by zero".
    pub fn cause(&self) -> String {
        self.cause.to_string()
    }

    /// Returns the first entity that the statement faulted for, such as `Nation "France"` or
    /// `Pop 12`.
    pub fn entity(&self) -> Option<&str> {
        self.entity.as_deref()
    }

    /// The tick of the first fault.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Returns how many times the statement has faulted, over all entities and ticks.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Returns the fault as a warning with the code `fault`, located at the statement.
    pub fn diagnostic(&self) -> Diagnostic {
        let times =
            if self.count == 1 { "1 time".into() } else { format!("{} times, first", self.count) };
        let entity = self.entity.as_ref().map_or(String::new(), |entity| format!(" for {entity}"));
        let place = match &self.modifier {
            Some(line) => format!("{}, read by {}", line.title, self.rule_title),
            None => self.rule_title.to_string(),
        };
        let message = format!("{} in {place}: {times}{entity} in tick {}", self.cause, self.tick);
        let mut warning = Diagnostic::warning("fault", message).at(&self.file, self.span.range());
        if let Some(ModifierLine { title, file, span }) = &self.modifier {
            warning =
                warning.with_related(file, span.range(), format!("this line of {title} faults"));
        }
        match self.cause {
            Cause::DivisionByZero => {
                warning.with_hint("test the divisor first: `if(b == 0, 0, a / b)`")
            }
            Cause::ReadThroughNone | Cause::WriteThroughNone => {
                warning.with_hint("test `link != none` first, or open a scope: `link { … }`")
            }
            Cause::TooLarge => {
                warning.with_hint("give the field a range, fewer places, or the type `number`")
            }
            _ => warning,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic().fmt(f)
    }
}

#[derive(Clone, Debug, Default)]
pub struct FaultLog {
    faults: Vec<Fault>,
    /// The index in `faults` of each statement, keyed by the address of its file's text and its
    /// offset there. The entry keeps the text alive, so the address stays unique.
    places: Map<(usize, u32), usize>,
    /// The length of `faults` at the last call of `mark`.
    marked: usize,
    /// The counts of the entries at the last `mark`, for `roll_back`. Saved only when a count
    /// changes.
    marked_counts: Vec<u64>,
    /// How often any fault has been recorded. It only ever grows.
    total: u64,
}

impl FaultLog {
    /// Adds `count` to a statement's entry. Returns false if the statement has no entry yet.
    pub fn count_again(&mut self, file: &Source, span: Span, count: u64) -> bool {
        self.total += 1;
        let known = self.places.get(&(file.text().as_ptr().addr(), span.start));
        let Some(&at) = known else { return false };
        if self.marked_counts.is_empty() {
            self.marked_counts.extend(self.faults[..self.marked].iter().map(|fault| fault.count));
        }
        self.faults[at].count += count;
        true
    }

    #[inline]
    pub fn mark(&mut self) {
        self.marked = self.faults.len();
        self.marked_counts.clear();
    }

    /// Forgets the faults since the last mark.
    pub fn roll_back(&mut self) {
        self.faults.truncate(self.marked);
        self.places.retain(|_, at| *at < self.marked);
        for (fault, &count) in self.faults.iter_mut().zip(&self.marked_counts) {
            fault.count = count;
        }
    }

    pub fn add(&mut self, fault: Fault) {
        self.places
            .insert((fault.file.text().as_ptr().addr(), fault.span.start), self.faults.len());
        self.faults.push(fault);
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    pub fn all(&self) -> &[Fault] {
        &self.faults
    }

    pub fn take(&mut self) -> Vec<Fault> {
        std::mem::take(self).faults
    }
}
