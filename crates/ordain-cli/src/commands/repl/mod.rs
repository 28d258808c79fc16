//! `ordain repl`.

mod editor;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ordain::{Diagnostic, Dialect, Error, Query, Random, Script, Source, Value, World};

use self::editor::{Editor, Words, is_typed};
use super::eval::{self, Answer};
use super::{explain, preview, run};
use crate::calculator::{self, Calculator, Variables, variable_name};
use crate::console::Console;
use crate::game::{self, Game, Start};
use crate::json::Json;
use crate::layout::title;
use crate::messages;
use crate::progress::Progress;
use crate::samples::{self, MOST_SAMPLES};

const KEYWORDS: &str = "and or xor not in true false none it where every order by desc limit let if else repeat spawn destroy ensure log emit attach detach fire tick has base";
const COMMANDS: [(&str, &str, &str); 12] = [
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

#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds ordain.toml. Without it there are only formulas
    #[arg(conflicts_with = "dialect")]
    game: Option<PathBuf>,
    /// Add the mod in this folder
    #[arg(long = "mod", value_name = "DIR", requires = "game")]
    mods: Vec<PathBuf>,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    calculator: calculator::Args,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let game = args.game.clone().map(|game| Game { game, mods: args.mods.clone() });
    let rules = game.as_ref().map(Game::load).transpose()?;
    rules.iter().for_each(|rules| console.report_all(rules.warnings()));
    let world = rules.as_ref().map(|rules| args.start.world(rules, console)).transpose()?;
    let (dialect, variables) = (args.calculator.dialect(), args.calculator.variables()?);
    let calculator =
        Calculator::new(dialect, &variables, Random::new(args.start.settings.seed.unwrap_or(0)));
    let mut prompt = Prompt {
        dialect,
        variables,
        calculator,
        world,
        game,
        start: &args.start,
        interrupted: Arc::default(),
    };
    let mut editor = Editor::new()?;
    if is_typed() {
        let what = rules.map_or("a formula".into(), |rules| {
            format!("a formula or statements for {}", title(&rules))
        });
        console.note(format_args!("Type {what}. Tab completes, and :help lists the commands."));
        // Without it, Ctrl-C just cannot stop a long command.
        let _ =
            signal_hook::flag::register(signal_hook::consts::SIGINT, prompt.interrupted.clone());
    }
    loop {
        prompt.relay(console);
        console.flush();
        let Some(entry) = editor.read(|| prompt.words())?.filter(|_| !console.is_closed()) else {
            break;
        };
        match entry.trim() {
            ":quit" | ":q" => break,
            entry => {
                prompt.interrupted.store(false, Ordering::Relaxed);
                let outcome = prompt.obey(entry, console);
                console.accept(outcome);
            }
        }
    }
    // A person has seen each mistake and gone on. A script's caller needs to know of them.
    if is_typed() {
        console.forgive();
    }
    Ok(())
}

struct Prompt<'a> {
    dialect: Dialect,
    variables: Variables,
    calculator: Calculator,
    world: Option<World>,
    game: Option<Game>,
    start: &'a Start,
    interrupted: Arc<AtomicBool>,
}

fn usage(command: &str) -> Error {
    let known = COMMANDS.iter().find(|(name, ..)| *name == command);
    let error = match known {
        Some((name, takes, _)) => Diagnostic::error("syntax", format!("expected `{name} {takes}`")),
        None => Diagnostic::error("syntax", format!("unknown command `{command}`")),
    };
    error
        .with_nearest(command, COMMANDS.iter().map(|(name, ..)| *name).filter(|_| known.is_none()))
        .with_hint("`:help` lists the commands")
        .into()
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

impl Prompt<'_> {
    fn obey(&mut self, entry: &str, console: &mut Console) -> Result<(), Error> {
        let (command, rest) = first_word(entry);
        match command {
            "" => {}
            _ if entry.lines().all(|line| line.trim_start().starts_with('#')) => {}
            ":help" => {
                let lines = COMMANDS
                    .map(|(name, takes, does)| format!("{:<22}{does}", format!("{name} {takes}")));
                console.result(lines.join("\n"));
            }
            ":let" | "let"
                if let Some((name, formula)) = rest.split_once('=')
                    && (command == ":let" || !formula.contains([';', '\n'])) =>
            {
                let name = variable_name(name).map_err(|why| Diagnostic::error("syntax", why))?;
                if let Some(value) = self.evaluate(&formula.trim().into(), console)? {
                    self.assign(vec![(name, value)]);
                }
            }
            ":explain" => match &self.world {
                Some(world) => explain::show(
                    world,
                    &self.query(world, &rest.into(), console)?,
                    &self.calculator.values,
                    console,
                )?,
                None => Answer::of(&mut self.calculator.clone(), &rest.into(), true).show(console),
            },
            ":samples"
                if let (Ok(count @ 1..=MOST_SAMPLES), formula) =
                    (first_word(rest).0.parse(), first_word(rest).1) =>
            {
                let Some(world) = &self.world else {
                    return eval::sample(
                        &mut self.calculator.clone(),
                        &formula.into(),
                        count,
                        console,
                        || self.goes_on(),
                    );
                };
                let (query, mut copy) =
                    (self.query(world, &formula.into(), console)?, world.clone());
                samples::show(count, Some(world), console, || {
                    self.goes_on().and_then(|()| copy.roll(&query, &self.calculator.values))
                })?;
            }
            ":tick" if let Ok(ticks) = if rest.is_empty() { Ok(1_u64) } else { rest.parse() } => {
                self.tick(ticks, console)?
            }
            ":preview" => {
                let script = self.script(&rest.into())?;
                if let Some(world) = &self.world {
                    preview::show(
                        &world
                            .preview(|world| world.apply_with(&script, &self.calculator.values))?,
                        world,
                        console,
                    );
                }
            }
            ":claim" if !rest.is_empty() => {
                let world = self.world()?;
                world.claim(
                    (rest != "world").then(|| game::entity(world, rest)).transpose()?,
                    true,
                )?;
            }
            ":choose" if let Ok((event, option)) = run::option(rest) => {
                preview::choose(self.world()?, &event, &option)?
            }
            ":reload" => {
                let (rules, drops) =
                    (self.game.as_ref().ok_or_else(no_game)?.load()?, self.start.drop_unknown);
                console.report_all(rules.warnings());
                self.world()?.reload(&rules, drops)?;
                console.report_all(self.world()?.warnings());
            }
            ":save" if !rest.is_empty() => self.world()?.save_file(rest)?,
            ":load" if !rest.is_empty() => {
                *self.world()? =
                    self.start.world_from(Some(&rest.into()), self.world()?.rules(), console)?
            }
            _ if command.starts_with(':') => return Err(usage(command)),
            _ => self.formula_or_statements(&entry.into(), console)?,
        }
        Ok(())
    }

    fn world(&mut self) -> Result<&mut World, Error> {
        self.world.as_mut().ok_or_else(no_game)
    }

    fn goes_on(&self) -> Result<(), Error> {
        if self.interrupted.load(Ordering::Relaxed) {
            Err(Diagnostic::error("io", "stopped by Ctrl-C").into())
        } else {
            Ok(())
        }
    }

    fn tick(&mut self, ticks: u64, console: &mut Console) -> Result<(), Error> {
        let mut progress = Progress::new(ticks);
        for done in 1..=ticks {
            if self.goes_on().is_err() {
                break;
            }
            let world = self.world()?;
            world.tick()?;
            progress
                .aside(console, |console| messages::relay(&world.take_messages(), world, console));
            progress.advance(done, console);
        }
        drop(progress);
        let world = self.world()?;
        console.note(format_args!("tick {}", world.ticks()));
        world
            .choices()
            .iter()
            .for_each(|choice| console.note(messages::choice(choice, world, console.json)));
        Ok(())
    }

    fn inputs(&self) -> Vec<(&str, &Value)> {
        self.variables.0.iter().map(|(name, value)| (name.as_str(), value)).collect()
    }

    fn script(&self, source: &Source) -> Result<Script, Error> {
        self.world.as_ref().ok_or_else(no_game)?.rules().script_with(source, &self.inputs())
    }

    fn assign(&mut self, assignments: Vec<(String, Value)>) {
        assignments.into_iter().for_each(|(name, value)| self.variables.set(&name, value));
        self.calculator =
            Calculator::new(self.dialect, &self.variables, self.calculator.random.clone());
    }

    fn query(&self, world: &World, source: &Source, console: &mut Console) -> Result<Query, Error> {
        let query = world.rules().query_with(source, &self.inputs())?;
        console.report_all(&query.warnings(world));
        Ok(query)
    }

    /// Shows a value and gives it; none if its mistakes have been reported. Assignments are applied.
    fn evaluate(&mut self, source: &Source, console: &mut Console) -> Result<Option<Value>, Error> {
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

    fn formula_or_statements(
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

    fn relay(&mut self, console: &mut Console) {
        if let Some(world) = &mut self.world {
            messages::relay(&world.take_messages(), world, console);
            world.take_faults().iter().for_each(|fault| console.report(&fault.diagnostic()));
        }
    }

    fn words(&self) -> Words {
        let mut words = Words::default();
        let keywords = if self.dialect == Dialect::Ordain { KEYWORDS } else { "and or not where" };
        let known = COMMANDS
            .iter()
            .map(|(name, ..)| *name)
            .chain(self.dialect.functions())
            .chain(keywords.split(' '));
        words.all.extend(known.map(String::from));
        self.variables.0.iter().for_each(|(name, value)| add_paths(name, value, &mut words));
        if let Some(rules) = self.world.as_ref().map(World::rules) {
            words.all.extend(rules.names().map(String::from));
            let is_field = |name: &&str| {
                rules.kind_names().any(|kind| rules.field::<Value>(kind, name).is_ok())
            };
            words.fields.extend(rules.names().filter(is_field).map(String::from));
        }
        words
    }
}

fn no_game() -> Error {
    Diagnostic::error("io", "no game is loaded").with_hint("start with `ordain repl GAME`").into()
}

/// The name of a value and of all that is in it.
fn add_paths(path: &str, value: &Value, words: &mut Words) {
    match value {
        Value::Object(parts) => parts.iter().for_each(|(name, part)| {
            words.fields.insert(name.clone());
            words.all.insert(name.clone());
            add_paths(format!("{path}.{name}").trim_start_matches('.'), part, words);
        }),
        Value::List(items) => items.iter().take(1).for_each(|item| add_paths("", item, words)),
        _ => {}
    }
    words.all.extend((!path.is_empty()).then(|| path.into()));
}
