//! The page that `run --report` writes.

use ordain::{Diagnostic, World};
use ordain_report::{Page, Table, rounded};

use super::track::{COLUMNS, Track};
use crate::game::changing_kinds;
use crate::layout::grouped;

pub fn page(world: &World, tracks: &[Track]) -> String {
    let rules = world.rules();
    let kinds = changing_kinds(rules).filter_map(|name| rules.kind(name).ok());
    let faults = faults(world, tracks);
    let page = Page::new(rules.name())
        .subtitle(format!("Version {}", rules.version()))
        .fact("Ticks", grouped(world.ticks()))
        .fact("Seed", world.seed().to_string())
        .fact("Entities", grouped(kinds.map(|kind| world.count(kind)).sum::<usize>()))
        .fact("Faults", grouped(faults.len() as u64))
        .fact("Hash", world.hash().to_string());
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

/// Returns the location and the message of each fault of the rules and each problem of a track.
fn faults(world: &World, tracks: &[Track]) -> Vec<[String; 2]> {
    let place = |fault: &Diagnostic| {
        format!("{}:{}", fault.file().unwrap_or_default(), fault.line().unwrap_or(1))
    };
    let of_rules = world.faults().iter().map(|fault| fault.diagnostic());
    let of_rules = of_rules.map(|fault| [place(&fault), fault.message().into()]);
    let of_tracks = tracks.iter().flat_map(|track| {
        track.problems().into_iter().map(|problem| [track.text().into(), problem.message().into()])
    });
    of_rules.chain(of_tracks).collect()
}
