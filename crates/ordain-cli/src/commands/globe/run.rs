//! `ordain globe run`.

use std::path::PathBuf;
use std::time::Instant;

use ordain::{Error, Source, write_file};
use ordain_globe::{Colouring, Condition, Globe, Report};
use ordain_report::{counted, grouped, rounded};

use super::Start;
use crate::commands::expression;
use crate::console::Console;
use crate::interrupt::{will_write, write_whole};
use crate::json::Json;
use crate::layout::{Row, aligned, name};
use crate::outputs::Outputs;
use crate::progress::Progress;

const USUAL_TURNS: u64 = 100;

/// The default number of turns with `--until`, which ends the run if the condition is never true.
const USUAL_TURNS_UNTIL: u64 = 10_000;

const REALMS_LISTED: usize = 5;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("drawing").multiple(true))]
pub struct Args {
    /// How many turns to run [default: the model's `turns`, else 10000 with --until, else 100]
    #[arg(long, value_name = "N")]
    turns: Option<u64>,
    /// Stop after the first turn at whose end this is true for any pop
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, value_parser = expression)]
    until: Option<String>,
    #[command(flatten)]
    start: Start,
    /// Write the final state, for --load
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write the final state as Pop.csv, Hex.csv and Identity.csv
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    /// Write the digest of the final state
    #[arg(long)]
    hash: bool,
    /// Draw the final map
    #[arg(long, value_name = "FILE", group = "drawing")]
    png: Option<PathBuf>,
    /// Write a page with a map that plays the run, and charts
    #[arg(long, value_name = "FILE.html", group = "drawing")]
    report: Option<PathBuf>,
    /// Colour the map by a formula of a pop or of a hex [default: identity]
    #[arg(long, alias = "color-by", value_name = "FORMULA", requires = "drawing")]
    #[arg(allow_hyphen_values = true, value_parser = expression)]
    colour_by: Option<String>,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    let started = Instant::now();
    will_write([&args.export, &args.save, &args.png, &args.report].into_iter().flatten(), console);
    let model = args.start.model(console)?;
    let until = args.until.as_ref().map(|text| model.condition(&Source::new("--until", text)));
    let until = until.and_then(|until| console.accept(until));
    until.iter().for_each(|until| console.report_all(&until.warnings()));
    let colouring =
        args.colour_by.as_ref().map(|text| model.colouring(&Source::new("--colour-by", text)));
    let colouring = colouring.and_then(|colouring| console.accept(colouring));
    let outputs = Outputs::new(args.start.file.links.policy())
        .reads([&args.start.file.model])
        .reads(model.images())
        .exports(args.export.as_ref(), Globe::export_paths)
        .saves(args.start.load.as_ref(), args.save.as_ref())
        .writes("--png", args.png.as_ref())
        .writes("--report", args.report.as_ref());
    console.accept(outputs.check());
    if console.has_failed() {
        return Ok(());
    }

    let mut run = Run {
        globe: args.start.globe(&model)?,
        report: args.report.is_some().then(|| Report::new(&model, colouring.as_ref())),
        until,
        colouring,
    };
    let first = run.globe.turn();
    let usual = if run.until.is_some() { USUAL_TURNS_UNTIL } else { USUAL_TURNS };
    let played = run.play(args.turns.or(model.turns()).unwrap_or(usual), console);
    console.report_all(&run.globe.faults());
    let was_met = played?;

    // Write the files before printing, so that a slow reader of standard output cannot delay them.
    run.write_files(args, console);
    let globe = &run.globe;
    if console.json {
        console.result(json(globe, args.hash, was_met));
        return Ok(());
    }
    match args.hash {
        true => console.result(globe.hash()),
        false => summarise(globe, console)?,
    }
    match was_met {
        Some(true) => console.note(format_args!("--until came true in turn {}", globe.turn())),
        Some(false) => console.note("--until did not come true; --turns sets how long it may take"),
        None => {}
    }
    if !args.hash {
        let (turns, seconds) =
            (counted(globe.turn() - first, "turn"), started.elapsed().as_secs_f64());
        console.note(format_args!("\n{turns} in {seconds:.3} s"));
    }
    Ok(())
}

struct Run {
    globe: Globe,
    until: Option<Condition>,
    colouring: Option<Colouring>,
    report: Option<Report>,
}

impl Run {
    /// Runs up to `turns` turns. Returns whether the `--until` condition came true, or `None` if
    /// there is no such condition.
    fn play(&mut self, turns: u64, console: &mut Console) -> Result<Option<bool>, Error> {
        let Self { globe, until, report, .. } = self;
        let mut record =
            |globe: &Globe| report.iter_mut().try_for_each(|report| report.record(globe));
        record(globe)?;
        console.flush();
        let mut progress = Progress::of("turn", turns);
        for done in 1..=turns {
            globe.step()?;
            record(globe)?;
            if let Some(until) = until
                && globe.holds(until)?
            {
                return Ok(Some(true));
            }
            progress.advance(done, console);
        }
        Ok(until.is_some().then_some(false))
    }

    /// Writes each file that the options ask for. If one write fails, the others are still tried.
    fn write_files(&mut self, args: &Args, console: &mut Console) {
        let globe = &self.globe;
        if let Some(folder) = &args.export {
            console.accept(write_whole(folder, || globe.export(folder)));
        }
        if let Some(path) = &args.save {
            console.accept(write_whole(path, || write_file(path, &globe.save())));
        }
        let picture = args.png.as_ref().map(|path| (path, globe.png(self.colouring.as_ref())));
        let page = self.report.take().map(|report| report.finish(globe));
        // The report's last frame is the same map as the PNG, so its faults include the PNG's.
        // Report only the last drawing's faults, to avoid duplicates.
        let mut last_faults = Vec::new();
        for (path, drawn) in picture.into_iter().chain(args.report.as_ref().zip(page)) {
            if let Some(drawing) = console.accept(drawn) {
                console.accept(write_whole(path, || write_file(path, &drawing.bytes)));
                last_faults = drawing.warnings;
            }
        }
        console.report_all(&last_faults);
    }
}

fn json(globe: &Globe, with_hash: bool, was_met: Option<bool>) -> Json {
    let census = globe.census();
    let always = [
        ("turn", census.turn.into()),
        ("pops", census.pops.into()),
        ("identities", census.identities.into()),
        ("size", census.size.into()),
        ("faults", census.faults.into()),
    ];
    let until = was_met.map(|was_met| ("until", Json::serialized(&was_met)));
    let hash = with_hash.then(|| ("hash", globe.hash().to_string().as_str().into()));
    Json::object(always.into_iter().chain(until).chain(hash))
}

fn summarise(globe: &Globe, console: &mut Console) -> Result<(), Error> {
    let title = format!("{} after turn {}", name(globe.model().name()), grouped(globe.turn()));
    console.result(format_args!("{}: {}", console.bold(&title), globe.census()));
    let mut realms = globe.realms()?;
    realms.sort_by(|a, b| b.size.total_cmp(&a.size));
    let rows = realms.iter().take(REALMS_LISTED).map(|realm| {
        let cells = [rounded(realm.size), grouped(realm.pops), realm.founded.to_string()];
        Row::Cells(format!("  identity {}", realm.id), cells.into())
    });
    let header = Row::Cells(String::new(), ["people", "hexes", "founded"].map(String::from).into());
    if !realms.is_empty() {
        console.result(aligned(&[header].into_iter().chain(rows).collect::<Vec<_>>()).join("\n"));
    }
    Ok(())
}
