//! The conquest kit: whole games between bots, and checking a large map.

use anyhow::{Result, ensure};
use ordain::Source;
use ordain_conquest::{Map, Report, Simulation, Spoils};

use super::Section;
use crate::options::Options;
use crate::table::{self, count, figure};
use crate::timing;

pub const SECTION: Section = Section { name: "conquest", items: || vec!["bots", "large-map"], run };

const WORLD: &str = include_str!("../../../examples/conquest/world.xml");
const ISLES: &str = include_str!("../../../examples/conquest/isles.xml");

const SETTINGS: [(&str, Spoils); 4] = [
    (WORLD, Spoils::Escalating),
    (WORLD, Spoils::Flat),
    (WORLD, Spoils::None),
    (ISLES, Spoils::Escalating),
];

const GAMES: u32 = 500;

const COLUMNS: usize = 100;
const TERRITORIES: usize = 5000;
const CONTINENT_SIZE: usize = 10;

fn run(items: &[&str], options: &Options) -> Result<bool> {
    if items.contains(&"bots") {
        games(options)?;
    }
    if items.contains(&"large-map") {
        large_map(options)?;
    }
    Ok(true)
}

fn games(options: &Options) -> Result<()> {
    let (mut simulations, mut reports) = (Vec::new(), Vec::<Report>::new());
    for (text, spoils) in SETTINGS {
        let map = Map::read(&Source::new("map.xml", text))?;
        let simulation = Simulation::new(&map).players(4).games(GAMES).spoils(spoils).threads(1);
        let report = simulation.run()?;
        ensure!(report.stalemates.rate() < 0.01, "games on {} do not end", report.title);
        simulations.push(simulation);
        reports.push(report);
    }
    if options.quick {
        println!("bots: their games are played to the end");
        return Ok(());
    }
    let rivals = simulations.iter().map(|simulation| timing::calls(|| Ok(simulation.run()?)));
    let rows =
        reports.iter().zip(timing::best(rivals.collect(), options)?).map(|(report, best)| {
            let rounds = report.rounds.as_ref().map_or(0.0, |rounds| rounds.mean);
            let rate = (f64::from(GAMES) / best) as usize;
            vec![report.title.clone(), report.spoils.to_string(), figure(rounds), count(rate)]
        });
    let header = ["map", "spoils", "mean rounds", "games a second"];
    table::print("Four-player conquest games on one thread", &header, &rows.collect::<Vec<_>>());
    Ok(())
}

fn large_map(options: &Options) -> Result<()> {
    let (names, sources) = (["plain", "with rules"], [false, true].map(grid));
    for source in &sources {
        let map = Map::read(source)?;
        ensure!(map.territories().len() == TERRITORIES && map.warnings().is_empty());
    }
    if options.quick {
        println!("large-map: it is accepted with no warning");
        return Ok(());
    }
    let rivals = sources.iter().map(|source| timing::calls(move || Ok(Map::read(source)?)));
    let times = timing::best(rivals.collect(), options)?;
    let rows = names.iter().zip(&sources).zip(times).map(|((&name, source), best)| {
        vec![name.into(), figure(source.text().len() as f64 / 1e6), figure(best * 1e3)]
    });
    let title = format!("Checking a map of {} territories", count(TERRITORIES));
    table::print(&title, &["map", "MB", "ms"], &rows.collect::<Vec<_>>());
    Ok(())
}

/// Generates the XML of a large grid map. With `has_rules`, every territory also has a conditional
/// border and a transform with two conditions.
fn grid(has_rules: bool) -> Source {
    let continents = (0..TERRITORIES / CONTINENT_SIZE).map(|number| {
        let first = number * CONTINENT_SIZE;
        let members = (first..first + CONTINENT_SIZE).map(|at| format!("<territory>T{at}</territory>"));
        let members: String = members.collect();
        format!("<continent><name>C{number}</name><bonus>3</bonus><components>{members}</components></continent>\n")
    });
    let territories = (0..TERRITORIES).map(|at| {
        let steps = [1, COLUMNS, TERRITORIES - COLUMNS, TERRITORIES - 1];
        let borders = steps.map(|step| format!("<border>T{}</border>", (at + step) % TERRITORIES));
        let (x, y) = (at % COLUMNS * 30, at / COLUMNS * 30);
        format!(
            "<territory><name>T{at}</name><borders>{}</borders>\
             <coordinates><smallx>{x}</smallx><smally>{y}</smally></coordinates>{}</territory>\n",
            borders.concat(),
            if has_rules { rules(at) } else { String::new() }
        )
    });
    Source::new(
        "grid.xml",
        format!("<map>\n{}</map>", continents.chain(territories).collect::<String>()),
    )
}

fn rules(at: usize) -> String {
    let [far, other] = [1234, 2345].map(|step| (at + step) % TERRITORIES);
    let key = match at % 2 {
        0 => format!("T{other}"),
        _ => format!("C{}", other / CONTINENT_SIZE),
    };
    format!(
        "<borders><border condition='{key}'>T{far}</border></borders>\
         <transform><type>RG3</type><applyto>P</applyto><inc>+</inc><lower>-1</lower><upper>2</upper>\
         <conditions><formula>COND_A or COND_B</formula>\
         <condition><id>T{far}</id><variable>A</variable><ownership>N</ownership></condition>\
         <condition><id>T{other}</id><variable>B</variable><minvalue>5</minvalue></condition>\
         </conditions></transform>"
    )
}
