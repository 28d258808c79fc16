//! `ordain eval`.

use std::io::BufRead;

use ordain::{Diagnostic, Error, Explanation, Outcome, Random, Source, Value};

use crate::calculator::{self, Calculator, assignments, sentence};
use crate::console::Console;
use crate::json::Json;
use crate::samples::{self, MOST_SAMPLES};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("formulas").required(true))]
pub struct Args {
    /// The formula
    #[arg(group = "formulas", allow_hyphen_values = true, value_parser = super::expression)]
    expr: Option<String>,
    /// Read a formula a line from standard input, and answer each with a line of JSON
    #[arg(long, group = "formulas")]
    lines: bool,
    #[command(flatten)]
    calculator: calculator::Args,
    /// The seed of random draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Show the parts of the formula with their values
    #[arg(long)]
    explain: bool,
    /// Evaluate it so many times, and show how its values are distributed
    #[arg(long, value_name = "N", conflicts_with_all = ["lines", "explain"])]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MOST_SAMPLES))]
    samples: Option<u64>,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let variables = args.calculator.variables()?;
    let mut calculator =
        Calculator::new(args.calculator.dialect(), &variables, Random::new(args.seed));
    let Some(source) = args.expr.as_deref().map(Source::from) else {
        return answer_lines(&mut calculator, args.explain, console);
    };
    if let Some(count) = args.samples {
        return sample(&mut calculator, &source, count, console, || Ok(()));
    }
    Answer::of(&mut calculator, &source, args.explain).show(console);
    Ok(())
}

pub fn sample(
    calculator: &mut Calculator,
    source: &Source,
    count: u64,
    console: &mut Console,
    goes_on: impl Fn() -> Result<(), Error>,
) -> Result<(), Error> {
    let formula = calculator.compile(source)?;
    console.report_all(formula.warnings());
    let mut warnings = std::collections::BTreeMap::new();
    let shown = samples::show(count, None, console, || {
        let mut outcome = goes_on().and_then(|()| calculator.evaluate(&formula))?;
        warnings.extend(
            outcome
                .warnings
                .into_iter()
                .map(|warning| (warning.range().map(|range| range.start), warning)),
        );
        Ok(match outcome.assignments.len() {
            0 => outcome.value,
            1 => outcome.assignments.swap_remove(0).1,
            _ => Value::Object(outcome.assignments),
        })
    });
    warnings.values().for_each(|warning| console.report(warning));
    shown
}

/// The result of evaluating one formula: its value, its explanation and its diagnostics.
#[derive(Default)]
pub struct Answer {
    pub outcome: Option<Outcome>,
    explanation: Option<Explanation>,
    diagnostics: Vec<Diagnostic>,
}

impl Answer {
    pub fn of(calculator: &mut Calculator, source: &Source, explain: bool) -> Self {
        let mut answer = Self::default();
        let outcome = calculator.compile(source).and_then(|formula| {
            answer.diagnostics = formula.warnings().into();
            answer.explanation = explain
                .then(|| formula.explain(&calculator.values, &calculator.random).ok())
                .flatten();
            calculator.evaluate(&formula)
        });
        answer.diagnostics.extend_from_slice(
            outcome.as_ref().map_or_else(Error::diagnostics, |outcome| &outcome.warnings),
        );
        Self { outcome: outcome.ok(), ..answer }
    }

    pub fn show(&self, console: &mut Console) {
        console.report_all(&self.diagnostics);
        let is_sound =
            self.diagnostics.iter().all(|diagnostic| !console.judged(diagnostic).is_error());
        match (self.outcome.as_ref().filter(|_| is_sound), &self.explanation) {
            (None, None) => {}
            _ if console.json => console.result(self.json(console, 1)),
            (_, Some(explanation)) => console.result(explanation),
            (Some(outcome), _) => console.result(match assignments(outcome) {
                Some(set) => {
                    Json::object([("value", Json::value_in(&outcome.value, None)), ("set", set)])
                }
                None => Json::value_in(&outcome.value, None),
            }),
        }
    }

    /// Returns the answer as a JSON object. Line numbers in its messages count from `first_line`.
    fn json(&self, console: &Console, first_line: usize) -> Json {
        let judged = self.diagnostics.iter().map(|diagnostic| console.judged(diagnostic));
        let (errors, warnings): (Vec<_>, Vec<_>) = judged.partition(Diagnostic::is_error);
        let [errors, warnings] = [errors, warnings]
            .map(|found| found.iter().map(|found| sentence(found, first_line)).collect::<Vec<_>>());
        let outcome = self.outcome.as_ref().filter(|_| errors.is_empty());
        let parts = [
            ("value", outcome.map(|outcome| Json::value_in(&outcome.value, None))),
            ("error", outcome.is_none().then(|| errors.join("; ").as_str().into())),
            ("set", outcome.and_then(assignments)),
            (
                "warnings",
                (!warnings.is_empty()).then(|| Json::list(warnings.iter().map(String::as_str))),
            ),
            ("explanation", self.explanation.as_ref().map(Json::serialized)),
        ];
        Json::object(parts.into_iter().filter_map(|(name, part)| Some((name, part?))))
    }
}

fn answer_lines(
    calculator: &mut Calculator,
    explain: bool,
    console: &mut Console,
) -> Result<(), Error> {
    for (number, line) in (1..).zip(std::io::stdin().lock().split(b'\n')) {
        let line =
            line.map_err(|why| Diagnostic::error("io", format!("cannot read the input: {why}")))?;
        let answer = match formula_in(&line) {
            Ok(source) => Answer::of(calculator, &source, explain),
            Err(error) => Answer { diagnostics: vec![error], ..Answer::default() },
        };
        console.result(answer.json(console, number));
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
