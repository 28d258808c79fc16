//! `ordain preview`.

use std::path::Path;

use ordain::{Diagnostic, Error, Preview, Rules, Script, Source, World, read_source};

use super::diff;
use super::run::{self, Finale};
use crate::console::Console;
use crate::json::Json;
use crate::messages;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("previewed").required(true))]
pub struct Args {
    #[command(flatten)]
    pub run: run::Args,
    /// A file of bare statements, or the statements themselves, to try after the ticks
    #[arg(group = "previewed")]
    script: Option<String>,
    /// Try this option of the first choice of its event that waits
    #[arg(long, group = "previewed", value_name = "EVENT.OPTION", value_parser = run::option)]
    option: Option<(String, String)>,
}

impl Args {
    fn script(&self, rules: &Rules) -> Result<Option<Script>, Error> {
        let Some(script) = &self.script else { return Ok(None) };
        let is_written_out = !Path::new(script).exists() && script.contains(['(', '{', '=', ' ']);
        rules
            .script(&if is_written_out {
                Source::new("script", script)
            } else {
                read_source(script)?
            })
            .map(Some)
    }
}

impl Finale for Args {
    fn check(&self, rules: &Rules) -> Result<(), Error> {
        self.option
            .iter()
            .try_for_each(|(event, option)| run::check_option(rules, event, option))?;
        self.script(rules).map(drop)
    }

    fn input(&self) -> Option<&Path> {
        self.script.as_ref().map(Path::new).filter(|script| script.exists())
    }

    fn show(&self, world: &World, console: &mut Console) -> Result<(), Error> {
        let script = self.script(world.rules())?;
        script.iter().for_each(|script| console.report_all(&script.warnings(world)));
        let preview = world.preview(|world| match (&script, &self.option) {
            (Some(script), _) => world.apply(script),
            (_, Some((event, option))) => choose(world, event, option),
            _ => Ok(()),
        })?;
        show(&preview, world, console);
        Ok(())
    }
}

/// Answers the first pending choice of `event` with `option`. Fails if no such choice is pending.
pub fn choose(world: &mut World, event: &str, option: &str) -> Result<(), Error> {
    let none = || {
        Diagnostic::error("bad-choice", format!("no choice of the event `{event}` is waiting"))
            .with_hint("only a claimed entity's choices wait")
    };
    let choice =
        world.choices().into_iter().find(|choice| choice.event == event).ok_or_else(none)?;
    world.choose(event, choice.id, option)
}

pub fn show(
    Preview { diff, messages, faults, .. }: &Preview,
    world: &World,
    console: &mut Console,
) {
    faults.iter().for_each(|fault| console.report(&fault.diagnostic()));
    if console.json {
        let messages = Json::list(messages.iter().map(|message| messages::json(message, world)));
        return console
            .result(Json::object(diff::json(diff).into_iter().chain([("messages", messages)])));
    }
    console.result(diff::text(diff, "Nothing would change."));
    messages.iter().for_each(|message| console.result(messages::line(message, world)));
}
