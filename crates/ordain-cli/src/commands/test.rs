//! `ordain test`.

use ordain::{Diagnostic, Error, Failure, printable};

use crate::console::Console;
use crate::game::{Game, Settings};
use crate::json::Json;
use crate::messages;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: Game,
    /// Run only the tests whose names contain this
    filter: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let rules = args.game.load()?;
    console.report_all(rules.warnings());
    let names: Vec<_> = rules
        .tests()
        .filter(|name| args.filter.as_ref().is_none_or(|part| name.contains(part)))
        .collect();
    if let (Some(part), []) = (&args.filter, &names[..]) {
        return Err(Diagnostic::error("unknown-name", format!("no test has `{part}` in its name"))
            .with_nearest(part, rules.tests())
            .into());
    }
    let (names_of_keys, mut failed) = (args.settings.builder(&rules).empty()?, 0);
    for name in &names {
        let outcome = args.settings.builder(&rules).test(name)?;
        let faults = outcome.faults.iter().map(|fault| console.judged(&fault.diagnostic()));
        let (errors, warnings): (Vec<_>, Vec<_>) = faults.partition(Diagnostic::is_error);
        let failures: Vec<_> =
            outcome.failures.into_iter().chain(errors.into_iter().map(Failure::from)).collect();
        failed += usize::from(!failures.is_empty());
        console.report_all(&warnings);
        if !failures.is_empty() {
            messages::relay(&outcome.messages, &names_of_keys, console);
        }
        show(name, &failures, console);
    }
    if !console.json {
        console.result(format_args!("\n{} passed, {failed} failed", names.len() - failed));
    }
    Ok(())
}

fn show(name: &str, failures: &[Failure], console: &mut Console) {
    failures.iter().for_each(|failure| drop(console.count(&failure.diagnostic)));
    if console.json {
        let passed = failures.is_empty().into();
        let failures = failures.iter().map(|failure| {
            Json::object([
                ("diagnostic", Json::serialized(&failure.diagnostic)),
                ("explanation", Json::serialized(&failure.explanation)),
            ])
        });
        return console.result(Json::object([
            ("test", name.into()),
            ("passed", passed),
            ("failures", Json::list(failures)),
        ]));
    }
    console.result(format_args!(
        "{} {}",
        if failures.is_empty() { "ok    " } else { "FAILED" },
        printable(name)
    ));
    for Failure { diagnostic, explanation, .. } in failures {
        console.result(format_args!("\n{diagnostic}\n"));
        explanation.iter().for_each(|explanation| console.result(format_args!("{explanation}\n")));
    }
}
