//! Times every workload with every contender, on one thread.

use anyhow::{Context, Result};

use super::Section;
use crate::agreement::Outcome;
use crate::chart;
use crate::contenders::{self, Entry, engine, rust};
use crate::options::Options;
use crate::realm::Realm;
use crate::table::{self, count, figure, ratio};
use crate::timing;
use crate::workloads::{self, Workload};

pub const SECTION: Section =
    Section { name: "peers", items: || workloads::ALL.iter().map(|it| it.name).collect(), run };

const SIZES: [usize; 2] = [100_000, 1_000_000];

/// Nanoseconds per pop for each chosen contender, or `None` for one that skips the workload.
type Times = Vec<Option<f64>>;

fn run(items: &[&str], options: &Options) -> Result<bool> {
    let entries: Vec<_> =
        contenders::ALL.iter().filter(|entry| options.wants_contender(entry.name)).collect();
    let mut any_ran = false;
    for pops in options.sizes(&SIZES) {
        let (realm, mut rows) = (Realm::new(pops), Vec::new());
        for workload in workloads::ALL.iter().filter(|workload| items.contains(&workload.name)) {
            let times = contest(workload, &realm, &entries, options)
                .with_context(|| format!("in {} with {} pops", workload.name, count(pops)))?;
            any_ran |= times.is_some();
            rows.extend(times.map(|times| (workload, times)));
        }
        if !options.quick && !rows.is_empty() {
            report(pops, &entries, &rows);
            if let Some(path) = &options.chart {
                let titles: Vec<_> = entries.iter().map(|entry| entry.title).collect();
                let rows: Vec<_> = rows.iter().map(|(it, times)| (it.name, &times[..])).collect();
                std::fs::write(path, chart::svg(pops, &titles, &rows))
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
    }
    Ok(any_ran)
}

/// Checks each contender's result against plain Rust, then times the contenders. Returns `None` if
/// no chosen contender runs the workload.
fn contest(
    workload: &Workload,
    realm: &Realm,
    entries: &[&Entry],
    options: &Options,
) -> Result<Option<Times>> {
    let expected = Outcome::of(&mut *(workload.rust)(realm), workload.outputs)?;
    let mut rivals = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        let Some(mut rival) = (entry.prepare)(workload, realm)? else { continue };
        Outcome::of(&mut *rival, workload.outputs)?
            .must_match(&expected)
            .with_context(|| format!("{} disagrees with Rust", entry.title))?;
        rivals.push((at, rival));
    }
    if rivals.is_empty() {
        return Ok(None);
    }
    let mut times = vec![None; entries.len()];
    if options.quick {
        let titles: Vec<_> = rivals.iter().map(|&(at, _)| entries[at].title).collect();
        println!("{}: the same result from {}", workload.name, titles.join(", "));
    } else {
        let ticks = options.ticks.unwrap_or(workload.ticks_per_sample);
        let samplers = rivals.iter_mut().map(|(_, rival)| timing::ticks(&mut **rival, ticks));
        let best = timing::best(samplers.collect(), options)?;
        for (&(at, _), seconds) in rivals.iter().zip(best) {
            times[at] = Some(seconds * 1e9 / realm.pops.len() as f64);
        }
    }
    Ok(Some(times))
}

fn report(pops: usize, entries: &[&Entry], measured: &[(&Workload, Times)]) {
    let quotients = quotients(entries);
    let mut header = vec!["workload".to_owned()];
    header.extend(entries.iter().map(|entry| entry.title.to_owned()));
    header.extend(quotients.iter().map(|pair| pair.map(|at| entries[at].title).join(" / ")));
    let row = |name: &str, times: &Times| {
        let ratios =
            quotients.iter().map(|&[above, below]| Some(ratio(times[above]? / times[below]?)));
        let cells = times.iter().map(|time| time.map(figure)).chain(ratios);
        [name.to_owned()].into_iter().chain(cells.map(Option::unwrap_or_default)).collect()
    };
    let mut rows = Vec::new();
    for family in measured.chunk_by(|(a, _), (b, _)| a.family == b.family) {
        rows.extend(family.iter().map(|(it, times)| row(it.name, times)));
        let mean = |at: usize| {
            let logs = family.iter().map(|(_, times)| times[at].map(f64::ln));
            Some((logs.sum::<Option<f64>>()? / family.len() as f64).exp())
        };
        let name = format!("geometric mean of these {}", family.len());
        rows.extend(
            (family.len() > 1).then(|| row(&name, &(0..entries.len()).map(mean).collect())),
        );
    }
    table::print(&format!("{} pops, one thread: ns per pop", count(pops)), &header, &rows);
}

/// Returns the ratio columns, as numerator and denominator indexes into `entries`: Ordain over
/// Rust, and every other contender over Ordain.
fn quotients(entries: &[&Entry]) -> Vec<[usize; 2]> {
    let Some(ordain) = entries.iter().position(|entry| entry.name == engine::ENTRY.name) else {
        return Vec::new();
    };
    let peers = (0..entries.len()).filter(|&at| at != ordain);
    peers
        .map(|at| if entries[at].name == rust::ENTRY.name { [ordain, at] } else { [at, ordain] })
        .collect()
}
