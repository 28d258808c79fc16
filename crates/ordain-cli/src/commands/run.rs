//! `ordain run`.

use std::path::PathBuf;
use std::time::Instant;

use ordain::{
    Error, Evaluator, Message, Query, Rules, Script, Source, World, printable, read_source,
    write_file,
};

use crate::console::Console;
use crate::json::Json;
use crate::layout::counted;
use crate::outputs::unwritable;
use crate::progress::Progress;
use crate::report;
use crate::summary::{Census, Summary};
use crate::track::{self, Track};

/// Rules read `tick` as a number, which is exact up to here.
const MOST_TICKS: u64 = (1 << 53) - 1;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds ordain.toml
    game: PathBuf,
    /// Start from a save, not from the data files and `setup`
    #[arg(long, value_name = "SAVE")]
    load: Option<PathBuf>,
    /// Run a file of bare statements before the ticks
    #[arg(long, value_name = "SCRIPT")]
    apply: Vec<PathBuf>,
    /// How many ticks to run [default: 0 with --apply, else the manifest's `ticks`, else 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MOST_TICKS))]
    ticks: Option<u64>,
    /// The seed of random draws [default: the save's, else 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many threads may share the work; 0 is one for each core. Results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// How rules are run. Results do not depend on it
    #[arg(long, value_enum, default_value_t)]
    evaluator: EvaluatorName,
    /// Write the final value of an expression as a line of JSON
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, value_parser = super::expression)]
    print: Vec<String>,
    /// Write the digest of the final state
    #[arg(long)]
    hash: bool,
    /// Write the final entities as one CSV file for each kind
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    /// Write the final state, for --load
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Follow a number, a bool or a list of them through every tick
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, value_parser = super::expression)]
    track: Vec<String>,
    /// Write a page that charts each --track, or else the counts and globals
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum EvaluatorName {
    /// Many rows at a time
    #[default]
    Batch,
    /// One row at a time, which is far slower
    Row,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let started = Instant::now();
    let rules = Rules::load(&args.game)?;
    console.report_all(rules.warnings());
    let Some(mut run) = Run::prepare(args, &rules, console) else { return Ok(()) };
    let start = (args.print.is_empty() && !args.hash).then(|| Census::of(&run.world));

    let finished = run.play(console);
    relay_messages(&run.world.take_messages(), &run.world, console);
    run.world.faults().iter().for_each(|fault| console.report(&fault.diagnostic()));
    run.tracks.iter().for_each(|track| console.report_all(&track.problems()));
    if !finished? {
        return Ok(());
    }

    // Files come first, so that a slow reader of the results cannot hold them up.
    run.write_files(console);
    let tracks = if args.track.is_empty() { &[][..] } else { &run.tracks };
    match start {
        Some(start) => {
            Summary::new(&run.world, start, tracks).show(console);
            if !console.json {
                let seconds = started.elapsed().as_secs_f64();
                console.note(format_args!("\n{} in {seconds:.3} s", counted(run.ticks, "tick")));
            }
        }
        None => {
            // Standard output holds just the lines that were asked for.
            if !tracks.is_empty() && args.report.is_none() {
                match console.json {
                    true => console.note(Json::object([("tracks", track::json(tracks))])),
                    false => console.note(track::table(tracks).join("\n")),
                }
            }
            run.print(console);
        }
    }
    Ok(())
}

/// A world, and all that is to be done with it, compiled.
struct Run<'a> {
    args: &'a Args,
    world: World,
    ticks: u64,
    scripts: Vec<Script>,
    prints: Vec<Query>,
    tracks: Vec<Track>,
}

impl<'a> Run<'a> {
    /// Reports every mistake that can be found before anything runs, and gives none if there is one.
    fn prepare(args: &'a Args, rules: &Rules, console: &mut Console) -> Option<Self> {
        let scripts = args.apply.iter().map(|path| rules.script(&read_source(path)?));
        let scripts = scripts.filter_map(|script| console.accept(script)).collect();
        let prints = args.print.iter().map(|text| Source::new("--print", text));
        let prints = prints.filter_map(|source| console.accept(rules.query_with(&source, &[])));
        let prints = prints.collect();
        let tracks = if args.track.is_empty() && args.report.is_some() {
            Track::usual(rules)
        } else {
            let tracks =
                args.track.iter().map(|text| Track::new(rules, text, args.report.is_some()));
            tracks.filter_map(|track| console.accept(track)).collect()
        };
        console
            .report_all(&unwritable(args.save.iter().chain(&args.report), args.export.as_deref()));
        if console.has_failed() {
            return None;
        }
        let usual_ticks = if args.apply.is_empty() { rules.ticks().unwrap_or(1) } else { 0 };
        let world = console.accept(args.world(rules))?;
        Some(Self {
            args,
            world,
            ticks: args.ticks.unwrap_or(usual_ticks),
            scripts,
            prints,
            tracks,
        })
    }

    /// Applies the scripts and runs the ticks. Gives whether it came to the end.
    fn play(&mut self, console: &mut Console) -> Result<bool, Error> {
        let Self { args, world, ticks, scripts, tracks, .. } = self;
        for script in scripts {
            relay_messages(&world.take_messages(), world, console);
            console.report_all(&script.warnings(world));
            if console.has_failed() {
                return Ok(false);
            }
            world.apply(script)?;
        }
        relay_messages(&world.take_messages(), world, console);
        for track in tracks.iter_mut() {
            console.report_all(&track.warnings(world));
            track.sample(world);
        }
        if console.has_failed() || tracks.iter().any(Track::has_failed) {
            return Ok(false);
        }

        console.flush();
        let writes_files = args.save.is_some() || args.export.is_some() || args.report.is_some();
        let mut progress = Progress::new(*ticks);
        for done in 1..=*ticks {
            world.tick()?;
            let messages = world.take_messages();
            if !messages.is_empty() {
                progress.aside(console, |console| relay_messages(&messages, world, console));
            }
            tracks.iter_mut().for_each(|track| track.sample(world));
            progress.advance(done, console);
            if console.is_closed() && !writes_files {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// One that fails does not keep the others from being written.
    fn write_files(&self, console: &mut Console) {
        let Self { args, world, tracks, .. } = self;
        if let Some(folder) = &args.export {
            console.accept(world.export(folder));
        }
        if let Some(path) = &args.save {
            console.accept(world.save_file(path));
        }
        if let Some(path) = &args.report {
            console.accept(write_file(path, report::page(world, tracks).as_bytes()));
        }
    }

    fn print(&self, console: &mut Console) {
        // Each roll counts as a call, which must not reach the hash.
        let mut copy = self.world.clone();
        for formula in &self.prints {
            console.report_all(&formula.warnings(&copy));
            let value = console.accept(copy.roll(formula, &[]));
            console.result(Json::from(value.map(|value| Json::value(&value, &copy))));
        }
        if self.args.hash {
            console.result(self.world.hash());
        }
    }
}

impl Args {
    fn world(&self, rules: &Rules) -> Result<World, Error> {
        let evaluator = match self.evaluator {
            EvaluatorName::Batch => Evaluator::Batch,
            EvaluatorName::Row => Evaluator::Row,
        };
        let mut builder = World::builder(rules).threads(self.threads).evaluator(evaluator);
        if let Some(seed) = self.seed {
            builder = builder.seed(seed);
        }
        match &self.load {
            Some(save) => builder.load_file(save),
            None => builder.start(),
        }
    }
}

pub fn relay_messages(messages: &[Message], world: &World, console: &mut Console) {
    for message in messages {
        match message {
            Message::Log { tick, text, .. } if console.json => {
                console
                    .note(Json::object([("tick", (*tick).into()), ("log", text.as_str().into())]));
            }
            Message::Log { tick, text, .. } => {
                console.note(format_args!("[tick {tick}] {}", printable(text)));
            }
            Message::Emit { tick, name, args, .. } => {
                let args = args.iter().map(|arg| Json::value(arg, world));
                if console.json {
                    console.note(Json::object([
                        ("tick", (*tick).into()),
                        ("emit", name.as_str().into()),
                        ("args", Json::list(args)),
                    ]));
                } else {
                    let args = args.map(|arg| arg.to_string()).collect::<Vec<_>>().join(", ");
                    console.note(format_args!("[tick {tick}] emit {}({args})", printable(name)));
                }
            }
            _ => {}
        }
    }
}
