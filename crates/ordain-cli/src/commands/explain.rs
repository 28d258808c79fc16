//! `ordain explain`.

use ordain::{Error, Query, Rules, Value, World};

use super::run::{self, Finale};
use crate::console::Console;
use crate::game;
use crate::json::Json;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub run: run::Args,
    /// The stat, condition or other formula to explain, after the ticks
    #[arg(allow_hyphen_values = true, value_parser = super::expression)]
    expr: String,
    /// The entity whose fields are in scope, by its key or its id
    #[arg(long, value_name = "Kind:KEY")]
    on: Option<String>,
    /// Show only what a player should see: a condition's reasons, or a stat's lines by title
    #[arg(long)]
    brief: bool,
}

impl Args {
    fn query(&self, rules: &Rules) -> Result<Query, Error> {
        match &self.on {
            Some(on) => {
                rules.query_on(rules.kind(on.split(':').next().unwrap_or_default())?, &*self.expr)
            }
            None => rules.query(&self.expr).map_err(|error| {
                let is_its_field =
                    |kind: &&str| rules.field::<Value>(kind, self.expr.trim()).is_ok();
                match (error.diagnostics(), rules.kind_names().find(is_its_field)) {
                    ([unknown], Some(kind)) => unknown
                        .clone()
                        .with_hint(format!("for one of them, add `--on {kind}:KEY`"))
                        .into(),
                    _ => error,
                }
            }),
        }
    }
}

impl Finale for Args {
    fn check(&self, rules: &Rules) -> Result<(), Error> {
        self.query(rules).map(drop)
    }

    fn show(&self, world: &World, console: &mut Console) -> Result<(), Error> {
        let entity =
            self.on.as_ref().map(|on| game::entity(world, on).map(Value::from)).transpose()?;
        let query = self.query(world.rules())?;
        console.report_all(&query.warnings(world));
        if !self.brief {
            return show(world, &query, entity.as_slice(), console);
        }
        let tooltip = world.tooltip(&query, entity.as_slice())?;
        if console.json {
            console.result(Json::record(&tooltip, world));
        } else {
            console.result(tooltip);
        }
        Ok(())
    }
}

pub fn show(
    world: &World,
    query: &Query,
    inputs: &[Value],
    console: &mut Console,
) -> Result<(), Error> {
    let explanation = world.explain(query, inputs)?;
    console.result(if console.json {
        Json::serialized(&explanation).to_string()
    } else {
        explanation.to_string()
    });
    explanation.fault().map_or(Ok(()), |fault| Err(fault.clone().into()))
}
