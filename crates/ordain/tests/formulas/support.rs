use ordain::{Context, Diagnostic, Dialect, Error, Outcome, Random, Value};

pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

pub fn party() -> Value {
    json(include_str!("cases/silvertree-inputs.json"))
}

/// Compiles and evaluates a formula. The outcome lists compile-time warnings before run-time ones.
pub fn eval(dialect: Dialect, formula: &str, inputs: &Value) -> Result<Outcome, Error> {
    let formula = Context::new(dialect).inputs(inputs).compile(formula)?;
    let mut outcome = formula.eval(inputs, &mut Random::new(0))?;
    outcome.warnings.splice(0..0, formula.warnings().iter().cloned());
    Ok(outcome)
}

/// Formats a diagnostic on one line, such as "3: division by zero (a hint)", where 3 is the column.
pub fn brief(found: &Diagnostic) -> String {
    let hints: String = found.hints().iter().map(|hint| format!(" ({hint})")).collect();
    format!("{}: {}{hints}", found.column().unwrap_or(0), found.message())
}

/// Each line reads `formula => value as JSON`, or `formula !! the start of its error`. Warnings
/// follow, each after `??`.
#[track_caller]
pub fn check(dialect: Dialect, inputs: &Value, lines: &str) {
    let mut wrong = Vec::new();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let formula = line.split(" => ").flat_map(|part| part.split(" !! ")).next().unwrap();
        let (is_right, found) = match eval(dialect, formula, inputs) {
            Ok(outcome) => {
                let warnings: String =
                    outcome.warnings.iter().map(|found| format!(" ?? {}", brief(found))).collect();
                let found = format!(
                    "{formula} => {}{warnings}",
                    serde_json::to_string(&outcome.value).unwrap()
                );
                (found == line, found)
            }
            Err(error) => {
                let found = format!("{formula} !! {}", brief(&error.diagnostics()[0]));
                (found.starts_with(line), found)
            }
        };
        wrong.extend((!is_right).then(|| format!("wanted {line}\n found {found}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Runs JSON lines of the form `{"formula", "expect"}`, and returns how many there are. A case that
/// must fail has `error` set or expects "fault".
pub fn run_cases(dialect: Dialect, inputs: &Value, cases: &str) -> usize {
    for case in cases.lines() {
        let case: serde_json::Value = serde_json::from_str(case).unwrap();
        let outcome = eval(dialect, case["formula"].as_str().unwrap(), inputs);
        if case["error"] == true || case["expect"] == "fault" {
            assert!(
                outcome.is_err_and(|error| error.diagnostics()[0].column().is_some()),
                "{case}"
            );
        } else {
            assert_eq!(outcome.unwrap().value, json(&case["expect"].to_string()), "{case}");
        }
    }
    cases.lines().count()
}
