//! `ordain run`. `explain`, `preview` and `actions` also run a game through this module, and then
//! show their own output.

mod args;
mod edits;
mod map;
mod play;
mod profile;
mod report;
mod summary;
mod track;
mod watch;

pub use args::{Args, option};
pub use play::check_option;

use std::path::{Path, PathBuf};
use std::time::Instant;

use ordain::{Diagnostic, Error, Query, Rules, Script, Source, World, write_file};

use self::args::HashBy;
use self::map::Maps;
use self::profile::Profile;
use self::summary::{Census, Summary};
use self::track::Track;
use self::watch::Watch;
use crate::console::Console;
use crate::inputs::read_text;
use crate::interrupt::{will_write, write_whole};
use crate::json::Json;
use crate::layout::counted;
use crate::messages;

/// The extensions of the files that hold just one table.
const TEXT_TABLES: [&str; 3] = ["csv", "tsv", "json"];

/// The last step of a command such as `explain`, which uses the final world and replaces the summary.
pub trait Finale {
    /// Validates the command's arguments against the rules, before any tick runs.
    fn check(&self, rules: &Rules) -> Result<(), Error>;
    fn show(&self, world: &World, console: &mut Console) -> Result<(), Error>;
    /// Returns the file that this step reads, if any, so that no output overwrites it.
    fn input(&self) -> Option<&Path> {
        None
    }
}

pub fn execute(
    args: &Args,
    finale: Option<&dyn Finale>,
    console: &mut Console,
) -> Result<(), Error> {
    will_write(args.outputs(), console);
    let (started, watch) = (Instant::now(), args.watch.then(|| Watch::new(args)).transpose()?);
    let rules = args.game.load()?;
    console.report_all(rules.warnings());
    let scripts = scripts(args, &rules, console);
    let asked = Asked::compile(args, finale, &rules, console);
    console.accept(check_outputs(args, finale, &rules));
    if console.has_failed() {
        return Ok(());
    }
    let world = args.start.world(&rules, console)?;
    let mut run = Run {
        args,
        finale,
        world,
        scripts,
        asked,
        watch,
        census: None,
        profile: Profile::new(),
        untraced: args.trace.iter().collect(),
    };
    let outcome = run.once(started, console);
    run.keep_watching(outcome, console)
}

fn check_outputs(args: &Args, finale: Option<&dyn Finale>, rules: &Rules) -> Result<(), Error> {
    let tables = |folder: &Path| -> Vec<_> {
        let names = rules.kind_names().chain([ordain::internal::SETUP_DONE]);
        // A table of items is exported in the format that it was read in.
        let files = names.flat_map(|name| {
            let formats = if rules.is_content(name) { &TEXT_TABLES[..] } else { &["csv"] };
            formats.iter().map(move |format| folder.join(format!("{name}.{format}")))
        });
        files.collect()
    };
    args.game
        .outputs()
        .reads(&args.apply)
        .reads(finale.and_then(Finale::input))
        .exports(args.export.as_ref(), tables)
        .saves(args.start.load.as_ref(), args.save.as_ref())
        .writes("--report", args.report.as_ref())
        .check()
}

/// Compiles the `--apply` scripts. A script with errors is reported to `console` and left out.
fn scripts(args: &Args, rules: &Rules, console: &mut Console) -> Vec<Script> {
    let compile = |path: &PathBuf| {
        let script = read_text(path, console).and_then(|source| rules.script(&source));
        console.accept(script)
    };
    args.apply.iter().filter_map(compile).collect()
}

/// The compiled expressions of `--print` and `--track`, and the maps of `--report`.
struct Asked {
    prints: Vec<Query>,
    tracks: Vec<Track>,
    maps: Option<Maps>,
}

impl Asked {
    /// Compiles the expressions, and validates `finale` and `--choose`. Errors are reported to
    /// `console`.
    fn compile(
        args: &Args,
        finale: Option<&dyn Finale>,
        rules: &Rules,
        console: &mut Console,
    ) -> Self {
        let prints =
            args.print.iter().map(|text| rules.query_with(&Source::new("--print", text), &[]));
        let prints = prints.filter_map(|query| console.accept(query)).collect();
        let tracks = if args.track.is_empty() && args.report.is_some() {
            Track::usual(rules)
        } else {
            let tracks =
                args.track.iter().map(|text| Track::new(rules, text, args.report.is_some()));
            tracks.filter_map(|track| console.accept(track)).collect()
        };
        console.accept(finale.map_or(Ok(()), |finale| finale.check(rules)));
        for (event, option) in &args.choose {
            console.accept(play::check_option(rules, event, option));
        }
        let maps = args.report.is_some().then(|| Maps::compile(args, rules, console));
        Self { prints, tracks, maps }
    }

    /// Samples the tracks and the maps, in a run that ends at `last_tick`.
    fn sample(&mut self, world: &World, last_tick: u64) {
        self.tracks.iter_mut().for_each(|track| track.sample(world));
        self.maps.iter_mut().for_each(|maps| maps.sample(world, last_tick));
    }

    fn has_failed(&self) -> bool {
        self.tracks.iter().any(Track::has_failed) || self.maps.iter().any(Maps::has_failed)
    }

    /// Returns each problem of a track or of a map's formula, and the text of that expression.
    fn problems(&self) -> Vec<(&str, Diagnostic)> {
        let of_tracks = self
            .tracks
            .iter()
            .flat_map(|track| track.problems().into_iter().map(|problem| (track.text(), problem)));
        of_tracks.chain(self.maps.iter().flat_map(Maps::problems)).collect()
    }
}

/// The state of a run: the world, and the scripts, queries and outputs that the options ask for.
struct Run<'a> {
    args: &'a Args,
    finale: Option<&'a dyn Finale>,
    world: World,
    /// The `--apply` scripts that have not been applied to this world yet.
    scripts: Vec<Script>,
    asked: Asked,
    watch: Option<Watch>,
    /// The world's statistics before the ticks, or `None` if no summary will be printed.
    census: Option<Census>,
    profile: Profile,
    /// The `--trace` targets that are not traced yet, because their entities do not exist so far.
    untraced: Vec<&'a String>,
}

impl Run<'_> {
    fn ticks(&self) -> u64 {
        let usual =
            if self.args.apply.is_empty() { self.world.rules().ticks().unwrap_or(1) } else { 0 };
        self.args.ticks.unwrap_or(usual)
    }

    fn once(&mut self, started: Instant, console: &mut Console) -> Result<(), Error> {
        let args = self.args;
        will_write(args.outputs(), console);
        let is_summarised =
            self.finale.is_none() && args.print.is_empty() && !args.hash && args.hash_by.is_empty();
        self.census = is_summarised.then(|| Census::of(&self.world));
        let ticks = self.ticks();
        let finished = self.play(ticks, console);
        self.relay(console);
        self.world.faults().iter().for_each(|fault| console.report(&fault.diagnostic()));
        self.asked.problems().iter().for_each(|(_, problem)| console.report(problem));
        if !finished? {
            return Ok(());
        }
        messages::list_choices(&self.world, console);
        // Write the files before printing, so that a slow reader of standard output cannot delay
        // them.
        self.write_files(console);
        let (rules, tracks) =
            (self.world.rules(), if args.track.is_empty() { &[][..] } else { &self.asked.tracks });
        let profile = args.profile.then(|| {
            if console.json {
                self.profile.json(rules).to_string()
            } else {
                format!("\n{}", self.profile.text(rules))
            }
        });
        if let Some(start) = self.census.take() {
            Summary::new(&self.world, start, tracks).show(console);
            profile.iter().for_each(|profile| console.result(profile));
            if !console.json {
                console.note(format_args!(
                    "\n{} in {:.3} s",
                    counted(ticks, "tick"),
                    started.elapsed().as_secs_f64()
                ));
            }
            return Ok(());
        }
        // Tracks and the profile go to standard error, so that standard output has only the results
        // that were asked for.
        if !tracks.is_empty() && args.report.is_none() {
            match console.json {
                true => console.note(Json::object([("tracks", track::json(tracks))])),
                false => console.note(track::table(tracks).join("\n")),
            }
        }
        profile.iter().for_each(|profile| console.note(profile));
        let shown = self.finale.map_or(Ok(()), |finale| finale.show(&self.world, console));
        self.print(console);
        shown
    }

    /// Writes the export, the save and the report. If one write fails, the others are still tried.
    fn write_files(&self, console: &mut Console) {
        let Self { args, world, .. } = self;
        // Flush first: buffered notes would be lost on Ctrl-C, or would come after a report that is
        // written to standard error.
        console.flush();
        if let Some(folder) = &args.export {
            console.accept(write_whole(folder, || world.export(folder)));
        }
        if let Some(path) = &args.save {
            console.accept(write_whole(path, || world.save_file(path)));
        }
        if let Some(path) = &args.report {
            let page = report::page(world, &self.asked);
            console.accept(write_whole(path, || write_file(path, page.as_bytes())));
        }
    }

    fn print(&self, console: &mut Console) {
        // `roll` advances a counter in the world's state, so use a copy to keep the hash unchanged.
        let mut copy = self.world.clone();
        for formula in &self.asked.prints {
            console.report_all(&formula.warnings(&copy));
            let value = console.accept(copy.roll(formula, &[]));
            console.result(Json::from(value.map(|value| Json::value(&value, &copy))));
        }
        let columns =
            self.args.hash_by.contains(&HashBy::Column).then(|| self.world.column_hashes());
        for (name, hash) in columns.into_iter().flatten() {
            match console.json {
                true => console.result(Json::object([
                    ("column", name.as_str().into()),
                    ("hash", hash.to_string().as_str().into()),
                ])),
                false => console.result(format_args!("{hash} {}", ordain::printable(&name))),
            }
        }
        if self.args.hash {
            console.result(self.world.hash());
        }
    }
}
