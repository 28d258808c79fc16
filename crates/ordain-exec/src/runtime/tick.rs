//! The phases of a tick.

use ordain_builtins::random;
use ordain_syntax::Diagnostic;
use ordain_world::Compactor;

use super::{Engine, Runner, Stop};
use crate::logical::work;

/// One phase of a tick. The number is the index of the condition, rule or event in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Timed modifiers expire. A game without them still has this phase if it reacts to a stat or
    /// has a bound that is a formula.
    Expiry,
    /// The `while` condition of a modifier is tested.
    Condition(usize),
    Rule(usize),
    Event(usize),
}

impl Engine {
    pub fn phases(&self, tick: u64) -> impl Iterator<Item = Phase> {
        let program = &self.program;
        let has_timers =
            program.schema.modifiers.iter().any(|modifier| modifier.attachments.is_some());
        let expiry =
            (has_timers || !program.bounds.is_empty() || !self.catalog.watched_stats.is_empty())
                .then_some(Phase::Expiry);
        let rules = (0..program.rules.len())
            .filter(move |&rule| tick.is_multiple_of(program.rules[rule].period))
            .map(Phase::Rule);
        let conditions = (0..program.conditions.len()).map(Phase::Condition);
        expiry
            .into_iter()
            .chain(conditions)
            .chain(rules)
            .chain((0..program.events.len()).map(Phase::Event))
    }
}

impl Runner<'_> {
    pub fn phase(&mut self, phase: Phase, compactor: Option<Compactor>) -> Result<(), Diagnostic> {
        self.run_phase(phase, compactor).map_err(|stop| self.error(stop))
    }

    fn run_phase(&mut self, phase: Phase, compactor: Option<Compactor>) -> Result<(), Stop> {
        self.reacting.clear();
        self.run_statements(phase, compactor)?;
        // React only after the expiry and all `while` conditions, so that the modifiers which end
        // and start in a tick make one change to a stat.
        let conditions = self.engine.program.conditions.len();
        match phase {
            Phase::Expiry if conditions > 0 => return Ok(()),
            Phase::Condition(at) if at + 1 < conditions => return Ok(()),
            Phase::Expiry | Phase::Condition(_) => {
                self.rule = None;
                self.note_all_stats_stale();
            }
            Phase::Rule(_) | Phase::Event(_) => {}
        }
        self.react_to_stats()
    }

    fn run_statements(&mut self, phase: Phase, compactor: Option<Compactor>) -> Result<(), Stop> {
        let (engine, program) = (self.engine, &self.engine.program);
        match phase {
            Phase::Expiry => {
                self.take_all_first_readings()?;
                let is_due = self.state.begin_expiry();
                for modifier in program.schema.modifiers.iter().take_while(|_| is_due) {
                    self.session.rows += modifier
                        .attachments
                        .as_ref()
                        .map_or(0, |stacks| self.state.count(stacks.kind) as u64);
                    self.state.expire(modifier);
                    self.observe(|| (format!("the end of modifier `{}`", modifier.name), None));
                }
                if !program.bounds.is_empty() {
                    self.rule = None;
                    self.enforce_all_bounds()?;
                    self.observe(|| ("its range".into(), None));
                }
                Ok(())
            }
            Phase::Condition(at) => self.run_whole(engine.condition(at), Vec::new(), compactor),
            Phase::Rule(at) => self.run_whole(engine.rule(at), Vec::new(), compactor),
            Phase::Event(at) => self.happen(at, compactor),
        }
    }

    /// Runs ticks from inside a test.
    pub(super) fn advance(&mut self, ticks: u64, compactor: Option<Compactor>) -> Result<(), Stop> {
        self.charge(ticks.saturating_mul(work::TEST_TICK))?;
        self.react_to_stats()?;
        let (engine, scratch) = (self.engine, &self.session.scratch);
        let before =
            (scratch.meter, scratch.seed, self.rule.take(), std::mem::take(&mut self.reacting));
        let ledger = std::mem::take(&mut self.session.ledger);
        for _ in 0..ticks {
            self.session.ledger.clear();
            self.state.tick += 1;
            (self.session.scratch.meter, self.session.scratch.seed) =
                (engine.meter(), random::root(self.state.seed, self.state.tick, 0));
            engine
                .phases(self.state.tick)
                .try_for_each(|phase| self.run_phase(phase, compactor))?;
        }
        (self.session.scratch.meter, self.session.scratch.seed, self.rule, self.reacting) = before;
        self.session.ledger = ledger;
        self.note_all_stats_stale();
        Ok(())
    }
}
