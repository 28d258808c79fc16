//! `ordain actions`.

use ordain::{Error, Offer, Rules, World, printable};

use super::run::{self, Finale};
use crate::console::Console;
use crate::game;
use crate::json::Json;
use crate::layout::{Row, aligned};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub run: run::Args,
    /// The entity whose actions to list, by its key or its id [default: the world]
    #[arg(long, value_name = "Kind:KEY")]
    on: Option<String>,
}

impl Finale for Args {
    fn check(&self, rules: &Rules) -> Result<(), Error> {
        let kind = self.on.as_ref().and_then(|on| on.split_once(':'));
        kind.map_or(Ok(()), |(kind, _)| rules.kind(kind).map(drop))
    }

    fn show(&self, world: &World, console: &mut Console) -> Result<(), Error> {
        let on = self.on.as_ref().filter(|on| *on != "world");
        let (offers, faults) =
            world.offers_with_faults(on.map(|on| game::entity(world, on)).transpose()?)?;
        console.report_all(&faults);
        if console.json {
            offers.iter().for_each(|offer| console.result(Json::record(offer, world)));
        } else if !offers.is_empty() {
            let rows: Vec<_> = offers.iter().flat_map(|offer| rows(offer, world)).collect();
            console.result(aligned(&rows).join("\n"));
        } else if on.is_some() {
            console.result("Nothing is offered.");
        } else {
            console.result("The world is offered nothing. For an entity, add `--on Kind:KEY`.");
        }
        Ok(())
    }
}

/// Returns a row with the offer's title and its call, and one below it for each reason.
fn rows(offer: &Offer, world: &World) -> Vec<Row> {
    let mut call = offer.action.clone();
    if !offer.args.is_empty() {
        let args = offer.args.iter().map(|arg| match Json::value(arg, world) {
            Json::Null => "…".into(),
            given => given.to_string(),
        });
        call += &format!("({})", args.collect::<Vec<_>>().join(", "));
    }
    if offer.weight != 1.0 {
        call += &format!(", weight {}", ordain::display_number(offer.weight));
    }
    let title = format!("{} {}", if offer.is_open { "✓" } else { "✗" }, printable(&offer.title));
    let reasons =
        offer.reasons.iter().map(|reason| Row::Line(format!("    {}", printable(reason))));
    std::iter::once(Row::Text(title, printable(&call).into())).chain(reasons).collect()
}
