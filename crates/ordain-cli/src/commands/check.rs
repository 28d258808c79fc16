//! `ordain check`.

use ordain::{Diagnostic, Digest, Error, Rules};
use ordain_report::and_list;

use crate::console::Console;
use crate::game::Game;
use crate::json::Json;
use crate::layout::{counted, name, title};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: Game,
    /// Also print the digest of each package, and with --json that of the whole
    #[arg(long)]
    digest: bool,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let loaded = args.game.load();
    let diagnostics = loaded.as_ref().map_or_else(Error::diagnostics, Rules::warnings);
    show(&loaded.as_ref().map(title).unwrap_or_default(), diagnostics, console);
    let Ok(rules) = loaded else { return Ok(()) };
    show_digests(&rules, args.digest, console);
    if !args.game.mods.is_empty() && !console.json {
        let packages: Vec<_> = rules
            .packages()
            .map(|(package, version)| format!("{} {}", name(package), name(version)))
            .collect();
        console.result(format_args!("\nLoad order: {}", packages.join(", ")));
        rules.overrides().iter().for_each(|change| console.result(format_args!("  {change}")));
    }
    Ok(())
}

fn show_digests(rules: &Rules, is_asked: bool, console: &mut Console) {
    let text = |digest: Digest| Json::Text(digest.to_string());
    if !console.json {
        console.result(format_args!("Digest: {}", rules.digest()));
        for (package, digest) in rules.package_digests().filter(|_| is_asked) {
            console.result(format_args!("  {digest}  {}", name(package)));
        }
    } else if is_asked {
        let packages = rules.package_digests().map(|(package, digest)| {
            Json::object([("name", package.into()), ("digest", text(digest))])
        });
        console.result(Json::object([
            ("digest", text(rules.digest())),
            ("packages", Json::list(packages)),
        ]));
    }
}

/// Prints the diagnostics of a check, or that `title` (a game, map or model) has no problems.
pub fn show(title: &str, diagnostics: &[Diagnostic], console: &mut Console) {
    if console.json {
        for diagnostic in diagnostics {
            let judged = console.count(diagnostic);
            console.result(Json::serialized(&judged));
        }
    } else if diagnostics.is_empty() {
        console.result(format_args!("{title}: no problems found"));
    } else {
        console.report_all(diagnostics);
        let (errors, warnings) = console.counts();
        let counts = [(errors, "error"), (warnings, "warning")].into_iter();
        let counts = counts.filter(|(n, _)| *n > 0).map(|(n, noun)| counted(n as u64, noun));
        console.note(format_args!("found {}", and_list(counts)));
    }
}
