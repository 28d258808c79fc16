//! `ordain plan`.

use ordain::{Diagnostic, Error, PlanNode, printable};

use crate::console::Console;
use crate::game::Game;
use crate::json::Json;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: Game,
    /// Show only the rule, event, action or modifier with this name
    rule: Option<String>,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let rules = args.game.load()?;
    console.report_all(rules.warnings());
    let all = rules.plans();
    let is_wanted =
        |plan: &&PlanNode| args.rule.as_deref().is_none_or(|rule| name(plan) == Some(rule));
    let plans: Vec<_> = all.iter().filter(is_wanted).collect();
    if let (Some(rule), []) = (&args.rule, &plans[..]) {
        let message = format!("no rule, event, action or `while` is named `{}`", printable(rule));
        let error = Diagnostic::error("unknown-name", message);
        return Err(error.with_nearest(rule, all.iter().filter_map(name)).into());
    }
    for (at, plan) in plans.into_iter().enumerate() {
        if console.json {
            console.result(json(plan));
        } else {
            console.result(format_args!("{}{plan}", if at == 0 { "" } else { "\n" }));
        }
    }
    Ok(())
}

/// Returns the name of the declaration that a plan belongs to, which is the last name in backticks
/// in the plan's title.
fn name(plan: &PlanNode) -> Option<&str> {
    plan.operator.rsplit('`').nth(1)
}

fn json(plan: &PlanNode) -> Json {
    let operators = plan.walk().skip(1).map(|(depth, node)| {
        Json::object([
            ("depth", depth.into()),
            ("operator", node.operator.as_str().into()),
            ("detail", node.detail.as_str().into()),
            ("file", node.file.as_str().into()),
            ("line", node.line.into()),
            ("by_rows", node.by_rows.as_deref().into()),
        ])
    });
    Json::object([("plan", plan.operator.as_str().into()), ("operators", Json::list(operators))])
}
