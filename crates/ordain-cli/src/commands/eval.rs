//! `ordain eval`.

use std::io::BufRead;
use std::path::PathBuf;

use ordain::{Diagnostic, Error, Rules, Source, Value, World, read_source};

use crate::console::Console;
use crate::inputs;
use crate::json::Json;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("formulas").required(true))]
pub struct Args {
    /// The formula
    #[arg(group = "formulas", allow_hyphen_values = true, value_parser = super::expression)]
    expr: Option<String>,
    /// Read a formula a line from standard input, and answer each with a line of JSON
    #[arg(long, group = "formulas")]
    lines: bool,
    /// The language of the formulas
    #[arg(long, value_enum, default_value_t)]
    dialect: Dialect,
    /// One JSON object of named inputs
    #[arg(long, value_name = "FILE.json")]
    inputs: Option<PathBuf>,
    /// One more input, or another value for one of --inputs
    #[arg(long = "let", value_name = "NAME=JSON", value_parser = binding)]
    bindings: Vec<Binding>,
    /// The seed of random draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Dialect {
    #[default]
    Ordain,
}

#[derive(Clone)]
struct Binding {
    name: String,
    value: Value,
}

fn binding(text: &str) -> Result<Binding, String> {
    let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    let (name, _) = parts.ok_or("expected NAME=JSON, such as level=3")?;
    let value = inputs::value(&Source::new("--let", text), name.len() + 1);
    Ok(Binding { name: name.trim().into(), value: value.map_err(|error| sentence(&error, 1))? })
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let mut calculator = Calculator::new(args)?;
    let Some(text) = &args.expr else { return answer_lines(&mut calculator, console) };
    let (value, diagnostics) = calculator.evaluate(&Source::new("formula", text));
    console.report_all(&diagnostics);
    if let Some(value) = value.filter(|_| !console.has_failed()) {
        console.result(if console.json { answer(Ok(value), &diagnostics, 1) } else { value });
    }
    Ok(())
}

/// A world with nothing in it, which counts draws, and the inputs.
struct Calculator {
    world: World,
    names: Vec<String>,
    values: Vec<Value>,
}

impl Calculator {
    fn new(args: &Args) -> Result<Self, Error> {
        let mut given = match &args.inputs {
            Some(path) => inputs::object(&read_source(path)?)?,
            None => Vec::new(),
        };
        for Binding { name, value } in &args.bindings {
            given.retain(|(earlier, _)| earlier != name);
            given.push((name.clone(), value.clone()));
        }
        let (names, values) = given.into_iter().unzip();
        let rules = match args.dialect {
            Dialect::Ordain => Rules::compile("")?,
        };
        Ok(Self { world: World::new(&rules, args.seed)?, names, values })
    }

    /// The value, unless there is an error among the diagnostics.
    fn evaluate(&mut self, source: &Source) -> (Option<Json>, Vec<Diagnostic>) {
        let examples: Vec<_> = self.names.iter().map(String::as_str).zip(&self.values).collect();
        let mut diagnostics = Vec::new();
        let value = self.world.rules().query_with(source, &examples).and_then(|formula| {
            diagnostics = formula.warnings(&self.world);
            self.world.roll(&formula, &self.values)
        });
        let value = value.map_err(|error| diagnostics.extend_from_slice(error.diagnostics()));
        (value.ok().map(|value| Json::value(&value, &self.world)), diagnostics)
    }
}

fn answer_lines(calculator: &mut Calculator, console: &mut Console) -> Result<(), Error> {
    for (number, line) in (1..).zip(std::io::stdin().lock().split(b'\n')) {
        let line =
            line.map_err(|why| Diagnostic::error("io", format!("cannot read the input: {why}")))?;
        let (value, diagnostics) = match formula_in(&line) {
            Ok(source) => calculator.evaluate(&source),
            Err(error) => (None, vec![error]),
        };
        let judged = diagnostics.iter().map(|diagnostic| console.judged(diagnostic));
        let (errors, warnings): (Vec<_>, Vec<_>) = judged.partition(Diagnostic::is_error);
        let value = value.filter(|_| errors.is_empty()).ok_or(&errors[..]);
        console.result(answer(value, &warnings, number));
        if console.is_closed() {
            break;
        }
    }
    Ok(())
}

fn formula_in(line: &[u8]) -> Result<Source, Diagnostic> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let source = Source::new("formula", String::from_utf8_lossy(line));
    let (at, message) = match std::str::from_utf8(line) {
        Err(error) => (error.valid_up_to(), "this line is not valid UTF-8"),
        Ok(text) if text.trim().is_empty() => (0, "expected a formula, found a blank line"),
        Ok(text) => match text.find('\r') {
            Some(at) => (at, "a line must end with LF or CRLF, not with CR alone"),
            None => return Ok(source),
        },
    };
    Err(Diagnostic::error("syntax", message).at(&source, at..at))
}

/// The object that answers a formula which starts on line `first_line`.
fn answer(value: Result<Json, &[Diagnostic]>, warnings: &[Diagnostic], first_line: usize) -> Json {
    let sentences = |diagnostics: &[Diagnostic]| -> Vec<String> {
        diagnostics.iter().map(|diagnostic| sentence(diagnostic, first_line)).collect()
    };
    let outcome = match value {
        Ok(value) => ("value", value),
        Err(errors) => ("error", sentences(errors).join("; ").as_str().into()),
    };
    let warnings = (!warnings.is_empty())
        .then(|| ("warnings", Json::list(sentences(warnings).iter().map(String::as_str))));
    Json::object(std::iter::once(outcome).chain(warnings))
}

fn sentence(diagnostic: &Diagnostic, first_line: usize) -> String {
    let place = diagnostic.line().zip(diagnostic.column());
    let place =
        place.map(|(line, column)| format!("line {}, column {column}: ", first_line + line - 1));
    let hints: String = diagnostic.hints().iter().map(|hint| format!(" ({hint})")).collect();
    format!("{}{}{hints}", place.unwrap_or_default(), diagnostic.message())
}
