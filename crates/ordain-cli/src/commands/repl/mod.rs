//! `ordain repl`.

mod editor;

use std::path::PathBuf;

use ordain::{Diagnostic, Dialect, Error, Query, Random, Rules, Source, Value, World};

use self::editor::{Editor, Words, is_typed};
use super::eval::{self, Answer};
use super::run::relay_messages;
use crate::calculator::{self, Calculator, Variables};
use crate::console::Console;
use crate::json::Json;
use crate::layout::title;
use crate::samples::{self, MOST_SAMPLES};

const COMMANDS: [(&str, &str, &str); 8] = [
    (":let", "NAME = FORMULA", "gives a value a name"),
    (":explain", "FORMULA", "shows its parts with their values"),
    (":samples", "N FORMULA", "shows how its values are distributed"),
    (":tick", "[N]", "runs the game's rules"),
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
    /// Start from a save, not from the data files and `setup`
    #[arg(long, value_name = "SAVE", requires = "game")]
    load: Option<PathBuf>,
    #[command(flatten)]
    calculator: calculator::Args,
    /// The seed of random draws [default: the save's, else 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let rules = args.game.as_ref().map(Rules::load).transpose()?;
    let world = rules.as_ref().map(|rules| {
        console.report_all(rules.warnings());
        let builder = args.seed.into_iter().fold(World::builder(rules), ordain::WorldBuilder::seed);
        if let Some(save) = &args.load { builder.load_file(save) } else { builder.start() }
    });
    let (dialect, variables) = (args.calculator.dialect(), args.calculator.variables()?);
    let calculator = Calculator::new(dialect, &variables, Random::new(args.seed.unwrap_or(0)));
    let mut prompt = Prompt { dialect, variables, calculator, world: world.transpose()? };
    if is_typed() {
        let what = rules.map_or("a formula".into(), |rules| {
            format!("a formula or statements for {}", title(&rules))
        });
        console.note(format_args!("Type {what}. Tab completes, and :help lists the commands."));
    }
    let mut editor = Editor::new()?;
    loop {
        prompt.relay(console);
        console.flush();
        let Some(entry) = editor.read(prompt.words())?.filter(|_| !console.is_closed()) else {
            break;
        };
        match entry.trim() {
            ":quit" | ":q" => break,
            entry => {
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

struct Prompt {
    dialect: Dialect,
    variables: Variables,
    calculator: Calculator,
    world: Option<World>,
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

impl Prompt {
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
            ":let" | "let" if let Some((name, formula)) = rest.split_once('=') => {
                if let Some(value) = self.evaluate(&formula.trim().into(), console)? {
                    self.assign(vec![(name.trim().into(), value)]);
                }
            }
            ":explain" => match &self.world {
                Some(world) => {
                    let explanation = world.explain(
                        &self.query(world, &rest.into(), console)?,
                        &self.calculator.values,
                    )?;
                    if console.json {
                        console.result(Json::serialized(&explanation))
                    } else {
                        console.result(explanation)
                    }
                }
                None => Answer::of(&mut self.calculator, &rest.into(), true).show(console),
            },
            ":samples"
                if let (Ok(count @ 1..=MOST_SAMPLES), formula) =
                    (first_word(rest).0.parse(), first_word(rest).1) =>
            {
                let Some(world) = &self.world else {
                    return eval::sample(&mut self.calculator, &formula.into(), count, console);
                };
                let (query, mut copy) =
                    (self.query(world, &formula.into(), console)?, world.clone());
                samples::show(count, Some(world), console, || {
                    copy.roll(&query, &self.calculator.values)
                })?;
            }
            ":tick" if let Ok(ticks) = if rest.is_empty() { Ok(1_u64) } else { rest.parse() } => {
                let world = self.game()?;
                for _ in 0..ticks {
                    world.tick()?;
                    relay_messages(&world.take_messages(), world, console);
                }
                console.note(format_args!("tick {}", world.ticks()));
            }
            ":save" if !rest.is_empty() => self.game()?.save_file(rest)?,
            ":load" if !rest.is_empty() => {
                *self.game()? = World::builder(self.game()?.rules()).load_file(rest)?
            }
            _ if command.starts_with(':') => return Err(usage(command)),
            _ => self.formula_or_statements(&entry.into(), console)?,
        }
        Ok(())
    }

    fn game(&mut self) -> Result<&mut World, Error> {
        let error = || {
            Diagnostic::error("io", "no game is loaded")
                .with_hint("start with `ordain repl GAME`")
                .into()
        };
        self.world.as_mut().ok_or_else(error)
    }

    fn assign(&mut self, assignments: Vec<(String, Value)>) {
        assignments.into_iter().for_each(|(name, value)| self.variables.set(&name, value));
        self.calculator =
            Calculator::new(self.dialect, &self.variables, self.calculator.random.clone());
    }

    fn query(&self, world: &World, source: &Source, console: &mut Console) -> Result<Query, Error> {
        let inputs: Vec<_> =
            self.variables.0.iter().map(|(name, value)| (name.as_str(), value)).collect();
        let query = world.rules().query_with(source, &inputs)?;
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
        match (self.evaluate(source, console), &mut self.world) {
            (Err(error), Some(world)) if has(&error, "syntax") || has(&error, "bad-call") => {
                match world.rules().script(source) {
                    Ok(script) => {
                        console.report_all(&script.warnings(world));
                        world.apply(&script)
                    }
                    Err(other) if has(&other, "syntax") && !source.text().contains('{') => {
                        Err(error)
                    }
                    Err(other) => Err(other),
                }
            }
            (outcome, _) => outcome.map(drop),
        }
    }

    fn relay(&mut self, console: &mut Console) {
        if let Some(world) = &mut self.world {
            relay_messages(&world.take_messages(), world, console);
            world.take_faults().iter().for_each(|fault| console.report(&fault.diagnostic()));
        }
    }

    fn words(&self) -> Words {
        let mut words: Vec<String> = COMMANDS.iter().map(|(name, ..)| name.to_string()).collect();
        words.extend(self.dialect.functions().map(String::from));
        self.variables
            .0
            .iter()
            .for_each(|(name, value)| add_paths(name.clone(), value, &mut words));
        if let Some(rules) = self.world.as_ref().map(World::rules) {
            words.extend(rules.names().map(String::from));
        }
        Words(words.into_iter().collect())
    }
}

/// The name of a value and of all that is in it. The fields of a list's elements stand alone.
fn add_paths(path: String, value: &Value, words: &mut Vec<String>) {
    match value {
        Value::Object(parts) => parts.iter().for_each(|(name, part)| {
            add_paths(
                if path.is_empty() { name.clone() } else { format!("{path}.{name}") },
                part,
                words,
            );
        }),
        Value::List(items) => {
            items.iter().take(1).for_each(|item| add_paths(String::new(), item, words))
        }
        _ => {}
    }
    words.extend((!path.is_empty()).then_some(path));
}
