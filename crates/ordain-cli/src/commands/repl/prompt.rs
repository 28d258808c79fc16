//! The state of a REPL session, and how it runs formulas and statements.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ordain::{Diagnostic, Dialect, Error, Query, Script, Source, Value, World};

use crate::calculator::{Calculator, Variables};
use crate::commands::eval::Answer;
use crate::console::Console;
use crate::game::{Game, Start};
use crate::json::Json;
use crate::messages;

pub struct Prompt<'a> {
    pub dialect: Dialect,
    pub variables: Variables,
    pub calculator: Calculator,
    pub world: Option<World>,
    pub game: Option<Game>,
    pub start: &'a Start,
    pub interrupted: Arc<AtomicBool>,
}

impl Prompt<'_> {
    pub fn world(&mut self) -> Result<&mut World, Error> {
        self.world.as_mut().ok_or_else(no_game)
    }

    fn inputs(&self) -> Vec<(&str, &Value)> {
        self.variables.0.iter().map(|(name, value)| (name.as_str(), value)).collect()
    }

    pub fn script(&self, source: &Source) -> Result<Script, Error> {
        self.world.as_ref().ok_or_else(no_game)?.rules().script_with(source, &self.inputs())
    }

    pub fn assign(&mut self, assignments: Vec<(String, Value)>) {
        if assignments.is_empty() {
            return;
        }
        assignments.into_iter().for_each(|(name, value)| self.variables.set(&name, value));
        self.calculator =
            Calculator::new(self.dialect, &self.variables, self.calculator.random.clone());
    }

    pub fn query(
        &self,
        world: &World,
        source: &Source,
        console: &mut Console,
    ) -> Result<Query, Error> {
        let query = world.rules().query_with(source, &self.inputs())?;
        console.report_all(&query.warnings(world));
        Ok(query)
    }

    /// Evaluates a formula, prints its value and applies its assignments. Returns the value, or
    /// `None` if the formula failed and its errors have already been reported.
    pub fn evaluate(
        &mut self,
        source: &Source,
        console: &mut Console,
    ) -> Result<Option<Value>, Error> {
        let Some(world) = &self.world else {
            let answer = Answer::of(&mut self.calculator, source, false);
            answer.show(console);
            let Some(outcome) = answer.outcome else { return Ok(None) };
            self.assign(outcome.assignments);
            return Ok(Some(outcome.value));
        };
        let query = self.query(world, source, console)?;
        let Some(world) = &mut self.world else { return Ok(None) };
        let value = world.roll(&query, &self.calculator.values)?;
        let json = Json::value(&value, world);
        console.result(if console.json { Json::object([("value", json)]) } else { json });
        Ok(Some(value))
    }

    pub fn formula_or_statements(
        &mut self,
        source: &Source,
        console: &mut Console,
    ) -> Result<(), Error> {
        let has =
            |error: &Error, code| error.diagnostics().iter().any(|found| found.code() == code);
        let error = match self.evaluate(source, console) {
            Err(error)
                if self.world.is_some() && (has(&error, "syntax") || has(&error, "bad-call")) =>
            {
                error
            }
            outcome => return outcome.map(drop),
        };
        match (self.script(source), &mut self.world) {
            (Ok(script), Some(world)) => {
                console.report_all(&script.warnings(world));
                world.apply_with(&script, &self.calculator.values)
            }
            (Err(other), _) if !has(&other, "syntax") || source.text().contains('{') => Err(other),
            _ => Err(error),
        }
    }

    pub fn relay(&mut self, console: &mut Console) {
        if let Some(world) = &mut self.world {
            messages::relay(&world.take_messages(), world, console);
            world.take_faults().iter().for_each(|fault| console.report(&fault.diagnostic()));
        }
    }
}

pub fn no_game() -> Error {
    Diagnostic::error("io", "no game is loaded").with_hint("start with `ordain repl GAME`").into()
}
