//! `ordain conquest simulate`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use ordain::{Error, write_file};
use ordain_conquest::{Game, Report, Simulation, Spoils};
use ordain_report::{Share, counted, grouped};

use super::MapFile;
use crate::console::Console;
use crate::interrupt::{will_write, write_whole};
use crate::json::Json;
use crate::layout::{Row, aligned, name};
use crate::outputs::Outputs;
use crate::progress::Progress;

/// The number of territories that the text report lists from the top of the ranking, and from the
/// bottom.
const TERRITORIES_AT_EACH_END: usize = 5;

const MOST_CONTINENTS: usize = 30;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    file: MapFile,
    /// How many play in each game [default: 4, or as many as a smaller map seats]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u8).range(2..=Game::MOST_PLAYERS as i64))]
    players: Option<u8>,
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = Simulation::USUAL_GAMES)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    games: u32,
    /// What sets of cards are worth
    #[arg(long, default_value_t, value_parser = spoils())]
    spoils: Spoils,
    /// A game that is not over after this many rounds is a stalemate [default: twice the number of
    /// territories, and at least 200]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=Simulation::MOST_ROUNDS.into()))]
    round_limit: Option<u32>,
    /// The seed of all games
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many threads may share the work; 0 is one for each core. Results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// Write a page with every figure, and the map coloured by who wins
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

fn spoils() -> impl TypedValueParser<Value = Spoils> {
    PossibleValuesParser::new(["none", "flat", "escalating"]).map(|word| match word.as_str() {
        "none" => Spoils::None,
        "flat" => Spoils::Flat,
        _ => Spoils::Escalating,
    })
}

pub fn execute(args: &Args, console: &mut Console) -> Result<(), Error> {
    will_write(&args.report, console);
    console.accept(
        Outputs::of_kit().reads([&args.file.map]).writes("--report", args.report.as_ref()).check(),
    );
    let Some(map) = args.file.load(console) else { return Ok(()) };
    let mut simulation = Simulation::new(&map)
        .games(args.games)
        .spoils(args.spoils)
        .seed(args.seed)
        .threads(args.threads);
    if let Some(players) = args.players {
        simulation = simulation.players(players.into());
    }
    if let Some(rounds) = args.round_limit {
        simulation = simulation.round_limit(rounds);
    }
    console.flush();
    let mut progress = Progress::of("game", args.games.into());
    let report = simulation.run_with(|played| progress.advance(played, console))?;
    drop(progress);
    if let Some(path) = &args.report {
        console.accept(write_whole(path, || write_file(path, report.page().as_bytes())));
    }
    if console.json {
        console.result(Json::serialized(&report));
        return Ok(());
    }
    let heading = console.bold(&format!(
        "{}: {} between {} bots, spoils {}, seed {}",
        name(&report.title),
        counted(report.games, "game"),
        report.players,
        report.spoils,
        report.seed
    ));
    let tables = [seats, facts, continents, territories].map(|table| aligned(&table(&report)));
    let tables = tables.iter().filter(|lines| lines.len() > 1).map(|lines| lines.join("\n"));
    console.result([heading].into_iter().chain(tables).collect::<Vec<_>>().join("\n\n"));
    Ok(())
}

fn header<const N: usize>(label: &str, cells: [&str; N]) -> Row {
    Row::Cells(label.into(), cells.map(String::from).into())
}

fn with_interval(share: Share) -> Vec<String> {
    match share.trials() {
        0 => vec!["-".into(); 2],
        _ => vec![share.to_string(), share.interval_text()],
    }
}

fn seats(report: &Report) -> Vec<Row> {
    let row = |(seat, &wins): (u32, _)| Row::Cells(seat.to_string(), with_interval(wins));
    let rows = (1..).zip(&report.seats).map(row);
    [header("Seat", ["Wins", "95% interval"])].into_iter().chain(rows).collect()
}

fn facts(report: &Report) -> Vec<Row> {
    let length = report.rounds.as_ref().map_or("no game ended".into(), |rounds| {
        let [low, high] = [rounds.p10, rounds.p90].map(grouped);
        format!("median {}; 8 in 10 take {low} to {high}", counted(rounds.median, "round"))
    });
    let share = |share: Share| format!("{share} ({})", share.interval_text());
    let limit = counted(report.round_limit, "round");
    let mut rows = vec![
        Row::Text("Game length".into(), length),
        Row::Text(format!("Stalemates after {limit}"), share(report.stalemates)),
        Row::Text("A bonus from the deal".into(), share(report.bonus_from_deal)),
    ];
    let seldom = [
        ("Won by an objective", report.by_objective),
        ("A player out from the deal", report.out_from_deal),
        ("Draws", report.draws),
    ];
    let seen = seldom.into_iter().filter(|(_, games)| games.count() > 0);
    rows.extend(seen.map(|(label, games)| Row::Text(label.into(), share(games))));
    rows
}

fn continents(report: &Report) -> Vec<Row> {
    let titles = ["Bonus", "Dealt", "Held", "First holder wins", "95% interval"];
    let mut rows = vec![header("Continent", titles)];
    rows.extend(report.continents.iter().take(MOST_CONTINENTS).map(|it| {
        let cells = vec![it.bonus.to_string(), it.from_deal.to_string(), it.held.to_string()];
        Row::Cells(name(&it.name), [cells, with_interval(it.first_holder_wins)].concat())
    }));
    rows.extend(omitted(report.continents.len().saturating_sub(MOST_CONTINENTS)));
    rows
}

fn territories(report: &Report) -> Vec<Row> {
    let (title, ranked) =
        (format!("Holder after round {} wins", report.early_round), report.ranked_territories());
    let mut rows = vec![header("Territory", [&title, "95% interval", "If dealt it"])];
    rows.extend(ranked.iter().map(|it| {
        let dealt = with_interval(it.dealt_wins).swap_remove(0);
        Row::Cells(name(&it.name), [with_interval(it.early_holder_wins), vec![dealt]].concat())
    }));
    let middle = ranked.len().saturating_sub(2 * TERRITORIES_AT_EACH_END);
    if middle > 1 {
        let start = 1 + TERRITORIES_AT_EACH_END;
        rows.splice(start..start + middle, omitted(middle));
    }
    rows
}

fn omitted(count: usize) -> Option<Row> {
    (count > 0).then(|| Row::Line(format!("({} more in --report and --json)", grouped(count))))
}
