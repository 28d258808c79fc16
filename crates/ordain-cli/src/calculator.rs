//! Formulas with no game, and their inputs.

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

/// A name, or names with dots between them, that a formula could use.
pub fn variable_name(text: &str) -> Result<String, String> {
    let name = text.trim();
    let is_read = Formula::compile(name, &[name]).is_ok_and(|formula| formula.reads(0));
    if is_read {
        Ok(name.into())
    } else {
        Err(format!("`{name}` is no name that a formula could use"))
    }
}

/// Named values, in order.
#[derive(Default)]
pub struct Variables(pub Vec<(String, Value)>);

impl Variables {
    /// A name with dots sets a field of the object that it starts with, if there is one.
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
    /// One for each input of the context.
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
        // The default object of a globe formula is the pop.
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

/// The fields of objects as inputs of their own, in lower case, and a `turn` of 0 if none is given.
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

/// The assignments of an outcome, if it has any. The last to one name wins.
pub fn assignments(outcome: &Outcome) -> Option<Json> {
    let mut seen = BTreeSet::new();
    let last = outcome.assignments.iter().rev().filter(|(name, _)| seen.insert(name));
    let last: Vec<_> =
        last.map(|(name, value)| (name.as_str(), Json::value_in(value, None))).collect();
    (!last.is_empty()).then(|| Json::object(last.into_iter().rev()))
}

/// A diagnostic on one line, for a formula that starts on line `first_line`.
pub fn sentence(diagnostic: &Diagnostic, first_line: usize) -> String {
    let place = diagnostic.line().zip(diagnostic.column());
    let place =
        place.map(|(line, column)| format!("line {}, column {column}: ", first_line + line - 1));
    let hints: String = diagnostic.hints().iter().map(|hint| format!(" ({hint})")).collect();
    format!("{}{}{hints}", place.unwrap_or_default(), diagnostic.message())
}
