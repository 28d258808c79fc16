//! Gathers the diagnostics of one file, at a bounded cost however many there are.

use ordain::{Diagnostic, Error, Severity};
use ordain_report::{grouped, plural};

/// The most errors that are shown, and the most warnings. Nobody reads more, and each takes time to
/// locate and print.
const MOST_SHOWN: usize = 1000;

/// The budget of name comparisons for all the spelling hints of one file. Each hint searches every
/// name, so the cost would otherwise be quadratic.
const SPELLING_BUDGET: usize = 500_000;

/// The errors and warnings of one check. It keeps the first 1,000 of each, and counts the rest.
#[derive(Debug, Default)]
pub struct Findings {
    shown: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
    comparisons: usize,
}

impl Findings {
    /// Returns the number of errors so far, including those that will not be shown.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Adds an error or a warning.
    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.add_with(diagnostic, |diagnostic| diagnostic);
    }

    /// Adds a diagnostic. `complete` may be slow to find a location or a hint, so it is applied
    /// only if the diagnostic will be shown.
    pub fn add_with(
        &mut self,
        diagnostic: Diagnostic,
        complete: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        let alike = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        *alike += 1;
        if *alike <= MOST_SHOWN {
            self.shown.push(complete(diagnostic));
        }
    }

    /// Like [`ordain::hints::nearest`], but returns `None` once this file's budget of comparisons
    /// is spent.
    pub fn nearest<'a>(
        &mut self,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        if self.comparisons > SPELLING_BUDGET {
            return None;
        }
        // The cost of comparing two names grows with the product of their lengths.
        let cost = 1 + name.len().min(SPELLING_BUDGET.isqrt()).pow(2) / 256;
        let spend = |_: &&str| self.comparisons = self.comparisons.saturating_add(cost);
        ordain::hints::nearest(name, candidates.into_iter().inspect(spend))
    }

    /// Returns `diagnostic` with a hint that suggests the [`nearest`](Self::nearest) candidate, if
    /// any.
    pub fn suggest<'a>(
        &mut self,
        diagnostic: Diagnostic,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        diagnostic.with_nearest(name, self.nearest(name, candidates))
    }

    /// Returns the warnings or, if there was any error, an `Error` with all diagnostics. Both are
    /// in file order.
    pub fn finish(mut self) -> Result<Vec<Diagnostic>, Error> {
        self.shown.sort_by_key(|found| found.range().map_or(usize::MAX, |at| at.start));
        for (count, severity) in
            [(self.errors, Severity::Error), (self.warnings, Severity::Warning)]
        {
            let hidden = count.saturating_sub(MOST_SHOWN);
            if hidden > 0 {
                let noun = plural(hidden, &severity.to_string());
                let message = format!("{} more {noun} not shown", grouped(hidden));
                self.shown.push(Diagnostic::error("limit", message).with_severity(severity));
            }
        }
        if self.errors > 0 { Err(self.shown.into()) } else { Ok(self.shown) }
    }
}

impl Extend<Diagnostic> for Findings {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_warnings_is_counted_and_hides_no_error() {
        let after = |warnings: usize| {
            let mut findings = Findings::default();
            findings.extend(vec![Diagnostic::warning("odd", "odd"); warnings]);
            findings.add(Diagnostic::error("bad", "bad"));
            let error = findings.finish().unwrap_err();
            let last = error.diagnostics()[MOST_SHOWN..].iter();
            last.map(|it| it.message().to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(after(1000), ["bad"]);
        assert_eq!(after(1001), ["bad", "1 more warning not shown"]);
    }

    #[test]
    fn suggestions_stop_when_they_have_cost_too_much() {
        let mut findings = Findings::default();
        let names = || std::iter::repeat_n("x", SPELLING_BUDGET).chain(["size"]);
        assert_eq!(findings.nearest("szie", names()), Some("size"));
        assert_eq!(findings.nearest("szie", names()), None);
    }
}
