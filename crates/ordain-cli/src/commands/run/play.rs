//! The scripts and ticks of a run.

use ordain::{Diagnostic, Error, Rules, Value, World, Write, printable};

use super::Run;
use super::args::HashBy;
use crate::console::Console;
use crate::json::Json;
use crate::progress::Progress;
use crate::{game, messages};

/// The most traced changes that [`World::take_writes`] returns from one call.
const MOST_WRITES: usize = 100_000;

pub fn check_option(rules: &Rules, event: &str, option: &str) -> Result<(), Error> {
    let options: Vec<_> = rules.options(event)?.collect();
    let error = || {
        Diagnostic::error("bad-choice", format!("the event `{event}` has no option `{option}`"))
            .with_nearest(option, options.clone())
    };
    if options.contains(&option) { Ok(()) } else { Err(error().into()) }
}

/// Starts tracing `target`, which is `Kind:KEY.field` or a global. If `later` is given, the entity
/// is looked up in that future copy of the world, so it need not exist yet.
fn trace(world: &mut World, later: Option<&World>, target: &str) -> Result<(), Error> {
    let rules = world.rules().clone();
    let Some((kind, _)) = target.split_once(':').filter(|(kind, _)| !kind.contains('.')) else {
        let globals = columns(rules.global_names(), target).into_iter();
        return globals
            .map(|name| rules.global::<Value>(name))
            .try_for_each(|global| world.trace_global(global?));
    };
    // Both a key and a field, such as `stock.grain`, may hold dots, so each dot is tried.
    let splits = target.rmatch_indices('.').map(|(at, _)| (&target[..at], &target[at + 1..]));
    let starts_with_field = |&(_, field): &(&str, &str)| {
        let start = field.split_once('.').map(|(start, _)| format!("{start}."));
        start.is_some_and(|start| rules.field_names(kind).any(|name| name.starts_with(&start)))
    };
    let Some((entity, field)) = splits.clone().find(starts_with_field).or(splits.clone().next())
    else {
        let message = format!("expected `Kind:KEY.FIELD`, found `{target}`");
        return Err(Diagnostic::error("syntax", message).with_hint("add a dot and a field").into());
    };
    for name in columns(rules.field_names(kind), field) {
        let field = rules.field::<Value>(kind, name)?;
        world.trace(game::entity(later.unwrap_or(world), entity)?, field)?;
    }
    Ok(())
}

/// Returns the name of each key's column if `field` is a keyed field, and otherwise just `field`.
fn columns<'a>(names: impl Iterator<Item = &'a str>, field: &'a str) -> Vec<&'a str> {
    let is_column = |name: &&str| name.split_once('.').is_some_and(|(whole, _)| whole == field);
    let columns: Vec<_> = names.filter(is_column).collect();
    if columns.is_empty() { vec![field] } else { columns }
}

impl Run<'_> {
    /// Applies the scripts and runs the ticks. Returns `false` if the run stopped early.
    pub(super) fn play(&mut self, ticks: u64, console: &mut Console) -> Result<bool, Error> {
        self.start_traces(None, false)?;
        for script in &std::mem::take(&mut self.scripts) {
            self.relay(console);
            console.report_all(&script.warnings(&self.world));
            if console.has_failed() {
                return Ok(false);
            }
            self.trace_ahead(|world| world.apply(script))?;
            self.world.apply(script)?;
        }
        self.args.claim.iter().try_for_each(|name| game::claim(&mut self.world, name))?;
        self.answer_choices()?;
        self.relay(console);
        for track in &self.asked.tracks {
            console.report_all(&track.warnings(&self.world));
        }
        let last_tick = self.world.ticks().saturating_add(ticks);
        self.asked.sample(&self.world, last_tick);
        if console.has_failed() || self.asked.has_failed() {
            return Ok(false);
        }
        console.flush();
        let writes_files =
            self.args.save.is_some() || self.args.export.is_some() || self.args.report.is_some();
        let mut progress = Progress::new(ticks);
        for done in 1..=ticks {
            self.trace_ahead(World::tick)?;
            self.revertibly(|run| run.tick(&progress, console))?;
            self.answer_choices()?;
            let (messages, writes) = (self.world.take_messages(), self.world.take_writes());
            if !messages.is_empty() || !writes.is_empty() {
                progress.aside(console, |console| self.tell(&messages, &writes, console));
            }
            self.asked.sample(&self.world, last_tick);
            progress.advance(done, console);
            if console.is_closed() && !writes_files {
                return Ok(false);
            }
            if done < ticks && self.take_edit(false, console) && self.has_started_anew() {
                return Ok(false);
            }
        }
        console.accept(self.start_traces(None, true));
        Ok(true)
    }

    fn tick(&mut self, progress: &Progress, console: &mut Console) -> Result<(), Error> {
        let (hashes, profile) = (self.args.hash_by.contains(&HashBy::Rule), &mut self.profile);
        if !hashes && !self.args.profile {
            return self.world.tick();
        }
        // Only ticks are profiled, not `setup` or scripts.
        self.world.take_action_costs();
        profile.resume();
        let outcome = self.world.tick_by_phases(|phase, world| {
            profile.add(phase);
            if hashes {
                let (tick, hash) = (world.ticks(), world.hash().to_string());
                progress.aside(console, |console| match console.json {
                    true => console.result(Json::object([
                        ("tick", tick.into()),
                        ("after", phase.title.into()),
                        ("hash", hash.as_str().into()),
                    ])),
                    false => console
                        .result(format_args!("{hash} tick {tick}, {}", printable(phase.title))),
                });
            }
            profile.resume();
        });
        profile.add_actions(self.world.take_action_costs());
        outcome
    }

    /// Runs `step` on a clone of the world to find the traced entities that it will spawn, and
    /// starts their traces in advance.
    fn trace_ahead(
        &mut self,
        step: impl FnOnce(&mut World) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.start_traces(None, false)?;
        if self.untraced.is_empty() {
            return Ok(());
        }
        let mut later = self.world.clone();
        step(&mut later).map_or(Ok(()), |()| self.start_traces(Some(&later), false))
    }

    /// Starts each pending trace whose entity can be found. A missing entity may still be spawned,
    /// so it is an error only if `at_last` says that the run is over.
    fn start_traces(&mut self, later: Option<&World>, at_last: bool) -> Result<(), Error> {
        for target in std::mem::take(&mut self.untraced) {
            match trace(&mut self.world, later, target) {
                Err(error) if error.code() == "unknown-key" && !at_last => {
                    self.untraced.push(target)
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn answer_choices(&mut self) -> Result<(), Error> {
        let waiting = if self.args.choose.is_empty() { Vec::new() } else { self.world.choices() };
        for choice in waiting {
            for (_, option) in self.args.choose.iter().filter(|(event, _)| *event == choice.event) {
                match self.world.choose(&choice.event, choice.id, option) {
                    // This option is not available, or an earlier `--choose` has answered the
                    // choice.
                    Err(error) if error.code() == "bad-choice" => {}
                    outcome => outcome?,
                }
            }
        }
        Ok(())
    }

    pub(super) fn relay(&mut self, console: &mut Console) {
        let (messages, writes) = (self.world.take_messages(), self.world.take_writes());
        self.tell(&messages, &writes, console);
    }

    fn tell(&self, told: &[ordain::Message], writes: &[Write], console: &mut Console) {
        messages::relay(told, &self.world, console);
        for write in writes {
            console.note(if console.json {
                Json::record(write, &self.world).renamed("target", "trace").to_string()
            } else {
                write.to_string()
            });
        }
        if writes.len() == MOST_WRITES {
            let message = format!("a trace shows only the first {MOST_WRITES} changes of one tick");
            console.report(&Diagnostic::warning("limit", message));
        }
    }
}
