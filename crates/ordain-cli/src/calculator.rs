//! Evaluates formulas that need no game, and reads their inputs from the command line.

use std::collections::BTreeSet;
use std::path::PathBuf;

use ordain::{
    Context, Diagnostic, Dialect, Error, Formula, Outcome, Random, Source, Value, read_source,
};

use crate::inputs;
use crate::json::Json;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The language of the formulas
    #[arg(long, value_enum, default_value_t)]
    dialect: DialectName,
    /// One JSON object of named inputs
    #[arg(long, value_name = "FILE.json")]
    inputs: Option<PathBuf>,
    /// One more input, or another value for one of --inputs
    #[arg(long = "let", value_name = "NAME=JSON", value_parser = binding)]
    bindings: Vec<(String, Value)>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum DialectName {
    #[default]
    Ordain,
    Silvertree,
    Globe,
}

fn binding(text: &str) -> Result<(String, Value), String> {
    let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    let (name, _) = parts.ok_or("expected NAME=JSON, such as level=3")?;
    let value = inputs::value(&Source::new("--let", text), name.len() + 1);
    Ok((variable_name(name)?, value.map_err(|error| sentence(&error, 1))?))
}

/// Returns `text` trimmed, if it is a name or a dotted path that a formula could refer to.
pub fn variable_name(text: &str) -> Result<String, String> {
    let name = text.trim();
    let is_read = Formula::compile(name, &[name]).is_ok_and(|formula| formula.reads(0));
    if is_read {
        Ok(name.into())
    } else {
        Err(format!("`{name}` is no name that a formula could use"))
    }
}

/// The named inputs of formulas, in the order in which they were given.
#[derive(Default)]
pub struct Variables(pub Vec<(String, Value)>);

impl Variables {
    /// Sets a variable. A dotted name such as `a.b` sets the field `b` if `a` is an existing
    /// object.
    pub fn set(&mut self, name: &str, value: Value) {
        fn set_in(parts: &mut Vec<(String, Value)>, name: &str, value: Value) {
            let (first, rest) = name.split_once('.').unwrap_or((name, ""));
            match parts.iter_mut().find(|(own, _)| own == first) {
                Some((_, Value::Object(inner))) if !rest.is_empty() => set_in(inner, rest, value),
                _ => match parts.iter_mut().find(|(own, _)| own == name) {
                    Some((_, old)) => *old = value,
                    None => parts.push((name.into(), value)),
                },
            }
        }
        set_in(&mut self.0, name, value);
    }
}

impl Args {
    pub fn dialect(&self) -> Dialect {
        match self.dialect {
            DialectName::Ordain => Dialect::Ordain,
            DialectName::Silvertree => Dialect::SilverTree,
            DialectName::Globe => Dialect::Globe,
        }
    }

    pub fn variables(&self) -> Result<Variables, Error> {
        let given =
            self.inputs.as_ref().map(|path| inputs::object(&read_source(path)?)).transpose()?;
        let mut variables = Variables(given.unwrap_or_default());
        self.bindings.iter().for_each(|(name, value)| variables.set(name, value.clone()));
        Ok(variables)
    }
}

#[derive(Clone)]
pub struct Calculator {
    context: Context,
    /// The value of each input of `context`, in the same order.
    pub values: Vec<Value>,
    pub random: Random,
}

impl Calculator {
    pub fn new(dialect: Dialect, Variables(given): &Variables, random: Random) -> Self {
        let given = if dialect == Dialect::Globe { flattened(given) } else { given.clone() };
        let mut context = Context::new(dialect);
        for (name, value) in &given {
            context = context.input(name, value);
        }
        // In a globe formula, `size` and `pop.size` mean the same, so each is an alias of the
        // other.
        let names: BTreeSet<_> = given.iter().map(|(name, _)| name).collect();
        for (name, _) in given.iter().filter(|_| dialect == Dialect::Globe) {
            let other =
                name.strip_prefix("pop.").map_or_else(|| format!("pop.{name}"), String::from);
            if !names.contains(&other) && name != "turn" && other.matches('.').count() < 2 {
                context = context.alias(other, name);
            }
        }
        Self { context, values: given.into_iter().map(|(_, value)| value).collect(), random }
    }

    pub fn compile(&self, source: &Source) -> Result<Formula, Error> {
        self.context.compile(source)
    }

    pub fn evaluate(&mut self, formula: &Formula) -> Result<Outcome, Error> {
        formula.eval(&self.values, &mut self.random)
    }
}

/// Turns each field of an object into an input named `object.field`, as the globe dialect expects.
/// Names become lower case, and `turn` defaults to 0.
fn flattened(given: &[(String, Value)]) -> Vec<(String, Value)> {
    let mut flat = vec![("turn".into(), 0.into())];
    for (name, value) in given {
        match value {
            Value::Object(parts) => flat.extend(
                parts
                    .iter()
                    .map(|(part, value)| (format!("{name}.{part}").to_lowercase(), value.clone())),
            ),
            _ => flat.push((name.to_lowercase(), value.clone())),
        }
    }
    flat
}

/// Returns the variables that a formula assigned as a JSON object, or `None` if it assigned none.
/// The last assignment to a name wins.
pub fn assignments(outcome: &Outcome) -> Option<Json> {
    let mut seen = BTreeSet::new();
    let last = outcome.assignments.iter().rev().filter(|(name, _)| seen.insert(name));
    let last: Vec<_> =
        last.map(|(name, value)| (name.as_str(), Json::value_in(value, None))).collect();
    (!last.is_empty()).then(|| Json::object(last.into_iter().rev()))
}

/// Formats a diagnostic as one line. `first_line` is the line of the input on which the formula
/// starts.
pub fn sentence(diagnostic: &Diagnostic, first_line: usize) -> String {
    let place = diagnostic.line().zip(diagnostic.column());
    let place =
        place.map(|(line, column)| format!("line {}, column {column}: ", first_line + line - 1));
    let hints: String = diagnostic.hints().iter().map(|hint| format!(" ({hint})")).collect();
    format!("{}{}{hints}", place.unwrap_or_default(), diagnostic.message())
}
