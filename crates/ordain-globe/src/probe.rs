//! Conditions and colourings: formulas that the caller supplies to inspect a globe.

use ordain::{Diagnostic, Error, FloatGuard, Source};

use crate::clock::Clock;
use crate::faults::Faults;
use crate::objects::{Input, Role};
use crate::rule::{COUNTS_AS_ZERO, Rule, Text};
use crate::turn::Turn;
use crate::{Globe, Model, hexes};

/// A compiled formula that is true or false for each pop. Made by [`Model::condition`].
#[derive(Clone, Debug)]
pub struct Condition {
    model: Model,
    rule: Rule,
}

/// What the colours of a map show. Made by [`Model::colouring`].
#[derive(Clone, Debug)]
pub struct Colouring {
    pub(crate) model: Model,
    pub(crate) shows: Shows,
}

#[derive(Clone, Debug)]
pub(crate) enum Shows {
    Identity,
    Pops(Rule),
    Hexes(Rule),
}

impl Model {
    /// Compiles a condition for [`Globe::holds`]. It can read the same names as a pop's `update`.
    pub fn condition(&self, source: &Source) -> Result<Condition, Error> {
        let _mode = FloatGuard::enter();
        Ok(Condition {
            model: self.clone(),
            rule: self.probe(Role::Update, "the condition", source)?,
        })
    }

    /// Compiles what to colour a map by. `source` is the word `identity`, a pop formula (shown for
    /// the largest pop of each hex), or a hex formula (shown for all land). A pop formula can read
    /// the same names as a pop's `update`.
    pub fn colouring(&self, source: &Source) -> Result<Colouring, Error> {
        let _mode = FloatGuard::enter();
        let compile = |role| self.probe(role, "the colouring", source);
        let reads_pops = |rule: &Rule| {
            rule.reads.iter().any(|(_, input)| !matches!(input, Input::Hex(_) | Input::Turn))
        };
        let shows = match (compile(Role::Update), compile(Role::Hex)) {
            _ if source.text().trim().eq_ignore_ascii_case("identity") => Shows::Identity,
            (Ok(rule), _) if reads_pops(&rule) => Shows::Pops(rule),
            (_, Ok(rule)) => Shows::Hexes(rule),
            (Ok(rule), _) => Shows::Pops(rule),
            // The source is neither a valid pop formula nor a valid hex formula. Report the attempt
            // with fewer errors, which is more likely what was meant.
            (Err(pops), Err(hexes)) => {
                let has_hint = |error: &Error| {
                    error.diagnostics().iter().any(|found| !found.hints().is_empty())
                };
                let rank = |error: &Error| (error.diagnostics().len(), !has_hint(error));
                return Err(if rank(&hexes) < rank(&pops) { hexes } else { pops });
            }
        };
        Ok(Colouring { model: self.clone(), shows })
    }

    fn probe(&self, role: Role, name: &str, source: &Source) -> Result<Rule, Error> {
        self.0.names.compile(role, name.into(), COUNTS_AS_ZERO, &Text::whole(source))
    }
}

impl Condition {
    /// Returns warnings about parts of the formula that are legal but probably wrong.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.rule.warnings().collect()
    }
}

impl Globe {
    /// Returns whether a condition is true (not 0) for any pop. Calling this affects no later turn.
    /// A fault counts as 0, and is added to the [`faults`](Self::faults).
    pub fn holds(&mut self, condition: &Condition) -> Result<bool, Error> {
        let _mode = FloatGuard::enter();
        self.model.require_same(&condition.model)?;
        let mut faults = Faults::default();
        let values = self.for_pops(&condition.rule, &mut faults)?;
        self.faults.append(faults);
        Ok(values.iter().any(|&value| value != 0.0))
    }

    pub(crate) fn for_pops(&self, rule: &Rule, faults: &mut Faults) -> Result<Vec<f64>, Error> {
        let clock = Clock::new(self.seed(), self.turn(), &self.threads);
        let mut turn = Turn::new(self, &clock)?;
        turn.begin([rule]);
        turn.for_all(rule, None, faults)
    }

    pub(crate) fn for_hexes(&self, rule: &Rule, faults: &mut Faults) -> Result<Vec<f64>, Error> {
        let clock = Clock::new(self.seed(), self.turn(), &self.threads);
        hexes::evaluate(&self.model.0, &self.world, &clock, rule, None, faults)
    }
}
