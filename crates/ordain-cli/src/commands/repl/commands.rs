//! The REPL's colon commands, such as `:tick` and `:help`.

use std::sync::atomic::Ordering;

use ordain::{Diagnostic, Error, Source};

use super::prompt::{Prompt, no_game};
use crate::calculator::variable_name;
use crate::commands::eval::{self, Answer};
use crate::commands::{explain, preview, run};
use crate::console::Console;
use crate::progress::Progress;
use crate::samples::{self, MOST_SAMPLES};
use crate::{game, messages};

/// The name, the arguments and the help text of each REPL command.
pub const COMMANDS: [(&str, &str, &str); 12] = [
    (":let", "NAME = FORMULA", "gives a value a name"),
    (":explain", "FORMULA", "shows its parts with their values"),
    (":samples", "N FORMULA", "shows how its values are distributed"),
    (":tick", "[N]", "runs the game's rules"),
    (":preview", "STATEMENTS", "shows what they would change"),
    (":claim", "Kind:KEY", "takes the choices of an entity's events"),
    (":choose", "EVENT.OPTION", "answers the first choice of an event that waits"),
    (":reload", "", "reads the rules again, and keeps the world"),
    (":save", "FILE", "saves the game"),
    (":load", "FILE", "loads a save"),
    (":help", "", "shows this"),
    (":quit", "", "ends, as Ctrl-D does"),
];

impl Prompt<'_> {
    pub fn obey(&mut self, entry: &str, console: &mut Console) -> Result<(), Error> {
        let (command, rest) = first_word(entry);
        match command {
            _ if entry.lines().all(|line| line.trim_start().starts_with('#')) => Ok(()),
            ":help" => {
                let lines = COMMANDS
                    .map(|(name, takes, does)| format!("{:<22}{does}", format!("{name} {takes}")));
                console.result(lines.join("\n"));
                Ok(())
            }
            ":let" | "let"
                if let Some((name, formula)) = rest.split_once('=')
                    && (command == ":let" || !formula.contains([';', '\n'])) =>
            {
                self.name(name, &formula.trim().into(), console)
            }
            ":explain" => self.explain(&rest.into(), console),
            ":samples"
                if let (count, formula) = first_word(rest)
                    && let Ok(count @ 1..=MOST_SAMPLES) = count.parse() =>
            {
                self.sample(count, &formula.into(), console)
            }
            ":tick" if rest.is_empty() => self.tick(1, console),
            ":tick" if let Ok(ticks) = rest.parse() => self.tick(ticks, console),
            ":preview" => self.preview(&rest.into(), console),
            ":claim" if !rest.is_empty() => game::claim(self.world()?, rest),
            ":choose" if let Ok((event, option)) = run::option(rest) => {
                preview::choose(self.world()?, &event, &option)
            }
            ":reload" => self.reload(console),
            ":save" if !rest.is_empty() => {
                let outputs = self.game.as_ref().ok_or_else(no_game)?.outputs();
                outputs.writes(":save", Some(rest)).check()?;
                self.world()?.save_file(rest)
            }
            ":load" if !rest.is_empty() => {
                let loaded =
                    self.start.world_from(Some(&rest.into()), self.world()?.rules(), console)?;
                self.world = Some(loaded);
                Ok(())
            }
            _ if command.starts_with(':') => Err(usage(command)),
            _ => self.formula_or_statements(&entry.into(), console),
        }
    }

    fn name(&mut self, name: &str, formula: &Source, console: &mut Console) -> Result<(), Error> {
        let name = variable_name(name).map_err(|why| Diagnostic::error("syntax", why))?;
        if let Some(value) = self.evaluate(formula, console)? {
            self.assign(vec![(name, value)]);
        }
        Ok(())
    }

    fn explain(&self, formula: &Source, console: &mut Console) -> Result<(), Error> {
        let Some(world) = &self.world else {
            Answer::of(&mut self.calculator.clone(), formula, true).show(console);
            return Ok(());
        };
        let query = self.query(world, formula, console)?;
        explain::show(world, &query, &self.calculator.values, console)
    }

    fn sample(&self, count: u64, formula: &Source, console: &mut Console) -> Result<(), Error> {
        let Some(world) = &self.world else {
            let mut calculator = self.calculator.clone();
            return eval::sample(&mut calculator, formula, count, console, || self.goes_on());
        };
        let (query, mut copy) = (self.query(world, formula, console)?, world.clone());
        samples::show(count, Some(world), console, || {
            self.goes_on().and_then(|()| copy.roll(&query, &self.calculator.values))
        })
    }

    fn tick(&mut self, ticks: u64, console: &mut Console) -> Result<(), Error> {
        let mut progress = Progress::new(ticks);
        for done in 1..=ticks {
            if self.goes_on().is_err() {
                break;
            }
            let world = self.world()?;
            let before = world.clone();
            if let Err(error) = world.tick() {
                *world = before;
                return Err(error);
            }
            progress
                .aside(console, |console| messages::relay(&world.take_messages(), world, console));
            progress.advance(done, console);
        }
        drop(progress);
        let world = self.world()?;
        console.note(format_args!("tick {}", world.ticks()));
        messages::list_choices(world, console);
        Ok(())
    }

    fn preview(&self, statements: &Source, console: &mut Console) -> Result<(), Error> {
        let (script, world) = (self.script(statements)?, self.world.as_ref().ok_or_else(no_game)?);
        let preview = world.preview(|world| world.apply_with(&script, &self.calculator.values))?;
        preview::show(&preview, world, console);
        Ok(())
    }

    fn reload(&mut self, console: &mut Console) -> Result<(), Error> {
        let rules = self.game.as_ref().ok_or_else(no_game)?.load()?;
        console.report_all(rules.warnings());
        let (drops_unknown, world) = (self.start.drop_unknown, self.world()?);
        world.reload(&rules, drops_unknown)?;
        console.report_all(world.warnings());
        Ok(())
    }

    fn goes_on(&self) -> Result<(), Error> {
        if self.interrupted.load(Ordering::Relaxed) {
            Err(Diagnostic::error("io", "stopped by Ctrl-C").into())
        } else {
            Ok(())
        }
    }
}

fn usage(command: &str) -> Error {
    let error = match COMMANDS.iter().find(|(name, ..)| *name == command) {
        Some((name, takes, _)) => Diagnostic::error("syntax", format!("expected `{name} {takes}`")),
        None => Diagnostic::error("syntax", format!("unknown command `{command}`"))
            .with_nearest(command, COMMANDS.map(|(name, ..)| name)),
    };
    error.with_hint("`:help` lists the commands").into()
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}
