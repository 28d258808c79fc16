//! Checks that hold for a formula of any dialect.

use ordain::{Context, Error, Formula, Input, Random, Source, Value};

use crate::{accepted, check_diagnostics};

/// The number of rows evaluated at once, which is enough for the batch evaluator to be used.
const ROWS: usize = 20;

pub fn compile(context: &Context, source: &Source) -> Option<Formula> {
    accepted(context.compile(source)).inspect(|formula| check_diagnostics(formula.warnings()))
}

/// Evaluates a formula, and checks that its explanation ends in the same value or fault.
pub fn explained<'a>(
    formula: &Formula,
    inputs: impl Into<Input<'a>> + Copy,
    random: &Random,
) -> Result<Value, Error> {
    let outcome = formula.eval(inputs, &mut random.clone());
    outcome.iter().for_each(|outcome| check_diagnostics(&outcome.warnings));
    let result = outcome.map(|outcome| outcome.value);
    // Skip the comparison if either hit a limit, since explaining takes more work than evaluating.
    if let Some(explanation) = accepted(formula.explain(inputs, random))
        && explanation.fault().is_none_or(|fault| fault.code() != "limit")
        && !is_limit(&result)
    {
        let (shown, error) = (explanation.to_string(), result.as_ref().err());
        assert_eq!(explanation.value(), result.as_ref().ok(), "{shown}");
        let fault = explanation.fault().map(|fault| (fault.message(), fault.range()));
        let wanted = error.map(|error| &error.diagnostics()[0]);
        assert_eq!(fault, wanted.map(|fault| (fault.message(), fault.range())), "{shown}");
    }
    result
}

/// Checks that `roll` and `roll_each` return the same bits as the row evaluator.
pub fn check_numbers(formula: &Formula, inputs: &[f64]) {
    let (random, mut results) = (Random::new(0), [f64::NAN; ROWS]);
    let own = random.fork(0);
    let result = explained(formula, inputs, &own);
    if is_limit(&result) {
        return;
    }
    let wanted = match accepted(result) {
        Some(Value::Number(number)) => Some(number.to_bits()),
        Some(_) => return,
        None => None,
    };
    assert_eq!(formula.roll(inputs, &mut own.clone()).ok().map(f64::to_bits), wanted, "one call");
    let columns: Vec<_> = inputs.iter().map(|&input| [input; ROWS]).collect();
    let columns: Vec<_> = columns.iter().map(|column| &column[..]).collect();
    if let Some(faults) = accepted(formula.roll_each(&columns, &random, &[0; ROWS], &mut results)) {
        for (row, result) in results.iter().enumerate() {
            let found = (!faults.rows().contains(&row)).then(|| result.to_bits());
            assert_eq!(found, wanted, "row {row} of a slice");
        }
    }
}

fn is_limit(result: &Result<Value, Error>) -> bool {
    result.as_ref().is_err_and(|error| error.code() == "limit")
}
