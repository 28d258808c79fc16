//! The page that `run --report` writes.

use ordain::{Diagnostic, World};
use ordain_report::{Page, Table, rounded};

use super::Asked;
use super::track::{COLUMNS, Track};
use crate::game::changing_kinds;
use crate::layout::grouped;

pub fn page(world: &World, asked: &Asked) -> String {
    let (rules, tracks) = (world.rules(), &asked.tracks);
    let kinds = changing_kinds(rules).filter_map(|name| rules.kind(name).ok());
    let faults = faults(world, asked);
    let page = Page::new(rules.name())
        .subtitle(format!("Version {}", rules.version()))
        .fact("Ticks", grouped(world.ticks()))
        .fact("Seed", world.seed().to_string())
        .fact("Entities", grouped(kinds.map(|kind| world.count(kind)).sum::<usize>()))
        .fact("Faults", grouped(faults.len() as u64))
        .fact("Hash", world.hash().to_string());
    let page = asked.maps.iter().fold(page, |page, maps| maps.add_to(page));
    let mut page = tracks.iter().map(Track::chart).fold(page, Page::chart).table(values(tracks));
    if !faults.is_empty() {
        let table = Table::new("Faults", ["where", "what"]);
        page = page.table(faults.into_iter().fold(table, Table::row));
    }
    page.render()
}

fn values(tracks: &[Track]) -> Table {
    let mut table = Table::new("Values", std::iter::once("expression").chain(COLUMNS));
    for track in tracks {
        for (suffix, figures) in track.rows() {
            let name = format!("{}{suffix}", track.text());
            table =
                table.row(std::iter::once(name).chain(figures.into_iter().flatten().map(rounded)));
        }
    }
    table
}

/// Returns the location and the message of each fault of the rules and of each expression.
fn faults(world: &World, asked: &Asked) -> Vec<[String; 2]> {
    let place = |fault: &Diagnostic| {
        format!("{}:{}", fault.file().unwrap_or_default(), fault.line().unwrap_or(1))
    };
    let of_rules = world.faults().iter().map(|fault| fault.diagnostic());
    let of_rules = of_rules.map(|fault| [place(&fault), fault.message().into()]);
    let problems = asked.problems().into_iter();
    of_rules
        .chain(problems.map(|(text, problem)| [text.into(), problem.message().into()]))
        .collect()
}
