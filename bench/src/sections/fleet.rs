//! Times large fleet battles, how they scale, and how soon a limit stops runaway ones.
//!
//! Battles are timed in thread CPU time, because they are too long to run without being preempted.

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use ordain::Source;
use ordain_fleet::{Battle, Catalogue, Fleet, Outcome, Side};

use super::Section;
use crate::options::Options;
use crate::table::{self, count, figure, ratio};
use crate::timing::{self, Sampler};

pub const SECTION: Section = Section {
    name: "fleet",
    items: || vec!["fleet-memory", "fleet-growth", "fleet-limits", "fleet-odds"],
    run,
};

const SHIPS: &str = r#"name,class,ap,lp,manpower,abilities
fighter,1,1,1,1,f
mosquito,1,0,3,1,f
destroyer,2,5,5,4,f
eagle,2,2,10,5,f
mothership,4,100,200,100,f
torpedo,3,30,10,8,f|sd
cruiser,3,20,30,20,"mod,enemy,1,this,torpedo,+,0,-10,torpedo-interception detected,n|f"
bounty hunter,1,0,2,3,"blast,enemy,1,this,all,bounty hunter blasts"
reconstructor,2,0,5,6,"reconst,self,2,1,all,1,reconstructor reactivates:"
sapper,1,0,1,2,"kill,enemy,1,1,all,sapper sinks"
emp-fighter,1,0,1,2,"jam,enemy,1,this,EMP-fighter"
shield generator,1,0,2,3,"shield,self,1,this,shield generator protects"
drone bay,1,0,2,3,"create,self,1,1,fighter,drone bay launches"
pirate-ship,2,0,4,9,"steal,pirate-ship captures"
martyr,1,1,1,2,f|trigger_destruction@f
gunner,1,1,3,2,"mod,enemy,1,this,all,+,0,{-ap - target.lp / 2},gunner shells"
commando,1,1,1,3,"mod,self,all,this,fighter,*,2,1|f"
breeder,1,0,1,1,"create,self,1,1,breeder"
echo,1,0,1,1,"mod,self,1,1,itself,+,0,0|trigger_plus@mod,self,1,1,itself,+,0,0"
"#;

/// A test battle: its name, the ship types that both fleets have in equal numbers, and text that
/// its report must contain to prove that the battle does what its name says.
type Mix = (&'static str, &'static [&'static str], &'static str);

const PLAIN: Mix = (
    "plain, five types",
    &["fighter", "mosquito", "destroyer", "eagle", "mothership"],
    "eagle fires",
);

const MIXES: [Mix; 11] = [
    ("plain, one type", &["fighter"], "fighter fires"),
    PLAIN,
    ("cruisers, no torpedo", &["cruiser"], "cruiser fires"),
    ("bounty hunters, none damaged", &["bounty hunter"], "draw"),
    ("reconstructors, hopeless wrecks", &["sapper", "reconstructor"], "sapper sinks"),
    ("jam", &["emp-fighter", "fighter"], "EMP-fighter"),
    ("shield", &["shield generator", "fighter"], "protects"),
    ("create", &["drone bay", "destroyer"], "launches"),
    ("steal", &["pirate-ship", "eagle", "mothership"], "captures"),
    ("triggers", &["martyr", "mosquito"], "martyr fires"),
    ("formulas", &["gunner"], "shells"),
];

fn fleet(ships: &Catalogue, types: &[&str], battle_size: usize) -> Result<Fleet> {
    let each = (battle_size / 2 / types.len()) as u32;
    Ok(Fleet::new(ships, types.iter().map(|&name| (name, each)))?)
}

fn fight(fleet: &Fleet) -> Result<Outcome> {
    Ok(Battle::new(fleet, fleet).fight()?)
}

fn run(items: &[&str], options: &Options) -> Result<bool> {
    let ships = Catalogue::read(&Source::new("ships.csv", SHIPS))?;
    for (name, types, sign) in MIXES {
        let report = fight(&fleet(&ships, types, 10_000)?)?.report().to_string();
        ensure!(report.contains(sign), "the battle `{name}` lacks `{sign}`:\n{report}");
    }
    if options.quick {
        println!("fleet: each battle does what its name says");
        return Ok(true);
    }
    for &item in items {
        match item {
            "fleet-memory" => memory(&ships)?,
            "fleet-growth" => growth(&ships, options)?,
            "fleet-limits" => limits(&ships)?,
            _ => odds(&ships, options)?,
        }
    }
    Ok(true)
}

/// Returns a sampler that measures the mean CPU time of `count` battles.
fn battles(fleet: &Fleet, count: u32) -> Sampler<'_> {
    Box::new(move || {
        let start = ThreadTime::now();
        (0..count).try_for_each(|_| fight(fleet).map(drop))?;
        Ok(start.elapsed().as_secs_f64() / f64::from(count))
    })
}

fn growth(ships: &Catalogue, options: &Options) -> Result<()> {
    let mut rows = Vec::new();
    for (name, types, _) in MIXES {
        let [small, large] = [fleet(ships, types, 100_000)?, fleet(ships, types, 1_000_000)?];
        let best = timing::best(vec![battles(&small, 10), battles(&large, 1)], options)?;
        let (small, large) = (best[0] * 1e3, best[1] * 1e3);
        rows.push(vec![name.into(), figure(small), figure(large), ratio(large / small)]);
    }
    table::print(
        "Fleet battles, in ms of processor time",
        &["ships", "100,000", "1,000,000", "growth"],
        &rows,
    );
    Ok(())
}

fn memory(ships: &Catalogue) -> Result<()> {
    const SIZE: usize = 10_000_000;
    // On Linux, this resets the process's peak resident memory (`VmHWM`).
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let start = ThreadTime::now();
    fight(&fleet(ships, PLAIN.1, SIZE)?)?;
    let time = figure(start.elapsed().as_secs_f64() * 1e3);
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let peak = peak.and_then(|kilobytes| kilobytes.trim().parse::<f64>().ok());
    let peak = peak.map_or("unknown".into(), |kilobytes| figure(kilobytes * 1024.0 / 1e6));
    let title = format!("One battle of {} ships", count(SIZE));
    table::print(&title, &["ships", "ms", "peak MB"], &[vec![PLAIN.0.into(), time, peak]]);
    Ok(())
}

fn limits(ships: &Catalogue) -> Result<()> {
    let cases: [(_, &[_], _); 3] = [
        ("every ship modifies all, 1,000,000 ships", &["commando", "fighter"], 1_000_000),
        ("endless creation", &["breeder"], 2),
        ("a trigger loop", &["echo"], 2),
    ];
    let mut rows = Vec::new();
    for (name, types, size) in cases {
        let (fleet, start) = (fleet(ships, types, size)?, ThreadTime::now());
        let error = Battle::new(&fleet, &fleet).fight().err();
        let is_named = error.is_some_and(|it| it.diagnostics()[0].message().contains(types[0]));
        ensure!(is_named, "`{name}` was not stopped by an error that names its type");
        rows.push(vec![name.into(), figure(start.elapsed().as_secs_f64())]);
    }
    table::print("Battles that pass a limit", &["battle", "seconds to the error"], &rows);
    Ok(())
}

fn odds(ships: &Catalogue, options: &Options) -> Result<()> {
    const RUNS: u64 = 2000;
    let fleet = fleet(ships, PLAIN.1, 200)?;
    let odds = |threads| Battle::new(&fleet, &fleet).threads(threads).odds(RUNS);
    let [alone, shared] = [odds(1)?, odds(0)?].map(|odds| odds.mean_score(Side::Attacker));
    ensure!(alone == shared, "the odds depend on the threads");
    let best = timing::best([1, 0].map(|n| timing::calls(move || Ok(odds(n)?))).into(), options)?;
    let rows = ["one", "all"].into_iter().zip(best);
    let rows =
        rows.map(|(threads, best)| vec![threads.into(), count((RUNS as f64 / best) as usize)]);
    table::print(
        "Odds of 100 ships against 100",
        &["threads", "battles a second"],
        &Vec::from_iter(rows),
    );
    Ok(())
}
